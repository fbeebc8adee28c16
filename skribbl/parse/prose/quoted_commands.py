"""The shell commands that a text gives in backticks."""

import re

from skribbl.parse.prose.vocabulary import word_set
from skribbl.parse.shell.commands import parse_command

_CODE = re.compile(r"`([^`]+)`")


def quoted_commands(text: str) -> list[str]:
    return [code for code in _CODE.findall(text) if _is_command(code)]


def _is_command(code: str) -> bool:
    """A single word may be any name."""
    program, _, arguments = code.partition(" ")
    return bool(arguments) and (program in word_set("programs") or bool(parse_command(code).checks))
