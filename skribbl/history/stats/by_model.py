"""How the user's own sessions change as they fill, model by model. These structs are also the JSON."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from skribbl.history.stats.rates import Rate, rate_of
from skribbl.history.stats.series import ALL_BUCKETS, BUCKET_TOKENS, FINDING, REPEAT, SLIP, CallSeries
from skribbl.history.stats.turning_point import (
    FEWEST_CALLS,
    FEWEST_SESSIONS,
    LOWEST_LINE,
    candidate_buckets,
    find_turning_point,
)
from skribbl.redact import redact
from skribbl.text import short_tokens

MEASURES = {"slips": SLIP, "repeats": REPEAT, "findings": FINDING}
ALPHA = 0.05  # the chance of any false line, shared among all models and measures
MOST_BANDS = 10
BAND_WIDTHS = (2, 4, 5, 10, 20, 50)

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


def history_stats(sessions: Iterable[dict[str, CallSeries]]) -> list[ModelStats]:
    """From each session's calls, by model. The model with the most calls comes first."""
    by_model: dict[str, list[CallSeries]] = defaultdict(list)
    for session in sessions:
        for model, series in session.items():
            by_model[model].append(series)
    # A copied transcript counts once.
    by_model = {model: list(dict.fromkeys(all_series)) for model, all_series in by_model.items()}
    candidates = {model: candidate_buckets(all_series) for model, all_series in by_model.items()}
    tests = len(MEASURES) * sum(1 for buckets in candidates.values() if buckets)
    stats = [_model_stats(model, all_series, candidates[model], tests) for model, all_series in by_model.items()]
    return sorted(stats, key=lambda one: (-one.calls, one.model))


def _model_stats(model: str, all_series: list[CallSeries], candidates: list[int], tests: int) -> ModelStats:
    suggestion = _suggestion(all_series, candidates, tests) if candidates else None
    compacted = [series for series in all_series if series.count(0, compacted=True)[1]]
    return ModelStats(
        model=redact(model) or "unknown model",
        sessions=len(all_series),
        calls=sum(len(series.buckets) for series in all_series),
        bands=_bands(all_series),
        before_compaction=_rates(compacted, compacted=False),
        after_compaction=_rates(compacted, compacted=True),
        suggestion=suggestion,
        conclusion=_conclusion(suggestion, candidates),
    )


def _rates(all_series: list[CallSeries], buckets: range = ALL_BUCKETS, compacted: bool | None = None) -> Rates:
    return {
        name: rate_of([series.count(flag, buckets, compacted=compacted) for series in all_series])
        for name, flag in MEASURES.items()
    }


def _bands(all_series: list[CallSeries]) -> list[Band]:
    seen = {bucket for series in all_series for bucket in series.buckets}
    width = next(width for width in BAND_WIDTHS if max(seen) < width * MOST_BANDS)
    return [
        Band(start * BUCKET_TOKENS, (start + width) * BUCKET_TOKENS, _rates(all_series, range(start, start + width)))
        for start in sorted({bucket - bucket % width for bucket in seen})
    ]


def _suggestion(all_series: list[CallSeries], candidates: list[int], tests: int) -> Suggestion | None:
    """If several measures rise, the lowest line is suggested."""
    found = {name: find_turning_point(all_series, flag, candidates, ALPHA / tests) for name, flag in MEASURES.items()}
    points = {name: point for name, point in found.items() if point}
    if not points:
        return None
    measure, point = min(points.items(), key=lambda item: item[1].bucket)
    below, above = (
        _rates(all_series, buckets)[measure] for buckets in (ALL_BUCKETS[: point.bucket], ALL_BUCKETS[point.bucket :])
    )
    return Suggestion(
        point.bucket * BUCKET_TOKENS, measure, point.ratio, point.sessions, point.p_value * tests, below, above
    )


def _conclusion(suggestion: Suggestion | None, candidates: list[int]) -> str:
    if suggestion:
        rise = f"are {suggestion.ratio:.1f} times as frequent" if suggestion.ratio else "appear only"
        return (
            f"Suggested warning line: {short_tokens(suggestion.warn_at)}. In the {suggestion.sessions} sessions that "
            f"crossed it, {suggestion.measure} {rise} past it (p ≤ {max(suggestion.p_value, 0.001):.3f})."
        )
    if candidates:
        lowest, highest = (short_tokens(bucket * BUCKET_TOKENS) for bucket in (candidates[0], candidates[-1]))
        where = f"at {lowest}" if lowest == highest else f"between {lowest} and {highest}"
        return f"The data does not support a warning line: no rise {where} is both large and beyond chance."
    return (
        f"Too little data to support a warning line: that takes {FEWEST_SESSIONS} sessions with {FEWEST_CALLS} calls "
        f"on each side of one fill, from {short_tokens(LOWEST_LINE)} up."
    )
