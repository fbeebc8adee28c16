"""What a note is made of, and which of it comes first when there is not room for all."""

from typing import Literal

from msgspec import Struct

from skribbl.parse.shell.commands import Check

Kind = Literal[
    "task",
    "brief",
    "plan",
    "direction",
    "latest",
    "rule",
    "decision",
    "failure",
    "report",
    "dead end",
    "commits",
    "files",
    "check",
    "false claim",
    "disk",
    "side effect",
    "known",
    "account",
    "step",
    "todos",
    "other",
]

SECTIONS: dict[str, tuple[Kind, ...]] = {
    "Goal": ("task", "brief", "plan", "direction", "latest"),
    "Constraints": ("rule",),
    "Earlier choices and answers": ("decision",),
    "Still broken": ("failure", "report"),
    "Tried and failed": ("dead end",),
    "State of the work": ("commits", "files", "check", "false claim", "disk"),
    "Side effects": ("side effect",),
    "What the audit found": ("known",),
    "The agent's own account (unchecked)": ("account",),
    "Next step": ("step", "todos"),
    "From the user": ("other",),
}

# Items are taken row by row, up to so many of each kind, while they fit. The user's own lines come before all of these.
PRIORITIES: tuple[tuple[Kind, int], ...] = (
    ("task", 2),
    ("latest", 1),
    ("failure", 1),
    ("report", 1),
    ("rule", 4),
    ("step", 1),
    ("brief", 2),
    ("files", 1),
    ("false claim", 1),
    ("dead end", 2),
    ("known", 5),
    ("account", 1),
    ("disk", 1),
    ("commits", 1),
    ("todos", 1),
    ("side effect", 2),
    ("check", 1),
    ("plan", 1),
    ("rule", 12),
    ("failure", 3),
    ("direction", 2),
    ("decision", 2),
    ("dead end", 4),
    ("account", 3),
    ("side effect", 4),
)


class Item(Struct, frozen=True):
    """One line of a note. Stored in the journal, so fields may be added but not renamed."""

    kind: Kind
    key: str  # the same for the same matter in every later note, so that a dropped line stays dropped
    text: str  # redacted, and safe in Markdown
    lines: tuple[int, ...] = ()  # of the transcript
    session: str = ""  # the earlier session whose lines those are, if it was carried on from one
    by_user: bool = False  # written or pinned by the user
    check: Check | None = None  # of a failure: running this again, in `folder`, settles it
    folder: str = ""

    @property
    def shown(self) -> str:
        """With its reference."""
        if not self.lines:
            return self.text
        origin = f"{self.session[:8]} " if self.session else ""
        return f"{self.text} [{origin}{', '.join(f'L{line}' for line in self.lines)}]"


def section_of(kind: Kind) -> str:
    return next(name for name, kinds in SECTIONS.items() if kind in kinds)
