"""Standing instructions: the sentences of a prompt that go on binding the agent after its next step."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from skribbl.parse.prose.bans import GIT_ACTS, find_bans
from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.rule import MAX_RULE, SHORT_SENTENCE, Rule, rule_in
from skribbl.parse.prose.sentences import sentences, split_pasted, unwrap, without_code
from skribbl.parse.prose.vocabulary import Phrase, word_set
from skribbl.text import clip

MAX_TEXT = 40_000
RULES_PER_PROMPT = 8
SHORTEST_PASTE, LONG_PROMPT = 200, 700  # bytes
TYPED_SENTENCES = 5
_LEAD_IN_END = re.compile(r'：|:$|: (?![a-z])|(?<!\S)["“](?![^"”]*["”])')  # a colon, or a quotation left open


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
        if rule := rule_in(sentence):
            # A choice binds little, so it is doubted only in a long prompt.
            is_doubtful = size > LONG_PROMPT if rule.kind == "choice" else not _names_work(sentence)
            yield _as_pasted(rule) if may_be_pasted and is_doubtful else rule


def _names_work(sentence: str) -> bool:
    phrase = Phrase(sentence)
    programs = word_set("programs") - {"go", "make"}  # which are ordinary words too
    names_program = "`" in sentence or not programs.isdisjoint(re.findall(r"\w+", phrase.text))
    return names_program or phrase.has_any("about_work", "ask_first", *GIT_ACTS)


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
            for rule in filter(None, map(rule_in, sentences([line]))):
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
