"""Telling the person that the verdict has worsened, or that the agent waits for them."""

import base64
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from skribbl.config import NotifyConfig
from skribbl.errors import reason
from skribbl.redact import redact
from skribbl.session.snapshot import LEVEL_WORDS, LEVELS, Level, Snapshot
from skribbl.text import clean, clip

BELL = "\a"
TIMEOUT_SECONDS = 20
APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")

Occasion = Literal["verdict", "waiting"]


class Notification(Struct, frozen=True):
    """Also what the user's command gets on stdin."""

    event: Occasion
    title: str
    message: str
    verdict: Level
    agent: str
    session_id: str
    project: str
    transcript: str
    schema: int = 1


class Notifier:
    def __init__(self, config: NotifyConfig, write: Callable[[str], None], complain: Callable[[str], None]) -> None:
        """`write` sends text to the terminal. `complain` hears, on another thread, why a program failed."""
        self._config, self._write, self._complain = config, write, complain
        self._before: Snapshot | None = None
        self._known_level = 0  # the person has seen or been told of this much
        self._owes_waiting = False
        self._last_sent: float | None = None

    def see(self, snapshot: Snapshot, now: float) -> None:
        """What comes too soon after the last notification is held back, and sent later if it still holds."""
        if snapshot.progress < 1:
            return
        before, self._before = self._before, snapshot
        level = LEVELS.index(snapshot.verdict.level)
        if not before or before.transcript != snapshot.transcript:
            self._known_level, self._owes_waiting = level, False
            return
        self._known_level = min(self._known_level, level)
        self._owes_waiting = snapshot.status == "waiting" and (self._owes_waiting or before.status == "working")
        worse = level > self._known_level
        too_soon = self._last_sent is not None and 0 <= now - self._last_sent < self._config.min_seconds
        if (worse or (self._owes_waiting and self._config.when_waiting)) and not too_soon:
            self._known_level, self._owes_waiting, self._last_sent = level, False, now
            self._send(_describe("verdict" if worse else "waiting", snapshot))

    def _send(self, note: Notification) -> None:
        method = self._config.method
        if method == "desktop" and (command := desktop_command(note)):
            self._start(command, b"")
        elif method in ("desktop", "terminal"):
            self._write(terminal_sequence(note) + BELL)
        elif method == "bell":
            self._write(BELL)
        if self._config.command:
            self._start(self._config.command, msgspec.json.encode(note) + b"\n")

    def _start(self, command: Sequence[str], given: bytes) -> None:
        def run() -> None:
            try:
                quiet = subprocess.DEVNULL
                subprocess.run(command, input=given, stdout=quiet, stderr=quiet, timeout=TIMEOUT_SECONDS, check=True)
            except subprocess.CalledProcessError as error:
                self._complain(f"{command[0]}: exited with {error.returncode}")
            except subprocess.TimeoutExpired:
                self._complain(f"{command[0]}: stopped after {TIMEOUT_SECONDS} seconds")
            except (OSError, ValueError) as error:
                self._complain(f"{command[0]}: {reason(error)}")

        threading.Thread(target=run, name="notify", daemon=True).start()


def _describe(event: Occasion, snapshot: Snapshot) -> Notification:
    worsened = event == "verdict"
    headline = LEVEL_WORDS[snapshot.verdict.level] if worsened else "waiting for you"
    return Notification(
        event,
        title=_line(f"skribbl: {headline} in {snapshot.project_name or snapshot.agent_title}"),
        message=_line(snapshot.verdict.reason if worsened else f"{snapshot.agent_title} has finished its turn."),
        verdict=snapshot.verdict.level,
        agent=snapshot.transcript.agent,
        session_id=snapshot.session_id,
        project=snapshot.project,
        transcript=clean(str(snapshot.transcript)),
    )


def _line(text: str) -> str:
    return clip(redact(clean(text)), 200)


def terminal_sequence(note: Notification) -> str:
    """The escape sequence with which this terminal raises a notification."""
    names = f"{os.environ.get('TERM', '')} {os.environ.get('TERM_PROGRAM', '')}".lower()
    if "kitty" in names or "KITTY_WINDOW_ID" in os.environ:
        title, body = (base64.b64encode(text.encode()).decode() for text in (note.title, note.message))
        sequence = f"\x1b]99;i=skribbl:d=0:e=1;{title}\a\x1b]99;i=skribbl:p=body:e=1;{body}\a"
    elif any(name in names for name in ("ghostty", "wezterm", "foot", "rxvt")):
        sequence = f"\x1b]777;notify;{note.title.replace(';', ',')};{note.message.replace(';', ',')}\a"
    else:
        sequence = f"\x1b]9;{note.title}: {note.message}\a"
    if "TMUX" in os.environ:
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return sequence


def desktop_command(note: Notification) -> list[str]:
    """The text goes as arguments, never as part of a script. Empty if the system has no such program."""
    if sys.platform == "darwin":
        return ["osascript", *(part for line in APPLESCRIPT for part in ("-e", line)), note.title, note.message]
    body = note.message.replace("&", "&amp;").replace("<", "&lt;")  # notification servers read it as markup
    return ["notify-send", "--app-name=skribbl", "--", note.title, body] if shutil.which("notify-send") else []
