"""Claude Code: where its sessions are, and which folder each belongs to."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from skribbl.agents.base import (
    PROMPT,
    Agent,
    ClientState,
    Limit,
    Listing,
    Part,
    Transcript,
    WindowFacts,
    Wording,
    list_file,
)
from skribbl.agents.claude_code import files, rows
from skribbl.agents.claude_code.files import clients_folder, open_sessions
from skribbl.agents.claude_code.parser import ClaudeCodeParser
from skribbl.agents.claude_code.settings import compaction_point, config_folder
from skribbl.agents.common.discovery import store_in
from skribbl.errors import SkribblError
from skribbl.projects import same_folder
from skribbl.sources.base import Cursor
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample

MAX_NAME = 200
CLEAR_COMMAND = b"<command-name>/clear</command-name>"
OPENING_LINES = 20


class ClaudeCode(Agent):
    name = "claude-code"
    title = "Claude Code"
    wording = Wording(resume="claude --resume {id}", clear="/clear", compact="/compact {focus}")
    start_command = ("claude", PROMPT)

    def roots(self) -> list[Path]:
        return [config_folder()]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        projects = store_in(root, "projects")
        for name in ["*"] if folder is None else _project_names(str(folder)):
            for path in projects.glob(f"{name}/*.jsonl"):
                if not files.is_subagent(path) and (folder is None or _belongs_to(path, folder)):
                    yield from list_file(self.name, path, path.stem)

    def recognises(self, sample: Sample) -> bool:
        for row in sample.rows:
            if row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict):
                return "content" in row["message"] or "usage" in row["message"]
        known = rows.BOOKKEEPING_TYPES | rows.READ_TYPES
        return any(
            row.get("type") in known and row.keys() & {"sessionId", "messageId", "leafUuid"} for row in sample.rows
        )

    def parser(self, transcript: Transcript) -> ClaudeCodeParser:
        return ClaudeCodeParser(subagent=files.is_subagent(transcript.path))

    def parts(self, transcript: Transcript) -> list[Part]:
        return super().parts(transcript) + [
            Part(path.name, LineSource(path), ClaudeCodeParser(subagent=True), files.stream_name(path))
            for path in sorted(files.subagent_files(transcript.path))
        ]

    def limit(self, facts: WindowFacts) -> Limit | None:
        return compaction_point(facts)

    def is_running(self, listing: Listing) -> bool | None:
        folder = clients_folder(listing.transcript.path)
        return listing.id in open_sessions(folder).values() if folder.is_dir() else None

    def clients(self, transcript: Transcript) -> dict[str, str]:
        return open_sessions(clients_folder(transcript.path))

    def client_state(self, transcript: Transcript) -> ClientState | None:
        return files.client_state(transcript.path)

    def began_by_clearing(self, transcript: Transcript) -> bool:
        with suppress(OSError, SkribblError), closing(LineSource(transcript.path).read(Cursor())) as records:
            return any(CLEAR_COMMAND in record.data for record in islice(records, OPENING_LINES))
        return False


def _project_names(folder: str) -> list[str]:
    """The folders under `projects` in which the client may keep this folder's sessions."""
    return list(filter(None, (project_name(folder), os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"))))


def project_name(folder: str) -> str:
    """The name that the client gives a project's folder. It works on UTF-16 units, as JavaScript does."""
    units = memoryview(folder.encode("utf-16", "surrogatepass")).cast("H")[1:]
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= MAX_NAME:
        return name
    code = 0
    for unit in units:
        code = (code * 31 + unit + 2**31) % 2**32 - 2**31
    code, digits = abs(code), ""
    while code or not digits:
        code, digit = divmod(code, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:MAX_NAME]}-{digits}"


def _belongs_to(path: Path, folder: Path) -> bool:
    """Names are lossy (`a.b` and `a-b` share one), so the `cwd` in the rows decides.

    A session that began elsewhere, in a folder whose own sessions are not kept here, was moved here on purpose.
    """
    began_in = files.first_value(path, "cwd")
    return not began_in or same_folder(began_in, folder) or path.parent.name not in _project_names(began_in)


AGENT = ClaudeCode()
