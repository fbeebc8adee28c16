import time

import pytest

from skribbl.config import Config
from skribbl.history.window.breakdown import measure_window
from skribbl.session.follower import Follower
from skribbl.tui.app import SkribblApp
from skribbl.tui.demo.board import DemoBoardScreen
from skribbl.tui.demo.player import STEP_SECONDS, DemoScreen, Player
from skribbl.tui.live.screen import LiveScreen
from tests.cli.history import run
from tests.story import START
from tests.tui.live.driving import shows, text, until


def follow(player):
    follower = Follower(Config(), player.project, player.clock(), named=str(player.transcript))
    follower.read(player.clock())
    return follower


def test_the_demo_starts_healthy_warns_early_and_ends_in_a_false_claim(home):
    player = Player(home)
    follower = follow(player)
    levels = [follower.view.snapshot.verdict.level]
    while player.advance():
        follower.read(player.clock())
        levels.append(follower.view.snapshot.verdict.level)
    assert list(dict.fromkeys(levels)) == ["healthy", "look", "handoff"]
    assert levels.index("look") * STEP_SECONDS < 12
    assert {"error-loop", "false-claim"} <= {view.finding.signal for view in follower.view.snapshot.findings}


def test_the_demo_s_note_finds_the_edited_files_on_disk(home):
    player = Player(home / ".claude")
    while player.advance():
        pass
    note = run("handoff", "--stdout", player.transcript).stdout
    assert "shop/cart.py" in note
    assert "On disk now" not in note


def test_the_demo_s_window_is_full_of_what_its_transcript_shows(home):
    player = Player(home)
    while player.advance():
        pass
    window = measure_window(follow(player).view.snapshot.transcript, Config())
    assert [part.name for part in window.parts[:3]] == ["reads", "commands", "setup"]
    assert {"changed", "reread", "failed"} <= {part.name for part in window.stale_parts}


async def test_the_demo_plays_through_the_pane_and_keeps_its_note_to_itself(home, monkeypatch):
    monkeypatch.setattr("skribbl.tui.demo.player.STEP_SECONDS", 0.01)
    player = Player(home)
    monkeypatch.chdir(player.project)
    async with SkribblApp(Config(), DemoScreen(player, Config())).run_test(size=(60, 30)) as pilot:
        await shows(pilot, "Said “All tests pass")
        await pilot.press("h")
        assert "Never edit the files in tests/" in (player.project / "NOTES.md").read_text()


@pytest.mark.parametrize("keys", ["a", "hs"])
@pytest.mark.parametrize("screen", [DemoScreen, DemoBoardScreen])
async def test_no_key_of_the_demo_reaches_a_client(home, monkeypatch, screen, keys):
    reached = []
    monkeypatch.setattr("skribbl.tui.handoff_screen.prepare_launch", lambda *given: reached.append(given))
    monkeypatch.setattr("skribbl.audit.plan.plan_audit", lambda *given: reached.append(given))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home))  # the board sets it, and this puts it back
    player = Player(home)
    monkeypatch.chdir(player.project)
    async with SkribblApp(Config(), screen(player, Config())).run_test(size=(90, 30), notifications=True) as pilot:
        if screen is DemoBoardScreen:
            await shows(pilot, " today")
            await pilot.press("enter")
        await shows(pilot, "Signals")
        for key in keys:
            await until(lambda: "reading" not in text(pilot))
            await pilot.press(key)
        await shows(pilot, "Outside the demo")
    assert not reached


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the pictures are in UTC")
@pytest.mark.parametrize("size", [(40, 20), (60, 30), (160, 50)], ids=lambda size: f"{size[0]}x{size[1]}")
def test_the_look_of_the_pane(snap_compare, home, size):
    time.tzset()
    player = Player(home, START)
    while player.advance():
        pass
    assert snap_compare(SkribblApp(Config(), LiveScreen(follow(player), player.clock)), terminal_size=size)
