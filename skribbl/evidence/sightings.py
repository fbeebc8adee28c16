"""Finds the places in an output where a failure is reported, and reads what failed and why."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import msgspec

from skribbl.evidence import failure_shapes as shapes
from skribbl.evidence.failure_shapes import EXCEPTION, FailingTest
from skribbl.evidence.log import Log, Shape, regex

if TYPE_CHECKING:
    from skribbl.evidence.commands import CheckKind

NO_REASON = "failed"
BLOCK = 250  # lines under a test's heading in which its reason may stand

_REASONS = (
    rf"(?:\*\* \(|→ )?(?P<detail>(?:{EXCEPTION}(?:[:)]| \[|$)|panic: |(?i:assert(?:ion)?|expected|error|got)\b[: ]).*)",
    r"(?:\S+\.\w++:\d++: |[#→] )(?P<detail>(?=.*(?i:expect|want|\bgot\b|fail|error|should|mismatch|must|!=)).+)",
    r"(?:\S+\.\w++:\d++: |→ )(?P<detail>\S.*)",
)
_VALUE = r"(?i:[-+#] +)?(?i:expected|received|actual|got|want|left|right|but was|which is)(?: \w++)? *+: *+\S|[-+] ++(?!Expected|Received|expected|actual)\S"
_END_OF_BLOCK = r"={3,} .* ={3,}$|(?:ok|FAIL) *\t|ok \d|--- (?:PASS|SKIP)|[✓✔√✅]|PASS\b|Failed examples:|failures:$|⎯+\[\d"

_TROUBLE = (
    r"(?i)\b(?:fail(?:ed|ure)|cannot|can't|could(?: not|n't)|unable to|not (?:found|allowed|permitted|defined|unique)|"
    r"has not been|(?:does|did)(?: not|n't) (?:exist|match)|no (?:such|changes to make)|denied|refused|rejected|"
    r"blocked|invalid|unknown (?:\w+ )?(?:option|flag|command)|unrecognized|unexpected|timed out|already (?:exists|in use)|"
    r"exceeds|has been modified|found \d+ matches|unauthorized|forbidden|exit(?:ed with)? (?:code|status) [1-9]|errored)"
)
_TROUBLE_CUES = "fail|not|n't|unable|no |denied|refused|rejected|blocked|invalid|unknown|unrecog|unexpec|timed|already|exce|modif|match|unauth|forbid|exit|errored"
_CONVERSATION = (
    r"(?i)\b(?:i|we|my|our|me|us|please|let's|still|again|seems?|maybe|why|fix|should|but it|when|if|because|so|now)\b|\?|"
    r"^(?:the|this|that|it|there|they|a|an|and|also|ok|no,|yes|add|make|check|handle)\b|^[-*#>|+/`]|^\d+\. |[;{,]$"
)
_TERSE_MESSAGE = r"(?:\S++ ){0,4}?\S+: \S|\W*+[A-Z]|g?make"


class Sighting(msgspec.Struct, frozen=True):
    name: str
    detail: str
    lines: tuple[int, ...]  # the line that reports it, then those that the name and detail were read from
    kind: "CheckKind | None" = None


def failing_tests(log: Log, table: Sequence[FailingTest] = shapes.FAILING_TESTS) -> list[Sighting]:
    """Every mention of a failing test. Most runners name one twice or more: in a list, over its details, at the end."""
    found = log.all_matches(table)
    openers = {shape.opener for _, _, shape in found if shape.opener}
    printed = {opener: _printed_by_test(log, opener) for opener in openers}
    bounds = pairwise([-1, *(number for number, _, _ in found), len(log.lines)])
    gaps = [range(start + 1, end) for start, end in bounds]
    sightings = []
    for index, (number, match, shape) in enumerate(found):
        name, detail = match["name"], match.groupdict().get("detail")
        used = [number]
        if not detail:
            block = gaps[index][::-1][:BLOCK] if shape.above else _until_next_section(log, gaps[index + 1][:BLOCK])
            own_output = printed.get(shape.opener, {}).pop(name, None)
            detail, used = _reason(log, shape, own_output or block)
            if shape.titled_below:
                name = _title(log, name, block)
        sightings.append(Sighting(name.strip(" :"), detail, (number, *used), "test"))
    return sightings


def _until_next_section(log: Log, block: range) -> range:
    end = log.first(_END_OF_BLOCK, block)
    return range(block.start, end[0]) if end else block


def _title(log: Log, name: str, block: range) -> str:
    """Mocha spreads a title over several lines, and ends it with a colon."""
    parts = [name]
    for number in block[:6]:
        line = log.lines[number]
        if not line or ": " in line or line == "Message:":
            break
        parts.append(line)
        if line.endswith(":"):
            return " ".join(parts)
    return name


def _printed_by_test(log: Log, opener: str) -> dict[str, list[int]]:
    printed: dict[str, list[int]] = {}
    current: list[int] = []
    opens, closes = regex(opener).match, regex(r"--- [A-Z]{4}: |\[ +(?:OK|FAILED) +\]|=== PAUSE").match
    for number, line in enumerate(log.lines):
        if match := opens(line):
            current = printed.setdefault(match["name"], [])
        elif closes(line):
            current = []
        else:
            current.append(number)
    return printed


def _reason(log: Log, shape: FailingTest, block: Sequence[int]) -> tuple[str, list[int]]:
    for pattern in (shape.reason, *_REASONS) if block else ():
        if pattern and (found := log.first(pattern, block)):
            number, match = found
            following = log.after(number, 12) if shape.above else [later for later in block if later > number][:12]
            return _with_values(log, match["detail"], number, following)
    return NO_REASON, []


def _with_values(log: Log, detail: str, number: int, following: Sequence[int]) -> tuple[str, list[int]]:
    """Adds the expected and actual values from the lines below: without them, progress would look like a loop."""
    values = [later for later in following if regex(_VALUE).match(log.lines[later])][:4]
    if not values and (detail.endswith(":") or detail in ("|-", ">-", "")):
        values = [later for later in following if log.lines[later]][:1]
    return " ".join([detail.removeprefix("|-"), *(log.lines[later] for later in values)]).strip(), [number, *values]


def diagnostics(log: Log) -> list[Sighting]:
    """The errors of compilers, type checkers and linters."""
    found: dict[int, Sighting] = {}
    for shape in shapes.DIAGNOSTICS:
        for number, match in log.matches(shape):
            parts, lines = match.groupdict(), [number]
            if shape.rest:
                nearby = log.after(number, shape.reach) if shape.reach > 0 else log.before(number, -shape.reach)
                if not (rest := log.first(shape.rest, nearby)):
                    continue
                parts |= rest[1].groupdict()
                lines.append(rest[0])
            detail = parts.get("detail") or f"{shape.tool} would change it"
            found.setdefault(number, Sighting(parts.get("name") or "", detail, tuple(lines), shape.kind))
    return [found[number] for number in sorted(found)]


def crashes(log: Log) -> list[Sighting]:
    found = _unnamed(log, shapes.CRASHES)
    chained = "Traceback (most" in log.text or "Caused by: " in log.text
    return found[::-1] if chained else found  # in a chain, the last one is what a cut output still shows


def messages(log: Log) -> list[Sighting]:
    return _unnamed(log, shapes.MESSAGES)


def mentions(log: Log) -> list[Sighting]:
    return _unnamed(log, shapes.MENTIONS)


def _unnamed(log: Log, table: Sequence[Shape]) -> list[Sighting]:
    return [_read_message(log, number, match) for number, match, _ in log.all_matches(table)]


def _read_message(log: Log, number: int, match: re.Match[str]) -> Sighting:
    detail, lines = _with_values(log, match["detail"] or "", number, log.after(number, 4))
    return Sighting("", detail or match[0], tuple(lines))


def troubles(log: Log) -> list[Sighting]:
    """Unlabelled lines that say, as a program would and a person would not, that something could not be done."""
    text = log.text.lower()
    cues = [cue for cue in _TROUBLE_CUES.split("|") if cue in text]
    return [
        Sighting("", log.lines[number], (number,))
        for number, lowered in enumerate(text.split("\n") if cues else ())
        if any(map(lowered.__contains__, cues)) and _is_trouble(log.lines[number])
    ]


def _is_trouble(line: str) -> bool:
    opening = line.partition(". ")[0]
    return bool(
        regex(_TROUBLE).search(opening)
        and regex(_TERSE_MESSAGE).match(opening)
        and not regex(_CONVERSATION).search(opening)
        and not regex(r"(?i)\b0 fail|fail\w*+[:=] *0|^\W*+(?:warn|hint|note|info|ok\b|pass)|^[✓✔✅]").search(opening)
    )
