"""Finding, adding and removing the guard's entries in the text of a client's settings file.

The text is empty if there is no file, and ValueError is raised if it is malformed. `add` expects settings without the
guard. `remove` gives back the `original`, from before set-up, if nothing else has changed.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import Struct
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array

from skribbl.guard.clients.base import Client
from skribbl.guard.clients.commands import (
    IF_GONE,
    hook_handler,
    own_command,
    replaced_by,
    shell_line,
    status_line_handler,
)

STATUS_LINE = "status line"
TIMEOUT_SECONDS = 15
TABLE_START = re.compile(r"^(?=\[)", re.MULTILINE)

Settings = dict[str, Any]


class Installed(Struct, frozen=True):
    """What a settings file holds."""

    commands: dict[str, str]  # the guard's, by event or STATUS_LINE
    other_status_line: bool = False
    hooks_disabled: bool = False


class JsonFormat:
    """Claude Code and Codex: for each event, groups of commands."""

    empty = b"{}\n"

    def inspect(self, text: str) -> Installed:
        settings = load_json(text)
        commands = {
            event: own_command(handler)
            for event, groups in settings.get("hooks", {}).items()
            for group in groups
            for handler in group.get("hooks", ())
            if own_command(handler)
        }
        line = settings.get("statusLine")
        if own_command(line):
            commands[STATUS_LINE] = own_command(line)
        return Installed(commands, bool(line) and not own_command(line), settings.get("disableAllHooks") is True)

    def add(self, text: str, client: Client, program: Sequence[str], *, status_line: bool) -> str:
        settings = load_json(text)
        command = hook_handler(client.agent, [*program, "hook", client.agent])
        handler = {"type": "command", **command, "timeout": TIMEOUT_SECONDS}
        for event, hook in client.hooks.items():
            matcher = {"matcher": hook.matcher} if hook.matcher else {}
            settings.setdefault("hooks", {}).setdefault(event, []).append({**matcher, "hooks": [handler]})
        if status_line:
            settings["statusLine"] = status_line_handler([*program, "statusline"], settings.get("statusLine"))
        return dump_json(settings, like=text)

    def remove(self, text: str, original: str) -> str:
        settings, before = load_json(text), load_json(original)
        hooks = settings.get("hooks", {})
        for event, groups in list(hooks.items()):
            hooks[event] = [group for group in groups if not _remove_from_group(group)]
            if groups and not hooks[event] and before.get("hooks", {}).get(event) != []:
                del hooks[event]
        if not hooks and before.get("hooks") != {}:
            settings.pop("hooks", None)
        if own_command(settings.get("statusLine")):
            if replaced := replaced_by(settings["statusLine"]):
                settings["statusLine"] = replaced
            elif "statusLine" in before and IF_GONE not in settings["statusLine"]["command"]:
                # The first release, whose commands lack that ending, kept it only in the backup.
                settings["statusLine"] = before["statusLine"]
            else:
                del settings["statusLine"]
        return original if settings == before else dump_json(settings, like=text)


class TomlFormat:
    """Kimi Code: a `[[hooks]]` table for each event, which may have no other keys."""

    empty = b""

    def inspect(self, text: str) -> Installed:
        hooks = _load_toml(text).unwrap().get("hooks", ())
        return Installed({str(hook.get("event")): hook["command"] for hook in hooks if own_command(hook)})

    def add(self, text: str, client: Client, program: Sequence[str], *, status_line: bool) -> str:
        document, command = _load_toml(text), shell_line([*program, "hook", client.agent])
        entries = [{"event": event, "command": command, "timeout": TIMEOUT_SECONDS} for event in client.hooks]
        if isinstance(inline := document.get("hooks"), Array):  # `hooks = []` cannot be followed by `[[hooks]]`
            inline.extend(entries)
            return document.as_string()
        tables = ("\n" if text else "") + tomlkit.dumps({"hooks": entries})
        return text + (tables.replace("\n", "\r\n") if "\r\n" in text else tables)

    def remove(self, text: str, original: str) -> str:
        document = _load_toml("".join(map(_drop_if_ours, TABLE_START.split(text))))
        inline = document.get("hooks", [])
        for index in reversed(range(len(inline))):
            if own_command(inline[index]):
                del inline[index]
        stripped = document.as_string()
        return original if stripped.split() == original.split() else stripped


def format_of(path: Path) -> JsonFormat | TomlFormat:
    return TomlFormat() if path.suffix == ".toml" else JsonFormat()


def _remove_from_group(group: Settings) -> bool:
    """Take the guard's commands out of a group, and say whether they were all that it held."""
    if not any(map(own_command, group.get("hooks", ()))):
        return False
    group["hooks"] = [handler for handler in group["hooks"] if not own_command(handler)]
    return not group["hooks"]


def load_json(text: str) -> Settings:
    settings = json.loads(text, object_pairs_hook=_reject_duplicate_keys) if text.strip() else {}
    if not isinstance(settings, dict):
        raise ValueError("it does not hold a JSON object")
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict) or not all(map(_is_groups, hooks.values())):
        raise ValueError('"hooks" is not an object of lists of hook groups')
    return settings


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> Settings:
    """Writing the file again would lose all but the last value of a repeated key."""
    settings: Settings = {}
    for key, value in pairs:
        if key in settings:
            raise ValueError(f'the key "{key}" stands twice')
        settings[key] = value
    return settings


def _is_groups(groups: object) -> bool:
    return isinstance(groups, list) and all(
        isinstance(group, dict) and isinstance(group.get("hooks", []), list) for group in groups
    )


def dump_json(settings: Settings, like: str) -> str:
    indent = re.search(r"^[ \t]++(?=\")", like, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=like.isascii()) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in like else text


def _drop_if_ours(table: str) -> str:
    with suppress(ValueError):
        if table.startswith("[[hooks]]") and own_command(_load_toml(table).unwrap()["hooks"][0]):
            return comments_in(table)
    return table


def comments_in(table: str) -> str:
    """What is kept of a table that is removed: its comments describe what follows, and tomlkit would drop them."""
    return "".join(line for line in table.splitlines(keepends=True) if line.lstrip().startswith("#"))


def _load_toml(text: str) -> tomlkit.TOMLDocument:
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from None
    hooks = document.get("hooks", [])
    if not isinstance(hooks, list) or not all(isinstance(hook, dict) for hook in hooks):
        raise ValueError("hooks is not a list of tables")
    return document
