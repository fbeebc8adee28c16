"""kimi-cli, which Kimi Code replaced: where its sessions are, and which files make up one."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import md5
from itertools import takewhile
from pathlib import Path

from skribbl.agents.base import Agent, Limit, Listing, Part, Transcript, WindowFacts, Wording, home_folder, list_file
from skribbl.agents.common.discovery import store_in
from skribbl.agents.common.fields import object_in, objects_in, text_in
from skribbl.agents.common.kimi import compaction_point, default_model
from skribbl.agents.common.settings import read_json, read_toml
from skribbl.agents.kimi_cli.parser import KimiCliParser
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample

WIRE = "wire.jsonl"
_FOLDER_HASH = re.compile(r"[0-9a-f]{32}")
_FORK_TITLE = re.compile(r"(?:(?:Fork|Undo): )*")


class KimiCli(Agent):
    name = "kimi-cli"
    title = "kimi-cli"
    wording = Wording(resume="kimi -r {id}", clear="/new", compact="/compact {focus}")
    gaps = "The model is not recorded, so spend is priced at your default model. Compaction calls are not counted."

    def roots(self) -> list[Path]:
        return [home_folder("KIMI_SHARE_DIR", ".kimi")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        sessions = store_in(root, "sessions")
        for path in sessions.glob(f"{'*' if folder is None else folder_hash(str(folder))}/*/{WIRE}"):
            yield from list_file(self.name, path, path.parent.name)

    def recognises(self, sample: Sample) -> bool:
        return any(
            (row.get("type") == "metadata" and "protocol_version" in row and "created_at" not in row)
            or ("timestamp" in row and object_in(row, "message").keys() == {"type", "payload"})
            for row in sample.rows
        )

    def parser(self, transcript: Transcript) -> KimiCliParser:
        session = transcript.path.parent
        if not _FOLDER_HASH.fullmatch(session.parent.name):  # copied out of its store
            return KimiCliParser(default_model(read_toml(self.roots()[0] / "config.toml")))
        root = session.parent.parent.parent
        folders = (text_in(entry, "path") for entry in objects_in(read_json(root / "kimi.json"), "work_dirs"))
        return KimiCliParser(
            default_model(read_toml(root / "config.toml")),
            session_id=session.name,
            folder=next((folder for folder in folders if folder_hash(folder) == session.parent.name), ""),
            copied_lines=_copied_lines(transcript.path) if _fork_depth(session) else 0,
        )

    def parts(self, transcript: Transcript) -> list[Part]:
        parts = super().parts(transcript)
        main = parts[0].parser
        if isinstance(main, KimiCliParser) and main.session_id:
            for path in sorted(transcript.path.parent.glob(f"subagents/*/{WIRE}")):
                parts.append(Part(path.parent.name, LineSource(path), KimiCliParser(main.model), path.parent.name))
        return parts

    def limit(self, facts: WindowFacts) -> Limit | None:
        return compaction_point(facts.window, read_toml(self.roots()[0] / "config.toml")) if facts.window else None


def folder_hash(folder: str) -> str:
    return md5(os.fsencode(folder), usedforsecurity=False).hexdigest()


def _fork_depth(session: Path) -> int:
    """/fork and /undo copy a session and leave no trace but a word before the title."""
    prefixes = _FORK_TITLE.match(text_in(read_json(session / "state.json"), "custom_title"))
    return prefixes[0].count(":") if prefixes else 0


@lru_cache(maxsize=256)
def _copied_lines(wire: Path) -> int:
    """The longest start that a fork shares with a session that can be its parent."""
    depth, longest = _fork_depth(wire.parent), 0
    for other in wire.parent.parent.glob(f"*/{WIRE}"):
        if _fork_depth(other.parent) < depth:
            with suppress(OSError), wire.open("rb") as ours, other.open("rb") as theirs:
                shared = takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))
                longest = max(longest, sum(1 for _ in shared))
    return longest


AGENT = KimiCli()
