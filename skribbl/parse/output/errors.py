"""Failures as fingerprints: the same error is recognised again, and a changed one is not taken for it."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from skribbl.parse.output import error_lines
from skribbl.parse.output.error_lines import ReportedError
from skribbl.parse.output.failed_tests import NO_REASON, failing_tests, name_words
from skribbl.parse.output.failure_patterns import MARKED_TESTS, VAGUE
from skribbl.parse.output.log import LINE_LIMIT, Log, head_and_tail, regex
from skribbl.text import clip, digest

MOST_FAILURES = 12
DETAIL_LIMIT = 200
NEAR_MATCH = 92

# Numbers, quoted strings, and words that can only be identifiers or paths.
_VALUES = (
    r"""-?\d++|"[^"]*+"|(?<!\w)'[^']*+'|`[^`]*+`|‘[^‘’]*+’|"""
    r"\b(?=[a-zA-Z]*+[_./]\w|[A-Z]?[a-z]++[A-Z])[\w./]++|\b(?i:true|false|none|null|nil|undefined|not)\b|[<>!=]=?"
)
# Each pattern starts at a word's edge or with a literal, so a long run is never rescanned from its middle.
_WITH_DIGITS = (
    r"\d{4}[-/]\d\d[-/]\d\d[T _]\d\d[:_-]\d\d(?:[:_-]\d\d)?(?:[.,_]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?",  # timestamp
    r"\d\d?:\d\d:\d\d(?:[.,]\d+)?|\d\d:\d\d\.\d+",  # time of day, stopwatch
    r"(?:\d++(?:\.\d++)? ?(?:[nuµμm]?s|secs?|(?:milli)?seconds?|mins?|minutes?)|(?:\d++[hm] ?){1,2}[\d.]++s)\b",
    r"0x[0-9a-fA-F]{6,}+",  # address; a short one is likelier a value
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",  # UUID
    r"(?=[a-f]{0,40}+\d)(?=\d{0,40}+[a-f])[0-9a-f]{7,}+\b",  # hash
    r"1[5-9]\d{8}(?:\d{3}){0,3}\b",  # seconds since 1970, or finer
)
_AFTER_A_LABEL = (
    r"(?:[Pp]id|PID|[Pp]rocess|[Ss]eed|goroutine|[Tt]hread|[Ll]ine|[Cc]ol(?:umn)?|node|duration_ms)[ :=#]{1,3}[\d.]++",
    r"(?:localhost|127\.0\.0\.1):[3-6]\d{4}\b",  # a port that the system chose
)
_ANYWHERE = (
    r"/(?:private/)?(?:tmp|var/folders/[^/\s]++/[^/\s]++/T)/(?>(?:[^/\s'\"]++/)*)(?:[\w-]++(?![\w.-])|tmp\w++)?",
    r"\\Temp\\(?>(?:[^\\\s'\"]++\\)*)",
    r":(?<=[A-Za-z)\]]:)(?<!localhost:)\d++(?::\d++)?",  # file:line:column
    r"[(\[](?<=[\w:].)\d++, ?\d++[)\]](?=:| [a-z])",  # file(line,column)
    r"\((?<=' \()\d++\)",  # a Rust thread's id
    r"\?[tv]=\w++",  # a dev server's cache buster
    r"==\d++==",  # a sanitizer's pid
)


_WHOLE_WORDS = rf"\b(?:(?=[\da-fA-F])(?:{'|'.join(_WITH_DIGITS)})|(?=[PpSsgTtLlCcnd1])(?:{'|'.join(_AFTER_A_LABEL)}))"
_INSIDE_WORDS = "|".join(_ANYWHERE)


class Failure(msgspec.Struct, frozen=True):
    name: str  # a test's id, or the file of a diagnostic; "" if there is none
    detail: str  # the error message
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
    key = digest(f"{_name_key(name)}\n{_masked_detail(detail)}").to_bytes(8, signed=True).hex()
    return Failure(clip(name, DETAIL_LIMIT), clip(detail, DETAIL_LIMIT), key, weak or (not name and _is_vague(detail)))


def find_failures(output: str) -> tuple[Failure, ...]:
    """The distinct failures in a command's output, a tool's error or pasted text, most specific first."""
    message = output.replace("<tool_use_error>", "").replace("</tool_use_error>", "")
    found = failures_in(Log(head_and_tail(message)))
    if not found and output.startswith("<tool_use_error>") and message.strip():
        return (failure("", message.strip().partition("\n")[0][:LINE_LIMIT]),)
    return found


def failures_in(log: Log, *, certain: bool = False) -> tuple[Failure, ...]:
    """If it is `certain` that the program failed, a line need not be worded like an error message to count."""
    vague: list[ReportedError] = []
    for found in _candidates(log, certain):
        specific = [error for error in found if error.name or not _is_vague(error.detail)]
        if specific:
            return _distinct(specific)
        vague += found
    return _distinct(vague[:1])


def _candidates(log: Log, certain: bool) -> Iterator[list[ReportedError]]:
    """The results of each way to find errors, most reliable first. Lazy, because the first usually suffices."""
    tests, diagnostics = failing_tests(log), error_lines.diagnostics(log)
    unexplained = tests and all(test.detail == NO_REASON for test in tests)
    yield tests + diagnostics + (error_lines.crashes(log) if unexplained else [])
    marked = failing_tests(log, MARKED_TESTS)
    yield [test for test in marked if test.detail != NO_REASON] + error_lines.crashes(log)
    yield error_lines.messages(log)
    yield marked
    yield error_lines.mentions(log)
    yield error_lines.unlabelled_errors(log)
    if certain:
        yield error_lines.unlabelled_errors(log, certain=True)[::-1]


def _distinct(found: list[ReportedError]) -> tuple[Failure, ...]:
    failures: dict[tuple[str, str], Failure] = {}
    reasons = {each.detail for each in found if each.name}
    for each in sorted(found, key=lambda each: each.detail == NO_REASON):
        if each.name or each.detail not in reasons:
            made = failure(each.name, each.detail)
            failures.setdefault((each.name, made.key), made)
        if len(failures) == MOST_FAILURES:
            break
    return tuple(failures.values())


@lru_cache(maxsize=1024)  # each new failure is compared with all earlier ones
def _name_key(name: str) -> str:
    """A name without the path, which depends on the folder that the command ran in and on how much output was kept."""
    path = regex(r"\S*?\.[a-z]{1,5}(?>(?::\d++)*)(?:::| [>›] )").match(name)
    if path:
        return name_words(name[path.end() :])
    return name_words(mask(regex(r"^\S*[/\\](?=[^/\\\s]++$(?<=[a-z\d]))(?=.*\.)").sub("", name)))


@lru_cache(maxsize=1024)
def _masked_detail(detail: str) -> str:
    # pytest's last lines leave out the exception's name that its details show.
    return mask(detail.removeprefix("AssertionError: "))


def _is_vague(detail: str) -> bool:
    return bool(regex(VAGUE).match(detail))


def same_failure(a: Failure, b: Failure) -> bool:
    """Whether the two are one failure. Wording may differ a little; a changed value makes it another failure."""
    if a.key == b.key:
        return True
    if _name_key(a.name) != _name_key(b.name):
        return False
    shorter, longer = sorted((_masked_detail(a.detail), _masked_detail(b.detail)), key=len)
    if a.name and shorter.endswith("...") and len(shorter) > 20 and longer.startswith(shorter[:-3]):
        return True  # the runner cut one of them to the terminal's width
    if regex(_VALUES).findall(shorter) != regex(_VALUES).findall(longer):
        return False
    from rapidfuzz.fuzz import ratio

    return ratio(shorter, longer) >= NEAR_MATCH


def mask(text: str) -> str:
    """The text with times, durations, addresses, ids, temporary folders and line numbers replaced by `#`."""
    return regex(_INSIDE_WORDS).sub("#", regex(_WHOLE_WORDS).sub("#", text))
