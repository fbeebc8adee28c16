"""How full a stream's context is, and how it got there."""

from msgspec import Struct

from skribbl.events import (
    MAX_TOKENS,
    About,
    Compaction,
    Event,
    Fill,
    Injected,
    Prompt,
    Reply,
    Summary,
    ToolCall,
    ToolResult,
)
from skribbl.state.clock import Moment

CHARS_PER_TOKEN = 2.9  # of tool output, measured against Claude's reported usage
MAX_POINTS = 320
PACE_SECONDS = 20 * 60
MIN_PACE_SECONDS = 120


class Point(Struct, frozen=True, array_like=True, gc=False):
    active: float  # seconds of work since the session began
    tokens: int
    compacted: bool = False  # the first point after a compaction


class Context(Struct):
    measured: bool = False  # whether the transcript reports fill at all
    reported: int | None = None  # None from a compaction until the next reply
    base: int = 0  # the last figure, reported or not
    unreported_chars: int = 0  # added since
    model: str = ""
    window: int | None = None
    compact_window: int | None = None
    peak: int = 0
    model_peak: int = 0
    compactions: int = 0
    fresh_since: float = 0  # active seconds at the last compaction
    history: list[Point] = []

    @property
    def tokens(self) -> int:
        """The best figure for now: the last one, and an estimate of what came after it."""
        return self.base + round(self.unreported_chars / CHARS_PER_TOKEN)

    def apply(self, event: Event, now: Moment) -> None:
        if isinstance(event, Fill):
            self._fill(event, now)
        elif isinstance(event, Compaction):
            self.compactions += 1
            self.reported, self.fresh_since = None, now.active
            self.base, self.unreported_chars = min(max(event.tokens_after or 0, 0), MAX_TOKENS), 0
            self._plot(Point(now.active, self.base, compacted=True))
        elif isinstance(event, About):
            if event.model and event.model != self.model:
                if self.model:
                    self.window = None
                self.model, self.model_peak = event.model, 0
            if event.window == 0:
                self.window, self.model_peak = None, 0
            self.window = event.window or self.window
            self.compact_window = event.compact_window or self.compact_window
        elif not (isinstance(event, Summary) and self.base):
            self.unreported_chars += len(context_text(event))

    def keep_measurements_of(self, later: "Context") -> None:
        """After a rewind the fill goes back, but the model stays as it is, and so does the record of the past."""
        self.model, self.window, self.compact_window = later.model, later.window, later.compact_window
        self.measured, self.history = later.measured, later.history
        self.peak, self.model_peak = later.peak, later.model_peak

    def seconds_until(self, limit: int) -> float | None:
        """Working time left at the pace of the last twenty minutes."""
        if not self.history or self.tokens >= limit:
            return None
        first = last = self.history[-1]
        for point in reversed(self.history):
            if point.compacted or last.active - first.active > PACE_SECONDS:
                break
            first = point
        seconds, growth = last.active - first.active, last.tokens - first.tokens
        return (limit - self.tokens) * seconds / growth if seconds >= MIN_PACE_SECONDS and growth > 0 else None

    def _fill(self, fill: Fill, now: Moment) -> None:
        if fill.tokens != self.reported:  # each row of a split reply repeats the figure
            self.measured = True
            self.reported = None if fill.estimated else fill.tokens
            self.base, self.unreported_chars = fill.tokens, 0
            self.peak, self.model_peak = max(self.peak, fill.tokens), max(self.model_peak, fill.tokens)
            self._plot(Point(now.active, fill.tokens))

    def _plot(self, point: Point) -> None:
        self.history.append(point)
        if len(self.history) > MAX_POINTS:
            self.history = _thinned(self.history)


def _thinned(points: list[Point]) -> list[Point]:
    """At most half as many points, evenly spread over time. Each keeps its stretch's peak and compaction."""
    span = points[-1].active - points[0].active
    kept: dict[int, Point] = {}
    for index, point in enumerate(points[:-1]):
        position = (point.active - points[0].active) / span if span else index / len(points)
        slot = int(position * (MAX_POINTS // 2))
        other = kept.get(slot, point)
        kept[slot] = Point(point.active, max(point.tokens, other.tokens), point.compacted or other.compacted)
    return [*kept.values(), points[-1]]


def context_text(event: Event) -> str:
    """What an event adds to the context."""
    if isinstance(event, ToolResult):
        return event.output
    if isinstance(event, ToolCall):
        return event.target + event.arguments + "".join(change.old + change.new for change in event.changes)
    return event.text if isinstance(event, (Prompt, Reply, Summary, Injected)) else ""
