"""Whether trouble rises past some fill, and where.

Three things would make a naive test find a line that is not there. Hard sessions are both longer and worse; trouble
comes in bursts; and of many candidate lines one will look good. So each session is compared only with itself, and
chance is measured by rotating its run of events against its fill: that keeps its rate and its bursts, and breaks only
the link with fill. The best line of the real history is then compared with the best line of each rotated one.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import ceil, sqrt
from operator import mul
from random import Random
from typing import NamedTuple

from skribbl.history.stats.series import ALL_BUCKETS, BUCKET_TOKENS, CallSeries

LOWEST_LINE = 50_000  # repeats and findings need earlier calls, so every session starts with few
FEWEST_SESSIONS = 8  # that have enough calls on both sides of a line
FEWEST_CALLS = 15  # on each side
LEAST_RATIO = 1.5  # a smaller rise may be real, but is no reason to hand off
ROTATIONS = 32  # of each session, evenly spaced
ALLOWED_AS_GOOD = 9  # rotated histories that may do as well as the real one; this sets how many are drawn


class TurningPoint(NamedTuple):
    bucket: int  # calls at this fill and above are past the line
    ratio: float | None  # of the rates past and before the line, within sessions; None if there was nothing before
    sessions: int
    p_value: float  # for this measure, over all candidate lines


def candidate_buckets(all_series: Sequence[CallSeries]) -> list[int]:
    """The lines that enough sessions crossed for a test."""
    spans = [sorted(series.buckets) for series in all_series if len(series.buckets) >= 2 * FEWEST_CALLS]
    ends = [(buckets[FEWEST_CALLS - 1], buckets[-FEWEST_CALLS]) for buckets in spans]
    buckets = range(LOWEST_LINE // BUCKET_TOKENS, max((high for _, high in ends), default=0) + 1)
    return [bucket for bucket in buckets if sum(low < bucket <= high for low, high in ends) >= FEWEST_SESSIONS]


def find_turning_point(
    all_series: Sequence[CallSeries], flag: int, buckets: list[int], alpha: float
) -> TurningPoint | None:
    """The best of these lines, unless chance does as well more often than `alpha`, or the rise is small."""
    sessions = [
        _excesses(series, flag, buckets) for series in all_series if any(flags & flag for flags in series.flags)
    ]
    if not sessions:
        return None
    rotations = [excess for session in sessions for excess in session]
    variances = [sum(map(mul, column, column)) / ROTATIONS for column in zip(*rotations, strict=True)]
    weights = [1 / sqrt(variance) if variance else 0 for variance in variances]

    def scores(history: list[list[float]]) -> list[float]:
        return list(map(mul, map(sum, zip(*history, strict=True)), weights))

    best, bucket = max(zip(scores([session[0] for session in sessions]), buckets, strict=True))
    ratio, crossing = _ratio(all_series, flag, bucket)
    if best <= 0 or (ratio is not None and ratio < LEAST_RATIO):
        return None
    random, as_good, draws = Random(0), 0, ceil((ALLOWED_AS_GOOD + 1) / alpha)
    for _ in range(draws):
        if max(scores([random.choice(session) for session in sessions])) >= best:
            as_good += 1
        if as_good > ALLOWED_AS_GOOD:
            return None
    return TurningPoint(bucket, ratio, crossing, (as_good + 1) / (draws + 1))


def _excesses(series: CallSeries, flag: int, buckets: list[int]) -> list[list[float]]:
    """For each rotation, of which the first is none: how many more events lie past each line than on average."""
    length, top = len(series.buckets), buckets[-1]
    events = [position for position, flags in enumerate(series.flags) if flags & flag]
    counts = []
    for rotation in range(ROTATIONS):
        shift, from_top = rotation * length // ROTATIONS, [0] * (top + 1)
        for position in events:
            from_top[max(top - series.buckets[position - shift], 0)] += 1
        past = list(accumulate(from_top))
        counts.append([past[top - bucket] for bucket in buckets])
    means = [sum(column) / ROTATIONS for column in zip(*counts, strict=True)]
    return [[count - mean for count, mean in zip(row, means, strict=True)] for row in counts]


def _ratio(all_series: Sequence[CallSeries], flag: int, bucket: int) -> tuple[float | None, int]:
    """Mantel and Haenszel's rate ratio, and the number of sessions that crossed the line."""
    worse = better = 0.0
    crossing = 0
    for series in all_series:
        events_before, calls_before = series.count(flag, ALL_BUCKETS[:bucket])
        events_past, calls_past = series.count(flag, ALL_BUCKETS[bucket:])
        worse += events_past * calls_before / len(series.buckets)
        better += events_before * calls_past / len(series.buckets)
        if calls_before and calls_past:
            crossing += 1
    return worse / better if better else None, crossing
