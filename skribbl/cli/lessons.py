from typing import TYPE_CHECKING

import click

from skribbl.agents.base import Listing
from skribbl.agents.locator import SessionLocator
from skribbl.cli.options import agent_option, find_transcript, json_option
from skribbl.cli.output import print_json, print_notices, print_wrapped, progress_bar
from skribbl.events import MAIN
from skribbl.redact import excerpt
from skribbl.session.settings import load_config
from skribbl.storage import current_dir
from skribbl.text import count, money, one_line, short_tokens

if TYPE_CHECKING:
    from skribbl.history.lessons.lesson import Lesson

EVIDENCE_SHOWN = 3
ORIGINS = {"pinned": "Pinned by you", "rule": "You said so in {sessions}", "command": "Found again in {sessions}"}
COSTS = {"pinned": "the work that it corrected", "rule": "the work that it corrected", "command": "finding it"}


@click.command()
@click.argument("sessions", nargs=-1, type=click.Path(readable=False), metavar="[SESSION]...")
@agent_option
@click.option("--bare", is_flag=True, help="Print only the lines to paste, without their evidence.")
@json_option
def lessons(sessions: tuple[str, ...], agent: str | None, bare: bool, as_json: bool) -> None:
    """Suggest lines for CLAUDE.md or AGENTS.md.

    It prints what the sessions of this folder and its git worktrees, or those that you name, keep having to
    learn again. It never edits a file.

    \b
    Examples:
      skribbl lessons
      skribbl lessons --bare
    """
    from skribbl.history.lessons.project import find_lessons

    config = load_config()
    locator = SessionLocator(config, agent)
    transcripts = [find_transcript(name, agent, config) for name in sessions]
    listings = [Listing(one, one.key or one.path.stem, one.path.stat().st_mtime) for one in transcripts]
    listings = listings or locator.of_project(current_dir())
    with progress_bar() as on_progress:
        found, troubles = find_lessons(listings, current_dir(), config, on_progress)
    print_notices([*locator.trouble_lines(), *troubles])
    if as_json:
        from skribbl.history.report.data import redacted_data

        print_json({"sessions": len(listings), "lessons": redacted_data(found)})
        return
    for lesson in found:
        click.echo(f"- {one_line(lesson.text)}")
        if not bare:
            _print_evidence(lesson)
    if not listings:
        print_notices([f"no sessions found for {current_dir()}"])
    elif not found:
        print_notices([f"no lessons in {count(len(listings), 'session')} that the instruction files do not have"])


def _print_evidence(lesson: "Lesson") -> None:
    summary = ORIGINS[lesson.kind].format(sessions=count(lesson.sessions, "session"))
    if lesson.tokens:
        summary += f"; {COSTS[lesson.kind]} took {short_tokens(lesson.tokens)} tokens"
    if lesson.cost_usd:
        summary += f", {money(lesson.cost_usd)}"
    print_wrapped(summary, "    ", dim=True)
    for one in lesson.evidence[-EVIDENCE_SHOWN:]:
        place = one.session_id if one.source == MAIN else f"{one.session_id} subagent {one.source}"
        if one.line:
            place += f" L{one.line}"
        print_wrapped(f"{place}: {excerpt(one.text, 100)}", "    ", dim=True)
    click.echo()
