"""Each test counts once, and each check of a command has its own result."""

import pytest

from skribbl.parse.output.check_results import check_results
from skribbl.parse.output.outcome import outcome_of
from skribbl.parse.shell.commands import parse_command
from tests.story import Story

PASSED = "10 passed in 0.31s"
FAILED = "1 failed, 9 passed in 0.47s"
VITEST = "Tests  5 passed (5)"
GO_OK = "ok  \tshop/cart\t0.1s"
GO_BROKEN = "cart_test.go:3:1: undefined: tax\nFAIL\tshop/cart [build failed]\nFAIL"
GOLANGCI = "cart.go:3:1: result is always nil (unparam)\n1 issues:"
RUFF = "cart.py:1:8: F401 `os` imported but unused\nFound 1 error."


def cargo(*sizes):
    line = "test result: ok. {} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
    return "".join(map(line.format, sizes))


def results(text, output, code=0):
    command = parse_command(text)
    return check_results(command, output, outcome_of(command, output, code))


@pytest.mark.parametrize(
    ("command", "output", "passed"),
    [
        # Printed again.
        ("pytest", f"{PASSED}\n{PASSED}", 10),
        ("npm test", f"RUN\n\nTest Files  1 passed (1)\n{VITEST}\n" * 2, 5),
        ("npm test > log; tail -9 log; grep Tests log", f"{VITEST}\nDuration 1s\n{VITEST}", 5),
        ('out=$(npm test); echo "$out" | tail; echo "$out" | grep Tests', f"{VITEST}\n{VITEST}", 5),
        ("cargo test > log; tail -40 log; grep 'test result' log", cargo(3, 0) + cargo(6, 6, 3, 0), 15),
        ("pytest && pytest", f"{PASSED}\n10 passed in 0.29s", 10),
        ("cargo test; cargo test", cargo(6, 6, 3) * 2, 15),
        ("for i in 1 2 3; do bun test; done", "4 pass\n0 fail\n" * 3, 4),
        ("npm test && git commit -m x", f"{VITEST}\n{VITEST}", 5),
        ("ctest -V", "[  PASSED  ] 7 tests.\n100% tests passed, 0 tests failed out of 7", 7),
        # True sums.
        ("cargo test", cargo(6, 6, 3), 15),
        ("pnpm -r test", f"{VITEST}\n{VITEST}", 10),
        ("pytest a; pytest b", f"{PASSED}\n10 passed in 0.29s", 20),
        ("for p in a b; do npx vitest run $p; done", f"{VITEST}\n{VITEST}", 10),
        # Only some of the crates are shown.
        ("cargo test | tail -2", cargo(3, 0), None),
        ("cargo test --lib | tail -2", cargo(3), 3),
    ],
)
def test_each_test_counts_once(command, output, passed):
    outcome = outcome_of(parse_command(command), output, 0)
    assert (outcome.status, outcome.passed) == ("pass", passed)


def test_a_failure_in_one_round_is_kept():
    [result] = results("for i in 1 2; do pytest; done", f"{FAILED}\n{PASSED}")
    assert (result.status, result.summary) == ("fail", "1 failed, 9 passed")


@pytest.mark.parametrize(
    ("command", "output", "code", "statuses"),
    [
        ("ruff check && pytest", PASSED, 0, "pass pass"),
        ("ruff check && pytest", RUFF, 1, "fail unknown"),
        ("ruff check && pytest", FAILED, 1, "pass fail"),
        ("pytest; ruff check", f"{PASSED}\n{RUFF}", 1, "pass fail"),
        ("ruff check; pytest", f"{RUFF}\n{FAILED}", 1, "fail fail"),
        ("pytest a; pytest b", f"{PASSED}\n{FAILED}", 1, "pass fail"),
        ("pytest a | tail -1; pytest b | tail -1", f"{PASSED}\n-- Docs", 0, "unknown unknown"),
        ("go build ./... && go test ./...", GO_BROKEN, 1, "pass fail"),
        ("go vet ./... | head -1 && go test ./... | tail", GO_OK, 0, "pass pass"),
        ("gofmt -l .; golangci-lint run", GOLANGCI, 1, "unknown fail"),
        ("mise run lint:a && mise run lint:b", "[lint:a] ERROR task failed", 1, "fail unknown"),
        ("make lint && make test", "no such tool", 2, "unknown unknown"),
        ("tsc | grep cart; pytest", PASSED, 0, "unknown pass"),
        # The step that failed is no check.
        ("ruff check && git commit -m x", "All checks passed!\nwhitespace.......Failed", 1, "unknown"),
        ("python patch.py && pytest", "KeyError: 'id'", 1, "unknown"),
        ("python patch.py; pytest", "no such plugin", 4, "fail"),
        # A filter may have dropped the failure.
        ("eslint . | grep cart", "", 0, "unknown"),
        ("go test ./... | head -2", f"{GO_OK}\nok  \tshop/tax\t0.1s", 0, "unknown"),
        ("go test ./... | grep ^ok", GO_OK, 0, "unknown"),
        ("gofmt -l .", "cart.go", 0, "unknown"),
    ],
)
def test_each_check_has_its_own_status(command, output, code, statuses):
    assert [result.status for result in results(command, output, code)] == statuses.split()


def test_each_suite_has_its_own_counts():
    found = results("pytest && npx vitest run && ruff check", f"{PASSED}\n{VITEST}\nAll checks passed!")
    assert [result.passed for result in found] == [10, 5, None]


@pytest.mark.parametrize("command", ["sleep 9; tail build.log", "tmux capture-pane -p"])
def test_showing_another_runs_output_is_no_run(command):
    assert Story().user("Go").call("Bash", {"command": command}, PASSED).snapshot().ledger.checks.runs == []
