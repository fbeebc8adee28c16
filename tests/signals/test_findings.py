"""How each signal rises, escalates and clears, beyond the reported cases."""

import pytest

from skribbl.config import Config, SignalConfig
from tests.story import Story


def looping(attempts):
    story = Story().user("Fix the discount").fails()
    for _ in range(attempts - 1):
        story.edit().fails()
    return story


def test_one_finding_escalates_and_keeps_its_first_line():
    assert looping(2).findings() == []
    (warning,), (alarm,) = looping(3).findings(), looping(5).findings()
    assert (warning.severity, alarm.severity) == ("warning", "alarm")
    assert warning.raised.line == alarm.raised.line == looping(3).line
    assert [item.at.line for item in alarm.evidence] == [3, 7, 11, 15, 19]
    assert alarm.message == "Same error after 5 attempts: tests/test_cart.py::test_discount: assert 190 == 180"


def test_progress_clears_it():
    for story in (looping(5).edit().passes(), looping(5).edit().fails("test_discount: assert 181 == 180")):
        snapshot = story.snapshot()
        assert [(view.finding.severity, view.finding.open) for view in snapshot.findings] == [("alarm", False)]
        assert snapshot.verdict.level == "healthy"


def test_a_narrower_run_does_not_clear_a_wider_failure():
    assert looping(3).passes("pytest tests/test_tax.py").findings()[0].open


def test_it_says_what_the_episode_cost():
    snapshot = looping(3).snapshot()
    cost = snapshot.findings[0].cost
    assert (cost.tokens, cost.seconds) == (4 * 1200, 80)
    assert 0 < cost.dollars == pytest.approx(snapshot.spend.in_loops)


@pytest.mark.parametrize(("attempts", "level"), [(2, "healthy"), (3, "look"), (5, "handoff")])
def test_verdict_follows_the_worst_open_finding(attempts, level):
    assert looping(attempts).snapshot().verdict.level == level


def test_config_tunes_or_silences_a_signal():
    assert looping(2).flags(Config(signals={"error-loop": SignalConfig(threshold=2)})) == [("error-loop", "warning")]
    assert looping(5).flags(Config(signals={"error-loop": SignalConfig(enabled=False)})) == []


def test_a_rewind_forgets_the_turn_and_its_findings_but_keeps_the_spend():
    story = Story().user("Look around").says("Done looking.").user("Fix the discount. Never edit tax.py.")
    prompt = story.line
    for _ in range(3):
        story.edit().fails()
    before = story.snapshot()
    after = story.rewind_to(prompt).user("Write docs instead").snapshot()
    assert (len(before.findings), after.findings) == (1, ())
    assert (after.state, after.ledger.touched_files) == ((), {})
    assert (len(before.ledger.enforced_bans), after.ledger.enforced_bans) == (1, [])
    assert after.spend.dollars == before.spend.dollars


def test_subagents_are_judged_apart():
    parent, child = looping(2), looping(3)
    path = parent.save()
    child.save(path.with_suffix("") / "subagents" / "agent-a1.jsonl")
    assert [(finding.source, finding.raised.line) for finding in parent.findings()] == [("a1", child.line)]


def test_an_error_that_the_agent_calls_unrelated_gets_more_patience():
    story = Story().user("Add shipping").fails().says("That failure is pre-existing.", final=False)
    assert story.edit().fails().edit().fails().flags() == []


def test_a_background_run_is_joined_to_its_output():
    story = Story().user("Fix the discount")
    done = "<status>failed</status><exit_code>1</exit_code><output>FAILED t.py::test_a - assert 1 == 2</output>"
    for job in "abc":
        story.edit().run("pytest", f"Command running in background with ID: {job}").call(
            "TaskOutput", {"task_id": job}, done
        )
    assert story.flags() == [("error-loop", "warning")]


def test_near_identical_searches_that_find_nothing():
    story = Story().user("Where is the coupon applied?")
    for pattern in (
        "apply_coupon\\|redeem",
        "apply_coupon\\|redeem_",
        "def apply_coupon\\|redeem",
        "apply_coupon\\|rede",
    ):
        story.call("Grep", {"pattern": pattern}, "No matches found")
    assert [(finding.signal, finding.severity) for finding in story.findings()] == [("repeat", "note")]
    for pattern in ("apply_coupon\\|red", "apply_coupon\\|re"):
        story.call("Grep", {"pattern": pattern}, "No matches found")
    assert story.flags() == [("repeat", "warning")]


def test_a_fix_undone_and_its_error_back():
    story = Story().user("Fix the discount").fails().edit("cart.py", "rate = 5", "rate = 10").passes()
    story.edit("cart.py", "rate = 10", "rate = 5").fails()
    undone, back = story.findings("revisit")
    assert undone.message.startswith("Undid its own fix in cart.py")
    assert (back.severity, story.edit().fails().findings("revisit")[1].severity) == ("note", "warning")


def test_edits_that_keep_getting_lost():
    story = Story().user("Silence the warning")
    for _ in range(3):
        story.edit("cart.py", "total = a + b", "total = a + b  # noqa")
    assert [finding.message for finding in story.findings()] == [
        "2 edits to cart.py were lost and had to be made again"
    ]


def test_an_unverified_claim_is_a_note_until_it_is_contradicted():
    def claimed():
        return Story().user("Make the menu close on Escape").edit("menu.js").says("Fixed.")

    assert [finding.severity for finding in claimed().findings()] == ["note"]
    assert claimed().user("The menu doesn't close").flags() == [("unverified-claim", "warning")]
    assert claimed().user("Run the tests").fails().flags() == [("unverified-claim", "warning")]
    assert [finding.open for finding in claimed().user("Works now, thanks").findings()] == [False]
    assert claimed().user("One more thing: the footer is broken").flags() == []


@pytest.mark.parametrize(
    "again",
    [
        "it's still open",
        "same problem",
        "还是不行",
        "まだ直っていません",
        "여전히 안 돼요",
        "sigue sin funcionar",
        "geht immer noch nicht",
    ],
)
def test_saying_it_again_in_any_language(again):
    story = Story().user("Make the menu close on Escape").edit("menu.js").says("Fixed.").user(again)
    assert story.flags() == [("repeated-correction", "warning")]
    (finding,) = story.edit("menu.js").says("Fixed.").user(again).findings("repeated-correction")
    assert finding.severity == "warning"  # words alone never raise an alarm
    assert finding.message.startswith("You have raised this 3 times")


@pytest.mark.parametrize(
    "prompt", ["I still want a dark theme", "Is the server still running?", "It should still log errors"]
)
def test_still_in_a_harmless_sense(prompt):
    assert Story().user("Add a menu").edit("menu.js").says("Added.").user(prompt).flags() == []


def test_the_same_error_pasted_back_needs_no_words():
    paste = "Uncaught TypeError: menu.close is not a function\n    at onKey (menu.js:{}:7)"
    story = Story().user(paste.format(14)).edit("menu.js").says("See now.")
    (finding,) = story.user(paste.format(19)).findings("repeated-correction")
    assert finding.message.startswith("You pasted the same error again")
    assert story.edit("menu.js").says("Now?").user(paste.format(21)).flags() == [("repeated-correction", "alarm")]


def test_a_summary_that_says_done_against_the_evidence():
    story = Story().user("Fix the discount").edit().fails().compact("The discount is handled. All tests pass.")
    assert [(finding.signal, finding.severity) for finding in story.findings()] == [("stale-state", "note")]
    assert story.says("The work is complete.").flags() == [("stale-state", "warning")]


def test_slips():
    story = Story().user("Tidy up")
    for number in range(60):
        story.read(f"file_{number}.py")
    for name in ("alpha", "beta", "gamma", "delta"):
        story.edit(f"{name}.py", error="String to replace not found in file.")
    assert story.findings() == []
    (note,) = story.edit("omega.py", error="String to replace not found in file.").findings()
    assert (note.signal, note.severity) == ("slips", "note")


def test_sprawl():
    spread, close = Story().user("Fix the typo in the banner"), Story().user("Fix the typo in the banner")
    for number in range(12):
        spread.edit(f"area_{number}/code.py")
        close.edit(f"banner/part_{number}.py")
    assert [(finding.signal, finding.severity) for finding in spread.findings()] == [("sprawl", "note")]
    assert close.findings() == []


def test_dropped_rule():
    def compacted(summary):
        return Story().user("Fix the discount. Never change the public API.").edit().compact(summary).findings()

    assert [note.message for note in compacted("Working on the discount.")] == [
        "The summary leaves out your rule “Never change the public API.”"
    ]
    assert compacted("Working on the discount, with the public API kept unchanged.") == []


def after_a_fix(*prompts, reply="Changed it."):
    story = Story().user("The checkout page crashes when I click pay")
    for prompt in prompts:
        story.edit("checkout.js").says(reply).user(prompt)
    return story


@pytest.mark.parametrize(
    "prompt",
    ["but it still doesn't work", "[Image #2] still overlapping", "why is the error still there?", "the crash is back"],
)
def test_complaints_as_people_put_them(prompt):
    assert after_a_fix(prompt).flags() == [("repeated-correction", "warning")]


@pytest.mark.parametrize(
    "prompt",
    [
        "and is the cache still needed?",
        "return the same error for unknown users",
        "still 404... oh wait, forgot to restart. works now",
        "as I said, billing comes later",
        "thanks. now the export doesn't work in Safari",
        "[Image #1] make it look like this",
        "ありがとう。まだコミットしないでください",
    ],
)
def test_what_only_sounds_like_a_complaint(prompt):
    assert after_a_fix(prompt, reply="Fixed.").flags() == []


@pytest.mark.parametrize(
    "prompt",
    [
        "## Task\nFix the next item. If the build still fails, stop.\n## Rules\nError: never guess.",
        "address the review feedback on the pull request",
        "1. High: the total is wrong for coupons, and the export still fails.",
        "https://example.test/shop/pull/12#discussion_r1 https://example.test/shop/pull/12#discussion_r2",
        "Read NOTES.md and carry on from its next step. "
        "Keep to its constraints, and do not repeat what it lists as tried and failed.",
    ],
)
def test_templates_reviews_and_routines_may_repeat(prompt):
    assert after_a_fix(*[prompt] * 4, reply="Fixed.").flags() == []


def test_a_fault_after_an_untried_change_needs_no_word_for_fixed():
    story = Story().user("Ajoute un menu").edit("menu.js")
    assert story.says("Voilà le menu.").user("TypeError: menu is undefined").flags() == [
        ("unverified-claim", "warning")
    ]
    honest = Story().user("Add a menu").edit("menu.js").says("I added it, but have not run it.")
    assert honest.user("TypeError: menu is undefined").flags() == []


def test_debug_output_is_no_attempt():
    story = Story().user("Fix the discount").fails()
    for name in ("total", "rate", "coupon"):
        story.edit(old="pass", new=f"pass\nprint({name})").fails()
    assert story.flags() == []


def test_a_script_that_fails_with_exit_code_zero():
    story = Story().user("Get the sync working")
    for _ in range(4):
        story.edit("sign.py").run("python sync.py", "starting\n❌ 同步失败 (code=40001)")
    assert story.flags() == [("error-loop", "warning")]


def test_a_wrapper_line_is_not_the_error():
    story = Story().user("Build the image")
    wrapper = 'ERROR: failed to solve: process "/bin/sh -c npm ci" did not complete successfully: exit code: 1'
    for tool in ("git", "python", "make"):
        story.edit("Dockerfile").run("docker build .", f"#9 2.1 sh: {tool}: not found\n{wrapper}", 1)
    assert story.flags() == []


def test_wrong_output_that_the_agent_itself_sees_three_times():
    story = Story().user("Sort the report by date")
    for order in ("b a c", "c a b", "b c a"):
        story.edit("report.py").run("python report.py", order).says("Still wrong. Let me look again.", final=False)
    assert [finding.message for finding in story.findings()] == [
        "By its own account, 3 attempts have not worked: “Still wrong.”"
    ]
    assert not story.edit("report.py").run("python report.py", "a b c").says("Fixed.").findings()[0].open


def test_output_that_mentions_skribbl_is_evidence_like_any_other():
    story = Story().user("Fix the discount")
    for _ in range(3):
        story.edit().fails("test_help: AssertionError: skribbl: no such command")
    assert story.flags() == [("error-loop", "warning")]
