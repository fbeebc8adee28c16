"""Each tool's output, on a project where a discount comes to 190 instead of 180 and loading a cart crashes."""

import pytest

from skribbl.parse.output.errors import find_failures
from skribbl.parse.output.outcome import outcome_of
from skribbl.parse.shell.commands import parse_command
from tests.parse.recorded import PATHS, recorded

BOTH = "2 failed, 1 passed"
ONE = "1 failed, 1 passed"
ONE_EACH = "1 failed, 1 error, 1 passed"
DISCOUNT = ("discount", "190")

# The summary, then for each failure a part of its name and a part of its detail.
FAILING_TESTS = {
    "bun": (BOTH, DISCOUNT, ("loads", "TypeError")),
    "cargo": (BOTH, DISCOUNT, ("tests::load", "ParseIntError")),
    "catch2": (ONE, ("cart_test.cpp", "190 == 180")),
    "ctest": (ONE, ("discount", "failed")),
    "deno": (ONE, DISCOUNT),
    "dotnet-test": (BOTH, DISCOUNT, ("load(text", "FormatException")),
    "exunit": (BOTH, DISCOUNT, ("loads", "KeyError")),
    "go": ("2 failed", ("discount/ten_percent", "= 190, want 180"), ("load", "index out of range")),
    "go-verbose": ("2 failed", ("discount/ten_percent", "= 190, want 180"), ("load", "index out of range")),
    "googletest": (BOTH, DISCOUNT, ("cart.load", "C++ exception")),
    "gradle": (BOTH, ("discount", "AssertionFailedError"), ("load", "NumberFormatException")),
    "jest": (BOTH, DISCOUNT, ("cart › loads", "TypeError")),
    "junit": (BOTH, ("load", "For input string"), DISCOUNT),
    "maven": (ONE_EACH, DISCOUNT, ("load", "NumberFormatException")),
    "minitest": (ONE_EACH, ("load", "NoMethodError"), DISCOUNT),
    "mocha": (BOTH, DISCOUNT, ("cart loads", "TypeError")),
    "nextest": (ONE, DISCOUNT),
    "node-spec": (BOTH, DISCOUNT, ("loads", "TypeError")),
    "node-tap": (BOTH, DISCOUNT, ("loads", "Cannot read properties")),
    "pest": (ONE, DISCOUNT),
    "phpunit": (ONE_EACH, ("load", "undefined function"), DISCOUNT),
    "playwright": (BOTH, DISCOUNT, ("loads", "TypeError")),
    "pytest": (BOTH, ("tests/test_cart.py::testcart::test_discount", "assert 190 == 180"), ("load", "Expecting value")),
    "pytest-collection": ("1 error", ("test_stock.py", "No module named 'stock'")),
    "pytest-tail": (BOTH, DISCOUNT, ("load", "JSONDecodeError")),
    "rspec": (BOTH, DISCOUNT, ("cart loads", "NoMethodError")),
    "scalatest": (ONE, DISCOUNT),
    "swift-testing": ("1 failed", DISCOUNT),
    "testthat": (BOTH, DISCOUNT, ("loads", "could not find function")),
    "unittest": (ONE_EACH, ("load", "JSONDecodeError"), ("discount", "AssertionError")),
    "vitest": (BOTH, DISCOUNT, ("loads", "TypeError")),
    "vitest-unhandled": ("1 error, 1 passed", ("", "socket closed")),
    "xctest": (ONE, DISCOUNT),
}
# The kind, the summary, and the first failure.
OTHER_FAILURES = {
    "biome": ("lint", "2 errors", "cart.js: Using == may be unsafe"),
    "cargo-build": ("build", "2 errors", "src/lib.rs: [E0425]: cannot find value `tax`"),
    "dotnet-build": ("build", "1 error", "Cart.cs: CS0103: The name 'tax'"),
    "dotnet-run": (None, "exit 134", "System.FormatException: The input string 'x'"),
    "elixir": ("build", "1 error", "lib/cart.ex: undefined function tax/1"),
    "esbuild": ("build", "1 error", 'main.js: Could not resolve "./stock.js"'),
    "eslint": ("lint", "2 errors", "cart.js: 'total' is not defined"),
    "gcc": ("build", "1 error", "cart.c: ‘tax’ undeclared"),
    "go-build": ("build", "2 errors", 'tax/tax.go: "os" imported and not used'),
    "golangci-lint": ("lint", "1 error", "cart/cart.go: Error return value of `file.Close`"),
    "java": (None, "exit 1", "NumberFormatException"),
    "javac": ("build", "1 error", "Cart.java: cannot find symbol (symbol: variable tax)"),
    "kotlin": ("build", "1 error", "Cart.kt: Unresolved reference 'tax'"),
    "ld": ("build", "exit 2", "undefined reference to `tax'"),
    "maven-build": ("build", "1 error", "Cart.java: cannot find symbol (symbol: variable tax)"),
    "mypy": ("types", "1 error", "cart.py: Incompatible return value type"),
    "node": (None, "exit 1", "ReferenceError: total is not defined"),
    "npm-missing": (None, "exit 1", 'Missing script: "build"'),
    "php": ("build", "1 error", "Call to undefined function load()"),
    "phpstan": ("types", "1 error", "src/Cart.php: Undefined variable: $tax"),
    "prettier": ("lint", "1 error", "cart.js: Prettier would change it"),
    "pyright": ("types", "1 error", 'cart.py: Type "Literal[1]" is not assignable'),
    "python": (None, "exit 1", "JSONDecodeError: Expecting value"),
    "r": (None, "exit 1", "there is no package called ‘stock’"),
    "rubocop": ("lint", "1 error", "cart.rb: Lint/UselessAssignment"),
    "ruby": (None, "exit 1", "undefined method `items'"),
    "ruff": ("lint", "1 error", "cart.py: F401"),
    "swift-build": ("build", "1 error", "Cart.swift: cannot find 'tax' in scope"),
    "tsc": ("types", "2 errors", "cart.ts: TS2322: Type 'string' is not assignable"),
}


def replay(name, *, piped=False):
    command, output, code = recorded(name)
    return outcome_of(parse_command(f"{command} 2>&1 | cat" if piped else command), output, 0 if piped else code)


@pytest.mark.parametrize("name", FAILING_TESTS)
def test_each_failing_test_is_named_once_with_its_reason(name):
    summary, *expected = FAILING_TESTS[name]
    outcome = replay(name)
    assert (outcome.status, outcome.kind, outcome.summary) == ("fail", "test", summary)
    for failure, (test, reason) in zip(outcome.failures, expected, strict=True):
        assert test in failure.name.lower()
        assert reason in failure.detail
        assert not failure.weak


@pytest.mark.parametrize("name", OTHER_FAILURES)
def test_compilers_linters_and_crashes(name):
    kind, summary, first = OTHER_FAILURES[name]
    outcome = replay(name)
    assert (outcome.status, outcome.kind, outcome.summary) == ("fail", kind, summary)
    assert first in outcome.failures[0].summary


@pytest.mark.parametrize("name", FAILING_TESTS | OTHER_FAILURES)
def test_a_pipe_does_not_hide_the_failure(name):
    assert replay(name, piped=True).failures == replay(name).failures


@pytest.mark.parametrize("name", FAILING_TESTS | OTHER_FAILURES)
@pytest.mark.parametrize("prefix", ["2026-01-05T10:00:00.1234567Z ", "[test:ci] ", "@shop/web:test: ", "api-1  | "])
def test_a_prefixed_log_has_the_same_failures(name, prefix):
    output = recorded(name)[1]
    assert find_failures("".join(prefix + line for line in output.splitlines(True))) == find_failures(output)


@pytest.mark.parametrize("name", sorted(name for name in PATHS if name.endswith("-pass")))
def test_a_passing_summary_is_believed_behind_a_pipe(name):
    outcome = replay(name, piped=True)
    assert (outcome.status, outcome.kind, outcome.failures) == ("pass", "test", ())


@pytest.mark.parametrize("name", sorted(name for name in PATHS if name.endswith("-none")))
def test_running_no_tests_is_no_pass(name):
    outcome = replay(name)
    assert (outcome.status, outcome.summary) == ("unknown", "no tests ran")
