"""Copying text, by every route there is: a terminal never confirms that it took OSC 52."""

import shutil
import subprocess
from contextlib import suppress
from typing import Any

from textual.app import App

TOOLS = (("pbcopy",), ("wl-copy",), ("xclip", "-selection", "clipboard"), ("xsel", "--clipboard", "--input"))


def copy(app: App[Any], text: str) -> None:
    app.copy_to_clipboard(text)
    app.run_worker(lambda: _copy_with_a_tool(text), thread=True)


def _copy_with_a_tool(text: str) -> None:
    for tool in (tool for tool in TOOLS if shutil.which(tool[0])):
        with suppress(OSError, subprocess.SubprocessError):
            quiet = subprocess.DEVNULL
            subprocess.run(tool, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2, check=True)
            return
