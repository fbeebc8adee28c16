"""Finds the places in an output where a diagnostic, a crash or an error message is reported."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from skribbl.parse.output import failure_patterns
from skribbl.parse.output.log import LinePattern, Log, PatternTable, regex

if TYPE_CHECKING:
    from skribbl.parse.shell.commands import CheckKind

_VALUE = (
    r"(?i:(?:# +)?`?(?:expected|received|actual|got|want|left|right|but was|which is)`?(?: \w++)? *+: *+\S)|"
    r"[-+] ++(?!Expected|Received|expected|actual)\S|\[1\] .* == |\S++ [=!<>]= \S++$"
)

_ERROR_WORDS = (
    r"(?i)\b(?:fail(?:ed|ure)|cannot|can't|could(?: not|n't)|unable to|not (?:found|allowed|permitted|defined|unique)|"
    r"has not been|(?:does|did)(?: not|n't) (?:exist|match)|no (?:such|changes to make|matches)|illegal|denied|"
    r"refused|rejected|blocked|invalid|unknown (?:\w+ )?(?:option|flag|command)|unrecognized|unexpected|timed out|"
    r"already (?:exists|in use)|exceeds|has been modified|found \d+ matches|unauthorized|forbidden|errored|"
    r"exit(?:ed with)? (?:code|status) [1-9])"
)
_ERROR_CUES = (
    "fail|not|n't|unable|no |illegal|denied|refused|rejected|blocked|invalid|unknown|unrecognized|unexpected|timed|"
    "already|exceeds|modified|matches|unauthorized|forbidden|errored|exit"
)
_PROSE = (
    r"(?i)(?<!\S)(?:i|we|my|our|me|us|please|let's|still|again|seems?|maybe|why|fix|should|but|when|if|because|so|now|"
    r"will|would|hm+)(?![^\s,'])|\?(?!\S)|^\d+\. |"
    r"^(?:the|this|that|it|there|they|a|an|and|also|ok|no,|yes|add|make|check|handle)\b"
)
_HARMLESS = (
    r"(?i)\b0 fail|(?:fail\w*+|blocked|rejected|denied|invalid)[:=] *0|"
    r"^\W*+(?:warn|hint|note|info|ok\b|pass|skip)|^[-*#<>|+`✓✔✅]|[;{,]$"
)
_TERSE_MESSAGE = r"(?:\S++ ){0,4}?\S+: \S|\W*+[A-Z]|g?make"


class ReportedError(msgspec.Struct, frozen=True):
    """An error, and where the output reports it."""

    name: str
    detail: str
    lines: tuple[int, ...]  # the line that reports it, then those that the name and detail were read from
    kind: "CheckKind | None" = None
    block: Sequence[int] = ()  # all that was printed about a test


def with_values(log: Log, detail: str, number: int, following: Sequence[int]) -> tuple[str, list[int]]:
    """Adds the expected and actual values from the lines below: two failures may differ in nothing else."""
    values = [later for later in following if regex(_VALUE).match(log.lines[later])][:4]
    if not values and (not detail or detail.endswith((":", "|-", "[", "{"))):
        values = [later for later in following if log.lines[later]][: 4 if detail.endswith(("[", "{")) else 1]
    return " ".join([detail.removeprefix("|-"), *(log.lines[later] for later in values)]).strip(), [number, *values]


def diagnostics(log: Log) -> list[ReportedError]:
    """The errors of compilers, type checkers and linters."""
    reported = log.find(failure_patterns.DIAGNOSTICS)
    ends = [*(number for number, _, _ in reported), len(log.lines)][1:]
    found = []
    for (number, match, entry), end in zip(reported, ends, strict=True):
        parts, lines = match.groupdict(), [number]
        if entry.rest:
            nearby = log.after(number, entry.reach) if entry.reach > 0 else log.before(number, -entry.reach)
            rest = log.first(entry.rest, nearby)
            if not rest:
                continue
            parts |= rest[1].groupdict()
            lines.append(rest[0])
        detail = parts.get("detail") or f"{entry.tool} would change it"
        if entry.label and (label := log.first(entry.label, range(number + 1, end)[:6])):
            detail += f" ({label[1][1]})"
            lines.append(label[0])
        found.append(ReportedError(parts.get("name") or "", detail, tuple(lines), entry.kind))
    return found


def crashes(log: Log) -> list[ReportedError]:
    found = _find_messages(log, failure_patterns.CRASHES)
    chained = "Traceback (most" in log.text or "Caused by: " in log.text
    return found[::-1] if chained else found  # in a chain, the last one is what a cut output still shows


def messages(log: Log) -> list[ReportedError]:
    return _find_messages(log, failure_patterns.MESSAGES)


def mentions(log: Log) -> list[ReportedError]:
    return _find_messages(log, failure_patterns.MENTIONS)


def _find_messages(log: Log, table: PatternTable[LinePattern]) -> list[ReportedError]:
    found: dict[int | str, ReportedError] = {}
    for number, match, entry in log.find(table):
        detail, lines = with_values(log, match["detail"] or "", number, log.after(number, 4))
        slot = entry.tool if entry.tool in failure_patterns.FIRST_LINE_ONLY else number
        found.setdefault(slot, ReportedError("", detail or match[0], tuple(lines)))
    return list(found.values())


def unlabelled_errors(log: Log, *, certain: bool = False) -> list[ReportedError]:
    """Unlabelled lines that say that something could not be done.

    Unless it is `certain` that the text comes from a failed program, lines that read like prose are left out.
    """
    text = log.text.lower()
    cues = [cue for cue in _ERROR_CUES.split("|") if cue in text]
    if not cues:
        return []
    return [
        ReportedError("", line, (number,))
        for number, (line, lowered) in enumerate(zip(log.lines, text.split("\n"), strict=True))
        if any(map(lowered.__contains__, cues)) and _has_error_words(line) and (certain or _is_terse(line))
    ]


def _has_error_words(line: str) -> bool:
    return bool(regex(_ERROR_WORDS).search(line)) and not regex(_HARMLESS).search(line)


def _is_terse(line: str) -> bool:
    opening = line.partition(". ")[0]
    error_word = regex(_ERROR_WORDS).search(opening)
    return bool(
        error_word
        and opening.count(" ", 0, error_word.start()) <= 8
        and regex(_TERSE_MESSAGE).match(opening)
        and not regex(_PROSE).search(opening)
    )
