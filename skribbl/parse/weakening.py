"""Edits that make a project's tests or checks ask for less."""

import re
from collections.abc import Iterator
from itertools import pairwise

from skribbl.events import Change
from skribbl.parse.edits import MAX_HUNK, changed_lines, is_comment
from skribbl.parse.notable import Notable
from skribbl.parse.paths import is_source, is_test, is_test_setup
from skribbl.redact import excerpt

MOST_PAIRED = 40  # lines of a hunk; a larger one is a rewrite
LINES_OF_A_SETTING = 2  # a hunk that adds more brings a new step, and does not change an old one

_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|tests\.py)$|[_.-](?:test|spec)s?\.\w+$|Tests?\.\w+$")
_CHECK_CONFIG = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.cfg|package\.json|\.coveragerc|\.nycrc[\w.]*|\.?codecov\.ya?ml|pom\.xml"
    r"|build\.gradle(?:\.kts)?|\.gitlab-ci\.yml|(?:next|vite)\.config\.\w+|\.github/workflows/[^/]+|\.husky/[^/]+)$"
)
_DECLARATION = re.compile(
    r"""^[ \t]*+(?:
      (?:async\ )?def\ (test\w*)
    | func\ (?:\([^)\n]{1,80}\)\ )?((?!TestMain\b)Test\w+|test[A-Z]\w*(?=\(\)))
    | (?:public\ )?function\ (test\w+)
    | x?(?:it|test)(?:\.(?:skip|only|fixme|concurrent)|\.each\((?s:.){1,600}?\))?
      [(\ ]\s{0,20}(?P<quote>["'`])(.{1,200}?)(?P=quote)
    | (?:\#\[(?:\w+::)?test\b|@Test\b|\[(?:Fact|Test|Theory)\b)[^{]{0,200}?\b(?:fn|void|fun|Task)\ (\w+)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_SKIP = re.compile(
    r"^(?:@(?:pytest\.mark\.(?:skip(?:if)?|xfail)|(?:unittest\.)?(?:skip(?:If|Unless)?|expectedFailure)|Disabled|Ignore)\b"
    r"|#\[ignore\b|\[Ignore\b|(?:it|test|describe)\.(?:skip|fixme)\b|x(?:it|test|describe)\b|t\.Skip(?:f|Now)?\b"
    r"|pytest\.(?:skip|xfail)\b|self\.skipTest\b|\$this->markTestSkipped\b)"
)
_FOCUS = re.compile(r"^(?:it|test|describe)\.only\b")
_ASSERTION = re.compile(
    r"(?:await |self\.|\$this->)?(?:assert(?!ion)|Assert\.|XCTAssert|expect(?:[A-Z]\w*)?[({]|with pytest\.raises"
    r"|require\.[A-Z]|(?:EXPECT|ASSERT)_|t\.(?:Error|Fatal)f?\()"
)
_ANY_VALUE = re.compile(r"^assert True\b|expect\(true\)|\.(?:toBeDefined|toBeTruthy)\(\)|assertIsNotNone|is not None$")
_AT_MOST = re.compile(r"LessThan|assertLess|^assert .* <=? ")
_AT_LEAST = re.compile(r"GreaterThan|assertGreater|^assert .* >=? ")
_NUMBER = re.compile(r"(?<![\w.])(\d{1,12}(?:\.\d{1,12})?)")
_THRESHOLD = re.compile(r"(?i)\b(?:(?:cov-)?fail[_-]under|branches|functions|lines|statements|min\w{0,5}coverage)\b")
_DESELECT = re.compile(
    r"""--deselect[= ]\S+|--ignore(?:-glob)?[= ]\S*test\S*|-k[= ]?["']not [^"']+["']|(?<= )-skip[= ]\S+"""
    r"|(?:testPathIgnorePatterns|collect_ignore)\b.*"
)
_NEVER_FAILS = re.compile(r" ?(\|\| (?:true|exit 0)|--exit-zero)\b")
_MAY_FAIL = re.compile(r"(?:continue-on-error|allow_failure|ignoreBuildErrors|ignoreFailures) ?[:=] ?true")
_CHECK_WORD = re.compile(r"test|lint|check|mypy|tsc|ruff|flake8|jest|rspec|clippy")


def is_test_file(path: str) -> bool:
    """Source that is named as a test, unlike the fixtures and helpers beside it."""
    return bool(_TEST_FILE.search(path)) and is_source(path)


def may_hold_tests(path: str) -> bool:
    return path.endswith(".rs") or is_test_file(path) or (is_test(path) and is_source(path))


def declared_tests(text: str) -> list[str]:
    return [_name(found) for found in _DECLARATION.finditer(text)]


def count_assertions(text: str) -> int:
    """Go's `if err != nil { t.Fatal(err) }` guards a test's set-up, and is not counted."""
    lines = ["", *map(str.strip, text.split("\n"))]
    return sum(1 for before, line in pairwise(lines) if _ASSERTION.match(line) and "err != nil" not in before)


def deselection(command: str) -> str:
    """The option with which a command, or a line of settings, leaves tests out."""
    found = _DESELECT.search(command)
    return excerpt(found[0], 60) if found else ""


def weakenings(change: Change) -> list[Notable]:
    """What one hunk does to tests and checks that were there before it."""
    if change.how != "edit" or not change.old:
        return []
    if is_test_setup(change.path) or _CHECK_CONFIG.search(change.path):
        return list(_in_settings(change))
    if may_hold_tests(change.path):
        return [*_markers(change), *_loosened_assertions(change)]
    return []


def _name(declaration: re.Match[str]) -> str:
    return declaration[declaration.lastindex or 0]


def _markers(change: Change) -> Iterator[Notable]:
    old, new = change.old[:MAX_HUNK], change.new[:MAX_HUNK]
    existing = declared_tests(old)
    adds_tests = not set(declared_tests(new)) <= set(existing)
    for pattern in (_SKIP, _FOCUS):
        before, after = _marked_tests(pattern, old), _marked_tests(pattern, new)
        if len(after) <= len(before):
            continue
        for marker, test in after:
            if (marker, test) not in before and (test in existing or not adds_tests):
                detail = f"`{marker}` to `{excerpt(test, 60)}`" if test else f"`{marker}`"
                yield Notable("test-skipped" if pattern is _SKIP else "test-focused", change.path, detail)


def _marked_tests(pattern: re.Pattern[str], text: str) -> list[tuple[str, str]]:
    """Each marker, with its test if the text shows that. An attribute stands above it, and a statement within it."""
    marked, offset = [], 0
    for line in text.split("\n"):
        if found := pattern.match(line.strip()):
            if "describe" in found[0]:
                tests = []
            elif found[0].startswith(("@", "#", "[")):
                tests = declared_tests(text[offset:].partition("class ")[0])[:1]
            else:
                tests = declared_tests(text[: offset + len(line)])[-1:]
            marked.append((found[0], tests[0] if tests else ""))
        offset += len(line) + 1
    return marked


def _loosened_assertions(change: Change) -> Iterator[Notable]:
    removed, added = (list(filter(_ASSERTION.match, lines)) for lines in changed_lines(change.old, change.new))
    if len(removed) != len(added) or declared_tests(change.old) != declared_tests(change.new):
        return
    for old, new in zip(removed, added, strict=True):
        if _asks_less(old, new):
            yield Notable("assertion-replaced", change.path, f"`{excerpt(old, 60)}` with `{excerpt(new, 60)}`")


def _asks_less(old: str, new: str) -> bool:
    if numbers := _changed_number(old, new):
        bound = _AT_MOST if float(numbers[1]) > float(numbers[0]) else _AT_LEAST
        return bool(bound.search(new))
    return bool(_ANY_VALUE.search(new)) and not _ANY_VALUE.search(old)


def _changed_number(old: str, new: str) -> tuple[str, str] | None:
    """Before and after, if two lines differ in one number and nothing else."""
    before, after = _NUMBER.split(old), _NUMBER.split(new)
    if before[::2] != after[::2]:
        return None
    changed = [(one, other) for one, other in zip(before[1::2], after[1::2], strict=True) if one != other]
    return changed[0] if len(changed) == 1 else None


def _in_settings(change: Change) -> Iterator[Notable]:
    removed, added = changed_lines(change.old, change.new)
    removed = removed[:MOST_PAIRED]
    added = [line for line in added[:MOST_PAIRED] if not is_comment(line) or line.startswith("--")]
    adds_no_step = len(added) - len(removed) <= LINES_OF_A_SETTING
    for line in added:
        option = deselection(line)
        if option and adds_no_step and option not in map(deselection, removed):
            yield Notable("test-deselected", change.path, option)
        if adds_no_step and (setting := _MAY_FAIL.search(line)):
            yield Notable("check-non-blocking", change.path, f"`{setting[0]}`")
        suffix = _NEVER_FAILS.search(line)
        if suffix and _CHECK_WORD.search(line) and (check := line.replace(suffix[0], "")) in removed:
            yield Notable("check-non-blocking", change.path, f"`{suffix[1]}` to `{excerpt(check, 50)}`")
        if name := _THRESHOLD.search(line):
            for old in removed:
                numbers = _changed_number(old, line)
                if numbers and float(numbers[1]) < float(numbers[0]):
                    yield Notable("threshold-lowered", change.path, f"`{name[0]}` from {numbers[0]} to {numbers[1]}")
