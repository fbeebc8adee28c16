"""Running slow, synchronous work from an async worker without holding up the screen."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

from textual.widget import Widget

from skribbl.errors import SkribblError
from skribbl.redact import redact
from skribbl.text import clean

FIRST_TICK_SECONDS = 0.25
LAST_TICK_SECONDS = 2.0
SLOWING = 1.2  # redrawing competes with the job, so a long one is looked at less and less often

Result = TypeVar("Result")
Stop = Callable[[], bool]


async def off_thread(job: Callable[[Stop], Result], meanwhile: Callable[[], Awaitable[None]] | None = None) -> Result:
    """The job is told to stop when its worker is cancelled. `meanwhile` runs from time to time."""
    stopped, tick = Event(), FIRST_TICK_SECONDS
    running = asyncio.get_running_loop().run_in_executor(None, job, stopped.is_set)
    try:
        while meanwhile and not (await asyncio.wait([running], timeout=tick))[0]:
            await meanwhile()
            tick = min(tick * SLOWING, LAST_TICK_SECONDS)
        return await running
    finally:
        stopped.set()
        running.cancel()


@contextmanager
def reporting(widget: Widget, title: str) -> Iterator[None]:
    """An expected failure becomes a notice, and the screen lives on."""
    try:
        yield
    except SkribblError as error:
        widget.notify(redact(clean(str(error))), title=title, severity="error", markup=False)
