"""The files that Claude Code keeps beside a transcript: those of subagents, and of running clients."""

import os
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Literal

from skribbl.agents.base import ClientState, parse_time
from skribbl.agents.common.discovery import kept_once_found, kept_until_changed
from skribbl.agents.common.fields import Given, text_in
from skribbl.agents.common.settings import read_json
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
    """Includes the log of the calls that the client made for itself, such as compactions."""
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
    """By session id. Files that have no session id yet are under None."""
    by_owner: dict[str | None, list[Path]] = {}
    for path in project.glob(f"{SUBAGENT_PREFIX}*.jsonl"):
        by_owner.setdefault(first_value(path, "sessionId"), []).append(path)
    return by_owner


@kept_once_found
def first_value(path: Path, key: str) -> str | None:
    """Files open with bookkeeping rows, which can be long, so a fixed number of bytes will not do."""
    with closing(LineSource(path).read(Cursor())) as records:
        for record in islice(records, SAMPLE_LINES):
            value = (parse_object(record.data) or {}).get(key)
            if isinstance(value, str):
                return value
    return None


def clients_folder(transcript: Path) -> Path:
    return transcript.parent.parent.parent / "sessions"


def open_sessions(folder: Path) -> dict[str, str]:
    """The session id of each running client."""
    return {path.stem: str(client.get("sessionId")) for path, client in _running_clients(folder)}


def client_state(transcript: Path) -> ClientState | None:
    for path, client in _running_clients(clients_folder(transcript)):
        if client.get("sessionId") == transcript.stem:
            since = parse_time(client.get("statusUpdatedAt") or client.get("updatedAt"))
            return ClientState(path, _activity(client), since, text_in(client, "tmux"))
    return None


def _activity(client: Given) -> Literal["busy", "idle", "permission", "question"] | None:
    match client.get("status"), client.get("waitingFor"):
        case "busy", _:
            return "busy"
        case "idle", _:
            return "idle"
        case "waiting", "input needed":
            return "question"
        case "waiting", reason if reason != "dialog open":  # a menu that the user opened holds nothing up
            return "permission"
    return None


def _running_clients(folder: Path) -> Iterator[tuple[Path, Given]]:
    """Each keeps a file, which a crash leaves behind. The `.key` files beside these are never opened."""
    for path in folder.glob("*.json"):
        client = read_json(path)
        if client and _is_alive(client.get("pid")):
            yield path, client


def _is_alive(pid: object) -> bool:
    if os.name != "posix":  # elsewhere signal 0 is not harmless, so the file is trusted
        return True
    if not isinstance(pid, int) or pid <= 0:
        return False
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)  # then it exists, and belongs to another user
    return True
