"""What an edit does to the lines that it touches."""

import re
from functools import lru_cache

MAX_HUNK = 20_000
_DEBUGGING = re.compile(
    r"print|console\.|debug|logg?(?:er|ing)?\.|\bt\.log|dbg!|var_dump|\bputs\b|\becho\b|breakpoint|pdb", re.IGNORECASE
)


@lru_cache(maxsize=4)  # the ledger and several signals ask in turn
def changed_lines(old: str, new: str) -> tuple[list[str], list[str]]:
    """The lines that go and the lines that come, without indentation and bare punctuation."""
    before, after = ([line.strip() for line in text[:MAX_HUNK].split("\n")] for text in (old, new))
    kept = set(before) & set(after)
    removed, added = (
        [line for line in lines if line not in kept and any(map(str.isalnum, line))] for lines in (before, after)
    )
    return removed, added


def is_comment(line: str) -> bool:
    return line.startswith(("#", "//", "/*", "*", '"""', "--"))


def is_debugging(lines: list[str]) -> bool:
    return all(_DEBUGGING.search(line) for line in lines)
