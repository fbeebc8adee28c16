"""Reads the summary lines of an output, from a known runner or a home-made one, and adds them up."""

import re
from collections import Counter

import msgspec

from skribbl.parse.output.log import LinePattern, Log, PatternTable, regex
from skribbl.parse.output.summary_patterns import COUNTED_AS, LAST_LINE_COUNTS, SUMMARIES, SummaryResult
from skribbl.parse.shell.commands import CheckKind

_FIELD = {word: field for field, words in COUNTED_AS.items() for word in words.split()}
_NUMBER_FIRST = (
    r"(?<![\w./])(?P<number>\d{1,9}+) "
    r"(?:(?:tests?|checks?|cases?|specs?) (?=pass|fail|succ|skip))?(?P<word>[a-z]++)"
)
_WORD_FIRST = r"\b(?P<word>[a-z]++)(?: *+[:=] *+| ++)(?P<number>\d{1,9}+)(?![\w/%]|\.\d)"
_FRACTION = (
    r"(?<![\w./])(?P<passed>\d{1,9}+) ?(?:/|of|out of) ?(?P<total>\d{1,9}+) "
    r"(?:[a-z]++ ){0,2}?(?:pass(?:ed|ing)?|ok|succeeded)\b",
    r"\bpass(?:ed|ing)?:? ++(?P<passed>\d{1,9}+) ?(?:/|of|out of) ?(?P<total>\d{1,9}+)",
    r"(?<![\w./])(?P<failed>\d{1,9}+) ?(?:/|of|out of) ?(?P<total>\d{1,9}+) (?:[a-z]++ ){0,2}?fail(?:ed|ing)?\b",
    r"\bfailed:? ++(?P<failed>\d{1,9}+) ?(?:/|of|out of) ?(?P<total>\d{1,9}+)",
    r"\ball (?P<passed>\d{1,9}+) (?:[a-z]++ ){0,2}?passed",
)
# A short line that opens with a number, a counted word or a label; prose and log records do neither.
_HOME_MADE = PatternTable(
    LinePattern(
        "a home-made runner",
        "pass|Pass|PASS|fail|Fail|FAIL|Total|total| ok| OK",
        r"(?i)(?=.{0,120}$)(?=\D*+\d)[^\w\"'`{+|]*+(?:[a-z][\w ]{0,30}+(?::| -|\]|\.)\W++|(?:all|ran|tests?|checks?) )?"
        r"(?:\d++(?: ?/ ?\d| [a-z])|(?:pass|fail|total|ok)[a-z]*+(?: tests)?[ :=]++\d)",
    )
)
_ALL_PASSED = PatternTable(
    LinePattern(
        "a home-made runner",
        "All |ALL |all ",
        r"(?i)\W*+all (?:\w++ ){0,2}(?:tests|checks|specs|cases|assertions) (?:passed|pass|ok|successful)\W*+$",
    ),
    LinePattern("Go", "--- PASS: ", "--- PASS: "),
)
_TAP = PatternTable(LinePattern("TAP", "ok ", r"(?:ok|(?P<failed>not ok)) \d++(?: (?!.*# (?i:todo|skip))|$)"))


class SummaryLine(msgspec.Struct, frozen=True):
    """The result and the counts in one summary line."""

    line: int
    kind: CheckKind
    result: SummaryResult
    counts: dict[str, int] = {}
    tool: str = ""

    @property
    def failing(self) -> bool:
        return self.result == "fail" or bool(self.counts.get("failed") or self.counts.get("errors"))


def read_summaries(log: Log) -> list[SummaryLine]:
    """The summary lines of the tools that the tables know."""
    summaries: dict[int | str, SummaryLine] = {}
    for number, match, entry in log.find(SUMMARIES):
        counts = _named_counts(match) if match.re.groupindex or entry.result != "counts" else _counts(match.string)
        slot = entry.tool if entry.tool in LAST_LINE_COUNTS else number
        summaries[slot] = SummaryLine(number, entry.kind, entry.result, counts, entry.tool)
    return list(summaries.values())


def guess_summaries(log: Log) -> list[SummaryLine]:
    """The summary of a runner that no table knows."""
    blocks: list[SummaryLine] = []
    for number, match, _ in log.find(_HOME_MADE):
        counts = _fraction(match.string) or _counts(match.string)
        if blocks and blocks[-1].line == number - 1 and not counts.keys() & blocks[-1].counts.keys():
            counts |= blocks.pop().counts  # one count to a line
        blocks.append(SummaryLine(number, "test", "counts", counts))
    blocks = [block for block in blocks if _is_about_tests(log.lines[block.line], block.counts)]
    blocks = [block for block in blocks if block.failing or _adds_up(block.counts)]
    if blocks:  # a grand total comes last, but must not hide a part that failed
        return [max(blocks, key=lambda block: (block.failing, block.line))]
    if points := log.find(_TAP):
        failed = sum(1 for _, match, _ in points if match["failed"])
        return [SummaryLine(points[-1][0], "test", "counts", {"passed": len(points) - failed, "failed": failed})]
    passes = log.find(_ALL_PASSED)
    return [SummaryLine(passes[-1][0], "test", "pass")] if passes else []


def _is_about_tests(line: str, counts: dict[str, int]) -> bool:
    """Downloads and jobs count their successes and failures too, but only checks use the word "pass"."""
    about_tests = bool(regex(r"(?i)test|check|case|spec|assert|scenario").search(line))
    if "passed" not in counts:
        return "failed" in counts and about_tests
    return about_tests or "pass" in line.lower() or ("succe" not in line.lower() and len(counts) > 1)


def _adds_up(counts: dict[str, int]) -> bool:
    """If fewer passed than ran, the rest may have failed under a name that is not known."""
    return "passed" not in counts or counts["passed"] + counts.get("skipped", 0) >= counts.get("total", 0)


def _named_counts(match: re.Match[str]) -> dict[str, int]:
    return {field: int(number) for field, number in match.groupdict().items() if number}


def _fraction(line: str) -> dict[str, int]:
    lowered = line.lower()
    match = next(filter(None, (regex(pattern).search(lowered) for pattern in _FRACTION)), None)
    if not match:
        return {}
    counts = _counts(lowered[match.end() :]) | _named_counts(match)
    if "passed" in counts and "total" in counts:
        counts.setdefault("failed", max(counts["total"] - counts["passed"] - counts.get("skipped", 0), 0))
    return counts


def _counts(line: str) -> dict[str, int]:
    """Reads "12 passed, 1 failed" and "PASS 12 FAIL 1" alike, by whichever order explains more of the line."""
    readings = [
        [match for match in regex(pattern).finditer(line.lower()) if match["word"] in _FIELD]
        for pattern in (_NUMBER_FIRST, _WORD_FIRST)
    ]
    counts: Counter[str] = Counter()
    for match in max(readings, key=len):
        counts[_FIELD[match["word"]]] += int(match["number"])
    return dict(counts)


def add_up(summaries: list[SummaryLine]) -> dict[str, int]:
    """The test counts over all packages and suites, with those that follow from the others filled in."""
    counts: Counter[str] = Counter()
    for summary in summaries:
        counts.update(summary.counts)
    if not counts or (not counts.total() and any(summary.failing for summary in summaries)):
        return {}
    others = counts["failed"] + counts["skipped"]
    if "passed" not in counts and "total" in counts:
        counts["passed"] = max(counts["total"] - others - counts["errors"], 0)
    return {"failed": 0, **counts, "total": max(counts["total"], counts["passed"] + others)}
