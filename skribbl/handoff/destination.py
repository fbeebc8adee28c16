"""Where a note goes. Neither a transcript from elsewhere nor a link that came with a clone may choose the place."""

import os
from pathlib import Path

from skribbl.agents.registry import agent_named
from skribbl.errors import SkribblError
from skribbl.handoff import git
from skribbl.parse.paths import is_prose
from skribbl.session.snapshot import Snapshot
from skribbl.storage import current_dir

NOTE_NAME = "NOTES.md"


def real(path: Path) -> Path:
    """The path without symlinks. `Path.resolve` would raise on a loop."""
    return Path(os.path.realpath(path))


def project_folder(snapshot: Snapshot) -> Path | None:
    """The session's folder, if this machine has one of that name. A network share is never tried."""
    name = snapshot.project
    if name.replace("\\", "/").startswith("//") or not Path(name).is_absolute():
        return None
    return Path(name) if os.path.isdir(name) else None  # noqa: PTH112 (Path.is_dir raises on a forbidden parent)


def is_from_here(snapshot: Snapshot) -> bool:
    """Whether the transcript is where its agent keeps sessions on this machine."""
    path = snapshot.transcript.path
    roots = agent_named(snapshot.transcript.agent).roots()
    return any(real(path).is_relative_to(real(root)) for root in roots)


def note_folder(snapshot: Snapshot) -> Path:
    return (is_from_here(snapshot) and project_folder(snapshot)) or current_dir()


def check_link(path: Path) -> None:
    """Refuse a link at the default place that may be malicious. The user can still name its target with -o."""
    if not path.is_symlink():
        return
    target = real(path)
    if not is_prose(target.name) or ".git" in target.parts:
        fault = "which is not a file of notes"
    elif not target.is_relative_to(real(path.parent)) and git.is_tracked(path):
        fault = "outside the project, and came with the repository"
    else:
        return
    raise SkribblError(f"{path}: is a link to {target}, {fault}; name the file to write with -o")
