"""Gemini CLI: sessions as JSONL or, before release 0.39, as one document."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from skribbl.agents.base import Agent, Limit, Listing, Part, Transcript, WindowFacts, Wording, home_folder, list_file
from skribbl.agents.common.discovery import header_text, kept_once_found, store_in
from skribbl.agents.common.fields import object_in, objects_in
from skribbl.agents.common.settings import read_json
from skribbl.agents.gemini.parser import GeminiParser, project_hash
from skribbl.events import MAIN
from skribbl.sources.documents import ReloadingSource, read_document
from skribbl.sources.lines import LineSource
from skribbl.sources.repair import parse_object
from skribbl.sources.sample import Sample

WINDOW = 1_048_576
GEMMA_WINDOW = 256_000
COMPRESSION_THRESHOLD = 0.5


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    wording = Wording(resume="gemini --resume {id}", clear="/clear", compact="/compress")

    def roots(self) -> list[Path]:
        home = home_folder("GEMINI_CLI_HOME", "")
        return [home / ".gemini", home / ".cache" / ".gemini"]  # the second is for the macOS sandbox

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        projects = store_in(root, "tmp")
        wanted, hashed = str(folder), project_hash(str(folder))
        for project in list(os.scandir(projects)):
            if folder is None or project.name == hashed or _folder_of(project.path) == wanted:
                paths = set(Path(project).glob("chats/session-*.json*"))
                for path in paths:
                    # Resuming a document converts it, and leaves it in place.
                    if path.suffix == ".jsonl" or (path.suffix == ".json" and path.with_suffix(".jsonl") not in paths):
                        yield from list_file(self.name, path, header_text(str(path), "sessionId") or path.stem)

    def recognises(self, sample: Sample) -> bool:
        header = sample.document or next(iter(sample.rows), {})
        return "sessionId" in header and ("projectHash" in header or {"startTime", "messages"} <= header.keys())

    def parser(self, transcript: Transcript) -> GeminiParser:
        return GeminiParser(folder=_folder_of(str(transcript.path.parent.parent)) or "")

    def parts(self, transcript: Transcript) -> list[Part]:
        path, parser = transcript.path, self.parser(transcript)
        if _is_document(path):
            parser.whole_messages = True
            return [Part(MAIN, ReloadingSource(path, partial(_document_records, path)), parser)]
        session_id = header_text(str(path), "sessionId") or ""
        children = path.parent.joinpath(session_id).glob("*.jsonl") if session_id.replace("-", "").isalnum() else ()
        return [
            Part(MAIN, LineSource(path), parser),
            *(Part(child.name, LineSource(child), GeminiParser(), child.stem) for child in sorted(children)),
        ]

    def limit(self, facts: WindowFacts) -> Limit:
        window = facts.window or (GEMMA_WINDOW if facts.model.startswith("gemma") else WINDOW)
        settings = [Path(facts.folder, ".gemini")] if facts.folder else []
        share = next(filter(None, map(_threshold, [*settings, self.roots()[0]])), COMPRESSION_THRESHOLD)
        return Limit(int(window * share), f"Gemini CLI compresses at {share:.0%} of the window")


@kept_once_found
def _folder_of(project: str) -> str | None:
    """Where the sessions of a project's folder were started. The oldest are named by a hash, and do not say."""
    return Path(project, ".project_root").read_text("utf-8", "replace").strip() or None


def _is_document(path: Path) -> bool:
    """A JSONL file's first line is a short header, which has no messages."""
    start = Sample(path).start
    header = parse_object(start.partition(b"\n")[0])
    return "messages" in header if header else b'"messages"' in start


def _document_records(path: Path) -> list[bytes] | None:
    if (document := read_document(path)) is None:
        return None
    header = {name: document.get(name) for name in ("sessionId", "projectHash", "startTime", "summary")}
    return [msgspec.json.encode(row) for row in (header, *objects_in(document, "messages"))]


def _threshold(folder: Path) -> float | None:
    share = object_in(read_json(folder / "settings.json"), "model").get("compressionThreshold")
    return share if isinstance(share, int | float) and 0.01 <= share <= 1 else None


AGENT = Gemini()
