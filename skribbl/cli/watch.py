import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from skribbl.cli.options import agent_option, session_argument, theme_option
from skribbl.cli.output import has_terminal
from skribbl.storage import current_dir


@click.command()
@session_argument
@agent_option
@theme_option
@click.pass_context
def watch(context: click.Context, session: str | None, agent: str | None, theme: str | None) -> None:
    """Show the live pane. This is the default command.

    With no SESSION, it attaches to the newest session of this folder, or waits for one, and follows the work from
    session to session. Without a terminal, it prints the report.

    \b
    Examples:
      skribbl
      skribbl --agent codex --theme light
      tmux split-window -h -l 60 skribbl
    """
    if not has_terminal():
        from skribbl.cli.report import report

        context.invoke(report, sessions=(session,) if session else (), agent=agent)
        return
    with _no_garbage_collection():
        from skribbl.session.follower import Follower
        from skribbl.session.settings import load_config

        follower = Follower(
            load_config(), current_dir(), time.time(), agent, session
        )  # fails before Textual has loaded

        from skribbl.tui.live.screen import LiveScreen
        from skribbl.tui.running import run_app

        screen = LiveScreen(follower)
    context.exit(run_app(screen, follower.config, theme))


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """What is imported stays for good, and searching it for garbage only delays the first frame."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
