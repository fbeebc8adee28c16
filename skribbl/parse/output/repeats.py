"""Tells a test summary that is printed again from the summary of another suite, so that no test counts twice."""

from collections import Counter

from skribbl.parse.output.log import Log, regex
from skribbl.parse.output.summaries import SummaryLine, add_up
from skribbl.parse.output.summary_patterns import GRAND_TOTALS
from skribbl.parse.shell.commands import Command

Report = list[SummaryLine]  # all that a runner said at the end of one suite

_PRECISE_TIME = r"\b(?:[1-9]\d*+\.\d++|0\.0*+[1-9]\d++|[1-9]\d++) ?m?s\b"
_LOOP = r"\b(?:for|while|until) .{1,200}?[;\n] *+do\s"
_READERS = frozenset({"cat", "echo", "grep", "head", "rg", "sed", "tail", "tee"})


def single_copy(output: str) -> str:
    """Some clients record the output of a failed command twice, one copy after the other."""
    text = output.strip()
    half = len(text) // 2
    first = text[:half].rstrip()
    return first if first.count("\n") > 2 and first == text[half:].lstrip() else output


def distinct_reports(command: Command, log: Log, summaries: list[SummaryLine]) -> list[Report]:
    """One report for each suite that has counts."""
    reports = _without_parts(_group([summary for summary in summaries if summary.counts]))
    if len(reports) > 1 and _may_repeat(command):
        return _one_round(reports) or _without_excerpt(log, reports)
    # Two suites can have the same counts, but hardly the same time as well.
    distinct: dict[str | int, Report] = {}
    for report in reports:
        text = _text(log, report)
        distinct.setdefault(text if regex(_PRECISE_TIME).search(text) else report[0].line, report)
    return list(distinct.values())


def _group(summaries: list[SummaryLine]) -> list[Report]:
    """Some runners give each count a line of its own."""
    reports: list[Report] = []
    for summary in summaries:
        last = reports[-1] if reports else []
        if last and all(line.tool == summary.tool and line.counts.keys().isdisjoint(summary.counts) for line in last):
            last.append(summary)
        else:
            reports.append([summary])
    return reports


def _without_parts(reports: list[Report]) -> list[Report]:
    """A runner that starts other runners may show their summaries before its own."""
    totals = [report for report in reports if report[0].tool in GRAND_TOTALS]
    if not totals:
        return reports
    return totals + [report for report in reports if report[0].line > totals[-1][0].line]


def _may_repeat(command: Command) -> bool:
    """Whether the command runs one suite more than once, or shows one log more than once."""
    suites = [f"{check.folder} {check.key}" for check in command.checks if check.kind in ("test", "any")]
    if len(set(suites)) > 1 or any("$" in suite for suite in suites):
        return False
    if len(suites) > 1 or (suites and regex(_LOOP).search(command.text)):
        return True
    if "commit" in command.git or "push" in command.git:  # a hook may run the tests again
        return True
    read = Counter(step.argv[-1] for step in command.steps if len(step.argv) > 1 and step.argv[0] in _READERS)
    return any(times > 1 and regex(r"[\w$./~]").match(name) for name, times in read.items())


def _one_round(reports: list[Report]) -> list[Report]:
    """If the same suites ran several times over, the round with the most failures, or else the last."""
    sizes = [add_up(report).get("total") for report in reports]
    for length in range(1, len(sizes) // 2 + 1):
        if len(sizes) % length == 0 and sizes[length:] == sizes[:-length]:
            rounds = [reports[start : start + length] for start in range(0, len(reports), length)]
            return max(reversed(rounds), key=_failing_lines)
    return []


def _failing_lines(reports: list[Report]) -> int:
    return sum(1 for report in reports for line in report if line.failing)


def _without_excerpt(log: Log, reports: list[Report]) -> list[Report]:
    """Leaves out the longest opening or closing stretch that the rest shows too, as `tail` beside `grep` does."""
    texts = [f"\n{_text(log, report)}\n" for report in reports]
    for length in range(len(texts) // 2, 0, -1):
        if "".join(texts[:length]) in "".join(texts[length:]):
            return reports[length:]
        if "".join(texts[-length:]) in "".join(texts[:-length]):
            return reports[:-length]
    return reports


def _text(log: Log, report: Report) -> str:
    return " ".join(log.lines[summary.line] for summary in report)
