"""Hooks in a TOML file, as Kimi Code keeps them: a `[[hooks]]` table each. A key that it does not know breaks it."""

import re
from collections.abc import Sequence
from contextlib import suppress

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array

from skribbl.guard.clients.layout import TIMEOUT_SECONDS, Installed, Layout, program_in

_TABLE_START = re.compile(r"^(?=\[)", re.MULTILINE)


class TomlLayout(Layout):
    def inspect(self, text: str) -> Installed:
        hooks = _load(text).unwrap().get("hooks", ())
        return Installed({str(hook.get("event")): hook["command"] for hook in hooks if program_in(hook.get("command"))})

    def add(self, text: str, program: Sequence[str], *, status_line: bool) -> str:
        document, command = _load(text), self.hook_command(program)
        entries = [{"event": event, "command": command, "timeout": TIMEOUT_SECONDS} for event in self.dialect.hooks]
        if isinstance(inline := document.get("hooks"), Array):  # `hooks = []` cannot be followed by `[[hooks]]`
            inline.extend(entries)
            return document.as_string()
        tables = ("\n" if text else "") + tomlkit.dumps({"hooks": entries})
        return text + (tables.replace("\n", "\r\n") if "\r\n" in text else tables)

    def remove(self, text: str, original: str) -> str:
        document = _load("".join(map(_unless_ours, _TABLE_START.split(text))))
        inline = document.get("hooks", [])
        for index in reversed(range(len(inline))):
            if program_in(inline[index].get("command")):
                del inline[index]
        stripped = document.as_string()
        return original if stripped.split() == original.split() else stripped


def _unless_ours(table: str) -> str:
    """Of a table of the guard's only the comments stay. They are about what follows, and tomlkit would drop them."""
    with suppress(ValueError):
        if table.startswith("[[hooks]]") and program_in(_load(table).unwrap()["hooks"][0].get("command")):
            return "".join(line for line in table.splitlines(keepends=True) if line.lstrip().startswith("#"))
    return table


def _load(text: str) -> tomlkit.TOMLDocument:
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from None
    hooks = document.get("hooks", [])
    if not isinstance(hooks, list) or not all(isinstance(hook, dict) for hook in hooks):
        raise ValueError("hooks is not a list of tables")
    return document
