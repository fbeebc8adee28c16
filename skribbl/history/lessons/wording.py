"""Whether two sentences give the same rule."""

import re
from typing import NamedTuple

from skribbl.parse.prose.sentences import terms
from skribbl.parse.prose.vocabulary import Phrase

SAME_TERMS = 0.6
FEWEST_SHARED = 3  # terms; a sentence with fewer must share all of them
_REMINDER = re.compile(r"do(?:n['’]?t| not) forget", re.IGNORECASE)  # it forbids nothing
_REJECTED = re.compile(r"(?:\bnot|instead of|rather than) (\S+)")
_PATH = re.compile(r"\b\w++(?:[./]\w++)+", re.ASCII)


class Wording(NamedTuple):
    text: str
    terms: frozenset[str]  # a path is one term
    forbids: bool
    rejected: frozenset[str]  # "npm" in "use pnpm, not npm"

    @classmethod
    def of(cls, sentence: str) -> "Wording":
        phrase = Phrase(_REMINDER.sub("", sentence))
        subject = terms(_PATH.sub("", phrase.without("decides").text)).union(_PATH.findall(phrase.text))
        rejected = terms(" ".join(_REJECTED.findall(phrase.without("forbids").text)))
        return cls(phrase.text.strip(" .!?。！"), subject, phrase.without("describes").has("forbids"), rejected)

    def is_said_by(self, other: "Wording") -> bool:
        """The other may say more besides."""
        shared = self.terms & other.terms
        if self.forbids != other.forbids or (self.rejected ^ other.rejected) & shared:
            return False
        if f" {self.text} " in f" {other.text} ":
            return True
        if len(self.terms - shared) == len(other.terms - shared) == 1:  # "indent with tabs", "indent with spaces"
            return False
        if len(shared) < FEWEST_SHARED:
            return len(shared) > 1 and shared == self.terms
        return len(shared) >= SAME_TERMS * len(self.terms)

    def is_like(self, other: "Wording") -> bool:
        """One says what the other does, and not much more."""
        comparable = 2 * len(self.terms & other.terms) >= max(len(self.terms), len(other.terms))
        return comparable and (self.is_said_by(other) or other.is_said_by(self))
