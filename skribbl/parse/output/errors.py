"""Failures as fingerprints: the same error is recognised again, and a changed one is not taken for it."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from skribbl.parse.output import error_lines
from skribbl.parse.output.error_lines import Sighting
from skribbl.parse.output.failed_tests import NO_REASON, failing_tests, name_words
from skribbl.parse.output.failure_shapes import MARKED_TESTS, VAGUE
from skribbl.parse.output.log import LINE_LIMIT, Log, head_and_tail, regex
from skribbl.parse.output.masking import mask
from skribbl.text import clip, digest

__all__ = ["Failure", "failure", "failures_in", "find_failures", "mask", "same_failure"]

MOST_FAILURES = 12
DETAIL_LIMIT = 200
NEAR_MATCH = 92

# Numbers, quoted strings, and words that can only be identifiers or paths.
_VALUES = (
    r"""-?\d++|"[^"]*+"|(?<!\w)'[^']*+'|`[^`]*+`|‘[^‘’]*+’|"""
    r"\b(?=[a-zA-Z]*+[_./]\w|[A-Z]?[a-z]++[A-Z])[\w./]++|\b(?i:true|false|none|null|nil|undefined|not)\b|[<>!=]=?"
)


class Failure(msgspec.Struct, frozen=True):
    name: str  # a test's id, or the file of a diagnostic; "" if there is none
    detail: str  # the line that says what is wrong
    key: str  # equal for the same failure, whenever and wherever it is printed
    weak: bool = False  # too generic to match across different commands

    @property
    def is_conflict(self) -> bool:
        return self.detail.startswith("CONFLICT")

    @property
    def summary(self) -> str:
        return f"{self.name}: {self.detail}" if self.name else self.detail


def failure(name: str, detail: str, *, weak: bool = False) -> Failure:
    """A failure with its fingerprint."""
    detail = " ".join(detail.split())
    key = digest(f"{_identity(name)}\n{_essence(detail)}").to_bytes(8, signed=True).hex()
    return Failure(clip(name, DETAIL_LIMIT), clip(detail, DETAIL_LIMIT), key, weak or (not name and _is_vague(detail)))


def find_failures(output: str) -> tuple[Failure, ...]:
    """The distinct failures in a command's output, a tool's error or pasted text, most telling first."""
    message = output.replace("<tool_use_error>", "").replace("</tool_use_error>", "")
    found = failures_in(Log(head_and_tail(message)))
    if not found and output.startswith("<tool_use_error>") and message.strip():
        return (failure("", message.strip().partition("\n")[0][:LINE_LIMIT]),)
    return found


def failures_in(log: Log, *, certain: bool = False) -> tuple[Failure, ...]:
    """If it is `certain` that the program failed, a line need not be worded like an error message to count."""
    vague: list[Sighting] = []
    for found in _by_weight(log, certain):
        if telling := [sighting for sighting in found if sighting.name or not _is_vague(sighting.detail)]:
            return _distinct(telling)
        vague += found
    return _distinct(vague[:1])


def _by_weight(log: Log, certain: bool) -> Iterator[list[Sighting]]:
    """Kinds of evidence, best first. A later kind is looked for only when the earlier ones explain nothing."""
    tests, diagnostics = failing_tests(log), error_lines.diagnostics(log)
    unexplained = tests and all(test.detail == NO_REASON for test in tests)
    yield tests + diagnostics + (error_lines.crashes(log) if unexplained else [])
    marked = failing_tests(log, MARKED_TESTS)
    yield [test for test in marked if test.detail != NO_REASON] + error_lines.crashes(log)
    yield error_lines.messages(log)
    yield marked
    yield error_lines.mentions(log)
    yield error_lines.troubles(log)
    if certain:
        yield error_lines.troubles(log, certain=True)[::-1]


def _distinct(found: list[Sighting]) -> tuple[Failure, ...]:
    failures: dict[tuple[str, str], Failure] = {}
    reasons = {each.detail for each in found if each.name}
    for each in sorted(found, key=lambda each: each.detail == NO_REASON):
        if each.name or each.detail not in reasons:
            made = failure(each.name, each.detail)
            failures.setdefault((each.name, made.key), made)
        if len(failures) == MOST_FAILURES:
            break
    return tuple(failures.values())


@lru_cache(maxsize=1024)  # each new failure is held against all that are remembered
def _identity(name: str) -> str:
    """A name without the path, which depends on the folder that the command ran in and on how much output was kept."""
    path = regex(r"\S*?\.[a-z]{1,5}(?>(?::\d++)*)(?:::| [>›] )").match(name)
    if path:
        return name_words(name[path.end() :])
    return name_words(mask(regex(r"^\S*[/\\](?=[^/\\\s]++$(?<=[a-z\d]))(?=.*\.)").sub("", name)))


@lru_cache(maxsize=1024)
def _essence(detail: str) -> str:
    # pytest's last lines leave out the exception's name that its details show.
    return mask(detail.removeprefix("AssertionError: "))


def _is_vague(detail: str) -> bool:
    return bool(regex(VAGUE).match(detail))


def same_failure(a: Failure, b: Failure) -> bool:
    """Whether the two are one failure. Wording may differ a little; a value that moved is progress."""
    if a.key == b.key:
        return True
    if _identity(a.name) != _identity(b.name):
        return False
    shorter, longer = sorted((_essence(a.detail), _essence(b.detail)), key=len)
    if a.name and shorter.endswith("...") and len(shorter) > 20 and longer.startswith(shorter[:-3]):
        return True  # the runner cut one of them to the terminal's width
    if regex(_VALUES).findall(shorter) != regex(_VALUES).findall(longer):
        return False
    from rapidfuzz.fuzz import ratio

    return ratio(shorter, longer) >= NEAR_MATCH
