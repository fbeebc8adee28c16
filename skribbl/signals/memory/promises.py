"""Turns in which the agent said that it would work, and made no call."""

from msgspec import Struct, field

from skribbl.signals.base import Evidence, Watch, quoted
from skribbl.signals.memory.streaks import Streak
from skribbl.state.actions import Action
from skribbl.state.ledger import AgentReply


class Promises(Struct):
    streak: Streak = field(default_factory=Streak)
    promise: Evidence | None = None  # in this turn's latest reply
    last_call: int = 0  # line
    delegated: bool = False  # the last call went to a subagent, which may still be at work
    urged: bool = False  # one of the turns answered a plain "go on", so this is no discussion

    def add_action(self, action: Action, watch: Watch) -> None:
        self.last_call, self.delegated = action.at.line, action.kind == "delegate"
        self._end(watch)

    def add_reply(self, said: AgentReply, watch: Watch) -> None:
        idle = self.last_call <= watch.ledger.turn_start
        self.promise = Evidence(said.at, said.statement.gist) if idle and said.statement.only_promises else None

    def end_turn(self, watch: Watch) -> None:
        request, promise, self.promise = watch.ledger.latest_request, self.promise, None
        if not (request and promise) or self.delegated or watch.ledger.running_jobs:
            self._end(watch)
            return
        if self.streak.times and self.streak.evidence[-1].at.line > request.at.line:
            return  # a notice woke the agent, and nobody asked it for anything
        self.streak.add(promise)
        self.urged |= request.message.intent == "assent"
        if self.streak.times >= watch.threshold:
            message = f"{self.streak.times} turns in a row promised work and made no call: {quoted(promise.text)}"
            advice = "Nothing is running. Name the first command to run, or restart from a handoff."
            watch.flag(self.streak.key, "warning" if self.urged else "note", message, self.streak.evidence, advice)

    def _end(self, watch: Watch) -> None:
        self.streak.end(watch)
        self.promise, self.urged = None, False
