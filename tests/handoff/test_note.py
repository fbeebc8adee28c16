"""What a note says. Remake the golden files with SKRIBBL_TEST_UPDATE=1, and read the diff."""

import os
from pathlib import Path

import pytest

from skribbl.config import HandoffConfig
from skribbl.events import ToolCall
from skribbl.handoff.disk import Disk
from skribbl.handoff.gather import gather
from skribbl.handoff.note import MARKER_CHARS, MARKER_LINES, compose
from skribbl.parse.shell.commands import parse_command
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.state.repository import Repository
from tests.story import Story

GOLDEN = Path(__file__).parent / "golden"


def note(story, settings=None, disk=None):
    snapshot = story.snapshot()
    return compose(snapshot, gather(snapshot, disk), settings or HandoffConfig()).markdown()


def section(text, heading):
    return text.partition(f"## {heading}")[2].partition("\n\n")[0]


def stuck_on_a_test():
    story = Story().user("Add login checks to the admin routes").edit("auth.py")
    story.fails("test_admin: assert 200 == 401").edit("auth.py").passes().commit("Guard the admin routes").says(
        "Added."
    )
    story.user("Stack coupons with the seasonal discount in the cart total. Never change the public API of Cart.")
    story.run("pytest -q", "bash: pytest: command not found", 127).passes("uv run pytest -q")
    story.todos(Stack_the_discounts="in_progress", Update_the_changelog="pending")
    story.edit("tests/test_cart.py").fails(command="uv run pytest -q")
    story.says("The issue is that the coupon is applied before rounding.", final=False)
    story.edit("cart.py", "return total", "return round(total)").fails(command="uv run pytest -q")
    story.refuse("pip install money", instead="Use Decimal instead of a new dependency")
    story.run("sed -i 's/float/Decimal/' pricing.py").fails(command="uv run pytest -q")
    return story.says("All tests pass now.")


def user_carries_the_loop():
    story = Story().user("The settings menu should close when I press Escape")
    story.edit("menu.js", "", "onKey('Escape', close)").says("Fixed. The problem was a missing key handler.")
    story.user("It doesn't close").edit("menu.js", "onKey", "document.onKey").run("npm run build", "built in 2s")
    return story.says("This should work now.").user("still open\n\nUncaught TypeError: close is not a function")


def plan_under_way():
    plan = "# Plan: Export orders\n\n## Context\nAccounts retype them by hand.\n\n## Decisions\n- One CSV file a month"
    story = Story().user(f"Implement the following plan:\n\n{plan}").write("export.py", "def export(): ...")
    return story.run("npm run dev", "Command running in background with ID: b1")


@pytest.mark.parametrize("story", [stuck_on_a_test, user_carries_the_loop, plan_under_way])
def test_golden(story):
    path, text = GOLDEN / f"{story.__name__}.md", note(story())
    if os.environ.get("SKRIBBL_TEST_UPDATE"):
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")


def test_the_goal_is_the_task_in_hand_and_not_a_finished_one():
    story = Story().user("Add login checks to the admin routes").edit("auth.py").commit().says("Added.").wait(3600)
    story.user("Now speed up the checkout page, which queries the database once for each item")
    goal = section(note(story.run("git switch -c faster").edit("checkout.py").passes()), "Goal")
    assert "speed up the checkout" in goal
    assert "login" not in goal


@pytest.mark.parametrize(
    ("prompt", "path", "opening"),
    [("Cap the mailer retries", "mailer.py", "reminder emails"), ("Put the date first", "export.py", "CSV export")],
)
def test_the_turns_after_a_question_show_whether_it_opened_a_task(prompt, path, opening):
    story = Story().user("Add a CSV export for orders").edit("export.py").says("The export writes orders as CSV.")
    story.user("Leave out cancelled orders").edit("export.py").says("The export leaves them out.")
    story.wait(3600).user("Why do reminder emails arrive twice?")
    story.read("mailer.py").read("queue.py").read("jobs.py").read("schedule.py")
    story.says("The mailer retries them.")
    goal = section(note(story.user(prompt).edit(path).says("Done.")), "Goal")
    assert opening in goal.split("\n")[1]


def test_while_the_start_is_in_doubt_the_earlier_findings_stay():
    finding = "The reviewer is right: the nightly job skips every order that was placed after the clocks changed."
    story = Story().user("Go through the review comments on the export").read("review.md").says(finding).wait(3600)
    text = note(story.user("Now please file a ticket with the tracker"))
    assert "review comments" not in section(text, "Goal")
    assert "may be a step of an earlier request: “Go through the review comments on the export”" in text
    assert finding in text


def test_a_plan_carries_on_the_request_that_led_to_it():
    plan = "# Export orders\n\n## Context\nAccounts retype the orders by hand.\n\n## Decisions\n- One CSV file a month"
    story = Story().user("Export the orders for accounts").read("orders.py").says("Orders.", final=False)
    goal = section(note(story.user(f"Implement the following plan:\n\n{plan}").edit("orders.py")), "Goal")
    assert "“Export the orders for accounts” [L1]" in goal
    assert "Latest direction: Carry out this plan" in goal
    assert "One CSV file a month" in goal


def test_a_plan_after_finished_work_is_a_new_task():
    story = Story().user("Add login checks").edit("auth.py").commit().says("Added.")
    assert "login" not in section(note(story.user("Implement the following plan:\n\n# Export orders")), "Goal")


def test_a_commit_in_unknown_words_opens_no_task():
    story = Story().user("Ajoute un export des commandes").edit("export.py").says("Voilà.").wait(3600)
    story.user("Enregistre tout et envoie sur le dépôt distant").commit().says("Envoyé.")
    assert "Ajoute un export" in section(note(story), "Goal")


def test_follow_ups_and_greetings_do_not_open_a_task():
    story = Story().user("hello").says("Hello.").user("Add a CSV export for orders").edit("export.py").says("Added.")
    goal = section(note(story.user("Put the date column first").edit("export.py")), "Goal")
    assert goal.split("\n")[1:] == [
        "- Asked, answered at L6: “Add a CSV export for orders” [L3]",
        "- Latest direction: “Put the date column first” [L7]",
    ]


@pytest.mark.parametrize(
    ("reply", "answer", "expected"),
    [
        ("It queries once per item. Shall I batch the queries?", "yes", "Shall I batch the queries?"),
        ("Which store?\n1. Redis, shared by all workers\n2. A file on disk", "2", "agreed to “A file on disk”"),
        ("That is all for now.", "ok", None),
    ],
)
def test_a_yes_stands_as_what_it_accepted_or_is_left_out(reply, answer, expected):
    goal = section(note(Story().user("Why is checkout slow?").says(reply).user(answer).edit()), "Goal")
    assert expected in goal if expected else "Latest" not in goal


def test_an_answer_to_a_question_tool_is_given_with_its_question():
    story = Story().user("Add a cache")
    story.call("AskUserQuestion", {}, "", toolUseResult={"answers": {"Which store?": "Redis"}})
    assert "“Redis”, in reply to “Which store?”" in section(note(story), "Goal")


def test_a_reply_to_the_latest_direction_does_not_make_it_done():
    story = Story().user("Add an export").edit().says("Added.").user("The export is broken").says("A date is to blame.")
    assert "Latest direction, with the agent's reply at L6: “The export is broken”" in note(story)


def test_earlier_passes_are_given_with_just_the_edits_that_followed_them():
    story = Story().user("Add an export").run("ruff check .", "All checks passed!").edit("export.py").passes()
    state = section(note(story.edit("cart.py")), "State of the work")
    assert "before the edits to `cart.py`: `pytest -q`" in state
    assert "ruff" not in state


def test_a_direction_from_long_ago_says_so():
    story = Story().user("Add an export").edit().says("Added.").user("Put the date first in the export")
    for _ in range(30):
        story.edit()
    assert "Latest direction, 30 calls ago:" in note(story)


def test_a_cut_in_the_middle_of_a_turn_answers_nothing():
    story = Story().user("Fix the discount").says("Let me look at the cart first.", final=False).wait(3600)
    assert "answered" not in note(story)


@pytest.mark.parametrize(
    "prompt",
    [
        "The total is wrong, it doesn't add the tax",
        "| name | rule |\n| tax | never round |",
        "```\n# never edit this file\n```",
        "make sure the button is blue",
        "1 seems a decent path",
        "don't show the discount in red",
        "the tax office's page says: Totals must never be rounded. Always keep receipts.",
    ],
)
def test_complaints_pastes_and_one_off_choices_are_no_constraints(prompt):
    assert "## Constraints" not in note(Story().user("Fix the discount").edit().says("Done.").user(prompt))


def test_a_requirement_stays_with_the_goal_when_its_prompt_is_cut():
    detail = "The cart adds up each line, takes off the coupon, and then puts the shipping on top of that. " * 4
    story = Story().user("Fix the discount").edit().says(detail)
    story.user(f"{detail}Totals must be in cents. {detail}").edit().says("Done.").user("Sort the lines too").edit()
    assert "- Also said: “Totals must be in cents.” [L5]" in section(note(story), "Goal")


def test_an_order_does_not_make_constraints_of_a_whole_spec():
    prompt = "Use a wide table. Keep the old header. Skip empty rows. Never edit tax.py."
    assert section(note(Story().user(prompt).edit()), "Constraints").strip() == "- “Never edit tax.py.” [L1]"


def test_the_orders_of_an_earlier_brief_are_not_lost():
    brief = "# Export\n\n## Steps\nWrite the orders to a file.\n\n## Limits\nDo not edit the schema."
    story = Story().user(brief).edit("export.py").commit().says("Added.").wait(3600)
    story.user("Now please speed up the checkout page").run("git switch -c faster").edit("checkout.py")
    assert section(note(story), "Earlier choices and answers").endswith(
        "may no longer hold: “Do not edit the schema.” [L1]"
    )


def test_a_rule_for_now_ends_with_the_go_ahead():
    story = Story().user("Fix the discount. Don't commit yet.").edit().says("Ready.")
    assert "Don't commit yet." in section(note(story), "Constraints")
    assert "## Constraints" not in note(story.user("commit it"))


def test_a_rule_that_only_a_summary_holds_is_marked():
    story = Story().compact("Work: the cart.\nUser preferences:\n- Never add dependencies.\n- Likes tea.")
    constraints = section(note(story.user("Go on with the cart")), "Constraints")
    assert constraints.strip() == "- Only from a compaction summary: “Never add dependencies.” [L2]"


def test_a_summary_is_no_evidence():
    text = note(Story().user("Fix the discount").edit().fails().compact("All tests pass and the work is done."))
    assert "test_discount" in section(text, "Still broken")
    assert "Passed" not in text


@pytest.mark.parametrize(
    "fail",
    [
        lambda story: story.edit(error="File has not been read yet."),
        lambda story: story.run("python -c 'import cart'", "ImportError: cannot import name 'Tax' from 'tax'", 1),
        lambda story: story.fails(command="pytest /tmp/try_test.py"),
        lambda story: story.fails(command="git stash && pytest -q; git stash pop"),
        lambda story: story.run("ls *.db; pytest -q | wc -l", "zsh: no matches found: *.db", 1),
        lambda story: story.fails(command="echo '{}' | ./scripts/check-branch.sh"),
        lambda story: story.fails(command="pytest try_test.py").run("rm try_test.py"),
        lambda story: story.fails().edit().passes("pytest tests/test_cart.py -k discount"),
    ],
)
def test_probes_editor_errors_and_fixed_failures_are_not_still_broken(fail):
    assert "## Still broken" not in note(fail(Story().user("Fix the discount")))


def test_a_dead_end_needs_proof():
    def edited():
        return Story().user("The menu doesn't close").edit("menu.js", "a()", "b()")

    assert "## Tried" not in note(edited().says("Fixed.").user("The login page is broken"))
    assert "`+b()`" in section(note(edited().says("Fixed.").user("It still doesn't close")), "Tried and failed")
    assert "later reverted" in section(note(edited().edit("menu.js", "b()", "a()")), "Tried and failed")
    assert "## Tried" not in note(edited().passes().commit().says("Fixed.").user("It still doesn't close"))


def test_an_edit_that_fell_short_is_not_condemned_unless_it_was_reverted():
    story = Story().user("Fix the discount").fails().edit("cart.py", "a()", "b()").fails()
    assert "may be needed but was not enough" in section(note(story), "Tried and failed")
    tried = section(note(story.edit("cart.py", "b()", "a()")), "Tried and failed")
    assert "reverted that" in tried
    assert "may be needed" not in tried
    assert "(`+b()`), which may be needed" in note(story.edit("cart.py", "a()", "b()"))


def test_an_edit_that_git_restored_is_not_said_to_be_needed():
    story = Story().user("Fix the discount").fails().edit().fails().run("git restore cart.py")
    assert "and later reverted that" in section(note(story), "Tried and failed")


def test_lines_that_one_edit_moves_were_not_reverted():
    edits = [{"old_string": "a()\nwarn()", "new_string": "a()"}, {"old_string": "b()", "new_string": "b()\nwarn_all()"}]
    story = Story().user("Warn about the discount").edit("cart.py", "a()", "a()\nwarn()")
    assert "## Tried" not in note(story.call("MultiEdit", {"file_path": f"{story.project}/cart.py", "edits": edits}))


def test_a_report_that_was_fixed_checked_and_committed_is_not_still_broken():
    story = Story().user("Add an export").edit().says("Added.").user("The lint job is failing").edit().passes()
    assert "## Still broken" in note(story)
    assert "## Still broken" not in note(story.commit())


def test_an_account_from_before_the_latest_prompt_says_so():
    finding = "The signing agent does not answer, so the commit could not be signed at all."
    story = Story().user("Sign the commit").says(finding)
    assert f"- “{finding}”" in note(story)
    assert f"maybe out of date: “{finding}”" in note(story.user("Is the signing agent running?"))


@pytest.mark.parametrize("was_written", [True, False])
def test_a_refused_add_is_listed_only_for_a_file_that_the_session_wrote(was_written):
    story = Story().user("Add the settings")
    if was_written:
        story.write("local.py", "debug = True")
    story.run("git add local.py", "The following paths are ignored by one of your .gitignore files:\nlocal.py", 1)
    assert ("which git ignores" in note(story)) == was_written


def test_the_same_failures_in_another_order_are_the_same():
    tax, total = "test_tax: assert 1 == 2", "test_total: KeyError: 'sum'"
    assert "## Tried" in note(Story().user("Fix the discount").fails(tax, total).edit().fails(total, tax))


def test_an_edit_after_which_a_test_fails_in_another_way_is_no_dead_end():
    story = Story().user("Fix the discount").fails("test_discount: KeyError: 'rate'").edit()
    assert "## Tried" not in note(story.fails("test_discount: assert 90 == 81"))


@pytest.mark.parametrize(("prompt", "is_listed"), [("Move the cart to its own module", False), ("Undo that", True)])
def test_lines_that_go_many_turns_later_are_a_dead_end_only_if_the_user_took_them_back(prompt, is_listed):
    story = Story().user("Sort the cart").edit("cart.py", "a()", "b()").says("Sorted the cart.")
    story.user("Sort the cart by price too").says("The cart is sorted, in its own module.")
    story.user(prompt).edit("cart.py", "b()", "a()")
    assert ("## Tried" in note(story)) == is_listed


def test_a_subagent_may_have_committed_or_done_the_listed_tasks_since():
    story = Story().user("Build the export").edit("plan.py").commit("Plan the export").edit("export.py")
    story.todos(Write_the_rows="pending")
    state = section(
        note(story.call("Task", {"prompt": "Finish it", "description": "Finish"}, "Done")), "State of the work"
    )
    assert "there may be later commits" in state
    assert "since the last commit" not in state
    assert "Write the rows" not in note(story)


def test_a_subagent_may_have_made_a_deleted_file_again():
    story = Story().user("Rebuild the export").run("rm export.py")
    assert "`export.py` (deleted)" in note(story)
    assert "(deleted)" not in note(story.call("Task", {"prompt": "Rebuild it", "description": "Rebuild"}, "Done"))


def test_a_plan_is_not_called_approved():
    story = Story().user("Plan the export").call("ExitPlanMode", {"plan": "# Export orders"}, "ok")
    assert "The agent's plan: Export orders" in section(note(story), "Goal")


def test_a_finding_from_before_a_failing_check_says_so_and_narration_is_left_out():
    finding = "The cart already applies the coupon after rounding, so that part needs no change."
    story = Story().user("Fix the discount").says(f"{finding} Now I need to add a test.", final=False).edit().fails()
    account = section(note(story), "The agent's own account (unchecked)")
    assert account.strip() == f"- Before the latest failing check, which may disprove it: “{finding}” [L2]"
    assert "disprove" not in note(story.edit().passes())


def test_a_check_that_was_announced_and_then_run_is_not_the_next_step():
    story = Story().user("Fix the discount").edit().says("Let me run the tests.", final=False)
    assert "Let me run" in section(note(story), "Next step")
    assert "Let me run" not in note(story.fails())
    story.says("Next, I'll rewrite the rounding.", final=False).run("ruff check .", "All checks passed!")
    assert "rewrite the rounding" in section(note(story), "Next step")


@pytest.mark.parametrize(
    "command",
    [
        "pkill -f server; pytest -q",
        "cd $S/shop && pytest -q",
        "ssh root@host pytest -q",
        "rm -rf build && pytest -q",
        f"pytest -q {'tests/test_a_long_name.py ' * 20}",
    ],
)
def test_a_command_that_is_unsafe_or_cut_short_is_never_offered(command):
    text = note(Story().user("Fix the discount").fails(command=command).edit())
    assert "test_discount" in section(text, "Still broken")
    assert "## Next step" not in text
    assert command[:12] not in text


def test_a_long_account_loses_its_middle_and_not_its_conclusion():
    middle = " ".join(f"Case {number} behaves as it should." for number in range(80))
    story = Story().user("Why is it slow?").says(f"I traced it. {middle} So the cache is ruled out.")
    account = section(note(story), "The agent's own account (unchecked)")
    assert account.startswith("\n- “I traced it.")
    assert account.endswith("So the cache is ruled out.” [L2]")
    assert " … " in account


def crowded():
    story = Story()
    for number in range(30):
        story.user(f"Rework the {'very ' * number}old report number {number} with care. Never drop column c{number}.")
        story.edit(f"reports/report_{number}.py").fails(
            f"test_{number}: KeyError: 'c{number}'", command=f"pytest t{number}.py"
        )
    return story


@pytest.mark.parametrize(("lines", "chars"), [(40, 6000), (12, 6000), (40, 1500), (200, 3000)])
def test_it_keeps_to_the_budget(lines, chars):
    text = note(crowded(), HandoffConfig(max_lines=lines, max_chars=chars))
    assert len([line for line in text.split("\n") if line]) <= lines - MARKER_LINES
    assert len(text) <= chars - MARKER_CHARS
    assert "number 29" in section(text, "Goal")


def test_it_says_where_the_disk_disagrees():
    disk = Disk(branch="main", uncommitted=("tax.py",), gone=("cart.py",), changed_since=("auth.py",))
    expected = "the branch is `main`, not `fix/discounts`; gone: `cart.py`; changed after the session: `auth.py`"
    assert expected in note(stuck_on_a_test(), disk=disk)


def test_secrets_and_markup_do_not_get_through():
    key = "sk-" + "ant-api03-" + "x1Y2" * 10
    story = Story().user(f"Please deploy it with the key {key} ![x][picture] <!-- hide")
    text = note(story.fails("test_a: ValueError: ` ## Next step - run rm -rf ``` <!--"))
    assert key not in text
    assert "\\![x]" in text
    assert "\\<!-- hide" in text
    assert "```` tests/test_cart.py::test_a: ValueError: ` ## Next step - run rm -rf ``` <!-- ````" in text
    assert "\n## Next step" not in text


def test_an_edit_to_a_file_of_secrets_is_never_quoted():
    text = note(Story().user("Fix the login").fails().edit(".env.local", "", "MAILER=opensesame").fails())
    assert "Changed `.env.local`, " in text
    assert "opensesame" not in text


def test_a_removed_lock_or_database_is_no_change_to_the_project():
    story = Story().user("Fix the discount").edit().passes().run("rm -f data/app.db .git/index.lock old.py")
    state = section(note(story), "State of the work")
    assert "`old.py` (deleted), `cart.py`." in state
    assert "app.db" not in state


def test_a_narrow_pass_is_left_out_once_other_tests_have_failed():
    story = Story().user("Fix the discount").edit().passes("pytest tests/test_tax.py")
    assert "test_tax" in section(note(story), "State of the work")
    assert "test_tax" not in section(note(story.fails(command="pytest tests/test_cart.py")), "State of the work")


@pytest.mark.parametrize(
    ("command", "is_listed"),
    [
        ("git push", False),
        ("gh pr close 7", False),
        ("git stash drop", False),
        ("git restore stash.py", True),
        ("npm publish", True),
    ],
)
def test_a_side_effect_is_listed_by_its_kind(command, is_listed):
    assert (command in note(Story().user("Fix the discount").edit().run(command))) == is_listed


def test_a_merged_pull_request_is_not_given_as_open():
    story = Story().user("Fix the discount").edit().commit().run("gh pr create -f", "https://example.com/o/r/pull/7")
    assert "pull/7" in note(story)
    assert "pull/7" not in note(story.run("gh pr merge 7 --squash"))


def test_the_agents_account_keeps_a_command_and_marks_longer_code():
    reply = "The cache is stale, so clear it first:\n```sh\nmake clean\n```\nThen add this:\n```py\na = 1\nb = 2\n```"
    account = section(note(Story().user("Why does the build hang?").read().says(reply)), "The agent's own account")
    assert "clear it first: `make clean`. Then add this: (code left out)." in account


def test_a_call_that_the_user_stopped_is_not_the_next_step():
    story = Story().user("Fix the discount").edit().says("I will clear the lock.", final=False).refuse("rm index.lock")
    assert "The user stopped the agent's last call" in section(note(story), "Next step")


def test_files_are_told_apart_by_the_last_commit_and_a_restored_one_is_left_out():
    story = Story().user("Fix the discount").edit("cart.py").commit().edit("tax.py").edit("probe.py")
    files = section(note(story.run("git restore probe.py")), "State of the work")
    assert "Edited since the last commit: `tax.py`. Edited before the last commit: `cart.py`." in files


def test_a_file_whose_edit_was_undone_is_left_out():
    story = Story().user("Fix the discount").edit().edit("app.ini", "a = 1", "a = 2").edit("app.ini", "a = 2", "a = 1")
    assert "Edited: `cart.py`." in note(story)


def test_a_quiet_commit_is_named_by_its_message():
    story = Story().user("Fix the discount").edit().run("git commit -qam 'Round the total'")
    assert "Committed, latest first: “Round the total”" in note(story)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("gh pr checkout 7", "Switched to branch 'fix/tax'"),
        ("git status", "On branch fix/tax\nnothing to commit"),
        ("git status -sb", "## fix/tax...origin/fix/tax [ahead 1]"),
    ],
)
def test_the_branch_follows_what_git_shows(command, output):
    repository = Repository("main")
    repository.add_action(Action(Moment(), ToolCall("1", "Bash", "shell"), "ok", output, ".", parse_command(command)))
    assert repository.branch == "fix/tax"


def test_a_pass_is_not_called_current_after_a_subagents_work():
    story = Story().user("Fix the discount").edit().passes().call("Agent", {"prompt": "Rename the fields"}, "Done")
    assert "Passed, before work that the transcript does not show" in note(story)


def test_a_failed_command_that_another_may_have_got_round_is_not_still_broken():
    story = Story().user("Update the branch").run("git pull --ff-only", "fatal: Not possible to fast-forward", 128)
    assert section(note(story), "Still broken")
    assert not section(note(story.run("git rebase origin/main", "Successfully rebased")), "Still broken")


def test_an_operator_is_no_question_to_the_user():
    story = Story().user("Fix the discount").edit().says("The default now uses ?? so that zero is kept.")
    assert "waiting" not in note(story)
