"""Reading an agent's own settings. These files also hold keys, so callers take named settings and nothing else.

A file that is missing or broken holds no settings: that is for its agent to report.
"""

from pathlib import Path
from typing import Any

from skribbl import config
from skribbl.errors import SkribblError
from skribbl.sources.repair import parse_object


def read_json(path: Path) -> dict[str, Any]:
    try:
        return (parse_object(path.read_bytes()) if path.is_file() else None) or {}
    except (OSError, ValueError):
        return {}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return config.read_toml(path) if path.is_file() else {}
    except (OSError, SkribblError):
        return {}
