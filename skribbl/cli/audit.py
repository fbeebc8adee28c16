"""`skribbl audit`: a second opinion from a fresh model."""

from pathlib import Path

import click

from skribbl.audit.check import check_answer
from skribbl.audit.question import next_question
from skribbl.cli.options import agent_option, find_transcript, session_argument
from skribbl.cli.output import print_notices
from skribbl.errors import naming_errors
from skribbl.session.audits import Audit, save_audit
from skribbl.session.settings import load_config
from skribbl.text import count, detect_encoding


@click.command()
@session_argument
@click.option("--at", type=click.IntRange(min=1), metavar="LINE", help="Audit up to this line of the transcript.")
@click.option("--print-prompt", is_flag=True, help="Print the prompt, to give to a model yourself.")
@click.option("--answer", type=click.Path(path_type=Path), metavar="FILE", help="Take in that model's answer.")
@agent_option
def audit(session: str | None, at: int | None, print_prompt: bool, answer: Path | None, agent: str | None) -> None:
    """Have a fresh model read the session. Its answer is checked against the transcript.

    \b
    Examples:
      skribbl audit --print-prompt > prompt.txt
      skribbl audit --answer answer.json
    """
    if print_prompt == bool(answer):
        raise click.UsageError("give either --print-prompt or --answer")
    config = load_config()
    transcript = find_transcript(session, agent, config)
    question = next_question(transcript, config, at)
    if not question:
        print_notices(["nothing new to audit"])
    elif answer:
        with naming_errors(answer):
            data = answer.read_bytes()
        checked = check_answer(question, data.decode(detect_encoding(data), "replace"), "by hand")
        save_audit(transcript, checked)
        _print_audit(checked)
    else:
        click.echo(question.prompt, nl=False)
        if not question.is_last:
            print_notices([f"this prompt ends at line {question.last_line}; after its answer, print the next"])


def _print_audit(audit: Audit) -> None:
    for episode in audit.episodes:
        click.echo(f"L{episode.evident.line} {episode.signal}{'' if episode.sure else ' (a note)'}: {episode.message}")
    found, dropped = count(len(audit.episodes), "finding"), count(len(audit.dropped), "item")
    click.echo(f"Lines {audit.first_line} to {audit.last_line}: {found}; {dropped} dropped by the check.")
    for why in dict.fromkeys(audit.dropped):
        click.echo(f"  {audit.dropped.count(why)} × {why}")
