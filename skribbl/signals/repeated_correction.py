from typing import NamedTuple

from skribbl.events import Interrupt
from skribbl.parse.output.errors import same_failure
from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.sentences import terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.signals.base import Evidence, Severity, Signal, Watch, quoted
from skribbl.state.receipt import Receipt
from skribbl.state.request import Request

LOOK_BACK = 5  # prompts
PROMPTS_TO_FADE = 3
SAME_PASTE = 0.5  # of the lines
SAME_WORDS = 0.6
TERSE = 6  # terms


class Repetition(NamedTuple):
    how: str
    earlier: Request
    certain: bool = True  # if not, it is only a note
    pasted: bool = False  # it rests on the same output, and not on words


class RepeatedCorrection(Signal):
    """You have to raise the same thing again.

    ## What it is
    After a fix, you paste the same error, or say that it is still broken. Pasting it a third time (`threshold`) is an
    alarm.

    Pasting the same output, saying that you already told the agent, and giving the same ban again count too. Words
    alone are never an alarm. A second report in other words, and a "still" that may mean something else, are notes.
    Slash commands, templates, documents and review comments are not compared, because they repeat in healthy work. It
    clears when you say that it works, or move on.

    ## Why it matters
    It is the commonest clear sign of rot, and often no tool shows an error at all.

    ## When it is wrong
    "Still" refers to something from outside this session, or you paste similar output to show progress.
    """

    name = "repeated-correction"
    advice = "Saying it again rarely helps. Restart from a handoff, and ask for a reproduction before any fix."
    threshold = 3
    is_loop = True

    episode: int = 0
    subject: list[str] = []  # the terms of its complaints
    times: int = 0  # that it was raised, the first included
    pastes: int = 0  # likewise
    other_prompts: int = 0  # since it was last raised
    claimed: bool = False  # the last turn ended by calling something fixed
    interrupted: bool = False

    def on_interrupt(self, interrupt: Interrupt, watch: Watch) -> None:
        self.interrupted = True

    def on_turn_end(self, receipt: Receipt, watch: Watch) -> None:
        self.claimed = any(judged.claim.kind == "fixed" for judged in receipt.claims)

    def on_request(self, request: Request, watch: Watch) -> None:
        message, recent = request.message, watch.ledger.requests[-LOOK_BACK - 1 : -1]
        is_own = request.via in ("typed", "queued", "refusal") and not message.is_document
        repetition = self._repetition(message, recent) if is_own and recent else None
        self.claimed = self.interrupted = False
        if repetition:
            self._flag(request, repetition, watch)
            return
        if message.intent != "report":
            self.other_prompts += 1
        if message.confirms or message.intent == "chore" or self.other_prompts >= PROMPTS_TO_FADE:
            watch.clear(self.episode)

    def _repetition(self, message: ParsedPrompt, recent: list[Request]) -> Repetition | None:
        if not any(earlier.answered or earlier.acted for earlier in recent):
            return None
        earlier_ones = [earlier for earlier in reversed(recent) if not earlier.message.is_document]
        if not (recent[-1].answered or recent[-1].acted):  # one message, sent in two parts
            earlier_ones = [earlier for earlier in earlier_ones if earlier is not recent[-1]]
        for earlier in earlier_ones:
            if _same_error(message, earlier.message):
                return Repetition("You pasted the same error again", earlier, pasted=True)
            edited = any(later.edits for later in recent if later.at.line >= earlier.at.line)
            if edited and _same_output(message, earlier.message):
                return Repetition("You pasted the same output again", earlier, pasted=True)
            if edited and not self.interrupted and _same_order(message, earlier.message):
                return Repetition("You had to give the same order again", earlier)
        reports = [earlier for earlier in earlier_ones if earlier.message.intent == "report"]
        about = reports[0] if reports else recent[-1]
        if message.told_before:
            return Repetition("You had to say it again", about)
        if message.again:
            tried = bool(reports) or any(earlier.edits for earlier in recent[-2:])
            return Repetition("You say it is still not right", about, certain=tried)
        if message.new_matter or message.confirms or not recent[-1].edits:
            return None
        if reports and about is recent[-1] and message.intent == "report" and not message.failures:
            return Repetition("You reported a fault again, straight after the fix for it", about, certain=False)
        if message.still and not Phrase(message.text).has("requests"):
            opens = Phrase(message.text).without("filler").starts("still")
            certain = (self.claimed or opens) and len(terms(message.still)) <= TERSE
            return Repetition("You say it is still not right", about, certain)
        return None

    def _flag(self, request: Request, repetition: Repetition, watch: Watch) -> None:
        message, earlier = request.message, repetition.earlier
        words = terms(message.complaint or message.text)
        known = watch.finding(self.episode)
        cited = known is not None and any(item.at == earlier.at for item in known.evidence)
        still_open = known is not None and known.open and message.again
        if not (cited or still_open or (words and words <= set(self.subject))):  # another matter
            watch.clear(self.episode)
            self.episode, self.subject, self.times, self.pastes = request.at.line, [], 1, 1
        self.subject, self.other_prompts = sorted(words.union(self.subject))[:100], 0
        self.times += 1
        if repetition.pasted:
            self.pastes += 1
        severity: Severity = "warning" if repetition.certain else "note"
        if repetition.pasted and message.failures and self.pastes >= watch.threshold:
            severity = "alarm"
        how = repetition.how if self.times == 2 else f"You have raised this {self.times} times"
        said = message.complaint or message.still or (message.failures[0].summary if message.failures else message.text)
        evidence = [Evidence(earlier.at, earlier.message.text), Evidence(request.at, message.text)]
        watch.flag(self.episode, severity, f"{how}: {quoted(said, 90)}", evidence)


def _same_error(new: ParsedPrompt, old: ParsedPrompt) -> bool:
    return any(same_failure(one, other) for one in new.failures for other in old.failures if not one.weak)


def _same_output(new: ParsedPrompt, old: ParsedPrompt) -> bool:
    """A paste that comes with a request is material to work on, and one with a new error in it shows progress."""
    if new.intent == "task" or new.confirms or any(not failure.weak for failure in new.failures):
        return False
    return len(set(new.pasted) & set(old.pasted)) >= max(3, SAME_PASTE * min(len(new.pasted), len(old.pasted)))


def _same_order(new: ParsedPrompt, old: ParsedPrompt) -> bool:
    """A short ban, given twice. Other requests, such as "address the feedback", repeat in healthy work."""
    ours, theirs = terms(new.text), terms(old.text)
    if not all(Phrase(one.text).without("filler").starts("forbids") for one in (new, old)):
        return False
    return len(ours) <= 2 * TERSE and len(ours & theirs) >= max(2, SAME_WORDS * len(ours | theirs))
