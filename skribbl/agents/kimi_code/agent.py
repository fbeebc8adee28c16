"""Kimi Code: where its sessions are, and which files make up one."""

import os
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from skribbl.agents.base import (
    Agent,
    Limit,
    Listing,
    Part,
    Transcript,
    WindowFacts,
    Wording,
    home_folder,
    list_file,
    parse_time,
)
from skribbl.agents.common.discovery import store_in
from skribbl.agents.common.fields import object_in, text_in, whole_number
from skribbl.agents.common.kimi import compaction_point
from skribbl.agents.common.settings import read_json, read_toml
from skribbl.agents.kimi_code.parser import KimiCodeParser
from skribbl.events import MAIN
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample

WIRE = "wire.jsonl"
USUAL_WINDOW = 262_144
DOCUMENTED_WINDOWS = {"kimi-for-coding": USUAL_WINDOW, "k3": 1_048_576}
_RECORD_TYPE = re.compile(r"context\.append_(message|loop_event)|turn\.prompt|usage\.record")


class KimiCode(Agent):
    name = "kimi-code"
    title = "Kimi Code"
    wording = Wording(resume="kimi --session {id}", clear="/new", compact="/compact {focus}")

    def roots(self) -> list[Path]:
        return [home_folder("KIMI_CODE_HOME", ".kimi-code")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        sessions = store_in(root, "sessions")
        workspace = "[!.]*" if folder is None else f"wd_*_{folder_hash(folder)}"
        for path in sessions.glob(f"{workspace}/[!.]*/agents/{MAIN}/{WIRE}"):
            yield from list_file(self.name, path, path.parents[2].name)

    def recognises(self, sample: Sample) -> bool:
        return any(
            (row.get("type") == "metadata" and row.keys() >= {"protocol_version", "created_at"})
            or _RECORD_TYPE.fullmatch(text_in(row, "type"))
            for row in sample.rows
        )

    def parser(self, transcript: Transcript) -> KimiCodeParser:
        if (session := _session_folder(transcript.path)) is None:
            return KimiCodeParser()
        state = read_json(session / "state.json")
        return KimiCodeParser(
            agent=transcript.path.parent.name,
            session_id=session.name,
            folder=text_in(state, "cwd", "workDir"),
            title=text_in(state, "title") if state.get("isCustomTitle") else "",
            forked_at=parse_time(state.get("createdAt")) if state.get("forkedFrom") else None,
        )

    def parts(self, transcript: Transcript) -> list[Part]:
        parts = super().parts(transcript)
        main = parts[0].parser
        if isinstance(main, KimiCodeParser) and main.session_id and main.agent == MAIN:
            for path in sorted(transcript.path.parent.parent.glob(f"*/{WIRE}")):
                if (name := path.parent.name) != MAIN:
                    parts.append(Part(name, LineSource(path), KimiCodeParser(name, forked_at=main.forked_at), name))
        return parts

    def limit(self, facts: WindowFacts) -> Limit | None:
        settings = read_toml(self.roots()[0] / "config.toml")
        stated = whole_number(os.environ.get("KIMI_MODEL_MAX_CONTEXT_SIZE")) or _set_window(settings, facts.model)
        window = stated or DOCUMENTED_WINDOWS.get(facts.model)
        if window and window >= facts.peak:
            return compaction_point(window, settings)
        if "kimi" in facts.model and facts.peak <= USUAL_WINDOW:
            return compaction_point(USUAL_WINDOW, settings, guessed=True)
        return None


def folder_hash(folder: Path) -> str:
    return sha256(os.fsencode(str(folder).replace("\\", "/").rstrip("/"))).hexdigest()[:12]


def _session_folder(wire: Path) -> Path | None:
    return wire.parents[2] if wire.parent.parent.name == "agents" else None


def _set_window(settings: dict[str, Any], model: str) -> int | None:
    """Several aliases can name one model, so the default one is tried first."""
    models = object_in(settings, "models")
    for alias in (text_in(settings, "default_model"), *models):
        entry = object_in(models, alias)
        if model and model in (alias, entry.get("model")):
            return whole_number({**entry, **object_in(entry, "overrides")}.get("max_context_size"))
    return None


AGENT = KimiCode()
