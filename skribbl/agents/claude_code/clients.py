"""The running Claude Code clients. Each keeps a file that names its session."""

import os
from pathlib import Path

from skribbl.agents.common.settings import read_json


def client_files(transcript: Path) -> list[Path]:
    """The `.key` files beside these are never opened."""
    return list(transcript.parent.parent.parent.glob("sessions/*.json"))


def open_sessions(files: list[Path]) -> dict[str, str]:
    """By client. One that crashed has left its file behind."""
    clients = {path.stem: read_json(path) for path in files}
    return {name: str(told.get("sessionId")) for name, told in clients.items() if told and _is_alive(told.get("pid"))}


def _is_alive(pid: object) -> bool:
    if os.name != "posix":  # elsewhere signal 0 is no harmless probe, so the file alone must do
        return True
    try:
        if isinstance(pid, int) and pid > 0:
            os.kill(pid, 0)
            return True
    except PermissionError:
        return True
    except (OSError, OverflowError):
        pass
    return False
