"""Hook events and replies in a form common to all clients, and the base class that translates them."""

from abc import ABC, abstractmethod
from importlib import import_module
from pathlib import Path
from typing import ClassVar, Literal

import msgspec
from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.agents.common.fields import Given, text_in
from skribbl.errors import SkribblError
from skribbl.events import MAIN, ToolCall, ToolResult
from skribbl.session.sidecar import ClientReport
from skribbl.sources.repair import parse_object

HOOKED_AGENTS = ("claude-code", "codex", "kimi-code")

HookKind = Literal[
    "start", "prompt", "before-tool", "approval", "after-tool", "before-compaction", "after-compaction", "stop"
]
Channel = Literal["context", "notice", "deny", "halt", "send_back", "summary_hint"]  # the fields of a reply


class FinishedCall(Struct):
    """A call that has ended, and may not be in the transcript yet."""

    call: ToolCall
    result: ToolResult


class HookEvent(Struct):
    name: str  # the client's own
    kind: HookKind
    transcript: Transcript
    session_id: str
    folder: str  # the project
    stream: str | None = MAIN  # None if the client does not say which agent is acting
    of_subagent: bool = False  # the transcript is a subagent's own, and says little of the work as a whole
    call: ToolCall | None = None  # the one that is about to run, or to be approved
    finished_calls: tuple[FinishedCall, ...] = ()
    final_message: str = ""
    cleared: bool = False  # the session began with /clear
    report: ClientReport = ClientReport()


class HookReply(Struct, frozen=True):
    """There is no way to allow a call: that would bypass the user's permission prompt."""

    context: str = ""  # for the model
    notice: str = ""  # for the user
    deny: str = ""  # tells the model why the call did not run
    halt: str = ""  # tells the user why the turn ended
    send_back: str = ""  # makes the model go on, when it meant to stop
    summary_hint: str = ""  # for the model that writes the compaction's summary
    tool_response: Given | None = None  # takes the place of the tool's own


class Hook(Struct, frozen=True):
    """One of a client's events."""

    kind: HookKind
    channels: tuple[Channel, ...] = ()  # what a reply to it can do
    matcher: str = ""  # the tools that it is installed for; empty for all
    replaces_output: bool = False


class Client(ABC):
    agent: ClassVar[str]
    hooks: ClassVar[dict[str, Hook]]
    after_setup: ClassVar[str]  # what the user has to know, or still to do
    has_status_line: ClassVar[bool] = False

    def is_from_another_client(self, payload: Given) -> bool:
        return False

    def size(self, text: str) -> int:
        """In the units that the client limits a reply in."""
        return len(text.encode("utf-16-le", "replace")) // 2

    @abstractmethod
    def read(self, name: str, payload: Given) -> HookEvent | None:
        """The event with this name, which is one of `hooks`. None if the guard ignores it."""

    def common_event(self, name: str, payload: Given, transcript: Transcript) -> HookEvent:
        """An event with the fields that all clients send."""
        session_id, folder = text_in(payload, "session_id"), text_in(payload, "cwd")
        return HookEvent(name, self.hooks[name].kind, transcript, session_id, folder)

    def write(self, event: HookEvent, reply: HookReply) -> str:
        """What to print for a reply. This is Claude Code's JSON, of which the other clients understand a part."""
        specific: dict[str, object] = {}
        fields: dict[str, object] = {}
        if reply.context:
            specific["additionalContext"] = reply.context
        if reply.deny:
            specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
        if reply.tool_response:
            specific["updatedToolOutput"] = reply.tool_response
        if specific:
            fields["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
        if reply.notice:
            fields["systemMessage"] = reply.notice
        if reply.halt:
            fields |= {"continue": False, "stopReason": reply.halt}
        if reply.send_back:
            fields |= {"decision": "block", "reason": reply.send_back}
        return msgspec.json.encode(fields).decode()

    @abstractmethod
    def settings_path(self, project: Path | None) -> Path | None:
        """The file that holds the user's hooks or a project's. None if the agent has no such file."""


def start_or_stop(event: HookEvent, payload: Given) -> HookEvent | None:
    """Codex reports these as Claude Code does. A resumed session needs nothing, nor a stop that was sent back once."""
    if event.kind == "stop":
        event.final_message = text_in(payload, "last_assistant_message")
        return None if payload.get("stop_hook_active") else event
    event.cleared = payload.get("source") == "clear"
    if payload.get("source") == "compact":
        event.kind = "after-compaction"
    return event if payload.get("source") in ("startup", "clear", "compact") else None


def client_of(agent: str) -> Client:
    if agent not in HOOKED_AGENTS:
        raise SkribblError(f"no hooks for {agent!r}; allowed: {', '.join(HOOKED_AGENTS)}")
    client: Client = import_module(f"skribbl.guard.clients.{agent.replace('-', '_')}").CLIENT
    return client


def read_payload(data: bytes) -> Given:
    if (payload := parse_object(data)) is None:
        raise SkribblError("the input is not a JSON object")
    return payload


def required(payload: Given, name: str) -> str:
    if not (value := text_in(payload, name)):
        raise SkribblError(f"the input has no {name}")
    return value
