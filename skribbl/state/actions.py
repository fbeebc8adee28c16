"""Joins each tool call to its result, and each background job to its later output, and works out what happened."""

import re
from typing import Literal

from msgspec import Struct, structs

from skribbl.events import Change, JobEnded, ResultStatus, ToolCall, ToolKind, ToolResult
from skribbl.parse.output.errors import Failure, find_failures, mask
from skribbl.parse.output.log import Log
from skribbl.parse.output.outcome import Outcome, outcome_of
from skribbl.parse.output.summaries import read_summaries
from skribbl.parse.paths import Place, file_name
from skribbl.parse.prose.own_lines import OWN_MARK
from skribbl.parse.shell.commands import Command, FileRead, FileWrite, parse_command
from skribbl.parse.shell.notable import restored_paths
from skribbl.state.clock import Moment
from skribbl.text import clip, digest

OWN_DENIAL = "This call was not run"
MAX_OPEN_CALLS = 60
MAX_JOBS = 20
RECENT_IDS = 100
JOB_OUTPUT_KEPT = 6000
COMPARED_OUTPUT = 2000
HOUSEKEEPING = {"chmod", "chown", "ln", "mkdir", "kill", "killall", "pkill", "systemctl", "launchctl", "gh", "open"}
HOUSEKEEPING |= {"install", "uninstall", "add", "restart", "stop", "fmt", "format"}
IDLE = {"echo", "printf", "true", ":", "sleep", "write-output", "write-host", "start-sleep"}
_NUMBER = re.compile(r"\d+")
_DENIED_BY_GUARD = re.compile(rf"(?:.{{0,120}} )?{OWN_MARK} {OWN_DENIAL}")  # after the client's own preamble
_CD_ERROR = r"\S{0,20}:(?: line \d+:)? ?cd:"
_FILE_ERROR = re.compile(
    r"^(?:(?:cp|mv|rm|ln|tee|touch): |sed: can't read |error: pathspec |fatal: (?:bad source|invalid reference)"
    rf"|{_CD_ERROR}).*",
    re.MULTILINE,
)
_NOTHING = re.compile(r"\s*$|No (?:matches|files|results) |Found 0 |\(.*no output\)")


class Action(Struct):
    """A call whose result is known. It is passed to the ledger and the signals, and not kept."""

    at: Moment
    call: ToolCall
    status: ResultStatus
    output: str
    folder: str  # relative to the project
    command: Command | None = None
    outcome: Outcome | None = None  # of a command
    failures: tuple[Failure, ...] = ()
    changes: tuple[Change, ...] = ()  # those that landed, with paths relative to the project
    reads: tuple[FileRead, ...] = ()
    restored: tuple[str, ...] = ()  # files and folders that git put back as they were last committed
    path: str = ""  # of a read or an edit
    label: str = ""  # what was done, on one line
    key: int = 0  # equal for calls that ask the same
    repeated: bool = False  # the same call gave the same result a little earlier, with nothing changed since

    @property
    def kind(self) -> ToolKind:
        return self.call.kind

    @property
    def ran(self) -> bool:
        """False if the person, a hook or the client stopped it."""
        return self.status not in ("refused", "blocked", "cancelled")

    @property
    def verdict(self) -> Literal["pass", "fail", "pending", "unknown"]:
        if self.outcome:
            return self.outcome.status
        if self.status == "ok":
            return "pass"
        return "fail" if self.status == "error" else "unknown"

    @property
    def ended_at_cd(self) -> bool:
        """Whether the folder was missing, so that nothing after `cd` ran."""
        return self.verdict == "fail" and bool(re.fullmatch(rf"(?:Exit code \d+\n)?{_CD_ERROR}.*\s*", self.output))

    @property
    def waits(self) -> bool:
        return self.kind == "wait" or bool(self.command and self.command.waits)

    @property
    def mutates(self) -> bool:
        """Whether the project may be different now."""
        opaque = self.kind == "delegate" or bool(self.command and self.command.may_write)
        return bool(self.changes) or (opaque and self.ran)

    @property
    def exercises(self) -> bool:
        """Whether it ran the work itself, as a script, a request or a browser does."""
        if not self.command:
            return self.ran and self.kind in ("mcp", "web")
        programs = [step.argv[:3] for step in self.command.steps if step.kind == "run" and step.argv]
        return self.ran and any(HOUSEKEEPING.isdisjoint(words) for words in programs)

    @property
    def is_trivial(self) -> bool:
        return self.kind in ("read", "edit", "search") or bool(self.command and self.command.looks_only)

    @property
    def is_idle(self) -> bool:
        """Whether it only printed fixed text or slept."""
        if not self.command or self.failures or self.command.writes or "$" in self.call.target:
            return False
        return bool(self.command.steps) and all(
            step.argv and step.argv[0].lower() in IDLE for step in self.command.steps
        )

    @property
    def slip(self) -> bool:
        """A trivial step that failed: a wrong path, an edit that did not match."""
        return self.is_trivial and self.verdict == "fail"

    @property
    def found_nothing(self) -> bool:
        searches = self.kind == "search"
        if self.command and self.command.looks_only:
            searches = any(step.kind == "search" for step in self.command.steps)
        return searches and self.verdict != "fail" and self.printed_nothing

    @property
    def printed_nothing(self) -> bool:
        return len(self.output) < 60 and bool(_NOTHING.match(self.output))

    @property
    def result_key(self) -> int:
        """Equal for outputs that differ only in times and the like. Masking is slow, and files hold no such noise."""
        if self.is_idle:
            return digest(_NUMBER.sub("#", self.output[:COMPARED_OUTPUT]))
        if self.is_trivial and not self.waits:
            return digest(f"{len(self.output)} {self.output[: 4 * COMPARED_OUTPUT]}")
        half = COMPARED_OUTPUT // 2
        text = self.output if len(self.output) <= COMPARED_OUTPUT else self.output[:half] + self.output[-half:]
        return digest(mask(text))

    @property
    def rerun(self) -> str:
        """The command to run again. Of a longer script, only the line that checks."""
        if self.command and ("<<" in self.call.target or len(self.call.target) > 300):
            for line in reversed(self.call.target.split("\n")):
                if any(check.runner in line for check in self.command.checks):
                    return clip(line, 300)
        return clip(self.call.target.strip().replace("\\\n", " ").replace("\n", "; "), 300)


class Job(Struct):
    call: ToolCall
    at: Moment
    output: str = ""


class Calls(Struct):
    open: dict[str, ToolCall] = {}
    jobs: dict[str, Job] = {}
    closed: list[str] = []

    def begin(self, call: ToolCall, place: Place) -> None:
        """The folder is fixed now: by the time of its result, the call's own `cd` has moved the agent."""
        self.open[call.id] = call if call.folder else structs.replace(call, folder=place.current)
        if len(self.open) > MAX_OPEN_CALLS:
            del self.open[next(iter(self.open))]

    def finish(self, result: ToolResult, at: Moment, place: Place) -> list[Action]:
        """The call's own action, and that of the job that it saw end."""
        if (call := self.open.pop(result.id, None)) is None:
            return []
        self.closed = [*self.closed[-RECENT_IDS:], call.id]
        if result.status == "running" and result.job and call.kind != "wait":
            self.jobs[result.job] = Job(call, at, _shortened(result.output))
            if len(self.jobs) > MAX_JOBS:
                del self.jobs[next(iter(self.jobs))]
        actions = [_make_action(call, result, at, place)]
        if call.kind == "wait" and (job := self.jobs.get(call.target)) and result.status != "refused":
            # Some clients give all the output so far at each poll, and others only what is new.
            whole = result.output if job.output[-200:] in result.output else f"{job.output}\n{result.output}"
            job.output = _shortened(whole)
            if result.status != "running":
                del self.jobs[call.target]
                actions.append(_make_action(job.call, structs.replace(result, output=whole), at, place))
        return actions

    def end_job(self, end: JobEnded, at: Moment, place: Place) -> list[Action]:
        if (job := self.jobs.pop(end.job, None)) is None:
            return []
        killed = end.exit_code is None or end.exit_code > 128
        status: ResultStatus = "error" if end.exit_code else "ok"
        if killed and job.call.kind == "shell":
            status = "cancelled"
        result = ToolResult(job.call.id, end.output or job.output, status, end.exit_code)
        return [_make_action(job.call, result, at, place)]


def _shortened(output: str) -> str:
    """Its end, after the summary lines of the rest: a workspace prints one for each package, and they add up."""
    if len(output) <= JOB_OUTPUT_KEPT:
        return output
    start = Log(output[:-JOB_OUTPUT_KEPT])
    summaries = "".join(f"{start.lines[summary.line]}\n" for summary in read_summaries(start))
    return summaries[-JOB_OUTPUT_KEPT:] + output[-JOB_OUTPUT_KEPT:]


def _make_action(call: ToolCall, result: ToolResult, at: Moment, place: Place) -> Action:
    place = place.inside(call.folder)
    status = "cancelled" if result.status != "ok" and _DENIED_BY_GUARD.match(result.output) else result.status
    action = Action(at, call, status, result.output, place.relative("."))
    landed = status in ("ok", "unrecorded")
    changes = [*(call.changes if landed else ()), *result.changes]
    if call.kind == "shell":
        action.label = clip(call.target, 160)
        changes = _read_command(action, result, place) if action.ran else []
        action.command = action.command or parse_command(call.target)
        # A counter does not make one idle call differ from the next.
        work = _NUMBER.sub("#", call.target) if action.is_idle else action.command.key
        action.key = digest(f"{action.folder} {work}")
    else:
        action.path = place.relative(call.target) if call.kind in ("read", "edit") and call.target else ""
        name = call.kind if call.kind in ("read", "edit") else call.name.removeprefix("mcp__")
        action.label = clip(f"{name} {action.path or call.target}", 160)
        if call.kind == "read" and landed:
            action.reads = (FileRead(action.path, *(call.span or (None, None))),)
        hunks = "".join(change.old + change.new for change in call.changes)
        action.key = digest(f"{call.name} {call.target} {call.span} {call.arguments} {hunks}")
    if status == "blocked" or (status == "error" and not action.outcome and call.kind != "wait"):
        action.failures = find_failures(result.output) if call.kind == "mcp" else ()
        action.failures = action.failures or (_first_line(result.output),)
    action.changes = tuple(
        structs.replace(change, path=place.relative(change.path)) for change in changes if change.path.strip("./")
    )
    return action


def _read_command(action: Action, result: ToolResult, place: Place) -> list[Change]:
    command = action.command = parse_command(action.call.target)
    action.folder = place.inside(command.folder or "").relative(".")
    if result.status in ("ok", "error"):
        exit_code = 1 if result.status == "error" and result.exit_code is None else result.exit_code
        action.outcome = outcome_of(command, result.output, exit_code)
        action.failures = action.outcome.failures if action.outcome.status == "fail" else ()
    if action.verdict != "fail":
        action.reads = tuple(structs.replace(read, path=place.relative(read.path)) for read in command.reads)
    if command.git and action.verdict != "fail":
        action.restored = tuple(map(place.relative, restored_paths(command)))
    if result.changes or (action.verdict == "fail" and not command.checks and len(command.steps) == 1):
        return list(result.changes)
    return [_as_change(write) for write in _writes_made(command, result.output)]


def _writes_made(command: Command, output: str) -> list[FileWrite]:
    """Without those that an error message names. If it names none of them, any may have failed."""
    errors = "\n".join(_FILE_ERROR.findall(output[:COMPARED_OUTPUT])) if command.writes else ""
    if not errors:
        return list(command.writes)
    made = [write for write in command.writes if file_name(write.path) not in errors]
    return made if len(made) < len(command.writes) else [write for write in made if write.content]


def _as_change(write: FileWrite) -> Change:
    if write.how == "delete":
        return Change(write.path, "delete")
    return Change(write.path, "write", new=write.content) if write.content else Change(write.path)


def _first_line(output: str) -> Failure:
    """A tool reports its own error on the first line."""
    line = clip(output.strip().partition("\n")[0], 200) or "failed with no message"
    return Failure("", line, mask(line), weak=not output.strip())
