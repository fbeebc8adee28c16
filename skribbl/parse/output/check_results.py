"""Shares out a command's outcome among its checks: in `lint && test`, which one failed, and did the other pass?"""

from msgspec import Struct
from msgspec.structs import replace

from skribbl.parse.output import error_lines
from skribbl.parse.output.filters import filters_of, hides_failures, is_cut_by
from skribbl.parse.output.log import regex
from skribbl.parse.output.outcome import WRAPPER_FAILED, Outcome, outcome_of, read_log
from skribbl.parse.output.repeats import distinct_reports
from skribbl.parse.output.summaries import SummaryLine, read_summaries
from skribbl.parse.output.summary_patterns import NO_TOTAL
from skribbl.parse.shell.commands import Check, CheckKind, Command
from skribbl.parse.shell.pipelines import parse_pipelines
from skribbl.parse.shell.programs import Effect

_FAILED_TASK = (
    r"(?m)^\[([^\]\n]{1,80}+)\] ERROR task failed",  # mise
    r"(?m)^error: (?:script|Recipe) [\"`]([^\"`\n]{1,80}+)",  # Bun, just
    r"(?m)^g?make: \*\*\* \[(?:\S{1,200}: )?([^\]\n]{1,80}+)\] Error \d++$",
)


class _Position(Struct, frozen=True):
    """Where a check stands in its command."""

    chain: int  # shared by pipelines that `&&` joins
    piped: bool  # its exit code is lost
    hidden: bool  # its errors would not be in the output, or it may not have run


def check_results(command: Command, output: str, outcome: Outcome) -> list[Outcome]:
    """An outcome for each of the command's checks. It is "unknown" unless the output shows it."""
    if not command.checks:
        return []
    if len(command.checks) > 1 or (outcome.status == "fail" and _does_more(command)):
        results = _Checks(command, output, outcome).results()
    else:
        results = [outcome]
    for index, check in enumerate(command.checks):
        # It lists the files that are not formatted, and exits with 0.
        if check.runner == "gofmt" and regex(r"(?m)^\S+\.go$").search(output):
            results[index] = Outcome("unknown")
    return results


def _does_more(command: Command) -> bool:
    """Whether a step that is no check may be the one that failed."""
    others: list[Effect] = []
    checked = False
    for pipeline in parse_pipelines(command.text)[0]:
        others += [stage.effect for stage in pipeline if not stage.effect.checks and not stage.effect.read_only]
        checked = checked or any(stage.effect.checks for stage in pipeline)
        if pipeline[-1].call.next_operator == ";" and not checked and not command.hides_exit:
            others = []  # the exit code is not theirs
    return any(effect.git or effect.kind == "run" for effect in others)


def _positions(command: Command) -> list[_Position]:
    positions = []
    chain, operator = 0, ";"
    for pipeline in parse_pipelines(command.text)[0]:
        if operator != "&&":
            chain += 1
        hidden = operator == "||" or pipeline[-1].redirected or hides_failures([stage.argv for stage in pipeline])
        for stage in pipeline:
            positions += [_Position(chain, stage is not pipeline[-1], hidden) for _ in stage.effect.checks]
        operator = pipeline[-1].call.next_operator
    return positions


class _Checks:
    """The checks of one command, which the methods name by their index."""

    def __init__(self, command: Command, output: str, outcome: Outcome) -> None:
        self.command, self.log, self.outcome = command, read_log(output), outcome
        self.failed_tasks = {task for pattern in _FAILED_TASK for task in regex(pattern).findall(output)}
        self.checks = command.checks
        self.all = list(range(len(self.checks)))
        self.positions = _positions(command)
        self.summaries = read_summaries(self.log)
        self.failing = [summary for summary in self.summaries if summary.failing]
        self.own_reports = self._own_reports()
        self.failed = self._failed() if outcome.status == "fail" else set()

    def results(self) -> list[Outcome]:
        return [self._result(index) for index in self.all]

    def _result(self, index: int) -> Outcome:
        if index in self.own_reports:
            return self.own_reports[index]
        has_counts = self._of_kind("test") == [index]
        if index in self.failed:
            if len(self.failed) == 1 and (has_counts or self.outcome.total is None):
                return self.outcome
            own = [summary for summary in self.failing if self._printers(summary) == [index]]
            return replace(self._from_lines(index, own), status="fail") if own else Outcome("fail", summary="failed")
        if not self._passed(index):
            return Outcome("unknown")
        if self.outcome.status == "pass" and (has_counts or self._of_kind(self.outcome.kind) == [index]):
            return self.outcome
        if has_counts and not (self.outcome.failed or self.outcome.errors):
            passed = self.outcome.passed
            summary = f"{passed} passed" if passed else "passed"
            return replace(self.outcome, status="pass", failures=(), kind="test", summary=summary)
        return Outcome("pass")

    def _from_lines(self, index: int, summaries: list[SummaryLine]) -> Outcome:
        """The outcome as if the check had run alone and printed only these lines."""
        alone = replace(self.command, text="", checks=(self.checks[index],))
        return outcome_of(alone, "\n".join(self.log.lines[summary.line] for summary in summaries), None)

    def _own_reports(self) -> dict[int, Outcome]:
        """If several suites printed one summary each, those came in the order of the checks."""
        tests = self._of_kind("test")
        summaries = [summary for summary in self.summaries if summary.kind == "test"]
        reports = distinct_reports(self.command, self.log, summaries)
        if len(tests) < 2 or len(reports) != len(tests):
            return {}
        if self.outcome.status == "fail" and not any(line.failing for report in reports for line in report):
            return {}  # the counts do not show what failed
        results = {index: self._from_lines(index, report) for index, report in zip(tests, reports, strict=True)}
        return {index: result for index, result in results.items() if result.status != "unknown"}

    def _of_kind(self, kind: CheckKind | None) -> list[int]:
        exact = [index for index in self.all if self.checks[index].kind == kind]
        return exact or [index for index in self.all if self.checks[index].kind == "any"]

    def _printers(self, summary: SummaryLine) -> list[int]:
        """The checks that may have printed the line."""
        if summary.tool == "pre-commit" and self.command.git:
            return []
        of_kind = self._of_kind(_kind_of_check(summary))
        return [index for index in of_kind if _is_tool(self.checks[index], summary.tool)] or of_kind

    def _failed(self) -> set[int]:
        """The checks that a task runner names, or that alone can have printed a failure."""
        suspects = [[index] for index in self.all if self.checks[index].runner.partition(" ")[2] in self.failed_tasks]
        suspects += [self._printers(summary) for summary in self.failing]
        if not any(suspects):
            suspects = [self._suspects_without_summary()]
        narrowed = ([index for index in each if not self._let_next_run(index)] for each in suspects)
        return {each[0] for each in narrowed if len(each) == 1}

    def _suspects_without_summary(self) -> list[int]:
        if not _does_more(self.command):
            return self._of_kind(self.outcome.kind) or self.all
        if not self.outcome.kind or any(summary.tool == "pre-commit" for summary in self.failing):
            return []
        return [index for index in self._of_kind(self.outcome.kind) or self.all if not self._has_summary(index)]

    def _has_summary(self, index: int) -> bool:
        return any(self._printers(summary) == [index] for summary in self.summaries)

    def _let_next_run(self, index: int) -> bool:
        """Whether tests ran that `&&` starts only after this check has passed."""
        position, tests = self.positions[index], self._of_kind("test")
        ran = bool(tests) and any(_kind_of_check(summary) == "test" for summary in self.summaries)
        follow = all(test > index and self.positions[test].chain == position.chain for test in tests)
        return ran and follow and not position.piped

    def _passed(self, index: int) -> bool:
        if self._let_next_run(index):
            return True
        if self.outcome.status == "pass":
            return not self.command.hides_exit or self._shows_pass(index) or self._shows_no_error(index)
        return bool(self.failed) and self._shows_pass(index)

    def _shows_pass(self, index: int) -> bool:
        own = [summary for summary in self.summaries if index in self._printers(summary)]
        if any(summary.failing for summary in own):
            return False
        passing = [summary for summary in own if summary.result == "pass" or summary.counts.get("passed")]
        if self.checks[index].kind == "test" and self._may_miss_packages(own):
            return False
        # Checks that print alike need a line each.
        return bool(passing) and len(passing) >= len(self._printers(passing[0]))

    def _may_miss_packages(self, summaries: list[SummaryLine]) -> bool:
        if not any(summary.tool in NO_TOTAL for summary in summaries):
            return False
        filters = filters_of(self.command, ("test",))
        return hides_failures(filters) or is_cut_by("head", filters, self.log)

    def _shows_no_error(self, index: int) -> bool:
        """Compilers and linters may print nothing when all is well."""
        if self.positions[index].hidden:
            return False
        if self.checks[index].kind in ("test", "any"):
            return self._of_kind("test") == [index] and self.outcome.kind == "test"
        return not (self.log.find(WRAPPER_FAILED) or error_lines.messages(self.log))


def _kind_of_check(summary: SummaryLine) -> CheckKind:
    """`go test` reports a package that does not compile as a failed build."""
    return "test" if summary.tool == "Go" else summary.kind


def _is_tool(check: Check, tools: str) -> bool:
    return any(tool in check.runner.split() for tool in tools.lower().split(", "))
