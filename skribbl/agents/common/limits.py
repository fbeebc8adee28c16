"""Choosing among the points at which a session may compact."""

from skribbl.agents.base import Limit
from skribbl.text import short_tokens


def first_not_passed(peak: int, expected: Limit, *others: Limit) -> Limit | None:
    """A session that went past the expected point runs with settings that we cannot see, so any other is a guess."""
    if expected.tokens >= peak:
        return expected
    for other in others:
        if other.tokens >= peak:
            return Limit(other.tokens, f"{other.origin}; the session passed {short_tokens(expected.tokens)}", True)
    return None


def whole_window(tokens: int, guessed: bool = False) -> Limit:
    return Limit(tokens, f"the {short_tokens(tokens)} window", guessed)
