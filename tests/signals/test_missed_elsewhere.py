"""Loops that a rule of "the same call three times in a row" cannot see."""

from tests.story import Story


def signals(story):
    return {signal for signal, _ in story.flags()}


def test_scripts_vary_and_the_failure_does_not():
    story = Story().user("Plot the sales")
    missing = "Traceback (most recent call last):\nFileNotFoundError: [Errno 2] No such file or directory: 'sales.csv'"
    for width in range(3):
        story.run(f"python3 - <<'PY'\nplot(open('sales.csv'), {width})\nPY", missing, 1)
    assert signals(story) == {"error-loop"}


def test_durations_and_process_ids_change_the_output():
    story = Story().user("Is the worker up?")
    for run in range(5):
        story.run("./worker --probe", f"2026-03-02T14:0{run}:11Z worker pid {4100 + run} idle, took {run}.{run}4s")
    assert signals(story) == {"repeat"}


def test_compaction_does_not_reset_the_count():
    story = Story().user("Fix the discount").fails().edit().fails().compact().edit().fails()
    assert signals(story) == {"error-loop"}


def test_repeats_split_by_text_and_reasoning():
    story = Story().user("Where is the tax rate set?")
    for remark in ("Searching.", "One more look.", "Checking.", "Again.", "Once more."):
        story.says(remark, final=False).thinks("Hmm.").run("grep -rn TAX_RATE src", "src/tax.py:3:TAX_RATE = 0.2")
    assert signals(story) == {"repeat"}


def test_a_cycle_of_two_calls():
    story = Story().user("Why is the page slow?")
    severities = []
    for _ in range(5):
        story.run("git log -3", "1a2b3c4 Tune the cache").run("ls src", "cart.py")
        severities.append([finding.severity for finding in story.findings("repeat")])
    assert severities == [[], [], ["note"], ["note"], ["warning"]]


def test_add_a_line_test_remove_it_test():
    story = Story().user("Fix the start-up")
    for old, new in [("a()", "a()\nb()"), ("a()\nb()", "a()")] * 2:
        story.edit("app.py", old, new).fails()
    assert "revisit" in signals(story)


def test_paging_a_file_and_starting_over_at_shifted_offsets():
    story = Story().user("Find the bug in the ledger")
    for shift in (1, 7, 13):
        for page in range(3):
            story.read("ledger.py", offset=shift + page * 100, limit=100, output=f"line {shift} {page}\n" * 100)
    assert signals(story) == {"revisit"}


def test_compact_reread_refill_compact():
    story = Story().user("Port the parser")
    for _ in range(3):
        story.read("parser.py").read("lexer.py").compact()
    assert story.flags() == [("stale-state", "alarm")]


def test_the_same_reply_again_and_again():
    story = Story().user("Fix the discount")
    for _ in range(3):
        story.says("I will now apply the fix to the discount code.", final=False)
    assert signals(story) == {"repeat"}


def test_a_loop_inside_the_reasoning():
    assert signals(Story().user("Fix the discount").thinks("Wait, let me check the total again. " * 12)) == {"repeat"}


def test_a_poll_that_never_ends():
    story = Story().user("Run the import")
    for poll in range(1, 41):
        story.wait(60).run("sleep 60; tail -1 import.log", "waiting for lock")
        if poll == 15:
            assert [(finding.signal, finding.severity) for finding in story.findings()] == [("repeat", "note")]
    assert story.flags() == [("repeat", "warning")]


def test_a_finished_edit_made_again_after_compaction():
    story = Story().user("Round the totals").edit("cart.py", "total", "round(total)").passes().compact()
    assert signals(story.edit("cart.py", "total", "round(total)", error="String not found.")) == {"stale-state"}
