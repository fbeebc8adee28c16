"""How long a stream has run, how much it has used, and whether it is at work."""

from msgspec import Struct

from skribbl.events import About, Event, Interrupt, Prompt, Reply, ToolCall, ToolResult, TurnEnd, Usage

MAX_ACTIVE_GAP = 300  # a longer silence is a break, and counts as this much


class Moment(Struct, frozen=True, array_like=True, gc=False):
    """A line of a stream, with the running totals there. Subtracting two gives what the lines between cost."""

    line: int = 0
    time: float | None = None
    active: float = 0  # seconds of work
    tokens: int = 0  # sent or written for the first time, so without cache reads
    cost: int = 0  # nanodollars


class Clock(Struct):
    started: float | None = None
    latest: float | None = None
    active: float = 0
    line: int = 0
    tokens: int = 0
    cost: int = 0
    working: bool = False
    since: float | None = None  # when it began to work, or stopped
    last_stop: int = 0  # the line at which a turn last ended; calls before it will get no result
    last_answer: float = 0  # when a call last got its result, or the person spoke
    spoke_last: bool = False  # older clients mark no end of turn, so a reply with nothing after it must do
    trouble: str = ""  # the API error that ended the turn
    last_reply: tuple[str, int, int] = ("", 0, 0)  # id, tokens, cost: a reply's usage may come again, larger

    @property
    def now(self) -> Moment:
        return Moment(self.line, self.latest, self.active, self.tokens, self.cost)

    def tick(self, event: Event) -> None:
        self.line = event.line
        if isinstance(event, About):
            return
        if event.time and event.time > (self.latest or 0):  # timestamps run backwards at times
            self.active += min(event.time - (self.latest or event.time), MAX_ACTIVE_GAP)
            self.started, self.latest = self.started or event.time, event.time
        was_working = self.working
        if isinstance(event, (Prompt, ToolResult)):
            self.last_answer = self.latest or 0
        if isinstance(event, (Prompt, Reply, ToolCall, ToolResult)):
            self.working = not (isinstance(event, ToolCall) and event.kind in ("ask", "plan"))
            self.spoke_last, self.trouble = isinstance(event, Reply) and not event.thinking, ""
        elif isinstance(event, TurnEnd):
            self.working, self.trouble, self.last_stop = False, event.error[:300], event.line
        elif isinstance(event, Interrupt):
            self.working, self.trouble, self.last_stop = False, "", event.line
        if self.working != was_working:
            self.since = self.latest

    def meter(self, usage: Usage, cost: int | None) -> None:
        reply, tokens_before, cost_before = self.last_reply
        if reply == usage.id:
            self.tokens, self.cost = self.tokens - tokens_before, self.cost - cost_before
        self.last_reply = (usage.id, usage.input + usage.cache_write + usage.output, cost or 0)
        self.tokens, self.cost = self.tokens + self.last_reply[1], self.cost + self.last_reply[2]
