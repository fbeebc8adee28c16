"""`skribbl top`: the board of running sessions, on screen, as a table or as JSON."""

import sys
import time

import click

from skribbl.cli.options import agent_option, json_option, theme_option
from skribbl.cli.output import Column, has_terminal, print_json, print_notices, print_table
from skribbl.session.settings import load_config

COLUMNS = tuple(map(Column, ("Status", "Project", "Branch", "Fill", "Verdict", "Detail")))


@click.command()
@agent_option
@json_option
@theme_option
def top(agent: str | None, as_json: bool, theme: str | None) -> None:
    """Show every running session, with those that need you first.

    Without a terminal, it prints them once.

    \b
    Examples:
      skribbl top
      skribbl top --json | jq '.sessions[] | select(.status == "blocked")'
    """
    from skribbl.history.board.board import Board
    from skribbl.history.board.data import board_data, table_row
    from skribbl.history.report.data import redacted_data

    board = Board(load_config(), agent)
    if has_terminal() and not as_json:
        from skribbl.tui.app import run_app
        from skribbl.tui.board.screen import BoardScreen

        sys.exit(run_app(BoardScreen(board), board.config, theme))
    board.poll(time.time())
    board.close()
    print_notices(board.view.troubles)
    if as_json:
        board.add_up_spend(time.time())
        print_json(redacted_data(board_data(board.view)))
    elif board.view.sessions:
        print_table(COLUMNS, (redacted_data(table_row(snapshot)) for snapshot in board.view.sessions))
    else:
        print_notices(["no session is running"])
