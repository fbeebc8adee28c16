"""Codex's hooks. It records a command, with its exit code, before the hook runs, so results come from the rollout."""

from pathlib import Path
from typing import TYPE_CHECKING

from skribbl.agents.base import Transcript, home_folder
from skribbl.agents.codex.tools import tool_call
from skribbl.agents.common.fields import Given, given_in, text_in
from skribbl.guard.clients.base import Dialect, Hook, HookEvent, HookReply, required, start_or_stop
from skribbl.guard.clients.replies import json_reply

if TYPE_CHECKING:
    from skribbl.guard.clients.layout import Layout


class CodexHooks(Dialect):
    agent = "codex"
    hooks = {
        "SessionStart": Hook("start", ("context", "notice")),
        "UserPromptSubmit": Hook("prompt", ("context", "notice")),
        "PreToolUse": Hook("before-tool", ("context", "notice", "deny")),  # one that also halts is thrown away
        "PostToolUse": Hook("after-tool", ("context", "notice")),
        "PreCompact": Hook("before-compaction", ("notice",)),
        "Stop": Hook("stop", ("notice", "send_back")),
    }
    after_setup = "Codex runs a hook only once you have trusted it: start Codex and review them with /hooks."

    def read(self, name: str, payload: Given) -> HookEvent | None:
        transcript = Transcript(self.agent, required(payload, "transcript_path"))
        event = self.bare_event(name, payload, transcript)
        event.of_subagent = bool(payload.get("agent_id"))
        match name:
            case "SessionStart" | "Stop":
                return start_or_stop(event, payload)
            case "PreToolUse":
                given = given_in(payload.get("tool_input"))
                event.call = tool_call(text_in(payload, "tool_use_id"), text_in(payload, "tool_name"), given)
        return event

    def write(self, event: HookEvent, reply: HookReply) -> str:
        return json_reply(event, reply)

    def settings_path(self, project: Path | None) -> Path:
        return (project / ".codex" if project else home_folder("CODEX_HOME", ".codex")) / "hooks.json"

    def layout(self) -> "Layout":
        from skribbl.guard.clients.json_layout import JsonLayout

        return JsonLayout(self)


DIALECT = CodexHooks()
