"""Slow, synchronous work, done in a thread so that the screen stays responsive."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any, TypeVar

from textual.app import App
from textual.widget import Widget

from skribbl.clipboard import copy_with_tool
from skribbl.errors import SkribblError
from skribbl.redact import redact
from skribbl.text import clean

FIRST_TICK_SECONDS = 0.25
LAST_TICK_SECONDS = 2.0
TICK_GROWTH = 1.2  # redrawing competes with the job, so a long job's progress is shown less and less often

Result = TypeVar("Result")
Stop = Callable[[], bool]


async def in_thread(job: Callable[[Stop], Result], on_tick: Callable[[], Awaitable[None]] | None = None) -> Result:
    """The job is told to stop when its worker is cancelled. `on_tick` runs from time to time."""
    stopped, tick = Event(), FIRST_TICK_SECONDS
    running = asyncio.get_running_loop().run_in_executor(None, job, stopped.is_set)
    try:
        while on_tick:
            done, _ = await asyncio.wait([running], timeout=tick)
            if done:
                break
            await on_tick()
            tick = min(tick * TICK_GROWTH, LAST_TICK_SECONDS)
        return await running
    finally:
        stopped.set()
        running.cancel()


@contextmanager
def errors_as_notices(widget: Widget, title: str) -> Iterator[None]:
    """Show an expected failure as a notice, and carry on."""
    try:
        yield
    except SkribblError as error:
        show_error(widget, str(error), title)


def show_error(widget: Widget, cause: str, title: str = "", timeout: float | None = None) -> None:
    widget.notify(redact(clean(cause)), title=title, severity="error", timeout=timeout, markup=False)


def copy(app: App[Any], text: str) -> None:
    """By OSC 52 and also by a clipboard program, since a terminal never confirms that it took OSC 52."""
    app.copy_to_clipboard(text)
    app.run_worker(lambda: copy_with_tool(text), thread=True)
