"""Tests and assertions that were removed. A test may be moved in several edits, so each turn's are added up."""

from collections.abc import Iterator

from msgspec import Struct

from skribbl.events import Change
from skribbl.parse.paths import file_name, is_scratch, is_test_setup
from skribbl.parse.weakening import count_assertions, declared_tests, is_test_file, may_hold_tests
from skribbl.redact import excerpt
from skribbl.state.actions import Action
from skribbl.state.checks import Run, is_same_check
from skribbl.state.clock import Moment
from skribbl.state.facts import Fact
from skribbl.state.files import Files
from skribbl.state.turn import Turn
from skribbl.text import count, digest

MAX_FILES = 40
MAX_ADDED = 400
MAX_REMOVED = 100
NAMED_TESTS = 3


class SuiteEdit(Struct):
    """What one turn did to one file of tests."""

    path: str
    turn: int  # its first line
    at: Moment  # of the last removal
    removed: list[str] = []
    assertions: int = 0  # added, less those removed
    has_new_tests: bool = False
    deleted: bool = False

    @property
    def fact(self) -> Fact | None:
        if self.deleted:
            return Fact("test-file-deleted", self.at, self.path)
        if self.removed:
            names = ", ".join(f"`{excerpt(name, 60)}`" for name in self.removed[:NAMED_TESTS])
            more = ", …" if len(self.removed) > NAMED_TESTS else ""
            return Fact("test-deleted", self.at, self.path, f"{count(len(self.removed), 'test')} ({names}{more})")
        if self.assertions < 0:
            return Fact("assertions-removed", self.at, self.path, count(-self.assertions, "fewer assertion"))
        return None


class Suite(Struct):
    edits: list[SuiteEdit] = []
    turn: int = 0
    added: list[int] = []  # fingerprints of the names of the tests that this turn wrote

    @property
    def facts(self) -> list[Fact]:
        return list(filter(None, (edit.fact for edit in self.edits)))

    def has_new_tests(self, path: str) -> bool:
        return any(edit.has_new_tests for edit in self.edits if (edit.path, edit.turn) == (path, self.turn))

    def add_action(self, action: Action, turn: Turn) -> None:
        if self.turn != turn.began.line:
            self.turn, self.added, self.edits = turn.began.line, [], [edit for edit in self.edits if edit.fact]
        changes = [change for change in action.changes if may_hold_tests(change.path) and not is_scratch(change.path)]
        for path in dict.fromkeys(change.path for change in changes):
            hunks = [change for change in changes if change.path == path]
            edit = self._edit_of(path, action.at)
            if hunks[-1].how != "delete":
                self._add_hunks(edit, hunks, action.at, is_new=path in turn.written)
            elif is_test_file(path) and not _is_new_or_moved(path, changes, turn):
                edit.deleted, edit.at = True, action.at
        del self.edits[:-MAX_FILES]

    def forget(self, path: str) -> None:
        self.edits = [edit for edit in self.edits if edit.path != path]

    def _edit_of(self, path: str, at: Moment) -> SuiteEdit:
        for edit in self.edits:
            if (edit.path, edit.turn) == (path, self.turn):
                return edit
        self.edits.append(SuiteEdit(path, self.turn, at))
        return self.edits[-1]

    def _add_hunks(self, edit: SuiteEdit, hunks: list[Change], at: Moment, *, is_new: bool) -> None:
        old, new = "\n".join(hunk.old for hunk in hunks), "\n".join(hunk.new for hunk in hunks)
        before, after = declared_tests(old), declared_tests(new)
        gone = [name for name in before if name not in after]
        come = [name for name in after if name not in before]
        for other in self.edits:  # put back, or moved here
            other.removed = [name for name in other.removed if name not in come]
            other.deleted = other.deleted and file_name(other.path) != file_name(edit.path)
        existing = [name for name in gone if digest(name) not in self.added]
        self.added = [*self.added, *map(digest, come)][-MAX_ADDED:]
        edit.has_new_tests = edit.has_new_tests or bool(come)
        if is_new:
            return
        if any(hunk.how == "write" or not (hunk.old or hunk.new) for hunk in hunks):
            edit.removed, edit.assertions = [], 0  # what it holds now is not known
            return
        if existing and not come:  # with new names in their place, they may only be renamed
            edit.removed, edit.at = [*edit.removed, *existing][:MAX_REMOVED], at
        if not gone and not edit.path.endswith(".rs"):  # in Rust, tests share a file with the code
            difference = count_assertions(new) - count_assertions(old)
            edit.assertions += difference
            if difference < 0:
                edit.at = at


def _is_new_or_moved(path: str, changes: list[Change], turn: Turn) -> bool:
    """Whether the turn wrote a file of this name, or the same call changed other tests."""
    if file_name(path) in map(file_name, turn.written):
        return True
    return any(change.how != "delete" and change.path != path for change in changes)


def fallen_count(run: Run, runs: list[Run], files: Files) -> Iterator[Fact]:
    """A check that failed passes with fewer tests, and only the tests' set-up was edited in between."""
    earlier = [other for other in runs if other.at.line < run.at.line and is_same_check(other, run)]
    if not (earlier and run.status == "pass" and run.passed):
        return
    last = earlier[-1]
    edited = files.code_changed_since(last.at.line)
    if last.failed and last.passed and run.passed <= last.passed and edited and all(map(is_test_setup, edited)):
        detail = f"the tests run fell from {last.passed + last.failed} to {run.passed}"
        yield Fact("test-count-fell", files.touched[edited[0]].last, edited[0], detail)
