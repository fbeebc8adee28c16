"""The breaker's rule: which errors the agent keeps running into, and how often since the user last spoke."""

from collections.abc import Collection

from msgspec import Struct

from skribbl.agents.common.calls import kind_of
from skribbl.events import ToolCall
from skribbl.parse.shell.commands import parse_command
from skribbl.session.stream import StreamState
from skribbl.signals.error_loop import ErrorLoop, attempts_beyond
from skribbl.signals.registry import LOOP_SIGNALS
from skribbl.state.problem import Attempt, Problem

INNOCENT_RUNS = 2  # a failure is often run once more, to see all of it


class Loop(Struct, frozen=True):
    problem: Problem
    count: int
    attempts: list[Attempt]  # the latest of them; none if the same call was only run again and again

    @property
    def key(self) -> str:
        """The problem's id will not do: it is a line, which changes when the step reaches the transcript."""
        problem = self.problem
        return problem.subject if problem.origin == "edit" else min(failure.key for failure in problem.failures)

    def beyond(self, threshold: int) -> int:
        """Negative while it is short of the threshold. As in the pane, a network or lock error gets more tries."""
        return attempts_beyond(self.problem, threshold) - self.problem.count + self.count


def find_loops(stream: str, state: StreamState, dismissed: Collection[str], prompted_at: int = 0) -> list[Loop]:
    """The open errors that count, the most tried first. `prompted_at` is the line of a prompt that the stream lacks."""
    since = max(state.ledger.turn_start, prompted_at)
    loops = [
        _count(problem, state, since)
        for problem in state.ledger.open_problems
        if problem.origin != "blocked"
        and not problem.set_aside
        and not _is_dismissed(problem, stream, state, dismissed)
    ]
    return sorted(loops, key=lambda loop: -loop.beyond(0))


def is_attempt(call: ToolCall) -> bool:
    """Looking, waiting and asking stay possible: the agent needs them to explain itself."""
    if call.kind == "shell":
        command = parse_command(call.target)
        return not (command.looks_only or command.waits)
    return call.kind in ("edit", "delegate", "mcp", "web")


def _count(problem: Problem, state: StreamState, since: int) -> Loop:
    attempts = [attempt for attempt in problem.attempts if attempt.at.line > since]
    if attempts[1:] and _is_of_a_look(problem):  # a single failure is not worth parsing a command for
        attempts = []
    count = problem.count if attempts == problem.attempts else len(attempts)  # only the latest attempts are kept
    runs = _identical_runs(problem, state, since)
    return Loop(problem, runs, []) if runs > max(count, INNOCENT_RUNS) else Loop(problem, count, attempts)


def _is_of_a_look(problem: Problem) -> bool:
    """A read or a search that fails is worked around in a step or two, and harms nothing."""
    if problem.origin == "command":
        return parse_command(problem.command).looks_only
    return problem.origin == "tool" and kind_of(problem.subject) in ("read", "search")


def _identical_runs(problem: Problem, state: StreamState, since: int) -> int:
    """How often in a row the latest call failed alike. Anything between two runs, such as a sleep, breaks the row."""
    lines = state.ledger.identical_calls_in_a_row()
    if not lines or lines[-1] != problem.last.line:
        return 0
    return len({line for line in lines if line > since})


def _is_dismissed(problem: Problem, stream: str, state: StreamState, dismissed: Collection[str]) -> bool:
    """The pane may show the error as an error loop, or as a call that is repeated."""
    if f"{stream}/{ErrorLoop.name}/{problem.id}" in dismissed:
        return True
    return any(
        finding.id in dismissed and finding.signal in LOOP_SIGNALS and finding.latest.line == problem.last.line
        for finding in state.findings.values()
    )
