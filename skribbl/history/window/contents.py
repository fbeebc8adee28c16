"""What is in the main stream's window, piece by piece, and which pieces are of no more use."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from skribbl import events
from skribbl.agents.base import Part
from skribbl.parse.shell.commands import FileRead
from skribbl.session.stream import Stream
from skribbl.sources.base import Record
from skribbl.state.actions import Action
from skribbl.state.context import CHARS_PER_TOKEN, context_text
from skribbl.state.ledger import Entry, Ledger
from skribbl.state.problem import Problem
from skribbl.text import clip

ContentKind = Literal[
    "setup", "summary", "prompts", "replies", "reads", "searches", "edits", "commands", "web", "mcp", "subagents",
    "other", "unseen",
]  # fmt: skip
Staleness = Literal[
    "solved",  # the command has since passed, or fails in another way
    "changed",  # later edits changed every file that the call read
    "reread",  # a later read covers the same lines
    "duplicate",  # the same text comes again later
    "failed",  # a slip, a refused call, or an earlier log of an error that is still there
]

TOOL_KINDS: dict[events.ToolKind, ContentKind] = {
    "shell": "commands",
    "wait": "commands",
    "read": "reads",
    "search": "searches",
    "edit": "edits",
    "web": "web",
    "mcp": "mcp",
    "delegate": "subagents",
}
LABEL_WIDTH = 160
MIN_DUPLICATE = 200  # characters; short answers such as "ok" are alike by chance


class Piece(Struct):
    """A message, or a call with its result."""

    line: int
    kind: ContentKind
    label: str
    text: str
    output: str = ""
    reads: tuple[FileRead, ...] = ()
    changed: tuple[str, ...] = ()
    file_call: tuple[str, str] | None = None  # "read" or "edit", and the path
    failed: bool = False
    problem: Problem | None = None  # the ledger's own, so its state is up to date


class Contents:
    """An observer that keeps the pieces since the last compaction."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.pieces: list[Piece] = []
        self.preloaded: int | None = None  # tokens that were in the window before anything that the transcript shows
        self._awaiting_fill = True
        self._open: dict[str, Piece] = {}

    def see(self, part: Part, record: Record, event: events.Event, entries: Sequence[Entry], stream: Stream) -> None:
        if stream.name != events.MAIN:
            return
        action = next((entry for entry in entries if isinstance(entry, Action)), None)
        match event:
            case events.ToolCall():
                label = clip(f"{event.name} {event.target}", LABEL_WIDTH)
                kind = TOOL_KINDS.get(event.kind, "other")
                self._open[event.id] = Piece(event.line, kind, label, context_text(event))
                self.pieces.append(self._open[event.id])
            case events.ToolResult() if action and event.id in self._open:
                _complete(self._open.pop(event.id), action, stream.state.ledger)
            case events.JobEnded() if action:
                self.pieces.append(Piece(event.line, TOOL_KINDS.get(action.kind, "other"), action.label, event.output))
            case events.Prompt():
                self._add_message(event.line, "prompts", event.text)
            case events.Reply():
                self._add_message(event.line, "replies", event.text)
            case events.Summary():
                self._add_message(event.line, "summary", event.text)
            case events.Injected():
                self._add_message(event.line, self._injected_kind(event), event.text, event.name)
            case events.Fill() if self._awaiting_fill:
                shown = sum(len(piece.text) + len(piece.output) for piece in self.pieces) / CHARS_PER_TOKEN
                hidden = max(round(event.tokens - shown), 0)
                # A resumed session starts with history that its file lacks; a compaction clears that away.
                self.preloaded = hidden if self.preloaded is None else min(self.preloaded, hidden)
                self._awaiting_fill = False
            case events.Compaction():
                self.pieces, self._open, self._awaiting_fill = [], {}, True
            case events.Rewind():
                self.pieces = [piece for piece in self.pieces if piece.line < event.to_line]

    def _add_message(self, line: int, kind: ContentKind, text: str, name: str = "") -> None:
        self.pieces.append(Piece(line, kind, clip(name or text, LABEL_WIDTH), text))

    def _injected_kind(self, event: events.Injected) -> ContentKind:
        if event.kind == "command":
            return "prompts"
        return "setup" if event.kind == "rules" or all(piece.kind == "setup" for piece in self.pieces) else "other"


def _complete(piece: Piece, action: Action, ledger: Ledger) -> None:
    piece.line, piece.label, piece.output = action.at.line, action.label, action.output
    piece.changed = tuple(change.path for change in action.changes)
    piece.failed, piece.problem = action.slip or not action.ran, ledger.problem_shown_by(action)
    if action.path:
        piece.file_call = action.kind, action.path
    if not action.command:
        piece.reads = action.reads
    elif action.command.looks_only:
        piece.reads, piece.kind = action.reads, "reads" if action.reads else "commands"
    elif action.changes and len(piece.text) > len(piece.output):  # a file written through the shell
        piece.kind = "edits"


def staleness(pieces: Sequence[Piece]) -> list[Staleness | None]:
    """For each piece, why it is of no more use, judged by those that came after it."""
    # What the later pieces hold.
    changed: set[str] = set()
    reads: dict[str, set[FileRead]] = defaultdict(set)
    texts: set[str] = set()
    problems: set[int] = set()

    def why_stale(piece: Piece) -> Staleness | None:
        if piece.failed:
            return "failed"
        if piece.problem and piece.problem.state in ("fixed", "superseded"):
            return "solved"
        if piece.problem and piece.problem.id in problems:
            return "failed"
        if piece.reads and all(read.path in changed for read in piece.reads):
            return "changed"
        if piece.reads and all(any(_covers(later, read) for later in reads[read.path]) for read in piece.reads):
            return "reread"
        # Edits are all confirmed in much the same words, so only what is mostly output can be a duplicate.
        body = piece.output or piece.text
        return "duplicate" if len(body) >= max(MIN_DUPLICATE, len(piece.text)) and body in texts else None

    latest_first = []
    for piece in reversed(pieces):
        latest_first.append(why_stale(piece))
        changed.update(piece.changed)
        texts.add(piece.output or piece.text)
        for read in piece.reads:
            reads[read.path].add(read)
        if piece.problem:
            problems.add(piece.problem.id)
    return latest_first[::-1]


def _covers(later: FileRead, earlier: FileRead) -> bool:
    start, earlier_start = later.first or 1, earlier.first or 1
    if min(start, earlier_start) < 0:  # counted from an end that is not known
        return later == earlier or (start == 1 and later.last is None)
    return start <= earlier_start and (later.last is None or (earlier.last is not None and later.last >= earlier.last))
