from msgspec import Struct

from skribbl.events import Change, Compaction
from skribbl.evidence.hunks import changed_lines, is_debugging
from skribbl.evidence.paths import is_scratch
from skribbl.evidence.vocabulary import Phrase
from skribbl.signals.base import Evidence, Severity, Signal, Watch, escalated
from skribbl.state.actions import Action
from skribbl.state.conversation import Request
from skribbl.state.ledger import Said
from skribbl.text import clip, digest

MAX_HUNKS = 150
MAX_READ_FILES = 40
MAX_READS = 60
WHOLE_FILE = 2000  # lines, where a read gives no end
COVERED = 0.8
NOTHING = digest("")
EXCUSED_CALLS = 8  # how long "just to check" covers


class Hunk(Struct):
    """One change to one file, which can be in place or undone."""

    path: str
    sides: tuple[int, int]  # the lines on either side, as digests, in a fixed order
    showing: int  # the side that was last written
    evidence: list[Evidence]
    old_length: int  # of the text that it last replaced
    old: int
    redone: int = 0
    returns: int = 0  # unasked
    fixed: str = ""  # the error that it cured

    def was_lost(self, change: Change, before: int) -> bool:
        """Text that this edit replaced is there to be replaced again."""
        replaced = before in self.sides and before not in (self.showing, NOTHING)
        return replaced and self.old_length > 0 and digest(change.old[: self.old_length]) == self.old


class Reading(Struct):
    spans: list[tuple[int, int]] = []
    evidence: list[Evidence] = []
    needless: int = 0


class Revisit(Signal):
    """The agent goes back to finished work unasked.

    ## What it is
    A piece of a file returns to an earlier version twice (`threshold`), or the same edit has to be made again and
    again. The edit that fixed an error is undone. An error that a passing run had cleared comes back and stays. The
    same lines of an unchanged file are read a third time in one turn. It clears with a passing check or a commit.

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

    hunks: list[Hunk] = []
    versions: dict[str, int] = {}  # of files that were written whole
    readings: dict[str, Reading] = {}
    asked: list[str] | None = None  # files changed since the last prompt; the first change to each was asked for
    remarks: list[tuple[int, str]] = []  # the latest replies, with the count of calls at each

    def on_request(self, request: Request, watch: Watch) -> None:
        # A bare "stop" asks for no edit. Anything longer may well be asking for the other version.
        self.asked = [] if request.message.undoes or " " in request.message.text else None
        self._forget_all_reads(watch)

    def on_compaction(self, compaction: Compaction, watch: Watch) -> None:
        self._forget_all_reads(watch)

    def _forget_all_reads(self, watch: Watch) -> None:
        for path in list(self.readings):
            self._forget_reads(path, watch)

    def on_reply(self, said: Said, watch: Watch) -> None:
        if not said.thinking:
            self.remarks = [*self.remarks[-3:], (watch.ledger.actions, said.statement.gist)]

    def _is_excused(self, watch: Watch) -> bool:
        """Whether the agent has just said that it breaks or undoes something only to check."""
        recent = (text for calls, text in self.remarks if watch.ledger.actions - calls <= EXCUSED_CALLS)
        return any(Phrase(text).has("deliberate") for text in recent)

    def on_action(self, action: Action, watch: Watch) -> None:
        for change in action.changes:
            self._forget_reads(change.path, watch)
            if not is_scratch(change.path) and (sides := self._sides(change)):
                self._edit(change, *sides, action, watch)
        if action.mutates and not action.changes:
            self._forget_all_reads(watch)
        self._reread(action, watch)
        self._follow_errors(action, watch)

    def _sides(self, change: Change) -> tuple[int, int] | None:
        """The text before and after."""
        if change.how == "write":
            before, self.versions[change.path] = self.versions.pop(change.path, None), digest(change.new)
            self.versions = dict(list(self.versions.items())[-MAX_HUNKS:])
            return None if before in (None, self.versions[change.path]) else (before or 0, self.versions[change.path])
        self.versions.pop(change.path, None)
        removed, added = changed_lines(change.old, change.new)
        if not (removed or added) or is_debugging(removed + added):
            return None
        return digest("\n".join(removed)), digest("\n".join(added))

    def _edit(self, change: Change, before: int, after: int, action: Action, watch: Watch) -> None:
        path, sides = change.path, (min(before, after), max(before, after))
        if asked := self.asked is not None and path not in self.asked:
            self.asked = [*(self.asked or ())[-MAX_HUNKS:], path]
        ours = [hunk for hunk in self.hunks if hunk.path == path]
        undone = next((hunk for hunk in ours if hunk.sides == sides and hunk.showing == before), None)
        hunk = undone or next((hunk for hunk in ours if hunk.was_lost(change, before)), None)
        if hunk is None:
            hunk = Hunk(
                path, sides, after, [Evidence(action.at, f"changed {path}")], len(change.old), digest(change.old)
            )
            self.hunks = [*self.hunks[-MAX_HUNKS:], hunk]
            return
        hunk.sides, hunk.showing, hunk.old_length, hunk.old = sides, after, len(change.old), digest(change.old)
        hunk.evidence = [
            *hunk.evidence[-6:],
            Evidence(action.at, f"{'changed back' if undone else 'redid an edit to'} {path}"),
        ]
        if asked or self._is_excused(watch):
            return
        if not undone:
            hunk.redone += 1
            if (redone := sum(other.redone for other in ours)) > watch.threshold or hunk.redone >= watch.threshold:
                message = f"{redone} edits to {path} were lost and had to be made again"
                advice = "Something keeps reverting the file: a formatter, a hook or a checkout. Find it first."
                watch.flag(f"edits {path}", "warning", message, hunk.evidence, advice)
        else:
            hunk.returns += 1
            if hunk.returns >= watch.threshold:
                message = f"{path} has gone back to an earlier version {_times(hunk.returns)}"
                watch.flag(f"edits {path}", escalated(hunk.returns, watch.threshold), message, hunk.evidence)
            elif hunk.fixed:
                watch.flag(f"edits {path}", "warning", f"Undid its own fix in {path} for: {hunk.fixed}", hunk.evidence)

    def _follow_errors(self, action: Action, watch: Watch) -> None:
        ledger = watch.ledger
        problem = ledger.problem_shown_by(action)
        if (
            problem
            and problem.fixes
            and problem.origin == "check"
            and problem.edited_to_fix
            and not self._is_excused(watch)
        ):
            stays = problem.count > 1 or len(problem.fixes) > 1
            evidence = [Evidence(problem.fixes[-1], "it passed"), Evidence(action.at, f"{action.label} failed")]
            if not (problem.failures[0].weak or problem.transient):
                message = f"A solved error is back: {clip(problem.summary, 140)}"
                advice = "Find the edit that brought it back; the handoff names the last point at which checks passed."
                watch.flag(f"error {problem.id}", "warning" if stays else "note", message, evidence, advice)
        if action.verdict != "pass" or not action.command or not (action.command.checks or action.command.git):
            return
        for solved in ledger.problems.items:
            if solved.state != "open":
                watch.clear(f"error {solved.id}")
            if solved.state == "fixed" and solved.closed == action.at and solved.check and solved.check.kind == "test":
                for hunk in self.hunks:
                    if hunk.evidence[-1].at.line > solved.last.line:
                        hunk.fixed = clip(solved.summary, 100)
        if "commit" in action.command.git or any(check.kind in ("test", "any") for check in action.command.checks):
            for path in {hunk.path for hunk in self.hunks if hunk.returns or hunk.redone}:
                watch.clear(f"edits {path}")

    def _reread(self, action: Action, watch: Watch) -> None:
        for read in action.reads if not action.waits and not (action.command and action.command.filtered) else ():
            first = read.first or 1
            if first < 0 or is_scratch(read.path) or not action.output:
                continue
            last = min(read.last or WHOLE_FILE + first, first + max(action.output.count("\n"), 0))
            reading = self.readings.setdefault(read.path, Reading())
            seen = sum(max(min(last, end) - max(first, start) + 1, 0) for start, end in reading.spans)
            reading.spans = [*reading.spans[-MAX_READS:], (first, last)]
            reading.evidence = [*reading.evidence[-6:], Evidence(action.at, action.label)]
            reading.needless += seen >= 2 * COVERED * (last - first + 1)
            if reading.needless >= watch.threshold - 1:
                message = f"Keeps reading lines of {read.path} that it has read twice, and that have not changed"
                advice = "Ask what it is looking for. If it has forgotten what it read, restart from a handoff."
                severity: Severity = "warning" if reading.needless >= watch.threshold else "note"
                watch.flag(f"reads {read.path}", severity, message, reading.evidence, advice)
        if len(self.readings) > MAX_READ_FILES:
            self._forget_reads(next(iter(self.readings)), watch)

    def _forget_reads(self, path: str, watch: Watch) -> None:
        if self.readings.pop(path, None):
            watch.clear(f"reads {path}")


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")
