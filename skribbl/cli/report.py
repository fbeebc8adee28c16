import re
import time
from typing import TYPE_CHECKING, Literal

import click
import msgspec

from skribbl.cli.options import agent_option, find_transcript, json_option
from skribbl.cli.output import Column, print_json, print_table, print_wrapped
from skribbl.session.settings import load_config
from skribbl.text import one_line

if TYPE_CHECKING:
    from skribbl.history.report.outline import Outline

FOUND = 3  # the exit code of --fail-on
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$@]|:(?=//)|(?<=www)\.|^[-+]|(?<=^\d)[.)](?= )")


@click.command()
@click.argument("sessions", nargs=-1, type=click.Path(readable=False), metavar="[SESSION]...")
@agent_option
@json_option
@click.option("--markdown", is_flag=True, help="Print Markdown that quotes the evidence, to share.")
@click.option(
    "--fail-on",
    type=click.Choice(["warning", "alarm"]),
    help=f"Exit with {FOUND} if a finding got this bad, even if it has cleared since.",
)
@click.option("--only-open", is_flag=True, help="With --fail-on, overlook findings that have cleared.")
def report(
    sessions: tuple[str, ...],
    agent: str | None,
    as_json: bool,
    markdown: bool,
    fail_on: Literal["warning", "alarm"] | None,
    only_open: bool,
) -> None:
    """Print the analysis of a session, or of several side by side.

    \b
    Examples:
      skribbl report                       the newest session of this folder
      skribbl report 5b1c 9e02             two sessions, by the start of their ids
      skribbl report --markdown > run.md
      skribbl report run.jsonl --json --fail-on alarm
    """
    if as_json and markdown:
        raise click.UsageError("--json and --markdown do not go together")
    if only_open and not fail_on:
        raise click.UsageError("--only-open goes with --fail-on")

    from skribbl.history.report.data import read_report
    from skribbl.history.report.outline import outline
    from skribbl.history.report.quotes import quote_evidence
    from skribbl.session.story.reader import read_stories

    config = load_config()
    transcripts = [find_transcript(name, agent, config) for name in sessions or [None]]
    reports = [read_report(transcript, config, time.time()) for transcript in transcripts]
    if as_json:
        print_json({"reports": reports} if len(reports) > 1 else msgspec.structs.asdict(reports[0]))
    elif markdown:
        is_quoted = len(reports) == 1 and reports[0].findings
        quotes = quote_evidence(reports[0], read_stories(transcripts[0], config)) if is_quoted else {}
        _print_markdown(outline(reports, quotes))
    else:
        _print_text(outline(reports, {}))
    if fail_on and any(one.reaches(fail_on, only_open=only_open) for one in reports):
        raise click.exceptions.Exit(FOUND)


def _print_text(outline: "Outline") -> None:
    click.echo(click.style(outline.title, bold=True) + "\n")
    if outline.heads:
        print_table([Column(head, shrinks=bool(head), marked=True) for head in outline.heads], outline.table)
    else:
        width = max(len(label) for label, _ in outline.table) + 2
        for label, value in outline.table:
            print_wrapped(value, label.ljust(width))
    for section in outline.sections:
        click.echo("\n" + click.style(section.title, bold=True))
        for item in section.items:
            print_wrapped(item.text, f"{item.mark} ")
            for detail in item.details:
                print_wrapped(detail, "    ", dim=True)


def _print_markdown(outline: "Outline") -> None:
    heads = outline.heads or ["", ""]
    table = [[_escaped(cell) for cell in row] for row in (heads, *outline.table)]
    table.insert(1, ["---"] * len(heads))
    lines = [f"# {_escaped(outline.title)}", "", *(f"| {' | '.join(row)} |" for row in table)]
    for section in outline.sections:
        lines += ["", f"## {_escaped(section.title)}", ""]
        for item in section.items:
            lines.append(f"- {item.mark} {_escaped(item.text)}")
            for detail in item.details:
                lines.append(f"  - {_escaped(detail)}")
                if detail in item.quotes:
                    lines += (f"    {line}" for line in _fenced(item.quotes[detail]))
    click.echo("\n".join(lines))


def _fenced(lines: list[str]) -> list[str]:
    """A code block that its text cannot close."""
    longest = max((len(run) for line in lines for run in re.findall("`+", line)), default=0)
    fence = "`" * max(longest + 1, 3)
    return [f"{fence}text", *lines, fence]


def _escaped(text: str) -> str:
    """Text from a transcript must not become a link, an image, HTML, a list or another cell."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text).strip())
