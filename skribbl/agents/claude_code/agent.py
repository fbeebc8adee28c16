"""Claude Code: where its sessions are, and which files make up one."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from skribbl.agents.base import Agent, Limit, Listing, Part, Transcript, WindowFacts, Wording, list_file
from skribbl.agents.claude_code import rows
from skribbl.agents.claude_code.parser import ClaudeCodeParser
from skribbl.agents.claude_code.window import compaction_point, config_folder
from skribbl.errors import SkribblError
from skribbl.sources.base import Cursor
from skribbl.sources.lines import LineSource
from skribbl.sources.repair import parse_object
from skribbl.sources.sample import SAMPLE_LINES, Sample

MAX_NAME = 200
CLEAR_COMMAND = b"<command-name>/clear</command-name>"
OPENING_LINES = 20


class ClaudeCode(Agent):
    name = "claude-code"
    title = "Claude Code"
    wording = Wording(resume="claude --resume {id}", clear="/clear", compact="/compact {focus}")

    def __init__(self) -> None:
        self._first_values: dict[tuple[Path, str], str] = {}

    def roots(self) -> list[Path]:
        return [config_folder()]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        projects = root / "projects" if (root / "projects").is_dir() else root
        names = ["*"] if folder is None else [project_name(str(folder)), os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")]
        for name in filter(None, names):
            for path in projects.glob(f"{name}/*.jsonl"):
                if not path.name.startswith("agent-") and (folder is None or self._may_be_from(path, folder)):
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
        return ClaudeCodeParser(subagent=transcript.path.name.startswith("agent-"))

    def parts(self, transcript: Transcript) -> list[Part]:
        return super().parts(transcript) + [
            Part(path.name, LineSource(path), ClaudeCodeParser(subagent=True), _stream_name(path))
            for path in sorted(self._subagent_files(transcript.path))
        ]

    def limit(self, facts: WindowFacts) -> Limit:
        return compaction_point(facts)

    def is_running(self, listing: Listing) -> bool | None:
        return listing.id in self.clients(listing.transcript).values() if _client_files(listing.transcript) else None

    def clients(self, transcript: Transcript) -> dict[str, str]:
        found = {}
        for path in _client_files(transcript):
            with suppress(OSError):
                client = parse_object(path.read_bytes()) or {}
                if _is_alive(client.get("pid")):
                    found[path.stem] = str(client.get("sessionId"))
        return found

    def began_by_clearing(self, transcript: Transcript) -> bool:
        with suppress(OSError, SkribblError), closing(LineSource(transcript.path).read(Cursor())) as records:
            return any(CLEAR_COMMAND in record.data for record in islice(records, OPENING_LINES))
        return False

    def _subagent_files(self, main: Path) -> Iterator[Path]:
        if main.name.startswith("agent-"):
            return
        folder = main.parent / main.name.partition(".jsonl")[0] / "subagents"
        yield from folder.rglob("agent-*.jsonl")
        yield from folder.glob("model-calls/*.jsonl.record")
        for sibling in main.parent.glob("agent-*.jsonl"):  # release 2.0 kept them beside their parent
            if (owner := self._first(sibling, "sessionId")) and owner in (main.stem, self._first(main, "sessionId")):
                yield sibling

    def _may_be_from(self, path: Path, folder: Path) -> bool:
        """Folder names are lossy (`a.b` and `a-b` share one), so the rows have the last word."""
        started_in = self._first(path, "cwd")
        return (
            not started_in
            or started_in == str(folder)
            or project_name(started_in) != path.parent.name != (os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"))
        )

    def _first(self, path: Path, key: str) -> str:
        """The first value of a field in a file. It is looked up once."""
        if (path, key) not in self._first_values:
            with suppress(OSError), closing(LineSource(path).read(Cursor())) as records:
                for record in islice(records, SAMPLE_LINES):
                    if isinstance(value := (parse_object(record.data) or {}).get(key), str):
                        self._first_values[path, key] = value
                        break
        return self._first_values.get((path, key), "")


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


def _client_files(transcript: Transcript) -> list[Path]:
    """Each client keeps a file that names its session. The `.key` files beside these are never opened."""
    return list(transcript.path.parent.parent.parent.glob("sessions/*.json"))


def _stream_name(path: Path) -> str:
    return path.stem.removeprefix("agent-") if path.name.startswith("agent-") else path.parent.name


def _is_alive(pid: object) -> bool:
    if os.name != "posix":  # elsewhere signal 0 is no harmless probe, so the file alone must do
        return True
    try:
        if isinstance(pid, int) and pid > 0:
            os.kill(pid, 0)
            return True
    except PermissionError:
        return True
    except (OSError, OverflowError):
        pass
    return False


AGENT = ClaudeCode()
