"""The files that a shell command reads and writes."""

import posixpath
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Literal

import msgspec

from skribbl.parse.shell.arguments import Argv, has_flag, names, split_options

How = Literal["write", "delete", "restore"]
_INTERPRETERS = names("python node bun deno tsx ruby perl php rscript")
_CODE_OPTIONS = names("-c -e -E -p -r -ne -pe --eval --print eval")

_STRING = r"""r?["'`]([^"'`\n]{1,300})["'`]"""
_PATH = rf"(?:{_STRING}|(\w{{1,60}}))"
_MODE = r""", ?(?:mode ?= ?)?["'](?:[wax]|r\+)[bt+]{0,2}["']"""
_WRITE = rf"open\({_PATH}{_MODE}|(?:(?:write|append)File(?:Sync)?|(?:File|Bun)\.write)\({_PATH},"
_WRITE_METHOD = rf"(?:Path\({_PATH}\)|\b(\w{{1,60}}))\.write_(?:text|bytes)\("
_ASSIGNMENT = rf"\b(\w{{1,60}}) ?= ?(?:(?:pathlib\.)?Path\()?{_STRING}\)?(?=[;\n]| #)"
_SIDE_EFFECT = (
    rf"{_MODE}|\.open\(.[wa]|\.write_|(?:write|append|copy)File|(?:File|Bun)\.write|file_put_contents|writeLines"
    r"|shutil\.|subprocess|child_process|os\.(?:system|remove|replace)|\.(?:unlink|rename|rmSync|save|to_csv|commit)"
)


class FileRead(msgspec.Struct, frozen=True):
    """Lines of a file, counted from 1. No `last` means to the end; a negative `first` counts from the end."""

    path: str
    first: int | None = None
    last: int | None = None


class FileWrite(msgspec.Struct, frozen=True):
    path: str
    how: How = "write"
    content: str | None = None  # the whole new file, when the command holds it


Range = tuple[int | None, int | None]
WHOLE: Range = (None, None)

PRINTERS = names("cat nl bat less more tac get-content gc")
_COUNT_OPTIONS = {"-totalcount": "head", "-head": "head", "-first": "head", "-tail": "tail", "-last": "tail"}
_SED_RANGE = re.compile(r"(\d{1,9})(?:,(\+?\d{1,9}|\$))?p")
_AWK_RANGE = re.compile(r"NR ?>(=?) ?(\d{1,9}) ?&& ?NR ?<(=?) ?(\d{1,9})")
_PATCHED_FILE = re.compile(r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+)", re.MULTILINE)
_DIFFED_FILE = re.compile(r"^\+\+\+ (?:b/)?(\S+)", re.MULTILINE)


def shown_lines(program: str, arguments: Argv) -> tuple[list[str], list[Range]]:
    """The files that a program prints, and which of their lines. No ranges if it picks lines some other way."""
    if program in ("head", "tail"):
        options, paths = split_options(arguments, ("-n", "-c", "--lines"))
        count = "10"
        for name, value in options:
            count = "" if name.startswith("-c") else value or name.lstrip("-nqfF") or count
        return paths, _end_of_file(program, count)
    if program in ("sed", "awk"):
        scripts, paths = _scripts_and_paths(arguments)
        if program == "awk":
            return paths, _awk_ranges(scripts[0] if scripts else "")
        parts = [_SED_RANGE.fullmatch(part.strip()) for script in scripts for part in script.split(";")]
        return paths, [_sed_range(*part.groups()) for part in parts if part]
    if program in ("get-content", "gc", "select-object", "select"):
        given, paths = _powershell_arguments(arguments)
        ends = [_end_of_file(_COUNT_OPTIONS[name], count) for name, count in given.items() if name in _COUNT_OPTIONS]
        skipped = _end_of_file("head", given.get("-skip", ""))
        ranges = ends[0] if ends else [WHOLE]
        return paths, [narrow(((skipped[0][1] or 0) + 1, None), each) for each in ranges] if skipped else ranges
    if program in PRINTERS:
        return split_options(arguments, ("-w", "-b") if program == "nl" else ())[1], [WHOLE]
    return [], []


def narrow(outer: Range, inner: Range) -> Range:
    """The lines left when `inner` is taken of what `outer` prints, as in `head -50 | tail -10`."""
    if WHOLE in (outer, inner):
        return inner if outer == WHOLE else outer
    start, end = outer[0] or 1, outer[1]
    first, last = inner[0] or 1, inner[1]
    if first < 0:
        return (max(start, end + first + 1), end) if end else inner
    ends = [line for line in (end, last and start + last - 1) if line]
    return start + first - 1, min(ends, default=None)


def _end_of_file(program: str, count: str) -> list[Range]:
    digits = count.removeprefix("+")
    if not digits.isdecimal() or len(digits) > 9:
        return []
    if program == "head":
        return [(1, int(digits))]
    return [(int(digits) if count.startswith("+") else -int(digits), None)]


def _awk_ranges(script: str) -> list[Range]:
    found = _AWK_RANGE.match(script)
    if not found:
        return []
    first, last = int(found[2]), int(found[4])
    return [(first if found[1] == "=" else first + 1, last if found[3] == "=" else last - 1)]


def _sed_range(first: str, last: str | None) -> Range:
    if last == "$":
        return int(first), None
    if last and last.startswith("+"):
        return int(first), int(first) + int(last)
    return int(first), int(last or first)


def _scripts_and_paths(arguments: Argv) -> tuple[list[str], list[str]]:
    """For sed, awk and perl, whose first operand is the script unless an option gives one."""
    options, operands = split_options(arguments, ("-e", "--expression", "-f", "-F", "-v"))
    scripts = [value for name, value in options if name in ("-e", "--expression", "-f")]
    return (scripts, operands) if scripts else (operands[:1], operands[1:])


def _powershell_arguments(arguments: Argv) -> tuple[dict[str, str], list[str]]:
    valued = {*_COUNT_OPTIONS, "-skip", "-encoding", "-value", "-itemtype", "-erroraction"}
    options, operands = split_options([word.lower() if word[:1] == "-" else word for word in arguments], valued)
    return dict(options), operands


def written_files(program: str, arguments: Argv, stdin: str | None) -> list[FileWrite] | None:
    """What a program whose job is to change files changes. None for any other program."""
    if program in ("sed", "perl"):
        if not (has_flag(arguments, "i") or "--in-place" in arguments):
            return None
        paths = _scripts_and_paths(tuple(word for word in arguments if word != ".bak"))[1]
        return [FileWrite(path) for path in paths]
    if program == "tee":
        content = None if has_flag(arguments, "a") else stdin
        return [FileWrite(path, content=content) for path in split_options(arguments)[1]]
    if program in ("apply_patch", "applypatch", "patch"):
        return patched_files(stdin or "\n".join(arguments))
    if writer := _WRITERS.get(program):
        return writer(_powershell_arguments(arguments)[1])
    return None


def patched_files(patch: str) -> list[FileWrite]:
    writes: list[FileWrite] = []
    for action, path in _PATCHED_FILE.findall(patch):
        if action == "Move to" and writes:
            writes[-1] = FileWrite(writes[-1].path, "delete")
        writes.append(FileWrite(path.strip(), "delete" if action == "Delete File" else "write"))
    return writes or [FileWrite(path) for path in _DIFFED_FILE.findall(patch)]


def deleted(paths: list[str]) -> list[FileWrite]:
    return [FileWrite(path, "delete") for path in paths]


def copied(paths: list[str]) -> list[FileWrite]:
    if len(paths) < 2:
        return []
    *sources, target = paths
    if len(sources) == 1 and not target.endswith(("/", ".")):
        return [FileWrite(target)]
    return [FileWrite(posixpath.normpath(f"{target}/{posixpath.basename(source)}")) for source in sources]


def moved(paths: list[str]) -> list[FileWrite]:
    return copied(paths) + deleted(paths[:-1])


_WRITERS: dict[str, Callable[[list[str]], list[FileWrite]]] = {
    **dict.fromkeys(names("rm rmdir unlink trash del remove-item"), deleted),
    **dict.fromkeys(names("cp ln copy copy-item"), copied),
    **dict.fromkeys(names("mv move move-item"), moved),
    **dict.fromkeys(names("set-content add-content out-file new-item"), lambda paths: [*map(FileWrite, paths[:1])]),
    "touch": lambda paths: [*map(FileWrite, paths)],
}


def inline_code(program: str, arguments: Argv, stdin: str | None) -> str | None:
    """The script that an interpreter is given on the command line or stdin, as in `python -c` or `node -e`."""
    if program not in _INTERPRETERS:
        return None
    for option, code in pairwise(arguments[:5]):
        if option in _CODE_OPTIONS:
            return code
    return stdin if "-" in arguments or all(word.startswith("-") for word in arguments) else None


def has_side_effects(code: str) -> bool:
    return bool(re.search(_SIDE_EFFECT, code))


def written_paths(code: str) -> list[FileWrite]:
    """The files that the code writes, where it names them with a literal or a variable set to one."""
    values: dict[str, str] = {}
    paths = []
    for found in re.finditer(f"{_ASSIGNMENT}|{_WRITE}|{_WRITE_METHOD}", code):
        name, value, *groups = found.groups()
        if name:
            values[name] = value
        else:
            literals, variables = groups[0:6:2], [*groups[1:6:2], groups[6]]
            paths += [path for path in literals if path] + [values[each] for each in variables if each in values]
    return [FileWrite(path) for path in dict.fromkeys(paths)]
