"""The user's own Codex, headless. It has no one switch for its tools, so each source of them is turned off."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import Struct

from skribbl.audit.auditors.base import SYSTEM_PROMPT, Auditor, Deadline, NotSentError, Reply, Schema, TokenCount
from skribbl.audit.auditors.process import find_program, run_program
from skribbl.config import Config

OPTIONS = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only")
SETTINGS = (
    'approval_policy="never"',
    'web_search="disabled"',
    "agents.enabled=false",
    "notify=[]",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
)
FEATURES_OFF = frozenset(
    {
        "apps",
        "browser_use",
        "code_mode_host",
        "computer_use",
        "daemon_auto_start",
        "goals",
        "hooks",
        "image_generation",
        "memories",
        "model_catalog_lookup",
        "multi_agent",
        "plugins",
        "shell_snapshot",
        "shell_tool",
        "sleep_tool",
        "tool_suggest",
        "unbounded_connection_retries",
        "unified_exec",
        "view_image",
    }
)
_STATUS = re.compile(r"status:? (\d{3})")


class _Server(Struct):
    name: str


class _Item(Struct):
    type: str = ""
    text: str = ""


class _Error(Struct):
    message: str = ""


class _Usage(Struct):
    input_tokens: TokenCount = 0  # with the cached ones
    cached_input_tokens: TokenCount = 0
    output_tokens: TokenCount = 0


class _Event(Struct):
    item: _Item | None = None
    error: _Error | None = None
    usage: _Usage | None = None


class Codex(Auditor):
    title = "Codex"
    recipient = "Your Codex, and so the provider that it is set up with"

    def __init__(self, config: Config, session_model: str = "") -> None:
        super().__init__(config, session_model)
        self._program = find_program("codex")

    def ask(self, prompt: str, schema: Schema, deadline: Deadline) -> Reply:
        with TemporaryDirectory(prefix="skribbl-audit-") as folder:
            schema_file, instructions = Path(folder, "schema.json"), Path(folder, "instructions.md")
            schema_file.write_text(json.dumps(schema), "utf-8")
            instructions.write_text(SYSTEM_PROMPT, "utf-8")
            features = self._features_off(deadline)
            settings = [
                *SETTINGS,
                f"model_instructions_file={_toml_text(str(instructions))}",
                self._servers_off(features, deadline),
            ]
            command = [self._program, *OPTIONS, *features, *(f"--config={setting}" for setting in settings)]
            if self.settings.model:
                command.append(f"--model={self.settings.model}")
            finished = run_program([*command, f"--output-schema={schema_file}", "-"], deadline, prompt)
        text, usage, complaint = "", None, finished.complaint
        for event in _events(finished.stdout):
            if event.item and event.item.type == "agent_message":
                text = event.item.text
            if event.error:
                complaint = event.error.message
            usage = event.usage or usage
        if finished.code or not usage:
            status = _STATUS.search(complaint)
            if status:
                return self.rejected(complaint, int(status[1]))
            return Reply(failure=self.failure(complaint))
        uncached = max(usage.input_tokens - usage.cached_input_tokens, 0)
        dollars = self.price(input=uncached, cache_read=usage.cached_input_tokens, output=usage.output_tokens)
        return Reply(text, usage.input_tokens + usage.output_tokens, dollars)

    def _features_off(self, deadline: Deadline) -> list[str]:
        """Only those that this version has, since it refuses a name that it does not know."""
        known = {line.partition(" ")[0] for line in self._output(["features", "list"], deadline).splitlines()}
        return [f"--disable={name}" for name in sorted(FEATURES_OFF & known)]

    def _servers_off(self, features: list[str], deadline: Deadline) -> str:
        """Each MCP server by name. Ignoring the user's config would also drop their provider."""
        try:
            listed = self._output(["mcp", "list", "--json", *features], deadline)
            servers = msgspec.json.decode(listed, type=list[_Server])
        except msgspec.DecodeError as error:
            raise NotSentError(self.failure(f"its list of MCP servers cannot be read ({error})")) from None
        entries = ",".join(f"{_toml_text(server.name)}={{enabled=false}}" for server in servers)
        return f"mcp_servers={{{entries}}}"

    def _output(self, arguments: list[str], deadline: Deadline) -> str:
        finished = run_program([self._program, *arguments], deadline)
        if finished.code:
            raise NotSentError(self.failure(finished.complaint))
        return finished.stdout


def _toml_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _events(stdout: str) -> Iterator[_Event]:
    for line in stdout.split("\n"):
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(line, type=_Event)
