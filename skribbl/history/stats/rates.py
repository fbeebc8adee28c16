"""How often something goes wrong, from calls that come in sessions and so are not independent."""

from collections.abc import Sequence
from math import sqrt

from msgspec import Struct

Z = 1.96  # 95%
FEWEST_SESSIONS = 3  # for an interval


class Rate(Struct, frozen=True):
    events: int
    calls: int
    sessions: int
    rate: float | None  # per call
    low: float | None
    high: float | None


def rate_of(counts: Sequence[tuple[int, int]]) -> Rate:
    """From each session's (events, calls).

    The interval is Wilson's, on as many calls as would give the spread seen between these sessions if calls were
    independent (the method of Korn and Graubard). One bad session therefore widens it, however long it was.
    """
    counts = [count for count in counts if count[1]]
    events, calls, sessions = sum(count[0] for count in counts), sum(count[1] for count in counts), len(counts)
    rate = events / calls if calls else None
    if rate is None or sessions < FEWEST_SESSIONS:
        return Rate(events, calls, sessions, rate, None, None)
    variance = sum((own - rate * size) ** 2 for own, size in counts) / calls**2 * sessions / (sessions - 1)
    effective_calls = min(calls, rate * (1 - rate) / variance) if variance else calls
    spread = _student(sessions - 1) ** 2 / effective_calls
    middle, half = rate + spread / 2, sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    return Rate(events, calls, sessions, rate, max(middle - half, 0) / (1 + spread), (middle + half) / (1 + spread))


def _student(freedom: int) -> float:
    """Student's t for Z, by its series. It is 3% short at two degrees of freedom, and closer from there on."""
    terms = (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96, (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))
