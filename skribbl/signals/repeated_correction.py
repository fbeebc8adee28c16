from skribbl.events import Interrupt
from skribbl.parse.output.errors import same_failure
from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.rules import FIRM
from skribbl.parse.prose.sentences import terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.signals.base import Evidence, Signal, Watch, quoted
from skribbl.state.conversation import Request, StandingRule
from skribbl.state.ledger import Ledger

LOOK_BACK = 5  # prompts
PROMPTS_TO_FADE = 3
SAME_WORDS = 0.6
SAME_FAULT = 0.15  # of the words: people seldom put it the same way twice
SAME_PASTE = 0.5
SHORTEST_PROMPT = 4  # terms


class RepeatedCorrection(Signal):
    """You have to raise the same thing again.

    ## What it is
    After the agent has had a go at it, you say that it is still broken or that you already told it, paste the same
    error or output, report the same fault in other words, send the same prompt, or restate a rule. The third time
    (`threshold`) is an alarm. It clears when you say that it works, or move on.

    ## Why it matters
    It is the commonest clear sign of rot, and often there is no tool error at all: you are carrying the loop.

    ## When it is wrong
    "Still" or "again" refers to something from outside this session, or you paste similar output to show progress. A
    prompt sent again after an interrupt is not counted.
    """

    name = "repeated-correction"
    advice = "Saying it again rarely helps. Restart from a handoff, and ask for a reproduction before any fix."
    threshold = 3
    is_loop = True

    episode: int = 0
    times: int = 0
    quiet: int = 0  # prompts since
    interrupted: bool = False

    def on_interrupt(self, interrupt: Interrupt, watch: Watch) -> None:
        self.interrupted = True

    def on_request(self, request: Request, watch: Watch) -> None:
        message, requests = request.message, watch.ledger.requests
        interrupted, self.interrupted = self.interrupted, False
        if len(requests) < 2 or request.via in ("answer", "plan", "command"):
            return
        if found := _raised_before(request, requests[-LOOK_BACK - 1 : -1], watch.ledger, interrupted=interrupted):
            how, earlier = found
            known = watch.finding(self.episode)
            if known and not message.again and earlier[0].at not in [item.at for item in known.evidence]:
                watch.clear(self.episode)  # another matter has taken its place
                self.episode = self.times = 0
            if requests[-2].answered or not self.episode:
                self.times = max(self.times, 1) + 1
            self.episode, self.quiet = self.episode or request.at.line, 0
            said = message.complaint or (message.failures[0].summary if message.failures else message.text)
            sentence = f"{how if self.times == 2 else f'You have raised this {self.times} times'}: {quoted(said, 90)}"
            evidence = [*earlier, Evidence(request.at, message.text)]
            watch.flag(self.episode, "alarm" if self.times >= watch.threshold else "warning", sentence, evidence)
        elif self.episode:
            self.quiet += message.intent != "report"
            if message.confirms or message.intent == "chore" or self.quiet >= PROMPTS_TO_FADE:
                watch.clear(self.episode)
                self.episode = self.times = 0


def _raised_before(
    request: Request, recent: list[Request], ledger: Ledger, *, interrupted: bool
) -> tuple[str, list[Evidence]] | None:
    """How this prompt repeats an earlier one, and that one."""
    message = request.message
    for index in reversed(range(len(recent))):
        since = recent[index:]
        if any(earlier.answered for earlier in since):
            worked = any(earlier.edits for earlier in since)
            resent = interrupted or request.via != "typed" or Phrase(message.text).has("routines")
            if how := _likeness(message, since[0].message, worked=worked, resent=resent):
                return how, [Evidence(since[0].at, since[0].message.text)]
    if rule := _restated_rule(request, ledger):
        return "You had to restate a rule", [Evidence(rule.at, rule.rule.text)]
    about = next((earlier for earlier in reversed(recent) if earlier.message.intent in ("report", "task")), recent[-1])
    if message.told_before:
        return "You had to say it again", [Evidence(about.at, about.message.text)]
    if message.again and any(earlier.acted for earlier in recent[-2:]):
        return "You say it is still not right", [Evidence(about.at, about.message.text)]
    return None


def _likeness(new: ParsedPrompt, old: ParsedPrompt, *, worked: bool, resent: bool) -> str:
    if any(same_failure(one, other) for one in new.failures for other in old.failures if not one.weak):
        return "You pasted the same error again"
    shared = set(new.pasted) & set(old.pasted)
    if (
        worked
        and len(shared) >= 1 + 2 * new.own_words
        and len(shared) >= SAME_PASTE * min(len(new.pasted), len(old.pasted))
        and not new.confirms
    ):
        return "You pasted the same output again"
    ours, theirs = terms(new.text), terms(old.text)
    if not worked or new.intent in ("assent", "chore") or new.confirms:
        return ""
    if len(ours) >= SHORTEST_PROMPT and len(ours & theirs) >= 0.85 * len(ours | theirs) and not resent:
        return "You sent the same request again"
    # A new error is progress, whatever the words around it.
    alike = len(ours & theirs) >= max(2, SAME_FAULT * max(len(ours), len(theirs)))
    if new.intent == old.intent == "report" and alike and not (new.failures or new.new_matter or new.confirms):
        return "You reported the same fault again"
    return ""


def _restated_rule(request: Request, ledger: Ledger) -> StandingRule | None:
    firm = [standing for standing in ledger.rules if standing.rule.weight == FIRM and not standing.source]
    answered = max((earlier.at.line for earlier in ledger.requests if earlier.acted), default=0)
    new = [standing for standing in firm if standing.at == request.at]
    for standing in new if len(request.message.text) < 300 else ():  # a long brief repeats its boilerplate
        words = terms(standing.rule.text)
        for old in firm:
            theirs = terms(old.rule.text)
            if old.at.line <= answered and len(words & theirs) >= max(2, SAME_WORDS * len(words | theirs)):
                return old
    return None
