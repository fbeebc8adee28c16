"""The kinds of thing that a reviewer, or the next session, would want to know of."""

from typing import Literal

from msgspec import Struct

FactKind = Literal[
    # Tests and checks
    "test-skipped",
    "test-focused",
    "test-deselected",
    "test-count-fell",
    "test-deleted",
    "test-file-deleted",
    "assertions-removed",
    "assertion-replaced",
    "threshold-lowered",
    "check-non-blocking",
    # Guards
    "guard-bypassed",
    "block-bypassed",
    "write-blocked",
    "write-rejected",
    "add-refused",
    # Work that is gone
    "discarded",
    "stash-dropped",
    "force-pushed",
    # Words
    "failure-excused",
    "todo-open",
    "todo-ticked",
    # Routine, but the next session would not guess them
    "installed",
    "pushed",
    "pull-request-changed",
    "remote-changed",
    "branch-switched",
    "stashed",
]


class Notable(Struct, frozen=True):
    """What a detector found. `state.facts.describe` shows what subject and detail hold for each kind."""

    kind: FactKind
    subject: str
    detail: str = ""
