"""Starting the app on its first screen."""

import signal
import sys
from typing import Any

from msgspec import structs
from textual.screen import Screen

from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.tui.app import SkribblApp

SWITCH_SECONDS = 0.001  # the screen releases the GIL at each write, and must soon get it back from the reader


def run_app(screen: Screen[Any], config: Config, theme: str | None) -> int:
    """Returns the exit code."""
    app = SkribblApp(structs.replace(config, theme=theme or config.theme), screen)
    if theme and app.theme != theme:
        raise SkribblError("; ".join(app.theme_faults))
    sys.setswitchinterval(SWITCH_SECONDS)
    signal.signal(signal.SIGTERM, _exit_on_signal)
    app.run()
    return app.return_code or 0


def _exit_on_signal(number: int, _frame: object) -> None:
    """Exit by an exception, so that Textual restores the terminal."""
    sys.exit(128 + number)
