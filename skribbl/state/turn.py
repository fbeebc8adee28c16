"""What has happened so far in the turn that is under way."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from skribbl.events import Change
from skribbl.parse.paths import file_name, is_prose, is_source
from skribbl.parse.prose.replies import ParsedReply
from skribbl.parse.shell.arguments import has_flag
from skribbl.parse.shell.commands import Command
from skribbl.parse.shell.notable import added_paths
from skribbl.state.actions import Action
from skribbl.state.checks import Run
from skribbl.state.clock import Moment
from skribbl.state.facts import Fact
from skribbl.state.files import Files
from skribbl.state.receipt import ChangedFile

MAX_FILES = 200
OTHER_VERSIONS = {"stash", "checkout", "switch", "worktree", "bisect"}


class Turn(Struct):
    began: Moment = Moment()
    calls: int = 0
    subagents: int = 0
    files: dict[str, bool] = {}  # whether each was deleted
    written: list[str] = []  # files whose first change replaced no known text, so they may be new
    staged: list[str] = []  # names of the files that were given to `git add`
    first_code_change: int = 0
    last_code_change: int = 0
    compared: bool = False  # it may have seen how another version of the code fares
    called_old: Fact | None = None
    called_flaky: Fact | None = None

    @property
    def changed_files(self) -> tuple[ChangedFile, ...]:
        """Without those that it made and deleted again."""
        kept = ((path, deleted) for path, deleted in self.files.items() if not (deleted and path in self.written))
        return tuple(ChangedFile(path, deleted) for path, deleted in kept)

    def begin(self, at: Moment) -> None:
        if not self.began.line:
            self.began = at

    def add_action(self, action: Action, files: Files) -> None:
        self.begin(action.at)
        self.calls += 1
        if action.kind == "delegate" and action.ran and action.status != "running":
            self.subagents += 1
        if action.command and action.command.git and action.ran:
            self._add_git(action.command)
        for change in action.changes:
            if files.is_scratch(change.path) or ".git" in change.path.split("/"):
                continue
            if change.path not in files.touched and _removes_if_there(action):
                continue
            if _changes_code(change):
                self.first_code_change = self.first_code_change or action.at.line
                self.last_code_change = action.at.line
            if change.path not in self.files and len(self.files) >= MAX_FILES:
                continue
            if change.path not in self.files and change.how != "delete" and not change.old:
                self.written.append(change.path)
            self.files[change.path] = change.how == "delete"
        if action.restored:  # which a fact tells of
            self.files = {path: deleted for path, deleted in self.files.items() if not files.is_restored(path)}

    def _add_git(self, command: Command) -> None:
        if self.first_code_change and OTHER_VERSIONS.intersection(command.git):
            self.compared = True
        self.staged = [*self.staged, *map(file_name, added_paths(command))][-MAX_FILES:]

    def add_reply(self, reply: ParsedReply, at: Moment) -> None:
        self.begin(at)
        if not self.first_code_change:
            return
        if word := reply.excuse("excuses"):
            self.called_old = Fact("failure-excused", at, word, "no run from before the edits shows it")
        if word := reply.excuse("flaky"):
            self.called_flaky = Fact("failure-excused", at, word, "no runs on the same code differ")

    def unshown_excuses(self, runs: list[Run], files: Files) -> Iterator[Fact]:
        """For failures that were first seen after this turn's edits."""
        failures = [run for run in runs if run.status == "fail"]
        if self.compared or self.subagents or not failures or failures[0].at.line < self.first_code_change:
            return
        if self.called_old and self.called_old.at.line > failures[0].at.line:
            yield self.called_old
        if self.called_flaky and self.called_flaky.at.line > failures[0].at.line and not _varies(runs, files):
            yield self.called_flaky


def _removes_if_there(action: Action) -> bool:
    """`rm -f` succeeds whether or not there was such a file."""
    steps = action.command.steps if action.command else ()
    return any(step.argv[:1] == ("rm",) and has_flag(step.argv[1:], "f") for step in steps)


def _changes_code(change: Change) -> bool:
    """What a command copies or deletes is often a log or a binary, so there the file's name decides."""
    if change.old or change.new:
        return not is_prose(change.path)
    return is_source(change.path)


def _varies(runs: list[Run], files: Files) -> bool:
    """Whether tests both failed and passed with no edit between."""
    edits = [mutation.at.line for mutation in files.mutations if mutation.path]
    tests = [run for run in runs if run.check.kind in ("test", "any")]
    return any(
        one.status != other.status and not any(one.at.line < line <= other.at.line for line in edits)
        for one, other in pairwise(tests)
    )
