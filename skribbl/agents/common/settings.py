"""Reading an agent's own settings. These files also hold keys, so callers take named settings and nothing else.

A file that is missing or broken holds no settings: that is for its agent to report.
"""

from pathlib import Path
from typing import Any

from skribbl.sources.repair import parse_object


def read_json(path: Path) -> dict[str, Any]:
    try:
        return (parse_object(path.read_bytes()) if path.is_file() else None) or {}
    except (OSError, ValueError):
        return {}


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # which the hooks of agents without such a file need not wait for

    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}
