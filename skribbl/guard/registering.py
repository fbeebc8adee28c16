"""Registering `skribbl mcp` in an agent's settings, and taking it out."""

import shlex
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from skribbl.agents.base import home_folder
from skribbl.errors import SkribblError, reason
from skribbl.guard.clients.settings import TABLE_START, Installed, comments_in, dump_json, load_json
from skribbl.guard.installing import Plan, as_bytes, as_text, original_path, own_program, read_settings

NAME = "skribbl"
# Codex starts a server with hardly any variables, and these say where sessions and skribbl's own files are.
PASSED_ON = ["CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"]


def plan_server(agent: str, project: Path | None, *, remove: bool) -> Plan:
    path = _settings_path(agent, project)
    before = read_settings(path)
    without = _without_server(path, before)
    after = without if remove else _with_server(path, without)
    had, has = _inspect(path, before), _inspect(path, after)
    return Plan(path, before, before if has == had else after, without, had, has)


def _settings_path(agent: str, project: Path | None) -> Path:
    if agent == "codex":
        return (project / ".codex" if project else home_folder("CODEX_HOME", ".codex")) / "config.toml"
    if agent == "claude-code":
        return project / ".mcp.json" if project else home_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    raise SkribblError(f"--mcp is for claude-code and codex; in {agent}, add a server with the command `skribbl mcp`")


def _inspect(path: Path, data: bytes | None) -> Installed:
    server = _load(path, data).get(_table(path), {}).get(NAME)
    if server is None:
        return Installed({})
    return Installed({"MCP server": shlex.join(map(str, [server.get("command", ""), *server.get("args", ())]))})


def _with_server(path: Path, data: bytes | None) -> bytes:
    program, *arguments = own_program()
    server = {"command": program, "args": [*arguments, "mcp"]}
    settings, table = _load(path, data), _table(path)
    if path.suffix == ".toml":
        server["env_vars"] = PASSED_ON
        if not isinstance(settings.get(table), InlineTable):  # at the end, a new table takes in none of the user's keys
            return as_bytes(f"{as_text(data)}\n{tomlkit.dumps({table: {NAME: server}})}", data)
    settings.setdefault(table, {})[NAME] = server
    return _dump(path, settings, like=data)


def _without_server(path: Path, data: bytes | None) -> bytes | None:
    """The file as it was before set-up, byte for byte, if nothing else has changed since."""
    settings, table = _load(path, data), _table(path)
    if NAME not in settings.get(table, {}):
        return data
    original = read_settings(original_path(path.name, path.resolve()))
    if path.suffix == ".toml":
        settings = tomlkit.parse("".join(map(_drop_if_ours, TABLE_START.split(as_text(data)))))
    settings.get(table, {}).pop(NAME, None)
    if not settings.get(table) and table not in _load(path, original):
        settings.pop(table, None)
    without = _dump(path, settings, like=data)
    is_original = _dump(path, _load(path, original), like=data).split() == without.split()
    return original if is_original else without


def _drop_if_ours(table: str) -> str:
    is_ours = table.startswith((f"[mcp_servers.{NAME}]", f"[mcp_servers.{NAME}."))
    return comments_in(table) if is_ours else table


def _table(path: Path) -> str:
    return "mcp_servers" if path.suffix == ".toml" else "mcpServers"


def _load(path: Path, data: bytes | None) -> Any:
    try:
        settings = tomlkit.parse(as_text(data)) if path.suffix == ".toml" else load_json(as_text(data))
        servers = settings.get(_table(path), {})
        if not isinstance(servers, dict) or not isinstance(servers.get(NAME, {}), dict):
            raise ValueError(f"{_table(path)} does not hold servers by name")
    except (ValueError, TOMLKitError, RecursionError) as error:
        raise SkribblError(f"{path}: cannot be parsed, so it is left alone: {reason(error)}") from None
    return settings


def _dump(path: Path, settings: Any, like: bytes | None) -> bytes:
    return as_bytes(tomlkit.dumps(settings) if path.suffix == ".toml" else dump_json(settings, as_text(like)), like)
