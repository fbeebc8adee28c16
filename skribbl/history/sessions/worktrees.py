"""The other checkouts of a git repository, from git's own files."""

from contextlib import suppress
from pathlib import Path

from skribbl.agents.locator import project_folders


def worktrees(folder: Path) -> list[Path]:
    """The top of each checkout of the repository that this folder is in, or none outside a repository."""
    top = list(project_folders(folder))[-1][0]
    git = top / ".git"
    if not git.exists():
        return []
    own = _pointed_to(git) or git
    common = _pointed_to(own / "commondir") or own
    links = [common, *filter(None, map(_pointed_to, sorted(common.glob("worktrees/*/gitdir"))))]
    return list(dict.fromkeys([top, *(link.parent for link in links if link.name == ".git")]))


def _pointed_to(file: Path) -> Path | None:
    with suppress(OSError, ValueError):
        if file.is_file():
            return (file.parent / file.read_text("utf-8").removeprefix("gitdir:").strip()).resolve()
    return None
