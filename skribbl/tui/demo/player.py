"""Plays the script into a file in Claude Code's format, so that the demo goes through the real reader and signals."""

import json
import os
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from skribbl.config import Config
from skribbl.session.follower import Follower
from skribbl.tui.demo.script import ROTTING, DemoEvent, Script
from skribbl.tui.live.screen import LiveScreen

MODEL = "claude-opus-5-6"
OUTPUT_TOKENS = 900
STEP_SECONDS = 0.9
WHAT_NEXT = "Press enter for the evidence, c for what fills the context, or h for the handoff."


class Player:
    def __init__(self, folder: Path, ends_at: float | None = None, script: Script = ROTTING) -> None:
        """Makes a project of empty files in the folder, and writes the earlier part of its session at once.

        The session's clock runs fast, and reaches `ends_at` with the last event.
        """
        self.session_id = str(uuid.uuid5(uuid.NAMESPACE_OID, script.project + script.earlier[0].text))
        self.project, self._branch = folder / script.project, script.branch
        self.transcript = folder / "projects" / script.project / f"{self.session_id}.jsonl"
        for needed in (self.project, self.transcript.parent):
            needed.mkdir(parents=True, exist_ok=True)
        self._time = (ends_at or time.time()) - sum(event.seconds for event in (*script.earlier, *script.live))
        self._events = iter(script.live)
        self._tokens = self._cached = self._rows = 0
        for event in script.earlier:
            self._play(event)

    def clock(self) -> float:
        return self._time

    def advance(self) -> bool:
        """Play the next event, if there is one."""
        event = next(self._events, None)
        if event:
            self._play(event)
        return event is not None

    def _play(self, event: DemoEvent) -> None:
        self._time += event.seconds
        if event.kind == "you":
            self._user(event.text)
        elif event.kind == "compact":
            self._tokens = self._cached = 0
            self._write("system", subtype="compact_boundary", compactMetadata={"postTokens": event.tokens})
            self._user(event.text, isCompactSummary=True)
        elif event.kind in ("says", "ends"):
            self._reply({"type": "text", "text": event.text}, "end_turn" if event.kind == "ends" else "tool_use")
        elif event.kind == "begins":
            call = {"type": "tool_use", "id": "toolu_pending", "name": "Bash", "input": {"command": event.text}}
            self._reply(call, "tool_use")
        elif event.kind == "error":
            self._write("assistant", message={"role": "assistant", "content": event.text}, isApiErrorMessage=True)
        else:
            self._call(event)
        self._tokens += event.tokens  # which the next reply reports

    def _call(self, event: DemoEvent) -> None:
        call, path = f"toolu_{self._rows}", str(self.project / event.text)
        arguments, output = {
            "Bash": ({"command": event.text}, f"Exit code 1\n{event.detail}" if event.failed else event.detail),
            "Read": ({"file_path": path}, event.detail),
            "Edit": ({"file_path": path, "old_string": event.detail, "new_string": event.new}, "The file was updated."),
        }[event.kind]
        self._reply({"type": "tool_use", "id": call, "name": event.kind, "input": arguments}, "tool_use")
        self._user([{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": event.failed}])
        if event.kind == "Edit":  # or the note would say that the file is gone
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).touch()
            os.utime(path, (self._time, self._time))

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
        message = {"id": f"msg_{self.session_id}_{self._rows}", "role": "assistant", "model": MODEL, "content": [block]}
        self._write("assistant", message=message | {"stop_reason": stop_reason, "usage": usage})

    def _write(self, kind: str, **fields: Any) -> None:
        row = {
            "type": kind,
            "uuid": f"row-{self._rows}",
            "parentUuid": f"row-{self._rows - 1}" if self._rows else None,
            "timestamp": datetime.fromtimestamp(self._time, UTC).isoformat(),
            "sessionId": self.session_id,
            "cwd": str(self.project),
            "gitBranch": self._branch,
        }
        self._rows += 1
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row | fields) + "\n")


class DemoScreen(LiveScreen):
    def __init__(self, player: Player, config: Config) -> None:
        super().__init__(Follower(config, Path.cwd(), player.clock(), named=str(player.transcript)), player.clock)
        self._player = player

    def on_mount(self) -> None:
        self.app.is_demo = True
        self._timer = self.set_interval(STEP_SECONDS, self._step)

    def _step(self) -> None:
        if not self._player.advance():
            self._timer.stop()
            self.notify(WHAT_NEXT, title="That was the demo", timeout=6)
