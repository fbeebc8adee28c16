"""Codex's hooks. It records a command, with its exit code, before the hook runs, so results come from the rollout."""

from pathlib import Path

from skribbl.agents.base import Transcript, home_folder
from skribbl.agents.codex.tools import tool_call
from skribbl.agents.common.fields import Given, given_in, text_in
from skribbl.guard.clients.base import Client, Hook, HookEvent, required, start_or_stop


class CodexClient(Client):
    agent = "codex"
    hooks = {
        "SessionStart": Hook("start", ("context", "notice")),
        "UserPromptSubmit": Hook("prompt", ("context", "notice")),
        "PreToolUse": Hook("before-tool", ("context", "notice", "deny")),  # a reply that also halts is ignored
        "PermissionRequest": Hook("approval"),  # the rollout does not show one
        "PostToolUse": Hook("after-tool", ("context", "notice")),
        "PreCompact": Hook("before-compaction", ("notice",)),
        "Stop": Hook("stop", ("notice", "send_back")),
    }
    after_setup = "Codex runs a hook only once you have trusted it: start Codex and review them with /hooks."

    def size(self, text: str) -> int:
        return len(text.encode("utf-8", "replace"))

    def read(self, name: str, payload: Given) -> HookEvent | None:
        transcript = Transcript(self.agent, required(payload, "transcript_path"))
        event = self.common_event(name, payload, transcript)
        event.of_subagent = bool(payload.get("agent_id"))
        match name:
            case "SessionStart" | "Stop":
                return start_or_stop(event, payload)
            case "PreToolUse" | "PermissionRequest":
                given = given_in(payload.get("tool_input"))
                event.call = tool_call(text_in(payload, "tool_use_id"), text_in(payload, "tool_name"), given)
        return event

    def settings_path(self, project: Path | None) -> Path:
        return (project / ".codex" if project else home_folder("CODEX_HOME", ".codex")) / "hooks.json"


CLIENT = CodexClient()
