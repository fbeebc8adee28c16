"""Claude Code's settings. Only named keys are ever used: these files can hold secrets."""

import os
from pathlib import Path
from typing import Any

from skribbl.agents.base import home_folder
from skribbl.agents.common.fields import Given, object_in
from skribbl.agents.common.settings import read_json

MERGED_TABLES = ("env", "modelSettings")


def config_folder() -> Path:
    return home_folder("CLAUDE_CONFIG_DIR", ".claude")


def settings_for(folder: str) -> Given:
    """The user's settings under the project's, and the `env` of both under the real environment."""
    project = [Path(folder, ".claude", name) for name in ("settings.json", "settings.local.json") if folder]
    merged: dict[str, Any] = {}
    for layer in (*map(read_json, [config_folder() / "settings.json", *project]), {"env": dict(os.environ)}):
        merged |= layer | {key: {**object_in(merged, key), **object_in(layer, key)} for key in MERGED_TABLES}
    return merged
