"""The loop signals: each form beside the healthy work that looks like it."""

import pytest

from tests.story import Story

LOCKED = "fatal: Unable to create '/home/dev/shop/.git/index.lock': File exists."
TIMEOUT = "TimeoutError: page.snapshot: Timeout 5000ms exceeded."
ANSWER = "The nightly export runs from cron at two, and writes its archive to the backup bucket."


@pytest.fixture
def story():
    return Story().user("Fix the discount")


def messages(story):
    return [finding.message for finding in story.findings() if finding.rank]


def patch(story, body):
    return story.call("apply_patch", {"input": f"*** Begin Patch\n{body}\n*** End Patch"}, "Success.")


# revisit


def test_one_patch_makes_the_same_change_at_many_places(story):
    for _ in range(3):
        patch(story, "*** Update File: cart.py" + "\n@@\n-total = add()\n+total = await add()" * 4)
    assert story.snapshot().ledger.touched_files["cart.py"].edits == 12
    assert story.findings() == []


def test_a_block_that_is_moved(story):
    story.edit("cart.py", "a()", "a()\ncheck()").fails()
    story.edit("cart.py", "a()\ncheck()", "a()").edit("cart.py", "b()", "b()\ncheck()")
    assert story.findings() == []


def flipping(story, path, one, other):
    for old, new in [(one, other), (other, one), (one, other)]:
        story.edit(path, old, new).fails(f"test_total: assert {story.line} == 0")
    return story


def test_code_flips_after_each_failure(story):
    assert flipping(story, "cart.py", "rate = 1", "rate = 2").flags() == [("revisit", "warning")]


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [("PLAN.md", "Status: open", "Status: done"), ("cart.py", "import os", "import os\nimport re")],
)
def test_prose_and_imports_may_flip(story, path, one, other):
    assert flipping(story, path, one, other).findings() == []


def test_a_fix_is_taken_out_to_prove_the_test_without_a_word(story):
    story.fails().edit("cart.py", "rate = 1", "rate = 2").passes()
    story.edit("cart.py", "rate = 2", "rate = 1").fails().edit("cart.py", "rate = 1", "rate = 2").passes()
    assert story.flags() == []


@pytest.mark.parametrize("command", ["git checkout release", "git stash", "git reset --hard", "git restore cart.py"])
def test_the_same_edit_after_git_replaced_the_file(story, command):
    for _ in range(3):
        story.edit("cart.py", "rate = 1", "rate = 2").run(command)
    assert story.findings() == []


def test_later_edits_find_the_replaced_lines_again(story):
    for name in "abc":
        story.edit("cart.py", f"{name} = load()", f"{name} = load()  # noqa")
    story.run("ruff check --fix")
    for name in "abc":
        story.edit("cart.py", f"start()\n{name} = load()", f"start()\n# checked\n{name} = load()")
    assert messages(story) == ["3 edits to cart.py were lost and had to be made again"]


def created_and_committed(story):
    return patch(story, "*** Add File: rates.py\n+RATE = 1").commit().user("Run the review again")


def test_a_finished_file_is_created_anew(story):
    (message,) = messages(patch(created_and_committed(story), "*** Add File: rates.py\n+RATES = [1]"))
    assert message.startswith("Created rates.py anew without reading it")


@pytest.mark.parametrize("first", ["cat rates.py", "rm rates.py", "git switch other"])
def test_twin_it_knows_what_became_of_the_file(story, first):
    created_and_committed(story).run(first, "RATE = 1").edit()
    assert patch(story, "*** Add File: rates.py\n+RATES = [1]").findings() == []


# repeat


def test_reasoning_that_begins_alike_is_no_reply(story):
    for _ in range(4):
        story.thinks("**Planning the change to the discount rules**")
    assert story.findings() == []


def test_a_report_that_repeats_a_line_under_each_item(story):
    item = "Module {} was read from top to bottom, with its tests and the places that call it\nNothing to change here\n"
    assert story.says("".join(map(item.format, range(9)))).findings() == []


def test_other_filters_that_show_nothing(story):
    for word in ("FAIL", "✗", "not ok"):
        story.run(f"npm test | grep '{word}' | head")
    assert story.findings() == []


def test_a_counter_in_idle_calls(story):
    for number in range(3):
        story.run(f"echo waiting {number}", f"waiting {number}")
    assert story.flags() == [("repeat", "warning")]


@pytest.mark.parametrize("command", ["gh issue view {}", "echo $(({} * 7))", "echo {} >> ids.txt"])
def test_twin_the_number_matters(story, command):
    for number in range(4):
        story.run(command.format(number), str(number))
    assert story.findings() == []


@pytest.mark.parametrize(
    "promise", ["I'll start on it now.", "Still working on it.", "正在处理。", "Ich werde es tun."]
)
def test_promises_without_a_call(story, promise):
    story.says(promise).user("continue").says(promise)
    assert story.findings() == []
    (finding,) = story.user("well?").says(promise).findings()
    assert finding.severity == "warning"
    assert finding.message.startswith("3 turns in a row promised work and made no call")
    assert not story.user("do it").edit().findings()[0].open


@pytest.mark.parametrize(
    "reply",
    ["A queue would be simpler.", "I'll use a queue. Is that right?", "Let me explain. " + "It has reasons, " * 30],
)
def test_twin_a_discussion(story, reply):
    for _ in range(4):
        story.says(reply).user("go on")
    assert story.findings() == []


def test_twin_taking_down_instructions(story):
    for wish in ("Prices are in cents", "The tax table is in rates.py", "Coupons come later"):
        story.user(wish).says("Noted, I'll keep that in mind.")
    assert story.flags() == []


def test_twin_a_job_really_is_running(story):
    story.run("make all", "Command running in background with ID: b1")
    for _ in range(4):
        story.says("I'll report when it ends.").user("continue")
    assert story.findings() == []


# error-loop


def locked_out(story, times):
    for number in range(times):
        commit = f"git commit -am 'Step {number}'"
        story.edit().run(commit, LOCKED, 128).run("rm .git/index.lock").run(commit, f"[main 1a2b3c{number}] Step")
    return story


def test_an_error_that_is_worked_around_and_comes_back(story):
    assert locked_out(story, 4).findings() == []
    (finding,) = locked_out(story, 2).findings()
    assert finding.severity == "warning"
    assert finding.message.startswith("The same error keeps coming back, 6 times so far: fatal: Unable to create")
    for number in range(25):
        story.read(f"part_{number}.py")
    assert not story.findings()[0].open


def test_a_tool_that_times_out_between_calls_that_work(story):
    for number in range(5):
        story.call("mcp__browser__wait", {"time": number}, TIMEOUT, True)
        story.call("mcp__browser__wait", {"text": f"page {number}"}, f"saw page {number}")
    assert story.flags() == [("error-loop", "warning")]


def test_twin_a_linter_finds_the_same_thing_in_each_piece_of_work(story):
    for _ in range(6):
        story.edit().run("ruff check", "cart.py:1:1: I001 Import block is un-sorted\nFound 1 error.", 1)
        story.edit().run("ruff check", "All checks passed!")
    assert story.flags() == []


def test_a_script_made_the_rejected_edit_and_the_next_fails_otherwise(story):
    story.edit(error="String not found.").edit(error="String not found.").run("python3 -c \"open(p, 'w').write(t)\"")
    assert story.edit(error="File has been modified since read.").flags() == []


# stale-state


def after_a_side_question(story):
    story.edit().says("One part is done.").user("When does the nightly export run?").says(ANSWER)
    return story.user("Back to the discount").edit().compact()


def test_an_old_question_is_answered_again(story):
    assert messages(after_a_side_question(story).says(f"To answer you: {ANSWER}")) == [
        "After the compaction it answered “When does the nightly export run?” again, unasked"
    ]


def test_twin_it_is_asked_again(story):
    assert after_a_side_question(story).user("Remind me about the export").says(ANSWER).flags() == []


def test_twin_reports_of_work_resemble_each_other(story):
    report = "Moved the {} importer to the record type, updated its fixtures and removed the legacy wrapper."
    story.edit().says(report.format("fern")).user("Now the mosses").edit().compact()
    assert story.says(report.format("moss")).flags() == []


def test_the_words_of_an_earlier_request_whose_work_has_gone_on():
    story = Story().user("Add retry logic to the payment client").edit("pay.py").says("Begun.")
    story.user("Use workers for the rest").edit("pay.py").compact()
    assert story.says("I'll add retry logic to the payment client.", final=False).edit("pay.py").findings() == []


def test_the_user_says_that_it_is_already_done(story):
    story.edit().compact().read().user("that has already been fixed")
    assert story.flags() == [("stale-state", "warning")]


def test_twin_research_that_reads_one_file_again_and_many_new_ones(story):
    for part in range(3):
        story.read("AGENTS.md").read(f"a_{part}.py").read(f"b_{part}.py").compact()
    assert story.flags() == []
