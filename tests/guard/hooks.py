"""Calling hooks as Claude Code does: with its recorded payloads, and a transcript that may be behind."""

import json
from pathlib import Path

from skribbl.config import config_path
from skribbl.guard import entry
from tests.story import Story

PAYLOADS = {path.stem: json.loads(path.read_text()) for path in Path(__file__).with_name("payloads").glob("*.json")}


def configure(**settings):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text("[guard]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))


def answer(agent, payload):
    """The reply with its nested part brought to the top, or as `text` if it is not JSON."""
    text = entry.answer(["hook", agent], json.dumps(payload).encode())
    reply = json.loads(text) if text.startswith("{") else {"text": text} if text else {}
    specific = reply.pop("hookSpecificOutput", {})
    assert not specific or specific.pop("hookEventName") == payload["hook_event_name"]
    return reply | specific


class Hooked(Story):
    @property
    def note(self):
        return Path(self.project, "NOTES.md")

    def payload(self, name, behind=0, **fields):
        """The transcript is saved without its last `behind` rows."""
        rows, self.rows = self.rows, self.rows[: self.line - behind]
        path, self.rows = self.save(), rows
        place = {"transcript_path": str(path), "cwd": self.project, "session_id": self.session_id}
        return PAYLOADS["claude-code"][name] | place | fields

    def hook(self, name, behind=0, **fields):
        return answer("claude-code", self.payload(name, behind, **fields))

    def last_step(self):
        call, result = (row["message"]["content"][0] for row in self.rows[-2:])
        return {"tool_name": call["name"], "tool_input": call["input"], "tool_use_id": call["id"]}, result["content"]

    def after_failure(self, behind=1, **fields):
        call, text = self.last_step()
        return self.hook("PostToolUseFailure-Bash", behind, **call, error=text, **fields)

    def after_batch(self, behind=1, **fields):
        call, text = self.last_step()
        return self.hook("PostToolBatch", behind, tool_calls=[call | {"tool_response": text}], **fields)

    def attempts(self, times):
        for _ in range(times):
            self.edit().fails()
        return self
