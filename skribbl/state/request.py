"""A prompt, with what came just before it and what the agent did about it."""

from typing import Literal

from msgspec import Struct

from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.sentences import terms
from skribbl.state.clock import Moment


class Request(Struct):
    at: Moment
    via: Literal["typed", "queued", "command", "plan", "refusal", "answer"]
    message: ParsedPrompt
    refers_to: str = ""  # the proposal that "yes" accepts, the question that this answers, what a command expands to
    note: str = ""  # the path of a handoff note, if it holds skribbl's start line
    # Before it.
    after_question: bool = False
    after_pause: bool = False
    # Between it and the next prompt.
    calls: int = 0
    edits: int = 0
    files: list[str] = []  # the first few that were changed
    reads: list[str] = []  # the first few files that were read
    acted: bool = False  # the agent did something that may have changed things
    answered: bool = False  # the agent said something
    account: str = ""  # how its latest reply began
    reply: str = ""  # that reply, with its middle cut if it is long
    finished: int = 0  # the line of the reply that ended the turn
    committed: bool = False  # or pushed, or opened a pull request
    branched: bool = False  # it used git to move between branches or update one, as with `checkout` or `pull`
    planned: bool = False  # it put a plan or a question to the person
    edited_at_once: bool = False  # its first call was an edit

    @property
    def says_what_to_do(self) -> bool:
        """Not a greeting, a go-ahead or a command with no words."""
        if self.note or self.via == "plan" or self.message.failures:
            return True
        return self.message.intent != "assent" and len(terms(self.message.text)) >= 1
