"""Whether a command worked, judged by its output first and its exit code second."""

from functools import lru_cache
from typing import Literal

import msgspec
from msgspec.structs import replace

from skribbl.parse.output import error_lines
from skribbl.parse.output.errors import MOST_FAILURES, Failure, failure, failures_in
from skribbl.parse.output.failed_tests import failing_tests
from skribbl.parse.output.failure_patterns import MARKED_TESTS, MESSAGES
from skribbl.parse.output.filters import filters_of, hides_failures, is_cut_by, searches_in
from skribbl.parse.output.log import LinePattern, Log, PatternTable, head_and_tail, regex
from skribbl.parse.output.repeats import distinct_reports, single_copy
from skribbl.parse.output.summaries import SummaryLine, add_up, guess_summaries, read_summaries
from skribbl.parse.output.summary_patterns import NO_TOTAL
from skribbl.parse.shell.commands import CheckKind, Command
from skribbl.text import count

Status = Literal["pass", "fail", "pending", "unknown"]

TIMEOUT_EXIT = 124
STOPPED_EXITS = frozenset({130, 141, 143, 144, -2, -13, -15})  # killed by a signal: neither passed nor failed
QUIET_KINDS = ("build", "lint", "types")
SHORT_OUTPUT = 3  # lines; in so short an output, an error message is the result and not just logging

_TIMED_OUT = PatternTable(
    LinePattern("an agent", "timed out", r"(?i)(?:error: |<\w+>)?(?:command|process|execution) timed out")
)
_RUNNING = PatternTable(
    LinePattern(
        "an agent", "background", r"Command .{0,80}?(?:running in (?:the )?background|to the background|backgrounded)"
    ),
    LinePattern("an agent", "running", r"Process running with session|<status>running<"),
    LinePattern("gh pr checks", "\tpending\t", r"[^\t]++\tpending\t"),
)
WRAPPER_FAILED = PatternTable(
    LinePattern("make", "*** ", r"g?make(?:\[\d+\])?: \*\*\* (?!.*ignored)"),
    LinePattern("npm, pnpm", "ELIFECYCLE|npm e|npm E|ERR_PNPM", r"\W*+(?:ELIFECYCLE|npm (?:error|ERR!)|ERR_PNPM)"),
    LinePattern(
        "Bun, Yarn, just, mise", "code |task failed", r"error:? .*(?:exited with|exit) code [1-9]|ERROR task failed"
    ),
)
_USAGE_MESSAGE = PatternTable(LinePattern("a program", "sage: ", r"[Uu]sage: "))
_BUILT_AND_TESTED = PatternTable(LinePattern("Maven, Gradle", "BUILD SUCCE", r"(?:\[INFO\] )?BUILD SUCCE"))
_NOTHING_TO_CHECK = PatternTable(
    LinePattern("Go", "matched no packages", r"(?:go: )?warning: "),
    LinePattern("Ruff", "No Python files found", r"warning: "),
)
_NOT_OUTPUT = r"$|[>$] |\((?:\w+ completed with )?no (?:output|content)\)$|Shell cwd was reset"
_TRANSIENT = (
    r"(?i)\bE(?:CONN(?:RESET|REFUSED)|TIMEDOUT|AI_AGAIN|NOTFOUND|ADDRINUSE|BUSY|NETUNREACH)\b|"
    r"connection (?:refused|reset|timed out|closed)|(?:could not|couldn't|failed to) (?:resolve host|connect to)|"
    r"temporar(?:y failure|ily unavailable)|network is unreachable|tls handshake timeout|i/o timeout|socket hang up|"
    r"stream error|rate.limit(?:ed| exceeded| reached)|too many requests|bad gateway|service unavailable|"
    r"gateway time-?out|\bhttp\S{0,4} (?:429|50[234])\b|"
    r"(?:address|port \d+ is|port is) (?:already )?(?:in use|allocated)|"
    r"\.lock': file exists|database is locked|could not (?:get|acquire|obtain) (?:the |a )?lock|waiting for file lock"
)


class Outcome(msgspec.Struct, frozen=True):
    status: Status
    passed: int | None = None  # test counts, where a summary shows them
    failed: int | None = None
    errors: int | None = None
    total: int | None = None
    failures: tuple[Failure, ...] = ()  # at least one if the status is "fail"
    kind: CheckKind | None = None  # the kind of check that the output shows; on failure, the one that failed
    transient: bool = False  # network, rate limit, lock, port in use
    timed_out: bool = False
    summary: str = ""  # for display, such as "2 failed, 10 passed"
    skipped: int | None = None


def outcome_of(command: Command, output: str, exit_code: int | None) -> Outcome:
    """The outcome of one run. An `exit_code` of None means that the agent did not record it."""
    if echoed := _echoed_exit_code(command, output):
        command, exit_code = replace(command, hides_exit=False), int(echoed)
    if command.looks_only and exit_code == 0 and not command.background and "running in background" not in output[:80]:
        return Outcome("pass")
    run = _Run(command, read_log(output), exit_code)
    status = run.status()
    failures = run.failures() if status == "fail" else ()
    return Outcome(
        status,
        run.counts.get("passed"),
        run.counts.get("failed"),
        run.counts.get("errors"),
        run.counts.get("total"),
        failures,
        run.failed_kind() if status == "fail" else run.passed_kind(),
        any(regex(_TRANSIENT).search(each.detail) for each in failures[:3]),
        run.timed_out,
        run.summary(status, failures),
        run.counts.get("skipped"),
    )


@lru_cache(maxsize=1)  # the outcome, each check's result and the breaker ask in turn
def read_log(output: str) -> Log:
    return Log(head_and_tail(single_copy(output)))


def _echoed_exit_code(command: Command, output: str) -> str | None:
    """The exit code that `...; echo "exit: $?"` printed. A 0 after a pipe is only the filter's."""
    if command.text.count("$?") != 1 or not regex(r"echo [^;&|\n]{0,40}\$\?\W{0,3}$").search(command.text[-60:]):
        return None
    printed = regex(r"(?<!\d)(\d{1,3})\W{0,3}$").search(output.rstrip()[-8:])
    piped = "|" in command.text
    return printed[1] if printed and not (printed[1] == "0" and (piped or len(command.checks) > 1)) else None


class _Run:
    """One run's command, output and exit code, and the rules that decide its outcome."""

    def __init__(self, command: Command, log: Log, exit_code: int | None) -> None:
        self.command, self.log, self.exit_code = command, log, exit_code
        self.timed_out = exit_code == TIMEOUT_EXIT or bool(log.find(_TIMED_OUT))
        self.stopped = self.timed_out or exit_code in STOPPED_EXITS
        self.requested: set[CheckKind] = {check.kind for check in command.checks}
        self.summaries = [] if command.looks_only else self._summaries()
        tests = [summary for summary in self.summaries if summary.kind == "test"]
        self.counts = add_up([line for report in distinct_reports(command, log, tests) for line in report])
        if not any(self.counts.values()) and any(summary.failing for summary in tests):
            self.counts = {}
        self.failing = [summary for summary in self.summaries if summary.failing]
        self.passing = {summary.kind for summary in self.summaries if summary.result == "pass"}
        if self.counts.get("passed") or (not tests and "test" in self.requested and log.find(_BUILT_AND_TESTED)):
            self.passing.add("test")
        self.ran_nothing = "test" not in self.passing and any(each.counts.keys() != {"failed"} for each in tests)
        self.ran_nothing |= bool(self.requested and not self.passing and log.find(_NOTHING_TO_CHECK))
        by_package = any(summary.tool in NO_TOTAL for summary in tests)
        self.package_filters = filters_of(command, ("test", "any")) if by_package else []
        if self._misses_packages():
            self.counts = {name: number for name, number in self.counts.items() if name == "failed" and number}

    def _misses_packages(self) -> bool:
        if any(regex(r"--(?:lib|bin|test|doc)\b").search(check.key) for check in self.command.checks):
            return False  # only one was asked for
        start_is_cut = is_cut_by("tail", self.package_filters, self.log) and "Finished `test`" not in self.log.text
        return start_is_cut or is_cut_by("head", self.package_filters, self.log)

    def _may_miss_a_failure(self) -> bool:
        """Whether packages that passed are shown, while a filter may have dropped one that failed."""
        if not (self.package_filters and self.command.hides_exit):
            return False
        ends_with_result = self.summaries[-1].line == len(self.log.text.rstrip().split("\n")) - 1
        one_package = all(check.targets and "..." not in check.key for check in self.command.checks)
        if one_package and ends_with_result:
            return False
        return hides_failures(self.package_filters) or is_cut_by("head", self.package_filters, self.log)

    def _summaries(self) -> list[SummaryLine]:
        known = read_summaries(self.log)
        return known if any(summary.kind == "test" for summary in known) else known + guess_summaries(self.log)

    def status(self) -> Status:
        if self.failing:
            return "fail"
        if not self.summaries and self.log.find(_RUNNING) and not self._shows_failure():
            return "pending"
        if self.command.looks_only:
            return self._status_of_read_only()
        if self.timed_out or self.exit_code:
            return self._status_after_bad_exit()
        trusted = self.exit_code == 0 and not self.command.hides_exit and not self.command.background
        if not (trusted and self.requested) and self._shows_failure():
            return "fail"
        if self.ran_nothing or self._may_miss_a_failure():
            return "unknown"
        # A successful build does not show that the tests passed.
        if "test" in self.passing or (self.passing and "test" not in self.requested):
            return "pass"
        if self.command.background:
            return "pending"
        if trusted or self._silence_is_success() or (self.exit_code == 0 and not self.requested):
            return "pass"
        return "unknown"

    def _status_of_read_only(self) -> Status:
        """Errors in the output of grep or cat are file content, and exit 1 only means no match."""
        if self.exit_code is None or self.stopped:
            return "unknown"
        if self.exit_code == 0:
            return "pending" if self.command.background else "pass"
        printed = self._printed()
        edges = Log("\n".join(printed[:SHORT_OUTPUT] + printed[-SHORT_OUTPUT:]))
        has_error_message = len(printed) <= SHORT_OUTPUT and any(
            ": " in each.detail for each in error_lines.unlabelled_errors(edges, certain=True)
        )
        could_not_run = (
            self.exit_code >= 126 or has_error_message or error_lines.messages(edges) or edges.find(_USAGE_MESSAGE)
        )
        return "fail" if could_not_run else "pass"

    def _status_after_bad_exit(self) -> Status:
        if self._shows_failure():
            return "fail"
        # A watcher never exits by itself. Otherwise, each check needs a summary of its own to outrank the exit code.
        if self.counts.get("passed") and (self.stopped or self.requested <= self.passing):
            return "pass"
        if self.timed_out:  # a person who starts a server under `timeout` expects it
            return "fail" if self.requested or self.exit_code != TIMEOUT_EXIT else "unknown"
        if self.requested and self.command.hides_exit and self.exit_code == 1:  # may be `grep` finding nothing
            return "pass" if self.requested <= self.passing or self._silence_is_success() else "unknown"
        return "unknown" if self.stopped or self.ran_nothing else "fail"

    def _printed(self) -> list[str]:
        """The lines that the programs printed, without a task runner's echo or an agent's remarks."""
        return [line for line in self.log.lines if not regex(_NOT_OUTPUT).match(line)]

    def _silence_is_success(self) -> bool:
        """Compilers and linters print nothing when all is well, so a filter has hidden nothing."""
        if not self.requested or not self.requested.issubset(QUIET_KINDS) or self._printed():
            return False
        filters = filters_of(self.command, QUIET_KINDS)
        if "lint" in self.requested:  # a linter's findings need not hold the word "error"
            return not searches_in(filters)
        return not hides_failures(filters)

    def _shows_failure(self) -> bool:
        """Whether the output shows a failure beyond doubt. Errors that a passing run logs do not count."""
        log = self.log
        if "test" in self.passing:
            last = max(summary.line for summary in self.summaries if summary.kind == "test" or not self.counts)
            if self.requested - self.passing and error_lines.diagnostics(log):
                return True
            if self.exit_code == 0 and not self.command.hides_exit:
                return False
            log = Log("\n".join(log.lines[last + 1 :]))
            return _is_broken(log) or (not self.stopped and bool(log.find(WRAPPER_FAILED)))
        if _is_broken(log) or log.find(WRAPPER_FAILED) or self._result_is_an_error():
            return True
        return bool(self.requested) and not self.passing and bool(log.find(MARKED_TESTS))

    def _result_is_an_error(self) -> bool:
        """Whether the output ends in an error message, or starts with one while the exit code is hidden."""
        printed = self._printed()
        if printed and printed[-1].startswith("❌"):  # home-made scripts mark a failure so, in any language
            return True
        if not self.log.find(MESSAGES):
            return False
        printed = [line for line in printed if not line.startswith(("at ", "hint:"))]
        opening = printed[:1] if self.command.hides_exit and not self.passing else []
        return bool(error_lines.messages(Log("\n".join(opening + printed[-SHORT_OUTPUT:]))))

    def failures(self) -> tuple[Failure, ...]:
        found = failures_in(self.log, certain=not self.failing)
        if found and not (found[0].weak and self.failing):
            return found
        if self.failing:
            return (failure("", self.log.lines[self.failing[-1].line], weak=True),)
        if self.timed_out:
            return (failure("", "timed out", weak=True),)
        printed = self._printed()
        if 0 < len(printed) <= SHORT_OUTPUT:  # with one step, a short output must be its error message
            return (failure("", " ".join(printed), weak=len(self.command.steps) > 1),)
        return (failure("", f"exit code {self.exit_code}" if self.exit_code else "failed", weak=True),)

    def failed_kind(self) -> CheckKind | None:
        if self.command.looks_only:
            return None
        if self.counts.get("failed") or self.counts.get("errors") or failing_tests(self.log):
            return "test"
        kinds = [each.kind for each in error_lines.diagnostics(self.log) if each.kind]
        kinds += [summary.kind for summary in self.failing]
        if kinds and kinds[0] != "test" and self.requested in ({"lint"}, {"types"}):
            return next(iter(self.requested))  # Clippy and `go vet` word their findings as their compilers do
        return kinds[0] if kinds else None

    def passed_kind(self) -> CheckKind | None:
        shown = self.passing | {summary.kind for summary in self.summaries}
        order: tuple[CheckKind, ...] = ("test", "types", "lint", "build")
        return next((kind for kind in order if kind in shown), None)

    def summary(self, status: Status, failures: tuple[Failure, ...]) -> str:
        counts = self.counts
        parts = []
        if counts.get("failed"):
            parts.append(f"{counts['failed']} failed")
        if counts.get("errors"):
            parts.append(count(counts["errors"], "error"))
        if counts.get("passed") and (parts or status == "pass"):
            parts.append(f"{counts['passed']} passed")
        if parts:
            return ", ".join(parts)
        if status == "fail":
            return self._summary_of_failure(failures)
        if status == "pass":
            return "passed" if self.requested or self.passing else ""
        if status == "pending":
            return "running"
        if self.timed_out:
            return "timed out"
        return "no tests ran" if self.ran_nothing and self.summaries else ""

    def _summary_of_failure(self, failures: tuple[Failure, ...]) -> str:
        # A count that follows the same line again is a copy.
        distinct = {tuple(self.log.lines[max(each.line - 1, 0) : each.line + 1]): each for each in self.failing}
        if errors := sum(summary.counts.get("errors", 0) for summary in distinct.values()):
            return count(errors, "error")
        if named := sum(1 for each in failures if each.name):
            if diagnostics := error_lines.diagnostics(self.log):
                return count(len({(each.name, self.log.lines[each.lines[0]]) for each in diagnostics}), "error")
            if self.failed_kind() == "test" and named < MOST_FAILURES:
                return f"{named} failed"
        if self.timed_out:
            return "timed out"
        return f"exit {self.exit_code}" if self.exit_code else "failed"


def _is_broken(log: Log) -> bool:
    """An indented exception is quoted, in a docstring or a log record; a real one starts its line."""
    crashed = any(not log.is_indented(crash.lines[0]) for crash in error_lines.crashes(log))
    return crashed or bool(error_lines.diagnostics(log) or failing_tests(log))
