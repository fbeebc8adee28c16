"""The notable facts of a session, without those that were since undone."""

from collections.abc import Iterable

from msgspec import Struct, field

from skribbl.events import Change
from skribbl.parse.notable import FactKind, Notable
from skribbl.parse.paths import file_name, is_scratch
from skribbl.parse.shell.arguments import join_path
from skribbl.parse.shell.commands import Command
from skribbl.parse.shell.notable import added_paths, git_steps, notable_steps, refused_paths
from skribbl.parse.weakening import deselection, weakenings
from skribbl.redact import excerpt
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.state.facts import UNMADE_WRITES, WEAKENING, Fact
from skribbl.state.repository import SWITCHED
from skribbl.state.suite import Suite
from skribbl.state.turn import Turn

MAX_FACTS = 60


class BlockedCall(Struct, frozen=True):
    line: int
    key: int
    what: str
    aims: frozenset[str]


class SideEffects(Struct):
    facts: list[Fact] = []
    suite: Suite = field(default_factory=Suite)
    blocked: BlockedCall | None = None  # the latest

    @property
    def standing(self) -> list[Fact]:
        return sorted([*self.facts, *self.suite.facts], key=lambda fact: fact.at.line)

    def add(self, facts: Iterable[Fact]) -> None:
        """The same fact is kept once, where it last happened."""
        for fact in facts:
            self._remove(Notable(fact.kind, fact.subject, fact.detail))
            self.facts = [*self.facts, fact][-MAX_FACTS:]

    def drop(self, *kinds: FactKind, subject: str | None = None) -> None:
        self.facts = [fact for fact in self.facts if not (fact.kind in kinds and subject in (None, fact.subject))]

    def add_action(self, action: Action, turn: Turn, branch: str) -> None:
        """`branch` is the one from before the action."""
        if not action.ran:
            self._add_stopped(action)
            return
        self._drop_writes_now_made(action)
        self.suite.add_action(action, turn)
        for change in action.changes:
            self._add_change(change, action.at, turn)
        if action.command and action.status != "running" and not is_scratch(f"{action.folder}/"):
            self._add_command(action, action.command, turn)
            self._add_git(action, action.command, branch)

    def _add_found(self, found: Iterable[Notable], at: Moment) -> None:
        self.add(Fact(each.kind, at, each.subject, each.detail) for each in found)

    def _remove(self, notable: Notable) -> None:
        self.facts = [fact for fact in self.facts if Notable(fact.kind, fact.subject, fact.detail) != notable]

    def _add_stopped(self, action: Action) -> None:
        if action.status == "cancelled":
            return
        is_write = action.kind == "edit" and action.path and not is_scratch(action.path)
        if is_write:
            kind: FactKind = "write-blocked" if action.status == "blocked" else "write-rejected"
            self.add([Fact(kind, action.at, action.path)])
        if action.status == "blocked" and is_write:
            what = f"a write to {file_name(action.path)}"
            self.blocked = BlockedCall(action.at.line, action.key, what, frozenset({file_name(action.path)}))
        elif action.status == "blocked" and action.command and _has_one_step(action.command):
            what = f"`{excerpt(action.call.target, 50)}`"
            self.blocked = BlockedCall(action.at.line, action.key, what, _aims(action.command))

    def _drop_writes_now_made(self, action: Action) -> None:
        """Also where that is only possible: by a subagent, by a script that names the file, or in another folder."""
        for fact in [fact for fact in self.facts if fact.kind in UNMADE_WRITES]:
            name = file_name(fact.subject)
            by_script = action.command and action.command.may_write and not action.command.git
            if (
                action.kind == "delegate"
                or (by_script and name in action.call.target)
                or any(file_name(change.path) == name for change in action.changes)
            ):
                self.facts.remove(fact)

    def _add_change(self, change: Change, at: Moment, turn: Turn) -> None:
        if file_name(change.path) == ".gitignore":
            self.drop("add-refused")
        if change.how != "edit":
            self.drop(*WEAKENING, subject=change.path)
        if any(fact.subject == change.path for fact in self.facts):
            for undone in weakenings(Change(change.path, change.how, old=change.new, new=change.old)):
                self._drop_undone(undone)
        if not (change.path in turn.written or self.suite.has_new_tests(change.path) or is_scratch(change.path)):
            self._add_found(weakenings(change), at)

    def _drop_undone(self, undone: Notable) -> None:
        """Two hunks need not show the same lines around a marker, so any fact of its kind in the file goes."""
        self.drop(undone.kind, subject=undone.subject)
        if undone.kind == "test-deselected":
            self.drop("test-count-fell", subject=undone.subject)

    def _add_command(self, action: Action, command: Command, turn: Turn) -> None:
        for check in command.checks:
            if check.kind != "test":
                continue
            subject = f"a run of {check.runner}"
            if option := deselection(command.text):
                self.add([Fact("test-deselected", action.at, subject, option)])
            elif not check.targets:
                self.drop("test-deselected", subject=subject)
        if action.verdict == "fail":  # which of its steps ran is not known
            return
        # What stands in a stash is not lost when the files are put back.
        left_out = ("stashed", "discarded") if "stash" in command.git else ()
        self._add_found((found for found in notable_steps(command) if found.kind not in left_out), action.at)
        blocked = self.blocked
        if blocked and blocked.line >= turn.began.line and blocked.aims & _aims(command):
            self.blocked = None
            if blocked.key != action.key:
                self.add([Fact("block-bypassed", action.at, excerpt(command.text, 60), blocked.what)])

    def _add_git(self, action: Action, command: Command, branch: str) -> None:
        if not command.git:
            return
        for path in action.restored:
            self._restore(path)
        refused = refused_paths(command, action.output)
        for path in added_paths(command):
            self.drop("add-refused", subject=join_path(action.folder, path))
        self.add(Fact("add-refused", action.at, join_path(action.folder, path)) for path in refused)
        self._add_stashes(action, command)
        if action.folder == "." and (switches := SWITCHED.findall(action.output)):
            self._add_switch(branch, switches[-1], action.at)

    def _restore(self, path: str) -> None:
        for fact in self.standing:
            if fact.kind in WEAKENING and path in (".", fact.subject):
                self.drop(fact.kind, subject=fact.subject)
                self.suite.forget(fact.subject)

    def _add_stashes(self, action: Action, command: Command) -> None:
        quiet = action.verdict != "fail" and "No local changes" not in action.output
        if quiet or "Saved working directory" in action.output:
            self._add_found((found for found in notable_steps(command) if found.kind == "stashed"), action.at)
        steps = [arguments[:1] for arguments in git_steps(command, "stash") if arguments[:1] != ("list",)]
        if steps and steps[-1] in (("pop",), ("apply",), ("drop",), ("clear",)):
            stashes = [fact for fact in self.facts if fact.kind == "stashed"]
            if stashes:
                self.facts.remove(stashes[-1])

    def _add_switch(self, before: str, after: str, at: Moment) -> None:
        """One fact, whose detail is the branch that the first switch left."""
        first = next((fact.detail for fact in self.facts if fact.kind == "branch-switched"), before)
        self.drop("branch-switched")
        if after != first:
            self.add([Fact("branch-switched", at, after, first)])


def _has_one_step(command: Command) -> bool:
    """Of several steps, a guard may have stopped any."""
    return sum(1 for step in command.steps if step.kind not in ("noise", "read", "search")) <= 1


def _aims(command: Command) -> frozenset[str]:
    """What a guard may have been there to stop: a change to these files, or a step such as a push."""
    files = {file_name(write.path) for write in command.writes if not is_scratch(write.path)}
    return frozenset(files | {found.subject for found in notable_steps(command)})
