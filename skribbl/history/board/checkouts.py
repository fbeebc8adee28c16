"""Which checkouts more than one agent is changing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from skribbl.projects import checkout_of
from skribbl.session.snapshot import Snapshot

EDITING_SECONDS = 30 * 60
_cached_checkout_of = lru_cache(maxsize=1024)(checkout_of)


class SharedCheckout(Struct, frozen=True):
    folder: str
    session_ids: tuple[str, ...]
    files: tuple[str, ...]  # those that more than one of them edited


def shared_checkouts(snapshots: Sequence[Snapshot], now: float) -> tuple[SharedCheckout, ...]:
    edits: dict[Path, dict[str, set[Path]]] = defaultdict(lambda: defaultdict(set))
    for snapshot in snapshots:
        for checkout, file in _recent_edits(snapshot, now):
            edits[checkout][snapshot.session_id].add(file.relative_to(checkout))
    shared = []
    for checkout, by_session in sorted(edits.items()):
        if len(by_session) > 1:
            editors = Counter(str(file) for files in by_session.values() for file in files)
            files = sorted(file for file, number in editors.items() if number > 1)
            shared.append(SharedCheckout(str(checkout), tuple(sorted(by_session)), tuple(files)))
    return tuple(shared)


def _recent_edits(snapshot: Snapshot, now: float) -> Iterator[tuple[Path, Path]]:
    """Each file with its checkout. An agent may edit outside its own folder, as in a worktree that it made."""
    project = Path(snapshot.project)
    for name, touched in snapshot.ledger.touched_files.items():
        if now - (touched.last.time or 0) <= EDITING_SECONDS:
            file = project / name
            if checkout := _cached_checkout_of(file.parent):
                yield checkout, file
            elif project.is_absolute() and file.is_relative_to(project):
                yield project, file
