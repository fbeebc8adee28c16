"""When to notify the user, and how: by the bell, the terminal, the desktop or their own command."""

import base64
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from subprocess import DEVNULL
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from skribbl.config import NotifyConfig
from skribbl.errors import reason
from skribbl.redact import redact
from skribbl.session.snapshot import LEVEL_WORDS, LEVELS, Level, Snapshot
from skribbl.text import clean, clip

if TYPE_CHECKING:  # the pane starts without the index
    from skribbl.history.sessions.session_list import SessionRow

BELL = "\a"
TIMEOUT_SECONDS = 20
APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")

NotificationKind = Literal["verdict", "waiting"]


class Notification(Struct, frozen=True):
    """Also what the user's command gets on stdin."""

    event: NotificationKind
    title: str
    message: str
    verdict: Level
    agent: str
    session_id: str
    project: str
    transcript: str
    schema: int = 1


class Sender:
    def __init__(self, config: NotifyConfig, write: Callable[[str], None], on_error: Callable[[str], None]) -> None:
        """`write` sends text to the terminal. `on_error` is called, on another thread, if a program fails."""
        self.config, self._write, self._on_error = config, write, on_error
        self._last_sent: float | None = None

    def is_ready(self, now: float) -> bool:
        """Whether the last notification was long enough ago."""
        return self._last_sent is None or not 0 <= now - self._last_sent < self.config.min_seconds

    def send(self, notice: Notification, now: float) -> None:
        self._last_sent = now
        method = self.config.method
        command = desktop_command(notice) if method == "desktop" else []
        if command:
            self._start(command, b"")
        elif method in ("desktop", "terminal"):
            self._write(terminal_sequence(notice) + BELL)
        elif method == "bell":
            self._write(BELL)
        if self.config.command:
            self._start(self.config.command, msgspec.json.encode(notice) + b"\n")

    def _start(self, command: Sequence[str], stdin: bytes) -> None:
        def run() -> None:
            try:
                subprocess.run(
                    command, input=stdin, stdout=DEVNULL, stderr=DEVNULL, timeout=TIMEOUT_SECONDS, check=True
                )
            except subprocess.CalledProcessError as error:
                self._on_error(f"{command[0]}: exited with {error.returncode}")
            except subprocess.TimeoutExpired:
                self._on_error(f"{command[0]}: stopped after {TIMEOUT_SECONDS} seconds")
            except (OSError, ValueError) as error:
                self._on_error(f"{command[0]}: {reason(error)}")

        threading.Thread(target=run, name="notify", daemon=True).start()


def terminal_sequence(notice: Notification) -> str:
    """The escape sequence with which this terminal raises a notification."""
    names = f"{os.environ.get('TERM', '')} {os.environ.get('TERM_PROGRAM', '')}".lower()
    if "kitty" in names or "KITTY_WINDOW_ID" in os.environ:
        title, body = (base64.b64encode(text.encode()).decode() for text in (notice.title, notice.message))
        sequence = f"\x1b]99;i=skribbl:d=0:e=1;{title}\a\x1b]99;i=skribbl:p=body:e=1;{body}\a"
    elif any(name in names for name in ("ghostty", "wezterm", "foot", "rxvt")):
        sequence = f"\x1b]777;notify;{notice.title.replace(';', ',')};{notice.message.replace(';', ',')}\a"
    else:
        sequence = f"\x1b]9;{notice.title}: {notice.message}\a"
    if "TMUX" in os.environ:
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return sequence


def desktop_command(notice: Notification) -> list[str]:
    """The text goes as arguments, never as part of a script. Empty if the system has no such program."""
    if sys.platform == "darwin":
        return ["osascript", *(part for line in APPLESCRIPT for part in ("-e", line)), notice.title, notice.message]
    body = notice.message.replace("&", "&amp;").replace("<", "&lt;")  # notification servers read it as markup
    return ["notify-send", "--app-name=skribbl", "--", notice.title, body] if shutil.which("notify-send") else []


class PaneNotifier:
    """Tells the user that the verdict has worsened, or that the agent waits for them."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._before: Snapshot | None = None
        self._known_level = 0  # the user has seen this level, or was notified of it
        self._waiting_pending = False

    def update(self, snapshot: Snapshot, now: float) -> None:
        """What comes too soon after the last notification is held back, and sent later if it still holds."""
        if snapshot.progress < 1:
            return
        before, self._before = self._before, snapshot
        level = LEVELS.index(snapshot.verdict.level)
        if not before or before.transcript != snapshot.transcript:
            self._known_level, self._waiting_pending = level, False
            return
        self._known_level = min(self._known_level, level)
        self._waiting_pending = snapshot.status == "waiting" and (self._waiting_pending or before.status == "working")
        worse = level > self._known_level
        if (worse or (self._waiting_pending and self._sender.config.when_waiting)) and self._sender.is_ready(now):
            self._known_level, self._waiting_pending = level, False
            self._sender.send(_about_snapshot("verdict" if worse else "waiting", snapshot), now)


class ListNotifier:
    """Notifies about the listed session that worsened last."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._pending: Notification | None = None

    def worsened(self, row: "SessionRow") -> Notification:
        self._pending = _about_row(row)
        return self._pending

    def send_if_due(self, now: float) -> None:
        """A notification that comes too soon after the last one is sent by a later call."""
        if self._pending and self._sender.is_ready(now):
            self._sender.send(self._pending, now)
            self._pending = None


def _about_snapshot(event: NotificationKind, snapshot: Snapshot) -> Notification:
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


def _about_row(row: "SessionRow") -> Notification:
    verdict = row.verdict or "healthy"
    return Notification(
        "verdict",
        title=_line(f"skribbl: {LEVEL_WORDS[verdict]} in {row.project_name or row.agent}"),
        message=_line(row.reason or ""),
        verdict=verdict,
        agent=row.agent,
        session_id=clean(row.id),
        project=row.project,
        transcript=clean(str(row.transcript)),
    )


def _line(text: str) -> str:
    return clip(redact(clean(text)), 200)
