"""Recent edits as fingerprints, to notice one being undone or made again."""

import re
from zlib import crc32

from msgspec import Struct

from skribbl.events import Change
from skribbl.parse.edits import MAX_HUNK, changed_lines, is_debugging
from skribbl.signals.base import Evidence
from skribbl.state.clock import Moment
from skribbl.text import digest

MAX_HUNKS = 150
MAX_REPLACED_LINES = 20
_IMPORT = re.compile(r'(?:import|from|use|using|require|#include)\b|(?:\w+ )?"[\w./-]+"$')


class Hunk(Struct):
    """One change to one file, which can be in place or undone."""

    path: str
    before: int  # a digest of the lines that it last took away
    after: int  # and of those that it put in their place
    evidence: list[Evidence]
    replaced: tuple[int, ...] = ()  # the lines that it matched, which should now be gone from the file
    returns: int = 0
    losses: int = 0
    fixed: str = ""  # the error that it cured

    @property
    def line(self) -> int:
        return self.evidence[-1].at.line

    def add_evidence(self, at: Moment, verb: str) -> None:
        self.evidence = [*self.evidence[-6:], Evidence(at, f"{verb} {self.path}")]


class EditHistory(Struct):
    hunks: list[Hunk] = []
    versions: dict[str, int] = {}  # of files that were written whole

    def of(self, path: str) -> list[Hunk]:
        return [hunk for hunk in self.hunks if hunk.path == path]

    def sides(self, change: Change) -> tuple[int, int] | None:
        """Digests of what goes and what comes. None for what healthy work adds and removes all the time."""
        before = self.versions.pop(change.path, None)
        if change.how == "write":
            after = digest(change.new)
            self.versions = dict([*list(self.versions.items())[-MAX_HUNKS:], (change.path, after)])
            return None if before is None or before == after else (before, after)
        removed, added = changed_lines(change.old, change.new)
        if is_debugging(removed + added) or all(map(_IMPORT.match, removed + added)):
            return None
        return digest("\n".join(removed)), digest("\n".join(added))

    def undone_by(self, path: str, sides: tuple[int, int], at: Moment) -> Hunk | None:
        """Within one call, lines that go and come are only being moved."""
        return next(
            (hunk for hunk in self.of(path) if (hunk.after, hunk.before) == sides and hunk.line < at.line), None
        )

    def shown_lost_by(self, change: Change) -> Hunk | None:
        """An edit whose replaced text this change finds in the file again, though the agent did not put it back."""
        lost, hunks = None, [hunk for hunk in self.of(change.path) if hunk.replaced]
        if not hunks:
            return None
        old, new = _line_digests(change.old), _line_digests(change.new)
        for hunk in hunks:
            if _contains(old, hunk.replaced):
                lost, hunk.replaced = hunk, ()
            elif _contains(new, hunk.replaced):
                hunk.replaced = ()
        return lost

    def add(self, hunk: Hunk) -> None:
        self.hunks = [*self.hunks[-MAX_HUNKS:], hunk]

    def credit(self, since_line: int, error: str) -> None:
        """The edits since this line have cured an error."""
        for hunk in self.hunks:
            if hunk.line > since_line:
                hunk.fixed = error


def replaced_lines(change: Change) -> tuple[int, ...]:
    """Empty if the change only adds lines, which leaves the matched ones in the file."""
    old = _line_digests(change.old)
    if len(old) > MAX_REPLACED_LINES or set(old) <= set(_line_digests(change.new)):
        return ()
    return old


def _line_digests(text: str) -> tuple[int, ...]:
    return tuple(crc32(line.strip().encode()) for line in text[:MAX_HUNK].splitlines())


def _contains(lines: tuple[int, ...], part: tuple[int, ...]) -> bool:
    if not part or part[0] not in lines:
        return False
    return any(lines[start : start + len(part)] == part for start in range(len(lines)))
