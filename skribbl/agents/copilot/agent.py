"""GitHub Copilot CLI: where its sessions are."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from skribbl.agents.base import Agent, Listing, Transcript, Wording, home_folder, list_file
from skribbl.agents.common.discovery import header_text, kept_once_found, store_in
from skribbl.agents.copilot.parser import CopilotParser
from skribbl.sources.sample import Sample

OWN_TYPES = ("session.start", "session.resume", "user.message", "assistant.message")
_WORKSPACE_FOLDER = re.compile("^cwd: (.+)", re.MULTILINE)


class Copilot(Agent):
    name = "copilot"
    title = "Copilot CLI"
    wording = Wording(resume="copilot --resume={id}", clear="/clear", compact="/compact")

    def roots(self) -> list[Path]:
        return [home_folder("COPILOT_HOME", ".copilot")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        """The sessions of all projects lie side by side, so this works on plain strings, which are faster."""
        wanted = str(folder)
        for entry in list(os.scandir(store_in(root, "session-state"))):
            location = entry.path if entry.name.endswith(".jsonl") else f"{entry.path}{os.sep}events.jsonl"
            if folder is None or _folder_of(entry.path, location) == wanted:
                yield from list_file(self.name, Path(location), entry.name.removesuffix(".jsonl"))

    def recognises(self, sample: Sample) -> bool:
        return any(row.get("type") in OWN_TYPES and isinstance(row.get("data"), dict) for row in sample.rows)

    def parser(self, transcript: Transcript) -> CopilotParser:
        return CopilotParser()


@kept_once_found
def _folder_of(session: str, events: str) -> str | None:
    """Where a session was started. The many that never got a record say so only in their workspace file."""
    if folder := header_text(events, "cwd"):
        return folder
    found = _WORKSPACE_FOLDER.search(Path(session, "workspace.yaml").read_text("utf-8", "replace"))
    return found[1].strip("\"'") if found else None


AGENT = Copilot()
