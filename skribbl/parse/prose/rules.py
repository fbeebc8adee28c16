"""Standing instructions: the sentences of a prompt that go on binding the agent after its next step."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skribbl.parse.prose.bans import GIT_ACTS, find_bans
from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.sentences import is_question, sentences, split_pasted, terms, unwrap, without_code
from skribbl.parse.prose.vocabulary import Phrase, word_set
from skribbl.text import clip

MAX_RULE = 300
MAX_TEXT = 40_000
RULES_PER_PROMPT = 8
SHORT_SENTENCE = 160
LONG_SENTENCE = 240  # bytes, since a Chinese character says about as much as three letters; an order is shorter
LONG_PROMPT = 700
SHORTEST_PASTE = 200
TYPED_SENTENCES = 5
WORK_VERBS = ("limits_work", "touches", "deletes", "runs", *GIT_ACTS)
_QUOTATION = re.compile(r'(?<=\S )["“][^"”]*["”]|(?<=.)「[^」]*」')  # within a sentence, it is somebody else's words
_LEAD_IN_END = re.compile(r'：|:$|: (?![a-z])|(?<!\S)["“](?![^"”]*["”])')  # a colon, or a quotation left open
_CLAUSE_END = re.compile(r"[,;:(–—]| - |\.{2,}")


class Rule(Struct, frozen=True):
    text: str  # verbatim
    # An "order" limits what the agent may do, and a "habit" is a way of working. A "requirement" is worded as an order
    # but is taken to be about this task alone, as "it must be blue" is. A "choice" settles one point of the task.
    kind: Literal["order", "habit", "requirement", "choice"]
    for_good: bool = False  # "never", "always", "from now on"
    for_now: bool = False  # it holds only until the next go-ahead: "don't commit yet", "only review"
    may_be_pasted: bool = False


def find_rules(text: str, prompt: ParsedPrompt) -> list[Rule]:
    if prompt.is_document:
        return _document_rules(unwrap(without_code(text[:MAX_TEXT])))
    written, pasted = split_pasted(unwrap(text[:MAX_TEXT]))
    said, size = sentences(written), len(" ".join(written).encode())
    rules = [rule for rule in _typed_rules(said, size) if rule.text != prompt.complaint]
    if len(said) == 1 and rules == [Rule(said[0], "habit")]:
        return [Rule(said[0], "choice")]  # "make small commits" is then the request itself
    if prompt.intent in ("report", "question") or size > LONG_PROMPT:
        # There, "don't" and "must" mostly describe the fault or the feature.
        rules = [rule if rule.for_good or _is_checkable(rule) else _for_this_task(rule) for rule in rules]
    # A brief with paths and commands in it reads much like a log, but a log has no list of orders.
    listed = _document_rules("\n".join(line for line in pasted if line.startswith("- ")))
    rules = list(dict.fromkeys([*rules, *map(_as_pasted, listed)]))
    kept = sorted(rules, key=lambda rule: rule.kind == "choice")[:RULES_PER_PROMPT]
    return [rule for rule in rules if rule in kept]


def _is_checkable(rule: Rule) -> bool:
    return bool(find_bans(rule.text)) and _names_work(rule.text)


def _for_this_task(rule: Rule) -> Rule:
    return replace(rule, kind="choice" if rule.kind == "choice" else "requirement", for_good=False)


def _as_pasted(rule: Rule) -> Rule:
    return replace(_for_this_task(rule), may_be_pasted=True)


def _typed_rules(said: list[str], size: int) -> Iterator[Rule]:
    """Pasted prose has orders too: a spec, a model's advice, a page's wording, a prompt for some other model.

    So after a lead-in ("it says: "), and in any long run of sentences, a rule must name the work to count in full.
    """
    has_room = size >= SHORTEST_PASTE
    may_be_pasted = has_room and len(said) > TYPED_SENTENCES
    for sentence in said:
        if end := _LEAD_IN_END.search(sentence):
            lead_in = Phrase(sentence[: end.start()])
            if not lead_in.has_any("forbids", "for_good"):  # or it is itself the order
                may_be_pasted = lead_in.has("cites") or (has_room and not lead_in.has("rule_headings"))
        if rule := _rule_in(sentence):
            # A choice binds little, so it is doubted only in a long prompt.
            is_doubtful = size > LONG_PROMPT if rule.kind == "choice" else not _names_work(sentence)
            yield _as_pasted(rule) if may_be_pasted and is_doubtful else rule


def _document_rules(text: str) -> list[Rule]:
    """Most orders in a plan or a brief are steps. A ban, a "must" and a listed decision outlive their step."""
    orders, choices, listing = [], [], False
    for line in filter(None, map(str.strip, text.split("\n"))):
        entry = line.replace("**", "").strip("-*| ").replace(" | ", ": ")
        if line.startswith("#"):
            listing = Phrase(line).has("decision_headings")
        elif listing and len(entry) > 12 and "---" not in line:
            choices.append(Rule(clip(entry, SHORT_SENTENCE), "choice"))
        elif not line.startswith("|"):
            for rule in filter(None, map(_rule_in, sentences([line]))):
                phrase = Phrase(rule.text)
                if rule.kind in ("order", "requirement") and (
                    phrase.starts("forbids") or phrase.has("obliges") or phrase.has("for_good")
                ):
                    orders.append(Rule(rule.text, rule.kind))
                elif phrase.starts("keeps"):
                    choices.append(rule)
    return orders[:RULES_PER_PROMPT] + choices[:RULES_PER_PROMPT]


def find_summary_rules(summary: str) -> list[Rule]:
    """The orders that a compaction summary puts down to the user, in the line itself or in the heading above it."""
    rules, under_user = [], False
    for line in filter(None, map(str.strip, without_code(summary[:MAX_TEXT]).split("\n"))):
        phrase = Phrase(line)
        if line.startswith("#") or line.rstrip("*").endswith(":"):
            under_user = phrase.has("user_rules")
        elif under_user or phrase.has("user_rules"):
            said = " ".join(sentences([line]))
            if len(said) <= MAX_RULE and any(map(phrase.without("describes").has, ("forbids", "requires", "obliges"))):
                rules.append(Rule(said, "order", for_good=True))
    return rules[:RULES_PER_PROMPT]


def _rule_in(sentence: str) -> Rule | None:
    is_given_as_rule = Phrase(sentence.partition(":")[0]).has("rule_headings")
    whole = Phrase(sentence if is_given_as_rule else _QUOTATION.sub(" ", sentence))
    phrase = whole.without("describes")
    too_short = len(sentence) < (4 if phrase.east_asian else 8)
    if too_short or sentence.endswith(":") or not terms(sentence):
        return None
    if is_question(sentence) and not phrase.starts("requests"):
        return None
    if len(sentence.encode()) > LONG_SENTENCE:
        return (
            Rule(clip(sentence, MAX_RULE), "choice")
            if any(map(phrase.has, ("forbids", "decides", "chooses")))
            else None
        )
    if phrase.has("ask_first") or phrase.has("obliges") or _opens(phrase, "forbids") or _opens(phrase, "requires"):
        for_good = phrase.has("for_good") and not whole.has("for_now")
        for_now = not for_good and (whole.has("for_now") or any(ban.all_code for ban in find_bans(sentence)))
        is_order = for_good or _limits_work(phrase) or find_bans(sentence)
        return Rule(clip(sentence, MAX_RULE), "order" if is_order else "requirement", for_good, for_now)
    if phrase.has("way_of_working"):
        clauses = sentence.split(", ")  # it often follows a request: "add the tests, and commit as you go"
        start = next((index for index, one in enumerate(clauses) if Phrase(one).has("way_of_working")), 0)
        if start and Phrase(clauses[start - 1]).starts("conditions_a_rule"):
            start -= 1
        return Rule(clip(", ".join(clauses[start:]), MAX_RULE), "habit")
    if (_opens(phrase, "decides") or whole.has("chooses")) and len(terms(sentence)) > 1:
        return Rule(clip(sentence, MAX_RULE), "choice")
    return None


def _limits_work(phrase: Phrase) -> bool:
    """As "don't edit the schema" does. "Don't show the total" and "it must be blue" describe the result."""
    if phrase.has("ask_first") or _opens(phrase, "requires"):
        return True
    ban, must = phrase.find("forbids"), phrase.find("obliges")
    if any(phrase.beside(order).has_any(*WORK_VERBS) for order in (ban, must) if order):
        return True
    # Chinese, Japanese and Korean word a ban and a feature's detail alike, so there it takes a known verb.
    return bool(ban and not must and not phrase.east_asian and not phrase.beside(ban).has("about_result"))


def _names_work(sentence: str) -> bool:
    phrase = Phrase(sentence)
    names_program = not word_set("programs").difference(("go", "make")).isdisjoint(re.findall(r"\w+", phrase.text))
    return "`" in sentence or names_program or phrase.has_any("about_work", "ask_first", *GIT_ACTS)


def _opens(phrase: Phrase, name: str) -> bool:
    """Whether a word such as "never" opens its clause, as it does in an order and not in a description."""
    found = phrase.find(name)
    if not found or phrase.east_asian:
        return found is not None
    before = Phrase(_CLAUSE_END.split(phrase.text[: found.start()])[-1])
    joined = (
        len(phrase.text) < SHORT_SENTENCE and before.text.endswith((" and ", " but ")) and not before.starts("states")
    )
    return joined or before.is_only("lead_ins", "filler", "adverbs")
