from msgspec import field

from skribbl.events import Change, Compaction
from skribbl.parse.paths import is_prose, is_scratch
from skribbl.signals.base import Evidence, Severity, Signal, Watch, escalated
from skribbl.signals.memory.edits import EditHistory, Hunk, replaced_lines
from skribbl.signals.memory.reads import Readings
from skribbl.state.actions import Action
from skribbl.state.request import Request
from skribbl.text import clip

MAX_PATHS = 150
# After these git commands, files hold other versions for a good reason.
REPLACES_FILES = {"checkout", "switch", "restore", "reset", "stash", "merge", "rebase", "pull", "cherry-pick", "revert"}


class Revisit(Signal):
    """The agent goes back to finished work unasked.

    ## What it is
    A piece of code returns to an earlier version twice (`threshold`), each time after a failure.

    It is also raised when edits keep vanishing and have to be made again, or when a file that the agent created
    before its last commit is created anew without being read in this turn. Undoing the edit that fixed a test is a
    note, and so is the return of a solved error; both together are a warning if the error stays. Reading the same
    lines of an unchanged file a third time in one turn is a note, and a fifth time a warning. It clears with passing
    tests or a commit.

    ## Why it matters
    The agent no longer knows why the code is as it is, so each fix is at risk from the next.

    ## When it is wrong
    The agent switches between versions on purpose and does not say so. Not counted: a revert that you asked for, debug
    prints, imports, prose, what follows a checkout, stash or merge, and the first read after a compaction.
    """

    name = "revisit"
    advice = "Say which version is right, and have it committed before the work goes on."
    threshold = 2
    is_loop = True

    edits: EditHistory = field(default_factory=EditHistory)
    readings: Readings = field(default_factory=Readings)
    changed: list[str] | None = None  # files changed since the last prompt; the first change to each was asked for
    created: dict[str, Evidence] = {}  # by path
    seen: list[str] = []  # files read or changed since the last prompt or compaction
    last_setback: int = 0  # line of the last failure or prompt

    def on_request(self, request: Request, watch: Watch) -> None:
        # A bare "stop" asks for no edit. Anything longer may well be asking for the other version.
        self.changed = [] if request.message.undoes or " " in request.message.text else None
        self.last_setback, self.seen = request.at.line, []
        self._forget_reads(list(self.readings.files), watch)

    def on_compaction(self, compaction: Compaction, watch: Watch) -> None:
        self.seen = []
        self._forget_reads(list(self.readings.files), watch)

    def on_action(self, action: Action, watch: Watch) -> None:
        if action.mutates:
            self._forget_reads([change.path for change in action.changes] or list(self.readings.files), watch)
        if action.command and REPLACES_FILES.intersection(action.command.git):
            self._clear_edits(watch)
            self.edits, self.created = EditHistory(), {}
        for change in action.changes:
            if not (is_scratch(change.path) or is_prose(change.path)):
                self._follow_creation(change, action, watch)
                self._follow_edit(change, action, watch)
        paths = [read.path for read in action.reads] + [change.path for change in action.changes]
        if paths:
            self.seen = list(dict.fromkeys(self.seen + paths))[-MAX_PATHS:]
        self._follow_reads(action, watch)
        if action.failures and not action.is_trivial:
            self.last_setback = action.at.line
            self._follow_error(action, watch)
        elif action.verdict == "pass" and action.command and (action.command.checks or action.command.git):
            self._settle(action, watch)

    def _follow_creation(self, change: Change, action: Action, watch: Watch) -> None:
        path, commits = change.path, watch.ledger.commits
        if change.how == "delete":
            self.created.pop(path, None)
        elif change.creates:
            first, again = self.created.get(path), Evidence(action.at, f"created {path}")
            if first and commits and commits[-1].at.line > first.at.line and path not in self.seen:
                message = f"Created {path} anew without reading it, though it wrote that file before its last commit"
                advice = "It may have forgotten finished work. Look at the diff before it goes on."
                evidence = [first, Evidence(commits[-1].at, "committed"), again]
                watch.flag("created", "warning", message, evidence, advice)
            self.created = dict([*list(self.created.items())[-MAX_PATHS:], (path, again)])

    def _follow_edit(self, change: Change, action: Action, watch: Watch) -> None:
        intended = watch.ledger.is_experimenting
        if self.changed is not None and change.path not in self.changed:
            self.changed, intended = [*self.changed[-MAX_PATHS:], change.path], True
        lost = self.edits.shown_lost_by(change)
        sides = self.edits.sides(change)
        if not sides:
            return
        hunk = self.edits.undone_by(change.path, sides, action.at)
        if hunk:
            after_setback = self.last_setback > hunk.line
            hunk.add_evidence(action.at, "changed back")
            if not intended:
                self._judge_undoing(hunk, watch, after_setback=after_setback)
        elif lost:
            hunk = lost
            hunk.add_evidence(action.at, "redid an edit to")
            if not intended:
                self._judge_loss(hunk, watch)
        else:
            hunk = Hunk(change.path, *sides, [Evidence(action.at, f"changed {change.path}")])
            self.edits.add(hunk)
        hunk.before, hunk.after = sides
        # A patch may match text that is in the file several times. An edit by itself has to match one place.
        hunk.replaced = replaced_lines(change) if len(action.changes) == 1 else ()

    def _judge_undoing(self, hunk: Hunk, watch: Watch, *, after_setback: bool) -> None:
        """Leaving a version that has not failed is a move, a clean-up or a trial, and no loop."""
        if after_setback:
            hunk.returns += 1
        if after_setback and hunk.returns >= watch.threshold:
            times = {1: "once", 2: "twice"}.get(hunk.returns, f"{hunk.returns} times")
            message = f"{hunk.path} has gone back to an earlier version {times}"
            watch.flag(f"edits {hunk.path}", escalated(hunk.returns, watch.threshold), message, hunk.evidence)
        elif hunk.fixed:
            message = f"Undid its own fix in {hunk.path} for: {hunk.fixed}"
            watch.flag(f"fix {hunk.path}", "note", message, hunk.evidence)

    def _judge_loss(self, hunk: Hunk, watch: Watch) -> None:
        hunk.losses += 1
        losses = sum(other.losses for other in self.edits.of(hunk.path))
        if losses > watch.threshold or hunk.losses >= watch.threshold:
            message = f"{losses} edits to {hunk.path} were lost and had to be made again"
            advice = "Something keeps reverting the file: a formatter, a linter or a hook. Find it first."
            watch.flag(f"edits {hunk.path}", "warning", message, hunk.evidence, advice)

    def _follow_reads(self, action: Action, watch: Watch) -> None:
        for path, reading in self.readings.record(action):
            if reading.needless >= max(watch.threshold - 1, 1):
                severity: Severity = "warning" if reading.needless > watch.threshold else "note"
                message = f"Keeps reading lines of {path} that it has read twice, and that have not changed"
                advice = "Ask what it is looking for. If it has forgotten what it read, restart from a handoff."
                watch.flag(f"reads {path}", severity, message, reading.evidence, advice)
        self._forget_reads(self.readings.overflow, watch)

    def _follow_error(self, action: Action, watch: Watch) -> None:
        problem = watch.ledger.problem_shown_by(action)
        if not (problem and problem.check and problem.fixes and problem.edited_to_fix):
            return
        if problem.failures[0].weak or problem.transient or watch.ledger.is_experimenting:
            return
        undone = any(hunk.fixed and hunk.line > problem.fixes[-1].line for hunk in self.edits.hunks)
        evidence = [Evidence(problem.fixes[-1], "it passed"), Evidence(action.at, f"{action.label} failed")]
        message = f"A solved error is back: {clip(problem.summary, 140)}"
        advice = "Find the edit that brought it back; the handoff names the last point at which checks passed."
        watch.flag(
            f"error {problem.id}", "warning" if undone and problem.count > 1 else "note", message, evidence, advice
        )

    def _settle(self, passed: Action, watch: Watch) -> None:
        for problem in watch.ledger.known_problems:
            if problem.state != "open":
                watch.clear(f"error {problem.id}")
            is_test = problem.check is not None and problem.check.kind == "test"
            if is_test and problem.state == "fixed" and problem.closed == passed.at:
                self.edits.credit(problem.last.line, clip(problem.summary, 100))
        command = passed.command
        if command and ("commit" in command.git or any(check.kind in ("test", "any") for check in command.checks)):
            self._clear_edits(watch)

    def _clear_edits(self, watch: Watch) -> None:
        watch.clear("created")
        for path in {hunk.path for hunk in self.edits.hunks}:
            watch.clear(f"edits {path}")
            watch.clear(f"fix {path}")

    def _forget_reads(self, paths: list[str], watch: Watch) -> None:
        for path in paths:
            if self.readings.files.pop(path, None):
                watch.clear(f"reads {path}")
