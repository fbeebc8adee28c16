import base64
import json
import queue
import sys
import threading

import pytest
from msgspec.structs import replace

from skribbl.config import NotifyConfig
from skribbl.session.snapshot import Verdict
from skribbl.tui.notifications import BELL, Notification, PaneNotifier, Sender, desktop_command, terminal_sequence
from tests.story import Story

NOTE = Notification("verdict", "skribbl: hand off", "a; <b> & c", "handoff", "claude-code", "1", "/shop", "/t.jsonl")


@pytest.fixture
def update():
    """Shows a notifier one state after another, each as (time, level, status), and gives what it wrote and when."""
    base = Story().user("Fix the cart").says("Done.").snapshot()

    def update(*states, reason="why", complain=pytest.fail, **config):
        written, now = [], 0
        notifier = PaneNotifier(Sender(NotifyConfig(**config), lambda text: written.append((now, text)), complain))
        for now, level, status, *changes in states:
            notifier.update(replace(base, verdict=Verdict(level, reason), status=status, **dict(changes)), now)
        for thread in (thread for thread in threading.enumerate() if thread.name == "notify"):
            thread.join()
        return written

    return update


WORSENS = ((0, "healthy", "working"), (1, "handoff", "working"))


def test_it_rings_once_when_the_verdict_worsens(update):
    assert update(*WORSENS, (99, "handoff", "working"), (200, "look", "working")) == [(1, BELL)]


def test_the_state_in_which_a_session_is_found_is_no_news(update):
    loading = (0, "healthy", "working", ("progress", 0.5))
    another = (99, "handoff", "working", ("transcript", Story(session_id="other").transcript()))
    assert update(loading, (1, "look", "working"), another) == []


def test_what_comes_too_soon_is_sent_later_if_it_still_holds(update):
    early = ((0, "healthy", "working"), (1, "look", "working"), (5, "handoff", "working"))
    assert update(*early, (40, "handoff", "working")) == [(1, BELL), (40, BELL)]
    assert update(*early, (40, "look", "working")) == [(1, BELL)]


def test_waiting_is_told_only_if_asked_for(update):
    states = ((0, "healthy", "working"), (1, "healthy", "waiting"), (99, "healthy", "waiting"))
    assert update(*states) == []
    assert update(*states, when_waiting=True) == [(1, BELL)]


def test_off_is_silent(update):
    assert update(*WORSENS, method="off") == []


def test_a_reason_cannot_break_out_of_the_sequence_or_leak_a_secret(update):
    [(_, text)] = update(
        *WORSENS, method="terminal", reason="x\a\x1b]0;title\a\nAPI_KEY=sk-ant-api03-abcdefghijklmnopqrstuv"
    )
    assert text == "\x1b]9;skribbl: hand off in shop: x API_KEY=[redacted]\a\a"


def test_each_terminal_gets_its_own_sequence(monkeypatch):
    monkeypatch.setenv("TERM_PROGRAM", "ghostty")
    assert terminal_sequence(NOTE) == "\x1b]777;notify;skribbl: hand off;a, <b> & c\a"
    monkeypatch.setenv("TERM", "xterm-kitty")
    assert terminal_sequence(NOTE).endswith(f"p=body:e=1;{base64.b64encode(NOTE.message.encode()).decode()}\a")
    monkeypatch.setenv("TMUX", "1")
    assert terminal_sequence(NOTE).startswith("\x1bPtmux;\x1b\x1b]99;")


def test_desktop_programs_get_the_text_as_arguments(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(sys, "platform", "linux")
    assert desktop_command(NOTE)[-3:] == ["--", NOTE.title, "a; &lt;b> &amp; c"]
    monkeypatch.setattr(sys, "platform", "darwin")
    assert desktop_command(NOTE)[-2:] == [NOTE.title, NOTE.message]


def test_with_no_desktop_the_terminal_is_told(update, monkeypatch):
    monkeypatch.setattr("skribbl.tui.notifications.desktop_command", lambda note: [])
    assert update(*WORSENS, method="desktop")[0][1].startswith("\x1b]9;")


def test_the_user_s_command_gets_json(update, tmp_path):
    script = "import sys, pathlib; pathlib.Path(sys.argv[1]).write_text(sys.stdin.read())"
    update(*WORSENS, method="off", command=(sys.executable, "-c", script, str(tmp_path / "got")))
    got = json.loads((tmp_path / "got").read_text())
    assert (got["schema"], got["event"], got["verdict"], got["message"]) == (1, "verdict", "handoff", "why")


@pytest.mark.parametrize(
    ("command", "cause"), [(("no-such-program",), "no-such-program: "), ((sys.executable, "-c", "exit(3)"), "with 3")]
)
def test_a_command_that_fails_is_reported(update, command, cause):
    complaints = queue.SimpleQueue()
    update(*WORSENS, command=command, complain=complaints.put)
    assert cause in complaints.get_nowait()
