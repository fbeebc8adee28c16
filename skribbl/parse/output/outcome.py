"""Whether a command worked, judged by its output first and its exit code second."""

from typing import Literal

import msgspec
from msgspec.structs import replace

from skribbl.parse.output import error_lines
from skribbl.parse.output.errors import MOST_FAILURES, Failure, failure, failures_in
from skribbl.parse.output.failed_tests import failing_tests
from skribbl.parse.output.failure_shapes import MARKED_TESTS, MESSAGES
from skribbl.parse.output.log import Log, Shape, Table, head_and_tail, regex
from skribbl.parse.output.tally import Tally, add_up, guess_tallies, read_tallies
from skribbl.parse.shell.commands import CheckKind, Command
from skribbl.text import count

Status = Literal["pass", "fail", "pending", "unknown"]

TIMEOUT_EXIT = 124
STOPPED_EXITS = frozenset({130, 141, 143, 144, -2, -13, -15})  # ended from outside, which says nothing of the work
SHORT_OUTPUT = 3  # lines; an error message in so few is the result, and no log record

_TIMED_OUT = Table(Shape("an agent", "timed out", r"(?i)(?:error: |<\w+>)?(?:command|process|execution) timed out"))
_RUNNING = Table(
    Shape(
        "an agent", "background", r"Command .{0,80}?(?:running in (?:the )?background|to the background|backgrounded)"
    ),
    Shape("an agent", "running", r"Process running with session|<status>running<"),
    Shape("gh pr checks", "\tpending\t", r"[^\t]++\tpending\t"),
)
_WRAPPER_FAILED = Table(
    Shape("make", "*** ", r"g?make(?:\[\d+\])?: \*\*\* (?!.*ignored)"),
    Shape("npm, pnpm", "ELIFECYCLE|npm e|npm E|ERR_PNPM", r"\W*+(?:ELIFECYCLE|npm (?:error|ERR!)|ERR_PNPM)"),
    Shape("Bun, Yarn, just, mise", "code |task failed", r"error:? .*(?:exited with|exit) code [1-9]|ERROR task failed"),
)
_MISUSE = Table(Shape("a program", "sage: ", r"[Uu]sage: "))
_BUILT_AND_TESTED = Table(Shape("Maven, Gradle", "BUILD SUCCE", r"(?:\[INFO\] )?BUILD SUCCE"))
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
    failures: tuple[Failure, ...] = ()  # never empty for a failure
    kind: CheckKind | None = None  # what the output shows ran; on failure, the kind that failed
    transient: bool = False  # network, rate limit, lock, port in use
    timed_out: bool = False
    summary: str = ""  # a few words for a feed


def outcome_of(command: Command, output: str, exit_code: int | None) -> Outcome:
    """The outcome of one run. An `exit_code` of None means that the agent did not record it."""
    if echoed := _echoed_exit_code(command, output):
        command, exit_code = replace(command, hides_exit=False), int(echoed)
    if command.looks_only and exit_code == 0 and not command.background and "running in background" not in output[:80]:
        return Outcome("pass")
    run = _Run(command, Log(head_and_tail(output)), exit_code)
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
    )


def _echoed_exit_code(command: Command, output: str) -> str | None:
    """The exit code that `...; echo "exit: $?"` printed. A 0 after a pipe is only the filter's."""
    if command.text.count("$?") != 1 or not regex(r"echo [^;&|\n]{0,40}\$\?\W{0,3}$").search(command.text[-60:]):
        return None
    printed = regex(r"(?<!\d)(\d{1,3})\W{0,3}$").search(output.rstrip()[-8:])
    piped = "|" in command.text
    return printed[1] if printed and not (printed[1] == "0" and (piped or len(command.checks) > 1)) else None


class _Run:
    """The evidence about one run, and the rules that weigh it."""

    def __init__(self, command: Command, log: Log, exit_code: int | None) -> None:
        self.command, self.log, self.exit_code = command, log, exit_code
        self.timed_out = exit_code == TIMEOUT_EXIT or bool(log.find(_TIMED_OUT))
        self.stopped = self.timed_out or exit_code in STOPPED_EXITS
        self.asked: set[CheckKind] = {check.kind for check in command.checks}
        self.tallies = [] if command.looks_only else self._tallies()
        tests = [tally for tally in self.tallies if tally.kind == "test"]
        self.counts = add_up(tests)
        self.failing = [tally for tally in self.tallies if tally.failing]
        self.passing = {tally.kind for tally in self.tallies if tally.says == "pass"}
        if self.counts.get("passed") or (not tests and "test" in self.asked and log.find(_BUILT_AND_TESTED)):
            self.passing.add("test")
        self.ran_nothing = "test" not in self.passing and any(each.counts.keys() != {"failed"} for each in tests)

    def _tallies(self) -> list[Tally]:
        known = read_tallies(self.log)
        return known if any(tally.kind == "test" for tally in known) else known + guess_tallies(self.log)

    def status(self) -> Status:
        if self.failing:
            return "fail"
        if not self.tallies and self.log.find(_RUNNING) and not self._shows_failure():
            return "pending"
        if self.command.looks_only:
            return self._status_of_a_look()
        if self.timed_out or self.exit_code:
            return self._status_after_bad_exit()
        trusted = self.exit_code == 0 and not self.command.hides_exit and not self.command.background
        if not (trusted and self.asked) and self._shows_failure():
            return "fail"
        if self.ran_nothing:
            return "unknown"
        if self._vouched_for():
            return "pass"
        if self.command.background:
            return "pending"
        return (
            "pass" if trusted or self._silence_is_success() or (self.exit_code == 0 and not self.asked) else "unknown"
        )

    def _status_of_a_look(self) -> Status:
        """What a look prints is content, and its exit 1 is an answer, unless the look itself could not be made."""
        if self.exit_code is None or self.stopped:
            return "unknown"
        if self.exit_code == 0:
            return "pending" if self.command.background else "pass"
        said = self._said()
        edges = Log("\n".join(said[:SHORT_OUTPUT] + said[-SHORT_OUTPUT:]))
        complains = len(said) <= SHORT_OUTPUT and any(
            ": " in each.detail for each in error_lines.troubles(edges, certain=True)
        )
        return (
            "fail"
            if self.exit_code >= 126 or complains or error_lines.messages(edges) or edges.find(_MISUSE)
            else "pass"
        )

    def _status_after_bad_exit(self) -> Status:
        if self._shows_failure():
            return "fail"
        # A watcher never exits by itself. Otherwise, each check needs a summary of its own to outrank the exit code.
        if self.counts.get("passed") and (self.stopped or self.asked <= self.passing):
            return "pass"
        if self.timed_out:  # a person who starts a server under `timeout` expects it
            return "fail" if self.asked or self.exit_code != TIMEOUT_EXIT else "unknown"
        if self.asked and self.command.hides_exit and self.exit_code == 1:  # may be `grep` finding nothing
            return "pass" if self.asked <= self.passing or self._silence_is_success() else "unknown"
        return "unknown" if self.stopped or self.ran_nothing else "fail"

    def _said(self) -> list[str]:
        """The lines that the programs printed, without a task runner's echo or an agent's remarks."""
        return [line for line in self.log.lines if not regex(_NOT_OUTPUT).match(line)]

    def _vouched_for(self) -> bool:
        """Whether a passing summary speaks for the run. Compiling is only the start of a test run."""
        return "test" in self.passing if "test" in self.asked else bool(self.passing)

    def _silence_is_success(self) -> bool:
        """Compilers and linters print nothing when all is well, so a filter has hidden nothing."""
        return bool(self.asked) and self.asked <= {"build", "lint", "types"} and not self._said()

    def _shows_failure(self) -> bool:
        """Whether the output shows a failure beyond doubt. What a passing run logs on its way does not count."""
        log = self.log
        if "test" in self.passing:
            last = max(tally.line for tally in self.tallies if tally.kind == "test" or not self.counts)
            if self.asked - self.passing and error_lines.diagnostics(log):
                return True
            if self.exit_code == 0 and not self.command.hides_exit:
                return False
            log = Log("\n".join(log.lines[last + 1 :]))
            return _is_broken(log) or (not self.stopped and bool(log.find(_WRAPPER_FAILED)))
        if _is_broken(log) or log.find(_WRAPPER_FAILED) or self._result_is_an_error():
            return True
        return bool(self.asked) and not self.passing and bool(log.find(MARKED_TESTS))

    def _result_is_an_error(self) -> bool:
        """Whether the output ends in an error message, or opens with one where the exit code cannot say otherwise."""
        if any(line.startswith("❌") for line in self._said()[-1:]):  # how home-made scripts say it, in any language
            return True
        if not self.log.find(MESSAGES):
            return False
        said = [line for line in self._said() if not line.startswith(("at ", "hint:"))]
        opening = said[:1] if self.command.hides_exit and not self.passing else []
        return bool(error_lines.messages(Log("\n".join(opening + said[-SHORT_OUTPUT:]))))

    def failures(self) -> tuple[Failure, ...]:
        found = failures_in(self.log, certain=not self.failing)
        if found and not (found[0].weak and self.failing):
            return found
        if self.failing:
            return (failure("", self.log.lines[self.failing[-1].line], weak=True),)
        if self.timed_out:
            return (failure("", "timed out", weak=True),)
        said = self._said()
        if 0 < len(said) <= SHORT_OUTPUT:  # with one step, a short output can only be its complaint
            return (failure("", " ".join(said), weak=len(self.command.steps) > 1),)
        return (failure("", f"exit code {self.exit_code}" if self.exit_code else "failed", weak=True),)

    def failed_kind(self) -> CheckKind | None:
        if self.command.looks_only:
            return None
        if self.counts.get("failed") or self.counts.get("errors") or failing_tests(self.log):
            return "test"
        kinds = [each.kind for each in error_lines.diagnostics(self.log) if each.kind]
        kinds += [tally.kind for tally in self.failing]
        if kinds and kinds[0] != "test" and self.asked in ({"lint"}, {"types"}):
            return next(iter(self.asked))  # Clippy and `go vet` word their findings as their compilers do
        return kinds[0] if kinds else None

    def passed_kind(self) -> CheckKind | None:
        shown = self.passing | {tally.kind for tally in self.tallies}
        order: tuple[CheckKind, ...] = ("test", "types", "lint", "build")
        return next((kind for kind in order if kind in shown), None)

    def summary(self, status: Status, failures: tuple[Failure, ...]) -> str:
        counts = self.counts
        parts = [f"{counts['failed']} failed"] if counts.get("failed") else []
        parts += [count(counts["errors"], "error")] if counts.get("errors") else []
        if parts or (status == "pass" and counts.get("passed")):
            return ", ".join(parts + ([f"{counts['passed']} passed"] if counts.get("passed") else []))
        if status == "fail":
            return self._summary_of_failure(failures)
        if status == "pass":
            return "passed" if self.asked or self.passing else ""
        if status == "pending":
            return "running"
        return "timed out" if self.timed_out else "no tests ran" if self.ran_nothing else ""

    def _summary_of_failure(self, failures: tuple[Failure, ...]) -> str:
        if errors := sum(tally.counts.get("errors", 0) for tally in self.failing):
            return count(errors, "error")
        if named := sum(bool(each.name) for each in failures):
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
