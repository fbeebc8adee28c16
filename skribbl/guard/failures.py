"""Why hooks failed. They must not tell the agent, so it is logged for `skribbl doctor`."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from skribbl.errors import SkribblError, reason
from skribbl.redact import excerpt
from skribbl.storage import make_private_dir, state_dir, write_atomic

MAX_BYTES = 64_000


class HookFailure(Struct, frozen=True):
    time: float
    command: str
    cause: str


def log_path() -> Path:
    return state_dir() / "hook-failures.jsonl"


def log_failure(command: str, error: BaseException) -> None:
    cause = str(error) if isinstance(error, SkribblError | OSError) else f"{type(error).__name__}: {reason(error)}"
    failure = HookFailure(time.time(), excerpt(command, 400), excerpt(cause, 400))
    path = log_path()
    make_private_dir(path.parent)
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(msgspec.json.encode(failure) + b"\n")
        size = file.tell()
    if size > MAX_BYTES:
        write_atomic(path, path.read_bytes()[-MAX_BYTES // 2 :].partition(b"\n")[2], durable=False)


def logged_failures() -> list[HookFailure]:
    """Oldest first."""
    failures = []
    with suppress(OSError):
        for line in log_path().read_bytes().splitlines():
            with suppress(ValueError):
                failures.append(msgspec.json.decode(line, type=HookFailure))
    return failures
