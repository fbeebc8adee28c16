"""Whether a command worked, judged by its output first and its exit code second."""

from typing import Literal

import msgspec

from skribbl.evidence import sightings
from skribbl.evidence.commands import CheckKind, Command
from skribbl.evidence.errors import Failure, failure, failures_in
from skribbl.evidence.failure_shapes import MARKED_TESTS
from skribbl.evidence.log import Log, Shape, head_and_tail, regex
from skribbl.evidence.tally import Tally, add_up, guess_tallies, read_tallies
from skribbl.text import count

Status = Literal["pass", "fail", "pending", "unknown"]

TIMEOUT_EXIT = 124
STOPPED_EXITS = frozenset({130, 141, 143, 144, -2, -13, -15})  # ended from outside, which says nothing of the work
SHORT_OUTPUT = 3  # lines; an error message in so few is the result, and no log record

_TIMED_OUT = Shape("an agent", "timed out", r"(?i)(?:error: |<\w+>)?(?:command|process|execution) timed out")
_RUNNING = Shape(
    "an agent",
    "background|running",
    r"Command (?:is )?running in (?:the )?background|Command .{0,80}(?:moved to the background|backgrounded)|"
    r"Process running with session|<status>running<",
)
_WRAPPER_FAILED = Shape(
    "a task runner",
    "*** |ELIFECYCLE|task failed|exited with code|failed with exit code|npm error|npm ERR!|ERR_PNPM",
    r"g?make(?:\[\d+\])?: \*\*\* (?!.*ignored)|\W*ELIFECYCLE|ERROR task failed|error:? .*(?:exited with|exit) code [1-9]|npm (?:error|ERR!)|ERR_PNPM",
)
_MISUSE = Shape("a program", "sage: |option|: ", r"(?i)usage: |[\w./-]++: (?:.*: )?(?:invalid|illegal|unknown|unrecognized|unmatched|unterminated) ")
_TRANSIENT = (
    r"(?i)\bE(?:CONN(?:RESET|REFUSED)|TIMEDOUT|AI_AGAIN|NOTFOUND|ADDRINUSE|BUSY|NETUNREACH)\b|"
    r"connection (?:refused|reset|timed out|closed)|(?:could not|couldn't|failed to) (?:resolve host|connect to)|"
    r"temporar(?:y failure|ily unavailable)|network is unreachable|tls handshake timeout|i/o timeout|socket hang up|"
    r"stream error|rate.limit(?:ed| exceeded| reached)|too many requests|bad gateway|service unavailable|gateway time-?out|"
    r"\bhttp\S{0,4} (?:429|50[234])\b|(?:address|port \d+ is|port is) (?:already )?(?:in use|allocated)|"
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


class _Run:
    """The evidence about one run, and the rules that weigh it."""

    def __init__(self, command: Command, log: Log, exit_code: int | None) -> None:
        self.command, self.log, self.exit_code = command, log, exit_code
        self.timed_out = exit_code == TIMEOUT_EXIT or log.shows(_TIMED_OUT)
        self.asked: set[CheckKind] = {check.kind for check in command.checks}
        self.tallies = [] if command.looks_only else self._tallies()
        tests = [tally for tally in self.tallies if tally.kind == "test"]
        self.counts = add_up(tests)
        self.failing = [tally for tally in self.tallies if tally.failing]
        self.passing = {tally.kind for tally in self.tallies if tally.says == "pass"}
        if self.counts.get("passed"):
            self.passing.add("test")
        elif "total" in self.counts and all(tally.says != "pass" or len(tests) == 2 for tally in tests):
            self.passing.discard("test")  # unittest says "OK" after running nothing
        self.ran_nothing = bool(tests) and "test" not in self.passing

    def _tallies(self) -> list[Tally]:
        known = read_tallies(self.log)
        return known if any(tally.kind == "test" for tally in known) else known + guess_tallies(self.log)

    def status(self) -> Status:
        if self.failing:
            return "fail"
        if not self.tallies and self.log.shows(_RUNNING):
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
        return "pass" if trusted or self._silence_is_success() or (self.exit_code == 0 and not self.asked) else "unknown"

    def _status_of_a_look(self) -> Status:
        """What a look prints is content, and its exit 1 is an answer, unless the look itself could not be made."""
        if self.exit_code is None or self.timed_out or self.exit_code in STOPPED_EXITS:
            return "unknown"
        if self.exit_code == 0:
            return "pending" if self.command.background else "pass"
        edges = Log("\n".join(self.log.lines[:SHORT_OUTPUT] + self.log.lines[-SHORT_OUTPUT:]))
        return "fail" if self.exit_code >= 126 or sightings.messages(edges) or edges.shows(_MISUSE) else "pass"

    def _status_after_bad_exit(self) -> Status:
        stopped = self.timed_out or self.exit_code in STOPPED_EXITS
        if self._shows_failure():
            return "fail"
        # A watcher never exits by itself. Otherwise, each check needs a summary of its own to outrank the exit code.
        if "test" in self.passing and self.counts and (stopped or self.asked <= self.passing):
            return "pass"
        if self.asked and self.asked <= self.passing and self._exit_is_anothers():
            return "pass"
        if self.timed_out:
            return "fail" if self.asked or self.exit_code != TIMEOUT_EXIT else "unknown"
        return "unknown" if stopped or (self.ran_nothing and not self._error_messages()) else "fail"

    def _exit_is_anothers(self) -> bool:
        return self.command.hides_exit

    def _vouched_for(self) -> bool:
        """Whether a passing summary speaks for the run. Compiling is only the start of a test run."""
        if "test" in self.asked:
            return "test" in self.passing or self.log.shows(Shape("Maven, Gradle", "BUILD SUCCE", ""))
        return bool(self.passing)

    def _silence_is_success(self) -> bool:
        """Compilers and linters print nothing when all is well, so a filter has hidden nothing."""
        quiet_tools = bool(self.asked) and self.asked <= {"build", "lint", "types"}
        echo = regex(r"$|[>$] |\((?:\w+ completed with )?no (?:output|content)\)$").match
        return quiet_tools and all(map(echo, self.log.lines))

    def _shows_failure(self) -> bool:
        """Whether the output shows a failure beyond doubt. What a passing run logs on its way does not count."""
        log = self.log
        if "test" in self.passing:
            last = max(tally.line for tally in self.tallies if tally.kind == "test")
            if self.asked - self.passing and sightings.diagnostics(log):
                return True
            if self.exit_code == 0 and not self.command.hides_exit:
                return False
            log = Log("\n".join(log.lines[last + 1 :]))
            return bool(sightings.crashes(log) or sightings.diagnostics(log) or sightings.failing_tests(log))
        if sightings.crashes(log) or sightings.diagnostics(log) or sightings.failing_tests(log):
            return True
        if log.shows(_WRAPPER_FAILED) or self._error_messages():
            return True
        return bool(self.asked) and not self.passing and bool(log.all_matches(MARKED_TESTS))

    def _error_messages(self) -> bool:
        """Whether the output ends in an error message, which is then its result."""
        last = [line for line in self.log.lines if line and not line.startswith(("at ", "hint:"))][-SHORT_OUTPUT:]
        return bool(sightings.messages(Log("\n".join(last))))

    def failures(self) -> tuple[Failure, ...]:
        if found := failures_in(self.log):
            return found
        if self.failing:
            return (failure("", self.log.lines[self.failing[0].line], weak=True),)
        if self.timed_out:
            return (failure("", "timed out", weak=True),)
        said = [line for line in self.log.lines if line]
        if said and (len(said) <= SHORT_OUTPUT or not self.exit_code):
            return (failure("", said[-1], weak=True),)
        return (failure("", f"exit code {self.exit_code}", weak=True),)

    def failed_kind(self) -> CheckKind | None:
        if self.command.looks_only:
            return None
        kinds = [tally.kind for tally in self.failing]
        if "test" in kinds or (not kinds and sightings.failing_tests(self.log)):
            return "test"
        kinds = [each.kind for each in sightings.diagnostics(self.log)[:1] if each.kind] or kinds
        if kinds and self.asked in ({"lint"}, {"types"}):
            return next(iter(self.asked))  # Clippy and `go vet` word their findings as their compilers do
        return kinds[0] if kinds else None

    def passed_kind(self) -> CheckKind | None:
        shown = {tally.kind for tally in self.tallies}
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
            if diagnostics := sightings.diagnostics(self.log):
                return count(len({(each.name, self.log.lines[each.lines[0]]) for each in diagnostics}), "error")
            if self.failed_kind() == "test" and named < 12:
                return f"{named} failed"
        if self.timed_out:
            return "timed out"
        return f"exit {self.exit_code}" if self.exit_code else "failed"
