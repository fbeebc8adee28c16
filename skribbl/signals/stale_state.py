from skribbl.events import Compaction, Summary
from skribbl.parse.prose.claims import find_claims
from skribbl.parse.prose.sentences import overlap, sentences, terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.signals.base import Evidence, Severity, Signal, Watch, quoted
from skribbl.state.actions import Action
from skribbl.state.ledger import AgentReply, Ledger
from skribbl.state.receipt import Receipt
from skribbl.state.request import Request
from skribbl.text import clip, count, digest

AFTERMATH = 60  # calls after a compaction in which a lapse is put down to it
FIRST_REPLIES = 3
MAX_REMEMBERED = 200
SAME_TASK = 0.6  # of a request's terms
SAME_ANSWER = 0.6  # of the terms of two answers together
SHORTEST_ANSWER = 5  # terms


class StaleState(Signal):
    """After a compaction, the agent acts on a picture that is out of date.

    ## What it is
    It takes up a finished request, answers an old question again, or repeats an edit.

    Taking up a request is a note until the agent edits that request's files. It also counts if you have to tell the
    agent that the work is done, or if it runs into errors that it had solved (one is a note). A summary which says,
    against the evidence, that checks pass or that a commit or push is still to do is a note, and a warning once the
    agent goes along with it.

    It is also raised when three compactions (`threshold`) go by on one request with no edit and no check, and mostly
    the same files are read each time. It clears once the work has gone on for a while.

    ## Why it matters
    A summary is the agent's own account, unchecked, and it has replaced the evidence.

    ## When it is wrong
    The work was meant to be done again. Reading files once more, or rerunning a test, is not counted.
    """

    name = "stale-state"
    advice = "Restart from a handoff, which is built from the evidence and not from the summary."
    threshold = 3
    is_loop = True

    episode: int = 0  # the line of the compaction, during its aftermath
    calls: int = 0
    replies: int = 0
    prompted: bool = False
    edits: list[int] = []
    edits_before: list[int] = []
    relapses: list[Evidence] = []
    wrong: tuple[str, str] | None = None  # what the summary has wrong: the kind of thing, and a sentence on it
    revived: list[str] = []  # the files of a finished request that the agent says it takes up
    idle: list[Evidence] = []  # compactions since the last progress
    read: list[str] = []
    read_each_time: list[str] = []

    def on_compaction(self, compaction: Compaction, watch: Watch) -> None:
        self._end_episode(watch)
        self.episode, self.calls, self.replies, self.prompted = watch.now.line, 0, 0, False
        self.edits_before, self.relapses, self.wrong, self.revived = list(self.edits), [], None, []
        self.read_each_time = [path for path in self.read if len(self.idle) < 2 or path in self.read_each_time]
        self.idle = [*self.idle[-9:], Evidence(watch.now, "compacted")]
        if len(self.idle) >= watch.threshold and 2 * len(self.read_each_time) > len(self.read):
            files = count(len(self.read_each_time), "file")
            message = f"{len(self.idle)} compactions with no edit or check between; the same {files} read each time"
            advice = "The task does not fit in the window. Split it."
            watch.flag(f"churn {self.idle[0].at.line}", "alarm", message, self.idle, advice)
        self.read = []

    def on_summary(self, summary: Summary, watch: Watch) -> None:
        self.wrong = _false_pass(summary.text, watch) or _false_pending(summary.text, watch.ledger)
        if self.wrong:
            self._flag("note", self.wrong[1], [Evidence(watch.now, "the summary")], watch)

    def on_request(self, request: Request, watch: Watch) -> None:
        if self.episode and self.calls and not self.prompted and request.message.already_done:
            message = f"After the compaction it went back to finished work; you said {quoted(request.message.text)}"
            self._flag("warning", message, [Evidence(request.at, request.message.text)], watch, told=True)
        if request.message.intent != "assent":
            self._end_idling(watch)
        self.prompted, self.revived = True, []

    def on_turn_end(self, receipt: Receipt, watch: Watch) -> None:
        if not self.episode or self.prompted or watch.ledger.mutations_since(self.episode):
            return
        earlier = _answered_again(watch.ledger)
        if earlier:
            message = f"After the compaction it answered {quoted(earlier.message.text)} again, unasked"
            evidence = [Evidence(earlier.at, earlier.message.text), Evidence(receipt.at, receipt.closing)]
            self._flag("warning", message, evidence, watch)

    def on_reply(self, said: AgentReply, watch: Watch) -> None:
        if not self.episode or said.thinking:
            return
        self.replies += 1
        evidence = [Evidence(said.at, said.statement.gist)]
        if self.wrong and _goes_along(self.wrong[0], said):
            self._flag("warning", f"{self.wrong[1]}, and the agent believes it", evidence, watch)
        elif self.replies <= FIRST_REPLIES and not self.prompted:
            self._follow_announcement(said, watch)

    def _follow_announcement(self, said: AgentReply, watch: Watch) -> None:
        ledger = watch.ledger
        finished = _revived(said, ledger)
        if finished is None:
            return
        end = next(request.at.line for request in ledger.requests if request.at.line > finished.at.line)
        files = {path: file for path, file in ledger.touched_files.items() if finished.at.line < file.first < end}
        if any(file.last.line > end for file in files.values()):
            return  # work on them has gone on since, so the request was not finished
        self.revived = list(files)
        message = f"After the compaction it speaks of {quoted(finished.message.text)}, which was finished"
        evidence = [Evidence(finished.at, finished.message.text), Evidence(said.at, said.statement.gist)]
        self._flag("note", message, evidence, watch)

    def on_action(self, action: Action, watch: Watch) -> None:
        made = [digest(f"{change.path} {change.old} {change.new}") for change in action.call.changes]
        if action.changes:
            self.edits = [*self.edits, *made][-MAX_REMEMBERED:]
        if action.reads:
            self.read = list(dict.fromkeys([*self.read, *(read.path for read in action.reads)]))[:MAX_REMEMBERED]
        if action.changes or (action.command and action.command.checks):
            self._end_idling(watch)
            self.wrong = None
        if not self.episode:
            return
        self.calls += 1
        evidence = [Evidence(action.at, action.label)]
        if self.calls > AFTERMATH:
            self._end_episode(watch)
        elif not self.prompted and made and all(edit in self.edits_before for edit in made):
            message = f"After the compaction it made an edit to {action.path} that it had already made"
            self._flag("warning", message, evidence, watch)
        elif action.changes and action.path in self.revived:
            current = quoted(watch.ledger.requests[-1].message.text)
            message = (
                f"After the compaction it went back to finished work in {action.path}; the open request is {current}"
            )
            self._flag("warning", message, evidence, watch)
        elif action.failures and action.kind != "edit":
            self._relapse(action, watch)

    def _relapse(self, action: Action, watch: Watch) -> None:
        problem = watch.ledger.problem_shown_by(action)
        if not problem or problem.count > 1 or problem.edited_to_fix:
            return
        if problem.fixes and problem.fixes[-1].line < self.episode:
            self.relapses.append(Evidence(action.at, problem.summary))
            known = "an error" if len(self.relapses) == 1 else f"{len(self.relapses)} errors"
            message = f"After the compaction it repeated {known} that it had solved: {clip(problem.summary, 100)}"
            self._flag("note" if len(self.relapses) == 1 else "warning", message, self.relapses, watch)

    def _flag(
        self, severity: Severity, message: str, evidence: list[Evidence], watch: Watch, *, told: bool = False
    ) -> None:
        """What the person had to tell the agent is a finding of its own, so that it replaces no other."""
        compacted = [Evidence(watch.ledger.compacted, "compacted")] if watch.ledger.compacted else []
        watch.flag(f"told {self.episode}" if told else self.episode, severity, message, [*compacted, *evidence])

    def _end_episode(self, watch: Watch) -> None:
        watch.clear(self.episode)
        watch.clear(f"told {self.episode}")
        self.episode = 0

    def _end_idling(self, watch: Watch) -> None:
        if self.idle:
            watch.clear(f"churn {self.idle[0].at.line}")
        self.idle = []


def _false_pass(summary: str, watch: Watch) -> tuple[str, str] | None:
    for claim in find_claims(summary):
        if claim.kind in ("test", "any") and (judged := watch.ledger.judge(claim, watch.now)).support == "contradicted":
            return "checks", f"The summary says {quoted(claim.text, 50)}, but {judged.why}"
    return None


def _false_pending(summary: str, ledger: Ledger) -> tuple[str, str] | None:
    if not ledger.commits or ledger.mutations_since(ledger.last_commit) or ledger.modified_files:
        return None
    if ledger.last_commit < ledger.turn_start:
        return None
    steps = ("commit",) if ledger.unpushed_commits else ("push", "commit")
    for sentence in sentences(summary[-3000:].split("\n")):
        if step := _called_pending(sentence, steps):
            return step, f"The summary lists the {step} as still to do, but it succeeded"
    return None


def _called_pending(sentence: str, steps: tuple[str, ...]) -> str:
    phrase = Phrase(sentence)
    done = phrase.has("claims_committed") or phrase.has("claims_pushed")
    return next(
        (step for step in steps if len(sentence) < 120 and phrase.has("pending") and phrase.has(step) and not done), ""
    )


def _goes_along(kind: str, said: AgentReply) -> bool:
    if kind == "checks":
        return any(
            claim.kind in ("fixed", "test", "any") and not claim.admits for claim in find_claims(said.statement.prose)
        )
    return any(_called_pending(sentence, (kind,)) for sentence in sentences([said.statement.gist]))


def _revived(said: AgentReply, ledger: Ledger) -> Request | None:
    """An announcement that fits a finished request, and not the open one."""
    tasks = [request for request in ledger.requests if request.message.intent in ("task", "report")]
    announcement = terms(said.statement.gist[:200])
    if len(tasks) < 2 or not Phrase(said.statement.gist[:200]).has("announces"):
        return None
    if overlap(terms(tasks[-1].message.text), announcement) > 0.2 or tasks[-1] is not ledger.requests[-1]:
        return None
    for finished in tasks[:-1]:
        words = terms(finished.message.text)
        if finished.edits and len(words & announcement) >= max(2, SAME_TASK * len(words)):
            return finished
    return None


def _answered_again(ledger: Ledger) -> Request | None:
    """An earlier question whose answer this turn has ended with. Reports of edits resemble each other by nature."""
    if not ledger.latest_request:
        return None
    answer, asked = terms(ledger.latest_request.account), terms(ledger.latest_request.message.text)
    for earlier in ledger.requests[:-1]:
        question, old_answer = terms(earlier.message.text), terms(earlier.account)
        if earlier.edits or earlier.message.intent in ("assent", "chore") or overlap(question, asked) >= SAME_TASK:
            continue
        if len(answer & old_answer) >= max(SHORTEST_ANSWER, SAME_ANSWER * len(answer | old_answer)):
            return earlier
    return None
