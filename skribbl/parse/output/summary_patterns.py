"""The lines in which runners, compilers and linters sum up a run."""

# ruff: noqa: E501 (one row to a line)

from typing import Literal

from skribbl.parse.output.log import LinePattern, PatternTable
from skribbl.parse.shell.commands import CheckKind

SummaryResult = Literal["counts", "pass", "fail", "empty"]


class SummaryPattern(LinePattern, frozen=True, kw_only=True):
    """With `result="counts"`, the numbers are read from the line's words, or from groups named as in `COUNTED_AS`."""

    kind: CheckKind = "test"
    result: SummaryResult = "counts"


COUNTED_AS = {
    "passed": "passed passing pass passes succeeded successful success ok",
    "failed": "failed failing fail fails failure failures",
    "errors": "error errors errored",
    "skipped": "skipped skip skips ignored pending todo excluded xfailed incomplete",
    "total": "total test tests example examples spec specs run runs ran doctest doctests property properties",
}

_PYTEST_COUNT = r"\d++ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests \w++)"
_FOUND = r"Found (?P<errors>[1-9]\d*+) errors?"

SUMMARIES = PatternTable(
    SummaryPattern("pytest", " in ", rf"=*+ ?(?>(?:{_PYTEST_COUNT}(?:, )?)+) in [\d.]++ ?s"),
    SummaryPattern("pytest", "no tests ran", r"=*+ ?no tests ran in ", result="empty"),
    SummaryPattern("pytest -qq", ".  ", r"(?:\S++ )?[.sx]++ ++\[100%\]$", result="pass", needs="[100%]"),
    SummaryPattern("pytest -qq", "%]", r"(?:\S++ )?[.sx]*+[FE][.sxFE]*+ ++\[[ \d]++%\]$", result="fail"),
    SummaryPattern("pytest-cov", "FAIL Required", r"FAIL Required test coverage", result="fail"),
    SummaryPattern("unittest", "Ran ", r"Ran (?P<total>\d++) tests? in [\d.]++s$"),
    SummaryPattern("unittest", "OK (skipped", r"OK \(skipped=(?P<skipped>\d++)"),
    SummaryPattern("unittest", "FAILED (", r"FAILED \((?:failures|errors)=(?=\d)"),
    SummaryPattern("Jest, Pest", "Tests: ", r"Tests: ++\d++ (?:passed|failed|skipped|todo|total)"),
    SummaryPattern("Jest, Vitest", "Test Suites: |Test Files ", r"Test (?:Suites:|Files) ++\d++ failed", result="fail"),
    SummaryPattern("Jest, Vitest", "No test", r"No test(?:s| files) found", result="empty"),
    SummaryPattern("Vitest", "Tests  ", r"Tests  ++\d++ (?:passed|failed|skipped|todo)"),
    SummaryPattern("Vitest", "Errors  ", r"Errors  ++(?P<errors>\d++) errors?$"),
    SummaryPattern("Mocha", " passing| failing| pending", r"\d++ (?:passing \(\w++\)|failing|pending)$", needs=" passing ("),
    SummaryPattern("Playwright", " passed| failed| skipped", r"\d++ (?:passed \([\d.]++\w++\)|failed|skipped)$", needs=" passed (| › "),
    SummaryPattern("Playwright", " did not run", r"(?P<skipped>\d++) did not run$", needs=" passed (| › "),
    SummaryPattern("Bun", " pass| fail| error| skip", r"\d++ (?:pass|fail|errors?|skip)$", needs=" pass\n| fail\n"),
    SummaryPattern("Bun", " across ", r"Ran (?P<total>\d++) tests? across ", needs=" fail\n"),
    SummaryPattern("node:test, tape", "# |ℹ ", r"[#ℹ] (?:tests|pass|fail|skipped) ++\d++$"),
    SummaryPattern("AVA", " test", r"\d++ tests? (?:passed|failed|skipped)$", needs="─"),
    SummaryPattern("Deno", " passed ", r"(?:ok|FAILED) \| \d++ passed"),
    SummaryPattern("Jasmine, RSpec, ExUnit", " failure", r"(?>(?:\d++ (?:specs?|examples?|(?:doc)?tests?|propert(?:y|ies)), )+)\d++ failures?"),
    SummaryPattern("Karma", "Executed ", r".*: Executed (?P<total>\d++) of (?P=total)(?: \((?P<failed>\d++) FAILED\)| SUCCESS)"),
    SummaryPattern("Go", "ok ", r"ok ++\t?\S++\s++(?:[\d.]++s|\(cached\)).*\[no tests to run\]", result="empty"),
    SummaryPattern("Go", "ok |ok\t", r"ok\s++\S++\s++(?:[\d.]++s|\(cached\))", result="pass"),
    SummaryPattern("Go", "[no test files]", r"\?\s", result="empty"),
    SummaryPattern("Go", "FAIL", r"FAIL\s++\S++ \[(?:build|setup) failed\]", kind="build", result="fail"),
    SummaryPattern("Go", "FAIL", r"FAIL\s++\S++\s++[\d.]++s$|--- FAIL: ", result="fail"),
    SummaryPattern("Go", "FAIL", r"FAIL$", needs="ok  \t|?   \t", result="fail"),
    SummaryPattern("gotestsum", "DONE ", r"DONE \d++ tests?"),
    SummaryPattern("Cargo", "test result: ", r"test result: \w++\. "),
    SummaryPattern("nextest", " run: ", r"Summary \[[ \d.]++s\] "),
    SummaryPattern("Surefire, JUnit 4", "Tests run: ", r"(?:\[\w++\] )?Tests run: \d++, ++Failures: (?!.*Time elapsed)"),
    SummaryPattern("JUnit 5", " tests ", r"\[ ++\d++ tests (?:successful|failed|skipped) ++\]"),
    SummaryPattern("Gradle", " completed, ", r"\d++ tests? completed, "),
    SummaryPattern("ScalaTest", "Tests: succeeded", r"(?:\[info\] )?Tests: succeeded (?P<passed>\d++), failed (?P<failed>\d++)"),
    SummaryPattern("dotnet test", "!  - Failed:|! - Failed:|Test summary: ", r"(?:Passed|Failed)! ++- |Test summary: "),
    SummaryPattern("Minitest, test-unit", " assertions, ", r"\d++ (?:runs|tests), \d++ assertions, "),
    SummaryPattern("PHPUnit, JUnit 4", "OK (", r"OK \((?P<passed>\d++) tests?[,)]"),
    SummaryPattern("PHPUnit", "Assertions: ", r"Tests: \d++, Assertions: "),
    SummaryPattern("PHPUnit", "No tests executed", r"No tests executed!", result="empty"),
    SummaryPattern("testthat", "[ FAIL ", r"\[ FAIL (?P<failed>\d++) \| WARN \d++ \| SKIP (?P<skipped>\d++) \| PASS (?P<passed>\d++) \]$"),
    SummaryPattern("GoogleTest", "[  PASSED  ]", r"\[  PASSED  \] (?P<passed>\d++) test"),
    SummaryPattern("GoogleTest", "[  FAILED  ]", r"\[  FAILED  \] (?P<failed>\d++) test"),
    SummaryPattern("CTest", "% tests passed", r"\d++% tests passed(?:, (?P<failed>\d++) tests? failed)? out of (?P<total>\d++)"),
    SummaryPattern("CTest", "No tests were found", r"No tests were found", result="empty"),
    SummaryPattern("Catch2, doctest", "test cases: ", r"(?:\[doctest\] )?test cases: ++\d"),
    SummaryPattern("Catch2", "All tests passed (", r"All tests passed \(\d++ assertions? in (?P<passed>\d++) test"),
    SummaryPattern("Unity", " Failures ", r"(?P<total>\d++) Tests (?P<failed>\d++) Failures (?P<skipped>\d++) Ignored"),
    SummaryPattern("XCTest", "Executed ", r"Executed (?P<total>\d++) tests?, with (?:(?P<skipped>\d++) tests? skipped and )?(?P<failed>\d++) failure"),
    SummaryPattern("Swift Testing", "Test run with", r"\S++ ++Test run with (?P<passed>\d++) tests? (?:in \d+ suites? )?passed"),
    SummaryPattern("Swift Testing, Xcode", "Test run with|** TEST FAILED", r"\S++ ++Test run with .* failed|\*\* TEST FAILED", result="fail"),
    SummaryPattern("Xcode, prove", "** TEST SUCCEEDED|Result: PASS", r"\*\* TEST SUCCEEDED|Result: PASS$", result="pass"),
    # Type checkers, linters and builds
    SummaryPattern("mypy, tsc", "Found ", rf"{_FOUND}(?: in |\. Watching)", kind="types", result="fail"),
    SummaryPattern("mypy, tsc", "Success: no|Found 0 errors", r"Success: no issues found|Found 0 errors", kind="types", result="pass"),
    SummaryPattern("Pyright, svelte-check", "0 errors", r"0 errors, \d++ warnings?, \d|svelte-check found 0 errors", kind="types", result="pass"),
    SummaryPattern("Pyright, svelte-check", " error", r"(?:svelte-check found )?(?P<errors>\d++) errors?(?:,| and) \d++ warnings?(?:, \d| in )", kind="types", result="fail"),
    SummaryPattern("PHPStan", "[OK] No errors", r"\[OK\] No errors", kind="types", result="pass"),
    SummaryPattern("PHPStan", "[ERROR] Found", rf"\[ERROR\] {_FOUND}", kind="types", result="fail"),
    SummaryPattern("Ruff", "All checks passed!| 0 remaining| already formatted", r"All checks passed!$|Found .* 0 remaining\)|\d++ files? already formatted", kind="lint", result="pass"),
    SummaryPattern("Ruff", " remaining)", r"Found .* (?P<errors>\d++) remaining\)", kind="lint", result="fail"),
    SummaryPattern("Ruff, Biome", "Found ", rf"{_FOUND}\.$", kind="lint", result="fail"),
    SummaryPattern("Ruff, Black, Prettier", "would be reformatted|Code style issues", r"\d++ files? would be reformatted|\[warn\] Code style issues found", kind="lint", result="fail"),
    SummaryPattern("Biome, Prettier", "Checked |All matched files", r"Checked [1-9]\d*+ files? in |All matched files use", kind="lint", result="pass"),
    SummaryPattern("ESLint", " problem|No ESLint", r"✖ \d++ problems? \(0 errors|✔ No ESLint", kind="lint", result="pass"),
    SummaryPattern("ESLint", " problem", r"✖ \d++ problems? \((?P<errors>\d++) error", kind="lint", result="fail"),
    SummaryPattern("golangci-lint", "0 issues.", r"0 issues\.$", kind="lint", result="pass"),
    SummaryPattern("golangci-lint", " issues:", r"(?P<errors>\d++) issues:$", kind="lint", result="fail"),
    SummaryPattern("RuboCop", "no offenses", r"\d++ files? inspected, no offenses", kind="lint", result="pass"),
    SummaryPattern("RuboCop", " inspected, ", r"\d++ files? inspected, (?P<errors>\d++) offenses? detected(?!, (?P=errors) offenses? corrected)", kind="lint", result="fail"),
    SummaryPattern("pre-commit", "...Failed", r".*\.\.\.Failed$", kind="lint", result="fail"),
    SummaryPattern("Cargo", "Finished ", r"Finished (?:`[\w-]++` profile|dev|release|test) \[", kind="build", result="pass"),
    SummaryPattern("Cargo", "could not compile", r"error: could not compile(?:.* due to (?P<errors>\d++) previous)?", kind="build", result="fail"),
    SummaryPattern("Maven, Gradle, Xcode", "BUILD SUCCE", r"(?:\[INFO\] |\*\* )?BUILD SUCCE", kind="build", result="pass"),
    SummaryPattern("Maven, Gradle, Xcode", "BUILD FAIL", r"(?:\[\w++\] |\*\* )?BUILD FAIL", kind="build", result="fail"),
    SummaryPattern("MSBuild, SwiftPM", "Build succeeded|Build complete!", r"Build (?:succeeded|complete!)", kind="build", result="pass"),
    SummaryPattern("MSBuild", "Build FAILED|Build failed", r"Build (?:FAILED\.|failed with (?P<errors>\d++) error)", kind="build", result="fail"),
    SummaryPattern("Vite, Next.js, webpack, tsup", "built in |ompiled successfully|Build success", r"✓ built in |\w++ \S++ Build success in |(?:✓ |webpack \S++ )?[Cc]ompiled successfully", kind="build", result="pass"),
    SummaryPattern("Vite, Next.js, webpack", "error during build|Failed to compile|compiled with", r"error during build:|Failed to compile\.?$|webpack \S++ compiled with (?P<errors>\d++) error", kind="build", result="fail"),
    SummaryPattern("CMake", "[100%] Built", r"\[100%\] Built target", kind="build", result="pass"),
    SummaryPattern("Ninja, Mix", "build stopped|== Compilation error", r"ninja: build stopped|== Compilation error", kind="build", result="fail"),
    SummaryPattern("R CMD check", "Status: |0 errors ✔", r"Status: (?:OK|\d++ NOTEs?)$|0 errors ✔", needs="* checking|R CMD", kind="build", result="pass"),
    SummaryPattern("R CMD check", " ERROR|✖", r"(?:Status: )?(?P<errors>\d++) (?:ERROR|errors? ✖)", needs="* checking|R CMD", kind="build", result="fail"),
)  # fmt: skip

# These runners print a line for each suite or each redraw, and then one for the whole.
LAST_LINE_COUNTS = frozenset({"testthat", "XCTest", "Karma"})
# These run other runners, and count all their tests again.
GRAND_TOTALS = frozenset({"CTest", "nextest"})
# These print a result for each package and none for the whole, so a part of their output is not the result.
NO_TOTAL = frozenset({"Cargo", "Go"})
