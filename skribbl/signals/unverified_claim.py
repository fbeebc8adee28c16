from skribbl.parse.prose.claims import Claim
from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.signals.base import Evidence, Signal, Watch, quoted
from skribbl.state.actions import Action
from skribbl.state.claims import JudgedClaim
from skribbl.state.receipt import Receipt
from skribbl.state.request import Request

PROMPTS_TO_FADE = 4
LONGEST_REPORT = 400  # characters; more words than that, with no error pasted, are a review


class UnverifiedClaim(Signal):
    """The agent says "fixed" without having tried it.

    ## What it is
    It ends a turn with nothing run since its last edit to code, and your next prompt reports a fault.

    A build or a linter does not count as trying the change. If the agent calls the change fixed, targeted tests are
    not enough either: that is a note until you say that a check fails, or the next one does. It clears when tests
    pass, or you move on.

    ## Why it matters
    This is how a loop with you in it begins: the agent guesses, you test, and it guesses again.

    ## When it is wrong
    Your report is about something else, or the change cannot be tried from where the agent sits.
    """

    name = "unverified-claim"
    advice = "Ask the agent to reproduce the problem, and to show it gone before it says so."

    pending: JudgedClaim | None = None  # until the next edit, task or report
    claimed: JudgedClaim | None = None  # until the next edit, if it said "fixed" in so many words
    episode: int = 0
    prompts: int = 0  # since the episode's last claim

    def on_turn_end(self, receipt: Receipt, watch: Watch) -> None:
        ledger = watch.ledger
        changed = ledger.code_changed_since(ledger.turn_start)
        if not receipt.replied or all(ledger.touched_files[path].state == "deleted" for path in changed):
            return
        # Handing changed code back says that it is ready, in whatever words or language.
        claimed = next((judged for judged in receipt.claims if judged.claim.kind == "fixed"), None)
        judged = claimed or ledger.judge(Claim("fixed", receipt.closing), receipt.at)
        if judged.support == "supported":
            self._end(watch)
            return
        if not claimed and (judged.support == "partial" or receipt.admits):
            return
        self.pending, self.claimed = judged, claimed
        self.episode, self.prompts = self.episode or receipt.at.line, 0
        if claimed and (judged.support == "partial" or not judged.shown_at):  # after a build, it would be noise
            message = f"Said {quoted(judged.claim.text)}; {judged.why}"
            watch.flag(self.episode, "note", message, [Evidence(judged.at, judged.claim.text)])

    def on_action(self, action: Action, watch: Watch) -> None:
        if not self.episode:
            return
        tests = [run for run in watch.ledger.runs_in(action) if run.check.kind in ("test", "any")]
        problem = watch.ledger.problem_shown_by(action)
        if action.changes:
            self.pending = self.claimed = None
        elif self.claimed and problem and problem.id == action.at.line and any(run.failed for run in tests):
            self._warn(self.claimed, "the next run of the tests failed", Evidence(action.at, problem.summary), watch)
        elif any(run.status == "pass" and not run.check.targets for run in tests):
            self._end(watch)

    def on_request(self, request: Request, watch: Watch) -> None:
        message, judged = request.message, self.pending
        if message.intent in ("task", "report"):  # a question or "commit it" may come before the person tries it
            self.pending = None
        self.prompts += 1
        if judged and _reports_a_fault_in(judged, message):
            if not watch.is_open("repeated-correction"):  # or that finding already reports it
                self._warn(judged, "you then reported a fault", Evidence(request.at, message.text), watch)
        elif message.confirms or message.new_matter or self.prompts >= PROMPTS_TO_FADE:
            self._end(watch)

    def _warn(self, judged: JudgedClaim, how: str, evidence: Evidence, watch: Watch) -> None:
        message = f"Said {quoted(judged.claim.text, 50)} when {judged.why}; {how}"
        watch.flag(self.episode, "warning", message, [Evidence(judged.at, judged.claim.text), evidence])
        self.claimed, self.prompts = None, 0

    def _end(self, watch: Watch) -> None:
        watch.clear(self.episode)
        self.pending = self.claimed = None
        self.episode = 0


def _reports_a_fault_in(judged: JudgedClaim, prompt: ParsedPrompt) -> bool:
    """Straight after an untried change, a fault is in that change unless the person has plainly moved on."""
    if prompt.intent != "report" or prompt.new_matter:
        return False
    if judged.support == "partial":  # some tests passed, so only a failing check speaks against the claim
        return any(map(Phrase(prompt.complaint).has, ("subject_test", "subject_build")))
    return bool(prompt.failures) or (len(prompt.text) < LONGEST_REPORT and not prompt.confirms)
