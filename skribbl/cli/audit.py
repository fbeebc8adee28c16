"""`skribbl audit`: a second opinion from a fresh model."""

import sys
from pathlib import Path
from typing import get_args

import click
from msgspec.structs import replace

from skribbl.agents.base import Transcript
from skribbl.audit.check import check_answer
from skribbl.audit.plan import Plan, has_consent, plan_audit, remember_consent
from skribbl.audit.question import next_question
from skribbl.audit.run import run_audit, summary
from skribbl.cli.options import agent_option, find_transcript, session_argument
from skribbl.cli.output import confirmed, print_notices
from skribbl.config import Config, Via
from skribbl.errors import SkribblError, naming_errors
from skribbl.session.audits import Audit, save_audit
from skribbl.session.settings import load_config
from skribbl.text import detect_encoding

NOTHING_NEW = "nothing new to audit"


@click.command()
@session_argument
@click.option("--at", type=click.IntRange(min=1), metavar="LINE", help="Audit up to this line of the transcript.")
@click.option("--via", type=click.Choice(get_args(Via)), help="Who is asked; by default the session's own agent.")
@click.option("--yes", is_flag=True, help="Send it without asking, this once.")
@click.option("--print-prompt", is_flag=True, help="Print the prompt, to give to a model yourself.")
@click.option("--answer", type=click.Path(path_type=Path), metavar="FILE", help="Check and store that model's answer.")
@agent_option
def audit(
    session: str | None,
    at: int | None,
    via: Via | None,
    yes: bool,
    print_prompt: bool,
    answer: Path | None,
    agent: str | None,
) -> None:
    """Have a fresh model read the session. Its answer is checked against the transcript.

    The first time, it says what will be sent, to whom and at about what cost, and asks.

    \b
    Examples:
      skribbl audit
      skribbl audit --via codex --yes
      skribbl audit --print-prompt > prompt.txt
      skribbl audit --answer answer.json
    """
    if len([option for option in (via, print_prompt, answer) if option]) > 1:
        raise click.UsageError("give only one of --via, --print-prompt and --answer")
    config = load_config()
    if via:
        config = replace(config, audit=replace(config.audit, via=via))
    transcript = find_transcript(session, agent, config)
    if print_prompt or answer:
        _by_hand(transcript, config, at, answer)
        return
    plan = plan_audit(transcript, config, at)
    if not plan:
        print_notices([NOTHING_NEW])
        return
    if not (yes or has_consent(plan.auditor)):
        _ask_consent(plan)
    for part in run_audit(plan, lambda progress: print_notices([progress])):
        _print_audit(part)


def _by_hand(transcript: Transcript, config: Config, at: int | None, answer: Path | None) -> None:
    question = next_question(transcript, config, at)
    if not question:
        print_notices([NOTHING_NEW])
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


def _ask_consent(plan: Plan) -> None:
    for label, text in plan.terms:
        click.echo(f"{label:<6}{text}", err=True)
    if not (sys.stdin and sys.stdin.isatty()):
        raise SkribblError("nothing was sent, since there is no terminal to ask in; --yes sends it without asking")
    if not confirmed("Send it, and do not ask again for this recipient?"):
        raise SkribblError("nothing was sent; --print-prompt shows what would be")
    remember_consent(plan.auditor)


def _print_audit(audit: Audit) -> None:
    for episode in audit.episodes:
        click.echo(f"L{episode.evident.line} {episode.signal}{'' if episode.sure else ' (a note)'}: {episode.message}")
    for opinion in audit.opinions:
        if opinion.healthy:
            click.echo(f"Healthy work, though the ledger flagged it: {opinion.why}")
    click.echo(summary([audit]))
    for why in dict.fromkeys(audit.dropped):
        click.echo(f"  {audit.dropped.count(why)} × {why}")
