"""The commands that open the full-screen app: `watch`, `demo` and `review`."""

import gc
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path

import click

from skribbl.cli.options import agent_option, find_transcript, session_argument, theme_option
from skribbl.cli.output import has_terminal
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.session.settings import load_config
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
        from skribbl.handoff.restarts import find_restart
        from skribbl.session.follower import Follower

        # Before Textual loads, so that a bad SESSION fails quickly.
        follower = Follower(load_config(), current_dir(), time.time(), agent, session, find_restart)

        from skribbl.tui.app import run_app
        from skribbl.tui.live.screen import LiveScreen

        screen = LiveScreen(follower)
    sys.exit(run_app(screen, follower.config, theme))


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Imported modules are never freed, so scanning them for garbage only delays the first frame."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@click.command()
@click.option("--top", "as_board", is_flag=True, help="Show it on the board, among other sessions.")
@theme_option
def demo(as_board: bool, theme: str | None) -> None:
    """Watch a made-up session rot.

    It plays for under half a minute in a temporary folder, which is kept only if you write the note.

    \b
    Examples:
      skribbl demo --theme light
      skribbl demo --top
    """
    if not has_terminal():
        raise SkribblError("the demo needs a terminal")

    from skribbl.tui.app import run_app
    from skribbl.tui.demo.board import DemoBoardScreen
    from skribbl.tui.demo.player import DemoScreen, Player

    config = Config(theme=load_config().theme)  # the user's thresholds and commands are for real sessions
    folder = Path(tempfile.mkdtemp(prefix="skribbl-demo-")).resolve()
    player = Player(folder)
    try:
        with chdir(player.project):
            screen = DemoBoardScreen(player, config) if as_board else DemoScreen(player, config)
            sys.exit(run_app(screen, config, theme))
    finally:
        if note := next(folder.glob("*/NOTES.md"), None):
            click.echo(f"The demo's note is in {note}", err=True)
        else:
            shutil.rmtree(folder, ignore_errors=True)


@click.command()
@session_argument
@agent_option
@click.option("--at", "line", type=click.IntRange(min=1), metavar="LINE", help="Start at this line of the transcript.")
@click.option("--subagent", default=MAIN, metavar="ID", help="Start in this subagent's own story.")
@theme_option
def review(session: str | None, agent: str | None, line: int | None, subagent: str, theme: str | None) -> None:
    """Browse past and running sessions, or step through one.

    \b
    Examples:
      skribbl review                  the list of sessions
      skribbl review 5b1c09e2         one session, by its id
      skribbl review log.jsonl --at 938
    """
    config = load_config()
    transcript = find_transcript(session, agent, config) if session or line else None
    if not has_terminal():
        raise SkribblError(f"review needs a terminal; `skribbl {'report' if transcript else 'sessions'}` prints text")

    from skribbl.tui.app import run_app
    from skribbl.tui.live.screen import pane_for
    from skribbl.tui.review.screen import ReviewScreen
    from skribbl.tui.sessions.screen import SessionsScreen

    if transcript:
        sys.exit(run_app(ReviewScreen(transcript, config, line, subagent), config, theme))
    screen = SessionsScreen(config, current_dir(), agent, pane_for=partial(pane_for, config))
    sys.exit(run_app(screen, config, theme))
