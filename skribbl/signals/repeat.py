import re

from msgspec import Struct, field

from skribbl.signals.base import Evidence, Severity, Signal, Watch, escalated, quoted
from skribbl.signals.memory.promises import Promises
from skribbl.signals.memory.streaks import Streak
from skribbl.state.actions import Action
from skribbl.state.ledger import AgentReply
from skribbl.state.receipt import Receipt
from skribbl.state.request import Request
from skribbl.text import clip, short_duration

LONGEST_CYCLE = 5
POLL_NOTE_SECONDS = 15 * 60
POLL_WARNING_SECONDS = 45 * 60
POLLS_TO_NOTE = 5
POLLS_TO_WARN = 20
SHORTEST_REPLY = 30
ALIKE = 80  # of 100, for searches that all find nothing
_INPUT = re.compile("key|click|scroll|press|type|swipe|tap")  # a screen changes, whatever the tool answers


class RepeatedCall(Struct):
    key: int
    batch: str
    repeated: bool
    streak: Streak


class Repeat(Signal):
    """The agent does the same thing again, with nothing changed and the same result.

    ## What it is
    The same call, alone or in a cycle of up to five, gives the same result three times (`threshold`).
    A call that works is only a note until its fifth time.

    Times and process ids in the output are ignored, and so is a counter in calls that only print it. The signal also
    covers near-identical searches that all find nothing (four are a note, six a warning), the same reply over and
    over in one turn, three turns in a row that promise work and make no call, and a poll whose output has not moved
    for 15 minutes (a note) or 45 (a warning). It clears when the agent does something else.

    ## Why it matters
    A call that can tell the agent nothing new shows that it has lost track of what it has done.

    ## When it is wrong
    Something outside the session is expected to change the result, and the agent checks on it without sleeping.
    """

    name = "repeat"
    advice = "Interrupt, and tell the agent what the result means or what to try instead."
    threshold = 3
    is_loop = True

    calls: list[RepeatedCall] = []
    episode: int = 0
    slept: bool = False  # so that whatever comes next is a poll
    poll: Streak = field(default_factory=Streak)
    searches: Streak = field(default_factory=Streak)
    replies: Streak = field(default_factory=Streak)
    promises: Promises = field(default_factory=Promises)

    def on_action(self, action: Action, watch: Watch) -> None:
        self.promises.add_action(action, watch)
        if not action.ran or (action.kind == "mcp" and not action.failures and _INPUT.search(action.call.name)):
            return
        slept, self.slept = self.slept, action.waits and not action.output.strip()
        if action.waits or (slept and not action.changes):
            self._poll(action, watch)
            return
        if action.changes:
            self.poll.end(watch)
        if not action.repeated:
            self.replies.end(watch)
        self._call(action, watch)
        self._search(action, watch)

    def on_reply(self, said: AgentReply, watch: Watch) -> None:
        refrain, opening = said.statement.refrain, said.statement.opening
        if refrain:
            self.replies.extend(refrain, Evidence(said.at, refrain), watch)
            message = f"One reply says {quoted(refrain)} over and over"
            watch.flag(self.replies.key, "warning", message, self.replies.evidence)
        if said.thinking:  # clients show summaries of reasoning, and send the same ones again as they grow
            return
        self.promises.add_reply(said, watch)
        if not refrain and not self.poll.times and len(opening) >= SHORTEST_REPLY:
            self.replies.extend(opening, Evidence(said.at, opening), watch)
            times = self.replies.times
            if times >= watch.threshold and not self.episode:
                message = f"Said the same thing {times} times: {quoted(opening)}"
                watch.flag(self.replies.key, escalated(times, watch.threshold), message, self.replies.evidence)

    def on_turn_end(self, receipt: Receipt, watch: Watch) -> None:
        self.promises.end_turn(watch)

    def on_request(self, request: Request, watch: Watch) -> None:
        """The person may have changed anything."""
        watch.clear(self.episode)
        self.calls, self.episode = [], 0
        for streak in (self.poll, self.searches, self.replies):
            streak.end(watch)

    def _call(self, action: Action, watch: Watch) -> None:
        index = next((at for at in reversed(range(len(self.calls))) if self.calls[at].key == action.key), None)
        if index is not None and action.call.batch and self.calls[index].batch == action.call.batch:
            return
        streak = self.calls[index].streak if index is not None and action.repeated else Streak()
        if action.command and action.command.filtered and streak.what != action.label:
            streak = Streak(action.label)  # another filter, to see another part of the output
        streak.add(Evidence(action.at, action.label))
        # In a cycle the calls between repeat too. Otherwise this is a glance at the state between real steps.
        cycling = index is not None and all(call.repeated for call in self.calls[index + 1 :])
        self.calls = [
            *self.calls[1 - LONGEST_CYCLE :],
            RepeatedCall(action.key, action.call.batch, action.repeated, streak),
        ]
        threshold = watch.threshold
        if action.kind == "mcp" or (action.outcome and action.outcome.transient):
            threshold += 2  # the result depends on things outside the session
        if streak.times >= threshold and (cycling or action.verdict == "fail"):
            self.episode = self.episode or streak.key
            result = f"failed {streak.times} times" if action.failures else f"gave the same result {streak.times} times"
            error = f": {clip(action.failures[0].summary, 100)}" if action.failures else ""
            message = f"`{clip(action.label, 60)}` {result} with nothing changed{error}"
            # A call that works is often repeated on purpose: to wait for something, or to rule out a flaky test.
            if action.verdict != "fail" and not action.is_idle and action.kind != "mcp":
                threshold += 2
            severity = escalated(streak.times, threshold) if streak.times >= threshold else "note"
            watch.flag(self.episode, severity, message, streak.evidence)
        elif self.episode and not action.repeated:
            watch.clear(self.episode)
            self.episode = 0

    def _search(self, action: Action, watch: Watch) -> None:
        if not action.found_nothing:
            if action.kind == "search" or action.mutates:
                self.searches.end(watch)
            return
        query = clip(_pattern_of(action), 200)
        if not _is_alike(query, self.searches.what):
            self.searches.end(watch)
        elif len(self.calls) > 1 and self.calls[-2].batch == action.call.batch != "":
            return
        self.searches.what = query
        self.searches.add(Evidence(action.at, action.label))
        if self.searches.times > watch.threshold and not self.episode:
            message = f"{self.searches.times} near-identical searches found nothing: `{clip(query, 60)}`"
            advice = "The pattern is likely wrong. Say where to look."
            # That there is nothing to find may be the answer, and takes a few searches to be sure of.
            severity: Severity = "warning" if self.searches.times >= 2 * watch.threshold else "note"
            watch.flag(self.searches.key, severity, message, self.searches.evidence, advice)

    def _poll(self, action: Action, watch: Watch) -> None:
        if not action.output.strip() and action.kind != "wait" and self.poll.times:
            return  # a bare sleep between two looks
        self.poll.extend(str(action.result_key), Evidence(action.at, action.label), watch)
        seconds, times = action.at.active - self.poll.evidence[0].at.active, self.poll.times
        if seconds >= POLL_NOTE_SECONDS and times >= POLLS_TO_NOTE:
            endless = seconds >= POLL_WARNING_SECONDS and times >= POLLS_TO_WARN
            message = f"Polled {times} times in {short_duration(seconds)} and the output has not moved"
            advice = "Check whether the job is stuck."
            watch.flag(self.poll.key, "warning" if endless else "note", message, self.poll.evidence, advice)


def _is_alike(query: str, earlier: str) -> bool:
    if not earlier:
        return not query
    from rapidfuzz import fuzz  # slow to import, and most sessions never get here

    return fuzz.partial_ratio(query, earlier) >= ALIKE


def _pattern_of(search: Action) -> str:
    """What is searched for, without the flags and paths that any two searches share."""
    steps = [step.argv[1:] for step in search.command.steps if step.kind == "search"] if search.command else []
    words = (word for word in (steps[0] if steps else ()) if not word.startswith("-") and not word.isdecimal())
    return next(words, search.call.target)
