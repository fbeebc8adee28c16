"""Attempts that the agent itself said did not work. Wrong output, unlike an error, has no fingerprint."""

from msgspec import Struct

from skribbl.parse.prose.claims import find_claims
from skribbl.parse.prose.replies import ParsedReply
from skribbl.state.clock import Moment
from skribbl.state.files import Files, Mutation

MAX_SETBACKS = 12
MUTATIONS_KEPT = 4


class Setback(Struct, frozen=True):
    at: Moment
    words: str
    mutations: list[Mutation]  # what had just been tried


class Setbacks(Struct):
    """Those since the last prompt or claim of success."""

    items: list[Setback] = []
    since: int = 0  # line

    def add_reply(self, statement: ParsedReply, at: Moment, files: Files) -> None:
        if self.items and any(claim.kind in ("fixed", "test") for claim in find_claims(statement.prose)):
            self.reset(at.line)
        elif files.mutations and files.mutations[-1].at.line > self.since and (words := statement.setback):
            setback = Setback(at, words, files.mutations_since(self.since)[-MUTATIONS_KEPT:])
            self.items, self.since = [*self.items, setback][-MAX_SETBACKS:], at.line

    def reset(self, line: int) -> None:
        self.items, self.since = [], line
