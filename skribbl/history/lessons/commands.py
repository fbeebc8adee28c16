"""Commands that fail, and then work another way."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from msgspec import Struct

from skribbl.handoff.wording import code
from skribbl.history.lessons.instructions import Instructions
from skribbl.history.lessons.lesson import FEWEST_SESSIONS, Lesson, Occurrence, count_sessions
from skribbl.parse.shell.arguments import names
from skribbl.parse.shell.pipelines import parse_pipelines
from skribbl.state.actions import Action

MOST_TRIES = 6  # commands after a failure, among which the one that works is looked for
LONG_ARGUMENT = 40
LEFT_OUT = "…"
# These get past an error by overriding a safeguard, which no agent should be taught.
OVERRIDES = names("""--force --force-with-lease -f --no-verify --admin --hard --insecure --break-system-packages
    --no-gpg-sign HUSKY=0 sudo rm""")
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*")


class Step(Struct, frozen=True):
    """One program that a command line runs."""

    subject: tuple[str, ...]  # the program and its subcommands, such as `gh pr diff`
    words: tuple[str, ...]  # with variables and wrappers
    arguments: tuple[str, ...]
    folder: str
    read_only: bool
    runs_tests: bool

    @property
    def starter(self) -> tuple[str, ...]:
        """The variables, the wrappers and the program."""
        return self.words[: len(self.words) - len(self.arguments)]

    def is_like(self, other: "Step") -> bool:
        """Whether it does the same work: it runs tests too, or has the same arguments, or half of the words."""
        if self.runs_tests and other.runs_tests:
            return True
        if self.arguments and self.arguments == other.arguments:
            return self.read_only == other.read_only
        same_subject = all(ours == theirs for ours, theirs in zip(self.subject, other.subject, strict=False))
        return same_subject and 2 * len(set(self.words) & set(other.words)) >= len(set(other.words))


class Workaround(Struct, frozen=True):
    at: Occurrence
    error: str
    error_key: str
    failed: Step
    worked: Step
    prepares: bool  # `worked` was run first, and then `failed` worked as it was

    @property
    def changes(self) -> frozenset[str]:
        """The words that may have made the difference. Leaving out a file or a name only asks for something else."""
        if self.prepares:
            return frozenset(self.worked.subject)
        if self.failed.words == self.worked.words:
            return frozenset([self.worked.folder])
        operands = {word for word in self.failed.arguments if not word.startswith("-")}
        return (frozenset(self.failed.words) ^ frozenset(self.worked.words)) - operands

    @property
    def is_explained(self) -> bool:
        """Without some of its arguments a command does less, which counts only if the error names one of them."""
        if self.prepares or self.failed.starter != self.worked.starter:
            return True
        left_out = set(self.failed.arguments) - set(self.worked.arguments)
        return not left_out or any(word.partition("=")[0] in self.error for word in left_out)


class _Attempt(NamedTuple):
    """A command that failed."""

    action: Action
    step: Step
    since: list[Step]  # those that have passed since, and may have prepared for it
    number: int  # among the stream's commands


class WorkaroundFinder:
    """Follows the commands of one stream."""

    def __init__(self, source: str) -> None:
        self.found: list[Workaround] = []
        self._source = source
        self._commands = 0
        self._failed: list[_Attempt] = []

    def add(self, action: Action) -> None:
        if action.changes:  # the edit, and not another command, may be what helps
            self._failed = []
        if not action.command:
            return
        self._commands += 1
        self._failed = [attempt for attempt in self._failed if self._commands - attempt.number <= MOST_TRIES]
        if _may_have_workaround(action) and (steps := _steps(action)):
            failure = action.failures[0]
            if all(attempt.action.failures[0].key != failure.key for attempt in self._failed):  # or it would cost twice
                self._failed.append(_Attempt(action, _blamed(steps, failure.detail), [], self._commands))
        elif self._failed and _worked(action):
            steps = _steps(action)
            self._failed = [attempt for attempt in self._failed if not self._resolve(attempt, steps, action)]

    def _resolve(self, attempt: _Attempt, steps: list[Step], passed: Action) -> bool:
        """Whether these steps did what the attempt tried. If so, record how."""
        failed, failure = attempt.action, attempt.action.failures[0]
        at = Occurrence.at(failed.at, failed.label, self._source).costing(failed.at, passed.at)
        for step in steps:
            if step == attempt.step:
                for earlier in attempt.since:
                    self.found.append(Workaround(at, failure.detail, failure.key, step, earlier, prepares=True))
                return True
            if step.is_like(attempt.step):
                self.found.append(Workaround(at, failure.detail, failure.key, attempt.step, step, prepares=False))
                return True
            was_tried = " ".join(step.subject) in failed.call.target
            if not (step.read_only or was_tried or LEFT_OUT in step.words):
                attempt.since.append(step)
        return False


def _may_have_workaround(action: Action) -> bool:
    """A denial is meant, a failing test is about the code, and a lock or a timeout passes by itself."""
    if not action.ran or not action.failures or action.failures[0].weak:
        return False
    outcome = action.outcome
    return not (outcome and (outcome.failed or outcome.transient or outcome.timed_out))


def _worked(action: Action) -> bool:
    """A read or a search that prints nothing may only have hidden the error."""
    return action.verdict == "pass" and not (action.is_trivial and action.printed_nothing)


def _blamed(steps: list[Step], error: str) -> Step:
    """The step whose words the error repeats most, or else the last."""
    return max(reversed(steps), key=lambda step: sum(len(word) for word in step.words if word in error))


def _steps(action: Action) -> list[Step]:
    steps = []
    pipelines, _ = parse_pipelines(action.call.target)
    for stage, *_filters in pipelines:
        if stage.argv and stage.effect.kind != "noise" and not stage.call.captured:
            subject = (stage.program, *takewhile(_SUBCOMMAND.fullmatch, stage.argv[1:3]))
            words = tuple(map(_shown, (*stage.call.variables, *stage.call.words)))
            arguments = tuple(map(_shown, stage.argv[1:]))
            runs_tests = any(check.kind == "test" for check in stage.effect.checks)
            steps.append(Step(subject, words, arguments, action.folder, stage.effect.read_only, runs_tests))
    return steps


def _shown(word: str) -> str:
    """As it would be typed. A script or a message is left out, as it belongs to one run."""
    if len(word.split()) <= 1:
        return word
    return LEFT_OUT if len(word) > LONG_ARGUMENT else shlex.quote(word)


def command_lessons(workarounds: Iterable[Workaround], instructions: Instructions) -> Iterator[Lesson]:
    """One for each way past an error that was found in several sessions."""
    by_error = defaultdict(list)
    for workaround in workarounds:
        new_words = set(workaround.worked.words) - set(workaround.failed.words)
        if workaround.is_explained and new_words.isdisjoint(OVERRIDES):
            by_error[workaround.failed.subject[0], workaround.error_key].append(workaround)
    by_remedy: dict[tuple[Step, Step], list[Workaround]] = defaultdict(list)  # one remedy may answer several errors
    for group in by_error.values():
        alike = _with_commonest_change(group)
        if count_sessions(one.at for one in alike) >= FEWEST_SESSIONS:
            example = _typical(alike)
            by_remedy[example.failed, example.worked] += alike
    for alike in by_remedy.values():
        example = _typical(alike)
        shared = frozenset.intersection(*(one.changes for one in alike))
        added = shared.intersection(example.worked.words)
        subject = set(example.worked.subject).intersection(example.worked.words)
        if not instructions.mention(subject | (added or shared)):
            yield Lesson.of("command", _sentence(example), list(dict.fromkeys(one.at for one in alike)))


def _with_commonest_change(workarounds: list[Workaround]) -> list[Workaround]:
    by_change = defaultdict(list)
    for workaround in workarounds:
        for change in [workaround.worked.words] if workaround.prepares else sorted(workaround.changes):
            by_change[change].append(workaround)
    return max(by_change.values(), key=lambda alike: count_sessions(one.at for one in alike), default=[])


def _typical(workarounds: list[Workaround]) -> Workaround:
    """Of those with the commonest changes, the shortest."""
    counts = Counter(one.changes for one in workarounds)
    return min(workarounds, key=lambda one: (-counts[one.changes], len(one.failed.words + one.worked.words)))


def _sentence(workaround: Workaround) -> str:
    failed, worked = (code(" ".join(step.words), 100) for step in (workaround.failed, workaround.worked))
    if workaround.worked.folder != workaround.failed.folder:
        folder = workaround.worked.folder
        worked += " in the project's folder" if folder == "." else f" in {code(folder)}"
    error = code(workaround.error, 100)
    if workaround.prepares:
        return f"If {failed} fails with {error}, run {worked} and try again."
    return f"{failed} fails with {error}; {worked} works."
