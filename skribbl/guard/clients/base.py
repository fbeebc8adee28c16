"""What a hook is told and what it can answer, in words that fit every agent."""

from abc import ABC, abstractmethod
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.agents.common.fields import Given, text_in
from skribbl.errors import SkribblError
from skribbl.events import MAIN, Quota, ToolCall, ToolResult
from skribbl.sources.repair import parse_object

if TYPE_CHECKING:
    from skribbl.guard.clients.layout import Layout

HOOKED_AGENTS = ("claude-code", "codex", "kimi-code")

Occasion = Literal["start", "prompt", "before-tool", "after-tool", "before-compaction", "after-compaction", "stop"]
Channel = Literal["context", "notice", "deny", "halt", "send_back", "summary_hint"]  # the fields of a reply


class Step(Struct):
    """A call that has ended, and may not be in the transcript yet."""

    call: ToolCall
    result: ToolResult


class Gauges(Struct, frozen=True):
    """What a client tells of its own meters. What it does not tell is left empty."""

    model: str = ""
    window: int | None = None
    compact_window: int | None = None
    fill: int | None = None
    cost: float | None = None
    quotas: tuple[Quota, ...] = ()


class HookEvent(Struct):
    name: str  # the client's own
    occasion: Occasion
    transcript: Transcript
    session_id: str
    folder: str  # the project
    stream: str | None = MAIN  # None if the client does not say which agent is acting
    of_subagent: bool = False  # the transcript is a subagent's own, and says little of the work as a whole
    call: ToolCall | None = None  # that is about to run
    steps: tuple[Step, ...] = ()
    said: str = ""  # the turn's final message
    gauges: Gauges = Gauges()


class HookReply(Struct, frozen=True):
    """There is no way to allow a call: that would pass over the user's permission prompt."""

    context: str = ""  # for the model
    notice: str = ""  # for the user
    deny: str = ""  # tells the model why the call did not run
    halt: str = ""  # tells the user why the turn ended
    send_back: str = ""  # makes the model go on, when it meant to stop
    summary_hint: str = ""  # for the model that writes the compaction's summary


class Hook(Struct, frozen=True):
    """One of a client's events."""

    occasion: Occasion
    channels: tuple[Channel, ...] = ()  # what a reply to it can do
    matcher: str = ""  # the tools that it is installed for; empty for all


class Dialect(ABC):
    agent: ClassVar[str]
    hooks: ClassVar[dict[str, Hook]]
    after_setup: ClassVar[str]  # what the user has to know, or still to do

    @abstractmethod
    def read(self, name: str, payload: Given) -> HookEvent | None:
        """The event with this name, which is one of `hooks`. None if it is no concern of the guard's."""

    def bare_event(self, name: str, payload: Given, transcript: Transcript) -> HookEvent:
        """What every client says in the same way."""
        session_id, folder = text_in(payload, "session_id"), text_in(payload, "cwd")
        return HookEvent(name, self.hooks[name].occasion, transcript, session_id, folder)

    @abstractmethod
    def write(self, event: HookEvent, reply: HookReply) -> str:
        """What to print for a reply that is not empty, and uses only the event's channels."""

    @abstractmethod
    def settings_path(self, project: Path | None) -> Path | None:
        """The file that holds the user's hooks or a project's. None if the agent has no such file."""

    @abstractmethod
    def layout(self) -> "Layout":
        """How that file is edited."""


def start_or_stop(event: HookEvent, payload: Given) -> HookEvent | None:
    """Codex reports these as Claude Code does. A resumed session needs nothing, nor a stop that was sent back once."""
    if event.occasion == "stop":
        event.said = text_in(payload, "last_assistant_message")
        return None if payload.get("stop_hook_active") else event
    if payload.get("source") == "compact":
        event.occasion = "after-compaction"
    return event if payload.get("source") in ("startup", "clear", "compact") else None


def dialect_of(agent: str) -> Dialect:
    if agent not in HOOKED_AGENTS:
        raise SkribblError(f"no hooks for {agent!r}; allowed: {', '.join(HOOKED_AGENTS)}")
    dialect: Dialect = import_module(f"skribbl.guard.clients.{agent.replace('-', '_')}").DIALECT
    return dialect


def read_payload(data: bytes) -> Given:
    if (payload := parse_object(data)) is None:
        raise SkribblError("the input is not a JSON object")
    return payload


def required(payload: Given, name: str) -> str:
    if not (value := text_in(payload, name)):
        raise SkribblError(f"the input has no {name}")
    return value
