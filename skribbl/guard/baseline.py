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
from skribbl.state.ledger import Ledger
from skribbl.state.problems import JUST_NOW
from skribbl.storage import delete_old_files, write_cache
from skribbl.trim.select import SHORT


def save_baseline(path: Path, request: HookRequest, payload: Given) -> None:
    """Saves none while there may be something to say already."""
    session, settings = request.session, request.settings
    watched = [str(config_path())]
    streams = [request.stream] if request.stream else []
    if "transcript_path" not in payload:  # then any subagent may be acting, and a new one gets a folder here
        streams = list(session.streams.values())
        watched.append(str(request.event.transcript.path.parent.parent))
    names = {stream.name for stream in streams}
    readers = [reader for reader in session.readers.values() if reader.part.stream in names]
    if not readers or request.memory.held:
        return
    first_reply = min(settings.warn_after, settings.stop_after)
    spare = first_reply - 1 - max(_most_tries(stream, request) for stream in streams)
    if spare < 0:
        return
    # Near a failure, a step that goes well matters too: it may be an attempt at a fix, or the run that passes.
    needs_results = spare == 0 or any(_has_fresh_failure(stream.state.ledger) for stream in streams)
    context = request.snapshot.context if may_hand_off(request) else None
    with suppress(OSError):
        ends = [(str(reader.part.source.path), reader.cursor.offset) for reader in readers]
        baseline = {
            "watched": watched,
            "setting": fast_path.setting(payload, watched),
            "ends": [(name, offset, fast_path.end_mark(name, offset)) for name, offset in ends],
            "spare_failures": spare,
            "needs_results": needs_results,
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


def _most_tries(stream: Stream, request: HookRequest) -> int:
    """At least what the breaker counts of any one error."""
    ledger = stream.state.ledger
    since = max(ledger.turn_start, prompted_at(request, stream.name))
    tries, identical = [0], ledger.identical_calls_in_a_row()
    for problem in ledger.known_problems:
        if problem.state in ("open", "superseded") and problem.last.line > since:
            stall = ledger.stall_of(problem)
            tries += [problem.count, len(stall.fixes) if stall else 0]
            if problem.last.line in identical:
                tries.append(len(identical))
    return max(tries)


def _has_fresh_failure(ledger: Ledger) -> bool:
    return any(ledger.actions - problem.last_call < JUST_NOW for problem in ledger.open_problems)
