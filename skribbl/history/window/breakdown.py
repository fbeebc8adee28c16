"""What fills the window: by kind, the heaviest items and the stale share, adding up to the reported total."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.history.window.contents import ContentKind, Contents, Staleness, staleness
from skribbl.history.window.tokenizer import Method, count_tokens
from skribbl.session.session import Session
from skribbl.session.snapshot import ContextView
from skribbl.session.take_snapshot import take_snapshot
from skribbl.signals.base import quoted

HEAVIEST = 10
LARGE_SHARE = 0.15
LARGE_TOKENS = 5000
MAX_SCALE = 2.0  # no tokenizer is further off; what is still missing is not in the transcript

# Each kind's title, and its remedy, which may name the kind's heaviest item.
KINDS: dict[ContentKind, tuple[str, str]] = {
    "setup": ("Loaded at the start", "Turn off tools, MCP servers and skills that go unused; shorten memory files."),
    "summary": ("Compaction summary", "A handoff note is shorter than a summary, and you can check it."),
    "prompts": ("Prompts", "Put long pastes in a file, so that the agent reads only what it needs."),
    "replies": ("Replies and reasoning", "Ask for shorter answers, or lower the reasoning effort for routine work."),
    "reads": ("File reads", "Let a subagent explore, and have big files read by range. Heaviest: {item}."),
    "searches": ("Searches", "Narrow the pattern or the folder, or let a subagent search. Heaviest: {item}."),
    "edits": ("Edits and writes", "Finished edits live on disk: commit, and hand off before the next task."),
    "commands": ("Command output", "Use a quiet flag, or `skribbl trim -- COMMAND`. Heaviest: {item}."),
    "web": ("Web pages", "Let a subagent read the pages and report back. Heaviest: {item}."),
    "mcp": ("MCP tools", "Ask these tools for less, or call them from a subagent. Heaviest: {item}."),
    "subagents": ("Subagent reports", "Ask subagents for a short report, with the details in a file."),
    "other": ("Other tools, notices", "See what hooks and plugins add to each turn. Heaviest: {item}."),
    "unseen": ("Not in the transcript", "Images, hidden reasoning and the client's reminders go only with a reset."),
}
STALE_TITLES: dict[Staleness, str] = {
    "solved": "Errors since solved",
    "changed": "Files since changed",
    "reread": "Files since read again",
    "duplicate": "Duplicates",
    "failed": "Failed attempts",
}
STALE_REMEDY = "Hand off: a fresh session starts without any of this."


class Share(Struct, frozen=True):
    name: str  # a ContentKind, or a Staleness
    title: str
    tokens: int
    remedy: str = ""  # only for a large part


class WindowItem(Struct, frozen=True):
    line: int
    kind: ContentKind
    label: str
    tokens: int
    stale: Staleness | None
    file_call: tuple[str, str] | None  # "read" or "edit", and the path


class Breakdown(Struct, frozen=True):
    total: int
    method: Method
    context: ContextView  # if it is not `measured`, the total is the sum of the estimates
    line: int
    parts: tuple[Share, ...]  # largest first; they add up to the total
    preloaded: int  # tokens that come before the first item
    items: tuple[WindowItem, ...]  # oldest first
    heaviest: tuple[WindowItem, ...]
    stale: Share
    stale_parts: tuple[Share, ...]
    trouble: str  # with the tokenizer

    def share(self, tokens: int) -> float:
        return tokens / self.total if self.total else 0.0


def measure_window(
    transcript: Transcript, config: Config, line: int | None = None, stop: Callable[[], bool] = lambda: False
) -> Breakdown:
    """The main stream's window at its end, or as of a line. `stop` abandons the reading, with an error."""
    contents = Contents()
    session = Session(transcript, config, contents)
    session.catch_up(stop, last_line=line)
    if MAIN in session.troubles or not session.caught_up:
        raise SkribblError(session.troubles.get(MAIN, "stopped before the end"))
    context, pieces = take_snapshot(session, 0).context, contents.pieces
    counts = count_tokens([piece.text + piece.output for piece in pieces], config)
    total = (context.tokens or 0) if context.measured else sum(counts.tokens)
    # From a compaction until the next reply, the figure covers the summary and little else.
    room = total if context.reported is not None else max(total - sum(counts.tokens), 0)
    preloaded = min(contents.preloaded or 0, room)
    sizes = _scaled(counts.tokens, min(total - preloaded, int(sum(counts.tokens) * MAX_SCALE)))
    items = [
        WindowItem(piece.line, piece.kind, piece.label, size, stale, piece.file_call)
        for piece, size, stale in zip(pieces, sizes, staleness(pieces), strict=True)
        if size
    ]
    ranked = sorted(items, key=lambda item: -item.tokens)
    by_kind = Counter[ContentKind]({"setup": preloaded, "unseen": total - preloaded - sum(sizes)})
    by_staleness = Counter[Staleness]()
    for item in items:
        by_kind[item.kind] += item.tokens
        if item.stale:
            by_staleness[item.stale] += item.tokens
    stale = by_staleness.total()
    return Breakdown(
        total=total,
        method=counts.method,
        context=context,
        line=session.main.state.clock.line,
        parts=tuple(_part(kind, tokens, total, ranked) for kind, tokens in by_kind.most_common() if tokens),
        preloaded=preloaded,
        items=tuple(items),
        heaviest=tuple(ranked[:HEAVIEST]),
        stale=Share("stale", "Stale", stale, STALE_REMEDY if _is_large(stale, total) else ""),
        stale_parts=tuple(Share(why, STALE_TITLES[why], tokens) for why, tokens in by_staleness.most_common()),
        trouble=counts.trouble,
    )


def _scaled(sizes: Sequence[int], total: int) -> list[int]:
    """In the same proportions, adding up to exactly `total`. Rounding the running sum loses nothing."""
    whole = sum(sizes) or 1
    return [end - start for start, end in pairwise(run * total // whole for run in accumulate(sizes, initial=0))]


def _part(kind: ContentKind, tokens: int, total: int, ranked: Sequence[WindowItem]) -> Share:
    title, remedy = KINDS[kind]
    heaviest = next((item.label for item in ranked if item.kind == kind), "")
    return Share(kind, title, tokens, remedy.format(item=quoted(heaviest, 50)) if _is_large(tokens, total) else "")


def _is_large(tokens: int, total: int) -> bool:
    return tokens >= max(LARGE_TOKENS, total * LARGE_SHARE)
