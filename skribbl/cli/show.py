import re

import click

from skribbl.cli.options import agent_option, find_transcript, session_argument
from skribbl.cli.output import print_notices
from skribbl.errors import SkribblError, discard_stdout
from skribbl.events import MAIN
from skribbl.session.settings import load_config
from skribbl.session.story.reader import read_stories


def _line_range(_context: click.Context, _option: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    found = re.fullmatch(r"L?(\d{1,12})(?:-L?(\d{1,12}))?", value)
    if not found:
        raise click.BadParameter(f"{value!r} is not a line or a range, such as 120 or 120-140")
    first, last = int(found[1]), int(found[2] or found[1])
    if not 1 <= first <= last:
        raise click.BadParameter(f"{value!r}: lines start at 1, and FROM cannot be after TO")
    return first, last


@click.command()
@session_argument
@agent_option
@click.option(
    "--lines",
    callback=_line_range,
    metavar="FROM[-TO]",
    help="Only these transcript lines, in full. A call comes with its result.",
)
@click.option("--compact", is_flag=True, help="With --lines, keep the compact form.")
@click.option("--subagent", default=MAIN, metavar="ID", help="This subagent's own story.")
def show(session: str | None, agent: str | None, lines: tuple[int, int] | None, compact: bool, subagent: str) -> None:
    """Print a session as a compact, redacted story. Each line begins with its transcript line.

    \b
    Examples:
      skribbl show                         the newest session of this folder
      skribbl show 5b1c | grep FAILED
      skribbl show 5b1c --lines 120-140    whole prompts, commands, output and diffs
    """
    from skribbl.session.story.render import compact_lines, full_lines

    config = load_config()
    transcript = find_transcript(session, agent, config)
    stories = read_stories(transcript, config)
    if subagent not in stories:
        known = ", ".join(name for name in stories if name != MAIN) or "none"
        raise SkribblError(f"{transcript}: has no subagent {subagent}; it has {known}")
    story = stories[subagent]
    if lines and lines[0] > story.last_line:
        raise SkribblError(f"{transcript}: has no line {lines[0]}; its last is {story.last_line}")
    steps = story.between(*lines) if lines else story.steps
    print_notices(stories[MAIN].notices)
    if not steps:
        print_notices(["no message or tool call to show"])
    render = full_lines if lines and not compact else compact_lines
    try:
        for line in render(steps):
            click.echo(line)
    except BrokenPipeError:  # `| head` is a usual way to read a story, so it is no failure
        discard_stdout()
