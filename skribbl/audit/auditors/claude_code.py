"""The user's own Claude Code, headless."""

import json
from typing import Any

import msgspec
from msgspec import Struct

from skribbl.audit.auditors.base import SYSTEM_PROMPT, Auditor, Deadline, Reply, Schema
from skribbl.audit.auditors.process import find_program, run_program
from skribbl.config import Config

OPTIONS = (
    "--print",
    "--safe-mode",  # no hooks, plugins or CLAUDE.md; unlike --bare, it keeps a subscriber's sign-in
    "--tools=",
    "--strict-mcp-config",
    "--no-session-persistence",
    "--output-format=json",
    f"--system-prompt={SYSTEM_PROMPT}",
)
VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}  # or an `@path` in the story would send that file along


class _Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


class _Message(Struct):
    type: str
    is_error: bool = False
    subtype: str = ""
    result: str = ""
    structured_output: Any = None
    api_error_status: int | None = None
    total_cost_usd: float | None = None
    usage: _Usage | None = None


class ClaudeCode(Auditor):
    title = "Claude Code"
    recipient = "Your Claude Code, and so the provider that it is set up with"

    def __init__(self, config: Config, session_model: str = "") -> None:
        super().__init__(config, session_model)
        self._program = find_program("claude")

    def ask(self, prompt: str, schema: Schema, deadline: Deadline) -> Reply:
        command = [self._program, *OPTIONS, f"--json-schema={json.dumps(schema)}"]
        if self.settings.model:
            command.append(f"--model={self.settings.model}")
        finished = run_program(command, deadline, prompt, VARIABLES)
        result = _result(finished.stdout)
        if not result:
            return Reply(failure=self.failure(finished.complaint))
        tokens = sum(msgspec.structs.astuple(result.usage)) if result.usage else None
        if result.is_error:
            failure = self.failure(result.result or result.subtype, result.api_error_status)
            return Reply("", tokens, result.total_cost_usd, failure)
        text = json.dumps(result.structured_output) if result.structured_output else result.result
        return Reply(text, tokens, result.total_cost_usd)


def _result(stdout: str) -> _Message | None:
    """With the user's `verbose` setting on, the client prints a list of all its messages."""
    try:
        printed = msgspec.json.decode(stdout, type=_Message | list[_Message])
    except msgspec.DecodeError:
        return None
    messages = printed if isinstance(printed, list) else [printed]
    return next((message for message in messages if message.type == "result"), None)
