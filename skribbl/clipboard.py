"""Copying text with whichever clipboard program is installed."""

import os
import subprocess
import sys
from contextlib import suppress
from subprocess import DEVNULL

TIMEOUT_SECONDS = 2
UNIX_TOOLS = (["wl-copy"], ["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"])


def copy_with_tool(text: str) -> bool:
    """Returns whether a program took it."""
    if sys.platform == "win32":
        return _copy_on_windows(text)
    data = text.encode("utf-8", "replace")
    # pbcopy reads by the locale, and as Mac Roman where there is none.
    if _run(["pbcopy"], data, LC_ALL="en_US.UTF-8") or any(_run(tool, data) for tool in UNIX_TOOLS):
        return True
    return "WSL_DISTRO_NAME" in os.environ and _copy_on_windows(text)


def _copy_on_windows(text: str) -> bool:
    """It takes anything but UTF-16 to be in the console's code page."""
    return _run(["clip.exe"], text.encode("utf-16-le", "replace"))


def _run(command: list[str], data: bytes, **variables: str) -> bool:
    with suppress(OSError, subprocess.SubprocessError):  # not installed, or no display
        environment = os.environ | variables
        subprocess.run(
            command, input=data, stdout=DEVNULL, stderr=DEVNULL, env=environment, timeout=TIMEOUT_SECONDS, check=True
        )
        return True
    return False
