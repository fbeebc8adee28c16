"""Hooks in a TOML file, as Kimi Code keeps them: a `[[hooks]]` table each. A key that it does not know breaks it."""

from collections.abc import Sequence

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array

from skribbl.agents.hooks.layout import TIMEOUT_SECONDS, Installed, Layout, program_in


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
        before, program = _load(original), next(map(program_in, self.inspect(text).commands.values()), [])
        if text == self.add(original, program, status_line=False):
            return original
        document = _load(text)
        hooks = document.get("hooks", [])
        for index in reversed(range(len(hooks))):
            if program_in(hooks[index].get("command")):
                del hooks[index]
        stripped = document.as_string()
        return original if stripped.split() == before.as_string().split() else stripped


def _load(text: str) -> tomlkit.TOMLDocument:
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from None
    hooks = document.get("hooks", [])
    if not isinstance(hooks, list) or not all(isinstance(hook, dict) for hook in hooks):
        raise ValueError("hooks is not a list of tables")
    return document
