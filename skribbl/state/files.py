"""Which files were changed, and what was done lately that could have changed how things run."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from skribbl.events import Change
from skribbl.parse.edits import changed_lines, is_comment, is_debugging
from skribbl.parse.paths import holds_secrets, is_prose, is_scratch, is_source, is_temporary, is_test
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.text import clip, digest

MAX_FILES = 300
MAX_MUTATIONS = 120


class TouchedFile(Struct):
    first: int  # line
    last: Moment
    edits: int = 0
    state: Literal["changed", "written", "deleted"] = "changed"
    created: bool = False  # its first change wrote it whole
    scratch: bool = False
    restored: bool = False  # it was since put back as it was before the session


class Mutation(Struct, array_like=True):
    """An edit, or a command or subagent that may have changed something."""

    at: Moment
    path: str  # empty if not known
    gist: str
    probe: bool = False  # it only adds or removes debug output
    experiment: bool = False  # the agent had said that it only wants to see the result
    fingerprint: tuple[int, int] = (0, 0)  # of the lines that went, and of those that came
    may_fix: bool = False  # it may be meant to change what the project does
    shift: int = 0  # how far it may have moved the lines of its file

    def undoes(self, earlier: "Mutation") -> bool:
        return self.path == earlier.path and self.fingerprint == earlier.fingerprint[::-1] != (0, 0)


class Files(Struct):
    touched: dict[str, TouchedFile] = {}
    mutations: list[Mutation] = []
    committed: int = 0  # the line of the last commit

    def add_action(self, action: Action, *, experiment: bool) -> None:
        for change in action.changes:
            mutation = _mutation(change, action.at, experiment)
            mutation.may_fix = not experiment and _may_fix(change, action)
            mutation.shift = abs(change.new.count("\n") - change.old.count("\n"))
            self.mutations.append(mutation)
            self._touch(change, mutation)
        for target in action.restored:
            self._restore(target)
        if action.command and "commit" in action.command.git and action.verdict != "fail":
            self.committed = action.at.line
        if action.mutates and not action.changes:
            self.mutations.append(Mutation(action.at, "", action.label))
        del self.mutations[:-MAX_MUTATIONS]
        while len(self.touched) > MAX_FILES:
            del self.touched[next(iter(self.touched))]

    def _touch(self, change: Change, mutation: Mutation) -> None:
        if change.how == "delete" and change.path not in self.touched and not is_source(change.path):
            return  # such as a lock or a database, which may come back by itself
        record = self.touched.pop(change.path, None)
        if not record:
            record = TouchedFile(mutation.at.line, mutation.at, created=change.how == "write")
            record.scratch = is_scratch(change.path) and not _is_in_a_checkout(change)
        record.last, record.edits, record.restored = mutation.at, record.edits + 1, False
        if change.how == "delete":
            record.state = "deleted"
        elif record.state == "deleted" or (record.edits == 1 and change.how == "write"):
            record.state = "written"
        if record.edits == 2 and record.first > self.committed:
            record.restored = any(mutation.undoes(earlier) for earlier in self.mutations[:-1])
        self.touched[change.path] = record

    def _restore(self, target: str) -> None:
        """Git leaves a new file alone, and what was committed stays."""
        for path, record in self.touched.items():
            in_target = path.startswith(f"{target}/") or (target == "." and not path.startswith(("/", "~")))
            if record.first > self.committed and (path == target or (in_target and not record.created)):
                record.restored = True

    def is_restored(self, path: str) -> bool:
        return path in self.touched and self.touched[path].restored

    def is_scratch(self, path: str) -> bool:
        return self.touched[path].scratch if path in self.touched else is_scratch(path)

    def mutations_since(self, line: int) -> list[Mutation]:
        return [mutation for mutation in self.mutations if mutation.at.line > line]

    def code_changed_since(self, line: int) -> list[str]:
        """Files of the project, other than prose, latest first."""
        return [path for path, record in self._code() if record.last.line > line]

    @property
    def last_code_change(self) -> int:
        return next((record.last.line for _, record in self._code()), 0)

    def _code(self) -> Iterator[tuple[str, TouchedFile]]:
        return ((path, file) for path, file in reversed(self.touched.items()) if not (file.scratch or is_prose(path)))


def _may_fix(change: Change, action: Action) -> bool:
    """Not a new test, scratch work, a copy of another version, debug output, a comment or a removal."""
    if is_prose(change.path) or is_scratch(change.path) or change.how == "delete" or change.creates:
        return False
    if action.command and (action.command.git or any(step.argv[:1] == ("cp",) for step in action.command.steps)):
        return False
    if not (change.old or change.new):  # only the command shows what it wrote
        steps = action.command.steps if action.command else ()
        return not any(is_debugging([word]) for step in steps if step.kind != "check" for word in step.argv[1:])
    if change.how == "write":
        return not is_test(change.path)
    removed, added = changed_lines(change.old, change.new)
    if not removed and (is_test(change.path) or any(is_debugging([line]) for line in added)):
        return False
    return not all(is_comment(line) or is_debugging([line]) for line in added)


def _is_in_a_checkout(first: Change) -> bool:
    """A temporary file that was there before the agent edited it belongs to a clone."""
    return is_temporary(first.path) and bool(first.old) and is_source(first.path)


def _mutation(change: Change, at: Moment, experiment: bool) -> Mutation:
    """An edit is told by the first line of code that it adds, or else by the first that it removes."""
    if change.how != "edit":
        return Mutation(at, change.path, "deleted" if change.how == "delete" else "rewritten")
    removed, added = changed_lines(change.old, change.new)
    if not (lines := added or removed) or holds_secrets(change.path):
        return Mutation(at, change.path, "")
    code = next(
        (line for line in lines if not is_comment(line) and not line.startswith(("import ", "from "))), lines[0]
    )
    gist, fingerprint = ("+" if added else "-") + clip(code, 70), (digest("".join(removed)), digest("".join(added)))
    return Mutation(at, change.path, gist, is_debugging(removed + added), experiment, fingerprint)
