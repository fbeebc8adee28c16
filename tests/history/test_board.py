"""Which sessions are on the board, in which order, and what stands above them."""

import json
import os
import time

import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from skribbl.config import Config
from skribbl.history.board.board import Board
from tests.story import START, Story


def session(home, name, folder=None, start=START):
    return Story(home / (folder or name), name, start).user(f"Work on {name}")


def viewed(*stories, now=START + 300):
    for story in stories:
        story.save()
    board = Board(Config())
    board.poll(now)
    board.add_up_spend(now)
    return board.view


def names(view):
    return [snapshot.session_id for snapshot in view.sessions]


def test_those_that_need_the_user_come_first_and_closed_ones_are_left_out(home):
    view = viewed(
        session(home, "forgotten", start=START - 90_000).says("Done.").client("idle"),
        session(home, "working").edit().client("busy"),
        session(home, "finished").says("Done.").client("idle"),
        session(home, "failed").api_error("Overloaded").client("idle"),
        session(home, "blocked").begins("Bash", command="make").client("waiting"),
        session(home, "crashed").begins("Bash", command="make").client("waiting", pid=2**22 + 1),
        session(home, "closed").says("Done."),
    )
    assert names(view) == ["blocked", "failed", "finished", "working", "forgotten"]


def test_with_no_client_to_see_a_finished_session_leaves_sooner_than_a_silent_one(home):
    stories = session(home, "finished").says("Done."), session(home, "silent").begins("Bash", command="make")
    for story in stories:
        os.utime(story.save(), (story.time, story.time))
    assert names(viewed(now=START + 300)) == ["finished", "silent"]
    assert names(viewed(now=START + 1200)) == ["silent"]
    assert names(viewed(now=START + 4000)) == []


def test_a_session_comes_and_goes_without_waiting_for_the_next_search(home):
    session(home, "first").client("busy").save()
    board = Board(Config())
    for _ in range(2):
        board.poll(START)
    session(home, "second").client("waiting").save()
    board.poll(START)
    assert names(board.view) == ["second", "first"]
    (home / ".claude/sessions/first.json").unlink()
    os.utime(home / ".claude/sessions", (1, 1))  # two changes may come within one tick of the file system's clock
    board.poll(START)
    assert names(board.view) == ["second"]


def test_today_counts_closed_sessions_and_no_earlier_day(home):
    today, closed = session(home, "open").edit().client("busy"), session(home, "closed").edit()
    view = viewed(today, closed, session(home, "yesterday", start=START - 86_400).edit())
    assert view.today.total.cost / 1e9 == pytest.approx(2 * today.snapshot().spend.dollars)
    assert view.today.by_period[14 * 4] == view.today.total.cost


def test_two_agents_that_change_one_checkout_are_named(home):
    for checkout in ("shop", "shop/worktrees/other"):
        (home / checkout / ".git").mkdir(parents=True)
    view = viewed(
        session(home, "top", "shop").edit("src/cart.py").edit("tax.py"),
        session(home, "below", "shop/src").edit("cart.py"),
        session(home, "reader", "shop").read(),
        session(home, "apart", "shop").edit("worktrees/other/src/cart.py"),
        session(home, "earlier", "shop", START - 3000).edit("tax.py"),
    )
    [shared] = view.shared
    assert (shared.folder, shared.session_ids) == (str(home / "shop"), ("below", "top"))
    assert shared.files == (os.path.normpath("src/cart.py"),)


def test_the_command_prints_data_or_a_table_without_secrets(home):
    secret = "ghp_" + "a1B2" * 9
    assert CliRunner().invoke(cli, ["top"]).stderr == "skribbl: no session is running\n"
    story = session(home, "shop", start=time.time() - 60).begins("Bash", command=f"deploy {secret}")
    story.client("waiting", tmux="work:@1.%3").save()
    printed, table = (CliRunner().invoke(cli, arguments).stdout for arguments in (["top", "--json"], ["top"]))
    [row] = json.loads(printed)["sessions"]
    assert (row["session_id"], row["status"], row["tmux_pane"]) == ("shop", "blocked", "work:@1.%3")
    assert table.splitlines()[1].split()[:2] == ["blocked", "shop"]
    assert "deploy" in row["detail"]
    assert secret not in printed + table
