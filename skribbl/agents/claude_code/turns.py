"""Which prompts are new, and which take the place of earlier ones.

A prompt can be written up to three times (queued, removed from the queue, delivered), and a rewind leaves no marker.
"""

from collections.abc import Iterator

from msgspec import UNSET, Struct, structs

from skribbl.agents.claude_code.rows import Row
from skribbl.events import Event, Prompt, Rewind
from skribbl.text import digest

PROMPTS_KEPT = 500
ROOT = "root"


class Asked(Struct, array_like=True):
    line: int
    text: int
    timestamp: str


class Turns(Struct):
    working: bool = False
    waiting: list[Prompt] = []  # queued while the agent was idle: normally a row of its own follows
    announced: list[int] = []  # already given out from the queue
    by_parent: dict[str, Asked] = {}
    replayed_at: str = ""  # the timestamp that a rewritten history shares

    def enqueued(self, prompt: Prompt) -> Iterator[Prompt]:
        if prompt.text.startswith(("{", "/")) and prompt.via == "typed":  # a teammate's message, or a command
            return
        self.waiting = [*self.waiting[-20:], structs.replace(prompt, via="queued")]
        if self.working:
            yield from self.never_delivered()

    def dequeued(self) -> None:
        del self.waiting[:1]

    def never_delivered(self) -> Iterator[Prompt]:
        """Older releases hand a queued prompt to the model and keep no other trace of it."""
        prompts, self.waiting = self.waiting, []
        self.announced = [*self.announced[-20:], *(digest(prompt.text) for prompt in prompts)]
        yield from prompts

    def delivered(self, prompt: Prompt, row: Row, line: int) -> Iterator[Event]:
        self.working = True
        self.waiting = [queued for queued in self.waiting if queued.text != prompt.text]
        asked = Asked(line, digest(prompt.text), str(row.timestamp))
        if asked.text in self.announced:
            self.announced.remove(asked.text)
            return
        if row.type == "user" and row.parent_uuid is not UNSET:
            parent = row.parent_uuid or ROOT
            earlier = self.by_parent.get(parent)
            if self._is_replay(asked, earlier if parent == ROOT and row.uuid and not row.turn_position else None):
                return
            if earlier and earlier.timestamp != asked.timestamp and (parent != ROOT or row.turn_position):
                self.by_parent = {key: kept for key, kept in self.by_parent.items() if kept.line < earlier.line}
                yield Rewind(earlier.line)
            self.by_parent[parent] = asked
            if len(self.by_parent) > PROMPTS_KEPT:
                del self.by_parent[next(iter(self.by_parent))]
        yield prompt

    def _is_replay(self, asked: Asked, first: Asked | None) -> bool:
        """Some releases resume by writing the history again, with new uuids and one shared timestamp."""
        if first and first.text == asked.text and first.timestamp != asked.timestamp:
            self.replayed_at = asked.timestamp
        return asked.timestamp == self.replayed_at and any(old.text == asked.text for old in self.by_parent.values())
