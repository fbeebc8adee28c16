"""How the user is notified: by the bell, the terminal, the desktop or their own command."""

import base64
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from subprocess import DEVNULL

import msgspec
from msgspec import Struct

from skribbl.config import NotifyConfig
from skribbl.errors import reason
from skribbl.redact import excerpt
from skribbl.session.alerts import Alert, AlertKind, Alerts
from skribbl.session.snapshot import Level, Snapshot
from skribbl.text import clean

BELL = "\a"
TIMEOUT_SECONDS = 20
APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")


class Notification(Struct, frozen=True):
    """Also what the user's command gets on stdin."""

    event: AlertKind
    title: str
    message: str
    verdict: Level
    agent: str
    session_id: str
    project: str
    transcript: str
    schema: int = 1


class Notifier:
    def __init__(
        self, config: NotifyConfig, now: float, write: Callable[[str], None], on_error: Callable[[str], None]
    ) -> None:
        """`write` sends text to the terminal. `on_error` is called, on another thread, if a program fails."""
        self.config, self._write, self._on_error = config, write, on_error
        self._alerts = Alerts(config, now)

    def update(self, snapshot: Snapshot, now: float) -> None:
        """Tell the user what is new in this session. Call it also as time passes, for what was held back."""
        if self.config.method == "off" and not self.config.command:
            return  # and claim nothing that another window would tell
        if alert := self._alerts.take(snapshot, now):
            self._send(_notification(alert, snapshot))

    def _send(self, notice: Notification) -> None:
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


def _notification(alert: Alert, snapshot: Snapshot) -> Notification:
    return Notification(
        alert.kind,
        title=excerpt(f"skribbl: {alert.headline} in {snapshot.project_name or snapshot.agent_title}", 200),
        message=excerpt(alert.message, 200),
        verdict=snapshot.verdict.level,
        agent=snapshot.transcript.agent,
        session_id=snapshot.session_id,
        project=snapshot.project,
        transcript=clean(str(snapshot.transcript)),
    )
