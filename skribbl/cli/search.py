from datetime import UTC, date, datetime
from typing import get_args

import click

from skribbl.agents.locator import SessionLocator
from skribbl.cli.options import agent_option, json_option, parse_day
from skribbl.cli.output import print_json, print_notices, print_wrapped, progress_bar, screen_width
from skribbl.events import MAIN
from skribbl.history.search.hits import Hit, Query
from skribbl.history.search.records import Kind
from skribbl.session.settings import load_config
from skribbl.storage import current_dir
from skribbl.text import clean, one_line

INDENT = " " * 17


# An unknown option is a part of the text, so that `skribbl search --no-verify` works.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("text", nargs=-1, required=True)
@click.option("--all", "everywhere", is_flag=True, help="Every project's sessions, not only this one's.")
@click.option("--project", default="", metavar="TEXT", help="Only projects whose path has this text. Implies --all.")
@agent_option
@click.option("--since", metavar="DATE", callback=parse_day, help="From this local day on: 2026-03-01, or 7d ago.")
@click.option("--until", metavar="DATE", callback=parse_day, help="Up to and including this day.")
@click.option("--kind", "kinds", type=click.Choice(get_args(Kind)), multiple=True, help="Only this kind of text.")
@click.option("--limit", type=click.IntRange(1, 10**9), default=50, metavar="N", help="At most N hits; by default 50.")
@json_option
@click.pass_context
def search(
    context: click.Context,
    text: tuple[str, ...],
    everywhere: bool,
    project: str,
    agent: str | None,
    since: date | None,
    until: date | None,
    kinds: tuple[str, ...],
    limit: int,
    as_json: bool,
) -> None:
    """Search prompts, replies, commands, edits and output.

    TEXT is found as typed, in any case, and the newest hits come first. A hit on an error says what became of it.

    \b
    Examples:
      skribbl search "ECONNREFUSED 127.0.0.1:5432"
      skribbl search TS2345 --all --kind error --since 30d
      skribbl search -- --json          text that is also an option
    """
    from skribbl.history.search.index import SearchIndex

    if text == ("-h",):
        click.echo(context.get_help())
        return
    query = Query(" ".join(text), kinds, project, since, until, limit)
    if not clean(query.text).strip():
        raise click.UsageError("TEXT is empty.")
    locator, is_local = SessionLocator(load_config(), agent), not (everywhere or project)
    listings = locator.of_project(current_dir()) if is_local else locator.everywhere()
    with progress_bar() as on_progress:
        index = SearchIndex(listings, on_progress)
        found = index.search(query)
    print_notices([*locator.trouble_lines(), *index.troubles])
    if as_json:
        print_json({"hits": [_hit_data(hit) for hit in found.hits], "more": found.has_more, "exact": found.is_exact})
        return
    _print_hits(found.hits)
    if not found.hits:
        print_notices(["not found in this project; --all searches every project" if is_local else "not found"])
    elif not found.is_exact:
        print_notices(["not found as typed; these hits have all its words"])
    if found.has_more:
        print_notices([f"these are the newest {limit:,} hits; --limit shows more"])


def _print_hits(hits: list[Hit]) -> None:
    for listing in dict.fromkeys(hit.listing for hit in hits):
        own = [hit for hit in hits if hit.listing == listing]
        latest = own[0]
        heading = f"{datetime.fromtimestamp(latest.time):%Y-%m-%d %H:%M}  {listing.transcript.agent}  {latest.project}"
        click.secho(one_line(heading), bold=True)
        for at, hit in enumerate(own):
            click.echo(_hit_line(hit))
            if hit.outcome and all(hit.outcome is not earlier.outcome for earlier in own[:at]):
                for line in hit.outcome.account:
                    print_wrapped(line, INDENT)
        for command in filter(None, (latest.review_command, latest.resume_command)):
            click.secho(f"  $ {command}", dim=True)
        click.echo()


def _hit_line(hit: Hit) -> str:
    start, end = hit.match
    subagent = "" if hit.stream == MAIN else one_line(f"(subagent {hit.stream}) ")
    label = f"  {f'L{hit.line}':<6} {hit.kind:<7} {subagent}"
    before, match, after = hit.snippet[:start], hit.snippet[start:end], hit.snippet[end:]
    room = max(screen_width() - len(label + match), 2)
    if len(before) >= room:
        before = "…" + before[-(room // 2) :]
    if len(before + after) > room:
        after = after[: max(room - len(before) - 1, 0)] + "…"
    return label + before + click.style(match, "yellow", bold=True) + after


def _hit_data(hit: Hit) -> dict[str, object]:
    outcome = None
    if hit.outcome:
        names = ("status", "summary", "error", "edits", "commands", "passed", "dead_ends")
        outcome = {name: getattr(hit.outcome, name) for name in names}
    return {
        "session_id": hit.listing.id,
        "agent": hit.listing.transcript.agent,
        "transcript": str(hit.listing.transcript),
        "project": hit.project,
        "subagent": None if hit.stream == MAIN else hit.stream,
        "line": hit.line,
        "time": datetime.fromtimestamp(hit.time, UTC).isoformat(timespec="seconds"),
        "kind": hit.kind,
        "snippet": hit.snippet,
        "outcome": outcome,
        "review": hit.review_command,
        "resume": hit.resume_command or None,
    }
