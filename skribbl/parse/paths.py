"""Paths as a transcript gives them, from any system. Nothing here touches the disk."""

import posixpath
import re
import unicodedata
from functools import lru_cache

from msgspec import Struct

MAX_PATH = 1000
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/|[~$%]")
_PRIVATE = re.compile(r"^/private(?=/(?:tmp|var)\b)")
_GIT_BASH_DRIVE = re.compile(r"^/([A-Za-z])(?=/)")
_IGNORES_CASE = re.compile(r"[a-z]:|/users/", re.IGNORECASE)
_TEMPORARY = re.compile(r"^/(?:tmp|private|var/folders|var/tmp)/|/Temp/")
_SCRATCH = re.compile(rf"{_TEMPORARY.pattern}|^(?:/dev/|[$%])|(?:^|/)\.\w+/(?:plans|projects|tmp|memory)/")
_PROSE = re.compile(r"(?:\.(?:md|mdx|rst|txt|adoc)|(?:^|/)(?:LICENSE|CHANGELOG|README|\.gitignore))$", re.IGNORECASE)
_SECRETS = re.compile(r"(?:^|/)(?:\.env[\w.-]*|\.n(?:pm|et)rc|(?:credentials|secrets)\.?\w*)$|\.(?:env|pem|key)$")
_BUILD_TEXT = re.compile(r"(?:CMakeLists|requirements[\w-]*)\.txt$")
_SOURCE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|scala|swift|php|cs|cpp|cc|[ch]|sh|vue|exs|dart)$")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|e2e|testdata)/|(?:^|/)test[_-]|[_.-](?:test|spec)s?\.\w+$|Tests?\.\w+$"
)
_TEST_SETUP = re.compile(
    r"(?:^|/)(?:(?:GNU)?[Mm]akefile|[Jj]ustfile|conftest\.py|pytest\.ini|tox\.ini|noxfile\.py|phpunit\.xml(?:\.dist)?"
    r"|\.rspec|(?:jest|vitest|playwright|karma)\.conf(?:ig)?\.\w+|\.mocharc\.\w+)$"
)


class Place(Struct, frozen=True):
    """The project's folder, and the one that the agent is in."""

    project: str = ""
    current: str = ""

    def moved_to(self, folder: str) -> "Place":
        return Place(self.project or folder, folder)

    def inside(self, folder: str) -> "Place":
        return Place(self.project, _absolute(folder, self.current)) if folder else self

    def relative(self, path: str) -> str:
        """With forward slashes, from the project's folder if it lies within."""
        return _relative(path[:MAX_PATH], self.current, self.project)


@lru_cache(maxsize=256)  # a session works on the same few files
def _relative(path: str, current: str, project: str) -> str:
    whole, root = _absolute(path, current), _slashed(project).rstrip("/")
    if not root:
        return whole
    names, root_names = _comparable(whole), _comparable(root)
    if names[: len(root_names)] != root_names:
        return whole
    depth = len(names) - len(root_names)
    return "/".join(whole.split("/")[-depth:]) if depth else "."


def _comparable(path: str) -> list[str]:
    """The parts of a path, without the differences that macOS and Windows ignore."""
    path = _GIT_BASH_DRIVE.sub(r"\1:", _PRIVATE.sub("", unicodedata.normalize("NFC", path)))
    return (path.lower() if _IGNORES_CASE.match(path) else path).split("/")


def _absolute(path: str, current: str) -> str:
    path = _slashed(path[:MAX_PATH])
    return posixpath.normpath(path if _ABSOLUTE.match(path) else posixpath.join(_slashed(current), path))


def _slashed(path: str) -> str:
    return path.replace("\\", "/")


@lru_cache(maxsize=1024)  # asked of every changed file, again and again
def is_scratch(path: str) -> bool:
    """Whether a path from `Place.relative` is scratch work: a temporary file, or the agent's own plan or memory."""
    return bool(_SCRATCH.search(path))


def is_temporary(path: str) -> bool:
    return bool(_TEMPORARY.search(path))


@lru_cache(maxsize=1024)
def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path)) and not _BUILD_TEXT.search(path)


def holds_secrets(path: str) -> bool:
    return bool(_SECRETS.search(path))


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_test_setup(path: str) -> bool:
    return bool(_TEST_SETUP.search(path))


def file_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
