"""What a parser keeps of the past. It is saved in every checkpoint, so all of it is bounded."""

from collections.abc import Iterator
from typing import TypeVar

from msgspec import Struct

from skribbl.events import Rewind

CALLS_KEPT = 300
PROMPTS_KEPT = 500
Value = TypeVar("Value")


def remember(recent: dict[str, Value], key: str, value: Value, most: int = CALLS_KEPT) -> None:
    """Add an entry, and drop the oldest if there are too many."""
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]


class PromptLines(Struct):
    """The lines of the prompts that were not undone, for a client whose undo says only how many turns it takes back."""

    lines: list[int] = []

    def add(self, line: int) -> None:
        self.lines = [*self.lines[-PROMPTS_KEPT:], line]

    def undo(self, turns: int) -> Iterator[Rewind]:
        if turns > 0 and (undone := self.lines[-turns:]):
            del self.lines[-turns:]
            yield Rewind(undone[0])
