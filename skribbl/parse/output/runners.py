"""The lines in which runners, compilers and linters sum up a run."""

# ruff: noqa: E501 (one row to a line)

from typing import Literal

from skribbl.parse.output.log import Shape, Table
from skribbl.parse.shell.commands import CheckKind

Says = Literal["counts", "pass", "fail", "empty"]


class Summary(Shape, frozen=True, kw_only=True):
    """With `says="counts"`, the numbers are read from the line's words, or from groups named as in `COUNTED_AS`."""

    kind: CheckKind = "test"
    says: Says = "counts"


COUNTED_AS = {
    "passed": "passed passing pass passes succeeded successful success ok",
    "failed": "failed failing fail fails failure failures",
    "errors": "error errors errored",
    "skipped": "skipped skip skips ignored pending todo excluded xfailed incomplete",
    "total": "total test tests example examples spec specs run runs ran doctest doctests property properties",
}

_PYTEST_COUNT = r"\d++ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests \w++)"

_TESTS = (
    Summary("pytest", " in ", rf"=*+ ?(?>(?:{_PYTEST_COUNT}(?:, )?)+) in [\d.]++ ?s"),
    Summary("pytest", "no tests ran", r"=*+ ?no tests ran in ", says="empty"),
    Summary("pytest -qq", ".  ", r"(?:\S++ )?[.sx]++ ++\[100%\]$", says="pass", needs="[100%]"),
    Summary("pytest -qq", "%]", r"(?:\S++ )?[.sx]*+[FE][.sxFE]*+ ++\[[ \d]++%\]$", says="fail"),
    Summary("pytest-cov", "FAIL Required", r"FAIL Required test coverage", says="fail"),
    Summary("unittest", "Ran ", r"Ran (?P<total>\d++) tests? in [\d.]++s$"),
    Summary("unittest", "OK (skipped", r"OK \(skipped=(?P<skipped>\d++)"),
    Summary("unittest", "FAILED (", r"FAILED \((?:failures|errors)=(?=\d)"),
    Summary("Jest, Pest", "Tests: ", r"Tests: ++\d++ (?:passed|failed|skipped|todo|total)"),
    Summary("Jest, Vitest", "Test Suites: |Test Files ", r"Test (?:Suites:|Files) ++\d++ failed", says="fail"),
    Summary("Jest, Vitest", "No test", r"No test(?:s| files) found", says="empty"),
    Summary("Vitest", "Tests  ", r"Tests  ++\d++ (?:passed|failed|skipped|todo)"),
    Summary("Vitest", "Errors  ", r"Errors  ++(?P<errors>\d++) errors?$"),
    Summary("Mocha", " passing| failing| pending", r"\d++ (?:passing \(\w++\)|failing|pending)$", needs=" passing ("),
    Summary("Playwright", " passed| failed| skipped", r"\d++ (?:passed \([\d.]++\w++\)|failed|skipped)$", needs=" passed (| › "),
    Summary("Bun", " pass| fail| error| skip", r"\d++ (?:pass|fail|errors?|skip)$", needs=" pass\n| fail\n"),
    Summary("Bun", " across ", r"Ran (?P<total>\d++) tests? across ", needs=" fail\n"),
    Summary("node:test, tape", "# |ℹ ", r"[#ℹ] (?:tests|pass|fail|skipped) ++\d++$"),
    Summary("AVA", " test", r"\d++ tests? (?:passed|failed|skipped)$", needs="─"),
    Summary("Deno", " passed ", r"(?:ok|FAILED) \| \d++ passed"),
    Summary("Jasmine, RSpec, ExUnit", " failure", r"(?>(?:\d++ (?:specs?|examples?|(?:doc)?tests?|propert(?:y|ies)), )+)\d++ failures?"),
    Summary("Karma", "Executed ", r".*: Executed (?P<total>\d++) of (?P=total)(?: \((?P<failed>\d++) FAILED\)| SUCCESS)"),
    Summary("Go", "ok ", r"ok ++\t?\S++\s++(?:[\d.]++s|\(cached\)).*\[no tests to run\]", says="empty"),
    Summary("Go", "ok |ok\t", r"ok\s++\S++\s++(?:[\d.]++s|\(cached\))", says="pass"),
    Summary("Go", "[no test files]", r"\?\s", says="empty"),
    Summary("Go", "FAIL", r"FAIL\s++\S++ \[(?:build|setup) failed\]", kind="build", says="fail"),
    Summary("Go", "FAIL", r"FAIL\s++\S++\s++[\d.]++s$|--- FAIL: ", says="fail"),
    Summary("Go", "FAIL", r"FAIL$", needs="ok  \t|?   \t", says="fail"),
    Summary("gotestsum", "DONE ", r"DONE \d++ tests?"),
    Summary("Cargo", "test result: ", r"test result: \w++\. "),
    Summary("nextest", " run: ", r"Summary \[[ \d.]++s\] "),
    Summary("Surefire, JUnit 4", "Tests run: ", r"(?:\[\w++\] )?Tests run: \d++, ++Failures: (?!.*Time elapsed)"),
    Summary("JUnit 5", " tests ", r"\[ ++\d++ tests (?:successful|failed|skipped) ++\]"),
    Summary("Gradle", " completed, ", r"\d++ tests? completed, "),
    Summary("ScalaTest", "Tests: succeeded", r"(?:\[info\] )?Tests: succeeded (?P<passed>\d++), failed (?P<failed>\d++)"),
    Summary("dotnet test", "!  - Failed:|! - Failed:|Test summary: ", r"(?:Passed|Failed)! ++- |Test summary: "),
    Summary("Minitest, test-unit", " assertions, ", r"\d++ (?:runs|tests), \d++ assertions, "),
    Summary("PHPUnit, JUnit 4", "OK (", r"OK \((?P<passed>\d++) tests?[,)]"),
    Summary("PHPUnit", "Assertions: ", r"Tests: \d++, Assertions: "),
    Summary("PHPUnit", "No tests executed", r"No tests executed!", says="empty"),
    Summary("testthat", "[ FAIL ", r"\[ FAIL (?P<failed>\d++) \| WARN \d++ \| SKIP (?P<skipped>\d++) \| PASS (?P<passed>\d++) \]$"),
    Summary("GoogleTest", "[  PASSED  ]", r"\[  PASSED  \] (?P<passed>\d++) test"),
    Summary("GoogleTest", "[  FAILED  ]", r"\[  FAILED  \] (?P<failed>\d++) test"),
    Summary("CTest", "% tests passed", r"\d++% tests passed(?:, (?P<failed>\d++) tests? failed)? out of (?P<total>\d++)"),
    Summary("CTest", "No tests were found", r"No tests were found", says="empty"),
    Summary("Catch2, doctest", "test cases: ", r"(?:\[doctest\] )?test cases: ++\d"),
    Summary("Catch2", "All tests passed (", r"All tests passed \(\d++ assertions? in (?P<passed>\d++) test"),
    Summary("Unity", " Failures ", r"(?P<total>\d++) Tests (?P<failed>\d++) Failures (?P<skipped>\d++) Ignored"),
    Summary("XCTest", "Executed ", r"Executed (?P<total>\d++) tests?, with (?:(?P<skipped>\d++) tests? skipped and )?(?P<failed>\d++) failure"),
    Summary("Swift Testing", "Test run with", r"\S++ ++Test run with (?P<passed>\d++) tests? (?:in \d+ suites? )?passed"),
    Summary("Swift Testing, Xcode", "Test run with|** TEST FAILED", r"\S++ ++Test run with .* failed|\*\* TEST FAILED", says="fail"),
    Summary("Xcode, prove", "** TEST SUCCEEDED|Result: PASS", r"\*\* TEST SUCCEEDED|Result: PASS$", says="pass"),
)  # fmt: skip

# These runners print a line for each suite or each redraw, and then one for the whole.
LAST_LINE_COUNTS = frozenset({"testthat", "XCTest", "Karma"})

_FOUND = r"Found (?P<errors>[1-9]\d*+) errors?"

_OTHER_CHECKS = (
    Summary("mypy, tsc", "Found ", rf"{_FOUND}(?: in |\. Watching)", kind="types", says="fail"),
    Summary("mypy, tsc", "Success: no|Found 0 errors", r"Success: no issues found|Found 0 errors", kind="types", says="pass"),
    Summary("Pyright, svelte-check", "0 errors", r"0 errors, \d++ warnings?, \d|svelte-check found 0 errors", kind="types", says="pass"),
    Summary("Pyright, svelte-check", " error", r"(?:svelte-check found )?(?P<errors>\d++) errors?(?:,| and) \d++ warnings?(?:, \d| in )", kind="types", says="fail"),
    Summary("PHPStan", "[OK] No errors", r"\[OK\] No errors", kind="types", says="pass"),
    Summary("PHPStan", "[ERROR] Found", rf"\[ERROR\] {_FOUND}", kind="types", says="fail"),
    Summary("Ruff", "All checks passed!| 0 remaining| already formatted", r"All checks passed!$|Found .* 0 remaining\)|\d++ files? already formatted", kind="lint", says="pass"),
    Summary("Ruff", " remaining)", r"Found .* (?P<errors>\d++) remaining\)", kind="lint", says="fail"),
    Summary("Ruff, Biome", "Found ", rf"{_FOUND}\.$", kind="lint", says="fail"),
    Summary("Ruff, Black, Prettier", "would be reformatted|Code style issues", r"\d++ files? would be reformatted|\[warn\] Code style issues found", kind="lint", says="fail"),
    Summary("Biome, Prettier", "Checked |All matched files", r"Checked [1-9]\d*+ files? in |All matched files use", kind="lint", says="pass"),
    Summary("ESLint", " problem|No ESLint", r"✖ \d++ problems? \(0 errors|✔ No ESLint", kind="lint", says="pass"),
    Summary("ESLint", " problem", r"✖ \d++ problems? \((?P<errors>\d++) error", kind="lint", says="fail"),
    Summary("golangci-lint", "0 issues.", r"0 issues\.$", kind="lint", says="pass"),
    Summary("golangci-lint", " issues:", r"(?P<errors>\d++) issues:$", kind="lint", says="fail"),
    Summary("RuboCop", "no offenses", r"\d++ files? inspected, no offenses", kind="lint", says="pass"),
    Summary("RuboCop", " inspected, ", r"\d++ files? inspected, (?P<errors>\d++) offenses? detected(?!, (?P=errors) offenses? corrected)", kind="lint", says="fail"),
    Summary("pre-commit", "...Failed", r".*\.\.\.Failed$", kind="lint", says="fail"),
    Summary("Cargo", "Finished ", r"Finished (?:`[\w-]++` profile|dev|release|test) \[", kind="build", says="pass"),
    Summary("Cargo", "could not compile", r"error: could not compile(?:.* due to (?P<errors>\d++) previous)?", kind="build", says="fail"),
    Summary("Maven, Gradle, Xcode", "BUILD SUCCE", r"(?:\[INFO\] |\*\* )?BUILD SUCCE", kind="build", says="pass"),
    Summary("Maven, Gradle, Xcode", "BUILD FAIL", r"(?:\[\w++\] |\*\* )?BUILD FAIL", kind="build", says="fail"),
    Summary("MSBuild, SwiftPM", "Build succeeded|Build complete!", r"Build (?:succeeded|complete!)", kind="build", says="pass"),
    Summary("MSBuild", "Build FAILED|Build failed", r"Build (?:FAILED\.|failed with (?P<errors>\d++) error)", kind="build", says="fail"),
    Summary("Vite, Next.js, webpack, tsup", "built in |ompiled successfully|Build success", r"✓ built in |\w++ \S++ Build success in |(?:✓ |webpack \S++ )?[Cc]ompiled successfully", kind="build", says="pass"),
    Summary("Vite, Next.js, webpack", "error during build|Failed to compile|compiled with", r"error during build:|Failed to compile\.?$|webpack \S++ compiled with (?P<errors>\d++) error", kind="build", says="fail"),
    Summary("CMake", "[100%] Built", r"\[100%\] Built target", kind="build", says="pass"),
    Summary("Ninja, Mix", "build stopped|== Compilation error", r"ninja: build stopped|== Compilation error", kind="build", says="fail"),
    Summary("R CMD check", "Status: |0 errors ✔", r"Status: (?:OK|\d++ NOTEs?)$|0 errors ✔", needs="* checking|R CMD", kind="build", says="pass"),
    Summary("R CMD check", " ERROR|✖", r"(?:Status: )?(?P<errors>\d++) (?:ERROR|errors? ✖)", needs="* checking|R CMD", kind="build", says="fail"),
)  # fmt: skip

SUMMARIES = Table(*_TESTS, *_OTHER_CHECKS)
