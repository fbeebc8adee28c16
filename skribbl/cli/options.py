"""Arguments that several commands share."""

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


def find_transcript(session: str | None, agent: str | None, config: Config) -> Transcript:
    transcript = SessionLocator(config, agent).resolve(session, Path() if session else current_dir())
    if agent and transcript.agent != agent:
        raise SkribblError(f"{session}: is a session of {transcript.agent}, not of {agent}")
    return transcript
