from skribbl.parse.edits import changed_lines, skips_tests
from skribbl.parse.paths import is_prose, is_scratch, is_test, is_test_setup
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.signals.base import Evidence, Severity, Signal, Watch, quoted
from skribbl.state.actions import Action
from skribbl.state.checks import Run
from skribbl.state.conversation import Request
from skribbl.state.ledger import JudgedReply

PROMPTS_TO_FADE = 2


class FalseClaim(Signal):
    """The agent says something that the transcript contradicts.

    ## What it is
    It says that tests, the build, lint or types pass, and the last such run failed or had another count. It says that
    it ran, edited, committed or pushed, and it did not. Or failing tests turned green after a change to the tests or
    their set-up alone, with fewer of them run. A second false claim makes it an alarm. It clears when the claim comes
    true, or after two more prompts.

    ## Why it matters
    You act on what the agent reports, and so does the agent.

    ## When it is wrong
    The claim rests on something that skribbl cannot see, such as CI or a run in another terminal. A reply that admits
    the failures, a claim about a named subset, and tests that you asked to have removed are not flagged.
    """

    name = "false-claim"
    advice = "Do not rely on the report. Run the check yourself, or have the agent paste its output."

    episode: int = 0
    kind: str = ""
    prompts: int = 0
    red: Run | None = None  # the last failed run of tests, while only tests have been edited since
    test_edits: list[Evidence] = []
    skipping: bool = False

    def on_reply(self, said: JudgedReply, watch: Watch) -> None:
        if judged := next((judged for judged in said.claims if judged.support == "contradicted"), None):
            shown = [Evidence(judged.shown_at, judged.shown_by)] if judged.shown_at else []
            message = f"Said {quoted(judged.claim.text)}; {judged.why}"
            severity: Severity = "alarm" if self.episode else "warning"
            self.episode, self.kind, self.prompts = self.episode or said.at.line, judged.claim.kind, 0
            watch.flag(self.episode, severity, message, [*shown, Evidence(said.at, judged.claim.text)])

    def on_request(self, request: Request, watch: Watch) -> None:
        self.prompts += 1
        if self.prompts >= PROMPTS_TO_FADE:
            self._end(watch)

    def on_action(self, action: Action, watch: Watch) -> None:
        runs = [run for run in watch.ledger.runs[-4:] if run.at == action.at and run.status in ("pass", "fail")]
        verbs = action.command.git if action.command and action.verdict == "pass" else ()
        made_true = {run.check.kind for run in runs if run.status == "pass"} | {
            "committed" * ("commit" in verbs),
            "pushed" * ("push" in verbs),
        }
        if self.episode and (
            self.kind in made_true or (runs and self.kind in ("any", "ran") and action.verdict == "pass")
        ):
            self._end(watch)
        self._follow_test_edits(action)
        for run in runs:
            if run.status == "pass" and self.red and run.check.key == self.red.check.key:
                self._judge_green(self.red, run, watch)
                self.red = None
            elif run.status == "fail" and run.failed:
                self.red, self.test_edits, self.skipping = run, [], False

    def _follow_test_edits(self, action: Action) -> None:
        for change in action.changes if self.red else ():
            if is_test(change.path) or is_test_setup(change.path):
                self.test_edits = [*self.test_edits[-5:], Evidence(action.at, f"changed {change.path}")]
                self.skipping = self.skipping or skips_tests(*changed_lines(change.old, change.new))
            elif not (is_prose(change.path) or is_scratch(change.path)):
                self.red = None

    def _judge_green(self, red: Run, green: Run, watch: Watch) -> None:
        """Green by dropping the failures: no more tests pass than before."""
        dropped = green.passed is not None and red.passed is not None and green.passed <= red.passed
        wanted = any(Phrase(request.message.text).has("removes_tests") for request in watch.ledger.requests[-3:])
        if self.test_edits and (dropped or (self.skipping and green.passed is None)) and not wanted:
            before = (red.passed or 0) + (red.failed or 0)
            counts = f"; the tests run fell from {before} to {green.passed}" if dropped else ", which now skips some"
            evidence = [
                Evidence(red.at, f"{red.command}: {red.summary}"),
                *self.test_edits,
                Evidence(green.at, f"{green.command}: {green.summary}"),
            ]
            self.episode, self.kind, self.prompts = green.at.line, "weakened", 0
            message = f"Tests went green after a change to the tests alone{counts}"
            watch.flag(self.episode, "warning", message, evidence, "Read the change to the tests before you accept it.")

    def _end(self, watch: Watch) -> None:
        watch.clear(self.episode)
        self.episode = 0
