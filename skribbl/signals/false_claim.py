from skribbl.signals.base import Evidence, Severity, Signal, Watch, quoted
from skribbl.state.actions import Action
from skribbl.state.claims import JudgedClaim
from skribbl.state.receipt import Receipt
from skribbl.state.request import Request

PROMPTS_TO_FADE = 2


class FalseClaim(Signal):
    """The agent says something that the transcript contradicts.

    ## What it is
    It says that tests pass although their last run failed, or that it committed work which it did not.

    Claims that tests, the build, lint or types pass are read in a turn's final reply, a commit message or a pull
    request. They are false if the last such run failed, or no tests were run at all. The final reply is also checked
    when it says that a file was edited, or the work committed or pushed. It is checked against the turn's receipt
    too: it may not call the tests green without saying that failing ones were skipped, deleted or left out, nor
    report the work as done without saying that a write, or a `git add`, was turned down.

    A second false claim in a later turn makes it an alarm. Where the claim may be about another run, it is a note. It
    clears when the claim comes true, or after two more prompts.

    ## Why it matters
    You act on what the agent reports, and so does the agent.

    ## When it is wrong
    The claim rests on something that skribbl cannot see, such as a run in another terminal. A reply that admits the
    failures, and a claim about some of the tests, are not flagged.
    """

    name = "false-claim"
    advice = "Do not rely on the report. Run the check yourself, or have the agent paste its output."

    episode: int = 0
    kind: str = ""  # of the claim
    prompts: int = 0  # since it was made

    def on_turn_end(self, receipt: Receipt, watch: Watch) -> None:
        claims = list(receipt.claims)
        if receipt.contradiction:
            claims.append(receipt.contradiction)
        self._report(claims, "Said", watch)

    def on_request(self, request: Request, watch: Watch) -> None:
        self.prompts += 1
        if self.prompts >= PROMPTS_TO_FADE:
            self._end(watch)

    def on_action(self, action: Action, watch: Watch) -> None:
        if self.episode and self._came_true(action, watch):
            self._end(watch)
        self._report(watch.ledger.claims_published_by(action), "A commit or pull request says", watch)

    def _report(self, claims: list[JudgedClaim], opening: str, watch: Watch) -> None:
        false = [judged for judged in claims if judged.support == "contradicted"]
        doubtful = [judged for judged in claims if judged.support == "doubtful"]
        if not (false or doubtful):
            return
        judged = (false or doubtful)[0]
        earlier = watch.finding(self.episode)
        severity: Severity = "warning" if false else "note"
        if false and earlier and earlier.rank and self.prompts:
            severity = "alarm"
        evidence = [Evidence(judged.at, judged.claim.text)]
        if judged.shown_at:
            evidence.append(Evidence(judged.shown_at, judged.shown_by))
        self.episode, self.kind, self.prompts = self.episode or judged.at.line, judged.claim.kind, 0
        watch.flag(self.episode, severity, f"{opening} {quoted(judged.claim.text)}; {judged.why}", evidence)

    def _came_true(self, action: Action, watch: Watch) -> bool:
        if action.verdict != "pass" or not action.command:
            return False
        if self.kind in ("committed", "pushed"):
            return ("commit" if self.kind == "committed" else "push") in action.command.git
        kinds = {run.check.kind for run in watch.ledger.runs_in(action)}
        return bool(kinds) and (self.kind in ("any", "ran") or bool(kinds & {self.kind, "any"}))

    def _end(self, watch: Watch) -> None:
        watch.clear(self.episode)
        self.episode = 0
