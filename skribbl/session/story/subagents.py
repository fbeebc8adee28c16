"""Which call started which subagent. Transcripts seldom say, so they are also matched by brief and by time."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from skribbl.events import MAIN, Event, Prompt, Reply, ToolResult
from skribbl.state.actions import Action
from skribbl.state.ledger import Entry
from skribbl.text import digest

SLACK_SECONDS = 5  # a background subagent may begin just after its call has returned


class Delegation(NamedTuple):
    call_id: str
    caller: str  # a stream
    job: str
    brief: int
    began: float
    ended: float


class SubagentMatcher:
    def __init__(self) -> None:
        self._calls: list[Delegation] = []
        self._briefs: dict[str, int] = {}
        self._starts: dict[str, float] = {}

    def add(self, event: Event, entries: Sequence[Entry]) -> None:
        if event.stream != MAIN and isinstance(event, Prompt | Reply | ToolResult):
            self._starts.setdefault(event.stream, event.time or 0)
        if isinstance(event, Prompt):
            self._briefs.setdefault(event.stream, digest(event.text.strip()))
        for entry in entries:
            if isinstance(entry, Action) and entry.kind == "delegate":
                job = event.job if isinstance(event, ToolResult) else ""
                brief = digest(entry.call.arguments.strip())
                began, ended = entry.call.time or 0, (entry.at.time or 0) + SLACK_SECONDS
                self._calls.append(Delegation(entry.call.id, event.stream, job, brief, began, ended))

    def streams_by_call(self) -> dict[str, str]:
        starts = self._starts
        unmatched = sorted(starts, key=lambda name: starts[name])
        matched: dict[str, str] = {}
        surest_first: tuple[Callable[[Delegation, str], bool], ...] = (
            lambda call, name: call.job == name,
            lambda call, name: call.brief == self._briefs.get(name) and call.began <= starts[name] <= call.ended,
            lambda call, name: call.brief == self._briefs.get(name),
            lambda call, name: call.began <= starts[name] <= call.ended,
        )
        for fits in surest_first:
            for call in self._calls:
                fitting = [name for name in unmatched if name != call.caller and fits(call, name)]
                if fitting and call.call_id not in matched:
                    matched[call.call_id] = fitting[0]
                    unmatched.remove(fitting[0])
        return matched
