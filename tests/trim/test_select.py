import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skribbl.parse.output.errors import find_failures
from skribbl.trim.select import CEILING, SHORT, trim
from tests.parse.recorded import PATHS, recorded

NOISE = "".join(f"seeding row {number} of the stock table\n" for number in range(400))


@given(st.text(max_size=SHORT))
def test_short_output_is_unchanged(output):
    assert trim(output) == output


@pytest.mark.parametrize("name", sorted(name for name in PATHS if recorded(name)[2]))
def test_every_failure_survives_among_noise(name):
    command, output, code = recorded(name)
    trimmed = trim(NOISE + output + NOISE, command, code)
    assert len(trimmed) < len(NOISE) / 2
    assert {each.key for each in find_failures(output)} <= {each.key for each in find_failures(trimmed)}


@pytest.mark.parametrize(
    ("name", "kept", "folded"),
    [
        ("pytest", ["tests/test_cart.py:11", "cart.py:10", ">       assert discount(200)", "2 failed"], "decoder.py"),
        ("node-spec", ["cart.test.js:4", "ℹ fail 2"], "node:internal"),
        ("go", ["cart_test.go:16", "FAIL\tshop/cart"], "testing.go"),
        ("python", ['cart.py", line 10', "json.loads(text)"], "decoder.py"),
        ("java", ["Cart.main(Cart.java:1)"], "java.base"),
    ],
)
def test_project_frames_stay_and_framework_frames_go(name, kept, folded):
    command, output, code = recorded(name)
    trimmed = trim(NOISE + output + "\nbye\nbye now\nthe end\n", command, code)
    assert [text for text in kept if text not in trimmed] == []
    assert folded in output
    assert folded not in trimmed


def test_no_test_is_dropped_however_many_fail():
    trimmed = trim("".join(f"--- FAIL: TestCase{n} (0.00s)\n    a_test.go:9: got {n}, want 0\n" for n in range(300)))
    assert all(f"TestCase{n} " in trimmed and f"got {n}," in trimmed for n in range(300))


def test_progress_and_repeats_are_folded():
    progress = "".join(f"wheel {n}% [{'#' * n}]\n" for n in range(101))
    retries = "".join(f"10:00:{n:02} waiting for the database\n" for n in range(60))
    assert trim(f"start\n{progress}{retries}done\n").splitlines() == [
        "start",
        "[… 100 lines]",
        f"wheel 100% [{'#' * 100}]",
        "[… 59 lines]",
        "10:00:59 waiting for the database",
        "done",
    ]


def test_a_passing_run_keeps_its_summary_and_not_its_logged_errors():
    trimmed = trim(f"ValueError: expected by a test\n{NOISE}=== 40 passed in 1.0s ===\n", "pytest -s", 0)
    assert "40 passed" in trimmed
    assert "ValueError" not in trimmed


def test_a_file_that_was_asked_for_is_not_cut():
    assert trim(NOISE, "cat stock.txt", 0) == NOISE


NUMBERS = "".join(f"{n}\n" for n in range(5000))


@pytest.mark.parametrize("command", ["", "seq 5000", "cat big.log", "grep -r stock ."])
@pytest.mark.parametrize("separator", ["\n", " "], ids=["many lines", "one line"])
def test_output_of_no_known_shape_is_cut_and_keeps_its_error(command, separator):
    trimmed = trim(f"{NUMBERS}FATAL: disk quota\n{NUMBERS}".replace("\n", separator), command, 2)
    assert "FATAL: disk quota" in trimmed
    assert len(trimmed) < 3000
    assert trimmed.count("\n") < 120


@pytest.mark.parametrize("width", [1, 1000])
def test_countless_failures_stay_under_the_ceiling(width):
    errors = "".join(f"a{n}.py:1: error: Name {'x' * width}{n} is not defined\n" for n in range(3000))
    trimmed = trim(errors + "Found 3000 errors in 3000 files\n", "mypy .", 1)
    assert len(trimmed) <= CEILING
    assert trimmed.startswith("a0.py:1: error")
    assert trimmed.endswith("Found 3000 errors in 3000 files\n")


def test_a_go_tests_complaints_survive_among_its_logs():
    logs = "".join(f"    cart_test.go:{n}: step {n}\n        ✓ saved the basket\n" for n in range(60))
    complaints = ["cart_test.go:70: the basket should be empty", "cart_test.go:71: expected 2 items, got 1"]
    output = f"--- FAIL: TestCart (0.1s)\n{logs}    {complaints[0]}\n    {complaints[1]}\n{logs}FAIL\n"
    assert find_failures(output)[0].detail == "the basket should be empty"
    assert all(complaint in trim(output, "go test", 1) for complaint in complaints)


def test_a_huge_line_keeps_both_ends():
    assert re.fullmatch(r"start x+ \[… [\d,]+ characters\] x+ end\n", trim(f"start {'x' * 100_000} end"))


@given(st.lists(st.sampled_from(recorded("pytest")[1].split("\n") + recorded("go")[1].split("\n")), max_size=60))
def test_every_line_is_shown_or_counted(lines):
    output = NOISE + "\n".join(lines)
    trimmed = trim(output)
    folded = [int(number) for number in re.findall(r"^\[… (\d+) lines?\]$", trimmed, re.MULTILINE)]
    assert len(trimmed.splitlines()) - len(folded) + sum(folded) == sum(
        bool(line.strip()) for line in output.split("\n")
    )
