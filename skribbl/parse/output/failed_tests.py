"""Finds the failing tests in an output, and reads why each one failed."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from msgspec.structs import replace

from skribbl.parse.output import failure_patterns
from skribbl.parse.output.error_lines import ReportedError, with_values
from skribbl.parse.output.failure_patterns import EXCEPTION, FailingTest
from skribbl.parse.output.log import Log, PatternTable, regex

NO_REASON = "failed"
BLOCK = 250  # lines under a test's heading that may hold its reason

_REASONS = (
    rf"(?:\*\* \(|→ )?(?P<detail>(?:{EXCEPTION}(?:[:)]| \[|$)|panic: |(?i:assert(?:ion)?|expected|error|got)\b[: ]).*)",
    r"(?:\S+\.\w++:\d++: |[#→] )(?P<detail>(?=.*(?i:expect|want|\bgot\b|fail|error|should|mismatch|must|!=)).+)",
    r"(?:\S+\.\w++:\d++: |→ )(?P<detail>\S.*)",
)
_END_OF_BLOCK = (
    r"={3,} .* ={3,}$|(?:ok|FAIL) *\t|FAIL$|=== RUN|\[ RUN|\[[-=]{10}\]|"
    r"ok \d|--- (?:PASS|SKIP)|PASS\b|Failed examples:|failures:$|⎯+\[\d"
)
_PASSED_TEST = "[✓✔√✅]"


def failing_tests(log: Log, table: PatternTable[FailingTest] = failure_patterns.FAILING_TESTS) -> list[ReportedError]:
    """Each failing test once. Most runners name one several times: in a list, over its details, and at the end."""
    found = log.find(table)
    mentions = []
    for (number, match, entry), block in zip(found, _blocks(log, found), strict=True):
        name, detail, used = match["name"], match.groupdict().get("detail"), [number]
        if not detail or detail.endswith("..."):
            detail, used = _reason(log, entry, block) or (detail or NO_REASON, used)
        if entry.titled_below:
            name = _title(log, name, block)
        mentions.append((ReportedError(name.strip(" :"), detail, (number, *used), "test", block), entry))
    return _without_parents(_one_per_test(mentions))


def _blocks(log: Log, found: list[tuple[int, re.Match[str], FailingTest]]) -> Iterator[Sequence[int]]:
    """For each mention of a test, the lines that may hold its reason."""
    printed = {opener: _printed_by_test(log, opener) for opener in {entry.opener for _, _, entry in found} if opener}
    bounds = pairwise([-1, *(number for number, _, _ in found), len(log.lines)])
    gaps = [range(start + 1, end) for start, end in bounds]
    for index, (_, match, entry) in enumerate(found):
        below = _until_next_section(log, gaps[index + 1][:BLOCK], entry)
        if entry.above:
            yield gaps[index][::-1][:BLOCK]
        elif entry.closing:
            yield gaps[0][-BLOCK:] if index == len(found) - 1 and found[0][2] is entry else ()
        elif entry.opener:
            outputs = printed[entry.opener]
            before_first_opener = outputs[""] if index == 0 and not below else ()  # `tail` has cut the opener off
            yield [*outputs.pop(match["name"], before_first_opener), *below]
        else:
            yield below


def _one_per_test(mentions: list[tuple[ReportedError, FailingTest]]) -> list[ReportedError]:
    """Joins a test's mentions into one, with the fullest name and the first reason."""
    tests: list[ReportedError] = []
    by_last_word: dict[str, dict[str, int]] = {}
    reasons: dict[tuple[str, str], str] = {}
    for mention, entry in mentions:
        words = name_words(mention.name)
        similar = by_last_word.setdefault(words.rpartition(" ")[2], {})
        same = next(
            (each for each in islice(reversed(similar), 50) if each.endswith(words) or words.endswith(each)), None
        )
        # One name under the same kind of heading, with another reason: a different test, in another file or package.
        is_other_test = (
            mention.detail != NO_REASON and reasons.setdefault((words, entry.pattern), mention.detail) != mention.detail
        )
        if same is None or is_other_test:
            similar[words] = len(tests)
            tests.append(mention)
            continue
        index = similar.pop(same)
        similar[max(same, words, key=len)] = index
        named = max(tests[index], mention, key=lambda each: len(each.name))
        explained = mention if tests[index].detail == NO_REASON else tests[index]
        lines = explained.lines if named.lines[0] in explained.lines else (*explained.lines, named.lines[0])
        tests[index] = replace(explained, name=named.name, lines=lines)
    return tests


def name_words(name: str) -> str:
    """A test's name without the separators, which differ from one mention to the next."""
    return " " + " ".join(regex(r"[^\s:./›>]++").findall(name))


def _without_parents(tests: list[ReportedError]) -> list[ReportedError]:
    """A suite that failed only because a test in it did is not a separate failure."""
    parents = {test.name.rpartition("/")[0] for test in tests}
    return [
        test
        for test in tests
        if not (test.detail == NO_REASON and test.name in parents)
        and not regex(r"'?\d+ subtests? failed").match(test.detail)
    ]


def _until_next_section(log: Log, block: range, entry: FailingTest) -> range:
    """Under a Go test, a tick is something that the test logged."""
    end = log.first(_END_OF_BLOCK if entry.opener else f"{_END_OF_BLOCK}|{_PASSED_TEST}", block)
    return range(block.start, end[0]) if end else block


def _title(log: Log, name: str, block: Sequence[int]) -> str:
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
    current: list[int] = []
    printed = {"": current}
    opens, closes = regex(opener).match, regex(r"--- [A-Z]{4}: |\[ +(?:OK|FAILED) +\]|=== PAUSE").match
    for number, line in enumerate(log.lines):
        if match := opens(line):
            current = printed.setdefault(match["name"], [])
        elif closes(line):
            current = []
        else:
            current.append(number)
    return printed


def _reason(log: Log, entry: FailingTest, block: Sequence[int]) -> tuple[str, list[int]] | None:
    general = () if entry.closing else _REASONS
    for pattern in (entry.reason, *general):
        if pattern and (found := log.first(pattern, block)):
            number, match = found
            following = log.after(number, 12) if entry.above else [later for later in block if later > number][:12]
            return with_values(log, match["detail"], number, following)
    return None
