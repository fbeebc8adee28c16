"""Whether one sentence is a standing instruction, and of what kind."""

import re
from typing import Literal

from msgspec import Struct

from skribbl.parse.prose.bans import GIT_ACTS, find_bans
from skribbl.parse.prose.sentences import is_question, terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.text import clip

MAX_RULE = 300
SHORT_SENTENCE = 160
LONG_SENTENCE = 240  # bytes, since a Chinese character says about as much as three letters; an order is shorter
WORK_VERBS = ("limits_work", "touches", "deletes", "runs", *GIT_ACTS)
_QUOTATION = re.compile(r'(?<=\S )["“][^"”]*["”]|(?<=.)「[^」]*」')  # within a sentence, it is somebody else's words
_CLAUSE_END = re.compile(r"[,;:(–—]| - |\.{2,}")


class Rule(Struct, frozen=True):
    text: str  # verbatim
    # An "order" limits what the agent may do, and a "habit" is a way of working. A "requirement" is worded as an order
    # but is taken to be about this task alone, as "it must be blue" is. A "choice" settles one point of the task.
    kind: Literal["order", "habit", "requirement", "choice"]
    for_good: bool = False  # "never", "always", "from now on"
    for_now: bool = False  # it holds only until the next go-ahead: "don't commit yet", "only review"
    may_be_pasted: bool = False


def rule_in(sentence: str) -> Rule | None:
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
        return _firm_rule(sentence, phrase, says_for_now=whole.has("for_now"))
    if phrase.has("way_of_working"):
        clauses = sentence.split(", ")  # it often follows a request: "add the tests, and commit as you go"
        start = next((index for index, one in enumerate(clauses) if Phrase(one).has("way_of_working")), 0)
        if start and Phrase(clauses[start - 1]).starts("conditions_a_rule"):
            start -= 1
        return Rule(clip(", ".join(clauses[start:]), MAX_RULE), "habit")
    if (_opens(phrase, "decides") or whole.has("chooses")) and len(terms(sentence)) > 1:
        return Rule(clip(sentence, MAX_RULE), "choice")
    return None


def _firm_rule(sentence: str, phrase: Phrase, *, says_for_now: bool) -> Rule:
    text = clip(sentence, MAX_RULE)
    if phrase.has("for_good") and not says_for_now:
        return Rule(text, "order", for_good=True)
    bans = find_bans(sentence)
    for_now = says_for_now or any(ban.all_code for ban in bans)
    return Rule(text, "order" if bans or _limits_work(phrase) else "requirement", for_now=for_now)


def _limits_work(phrase: Phrase) -> bool:
    """As "don't edit the schema" does. "Don't show the total" and "it must be blue" describe the result."""
    if phrase.has("ask_first") or _opens(phrase, "requires"):
        return True
    orders = filter(None, map(phrase.find, ("forbids", "obliges")))
    return any(phrase.beside(order).has_any(*WORK_VERBS) for order in orders)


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
