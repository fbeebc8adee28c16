"""Commits and pushes, as the session's own commands showed them."""

import re

from msgspec import Struct

from skribbl.parse.shell.commands import Command
from skribbl.parse.shell.messages import published_text
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.text import clip

MAX_KEPT = 20
_COMMIT = re.compile(r"^\[([^\]\s]{1,200})[^\]\n]{0,40} ([0-9a-f]{7,40})\] (.*)", re.MULTILINE)
_PUSHED = re.compile(
    r"^ [ *+] ?(?:\[new \w+\]|[0-9a-f]{7,40}\.{2,3}[0-9a-f]{7,40}) |^Everything up-to-date", re.MULTILINE
)
SWITCHED = re.compile(r"^Switched to (?:a new )?branch '(\S{1,200})'", re.MULTILINE)
_BRANCH_SHOWN = re.compile(
    r"^(?:Switched to (?:a new )?branch '|On branch |## (?=\S+\.\.\.\w))(\S{1,200}?)(?:'$|\.\.\.|$)", re.MULTILINE
)
_DIRTY = re.compile(r"^(?:\tmodified: +| M |M[ M] )(\S.*)", re.MULTILINE)
_PULL_REQUEST = re.compile(r"^https://\S+/(?:pull|merge_requests)/\d+$", re.MULTILINE)


class Commit(Struct, frozen=True):
    at: Moment
    sha: str  # empty if git was told to be quiet
    subject: str
    branch: str = ""
    in_session_folder: bool = False  # and not in another checkout, whose branch the client does not name


class Repository(Struct):
    branch: str = ""
    commits: list[Commit] = []
    pushes: list[Moment] = []
    failed_commit: Moment | None = None
    pull_request: str = ""
    pull_request_at: int = 0
    merged_at: int = 0  # the line at which a pull request was last merged
    dirty: list[str] = []  # tracked files that the last `git status` listed as modified
    dirty_at: Moment | None = None

    def add_action(self, action: Action) -> None:
        if action.command and action.folder == "." and action.ran:
            self._follow_branch(action.command, action.output)
        if not (action.command and action.command.git) or action.status in ("refused", "cancelled", "running"):
            return
        verbs, output = action.command.git, action.output[-20_000:]
        succeeded = action.verdict != "fail" and action.ran
        if "commit" in verbs:
            printed = _COMMIT.findall(output)
            made = [
                Commit(action.at, sha[:7], clip(subject, 90), branch, branch == self.branch)
                for branch, sha, subject in printed
            ]
            if not made and (succeeded or (len(verbs) > 1 and verbs[-1] != "commit" and "nothing to" not in output)):
                made = [Commit(action.at, "", _subject_given(action.command) if succeeded else "")]
            if any(commit.branch == "detached" for commit in made):
                made = [Commit(action.at, "", "")]  # within a rebase, so its place on the branch is not known
            elif made and "--amend" in action.call.target:
                del self.commits[-1:]
            self.commits = [*self.commits, *made][-MAX_KEPT:]
            self.failed_commit = None if made else action.at
            self.dirty = []
        if {"push", "pr-create", "pr-merge"}.intersection(verbs) and (succeeded or _PUSHED.search(output)):
            self.pushes = [*self.pushes, action.at][-MAX_KEPT:]
        if "pr-create" in verbs and (link := _PULL_REQUEST.search(output)):
            self.pull_request, self.pull_request_at = link[0][:200], action.at.line
        if "pr-merge" in verbs and succeeded and "--auto" not in action.call.target:
            self.merged_at = action.at.line
        if "status" in verbs and set(verbs[verbs.index("status") :]) <= {"status", "diff", "log"}:
            self.dirty, self.dirty_at = [path[:200] for path in _DIRTY.findall(output)[:MAX_KEPT]], action.at
        elif not action.command.looks_only and verbs != ("push",):
            self.dirty = []

    def _follow_branch(self, command: Command, output: str) -> None:
        """Some clients name the branch only once. Output about another checkout is ignored."""
        steps = [step.argv for step in command.steps if step.kind == "git"]
        if not steps or any("-C" in argv or "worktree" in argv for argv in steps) or " cd " in command.text:
            return
        pattern = _BRANCH_SHOWN if "status" in command.git else SWITCHED
        if named := pattern.findall(output[-20_000:]):
            self.branch = named[-1]

    @property
    def unpushed(self) -> list[Commit]:
        return [commit for commit in self.commits if not self.pushes or commit.at.line > self.pushes[-1].line]


def _subject_given(command: Command) -> str:
    """For a commit that git made quietly."""
    if command.git.count("commit") > 1 or "pr-create" in command.git:
        return ""
    lines = [line for line in published_text(command).split("\n") if line.strip() and not line.startswith("$(")]
    return clip(lines[0], 90) if lines and "$" not in lines[0] else ""
