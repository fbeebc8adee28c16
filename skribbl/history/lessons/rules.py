"""Rules that the user pinned, or gave in more than one session."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from skribbl.handoff.wording import plain
from skribbl.history.lessons.instructions import Instructions
from skribbl.history.lessons.lesson import FEWEST_SESSIONS, Lesson, Occurrence, count_sessions
from skribbl.history.lessons.wording import Wording
from skribbl.parse.prose.rule import MAX_RULE, Rule
from skribbl.parse.prose.sentences import is_question, overlap
from skribbl.parse.prose.vocabulary import Phrase

SAME_PROMPT = 0.7
TEMPLATE_TERMS = 12  # nobody types so many of the same words twice


class GivenRule(Struct, frozen=True):
    at: Occurrence  # its text is the rule
    prompt_terms: frozenset[str] = frozenset()
    pinned: bool = False


def may_last(rule: Rule) -> bool:
    """Whether it may hold beyond its task. "It should" and "I want" describe a feature, and do not."""
    phrase = Phrase(rule.text)
    if rule.for_now or rule.may_be_pasted or phrase.has("for_now"):
        return False
    if phrase.has("wishes") and "you should" not in phrase.text:
        return rule.for_good
    return rule.kind != "choice" or phrase.has("decides")


def rule_lessons(rules: Iterable[GivenRule], instructions: Instructions) -> Iterator[Lesson]:
    for group in _grouped(rules):
        typed = [rule for rule in group if not any(_share_template(rule, other) for other in group)]
        pinned = [rule.at.text for rule in typed if rule.pinned]
        evidence = [rule.at for rule in typed]
        if not pinned and count_sessions(evidence) < FEWEST_SESSIONS:
            continue
        text = min(pinned or [one.text for one in evidence], key=_awkwardness)
        if not instructions.say(text):
            yield Lesson.of("pinned" if pinned else "rule", plain(text[:1].upper() + text[1:], MAX_RULE), evidence)


def _grouped(rules: Iterable[GivenRule]) -> list[list[GivenRule]]:
    """Each rule is compared with the first of a group, so that a chain of likenesses does not join unlike rules."""
    groups: dict[Wording, list[GivenRule]] = {}
    for rule in sorted(rules, key=lambda rule: not rule.pinned):
        wording = Wording.of(rule.at.text)
        if not rule.pinned:  # every pinned rule gets its own line
            wording = next(filter(wording.is_like, groups), wording)
        groups.setdefault(wording, []).append(rule)
    return list(groups.values())


def _share_template(one: GivenRule, other: GivenRule) -> bool:
    if one.at.session_id == other.at.session_id or len(one.prompt_terms & other.prompt_terms) < TEMPLATE_TERMS:
        return False
    return overlap(one.prompt_terms, other.prompt_terms) >= SAME_PROMPT


def _awkwardness(text: str) -> tuple[bool, bool, int]:
    """The best wording is short, and needs nothing that was said before it."""
    follows_on = any(map(Phrase(text).starts, ("lead_ins", "filler", "supposes")))
    return follows_on, is_question(text), len(text)
