"""Kimi Code's hooks. It neither waits for those that follow a tool nor reads their reply, so they are not used."""

import glob
from pathlib import Path

from skribbl.agents.base import Transcript
from skribbl.agents.common.calls import tool_call
from skribbl.agents.common.fields import Given, given_in, text_in
from skribbl.agents.kimi_code import AGENT, WIRE
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.guard.clients.base import Client, Hook, HookEvent, HookReply, required


class KimiCodeClient(Client):
    agent = "kimi-code"
    hooks = {
        "SessionStart": Hook("start"),
        "UserPromptSubmit": Hook("prompt", ("context",)),
        "PreToolUse": Hook("before-tool", ("deny",)),
        "PreCompact": Hook("before-compaction"),
        "PostCompact": Hook("after-compaction"),
        "Stop": Hook("stop", ("send_back",)),
    }
    after_setup = "It takes effect when Kimi Code next starts."

    def read(self, name: str, payload: Given) -> HookEvent | None:
        if name == "SessionStart" and payload.get("source") != "startup":
            return None
        transcript = self._find(required(payload, "session_id"))
        event = self.common_event(name, payload, transcript)
        if event.kind not in ("start", "prompt"):
            event.stream = None
        if name == "PreToolUse":
            given = given_in(payload.get("tool_input"))
            event.call = tool_call(text_in(payload, "tool_call_id"), text_in(payload, "tool_name"), given)
        return event

    def write(self, event: HookEvent, reply: HookReply) -> str:
        # A stop is refused with the same JSON as a call.
        return reply.context or super().write(event, HookReply(deny=reply.deny or reply.send_back))

    def settings_path(self, project: Path | None) -> Path | None:
        return None if project else AGENT.roots()[0] / "config.toml"

    def _find(self, session_id: str) -> Transcript:
        """The payload names no transcript."""
        sessions = AGENT.roots()[0] / "sessions"
        if (folder := next(sessions.glob(f"*/{glob.escape(Path(session_id).name)}"), None)) is None:
            raise SkribblError(f"{sessions}: no session has the id {session_id}")
        return Transcript(self.agent, str(folder / "agents" / MAIN / WIRE))


CLIENT = KimiCodeClient()
