"""Saving the baseline that `fast_path` goes by."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from skribbl.agents.common.fields import Given
from skribbl.config import config_path
from skribbl.events import MAX_TOKENS
from skribbl.guard import fast_path
from skribbl.guard.breaker import prompted_at
from skribbl.guard.continuity import may_hand_off
from skribbl.guard.request import HookRequest
from skribbl.session.cache_files import KEPT_SECONDS
from skribbl.session.stream import Stream
from skribbl.storage import delete_old_files, write_cache
from skribbl.trim.select import SHORT


def save_baseline(path: Path, request: HookRequest, payload: Given) -> None:
    """Saves none while the engine has to see every step."""
    session, settings = request.session, request.settings
    watched = [str(config_path())]
    streams = [request.stream] if request.stream else []
    if "transcript_path" not in payload:  # then any subagent may be acting, and a new one gets a folder here
        streams = list(session.streams.values())
        watched.append(str(request.event.transcript.path.parent.parent))
    names = {stream.name for stream in streams}
    readers = [reader for reader in session.readers.values() if reader.part.stream in names]
    if not readers or request.memory.held or any(_has_open_failure(stream, request) for stream in streams):
        return
    context = request.snapshot.context if may_hand_off(request) else None
    with suppress(OSError):
        ends = [(str(reader.part.source.path), reader.cursor.offset) for reader in readers]
        baseline = {
            "watched": watched,
            "setting": fast_path.setting(payload, watched),
            "ends": [(name, offset, fast_path.end_mark(name, offset)) for name, offset in ends],
            "spare_failures": min(settings.warn_after, settings.stop_after) - 1,
            "trim_above": SHORT if settings.trim else sys.maxsize,
            "model": streams[0].state.context.model,
            "tokens": streams[0].state.context.tokens,
            "warn_at": context.warn_at if context else MAX_TOKENS,
        }
        if request.event.kind == "prompt":
            delete_old_files(path.parent, KEPT_SECONDS)
        write_cache(path, msgspec.json.encode(baseline))


def drop_baselines() -> None:
    """For when a warning line may have moved."""
    shutil.rmtree(fast_path.baselines_folder(), ignore_errors=True)


def _has_open_failure(stream: Stream, request: HookRequest) -> bool:
    """Then a step that goes well matters too: it may be an attempt at a fix, or the run that passes."""
    ledger = stream.state.ledger
    if ledger.runs and ledger.runs[-1].status == "fail":
        return True
    since = max(ledger.turn_start, prompted_at(request, stream.name))
    return any(
        problem.state in ("open", "superseded") and problem.last.line > since for problem in ledger.known_problems
    )
