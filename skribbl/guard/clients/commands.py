"""The commands that set-up puts into a client's settings, and how to recognise them there."""

import json
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any

AS_MODULE = ["-P", "-m", "skribbl"]  # -P: a folder named skribbl in the project is not the program
IF_GONE = " 2>/dev/null || true"  # a hook that outlives skribbl, or its Python, stays silent
REPLACES = " # replaces "  # a comment with the user's own status line, which thus moves with the file

Handler = dict[str, Any]


def shell_line(words: Sequence[str]) -> str:
    return _windows_line(words) if sys.platform == "win32" else shlex.join(words) + IF_GONE


def hook_handler(agent: str, words: Sequence[str]) -> Handler:
    """On Windows the shell may be PowerShell, which takes a quoted path for a string and not for a program."""
    if sys.platform != "win32":
        return {"command": shell_line(words)}
    if agent == "claude-code":
        return {"command": words[0], "args": list(words[1:])}
    program = re.sub("['‘’]", r"\g<0>\g<0>", words[0])
    call = " ".join([f"& '{program}'", *words[1:]])
    return {"command": shell_line(words), "commandWindows": f"try {{ {call} 2>$null }} catch {{}}; exit 0"}


def status_line_handler(words: Sequence[str], replaced: object) -> Handler:
    comment = REPLACES + json.dumps(replaced) if replaced else ""
    return {"type": "command", "command": shell_line(words) + comment}


def replaced_by(handler: Handler) -> object:
    with suppress(ValueError):
        return json.loads(handler["command"].partition(REPLACES)[2])
    return None


def own_command(handler: object) -> str:
    """The handler's command on one line, if it is the guard's."""
    if not (isinstance(handler, dict) and isinstance(handler.get("command"), str)):
        return ""
    command: str = handler["command"].partition(REPLACES)[0]
    if isinstance(handler.get("args"), list):
        command = _windows_line([command, *map(str, handler["args"])])
    return command if program_in(command) else ""


def program_in(command: str) -> list[str]:
    """The words that start skribbl, if the command is one of the guard's. A user's script around it is not."""
    command = command.removesuffix(IF_GONE)
    try:
        words = shlex.split(command)
    except ValueError:  # on Windows, the first release did not quote a path with an apostrophe
        words = command.split()
    if words[-1:] == ["statusline"]:
        program = words[:-1]
    elif words[-2:-1] == ["hook"]:
        program = words[:-2]
    else:
        return []
    is_script = len(program) == 1 and PureWindowsPath(program[0]).name.lower() in ("skribbl", "skribbl.exe")
    return program if is_script or program[1:] == AS_MODULE else []


def _windows_line(words: Sequence[str]) -> str:
    """Double quotes and forward slashes suit both Git Bash and cmd."""
    slashed = [word.replace("\\", "/") for word in words]
    return " ".join(word if re.fullmatch(r"[\w/:.-]+", word) else f'"{word}"' for word in slashed)
