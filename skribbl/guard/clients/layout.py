"""How the guard is written into an agent's settings, and known again there."""

import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import PurePath

from msgspec import Struct

from skribbl.guard.clients.base import Dialect

STATUS_LINE = "status line"
TIMEOUT_SECONDS = 15
AS_MODULE = ["-P", "-m", "skribbl"]  # -P: a folder named skribbl in the project is not the program


class Installed(Struct, frozen=True):
    """What a settings file holds."""

    commands: dict[str, str]  # the guard's, by event or STATUS_LINE
    other_status_line: bool = False
    hooks_disabled: bool = False


class Layout(ABC):
    """Each method takes a file's text, which is empty if there is no file, and raises ValueError if it is broken."""

    def __init__(self, dialect: Dialect, *, has_status_line: bool = False) -> None:
        self.dialect = dialect
        self.has_status_line = has_status_line

    @abstractmethod
    def inspect(self, text: str) -> Installed: ...

    @abstractmethod
    def add(self, text: str, program: Sequence[str], *, status_line: bool) -> str:
        """Put the guard into settings that do not have it."""

    @abstractmethod
    def remove(self, text: str, original: str) -> str:
        """Take the guard out. If nothing else has changed since the `original`, that is the result."""

    def hook_command(self, program: Sequence[str]) -> str:
        return command_line([*program, "hook", self.dialect.agent])


def command_line(words: Sequence[str]) -> str:
    if os.name == "nt":  # double quotes and forward slashes suit both Git Bash and cmd
        return " ".join(f'"{word}"' if " " in word else word for word in words).replace("\\", "/")
    return shlex.join(words)


def program_in(command: object) -> list[str]:
    """The words that start skribbl, if the command is one of the guard's. A user's script around it is not."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return []
    program = words[:-1] if words[-1:] == ["statusline"] else words[:-2] if words[-2:-1] == ["hook"] else []
    is_script = len(program) == 1 and PurePath(program[0]).name.lower() in ("skribbl", "skribbl.exe")
    return program if is_script or program[1:] == AS_MODULE else []
