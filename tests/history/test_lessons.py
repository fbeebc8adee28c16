import json
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from skribbl.handoff.items import Item
from skribbl.handoff.saving import changing_choices
from tests.story import START, Story

RULE = "Never edit the generated files."
MISSING = "ModuleNotFoundError: No module named 'yaml'"
_numbers = count(1)


@pytest.fixture(autouse=True)
def shop(monkeypatch):
    folder = Path.home() / "shop"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


def session(folder=None):
    number = next(_numbers)
    story = Story(folder or Path.cwd(), f"session-{number}", START + number * 86400)
    return story.user("Add a coupon field").says("Added.")


def said(*prompts):
    for prompt in prompts:
        session().user(prompt).says("Noted.").save()


def twice(work):
    for _ in range(2):
        work(session()).save()


def run(*arguments):
    result = CliRunner().invoke(cli, ["lessons", *arguments], catch_exceptions=False)
    assert result.exit_code == 0
    return result


def lessons():
    return json.loads(run("--json").stdout)["lessons"]


def lines():
    return [lesson["text"] for lesson in lessons()]


@pytest.mark.parametrize(
    ("first", "second", "line"),
    [
        (RULE, "Add a discount. Also, never edit generated files!", RULE),
        ("use pnpm, not npm", "Please use pnpm instead of npm", "Use pnpm, not npm"),
        ("不要修改生成的文件。", "不要修改生成的文件。", "不要修改生成的文件。"),
    ],
)
def test_a_rule_given_in_two_sessions(first, second, line):
    said(first, second)
    assert lines() == [line]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (RULE, "Never edit the migration files."),
        (RULE, "Always edit the generated files."),
        ("Use pnpm, not npm", "Use npm, not pnpm"),
        ("Use the cart report to list orders", "Use decimals in cart/orders/report.py"),
        ("Don't commit yet", "Don't commit yet"),
        ("The cart total should include tax", "The cart total should include tax"),
    ],
)
def test_what_is_not_one_lasting_rule(first, second):
    said(first, second)
    assert lines() == []


def test_an_order_in_pasted_prose_is_no_lesson():
    said("the manual says: The pump is quiet. Never run the pump dry.", "the label says: Never run the pump dry.")
    assert lines() == []


def test_a_rule_repeated_within_one_session_is_no_lesson():
    session().user(RULE).says("Noted.").user(RULE).save()
    assert run().stdout == ""
    assert "no lessons in 1 session" in run().stderr


def test_templates_and_slash_commands_are_not_the_users_repeats():
    steps = "Read the ticket, reproduce the fault, write a regression test, update the changelog and request review."
    said(*(f"Work on ticket {name}. {steps} {RULE}" for name in ("alpha", "beta")))
    twice(lambda story: story.user(f"<command-name>/fix</command-name><command-args>{RULE}</command-args>"))
    assert lines() == []


def test_what_a_fork_copied_counts_once():
    story = session().user(RULE).run("python load.py", MISSING, 1).run("uv run python load.py", "Loaded.")
    path = story.save()
    path.with_name("fork.jsonl").write_text(story.text().replace(story.session_id, "fork"))
    assert lines() == []


def test_a_rule_that_was_rewound_does_not_count():
    said(RULE)
    session().user(RULE).says("Noted.").rewind_to(3).user("Add a discount").says("Added.").save()
    assert lines() == []


def test_a_correction_costs_the_turn_that_it_corrected():
    said(RULE)
    story = session().edit().interrupt().user(RULE)
    story.save()
    [lesson] = lessons()
    assert (lesson["kind"], lesson["sessions"], lesson["tokens"]) == ("rule", 2, 2400)
    assert (story.session_id, 6) in [(one["session_id"], one["line"]) for one in lesson["evidence"]]
    assert f"{story.session_id} L6: {RULE}" in run().stdout
    assert run("--bare").stdout == f"- {RULE}\n"


def test_a_pinned_rule_needs_one_session_and_goes_when_it_is_dropped():
    story = session().user("Keep prices in cents").edit().says("Done.").user("I told you, cents")
    with changing_choices(story.snapshot()) as choices:
        choices.add("rule", "Prices are in cents", source=Item("rule", "", "", (3, 7)))
    [lesson] = lessons()
    assert (lesson["kind"], lesson["text"], lesson["tokens"]) == ("pinned", "Prices are in cents", 2400)
    with changing_choices(story.snapshot()) as choices:
        choices.drop(choices.added[0])
    assert lines() == []


def test_worktrees_are_one_project_and_other_folders_are_not(shop):
    tree, own = Path.home() / "shop-fix", shop / ".git/worktrees/fix"
    own.mkdir(parents=True)
    tree.mkdir()
    (own / "gitdir").write_text(f"{tree}/.git\n")
    (tree / ".git").write_text(f"gitdir: {own}\n")
    said(RULE)
    session(Path.home() / "blog").user(RULE).save()
    assert lines() == []
    session(tree).user(RULE).save()
    assert lines() == [RULE]


@pytest.mark.parametrize(
    ("failed", "error", "worked", "ending"),
    [
        ("python load.py", MISSING, "uv run python load.py", "`uv run python load.py` works."),
        ("python load.py", "bash: python: command not found", "python3 load.py", "`python3 load.py` works."),
        ("python load.py", MISSING, "PYTHONPATH=lib python load.py | tail", "`PYTHONPATH=lib python load.py` works."),
        ("python load.py", MISSING, "cd api && python load.py", "`python load.py` in `api` works."),
        ("npm install", "npm error code EUNSUPPORTEDPROTOCOL", "pnpm install", "`pnpm install` works."),
        ("pytest -q", "bash: pytest: command not found", "make test", "`make test` works."),
        ("npm test", 'npm error Missing script: "test"', "npm run test:unit", "`npm run test:unit` works."),
        ("tool sync --fast", "error: unknown flag: --fast", "tool sync", "`tool sync` works."),
        ("python load.py", MISSING, "make deps && python load.py", "run `make deps` and try again."),
    ],
)
def test_a_command_that_works_another_way_each_time(failed, error, worked, ending):
    def work(story):
        return story.run(failed, error, 1).run("ls", "load.py").run(worked, "Loaded.")

    work(session()).save()
    assert lines() == []
    work(session()).save()
    [lesson] = lessons()
    assert f"`{failed}` fails with" in lesson["text"]
    assert lesson["text"].endswith(ending)
    assert (lesson["sessions"], lesson["tokens"]) == (2, 4800)
    Path("AGENTS.md").write_text(run("--bare").stdout)
    assert lines() == []


@pytest.mark.parametrize(
    "work",
    [
        lambda story: story.run("python load.py", MISSING, 1).edit().run("python load.py -v", "Loaded."),
        lambda story: story.fails().passes("pytest -q -k other"),
        lambda story: story.run("git push", "fatal: Could not resolve host: a", 1).run("git push -u origin", "Done"),
        lambda story: story.run("tool sync --all", "error: quota is used up", 1).run("tool sync", "Synced."),
        lambda story: story.run("git diff a.py", "fatal: ambiguous argument 'a.py'", 128).run("git diff -- a.py"),
        lambda story: story.run("git push", "error: failed to push some refs", 1).run("git push --force", "Done"),
    ],
    ids=["an edit helped", "other tests", "the network", "it did less", "it only went quiet", "it was forced"],
)
def test_what_is_no_workaround(work):
    twice(work)
    assert lines() == []


def test_a_failure_that_was_retried_costs_once():
    twice(lambda story: story.run("python a.py", MISSING, 1).run("python a.py", MISSING, 1).run("uv run python a.py"))
    [lesson] = lessons()
    assert (len(lesson["evidence"]), lesson["tokens"]) == (2, 4800)


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md", ".claude/rules/a/b.md", "../.claude/CLAUDE.md", "more.md"])
def test_pasted_lines_are_not_offered_again_and_the_file_is_left_alone(shop, name):
    twice(lambda story: story.user(RULE).run("python load.py", MISSING, 1).run("uv run python load.py", "Loaded."))
    (shop / "CLAUDE.md").write_text("# Files\nSee @more.md and @CLAUDE.md\nAlways edit the generated files.\n")
    pasted = run("--bare").stdout
    assert pasted.count("\n") == 2
    (shop / name).parent.mkdir(parents=True, exist_ok=True)
    (shop / name).write_text(pasted, "utf-16")
    assert lines() == []
    assert (shop / name).read_text("utf-16") == pasted


def test_an_instruction_in_other_words_is_recognised(shop):
    twice(lambda story: story.user(RULE).run("python load.py", MISSING, 1).run("uv run python load.py", "Loaded."))
    (shop / "AGENTS.md").write_text("- **Do not** edit generated files by hand.\n- Start python with `uv run`.\n")
    assert lines() == []


def test_secrets_are_redacted():
    secret = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz"
    twice(lambda story: story.user(f"Always use the key {secret} for staging").says("Noted."))
    twice(lambda story: story.run("python a.py", MISSING, 1).run(f"KEY={secret} python a.py", "Loaded."))
    assert len(lines()) == 2
    assert "abcdefghijk" not in run().stdout + run("--json").stdout
