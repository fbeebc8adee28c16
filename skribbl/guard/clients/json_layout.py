"""Hooks in a JSON file, as Claude Code and Codex keep them: for each event, groups of commands."""

import json
import re
from collections.abc import Sequence
from typing import Any

from skribbl.guard.clients.layout import STATUS_LINE, TIMEOUT_SECONDS, Installed, Layout, command_line, program_in

Settings = dict[str, Any]


class JsonLayout(Layout):
    def inspect(self, text: str) -> Installed:
        settings = _load(text)
        commands = {
            event: handler["command"]
            for event, groups in settings.get("hooks", {}).items()
            for group in groups
            for handler in group.get("hooks", ())
            if _is_ours(handler)
        }
        line = settings.get("statusLine")
        if _is_ours(line):
            commands[STATUS_LINE] = settings["statusLine"]["command"]
        return Installed(commands, bool(line) and not _is_ours(line), settings.get("disableAllHooks") is True)

    def add(self, text: str, program: Sequence[str], *, status_line: bool) -> str:
        settings = _load(text)
        handler = {"type": "command", "command": self.hook_command(program), "timeout": TIMEOUT_SECONDS}
        for event, hook in self.dialect.hooks.items():
            matcher = {"matcher": hook.matcher} if hook.matcher else {}
            settings.setdefault("hooks", {}).setdefault(event, []).append({**matcher, "hooks": [handler]})
        if status_line:
            settings["statusLine"] = {"type": "command", "command": command_line([*program, "statusline"])}
        return _dump(settings, like=text)

    def remove(self, text: str, original: str) -> str:
        settings, before = _load(text), _load(original)
        hooks = settings.get("hooks", {})
        for event, groups in list(hooks.items()):
            hooks[event] = [group for group in groups if not _emptied(group)]
            if groups and not hooks[event] and before.get("hooks", {}).get(event) != []:
                del hooks[event]
        if not hooks and before.get("hooks") != {}:
            settings.pop("hooks", None)
        if _is_ours(settings.get("statusLine")):
            if "statusLine" in before:
                settings["statusLine"] = before["statusLine"]
            else:
                del settings["statusLine"]
        return original if settings == before else _dump(settings, like=text)


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and bool(program_in(handler.get("command")))


def _emptied(group: Settings) -> bool:
    """Take the guard's commands out of a group, and say whether they were all that it held."""
    if not any(map(_is_ours, group.get("hooks", ()))):
        return False
    group["hooks"] = [handler for handler in group["hooks"] if not _is_ours(handler)]
    return not group["hooks"]


def _load(text: str) -> Settings:
    settings = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    if not isinstance(settings, dict):
        raise ValueError("it does not hold a JSON object")
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict) or not all(map(_is_groups, hooks.values())):
        raise ValueError('"hooks" is not an object of lists of hook groups')
    return settings


def _without_repeats(pairs: list[tuple[str, Any]]) -> Settings:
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


def _dump(settings: Settings, like: str) -> str:
    indent = re.search(r"^[ \t]++(?=\")", like, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=like.isascii()) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in like else text
