"""The one way out for what the guard says: marked as its own, inert, redacted and short enough."""

from collections.abc import Sequence

from skribbl.guard.clients.base import Channel, HookReply
from skribbl.guard.memory import Memory
from skribbl.redact import redact
from skribbl.state.actions import OWN_MARK
from skribbl.text import clean

MAX_CHARS = 9000  # past 10,000, Claude Code shows the model only a preview
CUT = "\n(cut short)"


def speak(replies: Sequence[HookReply], channels: Sequence[Channel], memory: Memory) -> HookReply:
    """The replies as one. Words that this event cannot carry are held for one that can; the latest win."""
    fields = HookReply.__struct_fields__
    said = {name: "\n\n".join(filter(None, (getattr(reply, name) for reply in replies))) for name in fields}
    said["context"], memory.held_context = _deliver(said["context"], memory.held_context, "context" in channels)
    said["notice"], memory.held_notice = _deliver(said["notice"], memory.held_notice, "notice" in channels)
    return HookReply(**{name: _outgoing(said[name]) for name in channels if said[name]})


def _deliver(new: str, held: str, can: bool) -> tuple[str, str]:
    """What to say now, and what to hold."""
    return ("\n\n".join(filter(None, (held, new))), "") if can else ("", new or held)


def _outgoing(text: str) -> str:
    text = f"{OWN_MARK} {redact(clean(text))}"
    units = text.encode("utf-16-le")  # which is how the client counts
    return text if len(units) <= 2 * MAX_CHARS else units[: 2 * MAX_CHARS].decode("utf-16-le", "ignore") + CUT
