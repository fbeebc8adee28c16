"""The breaker's rule: which errors the agent keeps running into, and how often since the user last spoke."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from skribbl.agents.common.calls import kind_of
from skribbl.events import ToolCall
from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.sentences import sentences
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.parse.shell.commands import parse_command
from skribbl.session.stream import StreamState
from skribbl.signals.error_loop import ErrorLoop, attempts_beyond
from skribbl.signals.registry import LOOP_SIGNALS
from skribbl.state.problem import Attempt, Problem
from skribbl.state.request import Request
from skribbl.state.stalls import Stall

INNOCENT_RUNS = 2  # a failure is often run once more, to see all of it

Wish = Literal["fix", "tolerate"] | None  # what the user wants done about a failure


class Loop(Struct, frozen=True):
    problem: Problem
    count: int  # tries of any kind, which are enough for a warning
    attempts: list[Attempt]  # the latest of them; none if the same call was only run again and again
    fixes: int = 0  # the tries that are proven to be failed fixes; only these can stop the agent

    @property
    def key(self) -> str:
        """The problem's id will not do: it is a line, which changes when the step reaches the transcript."""
        problem = self.problem
        return problem.subject if problem.origin == "edit" else min(failure.key for failure in problem.failures)

    def limit(self, threshold: int) -> int:
        """As in the pane, a network or lock error gets more tries."""
        return self.problem.count - attempts_beyond(self.problem, threshold)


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
    return sorted(loops, key=lambda loop: loop.limit(0) - loop.count)


def is_attempt(call: ToolCall) -> bool:
    """Looking, waiting and asking stay possible: the agent needs them to explain itself."""
    if call.kind == "shell":
        command = parse_command(call.target)
        return not (command.looks_only or command.waits)
    return call.kind in ("edit", "delegate", "mcp", "web")


def _count(problem: Problem, state: StreamState, since: int) -> Loop:
    ledger = state.ledger
    attempts = [attempt for attempt in problem.attempts if attempt.at.line > since]
    count = problem.count if attempts == problem.attempts else len(attempts)  # only the latest attempts are kept
    if problem.origin == "edit":  # an edit that is rejected is a failed change in itself
        return Loop(problem, count, attempts, fixes=count)
    stall, runs = ledger.stall_of(problem), _identical_runs(problem, state, since)
    is_repeated = max(count, runs) > 1  # a single failure is not worth reading prompts for
    if stall is None or not is_repeated or _user_wish(problem, ledger.requests[-1:]) == "tolerate":
        return Loop(problem, 0, [])
    attempts = [attempt for attempt in attempts if attempt.at.line >= stall.since and not _is_of_a_look(problem)]
    fixes = _count_fixes(problem, stall, ledger.requests, since)
    if runs > max(len(attempts), INNOCENT_RUNS):
        return Loop(problem, runs, [], fixes)
    return Loop(problem, max(len(attempts), fixes), attempts, fixes)


def _count_fixes(problem: Problem, stall: Stall, requests: list[Request], since: int) -> int:
    """If the user asked for the fix, any change may be meant as one. Otherwise it has to be aimed at the failure."""
    wish = _user_wish(problem, requests)
    if wish == "tolerate" or (wish is None and stall.inherited) or _is_of_a_look(problem):
        return 0
    return sum(1 for fix in stall.fixes if fix.line > since and (fix.aimed or wish == "fix"))


def _user_wish(problem: Problem, requests: list[Request]) -> Wish:
    """Leave to fail holds until the user asks for a fix. A request for a fix holds only until the next task."""
    is_current = True
    for request in reversed(requests):
        wish = _wish_in(request.message, problem)
        if wish:
            return wish if is_current or wish == "tolerate" else None
        is_current = is_current and not request.says_what_to_do
    return None


def _wish_in(prompt: ParsedPrompt, problem: Problem) -> Wish:
    """A prompt that says both tolerates the failure, unless it names it as the one to fix."""
    tests = [failure.name.rpartition("::")[2] for failure in problem.failures if failure.name]
    said = sentences([prompt.text])
    tolerant = [sentence for sentence in said if Phrase(sentence).has("tolerates_failure")]
    asking = [sentence for sentence in said if Phrase(sentence).has("asks_for_fix") and sentence not in tolerant]
    if any(test in sentence for sentence in asking for test in tests):
        return "fix"
    if tolerant or prompt.sets_aside:
        return "tolerate"
    only_complains = bool(prompt.complaint) and len(said) == 1
    return "fix" if asking or prompt.failures or only_complains else None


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
    since = max(since, state.ledger.last_injected)  # a scheduled prompt may ask for the same call each time
    return len({line for line in lines if line > since})


def _is_dismissed(problem: Problem, stream: str, state: StreamState, dismissed: Collection[str]) -> bool:
    """The pane may show the error as an error loop, or as a call that is repeated."""
    if f"{stream}/{ErrorLoop.name}/{problem.id}" in dismissed:
        return True
    return any(
        finding.id in dismissed and finding.signal in LOOP_SIGNALS and finding.latest.line == problem.last.line
        for finding in state.findings.values()
    )
