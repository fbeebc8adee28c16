import json
import time

import click

from skribbl.cli.options import agent_option, find_transcript, json_option, session_argument
from skribbl.history.report_data import report_data
from skribbl.session.observing import take_snapshot
from skribbl.session.session import read_session
from skribbl.session.settings import load_config


@click.command()
@session_argument
@agent_option
@json_option
def report(session: str | None, agent: str | None, as_json: bool) -> None:
    """Print the analysis of a session."""
    config = load_config()
    snapshot = take_snapshot(read_session(find_transcript(session, agent, config), config), time.time())
    click.echo(json.dumps(report_data(snapshot), ensure_ascii=False, indent=2))
