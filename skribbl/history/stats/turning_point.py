"""Whether trouble sets in past some fill, and where.

Three things would make a naive test find a line that is not there. Hard sessions are both longer and worse; trouble
comes in bursts; and of many candidate lines one will look good. So each session is compared only with itself, and
chance is measured by rotating its run of events against its fill: that keeps its rate and its bursts, and breaks only
the link with fill. The best line of the real history is then held against the best line of each rotated one.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import ceil, sqrt
from operator import mul
from random import Random
from typing import NamedTuple

from skribbl.history.stats.course import ALL_STEPS, STEP, Course

LOWEST_LINE = 50_000  # repeats and findings need a past, so every session starts with few
FEWEST_SESSIONS = 8  # that have enough calls on both sides of a line
FEWEST_CALLS = 15  # on each side
LEAST_RATIO = 1.5  # a smaller rise may be real, but is no reason to hand off
ROTATIONS = 32  # of each session, evenly spaced
ALLOWED_RIVALS = 9  # rotated histories that may do as well as the real one; this sets how many are drawn


class TurningPoint(NamedTuple):
    step: int  # calls at this fill and above are past the line
    ratio: float | None  # of the rates past and before the line, within sessions; None if there was nothing before
    sessions: int
    p_value: float  # for this measure, over all candidate lines


def candidate_steps(courses: Sequence[Course]) -> list[int]:
    """The lines that enough sessions crossed for a test."""
    spans = [sorted(course.steps) for course in courses if len(course.steps) >= 2 * FEWEST_CALLS]
    ends = [(steps[FEWEST_CALLS - 1], steps[-FEWEST_CALLS]) for steps in spans]
    steps = range(LOWEST_LINE // STEP, max((high for _, high in ends), default=0) + 1)
    return [step for step in steps if sum(low < step <= high for low, high in ends) >= FEWEST_SESSIONS]


def find_turning_point(courses: Sequence[Course], mark: int, steps: list[int], alpha: float) -> TurningPoint | None:
    """The best of these lines, unless chance does as well more often than `alpha`, or the rise is small."""
    sessions = [_excesses(course, mark, steps) for course in courses if any(marks & mark for marks in course.marks)]
    if not sessions:
        return None
    rotations = [excess for session in sessions for excess in session]
    variances = [sum(map(mul, column, column)) / ROTATIONS for column in zip(*rotations, strict=True)]
    weights = [1 / sqrt(variance) if variance else 0 for variance in variances]

    def scores(history: list[list[float]]) -> list[float]:
        return list(map(mul, map(sum, zip(*history, strict=True)), weights))

    best, step = max(zip(scores([session[0] for session in sessions]), steps, strict=True))
    ratio, crossing = _ratio(courses, mark, step)
    if best <= 0 or (ratio is not None and ratio < LEAST_RATIO):
        return None
    random, rivals, draws = Random(0), 0, ceil((ALLOWED_RIVALS + 1) / alpha)
    for _ in range(draws):
        rivals += max(scores([random.choice(session) for session in sessions])) >= best
        if rivals > ALLOWED_RIVALS:
            return None
    return TurningPoint(step, ratio, crossing, (rivals + 1) / (draws + 1))


def _excesses(course: Course, mark: int, steps: list[int]) -> list[list[float]]:
    """For each rotation, of which the first is none: how many more events lie past each line than on average."""
    length, top = len(course.steps), steps[-1]
    events = [position for position, marks in enumerate(course.marks) if marks & mark]
    counts = []
    for rotation in range(ROTATIONS):
        shift, from_top = rotation * length // ROTATIONS, [0] * (top + 1)
        for position in events:
            from_top[max(top - course.steps[position - shift], 0)] += 1
        past = list(accumulate(from_top))
        counts.append([past[top - step] for step in steps])
    means = [sum(column) / ROTATIONS for column in zip(*counts, strict=True)]
    return [[count - mean for count, mean in zip(row, means, strict=True)] for row in counts]


def _ratio(courses: Sequence[Course], mark: int, step: int) -> tuple[float | None, int]:
    """Mantel and Haenszel's rate ratio, and the number of sessions that crossed the line."""
    worse = better = 0.0
    crossing = 0
    for course in courses:
        events_before, calls_before = course.count(mark, ALL_STEPS[:step])
        events_past, calls_past = course.count(mark, ALL_STEPS[step:])
        worse += events_past * calls_before / len(course.steps)
        better += events_before * calls_past / len(course.steps)
        crossing += bool(calls_before and calls_past)
    return worse / better if better else None, crossing
