"""Asking git about a folder, without changing it or running any program that its configuration names."""

import os
import shutil
import subprocess
from pathlib import Path

TIMEOUT_SECONDS = 2
SAFE_SETTINGS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}")
SAFE_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",  # or `status` would refresh the index
    "GIT_ALLOW_PROTOCOL": "",  # or a partial clone would fetch what it lacks
}
KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES")


def branch(folder: Path) -> str:
    """Empty outside a repository, and on a detached head."""
    return (_git(folder, "symbolic-ref", "--short", "HEAD") or "").strip()


def uncommitted(folder: Path) -> list[str] | None:
    """Changed and untracked paths under the folder, relative to it. None if git cannot say."""
    prefix = _git(folder, "rev-parse", "--show-prefix")
    keys = None if prefix is None else _git(folder, "config", "--list", "--name-only", "-z")
    if prefix is None or keys is None:
        return None
    # `status` pipes a touched file through its filter to compare it, so each filter's settings are blanked.
    filters = [key for key in keys.split("\0") if key.startswith("filter.")]
    if any("=" in key for key in filters):  # -c cannot name such a key
        return None
    blanked = [word for key in filters for word in ("-c", f"{key}=")]
    options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "--untracked-files=normal")
    listing = _git(folder, *blanked, "status", *options, "--", ".")
    if listing is None:
        return None
    return [entry[3:].removeprefix(prefix.removesuffix("\n")) or "./" for entry in listing.split("\0") if entry]


def is_tracked(path: Path) -> bool:
    return bool(_git(path.parent, "ls-files", "--", f":(literal){path.name}"))


def would_pick_up(path: Path) -> bool:
    """Whether `git add .` would take this file."""
    options = ("--cached", "--others", "--exclude-standard")
    return bool(_git(path.parent, "ls-files", *options, "--", f":(literal){path.name}"))


def _git(folder: Path, *arguments: str) -> str | None:
    if not (git := shutil.which("git")):
        return None
    inherited = {key: value for key, value in os.environ.items() if key in KEPT_VARIABLES or not key.startswith("GIT_")}
    settings = [word for setting in SAFE_SETTINGS for word in ("-c", setting)]
    try:
        done = subprocess.run(
            [git, "-C", folder, *settings, *arguments],
            env=inherited | SAFE_VARIABLES,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout)
