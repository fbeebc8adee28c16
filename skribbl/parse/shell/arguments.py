"""Reading the words of a command: its program, options and operands."""

import posixpath
from collections.abc import Collection, Sequence
from functools import lru_cache

Argv = tuple[str, ...]


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ALIASES = {
    "py": "python",
    "pypy": "python",
    "py.test": "pytest",
    "nodejs": "node",
    "gradlew": "gradle",
    "mvnw": "mvn",
    "gmake": "make",
    "gsed": "sed",
    "gawk": "awk",
    "podman": "docker",
    "pwsh": "powershell",
}
_WINDOWS_EXTENSIONS = (".exe", ".cmd", ".bat")
_VERSIONED = ("python", "pypy", "pip")


@lru_cache(maxsize=256)
def program_name(word: str) -> str:
    """One name for all spellings of a program: `.venv/bin/python3.12` and `py.exe` are both `python`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    if name.endswith(_WINDOWS_EXTENSIONS):
        name = name[:-4]
    if name.startswith(_VERSIONED):
        name = name.rstrip("0123456789.")
    name = name.partition("@")[0] or name
    return _ALIASES.get(name, name)


def split_options(arguments: Sequence[str], valued: Collection[str] = ()) -> tuple[list[tuple[str, str]], list[str]]:
    """Options as (name, value) pairs, and operands. `valued` names the options that take the next word."""
    options, operands = [], []
    words = iter(arguments)
    for word in words:
        if word in valued:
            options.append((word, next(words, "")))
        elif word.startswith("-"):
            name, _, value = word.partition("=")
            options.append((name, value))
        elif word:
            operands.append(word)
    return options, operands


def skip_options(arguments: Argv, valued: Collection[str] = ()) -> Argv:
    """The words from the first operand on."""
    index = 0
    while index < len(arguments) and arguments[index].startswith(("-", "+")):
        index += 2 if arguments[index] in valued else 1
    return arguments[index:]


def has_flag(arguments: Sequence[str], letter: str) -> bool:
    """Whether a short flag is given, alone or in a group such as `-lc`."""
    return any(word[:1] == "-" and word[1:2] != "-" and letter in word.partition(".")[0][:5] for word in arguments)


def is_literal(path: str) -> bool:
    """Whether a word names one file, with nothing left for the shell to expand."""
    return bool(path) and not any(mark in path for mark in "$`*?{\n")


def join_path(folder: str | None, path: str) -> str:
    if not folder or path.startswith(("/", "~", "\\", "$")) or path[1:2] == ":":
        return path
    return posixpath.normpath(f"{folder}/{path}")
