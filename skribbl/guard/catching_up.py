"""Bringing a session up to date, within the time that an agent can be kept waiting."""

import time
from collections.abc import Callable

from msgspec import structs

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.guard.clients.base import Gauges
from skribbl.session import checkpoint, sidecar
from skribbl.session.session import Session

WORKING_SECONDS = 1.0  # of CPU, so that a busy machine does not make a short session too long
WAITING_SECONDS = 3.0


def caught_up(transcript: Transcript, config: Config) -> Session:
    """The session, read to its end. If that takes too long, the next call goes on from where this one gave up."""
    if transcript.path.exists() and not transcript.path.is_file():  # reading a pipe might never end
        raise SkribblError(f"{transcript}: is not a file")
    is_late = _time_limit()
    session = checkpoint.resume(transcript, config)
    saved = not session.catch_up(is_late) or checkpoint.save(session)
    if MAIN in session.troubles:
        raise SkribblError(session.troubles[MAIN])
    if not session.caught_up:
        outlook = "the next call reads on" if saved else "and the cache cannot be written"
        raise SkribblError(f"{transcript}: too much to read in time; {outlook}")
    return session


def pass_on(transcript: Transcript, gauges: Gauges) -> None:
    """Keep what the client told of itself, for the pane. Hooks and the status line each know only a part."""
    report = sidecar.client_report(transcript)
    if gauges.model not in ("", report.model):
        report = structs.replace(report, window=None, compact_window=None)
    told = {name: value for name in report.__struct_fields__ if (value := getattr(gauges, name))}
    sidecar.save_client_report(transcript, structs.replace(report, **told))


def _time_limit() -> Callable[[], bool]:
    worked, waited = time.process_time() + WORKING_SECONDS, time.monotonic() + WAITING_SECONDS
    return lambda: time.process_time() > worked or time.monotonic() > waited
