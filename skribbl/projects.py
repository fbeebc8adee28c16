"""Which project a folder belongs to, and whether two names mean one folder. Git's files are read; git is never run."""

import os
import re
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

_PRIVATE = re.compile(r"^/private(?=/(?:tmp|var)(?:/|$))")  # on macOS, /tmp and /var are links into /private
_INNER_WORKTREE = re.compile(r"[/\\](?:\.claude[/\\]|\.)worktrees[/\\].*")


def project_of(folder: str) -> str:
    """The main checkout for any folder of a repository or of its worktrees, and else the folder itself.

    A repository at the home folder holds dotfiles, and does not make one project of everything below it.
    """
    checkout = checkout_of(Path(folder))
    if checkout is None or checkout == Path.home():
        return _INNER_WORKTREE.sub("", folder)  # worktrees are often deleted, but their place tells whose they were
    return os.path.realpath(main_checkout(checkout))


def checkout_of(folder: Path) -> Path | None:
    """The top of the repository or worktree that holds this folder. A network share is never tried."""
    if not folder.is_absolute() or folder.drive.startswith("\\\\"):
        return None
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)


def main_checkout(checkout: Path) -> Path:
    """The checkout that a worktree was added to. For a bare repository, the repository."""
    own = _pointed_to(checkout / ".git")
    if own is None or own.parent.name != "worktrees":
        return checkout
    shared = own.parent.parent
    return shared.parent if shared.name.startswith(".") else shared


def worktrees(folder: Path) -> list[Path]:
    """The top of each checkout of the repository that holds this folder, its own first. Empty outside a repository."""
    checkout = checkout_of(folder.resolve())
    if checkout is None or checkout == Path.home():
        return []
    own = _pointed_to(checkout / ".git") or checkout / ".git"
    shared = own.parent.parent if own.parent.name == "worktrees" else own
    links = [shared, *filter(None, map(_pointed_to, sorted(shared.glob("worktrees/*/gitdir"))))]
    return list(dict.fromkeys([checkout, *(link.parent for link in links if link.name == ".git")]))


def folder_key(folder: str | Path) -> str:
    """Equal for the spellings that this system takes for one folder. For comparing, not for opening."""
    name = unicodedata.normalize("NFC", str(folder))
    if sys.platform == "win32":
        name = name.removeprefix("\\\\?\\").replace("\\", "/").lower()
    elif sys.platform == "darwin":
        name = _PRIVATE.sub("", name).lower()
    return name.rstrip("/") or name


def same_folder(name: str | None, folder: Path) -> bool:
    return name is not None and folder_key(name) == folder_key(folder)


def spellings(folder: Path) -> list[Path]:
    """The names that an agent may have for this folder. Many name their own folders by a hash or a slug of one."""
    names = [str(folder)]
    if sys.platform == "darwin":
        names.append(_PRIVATE.sub("", str(folder)))
    variants = [unicodedata.normalize(form, name) for name in names for form in ("NFC", "NFD")]
    return [Path(name) for name in dict.fromkeys([*names, *variants])]


def _pointed_to(file: Path) -> Path | None:
    with suppress(OSError, ValueError):
        if file.is_file():
            return Path(os.path.realpath(file.parent / file.read_text("utf-8").removeprefix("gitdir:").strip()))
    return None
