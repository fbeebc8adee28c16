"""What the search index holds. All of its text is redacted."""

from typing import Literal

from msgspec import Struct, field

Kind = Literal["prompt", "reply", "command", "edit", "output", "error"]
Status = Literal["fixed", "tried", "changed", "open"]


class Cited(Struct, frozen=True):
    text: str
    line: int


class Outcome(Struct):
    """What became of one error in its own session."""

    stream: str
    problem: int  # its id in the ledger
    key: str  # its fingerprint
    error: str
    last_line: int  # at which it showed
    is_specific: bool  # enough that it likely has the same cause in another session
    dead_ends: list[Cited] = []
    superseded_at: int = 0  # the line at which its check first failed in another way
    passed: Cited | None = None  # the run that showed it to be gone
    is_workaround: bool = False  # that run is another command than the one that failed
    edits: list[Cited] = []  # files that were edited between its last showing and that run
    commands: list[Cited] = []  # and commands in between that may have changed something
    returned_at: int = 0  # the line at which it showed again after that run

    @property
    def status(self) -> Status:
        if self.passed:
            return "fixed"
        if self.superseded_at:
            return "changed"
        return "tried" if self.dead_ends else "open"

    @property
    def summary(self) -> str:
        if not self.passed:
            if self.superseded_at:
                return f"Changed: at L{self.superseded_at} it failed in another way, and no later run passed."
            start = "Tried without success" if self.dead_ends else "Still open"
            return f"{start}: no run after L{self.last_line} shows it fixed."
        if self.edits:
            text = f"Fixed after editing {_first_few(self.edits)}"
        elif self.is_workaround:
            text = "Fixed by another command"
        elif self.commands:
            text = f"Fixed after running {_first_few(self.commands)}"
        else:
            text = "Gone with no edit seen"
        text += f": {self.passed.text} passed at L{self.passed.line}."
        return f"{text} It came back at L{self.returned_at}." if self.returned_at else text

    @property
    def fix(self) -> list[Cited]:
        """What most likely made it pass."""
        if self.edits:
            return self.edits
        return [self.passed] if self.passed and self.is_workaround else self.commands

    @property
    def account(self) -> list[str]:
        """The summary, and the latest attempts that failed."""
        return [self.summary, *(f"Tried at L{each.line}: {each.text}" for each in self.dead_ends[-4:])]


class Passage(Struct, array_like=True):
    """One message, call or output."""

    stream: str
    line: int
    time: float | None
    kind: Kind
    text: str
    outcome: int | None = None  # of an error: its place in the session's list


class SessionFacts(Struct):
    project: str = ""
    outcomes: list[Outcome] = []


class Update(Struct):
    """What one reading of a session adds to the index."""

    from_start: bool = True  # it replaces all that was there
    passages: list[Passage] = []
    facts: SessionFacts = field(default_factory=SessionFacts)


def _first_few(items: list[Cited]) -> str:
    named = ", ".join(f"{each.text} (L{each.line})" for each in items[:4])
    return f"{named} and {len(items) - 4} more" if len(items) > 4 else named
