"""What every way to ask a model has in common: a prompt and a schema go in; text, tokens and cost come out."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Meta, Struct

from skribbl.config import MAX_NUMBER, Config
from skribbl.errors import SkribblError
from skribbl.events import Usage
from skribbl.redact import excerpt
from skribbl.state.prices import NANO, Prices
from skribbl.text import short_duration

SYSTEM_PROMPT = "You audit the transcript of a coding session. You have no tools. Answer only with the JSON asked for."
MAX_REPLY_BYTES = 8 * 2**20
POLL_SECONDS = 0.1
STATUS_WORDS = {401: "is not signed in, or its key was refused", 429: "is rate-limited"}

Schema = dict[str, Any]
Stop = Callable[[], bool]
TokenCount = Annotated[int, Meta(ge=0, le=MAX_NUMBER)]


class NotSentError(SkribblError):
    """The prompt reached no model, so nothing was paid."""


class Reply(Struct, frozen=True):
    text: str = ""
    tokens: int | None = None  # None if not reported
    dollars: float | None = None
    failure: str = ""  # why there is no answer; it may have been paid for all the same


class Deadline:
    """When to give up on one call."""

    def __init__(self, title: str, seconds: float, stop: Stop) -> None:
        self.seconds = seconds
        self._title, self._end, self._stop = title, time.monotonic() + seconds, stop

    def check(self) -> None:
        if self._stop():
            raise SkribblError("the audit was stopped")
        if time.monotonic() > self._end:
            waited = short_duration(self.seconds)
            raise SkribblError(f"{self._title} gave no answer in {waited}; audit.timeout_seconds sets the limit")


class Auditor(ABC):
    title: str  # in messages, and stored with the audit
    recipient: str  # who gets the text, in full. Consent is remembered by this

    def __init__(self, config: Config, session_model: str = "") -> None:
        """`session_model` is our best guess at a client's default model. It is used only for prices."""
        self.settings = config.audit
        self._prices, self._priced_as = Prices(config.prices), config.audit.model or session_model

    @abstractmethod
    def ask(self, prompt: str, schema: Schema, deadline: Deadline) -> Reply:
        """A SkribblError other than NotSentError means that the call may have been paid for."""

    def price(self, *, input: int = 0, cache_read: int = 0, cache_write: int = 0, output: int = 0) -> float | None:
        """Dollars at list price, or None if the model has none."""
        usage = Usage(
            id="", model=self._priced_as, input=input, cache_read=cache_read, cache_write=cache_write, output=output
        )
        cost = self._prices.cost(usage)
        return None if cost is None else cost / NANO

    def rejected(self, words: str, status: int) -> Reply:
        """A request that the provider turned down is not billed. One that failed on its side may be."""
        if status < 500:
            return Reply(tokens=0, failure=self.failure(words, status))
        return Reply(failure=self.failure(words, status))

    def failure(self, words: str, status: int | None = None) -> str:
        """One line, from the recipient's own words and the HTTP status if there is one."""
        what = STATUS_WORDS.get(status or 0, "failed")
        return f"{self.title} {what}: {excerpt(words, 200) or 'it gave no reason'}"
