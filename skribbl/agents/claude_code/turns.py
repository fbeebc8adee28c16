"""Which prompts are new, and which take the place of earlier ones."""

from collections.abc import Iterator

from msgspec import UNSET, Struct, field, structs

from skribbl.agents.claude_code.rows import ClaudeRow
from skribbl.agents.common.recent import PROMPTS_KEPT, remember
from skribbl.events import Event, Prompt, Rewind
from skribbl.text import digest

QUEUE_KEPT = 20
ROOT = "root"


class PromptEntry(Struct, array_like=True):
    line: int
    text: int  # a digest
    timestamp: str


class Branch(Struct):
    """The live prompts. A rewind leaves no marker, but the next prompt has the same parent as an earlier one."""

    by_parent: dict[str, PromptEntry] = {}
    replayed_at: str = ""  # the timestamp that a rewritten history shares

    def extend(self, prompt: Prompt, row: ClaudeRow, line: int) -> Iterator[Event]:
        entry, parent = PromptEntry(line, digest(prompt.text), str(row.timestamp)), row.parent_uuid or ROOT
        sibling = self.by_parent.get(parent)
        replaced = sibling if sibling and sibling.timestamp != entry.timestamp else None
        # A second root is not a rewind in releases that do not number their turns. Some of those resume by writing
        # the history again, with new uuids and one shared timestamp.
        resumes = parent == ROOT and not row.turn_position
        if resumes and row.uuid and replaced and replaced.text == entry.text:
            self.replayed_at = entry.timestamp
        if self._is_replayed(entry):
            return
        if replaced and not resumes:
            self.by_parent = {key: kept for key, kept in self.by_parent.items() if kept.line < replaced.line}
            yield Rewind(replaced.line)
        remember(self.by_parent, parent, entry, PROMPTS_KEPT)
        yield prompt

    def _is_replayed(self, entry: PromptEntry) -> bool:
        return entry.timestamp == self.replayed_at and any(old.text == entry.text for old in self.by_parent.values())


class QueuedPrompt(Struct):
    prompt: Prompt
    text: int  # a digest, since the prompt is redacted when it is saved


class Turns(Struct):
    """A prompt can be written up to three times: queued, removed from the queue, and delivered."""

    working: bool = False
    waiting: list[QueuedPrompt] = []  # queued while the agent was idle: normally a row of its own follows
    emitted: list[int] = []  # digests of those that were already emitted from the queue
    branch: Branch = field(default_factory=Branch)

    def enqueue(self, prompt: Prompt) -> Iterator[Prompt]:
        if prompt.text.startswith(("{", "/")) and prompt.via == "typed":  # a teammate's message, or a command
            return
        queued = QueuedPrompt(structs.replace(prompt, via="queued"), digest(prompt.text))
        self.waiting = [*self.waiting[-QUEUE_KEPT:], queued]
        if self.working:
            yield from self.emit_waiting()

    def dequeue(self) -> None:
        del self.waiting[:1]

    def emit_waiting(self) -> Iterator[Prompt]:
        """Older releases hand a queued prompt to the model and keep no other trace of it."""
        waiting, self.waiting = self.waiting, []
        self.emitted = [*self.emitted[-QUEUE_KEPT:], *(queued.text for queued in waiting)]
        yield from (queued.prompt for queued in waiting)

    def deliver(self, prompt: Prompt, row: ClaudeRow, line: int) -> Iterator[Event]:
        self.working, mark = True, digest(prompt.text)
        self.waiting = [queued for queued in self.waiting if queued.text != mark]
        if mark in self.emitted:
            self.emitted.remove(mark)
        elif row.type == "user" and row.parent_uuid is not UNSET:
            yield from self.branch.extend(prompt, row, line)
        else:
            yield prompt
