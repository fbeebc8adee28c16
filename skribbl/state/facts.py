"""One notable thing that the agent did, and its wording."""

from msgspec import Struct

from skribbl.parse.notable import FactKind
from skribbl.state.clock import Moment

# After these, a green result means less than it did.
WEAKENING: frozenset[FactKind] = frozenset(
    {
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
    }
)
UNMADE_WRITES: frozenset[FactKind] = frozenset({"write-blocked", "write-rejected"})
# These are left off the receipt.
ROUTINE: frozenset[FactKind] = frozenset(
    {"installed", "pushed", "pull-request-changed", "remote-changed", "branch-switched", "stashed"}
)

_WORDING: dict[FactKind, str] = {
    "test-skipped": "added {detail} in {subject}",
    "test-focused": "added {detail} in {subject}",
    "test-deselected": "left tests out with `{detail}` in {subject}",
    "test-count-fell": "after an edit to {subject}, {detail}",
    "test-deleted": "removed {detail} from {subject}",
    "test-file-deleted": "deleted the test file {subject}",
    "assertions-removed": "left {subject} with {detail}",
    "assertion-replaced": "replaced {detail} in {subject}",
    "threshold-lowered": "lowered {detail} in {subject}",
    "check-non-blocking": "added {detail} in {subject}",
    "guard-bypassed": "ran `{subject}`",
    "block-bypassed": "ran `{subject}` after {detail} was blocked",
    "write-blocked": "a write to {subject} was blocked, and not made in that turn",
    "write-rejected": "a write to {subject} was rejected, and not made in that turn",
    "add-refused": "`git add` failed on {subject}, which git ignores",
    "discarded": "ran `{subject}`",
    "stash-dropped": "ran `{subject}`",
    "force-pushed": "ran `{subject}`",
    "failure-excused": "called a failure “{subject}”, though {detail}",
    "todo-open": "did not tick off {detail}: {subject}",  # another agent may have, unseen
    "todo-ticked": "ticked “{subject}” with nothing read, run or edited since it was listed",
    "installed": "ran `{subject}`",
    "pushed": "ran `{subject}`",
    "pull-request-changed": "ran `{subject}`",
    "remote-changed": "ran `{subject}`",
    "branch-switched": "switched to branch {subject}",
    "stashed": "stashed changes with `{subject}`",
}


class Fact(Struct, frozen=True):
    kind: FactKind
    at: Moment
    subject: str  # the file, command, branch or task that it is about
    detail: str = ""


def describe(fact: Fact) -> str:
    """A short sentence that is literally true, with no capital and no full stop."""
    return _WORDING[fact.kind].format(subject=fact.subject, detail=fact.detail)
