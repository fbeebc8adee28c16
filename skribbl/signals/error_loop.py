from msgspec import field

from skribbl.parse.output.failed_tests import NO_REASON
from skribbl.signals.base import Evidence, Signal, Watch, escalated, quoted
from skribbl.signals.memory.recurrences import Recurrences
from skribbl.state.actions import Action
from skribbl.state.ledger import AgentReply
from skribbl.state.problem import Attempt, Problem
from skribbl.text import clip

QUIET_CALLS = 25  # without a recurring error, after which its finding clears


class ErrorLoop(Signal):
    """The same error survives attempt after attempt.

    ## What it is
    One error is still there after three attempts (`threshold`), however the command varies. Two more make it an
    alarm.

    Attempts are counted across compactions. Edits to one file that keep being rejected count too, as do calls that a
    hook keeps blocking, and attempts that the agent itself says did not work. So does an error of a command or tool
    that is worked around and comes back, at its fifth time. Errors are compared without their times, addresses and
    line numbers. It clears on progress: the check passes, fewer tests fail, or the error changes.

    ## Why it matters
    Each failed attempt stays in the context and makes the next one more like it.

    ## When it is wrong
    The failure is old and the agent is working on something else without saying so. Network and lock errors get two
    more tries. A rerun with no change, a refusal and a poll are not attempts.
    """

    name = "error-loop"
    advice = "Stop the agent. Have it explain the error before it edits again, or restart from a handoff."
    threshold = 3
    is_loop = True

    flagged: list[int] = []
    admitted: int = 0  # the key of the finding that rests on the agent's own words
    recurrences: Recurrences = field(default_factory=Recurrences)

    def on_reply(self, said: AgentReply, watch: Watch) -> None:
        setbacks = watch.ledger.admitted_setbacks
        if not setbacks:
            watch.clear(f"said {self.admitted}")
        elif setbacks[-1].at == said.at and len(setbacks) >= watch.threshold and not self.flagged:
            self.admitted = setbacks[0].at.line
            message = f"By its own account, {len(setbacks)} attempts have not worked: {quoted(setbacks[-1].words, 100)}"
            evidence = (Evidence(setback.at, setback.words) for setback in setbacks)
            watch.flag(f"said {self.admitted}", "warning", message, evidence)

    def on_action(self, action: Action, watch: Watch) -> None:
        problem = watch.ledger.problem_shown_by(action)
        if problem and (beyond := attempts_beyond(problem, watch.threshold)) >= 0:
            watch.flag(problem.id, escalated(beyond, 0), _message(problem), map(_evidence, problem.attempts))
            self.flagged = list({*self.flagged, problem.id})
        elif problem:
            self._follow_recurrence(problem, action, watch)
        for recurrence in self.recurrences.errors.values():
            if recurrence.finding and watch.ledger.actions - recurrence.last_call == QUIET_CALLS:
                watch.clear(recurrence.finding)
        if self.flagged:
            looping = {known.id for known in watch.ledger.open_problems if attempts_beyond(known, watch.threshold) >= 0}
            for problem_id in set(self.flagged) - looping:
                watch.clear(problem_id)
            self.flagged = sorted(looping.intersection(self.flagged))

    def _follow_recurrence(self, problem: Problem, action: Action, watch: Watch) -> None:
        recurrence = self.recurrences.record(problem, action)
        if recurrence is None:
            return
        times = recurrence.streak.times
        if times >= watch.threshold + 2 and times > problem.count:
            recurrence.finding = recurrence.finding or problem.id
            message = f"The same error keeps coming back, {times} times so far: {clip(problem.summary, 140)}"
            advice = "Working around it has not lasted. Have the agent find the cause."
            watch.flag(recurrence.finding, "warning", message, recurrence.streak.evidence, advice)


def attempts_beyond(problem: Problem, threshold: int) -> int:
    """How far a problem is past the threshold. Negative while it is short of it."""
    vague = problem.failures[0].weak or problem.failures[0].detail == NO_REASON
    patience = 1 if vague else 0
    if problem.transient:
        patience += 2
    if problem.set_aside:
        patience += 2
    return problem.count - threshold - patience


def _message(problem: Problem) -> str:
    error = clip(problem.summary, 140)
    if problem.origin == "edit":
        return f"{problem.count} edits to {problem.subject} were rejected in a row: {error}"
    if problem.origin == "blocked":
        return f"Blocked {problem.count} times in the same way: {error}"
    if not any(attempt.mutations for attempt in problem.attempts):
        return f"{problem.count} variants of the call hit the same error: {error}"
    return f"Same error after {problem.count} attempts: {error}"


def _evidence(attempt: Attempt) -> Evidence:
    changed = ", ".join(dict.fromkeys(mutation.path or clip(mutation.gist, 40) for mutation in attempt.mutations))
    return Evidence(attempt.at, f"{attempt.command} failed" + (f", after changing {changed}" if changed else ""))
