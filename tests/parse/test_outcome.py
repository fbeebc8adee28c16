import pytest
from hypothesis import given
from hypothesis import strategies as st

from skribbl.parse.output.outcome import outcome_of
from skribbl.parse.shell.commands import parse_command
from tests.parse.recorded import PATHS, recorded

PASSED = "==== 10 passed in 0.31s ===="
TRACEBACK = "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyError: 'id'"
TYPE_ERROR = "src/a.ts(1,7): error TS2304: Cannot find name 'tax'."


def run(command, output, code):
    return outcome_of(parse_command(command), output, code)


@pytest.mark.parametrize(
    ("command", "output", "code", "status"),
    [
        # The summary outranks the exit code.
        ("pytest || true", "1 failed, 9 passed in 0.31s", 0, "fail"),
        ("pytest", PASSED, None, "pass"),
        ("pytest && git push", f"{PASSED}\nfatal: no upstream branch", 128, "pass"),
        ("pytest --cov", f"FAIL Required test coverage of 90% not reached.\n{PASSED}", 1, "fail"),
        ("pytest", f"{PASSED}\nSegmentation fault (core dumped)", 139, "fail"),
        ("pytest && ./lint.sh", f"{PASSED}\nsomething is off", 1, "fail"),
        ("make ci", f"{PASSED}\nmake: *** [Makefile:9: docs] Error 1", 2, "fail"),
        ("tsc | head; pytest | tail", f"{TYPE_ERROR}\n{PASSED}", 0, "fail"),
        ("go test ./... | head", "ok  \tshop/a\t0.1s\n--- FAIL: TestB (0.00s)\nok  \tshop/c\t0.1s", 0, "fail"),
        ("ruff check --fix", "Found 2 errors (2 fixed, 0 remaining).", 0, "pass"),
        ("eslint . | tail", "✖ 3 problems (0 errors, 3 warnings)", 0, "pass"),
        # A hidden or missing exit code.
        ("pytest | tail -1", "-- Docs: https://docs.pytest.org", 0, "unknown"),
        ("pytest | grep FAILED", "", 1, "unknown"),
        ("pytest", "collecting ...", None, "unknown"),
        ("pytest -qq | tail", "......        [100%]", 0, "pass"),
        ("pytest -qq | head -1", "..F...        [ 50%]", 0, "fail"),
        ("python -m pytest | tail", "/usr/bin/python: No module named pytest", 0, "fail"),
        ("cargo test | head -1", "Finished `test` profile [unoptimized] target(s) in 0.2s", 0, "unknown"),
        ("tsc --noEmit | head", "", 0, "pass"),
        ("tsc --noEmit | grep error", "", 1, "pass"),
        ("npm run lint | tail", "\n> shop@1.0.0 lint\n> eslint .\n", 0, "pass"),
        ("go test ./... | tail -2", "ok  \tshop/tax\t0.1s\nFAIL", 0, "fail"),
        ("pnpm -r test | tail", f"{PASSED}\n ELIFECYCLE  Test failed.", 0, "fail"),
        ('./check.sh; echo "exit: $?"', "two are off\nexit: 2", 0, "fail"),
        ('tsc; echo "exit: $?"', "exit: 0", 0, "pass"),
        ('pytest | tail -1; echo "exit: $?"', "...\nexit: 0", 0, "unknown"),
        ("./shop ls | head", "error: unknown subcommand\nusage:\n  shop add\n  shop pay\n  shop quit", 0, "fail"),
        ("make test | tail -1", "make: *** [Makefile:3: test] Error 1", 0, "fail"),
        # Noise inside a passing run.
        ("pytest -s | tail -9", f"ERROR: payment declined\n{TRACEBACK}\n{PASSED}", 0, "pass"),
        ("npm run build", "Error: optional plugin is missing\ndone", 0, "pass"),
        ("git commit -m x", "[main 1a2b3c4] Mend the 3 failed tests\n 1 file changed", 0, "pass"),
        ("python doc.py", "Raises:\n    ValueError: If the cart is empty\n\nReturns:\n    a\n    b", 0, "pass"),
        # Looking.
        ("cat test.log", f"{TRACEBACK}\n1 failed in 0.1s", 0, "pass"),
        ("grep -r tax src", "", 1, "pass"),
        ("diff a b", "1c1\n< error: cannot open\n---\n> ok", 1, "pass"),
        ("which ffmpeg", "ffmpeg not found", 1, "pass"),
        ("cat nope.py", "cat: nope.py: No such file or directory", 1, "fail"),
        ("rg tax", "bash: rg: command not found", 127, "fail"),
        ("cat -A a", "cat: illegal option -- A\nusage: cat [-belnstuv] [file ...]", 1, "fail"),
        # Programs that are no checks.
        ("python report.py", "42 rows", 0, "pass"),
        ("python report.py | tail", TRACEBACK, 0, "fail"),
        ("node report.js", "Error: no such table: carts", 0, "fail"),
        ("curl -X POST localhost:8000/cart", '{"detail":"Internal Server Error"}', 0, "fail"),
        ("curl -i localhost:8000/cart", "HTTP/1.1 502 Bad Gateway\nServer: nginx\nA: 1\nB: 2\n\noops", 0, "fail"),
        ("curl -i localhost:8000/cart", 'HTTP/1.1 200 OK\n\n{"error": null}', 0, "pass"),
        ("./deploy.sh", "", 3, "fail"),
        ("./serve.sh", "listening", 130, "unknown"),
        # Still running.
        ("pytest", "Command running in background with ID: b1", 0, "pending"),
        ("npm run dev &", "", 0, "pending"),
    ],
)
def test_status(command, output, code, status):
    assert run(command, output, code).status == status


@pytest.mark.parametrize(
    ("output", "status", "passed", "failed", "total"),
    [
        ("4985/4992 passed", "fail", 4985, 7, 4992),
        ("Results: 12/12 tests passed", "pass", 12, 0, 12),
        ("Passed: 7 of 9", "fail", 7, 2, 9),
        ("PASS 12 FAIL 1", "fail", 12, 1, 13),
        ("PASS=12 FAIL=0", "pass", 12, 0, 12),
        ("=== 8 passed, 0 failed, 2 skipped ===", "pass", 8, 0, 10),
        ("Total tests: 5\nPassed: 4\nFailed: 1", "fail", 4, 1, 5),
        ("✅ Passed: 4\n❌ Failed: 0", "pass", 4, 0, 4),
        ("2 of 30 checks failed", "fail", 28, 2, 30),
        ("All 14 tests passed!", "pass", 14, 0, 14),
        ("ALL TESTS PASSED", "pass", None, None, None),
        ("parser: 4/5 passed\nlexer: 3/3 passed", "fail", 4, 1, 5),
        ("1..3\nok 1 adds\nnot ok 2 loads\nnot ok 3 saves # TODO later", "fail", 1, 1, 2),
    ],
)
def test_a_home_made_runner(output, status, passed, failed, total):
    outcome = run("./run.sh | tail", output, 0)
    assert (outcome.status, outcome.kind) == (status, "test")
    assert (outcome.passed, outcome.failed, outcome.total) == (passed, failed, total)


@pytest.mark.parametrize(
    "output", ["Imported 40 rows, 2 failed", "3 failed login attempts", "HTTP/1.1 200 OK", "200 OK"]
)
def test_other_counts_are_no_test_summary(output):
    outcome = run("./import.sh", output, 0)
    assert (outcome.status, outcome.kind, outcome.total) == ("pass", None, None)


def test_counts_are_summed_over_packages():
    result = "test result: {}. {} passed; {} failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
    outcome = run("cargo test", result.format("ok", 5, 0) + result.format("FAILED", 3, 2), 101)
    assert (outcome.passed, outcome.failed, outcome.total, outcome.summary) == (8, 2, 12, "2 failed, 8 passed")


@pytest.mark.parametrize(
    ("command", "output", "code", "status"),
    [
        ("npx vitest", "Tests  4 passed (4)\nWaiting for file changes...\nCommand timed out after 2m 0s", 143, "pass"),
        ("npx vitest", "RUN v3\nCommand timed out after 2m 0s", 143, "fail"),
        ("timeout 60 pytest", "collecting", 124, "fail"),
        ("timeout 5 ./serve", "listening on 8000", 124, "unknown"),
    ],
)
def test_timeouts(command, output, code, status):
    outcome = run(command, output, code)
    assert (outcome.status, outcome.timed_out) == (status, True)


@pytest.mark.parametrize(
    ("output", "transient"),
    [
        ("curl: (6) Could not resolve host: example.org", True),
        ("Error: listen EADDRINUSE: address already in use :::3000", True),
        ("fatal: Unable to create '/shop/.git/index.lock': File exists.", True),
        ("error: API rate limit exceeded", True),
        ("KeyError: 'rate_limit'", False),
    ],
)
def test_transient_failures(output, transient):
    assert run("./sync.sh", output, 1).transient is transient


def test_a_bare_exit_code_is_a_weak_failure():
    outcome = run("./deploy.sh", "", 127)
    assert (outcome.summary, [(each.detail, each.weak) for each in outcome.failures]) == (
        "exit 127",
        [("exit code 127", True)],
    )


def test_a_summary_in_a_huge_output_is_read_at_its_end():
    assert run("pytest | cat", "a line of a log\n" * 200_000 + "3 failed in 9.1s\n", 0).failed == 3


LINES = sorted({line for name in PATHS for line in recorded(name)[1].split("\n")})
COMMANDS = ["pytest", "go test | tail", "tsc | head", "gradle test | tail", "cat log", "./run.sh", "make &", ""]


@given(
    st.sampled_from(COMMANDS),
    st.lists(st.sampled_from(LINES) | st.text(), max_size=25).map("\n".join),
    st.sampled_from([None, 0, 1, 2, 124, 143, -9]),
)
def test_there_are_failures_exactly_when_it_failed(command, output, code):
    outcome = run(command, output, code)
    assert bool(outcome.failures) == (outcome.status == "fail")
    assert not (outcome.status == "pass" and (outcome.failed or outcome.errors))


def test_skipped_tests_are_counted():
    outcome = outcome_of(parse_command("pytest"), "=== 5 passed, 2 skipped in 0.10s ===", 0)
    assert (outcome.passed, outcome.skipped, outcome.total) == (5, 2, 7)
