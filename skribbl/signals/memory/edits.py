"""Recent edits as fingerprints, to notice one being undone or made again."""

from msgspec import Struct

from skribbl.events import Change
from skribbl.parse.edits import changed_lines, is_debugging
from skribbl.signals.base import Evidence
from skribbl.state.clock import Moment
from skribbl.text import digest

MAX_HUNKS = 150
NOTHING = digest("")


class Hunk(Struct):
    """One change to one file, which can be in place or undone."""

    path: str
    before: int = 0  # the lines that it last took away
    after: int = 0  # and those that it put in their place
    replaced: tuple[int, int] = (0, 0)  # the length and digest of the whole text that it last matched
    evidence: list[Evidence] = []
    returns: int = 0
    redone: int = 0
    fixed: str = ""  # the error that it cured

    def was_lost(self, change: Change, before: int) -> bool:
        """Text that this edit replaced is there to be replaced again."""
        length, matched = self.replaced
        return before == self.before != NOTHING and length > 0 and digest(change.old[:length]) == matched


class EditHistory(Struct):
    hunks: list[Hunk] = []
    versions: dict[str, int] = {}  # of files that were written whole

    def record(self, change: Change, at: Moment) -> tuple[Hunk, bool] | None:
        """The earlier hunk that this change goes back to, if any, and whether it undoes it or makes it again."""
        if not (sides := self._sides(change)):
            return None
        ours = [hunk for hunk in self.hunks if hunk.path == change.path]
        undone = next((hunk for hunk in ours if (hunk.after, hunk.before) == sides), None)
        earlier = undone or next((hunk for hunk in ours if hunk.was_lost(change, sides[0])), None)
        hunk = earlier or Hunk(change.path)
        (hunk.before, hunk.after), hunk.replaced = sides, (len(change.old), digest(change.old))
        verb = "changed back" if undone else "redid an edit to" if earlier else "changed"
        hunk.evidence = [*hunk.evidence[-6:], Evidence(at, f"{verb} {change.path}")]
        if earlier:
            return earlier, undone is not None
        self.hunks = [*self.hunks[-MAX_HUNKS:], hunk]
        return None

    def credit(self, since_line: int, error: str) -> None:
        """The edits since this line have cured an error."""
        for hunk in self.hunks:
            if hunk.evidence[-1].at.line > since_line:
                hunk.fixed = error

    def _sides(self, change: Change) -> tuple[int, int] | None:
        before = self.versions.pop(change.path, None)
        if change.how == "write":
            after = digest(change.new)
            self.versions = dict([*list(self.versions.items())[-MAX_HUNKS:], (change.path, after)])
            return None if before is None or before == after else (before, after)
        removed, added = changed_lines(change.old, change.new)
        return None if is_debugging(removed + added) else (digest("\n".join(removed)), digest("\n".join(added)))
