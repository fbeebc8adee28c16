"""`skribbl handoff`: write the note that a fresh session starts from."""

import time
from pathlib import Path

import click

from skribbl.agents.base import Agent
from skribbl.agents.registry import AGENT_NAMES, agent_named
from skribbl.cli.options import agent_option, find_transcript, session_argument
from skribbl.cli.output import has_terminal, print_json, print_notices
from skribbl.clipboard import copy_with_tool
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.handoff import saving
from skribbl.handoff.destination import NOTE_NAME, note_folder
from skribbl.handoff.drafting import draft_note
from skribbl.handoff.journal import kept_versions
from skribbl.handoff.launch import Launch, find_program, in_tmux, prepare_launch, run_here, start_in_tmux
from skribbl.handoff.reset import start_line
from skribbl.session import checkpoint
from skribbl.session.settings import load_config
from skribbl.session.snapshot import Snapshot
from skribbl.session.take_snapshot import take_snapshot
from skribbl.storage import current_dir
from skribbl.text import clean

SAME_AGENT = ""


@click.command()
@session_argument
@click.option("--stdout", is_flag=True, help="Print the note, and write nothing.")
@click.option(
    "-o",
    "--output",
    type=click.Path(readable=False, path_type=Path),
    metavar="FILE",
    help="Write to this file instead of NOTES.md.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the note's items as JSON, and write nothing.")
@click.option("--at", type=click.IntRange(min=1), metavar="LINE", help="The note as of this line of the transcript.")
@click.option("--goal", default="", metavar="TEXT", help="Give the next session a new direction.")
@click.option(
    "--start",
    is_flag=False,
    flag_value=SAME_AGENT,
    metavar="[AGENT]",
    help="Then start a fresh session that reads the note, in the same agent or this one.",
)
@click.option("--restore", is_flag=True, help="Bring back the note that the last handoff put aside.")
@agent_option
def handoff(
    session: str | None,
    stdout: bool,
    as_json: bool,
    output: Path | None,
    at: int | None,
    goal: str,
    start: str | None,
    restore: bool,
    agent: str | None,
) -> None:
    """Write NOTES.md, for a fresh session to carry on from.

    The note stands between two markers, and the rest of the file is left as it is.

    \b
    Examples:
      skribbl handoff
      skribbl handoff --start codex
      skribbl handoff --stdout --at 840
      skribbl handoff --goal "Round once, at the end, instead"
    """
    if output == Path("-"):
        stdout, output = True, None
    if output and (stdout or as_json):
        raise click.UsageError(f"{'--stdout' if stdout else '--json'} and -o cannot be used together")
    if restore and (stdout or as_json or at or goal):
        raise click.UsageError("--restore cannot be used with --stdout, --json, --at or --goal")
    if start is not None and (stdout or as_json or restore):
        raise click.UsageError("--start cannot be used with --stdout, --json or --restore")
    config = load_config()
    if start:
        session, start = _session_and_agent(session, start, config)
    if restore:
        path = output or _note_to_restore(session, agent, config)
        _say(f"Restored the note in {path} from {saving.restore(path)}")
        return
    snapshot = _snapshot(session, agent, config, at)
    if as_json:
        print_json(draft_note(snapshot, config, goal=clean(goal)).data())
        return
    if stdout:
        click.echo(saving.note_text(snapshot, config, goal=clean(goal)), nl=False)
        return
    next_agent = agent_named(start or snapshot.transcript.agent)
    if start is not None:
        _check_can_start(next_agent)
    written = saving.hand_off(snapshot, config, goal=clean(goal), output=output)
    _say(f"Wrote {written.path}", *written.notices)
    if start is not None:
        _start(prepare_launch(next_agent, snapshot, written.path))
    else:
        clear = f"After {snapshot.wording.clear}" if snapshot.wording.clear else "In a new session"
        _say(f"{clear}, say: {start_line(snapshot, written.path)}")


def _session_and_agent(session: str | None, word: str, config: Config) -> tuple[str | None, str]:
    """The word after --start is an agent's name or its program. If it is neither, it may be the SESSION."""
    agents = [agent for agent in map(agent_named, AGENT_NAMES) if agent.start_command]
    for agent in agents:
        if word in (agent.name, agent.start_command[0]):
            return session, agent.name
    fault = f"{word!r} is not one of {', '.join(agent.name for agent in agents)}"
    if session is None:
        try:
            find_transcript(word, None, config)
        except SkribblError as error:
            fault += f", nor a session ({error})"
        else:
            return word, SAME_AGENT
    raise click.BadParameter(clean(fault), param_hint="--start")


def _check_can_start(agent: Agent) -> None:
    find_program(agent)
    if not (in_tmux() or has_terminal()):
        raise SkribblError(f"cannot start {agent.title}: this is neither a terminal nor inside tmux")


def _start(launch: Launch) -> None:
    if launch.to_paste:
        _say(launch.paste_notice)
        if copy_with_tool(launch.to_paste):
            _say("It is on the clipboard.")
    if in_tmux():
        _say(start_in_tmux(launch))
    else:
        run_here(launch)


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(clean(line), err=True)


def _snapshot(session: str | None, agent: str | None, config: Config, at: int | None = None) -> Snapshot:
    read = checkpoint.read_until(find_transcript(session, agent, config), config, at)
    lines = read.readers[MAIN].cursor.line
    if at and at > max(lines, read.main.state.clock.line):
        print_notices([f"--at {at} is past the end of the transcript; this is the note for all of it"])
    return take_snapshot(read, time.time())


def _note_to_restore(session: str | None, agent: str | None, config: Config) -> Path:
    """The current folder's, if a version of it is kept, since its session may be long gone. Else the session's."""
    here = current_dir() / NOTE_NAME
    if session is None and kept_versions(here):
        return here
    return note_folder(_snapshot(session, agent, config)) / NOTE_NAME
