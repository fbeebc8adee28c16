"""The files of a Claude Code session's subagents, and whose a file says that it is."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from skribbl.agents.common.discovery import kept_once_found, kept_until_changed
from skribbl.sources.base import Cursor
from skribbl.sources.lines import LineSource
from skribbl.sources.repair import parse_object
from skribbl.sources.sample import SAMPLE_LINES

SUBAGENT_PREFIX = "agent-"


def is_subagent(path: Path) -> bool:
    return path.name.startswith(SUBAGENT_PREFIX)


def stream_name(path: Path) -> str:
    return path.stem.removeprefix(SUBAGENT_PREFIX) if is_subagent(path) else path.parent.name


def subagent_files(main: Path) -> Iterator[Path]:
    """With them comes the log of the calls that the client made for itself, such as compactions."""
    if not is_subagent(main):
        folder = main.parent / main.name.partition(".jsonl")[0] / "subagents"
        yield from folder.rglob(f"{SUBAGENT_PREFIX}*.jsonl")
        yield from folder.glob("model-calls/*.jsonl.record")
        yield from _subagents_beside(main)


def _subagents_beside(main: Path) -> list[Path]:
    """Release 2.0 kept those of all sessions in the project's folder."""
    try:
        by_owner = _subagents_by_owner(main.parent)
    except OSError:
        return []
    ids = {main.stem, first_value(main, "sessionId") or main.stem} if by_owner else set()
    candidates = (path for owner in (*ids, None) for path in by_owner.get(owner, ()))
    return [path for path in candidates if first_value(path, "sessionId") in ids]


@kept_until_changed
def _subagents_by_owner(project: Path) -> dict[str | None, list[Path]]:
    """Under None are those that did not yet say whose they are."""
    by_owner: dict[str | None, list[Path]] = {}
    for path in project.glob(f"{SUBAGENT_PREFIX}*.jsonl"):
        by_owner.setdefault(first_value(path, "sessionId"), []).append(path)
    return by_owner


@kept_once_found
def first_value(path: Path, key: str) -> str | None:
    """Files open with bookkeeping rows, which can be long, so a fixed number of bytes will not do."""
    with closing(LineSource(path).read(Cursor())) as records:
        for record in islice(records, SAMPLE_LINES):
            if isinstance(value := (parse_object(record.data) or {}).get(key), str):
                return value
    return None
