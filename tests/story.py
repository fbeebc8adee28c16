"""Short, readable sessions for tests, written as Claude Code writes them and read by the real reader."""

import json
import os
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from skribbl.agents.base import Transcript
from skribbl.agents.claude_code.agent import project_name
from skribbl.config import Config
from skribbl.session.session import read_session
from skribbl.session.take_snapshot import take_snapshot

START = datetime(2026, 3, 2, 14, 0, tzinfo=UTC).timestamp()
PROJECT = "/home/dev/shop"
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."
_stories = count(1)


def failing(*failures, passed=10):
    """What pytest prints. Each failure is `name: message`."""
    parts = (failure.partition(": ") for failure in failures)
    lines = [f"FAILED tests/test_cart.py::{name} - {message}" for name, _, message in parts]
    return "\n".join([*lines, f"{len(failures)} failed, {passed} passed in 0.31s"])


def passing(passed=12):
    return f"{passed} passed in 0.29s"


class Story:
    """Each method adds rows and returns the story. Every step takes 20 seconds and adds 1,000 tokens."""

    def __init__(self, project=PROJECT, session_id="11111111-aaaa", start=START, model="claude-opus-5-6"):
        self.project, self.session_id, self.time, self.model = str(project), session_id, start, model
        self.rows = []
        self.tokens = 20_000
        self._parent = None
        self._edits = count(1)
        self._name = next(_stories)

    @property
    def line(self):
        return len(self.rows)

    def row(self, kind, **fields):
        uuid = f"row-{self._name}-{self.line}"
        common = {"sessionId": self.session_id, "cwd": self.project, "gitBranch": "fix/discounts", "version": "2.1.358"}
        stamp = datetime.fromtimestamp(self.time, UTC).isoformat()
        self.rows.append(
            {"type": kind, "uuid": uuid, "parentUuid": self._parent, "timestamp": stamp, **common, **fields}
        )
        self._parent = uuid
        return self

    def wait(self, seconds):
        self.time += seconds
        return self

    def fill(self, tokens):
        """The next reply reports this much context."""
        self.tokens = tokens - 1000
        return self

    def user(self, text):
        return self.wait(20).row("user", message={"role": "user", "content": text})

    def says(self, text, final=True):
        return self._reply([{"type": "text", "text": text}], "end_turn" if final else None)

    def thinks(self, text):
        return self._reply([{"type": "thinking", "thinking": text}], None)

    def call(self, tool, given, output="", error=False, **extra):
        return self.batch((tool, given, output, error), **extra)

    def batch(self, *calls, **extra):
        """Calls made at once, each as (tool, input, output, error)."""
        ids = [f"toolu_{self._name}_{self.line}_{index}" for index in range(len(calls))]
        pairs = list(zip(ids, calls, strict=True))
        self._reply([{"type": "tool_use", "id": id_, "name": c[0], "input": c[1]} for id_, c in pairs], "tool_use")
        for id_, (_, _, output, error) in pairs:
            block = {"type": "tool_result", "tool_use_id": id_, "content": output, "is_error": error}
            self.row("user", message={"role": "user", "content": [block]}, **extra)
        return self

    def begins(self, tool, **given):
        """A call that has no result yet."""
        call = {"type": "tool_use", "id": f"toolu_{self._name}_{self.line}", "name": tool, "input": given}
        return self._reply([call], "tool_use")

    def api_error(self, text):
        message = {"model": "<synthetic>", "role": "assistant", "content": [{"type": "text", "text": text}]}
        return self.wait(20).row("assistant", message=message, isApiErrorMessage=True)

    def client(self, status, **fields):
        """Writes what a running client says of itself."""
        path = Path.home() / ".claude/sessions" / f"{self.session_id}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        told = {"pid": os.getpid(), "sessionId": self.session_id, "status": status, "statusUpdatedAt": self.time * 1000}
        path.write_text(json.dumps(told | fields))
        return self

    def run(self, command, output="", code=0):
        return self.call("Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output, bool(code))

    def fails(self, *failures, command="pytest -q", passed=10):
        return self.run(command, failing(*failures or ["test_discount: assert 190 == 180"], passed=passed), 1)

    def passes(self, command="pytest -q", passed=12):
        return self.run(command, passing(passed))

    def edit(self, path="cart.py", old=None, new=None, error=""):
        number = next(self._edits)
        old, new = f"step_{number} = old" if old is None else old, f"step_{number} = new" if new is None else new
        given = {"file_path": f"{self.project}/{path}", "old_string": old, "new_string": new}
        return self.call(
            "Edit", given, f"<tool_use_error>{error}</tool_use_error>" if error else "Updated.", bool(error)
        )

    def write(self, path, content):
        return self.call("Write", {"file_path": f"{self.project}/{path}", "content": content}, "Written.")

    def read(self, path="cart.py", offset=None, limit=None, output=None):
        given = {"file_path": f"{self.project}/{path}"} | ({"offset": offset, "limit": limit} if offset else {})
        return self.call("Read", given, f"text of {path} from {offset}" if output is None else output)

    def todos(self, **statuses):
        """`todos(add_tests="pending")`"""
        items = [{"content": text.replace("_", " "), "status": status} for text, status in statuses.items()]
        return self.call("TodoWrite", {"todos": items}, "Todos updated.")

    def commit(self, subject="Fix the discount"):
        return self.run(f"git commit -am '{subject}'", f"[fix/discounts 1a2b3c4] {subject}\n 1 file changed")

    def refuse(self, command, instead=""):
        typed = f" To tell you how to proceed, the user said:\n{instead}" if instead else ""
        return self.call("Bash", {"command": command}, REFUSAL + typed, True, toolDenialKind="user-rejected")

    def interrupt(self):
        return self.user("[Request interrupted by user]")

    def compact(self, summary="The work goes on."):
        self._parent, self.tokens = None, 20_000
        self.wait(20).row("system", subtype="compact_boundary", compactMetadata={"postTokens": 3000})
        return self.row("user", isCompactSummary=True, message={"role": "user", "content": summary})

    def rewind_to(self, line):
        """The next prompt takes the place of the one on this line."""
        self._parent = self.rows[line - 1]["parentUuid"]
        return self

    def _reply(self, content, stop_reason):
        self.tokens += 1000
        usage = {"input_tokens": 10, "cache_creation_input_tokens": 990, "cache_read_input_tokens": self.tokens - 1000}
        message = {
            "id": f"msg_{self._name}_{self.line:016}",
            "model": self.model,
            "role": "assistant",
            "content": content,
        }
        return self.wait(20).row(
            "assistant", message=message | {"stop_reason": stop_reason, "usage": usage | {"output_tokens": 200}}
        )

    def text(self):
        return "".join(json.dumps(row) + "\n" for row in self.rows)

    def save(self, path=None):
        """By default to where the client would, under the test's scratch home."""
        path = path or Path.home() / ".claude/projects" / project_name(self.project) / f"{self.session_id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text())
        return path

    def transcript(self):
        return Transcript("claude-code", str(self.save()))

    def snapshot(self, config=None):
        return take_snapshot(read_session(self.transcript(), config or Config()), self.time)

    def findings(self, signal=None, config=None):
        found = sorted((view.finding for view in self.snapshot(config).findings), key=lambda one: one.raised.line)
        return [finding for finding in found if signal in (None, finding.signal)]

    def flags(self, config=None):
        """The findings that are more than notes, as (signal, severity)."""
        return [(finding.signal, finding.severity) for finding in self.findings(config=config) if finding.rank]
