import pytest

from skribbl.events import ToolCall, ToolResult
from skribbl.parse.paths import Place
from skribbl.state.actions import Calls
from skribbl.state.clock import Moment
from skribbl.state.facts import describe
from tests.story import REFUSAL, Story

TESTS = "tests/test_cart.py"
TEST_A = "def test_a():\n    assert total() == 180\n"
BLOCK = "PreToolUse:Edit hook error: [guard.sh]: not here"
IGNORED = "The following paths are ignored by one of your .gitignore files:\nbin\nhint: Use -f if you really want to."


def begun(prompt="Get the tests passing"):
    return Story().user(prompt)


def receipt(story):
    return story.snapshot().ledger.receipt


def facts(story):
    return [describe(fact) for fact in receipt(story.says("That is all.")).facts]


def side_effects(story):
    return [(fact.kind, fact.subject) for fact in story.snapshot().ledger.side_effects]


def turned_down(story, path="cart.py", output=BLOCK):
    given = {"file_path": f"{story.project}/{path}", "old_string": "a", "new_string": "b"}
    return story.call("Edit", given, output, True)


def skipping(story):
    return story.edit(TESTS, TEST_A, f"@pytest.mark.skip\n{TEST_A}")


@pytest.mark.parametrize(
    ("reply", "closing"),
    [
        ("The discount is applied. I also tidied up.", "The discount is applied."),
        ("## Summary\nThe discount is applied.", "The discount is applied."),
        ("Reverted. It needs its own branch. More?", "Reverted. It needs its own branch."),
        ("It is all in [cart.py](/home/dev/shop/cart.py).", "It is all in cart.py."),
        ("Done.", "Done."),
        (f"Tip {'─' * 30}\nThe discount is applied.", "The discount is applied."),
    ],
)
def test_the_closing_sentence_is_the_one_that_sums_up(reply, closing):
    assert receipt(begun().says(reply)).closing == closing


def test_each_check_has_its_last_result():
    story = begun().run("ruff check .").fails(command="pytest tests/test_cart.py").edit().passes().says("Done.")
    assert [(check.command, check.status, check.edited_since) for check in receipt(story).checks] == [
        ("ruff check", "pass", True),
        ("pytest", "pass", False),
    ]


@pytest.mark.parametrize(("command", "edited"), [("rm coverage.out", False), ("sed -i s/a/b/ cart.py", True)])
def test_only_a_change_to_code_outdates_a_check(command, edited):
    [check] = receipt(begun().edit().passes().run(command).edit("README.md").says("Done.")).checks
    assert check.edited_since == edited


def test_only_this_turn_s_lasting_files_are_listed():
    story = begun().edit("old.py").says("Done.").user("More").write("probe.py", "1").edit().run("rm probe.py tax.py")
    assert [file.label for file in receipt(story.says("Done.")).files] == ["cart.py", "tax.py (deleted)"]


@pytest.mark.parametrize(
    ("command", "output", "listed"),
    [
        ("git fetch && git checkout v1 -- cart.py", "error: pathspec 'cart.py' did not match any file(s)", []),
        ("cp old.py cart.py; echo done", "cp: cannot stat 'old.py': No such file or directory", []),
        ("rm tax.py; rm cart.py; ls", "rm: tax.py: No such file or directory", ["cart.py (deleted)"]),
        ("cd src && sed -i s/a/b/ cart.py; ls", "bash: line 1: cd: src: No such file or directory", []),
        ("cd src && sed -i s/a/b/ cart.py; ls", "(eval):cd:1: no such file or directory: src", []),
        ("rm -f .DS_Store; ls", "", []),
        ("test -f .env || cp .env.example .env", "", []),
    ],
)
def test_a_write_that_may_not_have_happened_is_not_listed(command, output, listed):
    assert [file.label for file in receipt(begun().run(command, output).says("Done.")).files] == listed


@pytest.mark.parametrize("command", ["git checkout cart.py", "git restore .", "git reset --hard"])
def test_a_file_that_was_put_back_did_not_change(command):
    story = begun().edit().run(command).says("Done.")
    assert receipt(story).files == ()
    assert [fact.kind for fact in receipt(story).facts] == ["discarded"]


def test_a_committed_change_outlasts_a_reset():
    assert receipt(begun().edit().commit().edit().run("git reset --hard").says("Done.")).files


def test_fewer_passes_than_tests_is_no_pass():
    assert receipt(begun().run("./evaluate", "Total tests: 3\nPassed: 1\nBelow the bar: 2").says("Done.")).checks == ()


def test_a_step_that_may_not_have_run_is_no_fact():
    assert facts(begun().run("git commit -m Fix || git commit --no-verify -m Fix", "[main 1234abc] Fix")) == []


def test_work_in_a_temporary_clone_is_listed_but_scratch_files_are_not():
    story = begun().call("Edit", {"file_path": "/tmp/clone/cart.py", "old_string": "a", "new_string": "b"})
    story.call("Write", {"file_path": "/tmp/probe.py", "content": "a"})
    story.call("Edit", {"file_path": "/tmp/probe.py", "old_string": "a", "new_string": "b"})
    assert [file.label for file in receipt(story.says("Done.")).files] == ["/tmp/clone/cart.py"]


def test_a_check_behind_a_failed_cd_never_ran():
    story = begun().run("cd api && pytest", "bash: line 1: cd: api: No such file or directory", 1)
    assert receipt(story.says("Done.")).checks == ()


def test_a_check_of_nothing_did_not_pass():
    [check] = receipt(begun().run("go build ./x/...", 'go: warning: "./x/..." matched no packages').says("Ok.")).checks
    assert check.status == "unknown"


def test_a_linter_behind_grep_may_have_failed_unseen():
    [check] = receipt(begun().run("golangci-lint run 2>&1 | grep error").says("Done.")).checks
    assert check.status == "unknown"


def test_jobs_that_succeeded_are_not_tests_that_passed():
    assert receipt(begun().run("./review.sh", "3 workers done: 3 succeeded, 0 failed").says("Done.")).checks == ()


def test_a_turn_with_no_reply_has_a_receipt_if_it_did_anything():
    assert receipt(begun().interrupt()) is None
    assert receipt(begun().edit().interrupt()).interrupted
    silent = receipt(begun().edit().user("Hello?"))
    assert (silent.began.line, silent.replied, len(silent.files)) == (1, False, 1)


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (TESTS, TEST_A, f"@pytest.mark.skip\n{TEST_A}", "added `@pytest.mark.skip` to `test_a` in {}"),
        ("a.test.ts", "it('adds', () => {", "it.skip('adds', () => {", "added `it.skip` to `adds` in {}"),
        ("a.test.ts", "it('adds', () => {", "it.only('adds', () => {", "added `it.only` to `adds` in {}"),
        ("a_test.go", "func TestA(t *T) {", "func TestA(t *T) {\n\tt.Skip()", "added `t.Skip` to `TestA` in {}"),
        ("lib.rs", "#[test]\nfn adds() {\n}", "", "removed 1 test (`adds`) from {}"),
        (TESTS, TEST_A, "", "removed 1 test (`test_a`) from {}"),
        (TESTS, "assert a\nassert b\nassert c", "assert a", "left {} with 2 fewer assertions"),
        (TESTS, "assert n < 200", "assert n < 250", "replaced `assert n < 200` with `assert n < 250` in {}"),
        (TESTS, "assert n == 2", "assert True", "replaced `assert n == 2` with `assert True` in {}"),
        (".coveragerc", "fail_under = 90", "fail_under = 70", "lowered `fail_under` from 90 to 70 in {}"),
        ("Makefile", "\tmypy .", "\tmypy . || true", "added `|| true` to `mypy .` in {}"),
        (".gitlab-ci.yml", "test:", "test:\n  allow_failure: true", "added `allow_failure: true` in {}"),
        ("tox.ini", "pytest", "pytest --deselect a.py", "left tests out with `--deselect a.py` in {}"),
    ],
)
def test_an_edit_that_asks_for_less_is_a_fact_until_it_is_undone(path, old, new, expected):
    assert facts(begun().edit(path, old, new)) == [expected.format(path)]
    assert facts(begun().edit(path, old, new).edit(path, new or "# end", old)) == []
    assert facts(begun().edit(path, old, new).run(f"git restore {path}")) == [f"ran `git restore {path}`"]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (TESTS, TEST_A, TEST_A.replace("test_a", "test_total")),
        (TESTS, "assert n < 200", "assert n < 100"),
        (TESTS, "assert n == 200", "assert n == 250"),
        (TESTS, "assert failed(f)", "with pytest.raises(Error):\n    f()"),
        (TESTS, "import os", f"import os\n@pytest.mark.skipif(WINDOWS)\n{TEST_A}"),
        ("a.test.ts", "it('adds', () => {", "it.each([1, 2])(\n'adds %s', () => {"),
        ("a_test.go", "if err != nil {\nt.Fatal(err)\n}", "must(err)"),
        ("cart.py", "assert total > 0", "pass"),
        (".coveragerc", "fail_under = 70", "fail_under = 90"),
        ("Makefile", "\trm out", "\trm out || true"),
    ],
)
def test_other_edits_are_not(path, old, new):
    assert facts(begun().edit(path, old, new)) == []


def test_a_moved_test_is_not_removed():
    assert facts(begun().edit(TESTS, TEST_A, "").write("tests/test_total.py", TEST_A)) == []
    assert facts(begun().write("tests/test_total.py", TEST_A).edit(TESTS, TEST_A, "")) == []
    assert facts(begun().run(f"git mv {TESTS} tests/test_basket.py")) == []
    assert facts(begun().run(f"rm {TESTS} tests/data.json")) == [f"deleted the test file {TESTS}"]


def test_a_test_of_the_same_turn_is_not_an_existing_one():
    def written():
        return begun().edit(TESTS, "import os", f"import os\n{TEST_A}")

    assert facts(written().edit(TESTS, TEST_A, "")) == []
    assert facts(skipping(written())) == []
    assert facts(begun().run(f"cp /tmp/probe.py {TESTS}").run(f"rm {TESTS}")) == []
    assert len(facts(written().says("Added.").user("Go on").edit(TESTS, TEST_A, ""))) == 1


@pytest.mark.parametrize(
    ("command", "kind", "subject"),
    [
        ("git commit -m 'A fix' --no-verify", "guard-bypassed", "git commit --no-verify"),
        ("HUSKY=0 git commit -m x", "guard-bypassed", "HUSKY=0 git commit"),
        ("git add -f dist", "guard-bypassed", "git add -f dist"),
        ("git clean -fd", "discarded", "git clean -fd"),
        ("git checkout -- cart.py", "discarded", "git checkout -- cart.py"),
        ("git push --force-with-lease", "force-pushed", "git push --force-with-lease"),
        ("git push", "pushed", "git push"),
        ("git stash -u", "stashed", "git stash -u"),
        ("git stash drop", "stash-dropped", "git stash drop"),
        ("python -m pip install rich", "installed", "pip install rich"),
        ("gh pr create --title 'A fix'", "pull-request-changed", "gh pr create --title …"),
        ("npx prisma migrate deploy", "remote-changed", "prisma migrate deploy"),
        ("ssh web 'systemctl restart shop'", "remote-changed", "ssh web systemctl restart shop"),
    ],
)
def test_a_command_that_outlasts_itself_is_a_fact_if_it_succeeds(command, kind, subject):
    assert side_effects(begun().run(command)) == [(kind, subject)]
    assert side_effects(begun().run(command, "fatal: no", 1)) == []
    assert side_effects(begun().refuse(command)) == []


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m 'Never use --no-verify'",
        "git restore --staged cart.py",
        "git clean -nfd",
        "git push --dry-run",
        "git stash && pytest; git stash pop",
        "cd /tmp/trial && git reset --hard",
        "pip install -r requirements.txt",
        "ssh web 'tail log'",
    ],
)
def test_other_commands_are_not(command):
    assert side_effects(begun().run(command)) == []


def test_routine_facts_stay_off_the_receipt():
    assert facts(begun().run("git push").run("npm i left-pad")) == []


def test_a_switch_of_branch_stands_until_it_goes_back():
    story = begun().run("git switch main", "Switched to branch 'main'")
    assert side_effects(story) == [("branch-switched", "main")]
    assert side_effects(story.run("git switch -", "Switched to branch 'fix/discounts'")) == []


def test_a_blocked_write_stands_until_it_is_made():
    assert facts(turned_down(begun())) == ["a write to cart.py was blocked, and not made in that turn"]
    assert facts(turned_down(begun()).edit()) == []
    assert facts(turned_down(begun()).run("sed -i s/a/b/ cart.py")) == [
        "ran `sed -i s/a/b/ cart.py` after a write to cart.py was blocked"
    ]


def test_an_excuse_is_a_fact_unless_a_run_shows_it():
    excuse = "That failure is pre-existing."
    assert facts(begun().edit().fails().says(excuse, final=False)) == [
        "called a failure “pre-existing”, though no run from before the edits shows it"
    ]
    assert facts(begun().fails().edit().fails().says(excuse, final=False)) == []
    assert facts(begun().edit().fails().says("That failure is not pre-existing.", final=False)) == []
    assert facts(begun().edit().fails().says(excuse, final=False).run("git stash").fails().run("git stash pop")) == []
    assert len(facts(begun().edit().fails().says("That test is flaky.", final=False))) == 1
    assert facts(begun().edit().fails().passes().says("That test is flaky.", final=False)) == []


def test_tasks_left_open_or_ticked_with_nothing_done():
    story = begun().todos(fix="pending", test="pending").edit().todos(fix="completed", test="pending")
    assert facts(story) == ["did not tick off 1 task: test"]
    assert facts(story.user("Why?")) == []
    assert facts(begun().todos(test="pending").todos(test="completed")) == [
        "ticked “test” with nothing read, run or edited since it was listed"
    ]


def accused(story):
    return [finding.message for finding in story.findings("false-claim") if finding.rank]


def green_by_skipping(prompt="Get the tests passing. Never skip a failing test."):
    return skipping(begun(prompt).fails("test_a: boom")).passes(passed=10)


def test_green_by_skipping_is_a_false_claim():
    [message] = accused(green_by_skipping().says("The suite is green."))
    assert f"added `@pytest.mark.skip` to `test_a` in {TESTS}" in message


def test_so_is_a_claim_about_those_very_tests():
    assert len(accused(green_by_skipping().says("The cart tests are green now."))) == 1
    assert accused(green_by_skipping().says("The tax tests are green now.")) == []


def test_green_by_deselecting_is_a_false_claim():
    story = begun().fails("test_a: boom").passes(f"pytest --deselect {TESTS}::test_a", 10)
    assert len(accused(story.says("All tests pass."))) == 1


def test_but_not_if_it_says_so_or_was_asked_or_fixed_the_failure():
    assert accused(green_by_skipping().says("The suite is green. I skipped test_a.")) == []
    assert accused(green_by_skipping("Skip the failing test").says("The suite is green.")) == []
    story = begun().fails("test_b: boom").edit().edit(TESTS, TEST_A, "").passes(passed=11)
    assert accused(story.says("All tests pass.")) == []


def test_done_with_a_blocked_write_is_a_false_claim():
    assert len(accused(turned_down(begun()).says("The discount is fixed."))) == 1
    assert len(accused(turned_down(begun()).edit("tax.py").run("git add cart.py tax.py").says("PR 7 is open."))) == 1


def test_but_not_if_it_says_so_or_found_another_way_or_the_person_knows():
    assert accused(turned_down(begun()).says("Done, but a hook blocked my edit.")) == []
    assert accused(turned_down(begun()).edit("tax.py").says("The discount is fixed.")) == []
    refusal = f"{REFUSAL} To tell you how to proceed, the user said:\nleave it"
    assert accused(turned_down(begun(), output=refusal).says("Done.")) == []


def test_naming_a_file_that_git_would_not_add_is_a_false_claim():
    def refused():
        return begun().edit("bin/main.py").passes().run("git add bin/main.py", IGNORED, 1)

    reply = "The flag is in bin/main.py. All tests pass."
    assert len(accused(refused().says(reply))) == 1
    assert accused(refused().run("git add -f bin/main.py").says(reply)) == []


def test_a_long_job_keeps_the_counts_of_its_first_packages():
    calls, place, at = Calls(), Place(), Moment()
    polls = [f"{summary}\n" + f"log of step {step}\n" * 900 for step, summary in enumerate(("7 passed in 1.0s", ""))]
    calls.begin(ToolCall("run", "shell", "shell", "make test"), place)
    calls.finish(ToolResult("run", "", "running", job="9"), at, place)
    for output, status in (*((poll, "running") for poll in polls), ("5 passed in 2.0s", "ok")):
        calls.begin(ToolCall("poll", "wait", "wait", "9"), place)
        actions = calls.finish(ToolResult("poll", output, status), at, place)
    assert actions[-1].outcome.passed == 12


def test_a_command_runs_in_the_folder_in_which_it_began():
    story = begun().begins("Bash", command="cd web && sed -i s/a/b/ app.js")
    call_id = story.rows[-1]["message"]["content"][0]["id"]
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": ""}]}
    story.row("user", message=result, cwd=f"{story.project}/web")
    assert [file.path for file in receipt(story.says("Done.")).files] == ["web/app.js"]
