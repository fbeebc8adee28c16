"""Sending a notification: by the bell, the terminal, the desktop or the user's own command."""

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
from skribbl.session.snapshot import Level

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


class Sender:
    def __init__(self, config: NotifyConfig, write: Callable[[str], None], complain: Callable[[str], None]) -> None:
        """`write` sends text to the terminal. `complain` hears, on another thread, why a program failed."""
        self.config, self._write, self._complain = config, write, complain
        self._last_sent: float | None = None

    def is_ready(self, now: float) -> bool:
        """Whether the last notification was long enough ago."""
        return self._last_sent is None or not 0 <= now - self._last_sent < self.config.min_seconds

    def send(self, note: Notification, now: float) -> None:
        self._last_sent = now
        method = self.config.method
        if method == "desktop" and (command := desktop_command(note)):
            self._start(command, b"")
        elif method in ("desktop", "terminal"):
            self._write(terminal_sequence(note) + BELL)
        elif method == "bell":
            self._write(BELL)
        if self.config.command:
            self._start(self.config.command, msgspec.json.encode(note) + b"\n")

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
