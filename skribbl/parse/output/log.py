"""A command's output as lines that patterns can be tried on cheaply."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

import msgspec

from skribbl.word_search import WordSearch, word_search

LINE_LIMIT = 500  # no pattern sees more of a line, which bounds the work that a line can cause
HEAD, TAIL = 24_000, 40_000

# What CI, task runners and containers put before each line of the tool that they run.
_PREFIXES = (
    r"(?:[^\t\n]{1,80}+\t[^\t\n]{1,120}+\t)?\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,20}+Z ?",  # GitHub Actions
    r"\[\d\d:\d\d:\d\d[\d.]{0,7}+\] ",
    r"\[(?!error|warn|info|fail|pass|fatal|doctest)[a-z][\w:-]{0,40}+\] (?!›)",  # mise, concurrently
    r"[@\w/.-]{1,60}+[: ](?:test|build|lint|check|type-?check)(?::[\w-]{1,30}+)?: ",  # Turborepo, pnpm
    r"[a-z][\w.-]{1,60}+(?<=\d) {1,30}+\| ",  # Docker Compose
    r"#\d{1,3}+ \d{1,5}+\.\d{1,3}+ ",  # BuildKit
)
_PREFIX = rf"\n(?:{'|'.join(_PREFIXES)})"


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compiles on first use: there are hundreds of patterns, and a hook needs only a few."""
    return re.compile(pattern)


class LinePattern(msgspec.Struct, frozen=True):
    """One kind of line that a tool prints."""

    tool: str
    cue: str  # substrings, split by "|"; the pattern is tried only on lines that contain one
    pattern: str  # matched at the start of the line, after its indentation
    needs: str = ""  # for a line that others print too: alternatives, one of which the output must contain


AnyPattern = TypeVar("AnyPattern", bound=LinePattern)


class PatternTable(Generic[AnyPattern]):
    """Patterns in order of precedence."""

    def __init__(self, *entries: AnyPattern) -> None:
        self.cues = [(cue, entry) for entry in entries for cue in entry.cue.split("|")]

    def cues_in(self, text: str) -> list[tuple[str, AnyPattern]]:
        found = self._search(text.encode("utf-8", "replace"))
        return [self.cues[index] for index in sorted({index for index, _, _ in found})]

    @cached_property
    def _search(self) -> WordSearch:
        return word_search([cue.encode() for cue, _ in self.cues])


class Log:
    """Lines without indentation or prefixes. Their numbers are those of `text.split("\\n")`."""

    def __init__(self, text: str) -> None:
        self._indented = regex(_PREFIX).sub("\n", "\n" + text)[1:].split("\n")
        self.lines = [line.strip()[:LINE_LIMIT] for line in self._indented]
        self.text = "\n".join(self.lines)
        self._found: dict[PatternTable[Any], list[Any]] = {}

    def find(self, table: PatternTable[AnyPattern]) -> list[tuple[int, re.Match[str], AnyPattern]]:
        """The lines that match, in order, each with its number and the first pattern that matches it."""
        if table not in self._found:
            found: dict[int, tuple[int, re.Match[str], AnyPattern]] = {}
            text = self.text
            for cue, entry in table.cues_in(text):
                if entry.needs and not any(sign in text for sign in entry.needs.split("|")):
                    continue
                matcher = regex(entry.pattern).match
                for number in [number for number, line in enumerate(self.lines) if cue in line]:
                    if number not in found and (match := matcher(self.lines[number])):
                        found[number] = (number, match, entry)
            self._found[table] = [found[number] for number in sorted(found)]
        return self._found[table]

    def is_indented(self, number: int) -> bool:
        return self._indented[number][:1].isspace()

    def first(self, pattern: str, numbers: Iterable[int]) -> tuple[int, re.Match[str]] | None:
        """The first of these lines that starts with the pattern."""
        matcher = regex(pattern).match
        return next(((number, match) for number in numbers if (match := matcher(self.lines[number]))), None)

    def after(self, number: int, count: int) -> range:
        return range(number + 1, min(number + 1 + count, len(self.lines)))

    def before(self, number: int, count: int) -> range:
        """The lines above, nearest first."""
        return range(number - 1, max(number - 1 - count, -1), -1)


def head_and_tail(output: str) -> str:
    """The part of a huge output that is worth scanning: compiler errors come first, test summaries last."""
    if len(output) <= HEAD + TAIL:
        return output
    return output[:HEAD].rpartition("\n")[0] + "\n" + output[-TAIL:].split("\n", 1)[-1]
