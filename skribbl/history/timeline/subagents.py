"""Which call started which subagent. Transcripts seldom say, so the brief and the time have to tell."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from skribbl.events import MAIN, Event, Prompt, ToolResult
from skribbl.history.timeline.track import Step, Track
from skribbl.state.actions import Action
from skribbl.state.ledger import Entry
from skribbl.text import digest

SLACK_SECONDS = 5  # a background subagent may begin just after its call has returned


class Delegation(NamedTuple):
    id: str
    stream: str  # of the caller
    job: str
    brief: int
    began: float
    ended: float
    step: Step


class Subagents:
    def __init__(self) -> None:
        self._calls: list[Delegation] = []
        self._briefs: dict[str, int] = {}

    def notice(self, track: Track, step: Step, event: Event, entry: Entry | None) -> None:
        if isinstance(event, Prompt):
            self._briefs.setdefault(track.stream, digest(event.text.strip()))
        elif isinstance(entry, Action) and entry.kind == "delegate":
            call, job = entry.call, event.job if isinstance(event, ToolResult) else ""
            began, ended = call.time or 0, (entry.at.time or 0) + SLACK_SECONDS
            self._calls.append(
                Delegation(call.id, track.stream, job, digest(call.arguments.strip()), began, ended, step)
            )

    def link(self, tracks: Mapping[str, Track]) -> None:
        """Name its subagent on each step that started one or heard back from it."""
        starts = {name: track.steps[0].activity.time or 0 for name, track in tracks.items() if name != MAIN}
        unclaimed = sorted(starts, key=starts.__getitem__)
        claimed: dict[str, str] = {}
        surest_first: tuple[Callable[[Delegation, str], bool], ...] = (
            lambda call, name: call.job == name,
            lambda call, name: call.brief == self._briefs.get(name) and call.began <= starts[name] <= call.ended,
            lambda call, name: call.brief == self._briefs.get(name),
            lambda call, name: call.began <= starts[name] <= call.ended,
        )
        for fits in surest_first:
            for call in self._calls:
                fitting = (name for name in unclaimed if name != call.stream and fits(call, name))
                if call.id not in claimed and (name := next(fitting, None)):
                    claimed[call.id] = name
                    unclaimed.remove(name)
        for call in self._calls:
            call.step.subagent = claimed.get(call.id, "")
