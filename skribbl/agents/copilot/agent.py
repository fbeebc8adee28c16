"""GitHub Copilot CLI: where its sessions are."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from skribbl.agents.base import Agent, Listing, Transcript, Wording, home_folder, list_file
from skribbl.agents.copilot.parser import CopilotParser
from skribbl.agents.rows import header_text
from skribbl.sources.sample import Sample

OWN_TYPES = ("session.start", "session.resume", "user.message", "assistant.message")


class Copilot(Agent):
    name = "copilot"
    title = "Copilot CLI"
    wording = Wording(resume="copilot --resume={id}", clear="/clear", compact="/compact")

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}

    def roots(self) -> list[Path]:
        return [home_folder("COPILOT_HOME", ".copilot")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        """The sessions of all projects lie side by side, so this works on plain strings, which are faster."""
        wanted = str(folder)
        for entry in list(os.scandir(root / "session-state" if (root / "session-state").is_dir() else root)):
            location = entry.path if entry.name.endswith(".jsonl") else f"{entry.path}{os.sep}events.jsonl"
            if folder is None or self._folder_of(entry.path, location) == wanted:
                yield from list_file(self.name, Path(location), entry.name.removesuffix(".jsonl"))

    def recognises(self, sample: Sample) -> bool:
        return any(row.get("type") in OWN_TYPES and isinstance(row.get("data"), dict) for row in sample.rows)

    def parser(self, transcript: Transcript) -> CopilotParser:
        return CopilotParser()

    def _folder_of(self, session: str, location: str) -> str:
        """Where a session was started. It is looked up once, also for the many that never got a record."""
        if session not in self._folders and (folder := header_text(location, "cwd") or _workspace_folder(session)):
            self._folders[session] = folder
        return self._folders.get(session, "")


def _workspace_folder(session: str) -> str:
    with suppress(OSError):
        if found := re.search(
            "^cwd: (.+)", Path(session, "workspace.yaml").read_text("utf-8", "replace"), re.MULTILINE
        ):
            return found[1].strip("\"'")
    return ""


AGENT = Copilot()
