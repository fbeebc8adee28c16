"""Arguments that several commands share."""

from datetime import date, timedelta
from pathlib import Path

import click

from skribbl.agents.base import Transcript
from skribbl.agents.locator import SessionLocator
from skribbl.agents.registry import AGENT_NAMES
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.storage import current_dir

session_argument = click.argument("session", required=False, type=click.Path(readable=False))
agent_option = click.option(
    "--agent", type=click.Choice(AGENT_NAMES), metavar="NAME", help="Only this agent's sessions."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print data instead of text.")
theme_option = click.option("--theme", metavar="NAME", help="dark, light, high-contrast, terminal, or one of yours.")


def parse_day(context: click.Context, parameter: click.Parameter, text: str | None) -> date | None:
    try:
        if text and text.endswith("d") and text[:-1].isdigit():
            return date.today() - timedelta(days=int(text[:-1]))
        return None if text is None else date.fromisoformat(text)
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is neither a date like 2026-03-01 nor a number of days like 7d") from None


def find_transcript(session: str | None, agent: str | None, config: Config) -> Transcript:
    transcript = SessionLocator(config, agent).resolve(session, Path() if session else current_dir())
    if agent and transcript.agent != agent:
        raise SkribblError(f"{session}: is a session of {transcript.agent}, not of {agent}")
    return transcript
