"""Finding the secrets in a text."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from skribbl.secrets.rules import CONTEXT_RULES, KEY_RULES, OTHER_SCRIPTS, Rule
from skribbl.secrets.values import is_random
from skribbl.word_search import WordSearch, word_search

MASK_START = "[redacted"
JUDGED_LENGTH = 200  # rules read this much of a value, and the rest of a longer one is masked with it

_TRIGGERS = [(trigger, rule) for rule in (*KEY_RULES, *CONTEXT_RULES) for trigger in rule.triggers]
_compiled = cache(re.compile)  # most rules are never needed, and compiling them all would slow every hook


class Span(NamedTuple):
    start: int
    end: int


def find_secrets(text: str) -> list[Span]:
    """They may overlap."""
    spans = []
    covered = Span(0, 0)
    for index, start, end in _trigger_search()(as_ascii(text).lower()):
        if covered.start <= start < covered.end:
            continue
        span = _apply(_TRIGGERS[index][1], text, start, end)
        if span:
            spans.append(span)
            covered = span
    if any(word in text for word in OTHER_SCRIPTS.triggers):
        told = _compiled(OTHER_SCRIPTS.pattern).finditer(text)
        spans += [Span(*found.span("secret")) for found in told if OTHER_SCRIPTS.accepts(found)]
    return spans


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap joined."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start < joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def as_ascii(text: str) -> bytes:
    """One byte for each character, so that a position in it is a position in the text."""
    return text.encode("ascii", "replace")


def _apply(rule: Rule, text: str, start: int, end: int) -> Span | None:
    pattern = _compiled(rule.pattern)
    found = pattern.search(text, max(end - rule.behind, 0), end) if rule.behind else pattern.match(text, start)
    if not found or _is_masked(found["secret"]) or not rule.accepts(found):
        return None
    first, last = found.span("secret")
    if last - first >= JUDGED_LENGTH and (rest := _compiled(r"(?:\.?[\w+/=%-]++)+").match(text, last)):
        last = rest.end()
    return Span(first, last)


def _is_masked(value: str) -> bool:
    """Whether it is no more than masks, as when a text is redacted again."""
    return MASK_START in value and not is_random(re.sub(r"\[redacted\w*", " ", value))


@cache
def _trigger_search() -> WordSearch:
    return word_search([trigger.encode() for trigger, _ in _TRIGGERS])
