"""Starting the app on its first screen."""

import signal
import sys
from typing import Any

from msgspec import structs
from textual.screen import Screen

from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.tui.app import SkribblApp

SWITCH_SECONDS = 0.001  # the screen gives up the interpreter at each write, and must get it back soon from the reader


def run_app(screen: Screen[Any], config: Config, theme: str | None) -> int:
    """Returns the exit code."""
    app = SkribblApp(structs.replace(config, theme=theme or config.theme), screen)
    if theme and app.theme != theme:
        raise SkribblError("; ".join(app.theme_faults))
    sys.setswitchinterval(SWITCH_SECONDS)
    signal.signal(signal.SIGTERM, _leave)
    app.run()
    return app.return_code or 0


def _leave(number: int, _frame: object) -> None:
    """Unwinding, unlike dying at once, gives the terminal back as it was."""
    sys.exit(128 + number)
