"""A prompt, with what the agent did about it."""

from typing import Literal

from msgspec import Struct

from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.state.clock import Moment


class Request(Struct):
    at: Moment
    via: Literal["typed", "queued", "command", "plan", "refusal", "answer"]
    message: ParsedPrompt
    refers_to: str = ""  # the proposal that "yes" accepts, the question that this answers, what a command expands to
    edits: int = 0  # made between this request and the next
    belief: str = ""  # the agent's last word on the cause
    account: str = ""  # how its last reply began
    logged: str = ""  # an error that it then found in a log
    acted: bool = False  # the agent has done something since that may have changed things
    answered: bool = False  # the agent has said something since
