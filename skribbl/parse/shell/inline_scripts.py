"""What a script given on the command line, such as `python -c` or `node -e`, does to files."""

import re
from functools import cache
from itertools import pairwise

from skribbl.parse.shell.arguments import Argv, names
from skribbl.parse.shell.file_access import FileWrite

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


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source)


def inline_code(program: str, arguments: Argv, stdin: str | None) -> str | None:
    if program not in _INTERPRETERS:
        return None
    for option, code in pairwise(arguments[:5]):
        if option in _CODE_OPTIONS:
            return code
    return stdin if "-" in arguments or all(word.startswith("-") for word in arguments) else None


def has_side_effects(code: str) -> bool:
    return bool(_pattern(_SIDE_EFFECT).search(code))


def written_paths(code: str) -> list[FileWrite]:
    """The files that the code writes, where it names them with a literal or a variable set to one."""
    values: dict[str, str] = {}
    paths = []
    for found in _pattern(f"{_ASSIGNMENT}|{_WRITE}|{_WRITE_METHOD}").finditer(code):
        name, value, *groups = found.groups()
        if name:
            values[name] = value
        else:
            literals, variables = groups[0:6:2], [*groups[1:6:2], groups[6]]
            paths += [path for path in literals if path] + [values[each] for each in variables if each in values]
    return [FileWrite(path) for path in dict.fromkeys(paths)]
