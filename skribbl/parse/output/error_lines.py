"""Finds the places in an output where a diagnostic, a crash or an error message is reported."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from skribbl.parse.output import failure_shapes as shapes
from skribbl.parse.output.log import Log, Shape, Table, regex

if TYPE_CHECKING:
    from skribbl.parse.shell.commands import CheckKind

_VALUE = (
    r"(?i:(?:# +)?`?(?:expected|received|actual|got|want|left|right|but was|which is)`?(?: \w++)? *+: *+\S)|"
    r"[-+] ++(?!Expected|Received|expected|actual)\S|\[1\] .* == |\S++ [=!<>]= \S++$"
)

_TROUBLE = (
    r"(?i)\b(?:fail(?:ed|ure)|cannot|can't|could(?: not|n't)|unable to|not (?:found|allowed|permitted|defined|unique)|"
    r"has not been|(?:does|did)(?: not|n't) (?:exist|match)|no (?:such|changes to make|matches)|illegal|denied|"
    r"refused|rejected|blocked|invalid|unknown (?:\w+ )?(?:option|flag|command)|unrecognized|unexpected|timed out|"
    r"already (?:exists|in use)|exceeds|has been modified|found \d+ matches|unauthorized|forbidden|errored|"
    r"exit(?:ed with)? (?:code|status) [1-9])"
)
_TROUBLE_CUES = (
    "fail|not|n't|unable|no |illegal|denied|refused|rejected|blocked|invalid|unknown|unrecognized|unexpected|timed|"
    "already|exceeds|modified|matches|unauthorized|forbidden|errored|exit"
)
_CONVERSATION = (
    r"(?i)(?<!\S)(?:i|we|my|our|me|us|please|let's|still|again|seems?|maybe|why|fix|should|but|when|if|because|so|now|"
    r"will|would|hm+)(?![^\s,'])|\?(?!\S)|^\d+\. |"
    r"^(?:the|this|that|it|there|they|a|an|and|also|ok|no,|yes|add|make|check|handle)\b"
)
_HARMLESS = (
    r"(?i)\b0 fail|(?:fail\w*+|blocked|rejected|denied|invalid)[:=] *0|"
    r"^\W*+(?:warn|hint|note|info|ok\b|pass|skip)|^[-*#<>|+`✓✔✅]|[;{,]$"
)
_TERSE_MESSAGE = r"(?:\S++ ){0,4}?\S+: \S|\W*+[A-Z]|g?make"


class Sighting(msgspec.Struct, frozen=True):
    name: str
    detail: str
    lines: tuple[int, ...]  # the line that reports it, then those that the name and detail were read from
    kind: "CheckKind | None" = None
    block: Sequence[int] = ()  # all that was printed about a test


def with_values(log: Log, detail: str, number: int, following: Sequence[int]) -> tuple[str, list[int]]:
    """Adds the expected and actual values from the lines below: without them, progress would look like a loop."""
    values = [later for later in following if regex(_VALUE).match(log.lines[later])][:4]
    if not values and (not detail or detail.endswith((":", "|-", "[", "{"))):
        values = [later for later in following if log.lines[later]][: 4 if detail.endswith(("[", "{")) else 1]
    return " ".join([detail.removeprefix("|-"), *(log.lines[later] for later in values)]).strip(), [number, *values]


def diagnostics(log: Log) -> list[Sighting]:
    """The errors of compilers, type checkers and linters."""
    reported = log.find(shapes.DIAGNOSTICS)
    ends = [*(number for number, _, _ in reported), len(log.lines)][1:]
    found = []
    for (number, match, shape), end in zip(reported, ends, strict=True):
        parts, lines = match.groupdict(), [number]
        if shape.rest:
            nearby = log.after(number, shape.reach) if shape.reach > 0 else log.before(number, -shape.reach)
            if not (rest := log.first(shape.rest, nearby)):
                continue
            parts |= rest[1].groupdict()
            lines.append(rest[0])
        detail = parts.get("detail") or f"{shape.tool} would change it"
        if shape.label and (label := log.first(shape.label, range(number + 1, end)[:6])):
            detail += f" ({label[1][1]})"
            lines.append(label[0])
        found.append(Sighting(parts.get("name") or "", detail, tuple(lines), shape.kind))
    return found


def crashes(log: Log) -> list[Sighting]:
    found = _unnamed(log, shapes.CRASHES)
    chained = "Traceback (most" in log.text or "Caused by: " in log.text
    return found[::-1] if chained else found  # in a chain, the last one is what a cut output still shows


def messages(log: Log) -> list[Sighting]:
    return _unnamed(log, shapes.MESSAGES)


def mentions(log: Log) -> list[Sighting]:
    return _unnamed(log, shapes.MENTIONS)


def _unnamed(log: Log, table: Table[Shape]) -> list[Sighting]:
    found: dict[int | str, Sighting] = {}
    for number, match, shape in log.find(table):
        found.setdefault(
            shape.tool if shape.tool in shapes.FIRST_LINE_TELLS else number, _read_message(log, number, match)
        )
    return list(found.values())


def _read_message(log: Log, number: int, match: re.Match[str]) -> Sighting:
    detail, lines = with_values(log, match["detail"] or "", number, log.after(number, 4))
    return Sighting("", detail or match[0], tuple(lines))


def troubles(log: Log, *, certain: bool = False) -> list[Sighting]:
    """Unlabelled lines that say that something could not be done.

    Unless it is `certain` that the text is a failed program's, only lines worded as a program's are taken.
    """
    text = log.text.lower()
    cues = [cue for cue in _TROUBLE_CUES.split("|") if cue in text]
    return [
        Sighting("", line, (number,))
        for number, (line, lowered) in enumerate(zip(log.lines, text.split("\n"), strict=True) if cues else ())
        if any(map(lowered.__contains__, cues)) and _is_trouble(line) and (certain or _is_terse(line))
    ]


def _is_trouble(line: str) -> bool:
    return bool(regex(_TROUBLE).search(line)) and not regex(_HARMLESS).search(line)


def _is_terse(line: str) -> bool:
    opening = line.partition(". ")[0]
    trouble = regex(_TROUBLE).search(opening)
    return bool(
        trouble
        and opening.count(" ", 0, trouble.start()) <= 8
        and regex(_TERSE_MESSAGE).match(opening)
        and not regex(_CONVERSATION).search(opening)
    )
