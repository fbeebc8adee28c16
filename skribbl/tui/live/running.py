"""Starting the live pane."""

import sys

from msgspec import structs

from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.tui.app import SkribblApp
from skribbl.tui.live.screen import LiveScreen

SWITCH_SECONDS = 0.001  # the screen gives up the interpreter at each write, and must get it back soon from the reader


def run_pane(screen: LiveScreen, config: Config, theme: str | None) -> int:
    """Returns the exit code."""
    app = SkribblApp(structs.replace(config, theme=theme or config.theme), screen)
    if theme and app.theme != theme:
        raise SkribblError("; ".join(app.theme_faults))
    sys.setswitchinterval(SWITCH_SECONDS)
    app.run()
    return app.return_code or 0
