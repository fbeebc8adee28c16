"""The bans that are in force. Where it is unclear whether one still holds, it does not."""

from msgspec import Struct

from skribbl.parse.paths import file_name
from skribbl.parse.prose.bans import Ban, find_bans
from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.rule import MAX_RULE
from skribbl.parse.prose.sentences import sentences, split_pasted, unwrap, without_code
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.state.clock import Moment
from skribbl.state.request import Request
from skribbl.text import clip

MAX_BANS = 40
MAX_TEXT = 40_000


class ActiveBan(Struct):
    at: Moment
    ban: Ban
    text: str  # the sentence
    source: str = ""  # the instruction file; empty for the person's own words
    waived: bool = False  # for this turn


class Bans(Struct):
    items: list[ActiveBan] = []

    def add_prompt(self, request: Request, text: str) -> list[str]:
        """Gives the sentences of the bans that this prompt lifts."""
        for active in self.items:
            active.waived = _allows(request, active, text)
        lifted = [active.text for active in self.items if active.waived and _has_ended(active, request)]
        self.items = [active for active in self.items if not _has_ended(active, request)]
        if request.via != "answer" and not request.message.is_document:
            self._add(split_pasted(unwrap(text[:MAX_TEXT]))[0], request.at, "")
        return lifted

    def add_instructions(self, text: str, at: Moment, source: str) -> None:
        self._add(unwrap(without_code(text[:MAX_TEXT])).split("\n"), at, source)

    def approve_plan(self) -> None:
        self.items = [active for active in self.items if not active.ban.all_code]

    def _add(self, lines: list[str], at: Moment, source: str) -> None:
        for sentence in sentences([line.strip() for line in lines]):
            for ban in find_bans(sentence):
                # In an instruction file, such a line belongs to one kind of task, such as a review.
                if not (source and (ban.all_code or ban.tests)):
                    others = [active for active in self.items if active.ban != ban]
                    self.items = [*others, ActiveBan(at, ban, clip(sentence, MAX_RULE), source)][-MAX_BANS:]


def _allows(request: Request, active: ActiveBan, text: str) -> bool:
    """Whether the prompt names the banned thing without forbidding it, or gives a go-ahead that covers it."""
    ban, message = active.ban, request.message
    if message.told_before or Phrase(message.text).has("forbids"):
        return False
    phrase = Phrase(f"{text[:2000]} {request.refers_to}")
    names = [file_name(path).lower() for path in ban.paths] + [command.split()[-1] for command in ban.commands]
    if any(name in phrase.text for name in ([ban.branch] if ban.branch else names)):
        return True
    if ban.tests and phrase.has("the_tests") and (phrase.has("touches") or phrase.has("removes_tests")):
        return True
    goes_ahead = message.intent in ("assent", "chore") or message.permits or request.via in ("command", "plan")
    return goes_ahead and (
        ban.ask_first or bool(active.source) or (not ban.for_good and not ban.paths and not ban.tests)
    )


def _has_ended(active: ActiveBan, request: Request) -> bool:
    if active.source or active.ban.ask_first:
        return False
    if active.waived:
        return True
    if active.ban.for_good or request.message.told_before:
        return False
    if active.ban.all_code:
        return request.message.intent != "question"
    return request.via != "queued" and _may_be_new_task(request.message)


def _may_be_new_task(message: ParsedPrompt) -> bool:
    return message.new_matter or (message.intent == "task" and not Phrase(message.text).starts("adds_on"))
