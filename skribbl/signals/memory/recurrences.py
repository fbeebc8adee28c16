"""Errors of commands and tools, counted across the times that each was worked around or left."""

from msgspec import Struct, field

from skribbl.signals.base import Evidence
from skribbl.signals.memory.streaks import Streak
from skribbl.state.actions import Action
from skribbl.state.problem import Problem

MAX_ERRORS = 30


class Recurrence(Struct):
    streak: Streak = field(default_factory=Streak)
    batch: str = ""
    last_call: int = 0
    finding: int = 0  # its key, once there is one


class Recurrences(Struct):
    errors: dict[str, Recurrence] = {}  # by when each last showed

    def record(self, problem: Problem, action: Action) -> Recurrence | None:
        """None for what recurs in healthy work: failing checks, conflicts, wrong paths, polls and plain retries."""
        failure = action.failures[0]
        if problem.origin not in ("command", "tool") or problem.set_aside or failure.weak or failure.is_conflict:
            return None
        if action.is_trivial or action.waits or action.repeated:
            return None
        recurrence = self.errors.pop(failure.key, None) or Recurrence()
        self.errors = dict([*list(self.errors.items())[-MAX_ERRORS:], (failure.key, recurrence)])
        if not action.call.batch or action.call.batch != recurrence.batch:
            recurrence.streak.add(Evidence(action.at, f"{action.label} failed"))
        recurrence.batch, recurrence.last_call = action.call.batch, problem.last_call
        return recurrence
