import pytest
from hypothesis import given
from hypothesis import strategies as st

from skribbl.parse.output.errors import find_failures, mask, same_failure
from tests.parse.recorded import recorded


def first(output):
    return find_failures(output)[0]


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        # The cause, and not the wrapper's verdict.
        ("sh: 1: vite: not found\nmake: *** [Makefile:2: all] Error 127", "sh: 1: vite: not found"),
        ("make: *** No rule to make target 'deploy'.  Stop.", "No rule to make target 'deploy'. Stop."),
        (
            " ! [rejected]  main -> main (fetch first)\nerror: failed to push some refs",
            "! [rejected] main -> main (fetch first)",
        ),
        ("dev@host: Permission denied (publickey).", "dev@host: Permission denied (publickey)."),
        ("thread 'main' panicked at src/main.rs:2:5:\nno price\nnote: run with", "no price"),
        # Home-made runners.
        ("PASS total\nFAIL discount: expected 180, got 190", "discount: expected 180, got 190"),
        ("[FAIL] discount\n  expected 180 but got 190\n[PASS] total", "discount: expected 180 but got 190"),
        ("total ... ok\ndiscount ... FAILED", "discount: failed"),
        # Output whose top was cut off.
        ("E   assert 1 == 2\n\na.py:3: AssertionError\nFAILED a.py::test_a", "a.py::test_a: assert 1 == 2"),
        ("    a_test.go:9: got 1, want 2\n--- FAIL: TestA (0.00s)\nFAIL", "TestA: got 1, want 2"),
        # Pasted by a person.
        ("I still get TypeError: cart is undefined", "TypeError: cart is undefined"),
        (
            "look:\napp.js:10 Uncaught ReferenceError: tax is not defined\nany idea?",
            "ReferenceError: tax is not defined",
        ),
        ("api.ts:4 POST http://localhost:3000/cart 500 (Oops)", "POST http://localhost:3000/cart 500 (Oops)"),
        ("ci\tRun tests\t2026-01-05T10:00:00.1Z error: lockfile is stale", "error: lockfile is stale"),
        ("2026-01-05 10:00:00,120 ERROR payment declined", "ERROR payment declined"),
        # Tools and hooks.
        ("String to replace not found in file.\nString: x = 1", "String to replace not found in file."),
        ("<tool_use_error>that recipient is asleep</tool_use_error>", "that recipient is asleep"),
        ("EISDIR: illegal operation on a directory, read", "EISDIR: illegal operation on a directory, read"),
        ("BLOCKED: commit on a branch, not on main", "BLOCKED: commit on a branch, not on main"),
    ],
)
def test_the_most_telling_line_comes_first(text, summary):
    assert (first(text).summary, first(text).weak) == (summary, False)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "the build failed again, can you look at the error?",
        "I cannot log in and it says something about an error",
        "Please handle the TypeError in the parser.",
        "Add a test for invalid input",
        "Error handling needs some thought",
        "1) rename the module\n2) update the docs",
        "try:\n    load()\nexcept ValueError: pass",
        "const result = {\n  error: null,\n}",
        "cart.c:3:1: warning: unused variable 'tax'",
        "12 passed, 0 failed",
    ],
)
def test_prose_code_and_warnings_are_no_failures(text):
    assert find_failures(text) == ()


@pytest.mark.parametrize(
    "text",
    [
        "Exit code 1",
        "Build failed",
        "[lint] ERROR task failed",
        "make: *** [all] Error 1",
        "Error: Process completed with exit code 1.",
    ],
)
def test_a_verdict_without_a_cause_is_weak(text):
    assert first(text).weak


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (
            "src/a.ts(1,7): error TS2304: Cannot find name 'x'.",
            "../web/src/a.ts(40,2): error TS2304: Cannot find name 'x'.",
        ),
        ("ValueError: <Cart at 0x7f3a2c001d90> is empty", "ValueError: <Cart at 0x7f99aa0b2e10> is empty"),
        ("Error: worker pid 4121 died after 1.52s", "Error: worker pid 977 died after 310ms"),
        ("OSError: /tmp/pytest-3/test_a0/cart.db is corrupt", "OSError: /tmp/pytest-4/test_a1/cart.db is corrupt"),
        ("fatal: bad object 1a2b3c4d5e", "fatal: bad object 99ffe01abc"),
        ("Error: could not open the carts of this shop today", "Error: could not open the cart of this shop today"),
        ("FAILED a.py::test_a - KeyError: 'the price of...", "FAILED a.py::test_a - KeyError: 'the price of tea'"),
    ],
)
def test_the_same_failure(a, b):
    assert same_failure(first(a), first(b))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("FAILED a.py::test_a - assert 190 == 180", "FAILED a.py::test_a - assert 181 == 180"),
        ("FAILED a.py::test_a - assert 190 == 180", "FAILED a.py::test_b - assert 190 == 180"),
        (
            "AttributeError: 'Cart' object has no attribute 'tax'",
            "AttributeError: 'Cart' object has no attribute 'max'",
        ),
        ("a.go:1:1: undefined: computeDiscountRate", "a.go:1:1: undefined: computeDiscountRates"),
        ("Error: request failed with status code 500", "Error: request failed with status code 404"),
        ("OSError: /tmp/run/cart.db is missing from the disk", "OSError: /tmp/run/card.db is missing from the disk"),
    ],
)
def test_a_changed_value_or_name_is_another_failure(a, b):
    assert not same_failure(first(a), first(b))


@pytest.mark.parametrize(("a", "b"), [("pytest", "pytest-tail"), ("go", "go-verbose")])
def test_verbosity_does_not_change_the_fingerprint(a, b):
    assert first(recorded(a)[1]).key == first(recorded(b)[1]).key


def test_failures_are_distinct_and_few():
    output = "".join(f"a.c:{line}:1: error: unknown type name 'T{line // 2}'\n" for line in range(100))
    assert [each.detail for each in find_failures(output)] == [f"unknown type name 'T{n}'" for n in range(12)]


def test_namesakes_in_two_packages_are_two_failures():
    output = (
        "--- FAIL: TestNew (0s)\n  a_test.go:1: got 1, want 2\n--- FAIL: TestNew (0s)\n  b_test.go:1: got 3, want 4"
    )
    assert [each.detail for each in find_failures(output)] == ["got 1, want 2", "got 3, want 4"]


def test_a_long_detail_is_cut_at_a_word():
    detail = first("ValueError: " + "something " * 90).detail
    assert len(detail) <= 200
    assert detail.endswith(" something…")


@pytest.mark.parametrize(
    "text", ["expected 180, got 190", "TS2304 E0425 0x1f", "localhost:8000", "deadbeef v1.2.3", "f(1, 2)"]
)
def test_masking_keeps_values(text):
    assert mask(text) == text


@given(st.lists(st.tuples(st.datetimes(), st.uuids(), st.integers(1, 99_999)), min_size=2, max_size=2))
def test_masking_hides_when_and_where(runs):
    a, b = (f"{when.isoformat()} job {job} (pid {n}) at cart.py:{n} took {n / 10}s" for when, job, n in runs)
    assert mask(a) == mask(b)


@given(st.text(), st.sampled_from(["", "Error: ", "FAIL ", "--- FAIL: ", "a.c:1:1: error: "]))
def test_any_text_gives_short_failures_that_match_themselves(text, opening):
    for failure in find_failures(opening + text):
        assert 0 < len(failure.detail) <= 200
        assert same_failure(failure, failure)
