"""GitHub Copilot CLI: where its sessions are."""

import os
from collections.abc import Iterator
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

    def roots(self) -> list[Path]:
        return [home_folder("COPILOT_HOME", ".copilot")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        """The sessions of all projects lie side by side, so this works on plain strings, which are faster."""
        wanted = str(folder)
        for entry in list(os.scandir(root / "session-state" if (root / "session-state").is_dir() else root)):
            location = entry.path if entry.name.endswith(".jsonl") else f"{entry.path}{os.sep}events.jsonl"
            if folder is None or header_text(location, "cwd") == wanted:
                yield from list_file(self.name, Path(location), entry.name.removesuffix(".jsonl"))

    def recognises(self, sample: Sample) -> bool:
        return any(row.get("type") in OWN_TYPES and isinstance(row.get("data"), dict) for row in sample.rows)

    def parser(self, transcript: Transcript) -> CopilotParser:
        return CopilotParser()


AGENT = Copilot()
