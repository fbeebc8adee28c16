"""Reading an agent's own settings. These files also hold keys, so callers take named settings and nothing else.

A file that is missing or broken holds no settings: that is for its agent to report.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from skribbl import config
from skribbl.agents.base import expanded
from skribbl.agents.common.fields import Given, object_in
from skribbl.errors import SkribblError
from skribbl.sources.repair import parse_object


def read_json(path: Path) -> dict[str, Any]:
    try:
        return (parse_object(path.read_bytes()) if path.is_file() else None) or {}
    except (OSError, ValueError):
        return {}


def read_commented_json(path: Path) -> dict[str, Any]:
    """For the clients that allow comments. The others reject such a file, so its settings do not apply."""
    try:
        if not path.is_file():
            return {}
        import jsonc  # type: ignore[import-untyped]

        settings = jsonc.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return config.read_toml(path) if path.is_file() else {}
    except (OSError, SkribblError):
        return {}


def project_then_user(project: str, name: str, user_file: Path) -> list[Path]:
    """A project's settings file, if the project is known, and the user's, which it overrides."""
    return [Path(project, name), user_file] if project else [user_file]


def first_setting(layers: Iterable[Given], *path: str) -> object:
    """The value at these nested keys in the first layer that has one."""
    for layer in layers:
        value = object_in(layer, *path[:-1]).get(path[-1])
        if value is not None:
            return value
    return None


def folders_named(layers: Iterable[Given], project: Path, *path: str) -> list[Path]:
    """The folder that each layer names at these nested keys. A relative one is within the project."""
    names = (first_setting([layer], *path) for layer in layers)
    return [project / expanded(name) for name in names if name and isinstance(name, str) and "\0" not in name]


def as_share(value: object) -> float | None:
    """A setting that is a share of the window, or None if it is not one."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0.01 <= value <= 1:
        return value
    return None
