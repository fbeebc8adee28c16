"""Starting the live pane."""

import sys
import time
from collections.abc import Callable

from msgspec import structs

from skribbl.errors import SkribblError
from skribbl.session.following import Follower
from skribbl.tui.app import SkribblApp
from skribbl.tui.live.screen import LiveScreen

SWITCH_SECONDS = 0.001  # the screen gives up the interpreter at each write, and must get it back soon from the reader


def run_pane(follower: Follower, theme: str | None, clock: Callable[[], float] = time.time) -> int:
    """Returns the exit code."""
    app = SkribblApp(
        structs.replace(follower.config, theme=theme or follower.config.theme), LiveScreen(follower, clock)
    )
    if theme and app.theme != theme:
        raise SkribblError("; ".join(app.theme_faults))
    sys.setswitchinterval(SWITCH_SECONDS)
    app.run()
    return app.return_code or 0
