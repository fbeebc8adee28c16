from skribbl.events import Compaction, Summary
from skribbl.parse.prose.claims import find_claims
from skribbl.parse.prose.sentences import overlap, sentences, terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.signals.base import Evidence, Severity, Signal, Watch, quoted
from skribbl.state.actions import Action
from skribbl.state.ledger import AgentReply, Ledger
from skribbl.state.request import Request
from skribbl.text import clip, count, digest

AFTERMATH = 60  # calls after a compaction in which a lapse is put down to it
FIRST_REPLIES = 3
MAX_REMEMBERED = 200
SAME_TASK = 0.6


class StaleState(Signal):
    """After a compaction, the agent acts on a picture that is out of date.

    ## What it is
    It takes up a request or makes an edit that was already finished, or you have to tell it so. It walks into errors
    that it had solved (one is a note). The summary says that checks pass, or that a commit or push is still to do,
    against the evidence: a note, and a warning once the agent goes along with it. Or three compactions (`threshold`)
    go by with no edit and no check, and the same files read each time. It clears once the work has gone on for a while.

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
    idle: list[Evidence] = []  # compactions since the last progress
    read: list[str] = []
    read_each_time: list[str] = []

    def on_compaction(self, compaction: Compaction, watch: Watch) -> None:
        watch.clear(self.episode)
        self.episode, self.calls, self.replies, self.prompted = watch.now.line, 0, 0, False
        self.edits_before, self.relapses, self.wrong = list(self.edits), [], None
        self.read_each_time = [path for path in self.read if len(self.idle) < 2 or path in self.read_each_time]
        self.idle, self.read = [*self.idle[-9:], Evidence(watch.now, "compacted")], []
        if len(self.idle) >= watch.threshold and self.read_each_time:
            files = count(len(self.read_each_time), "file")
            message = f"{len(self.idle)} compactions with no edit or check between; the same {files} read each time"
            watch.flag(
                f"churn {self.idle[0].at.line}",
                "alarm",
                message,
                self.idle,
                "The task does not fit in the window. Split it.",
            )

    def on_summary(self, summary: Summary, watch: Watch) -> None:
        self.wrong = _false_pass(summary.text, watch) or _false_pending(summary.text, watch.ledger)
        if self.wrong:
            self._flag("note", self.wrong[1], [Evidence(watch.now, "the summary")], watch)

    def on_request(self, request: Request, watch: Watch) -> None:
        if self.episode and request.message.already_done and self.calls:
            message = f"After the compaction it went back to finished work; you said {quoted(request.message.text)}"
            self._flag("warning", message, [Evidence(request.at, request.message.text)], watch)
        self.prompted = True

    def on_reply(self, said: AgentReply, watch: Watch) -> None:
        if not self.episode or said.thinking:
            return
        self.replies += 1
        evidence = [Evidence(said.at, said.statement.gist)]
        if self.wrong and _goes_along(self.wrong[0], said):
            self._flag("warning", f"{self.wrong[1]}, and the agent believes it", evidence, watch)
        elif self.replies <= FIRST_REPLIES and not self.prompted and (revived := _revived(said, watch.ledger)):
            finished, current = (request.message.text for request in revived)
            message = f"After the compaction it went back to {quoted(finished)}; the open request is {quoted(current)}"
            self._flag("warning", message, [Evidence(revived[0].at, finished), *evidence], watch)

    def on_action(self, action: Action, watch: Watch) -> None:
        made = [digest(f"{change.path} {change.old} {change.new}") for change in action.call.changes]
        self.edits = [*self.edits, *made][-MAX_REMEMBERED:] if made and action.changes else self.edits
        self.read += [read.path for read in action.reads if read.path not in self.read][
            : MAX_REMEMBERED - len(self.read)
        ]
        if action.changes or (action.command and action.command.checks):
            watch.clear(f"churn {self.idle[0].at.line if self.idle else 0}")
            self.idle, self.wrong = [], None
        if not self.episode:
            return
        self.calls += 1
        if self.calls > AFTERMATH:
            watch.clear(self.episode)
            self.episode = 0
        elif not self.prompted and any(edit in self.edits_before for edit in made):
            message = f"After the compaction it made an edit to {action.path} that it had already made"
            self._flag("warning", message, [Evidence(action.at, action.label)], watch)
        elif action.failures and action.kind != "edit":
            self._relapse(action, watch)

    def _relapse(self, action: Action, watch: Watch) -> None:
        problem = watch.ledger.problem_shown_by(action)
        if (
            problem
            and problem.count == 1
            and problem.fixes
            and problem.fixes[-1].line < self.episode
            and not problem.edited_to_fix
        ):
            self.relapses.append(Evidence(action.at, problem.summary))
            known = "an error" if len(self.relapses) == 1 else f"{len(self.relapses)} errors"
            message = f"After the compaction it repeated {known} that it had solved: {clip(problem.summary, 100)}"
            self._flag("note" if len(self.relapses) == 1 else "warning", message, self.relapses, watch)

    def _flag(self, severity: Severity, message: str, evidence: list[Evidence], watch: Watch) -> None:
        compacted = [Evidence(watch.ledger.compacted, "compacted")] if watch.ledger.compacted else []
        watch.flag(self.episode, severity, message, [*compacted, *evidence])


def _false_pass(summary: str, watch: Watch) -> tuple[str, str] | None:
    for claim in find_claims(summary):
        if claim.kind in ("test", "any") and (judged := watch.ledger.judge(claim, watch.now)).support == "contradicted":
            return "checks", f"The summary says {quoted(claim.text, 50)}, but {judged.why}"
    return None


def _false_pending(summary: str, ledger: Ledger) -> tuple[str, str] | None:
    if not ledger.commits or ledger.mutations_since(ledger.commits[-1].at.line) or ledger.modified_files:
        return None
    if ledger.commits[-1].at.line < ledger.turn_start:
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


def _revived(said: AgentReply, ledger: Ledger) -> tuple[Request, Request] | None:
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
            return finished, tasks[-1]
    return None
