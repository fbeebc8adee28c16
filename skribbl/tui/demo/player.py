"""Writes the script to a file as Claude Code would, so that the demo goes through the real reader and signals."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from skribbl.tui.demo.script import EARLIER, LIVE, Step

SESSION_ID = "5c1bb1de-0000-4000-8000-000000000001"
MODEL = "claude-opus-5-6"
OUTPUT_TOKENS = 900


class Player:
    def __init__(self, project: Path, transcript: Path, ends_at: float | None = None) -> None:
        """Writes the earlier part at once. The session's clock runs fast, and reaches `ends_at` with the last step."""
        self.transcript = transcript
        self.project = project
        self._time = (ends_at or time.time()) - sum(step.seconds for step in (*EARLIER, *LIVE))
        self._steps = iter(LIVE)
        self._tokens = self._cached = self._rows = 0
        for step in EARLIER:
            self._play(step)

    def clock(self) -> float:
        return self._time

    def advance(self) -> bool:
        """Play the next step, if there is one."""
        if step := next(self._steps, None):
            self._play(step)
        return step is not None

    def _play(self, step: Step) -> None:
        self._time += step.seconds
        if step.kind == "you":
            self._user(step.text)
        elif step.kind == "compact":
            self._tokens = self._cached = 0
            self._write("system", subtype="compact_boundary", compactMetadata={"postTokens": step.tokens})
            self._user(step.text, isCompactSummary=True)
        elif step.kind in ("says", "ends"):
            self._reply({"type": "text", "text": step.text}, "end_turn" if step.kind == "ends" else "tool_use")
        else:
            self._call(step)
        self._tokens += step.tokens  # which the next reply reports

    def _call(self, step: Step) -> None:
        call, path = f"toolu_{self._rows}", str(self.project / step.text)
        given, output = {
            "Bash": ({"command": step.text}, "Exit code 1\n" * step.failed + step.detail),
            "Read": ({"file_path": path}, step.detail),
            "Edit": ({"file_path": path, "old_string": step.detail, "new_string": step.new}, "The file was updated."),
        }[step.kind]
        self._reply({"type": "tool_use", "id": call, "name": step.kind, "input": given}, "tool_use")
        self._user([{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": step.failed}])

    def _user(self, content: object, **fields: Any) -> None:
        self._write("user", message={"role": "user", "content": content}, **fields)

    def _reply(self, block: dict[str, Any], stop_reason: str) -> None:
        usage = {
            "input_tokens": 6,
            "cache_read_input_tokens": self._cached,
            "cache_creation_input_tokens": self._tokens - self._cached - 6,
            "output_tokens": OUTPUT_TOKENS,
        }
        self._cached = self._tokens
        message = {"id": f"msg_{self._rows}", "role": "assistant", "model": MODEL, "content": [block]}
        self._write("assistant", message=message | {"stop_reason": stop_reason, "usage": usage})

    def _write(self, kind: str, **fields: Any) -> None:
        row = {
            "type": kind,
            "uuid": f"row-{self._rows}",
            "parentUuid": f"row-{self._rows - 1}" if self._rows else None,
            "timestamp": datetime.fromtimestamp(self._time, UTC).isoformat(),
            "sessionId": SESSION_ID,
            "cwd": str(self.project),
            "gitBranch": "fix/discounts",
        }
        self._rows += 1
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row | fields) + "\n")
