"""Copying text with whichever clipboard program is installed."""

import subprocess
from contextlib import suppress
from subprocess import DEVNULL

TOOLS = (["pbcopy"], ["wl-copy"], ["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"])


def copy_with_tool(text: str) -> bool:
    """Returns whether a program took it."""
    for tool in TOOLS:
        with suppress(OSError, subprocess.SubprocessError):  # not installed, or no display
            subprocess.run(tool, input=text.encode(), stdout=DEVNULL, stderr=DEVNULL, timeout=2, check=True)
            return True
    return False
