import click

from skribbl.cli.options import agent_option, find_transcript, session_argument, theme_option
from skribbl.cli.output import has_terminal
from skribbl.errors import SkribblError
from skribbl.storage import current_dir


@click.command()
@session_argument
@agent_option
@click.option("--at", "line", type=click.IntRange(min=1), metavar="LINE", help="Start at this line of the transcript.")
@theme_option
@click.pass_context
def review(context: click.Context, session: str | None, agent: str | None, line: int | None, theme: str | None) -> None:
    """Browse past and running sessions, or step through one.

    \b
    Examples:
      skribbl review                  the list of sessions
      skribbl review 5b1c09e2         one session, by its id
      skribbl review log.jsonl --at 938
    """
    from skribbl.session.settings import load_config

    config = load_config()
    transcript = find_transcript(session, agent, config) if session or line else None
    if not has_terminal():
        raise SkribblError(f"review needs a terminal; `skribbl {'report' if transcript else 'sessions'}` prints text")

    from skribbl.tui.review.screen import ReviewScreen
    from skribbl.tui.running import run_app
    from skribbl.tui.sessions.screen import SessionsScreen

    screen = ReviewScreen(transcript, config, line) if transcript else SessionsScreen(config, current_dir(), agent)
    context.exit(run_app(screen, config, theme))
