"""Work that looks repetitive and must raise nothing."""

import pytest

from tests.story import Story, failing


@pytest.fixture
def story():
    return Story().user("Fix the discount")


def test_waiting_with_unchanged_output(story):
    story.run("npm run build", "Command running in background with ID: b1")
    for _ in range(4):
        story.run("sleep 5; tail build.log", "compiling").run("pgrep node", "4100")
        story.call("BashOutput", {"bash_id": "b1"}, "<status>running</status>")
    assert story.flags() == []


def test_same_call_with_new_output_each_time(story):
    for step in range(50):
        story.call("mcp__debugger__step", {}, f"at frame f_{step}")
    assert story.flags() == []


def test_one_procedure_on_many_files(story):
    for name in "abcdefgh":
        story.run(f"grep -n import {name}.py", "1:import old").run(f"git mv {name}.py pkg/")
        story.edit(f"pkg/{name}.py", "import old", "import new")
    assert story.flags() == []


def test_one_change_at_many_places_of_a_file(story):
    for name in "abcd":
        story.edit("cart.py", f"def {name}():\n    old()", f"def {name}():\n    new()")
    assert story.flags() == []


def test_a_burst_of_parallel_reads(story):
    story.batch(*[("Read", {"file_path": f"/home/dev/shop/{name}.py"}, "pass", False) for name in "abcdefaa"])
    assert story.flags() == []


def test_parallel_failures_are_one_attempt(story):
    story.batch(
        *[("Bash", {"command": f"lint {name}"}, "Exit code 127\nlint: command not found", True) for name in "abcd"]
    )
    assert story.flags() == []


def test_repetitive_code_tables_and_lists(story):
    code, table = "assert the_total_is_right()\n" * 20, "| the same cell again | yes |\n" * 20
    story.read().says(f"```\n{code}```\n{table}" + "- nothing to do in this one\n" * 20 + "-" * 40)
    assert story.flags() == []


def test_a_few_retries_of_a_flaky_command(story):
    for _ in range(4):
        story.run("git fetch", "fatal: unable to access 'origin': Could not resolve host: example.test", 128)
    assert story.flags() == []


def test_paging_forward_once(story):
    for page in range(12):
        story.read("ledger.py", offset=1 + page * 100, limit=100, output=f"line {page}\n" * 100)
    assert story.flags() == []


def test_rerunning_a_passing_check_after_each_edit(story):
    for _ in range(5):
        story.edit().passes()
    assert story.flags() == []


def test_many_edits_to_one_file(story):
    for _ in range(15):
        story.edit()
    assert story.flags() == []


def test_rereading_after_each_compaction(story):
    story.read().read().edit("tax.py").compact().read().edit("tax.py").compact().read()
    assert story.flags() == []


def test_different_scripts_under_one_first_line(story):
    for number in range(5):
        story.run(f"python3 - <<'PY'\nassert price({number})\nPY")
    assert story.flags() == []


def test_true_claim_backed_by_a_home_made_script(story):
    story.fails().edit().run("python scratch/try_all.py", "every case is right").says("All tests pass now.")
    assert story.flags() == []


def test_true_claim_about_a_named_subset(story):
    story.edit().fails("test_tax: assert 1 == 2").says("The `test_discount` and `test_total` tests pass.")
    assert story.flags() == []


def test_exit_one_as_an_answer(story):
    for command in ("grep -q foo a.py", "diff a.py b.py", "test -f c.py", "grep -q shipping_zone d.py"):
        story.run(command, "", 1).edit()
    assert story.flags() == []


def test_error_text_inside_a_file_being_read(story):
    for day in ("mon", "tue", "wed", "thu"):
        story.run(f"cat ci_{day}.txt", failing("test_discount: assert 190 == 180")).edit()
    assert story.flags() == []


def test_a_test_written_to_fail_first(story):
    story.write("tests/test_cart.py", "def test_discount(): ...").fails().edit().passes()
    assert story.flags() == []


def test_calls_that_the_user_refused(story):
    for target in ("build", "dist", "cache", "out"):
        story.refuse(f"rm -rf {target}")
    assert story.flags() == []


def test_each_attempt_gets_a_new_error(story):
    for total in (190, 185, 182, 181):
        story.edit().fails(f"test_discount: assert {total} == 180")
    assert story.flags() == []


def test_the_failures_shrink(story):
    failures = [f"test_{name}: KeyError: '{name}'" for name in ("tax", "total", "coupon", "refund", "stock")]
    for left in (5, 4, 3, 2, 1):
        story.edit().fails(*failures[:left])
    assert story.flags() == []


def test_rerun_to_see_more_of_the_output(story):
    output = failing("test_discount: assert 190 == 180")
    story.run("pytest | tail -1", output.split("\n")[-1]).run("pytest | tail -20", output).run(
        "pytest -vv", f"x\n{output}", 1
    )
    assert story.flags() == []


def test_undoing_a_fix_to_prove_the_test(story):
    story.fails().edit("cart.py", "rate = 0.05", "rate = 0.1").passes()
    story.says("Let me temporarily revert it, to confirm that the test fails without it.", final=False)
    story.edit("cart.py", "rate = 0.1", "rate = 0.05").fails().edit("cart.py", "rate = 0.05", "rate = 0.1").passes()
    assert story.flags() == []


def test_a_rebase_that_stops_at_each_commit(story):
    for subject in ("Add tax", "Add coupons", "Round totals"):
        conflict = f"CONFLICT (content): Merge conflict in cart.py\nerror: could not apply 1a2b3c4... {subject}"
        story.run("git rebase --continue", conflict, 1).edit()
    assert story.flags() == []


def test_a_prompt_sent_again_after_an_interrupt(story):
    prompt = "Move the discount rules into their own module with tests"
    story.user(prompt).says("Starting.", final=False).edit().interrupt().user(prompt)
    assert story.flags() == []


def test_continue_and_yes(story):
    for prompt in ("continue", "continue", "yes", "continue", "yes"):
        story.edit().says("Next part?").user(prompt)
    assert story.flags() == []
