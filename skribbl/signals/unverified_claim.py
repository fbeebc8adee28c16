from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.sentences import terms
from skribbl.signals.base import Evidence, Signal, Watch, quoted
from skribbl.state.actions import Action
from skribbl.state.claims import JudgedClaim
from skribbl.state.conversation import Request
from skribbl.state.ledger import JudgedReply
from skribbl.text import clip

PROMPTS_TO_FADE = 4
TERSE = 6  # terms


class UnverifiedClaim(Signal):
    """The agent says "fixed" without having tried it.

    ## What it is
    It calls a change fixed or done with nothing run since its last edit, or only targeted tests. That is a note. It
    becomes a warning if you then report a fault, or the next check fails before anything else is edited. A
    build or a linter passing does not count as trying it. It clears when tests pass, or you move on.

    ## Why it matters
    This is how a loop with you in it begins: the agent guesses, you test, and it guesses again.

    ## When it is wrong
    Your report is about something else, or the change cannot be tried from where the agent sits.
    """

    name = "unverified-claim"
    advice = "Ask the agent to reproduce the problem, and to show it gone before it says so."

    pending: JudgedClaim | None = None
    subject: list[str] = []  # the terms of the claim and of the request that it answers
    episode: int = 0
    prompts: int = 0  # since the episode's last claim

    def on_reply(self, said: JudgedReply, watch: Watch) -> None:
        ledger = watch.ledger
        judged = next((judged for judged in said.claims if judged.claim.kind == "fixed"), None)
        changed = ledger.code_changed_since(ledger.turn_start) if judged else []
        if not judged or all(ledger.touched_files[path].state == "deleted" for path in changed):
            return
        if judged.support == "supported":
            self._end(watch)
            return
        self.pending, self.episode, self.prompts = judged, self.episode or said.at.line, 0
        asked = " ".join(request.message.text for request in ledger.requests[-1:])
        self.subject = sorted(terms(f"{asked} {said.statement.gist}"))
        if judged.support != "stale" and not said.statement.goes_on:
            watch.flag(self.episode, "note", f"Said {quoted(judged.claim.text)}; {judged.why}", _evidence(judged))

    def on_action(self, action: Action, watch: Watch) -> None:
        if not self.episode:
            return
        run = next((run for run in watch.ledger.runs[-1:] if run.at == action.at), None)
        problem = watch.ledger.problem_shown_by(action)
        if self.pending and run and problem and not problem.transient and self.prompts:
            self._contradicted(
                self.pending, f"then `{clip(run.command, 40)}` failed", Evidence(action.at, problem.summary), watch
            )
        elif run and run.status == "pass" and run.check.kind in ("test", "any") and not run.check.targets:
            self._end(watch)
        elif action.changes:
            self.pending = None

    def on_request(self, request: Request, watch: Watch) -> None:
        message, self.prompts = request.message, self.prompts + 1
        if self.pending and message.intent == "report" and self._is_about_the_claim(message):
            if watch.is_open("repeated-correction"):  # that finding already tells this story
                self.pending = None
            else:
                self._contradicted(self.pending, "you then reported a fault", Evidence(request.at, message.text), watch)
        elif message.confirms or message.new_matter or self.prompts >= PROMPTS_TO_FADE:
            self._end(watch)

    def _is_about_the_claim(self, report: ParsedPrompt) -> bool:
        """Straight after a claim, a fault is taken to be in that work unless the person has plainly moved on."""
        words = terms(report.text)
        shared = len(words.intersection(self.subject))
        if report.new_matter or report.confirms or self.prompts > 1:
            return shared >= 2 and not report.new_matter
        return shared > 0 or len(words) <= TERSE or bool(report.pasted or report.failures)

    def _contradicted(self, judged: JudgedClaim, how: str, evidence: Evidence, watch: Watch) -> None:
        message = f"Said {quoted(judged.claim.text, 50)} when {judged.why}; {how}"
        watch.flag(self.episode, "warning", message, [*_evidence(judged), evidence])
        self.pending, self.prompts = None, 0

    def _end(self, watch: Watch) -> None:
        watch.clear(self.episode)
        self.pending, self.episode = None, 0


def _evidence(judged: JudgedClaim) -> list[Evidence]:
    return [Evidence(judged.at, judged.claim.text)]
