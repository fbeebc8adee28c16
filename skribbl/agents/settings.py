"""Reading an agent's own settings. These files also hold keys, so callers take named settings and nothing else."""

import tomllib
from pathlib import Path
from typing import Any


def read_toml(path: Path) -> dict[str, Any]:
    """The file's settings, or none if it is missing or broken: that is for its agent to report."""
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}


def table_in(settings: dict[str, Any], name: str) -> dict[str, Any]:
    value = settings.get(name)
    return value if isinstance(value, dict) else {}


def whole_number(value: object) -> int | None:
    """A count from a setting, an environment variable or a loose field, or None if that is no count."""
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < 10 else None
