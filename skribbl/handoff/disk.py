"""What the project's folder says today, to set beside what the transcript says. It is only read."""

import os
from pathlib import Path

from msgspec import Struct

from skribbl.handoff import git
from skribbl.handoff.destination import NOTE_NAME, is_from_here, project_folder, real
from skribbl.parse.paths import Place, is_scratch
from skribbl.session.snapshot import Snapshot
from skribbl.text import one_line

SETTLE_SECONDS = 10  # an edit or a formatter may land just after the transcript's last row
MAX_COMPARED = 1000


class Disk(Struct, frozen=True):
    """Paths are relative to the project, and leave out the note itself."""

    branch: str = ""
    uncommitted: tuple[str, ...] | None = None  # None without git
    gone: tuple[str, ...] = ()  # the session left them in place
    changed_since: tuple[str, ...] = ()  # after the session's last activity


def look_at_disk(snapshot: Snapshot, note: Path | None = None) -> Disk | None:
    """None for an earlier moment of a session, and for a project that is not on this machine."""
    folder = project_folder(snapshot)
    if snapshot.is_past or not folder:
        return None
    notes = {NOTE_NAME, *([Place(str(real(folder))).relative(str(real(note)))] if note else [])}
    touched = snapshot.ledger.touched_files
    left = [path for path, file in touched.items() if file.state != "deleted" and _is_own(path) and path not in notes]
    gone = [path for path in left if not os.path.lexists(folder / path)]
    if left and gone == left and not is_from_here(snapshot):  # another machine's folder of the same name, such as /app
        return None
    listed = git.uncommitted(folder)
    uncommitted = None if listed is None else [path for path in listed if path not in notes]
    known = dict.fromkeys([*left, *filter(_is_own, snapshot.subagent_files), *(uncommitted or [])[:MAX_COMPARED]])
    since = snapshot.latest and snapshot.latest + SETTLE_SECONDS
    changed = [path for path in known if since and path not in notes and _modified(folder / path) > since]
    return Disk(
        one_line(git.branch(folder)),
        None if uncommitted is None else tuple(map(one_line, uncommitted)),
        tuple(gone),
        tuple(map(one_line, changed)),
    )


def _is_own(path: str) -> bool:
    """Whether a path from the ledger names one file inside the project. A shell command's may be a pattern."""
    return not (is_scratch(path) or path.startswith(("/", "../")) or any(sign in path for sign in ":*?${"))


def _modified(path: Path) -> float:
    try:
        return 0 if path.is_dir() else path.lstat().st_mtime
    except (OSError, ValueError):
        return 0
