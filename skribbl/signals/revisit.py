from msgspec import field

from skribbl.events import Compaction
from skribbl.parse.paths import is_scratch
from skribbl.signals.base import Evidence, Severity, Signal, Watch, escalated
from skribbl.signals.memory.edits import EditHistory, Hunk
from skribbl.signals.memory.reads import Readings
from skribbl.state.actions import Action
from skribbl.state.request import Request
from skribbl.text import clip

MAX_ASKED = 150


class Revisit(Signal):
    """The agent goes back to finished work unasked.

    ## What it is
    A piece of a file returns to an earlier version twice (`threshold`), or the same edit has to be made again and
    again. The edit that fixed a test is undone. An error that a passing run had cleared comes back (a note) and stays.
    The same lines of an unchanged file are read a third time in one turn (a note), and a fourth. It clears with passing
    tests or a commit.

    ## Why it matters
    The agent no longer knows why the code is as it is, so each fix is at risk from the next.

    ## When it is wrong
    The agent switches between versions on purpose and does not say so. One revert, a revert that you asked for, debug
    prints and the first read after a compaction are not counted.
    """

    name = "revisit"
    advice = "Say which version is right, and have it committed before the work goes on."
    threshold = 2
    is_loop = True

    edits: EditHistory = field(default_factory=EditHistory)
    readings: Readings = field(default_factory=Readings)
    changed: list[str] | None = None  # files changed since the last prompt; the first change to each was asked for

    def on_request(self, request: Request, watch: Watch) -> None:
        # A bare "stop" asks for no edit. Anything longer may well be asking for the other version.
        self.changed = [] if request.message.undoes or " " in request.message.text else None
        self._forget_reads(list(self.readings.files), watch)

    def on_compaction(self, compaction: Compaction, watch: Watch) -> None:
        self._forget_reads(list(self.readings.files), watch)

    def on_action(self, action: Action, watch: Watch) -> None:
        if action.mutates:
            self._forget_reads([change.path for change in action.changes] or list(self.readings.files), watch)
        self._follow_edits(action, watch)
        self._follow_reads(action, watch)
        if action.failures:
            self._follow_error(action, watch)
        elif action.verdict == "pass" and action.command and (action.command.checks or action.command.git):
            self._settle(action, watch)

    def _follow_edits(self, action: Action, watch: Watch) -> None:
        for change in (change for change in action.changes if not is_scratch(change.path)):
            if asked := self.changed is not None and change.path not in self.changed:
                self.changed = [*(self.changed or ())[-MAX_ASKED:], change.path]
            if (again := self.edits.record(change, action.at)) and not (asked or watch.ledger.is_experimenting):
                hunk, undone = again
                (self._judge_undoing if undone else self._judge_redoing)(hunk, watch)

    def _judge_undoing(self, hunk: Hunk, watch: Watch) -> None:
        hunk.returns += 1
        if hunk.returns >= watch.threshold:
            times = {1: "once", 2: "twice"}.get(hunk.returns, f"{hunk.returns} times")
            message = f"{hunk.path} has gone back to an earlier version {times}"
            watch.flag(f"edits {hunk.path}", escalated(hunk.returns, watch.threshold), message, hunk.evidence)
        elif hunk.fixed:
            message = f"Undid its own fix in {hunk.path} for: {hunk.fixed}"
            watch.flag(f"edits {hunk.path}", "warning", message, hunk.evidence)

    def _judge_redoing(self, hunk: Hunk, watch: Watch) -> None:
        hunk.redone += 1
        redone = sum(other.redone for other in self.edits.hunks if other.path == hunk.path)
        if redone > watch.threshold or hunk.redone >= watch.threshold:
            message = f"{redone} edits to {hunk.path} were lost and had to be made again"
            advice = "Something keeps reverting the file: a formatter, a hook or a checkout. Find it first."
            watch.flag(f"edits {hunk.path}", "warning", message, hunk.evidence, advice)

    def _follow_reads(self, action: Action, watch: Watch) -> None:
        for path, reading in self.readings.record(action):
            if reading.needless >= max(watch.threshold - 1, 1):
                severity: Severity = "warning" if reading.needless >= watch.threshold else "note"
                message = f"Keeps reading lines of {path} that it has read twice, and that have not changed"
                advice = "Ask what it is looking for. If it has forgotten what it read, restart from a handoff."
                watch.flag(f"reads {path}", severity, message, reading.evidence, advice)
        self._forget_reads(self.readings.overflow, watch)

    def _follow_error(self, action: Action, watch: Watch) -> None:
        problem = watch.ledger.problem_shown_by(action)
        if not (problem and problem.check and problem.fixes and problem.edited_to_fix):
            return
        if not (problem.failures[0].weak or problem.transient or watch.ledger.is_experimenting):
            stays = problem.count > 1 or len(problem.fixes) > 1
            evidence = [Evidence(problem.fixes[-1], "it passed"), Evidence(action.at, f"{action.label} failed")]
            message = f"A solved error is back: {clip(problem.summary, 140)}"
            advice = "Find the edit that brought it back; the handoff names the last point at which checks passed."
            watch.flag(f"error {problem.id}", "warning" if stays else "note", message, evidence, advice)

    def _settle(self, passed: Action, watch: Watch) -> None:
        for problem in (problem for problem in watch.ledger.known_problems if problem.state != "open"):
            watch.clear(f"error {problem.id}")
            if (
                problem.state == "fixed"
                and problem.closed == passed.at
                and problem.check
                and problem.check.kind == "test"
            ):
                self.edits.credit(problem.last.line, clip(problem.summary, 100))
        command = passed.command
        if command and ("commit" in command.git or any(check.kind in ("test", "any") for check in command.checks)):
            for hunk in (hunk for hunk in self.edits.hunks if hunk.returns or hunk.redone):
                watch.clear(f"edits {hunk.path}")

    def _forget_reads(self, paths: list[str], watch: Watch) -> None:
        for path in paths:
            if self.readings.files.pop(path, None):
                watch.clear(f"reads {path}")
