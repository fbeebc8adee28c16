import base64
import json
import queue
import sys
import threading

import pytest

from skribbl.config import NotifyConfig
from skribbl.tui.notifications import BELL, Notification, Notifier, desktop_command, terminal_sequence
from tests.story import START, Story

NOTE = Notification("verdict", "skribbl: hand off", "a; <b> & c", "handoff", "claude-code", "1", "/shop", "/t.jsonl")


@pytest.fixture
def update():
    """Shows a notifier a session that is blocked on a command, and gives what it wrote."""

    def update(pending="make", complain=pytest.fail, **config):
        written, story = [], Story().user("Fix the cart").begins("Bash", command=pending).client("waiting")
        Notifier(NotifyConfig(**config), START, written.append, complain).update(story.snapshot(), story.time)
        for thread in (thread for thread in threading.enumerate() if thread.name == "notify"):
            thread.join()
        return written

    return update


def test_it_rings_unless_it_is_off(update):
    assert update(method="off") == []
    assert update() == [BELL]


def test_a_message_cannot_break_out_of_the_sequence_or_leak_a_secret(update):
    [text] = update("x\a\x1b]0;title\a\nAPI_KEY=sk-ant-api03-abcdefghijklmnopqrstuv", method="terminal")
    assert text == "\x1b]9;skribbl: blocked in shop: Needs permission: x API_KEY=[redacted]\a\a"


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
    assert update(method="desktop")[0].startswith("\x1b]9;")


def test_the_user_s_command_gets_json(update, tmp_path):
    script = "import sys, pathlib; pathlib.Path(sys.argv[1]).write_text(sys.stdin.read())"
    update(method="off", command=(sys.executable, "-c", script, str(tmp_path / "got")))
    got = json.loads((tmp_path / "got").read_text())
    assert (got["schema"], got["event"], got["verdict"], got["message"]) == (
        1,
        "blocked",
        "healthy",
        "Needs permission: make",
    )


@pytest.mark.parametrize(
    ("command", "cause"), [(("no-such-program",), "no-such-program: "), ((sys.executable, "-c", "exit(3)"), "with 3")]
)
def test_a_command_that_fails_is_reported(update, command, cause):
    complaints = queue.SimpleQueue()
    update(command=command, complain=complaints.put)
    assert cause in complaints.get_nowait()
