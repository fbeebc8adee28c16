"""How the user's own sessions change as they fill, model by model. These structs are also the JSON."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from skribbl.history.stats.course import ALL_STEPS, FINDING, REPEAT, SLIP, STEP, Course
from skribbl.history.stats.rates import Rate, rate_of
from skribbl.history.stats.turning_point import (
    FEWEST_CALLS,
    FEWEST_SESSIONS,
    LOWEST_LINE,
    TurningPoint,
    candidate_steps,
    find_turning_point,
)
from skribbl.redact import redact
from skribbl.text import short_tokens

MEASURES = {"slips": SLIP, "repeats": REPEAT, "findings": FINDING}
ALPHA = 0.05  # the chance of any false line, shared among all models and measures
MOST_BANDS = 10
BAND_STEPS = (2, 4, 5, 10, 20, 50)

Rates = dict[str, Rate]  # by measure


class Band(Struct, frozen=True):
    from_tokens: int
    to_tokens: int
    rates: Rates


class Suggestion(Struct, frozen=True):
    warn_at: int
    measure: str
    ratio: float | None
    sessions: int
    p_value: float  # corrected for every line, measure and model that was tried
    below: Rate
    above: Rate


class ModelStats(Struct, frozen=True):
    model: str
    sessions: int
    calls: int
    bands: list[Band]
    before_compaction: Rates  # both of the sessions that were compacted
    after_compaction: Rates
    suggestion: Suggestion | None
    conclusion: str


def history_stats(sessions: Iterable[dict[str, Course]]) -> list[ModelStats]:
    """From each session's courses. The model with the most calls comes first."""
    by_model: dict[str, list[Course]] = defaultdict(list)
    for session in sessions:
        for model, course in session.items():
            by_model[model].append(course)
    # A file that was copied is no second witness.
    by_model = {model: list(dict.fromkeys(courses)) for model, courses in by_model.items()}
    candidates = {model: candidate_steps(courses) for model, courses in by_model.items()}
    tests = len(MEASURES) * sum(map(bool, candidates.values()))
    stats = [_model_stats(model, courses, candidates[model], tests) for model, courses in by_model.items()]
    return sorted(stats, key=lambda one: (-one.calls, one.model))


def _model_stats(model: str, courses: list[Course], candidates: list[int], tests: int) -> ModelStats:
    suggestion = _suggestion(courses, candidates, tests) if candidates else None
    compacted = [course for course in courses if course.count(0, compacted=True)[1]]
    return ModelStats(
        model=redact(model) or "unknown model",
        sessions=len(courses),
        calls=sum(len(course.steps) for course in courses),
        bands=_bands(courses),
        before_compaction=_rates(compacted, compacted=False),
        after_compaction=_rates(compacted, compacted=True),
        suggestion=suggestion,
        conclusion=_conclusion(suggestion, candidates),
    )


def _rates(courses: list[Course], steps: range = ALL_STEPS, compacted: bool | None = None) -> Rates:
    return {
        name: rate_of([course.count(mark, steps, compacted=compacted) for course in courses])
        for name, mark in MEASURES.items()
    }


def _bands(courses: list[Course]) -> list[Band]:
    seen = {step for course in courses for step in course.steps}
    width = next(width for width in BAND_STEPS if max(seen) < width * MOST_BANDS)
    return [
        Band(start * STEP, (start + width) * STEP, _rates(courses, range(start, start + width)))
        for start in sorted({step - step % width for step in seen})
    ]


def _suggestion(courses: list[Course], candidates: list[int], tests: int) -> Suggestion | None:
    """Where several measures turn, the earliest line is the one to be warned at."""
    points: dict[str, TurningPoint] = {
        name: point
        for name, mark in MEASURES.items()
        if (point := find_turning_point(courses, mark, candidates, ALPHA / tests))
    }
    if not points:
        return None
    measure, point = min(points.items(), key=lambda item: item[1].step)
    below, above = (_rates(courses, steps)[measure] for steps in (ALL_STEPS[: point.step], ALL_STEPS[point.step :]))
    return Suggestion(point.step * STEP, measure, point.ratio, point.sessions, point.p_value * tests, below, above)


def _conclusion(suggestion: Suggestion | None, candidates: list[int]) -> str:
    if suggestion:
        rise = f"are {suggestion.ratio:.1f} times as frequent" if suggestion.ratio else "appear only"
        return (
            f"Suggested warning line: {short_tokens(suggestion.warn_at)}. In the {suggestion.sessions} sessions that "
            f"crossed it, {suggestion.measure} {rise} past it (p ≤ {max(suggestion.p_value, 0.001):.3f})."
        )
    if candidates:
        lowest, highest = (short_tokens(step * STEP) for step in (candidates[0], candidates[-1]))
        where = f"at {lowest}" if lowest == highest else f"between {lowest} and {highest}"
        return f"The data does not support a warning line: no rise {where} is both large and beyond chance."
    return (
        f"Too little data to support a warning line: that takes {FEWEST_SESSIONS} sessions with {FEWEST_CALLS} calls "
        f"on each side of one fill, from {short_tokens(LOWEST_LINE)} up."
    )
