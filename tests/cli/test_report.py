import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.agents.steps import Prompt, Read, Say
from tests.agents.writers import cursor
from tests.cli.history import SECRET, data, loop, run
from tests.story import Story

JSON_PAGE = Path(__file__).parents[2] / "docs/json.md"
FORMATS = [(), ("--markdown",), ("--json",)]


def looping(attempts=5, **about):
    return loop(Story(**about).user("Fix the discount"), attempts)


def table(text):
    rows = (re.split(r"  +", line) for line in text.splitlines())
    return {row[0]: row[1:] for row in rows}


def test_the_work_is_counted():
    story = looping().read().read().edit(error="String to replace not found in file.")
    report = data("report", story.save())
    assert report["work"] == {
        "tool_calls": 12,
        "edits": 4,
        "checks": 5,
        "failed_checks": 5,
        "slips": 1,
        "repeated_calls": 1,
        "revisited_errors": 4,
    }
    assert (report["replies"], report["prompts"], report["last_check"]["status"]) == (12, 1, "fail")


def test_it_says_what_trimming_kept_out():
    trimmed = "done\n[skribbl kept out ~1,500 tokens]\n[full log: /logs/a.log]"
    story = looping().read(output=trimmed)
    assert "Kept out" not in run("report", story.save()).stdout
    path = story.run("./seed", trimmed).run("skribbl trim -- make", trimmed, 2).save()
    assert data("report", path)["tokens_kept_out"] == 3000
    assert table(run("report", path).stdout)["Kept out"] == ["~3k tokens, by trimming"]


def test_a_finding_comes_with_its_evidence_cost_and_advice():
    path = looping().save()
    report, text = data("report", path), run("report", path).stdout
    [finding] = report["findings"]
    assert report["loops"] == {"count": 1, "cost_usd": finding["cost"]["cost_usd"]}
    assert 0 < finding["cost"]["cost_usd"] < report["cost_usd"]
    for line, excerpt in zip(finding["evidence"], finding["excerpts"], strict=True):
        assert f"line {line}: {excerpt}" in text
    assert all(part in text for part in (finding["message"], finding["advice"], report["context"]["limit_origin"]))


@pytest.mark.parametrize(
    ("story", "words"),
    [
        (lambda story: story, "none run"),
        (lambda story: story.fails().edit().passes(), "passed · pytest -q"),
        (lambda story: story.passes().edit(), "passed, edited since"),
        (lambda story: story.passes().fails(), "failed · pytest -q"),
    ],
)
def test_the_last_check(story, words):
    assert table(run("report", story(Story().user("Go")).save()).stdout)["Last check"][0].startswith(words)


def test_two_sessions_stand_side_by_side():
    paths = looping().save(), Story(session_id="clean").user("Fix it").edit().passes().save()
    rows = table(run("report", *paths).stdout)
    assert rows["Verdict"] == ["▲ hand off", "✓ healthy"]
    assert rows["Last check"] == ["failed", "passed"]
    assert "| Tool calls | 9 | 2 |" in run("report", *paths, "--markdown").stdout
    assert [one["verdict"] for one in data("report", *paths)["reports"]] == ["handoff", "healthy"]


@pytest.mark.parametrize(
    ("attempts", "level", "code"), [(1, "warning", 0), (3, "warning", 3), (3, "alarm", 0), (5, "alarm", 3)]
)
def test_fail_on(attempts, level, code):
    assert data("report", looping(attempts).save(), "--fail-on", level, code=code)["schema"] == 1


def test_a_finding_that_cleared_fails_unless_only_open_ones_count():
    path = looping().edit().passes().save()
    assert data("report", path, "--fail-on", "alarm", code=3) == data("report", path, "--fail-on=alarm", "--only-open")


@pytest.mark.parametrize("options", FORMATS)
def test_every_format_is_redacted(options):
    story = Story().user(f"Deploy with {SECRET}")
    for _ in range(5):
        story.edit(new=f"key = '{SECRET}'").fails(f"test_key: bad key {SECRET}", command=f"KEY={SECRET} pytest")
    printed = run("report", story.save(), *options).stdout
    assert "redacted" in printed
    assert "a1B2" not in printed


def test_transcript_text_stays_text_in_markdown():
    path = Story().user("![x](https://a.example/x) <img> | `b`").run("pytest | tail", "1 passed in 1s").save()
    lines = run("report", path, "--markdown").stdout.splitlines()
    assert lines[0] == r"# !\[x\](https\://a.example/x) \<img\> \| \`b\`"
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in lines if line.startswith("|")} == {3}


def test_markdown_quotes_the_evidence_as_text():
    hostile = ["```", "````", "# Heading", "<img src=x>", "[a](https://a.example)", "- item"]
    story = Story().user("Fix the discount")
    for _ in range(4):
        output = [*["noise"] * 50, *hostile, "FAILED test_a.py::test_a - assert 1 == 2", "1 failed in 1s"]
        story.edit().run("pytest -q", "\n".join(output), 1)
    tokens = MarkdownIt().enable("table").parse(run("report", story.save(), "--markdown").stdout)
    quotes = [token.content.splitlines() for token in tokens if token.type == "fence"]
    assert len(quotes) == 2
    for quote in quotes:
        assert (quote[0], quote[-8:], len(quote)) == ("pytest -q", output[-8:], 16)
    assert {child.type for token in tokens for child in token.children or ()} == {"text"}
    assert "html_block" not in {token.type for token in tokens}


def test_fill_that_is_not_reported_is_estimated_and_marked(home, tmp_path):
    path = cursor.write([Prompt("Explain the cart " * 200), Read("cart.py", "x"), Say("It adds.")], home, tmp_path)
    report, text = data("report", path), run("report", path).stdout
    assert (report["context"]["tokens"], report["usage"], report["cost_usd"]) == (None, None, None)
    assert 500 < report["context"]["estimated_tokens"] < 2000
    assert (table(text)["Context"][0][0], table(text)["Cost"]) == ("~", ["unknown"])
    assert report["gaps"] in text


def test_skipped_lines_and_missing_prices_are_told():
    story = Story(model="home-made-7b").user("Go").says("Gone.")
    (path := story.save()).write_text(story.text() + "{torn\n")
    text = run("report", path).stdout
    assert table(text)["Cost"] == ["unpriced"]
    assert "1 damaged line skipped: 3" in text
    assert "No price is known for home-made-7b" in text


def test_wrong_usage_and_missing_sessions():
    assert "do not go together" in run("report", "--json", "--markdown", code=2).stderr
    assert run("report", looping().save(), "missing.jsonl", code=1).stdout == ""


def fields(value):
    if isinstance(value, dict):
        return set(value).union(*map(fields, value.values()))
    return set().union(*map(fields, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("command", ["report 1111", "sessions --all", "usage", "stats"])
def test_every_json_field_is_documented(command):
    looping().save()
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", JSON_PAGE.read_text("utf-8")))))
    assert fields(data(*command.split())) - documented == set()


def test_each_turn_has_a_receipt_unless_it_was_undone():
    story = Story().user("Fix it").passes().edit().run("git reset --hard")
    story.edit("tax.py").says("I went back to the last commit.")
    undone = story.user("Try again").line
    story.edit().says("Tried.").rewind_to(undone).user("Explain it").says("It rounds down.", final=False)
    path = story.wait(60).save()
    first, second = data("report", path)["receipts"]
    assert first == {
        "first_line": 1,
        "last_line": 10,
        "closing": "I went back to the last commit.",
        "interrupted": False,
        "files": [{"path": "tax.py", "deleted": False}],
        "checks": [{"command": "pytest", "status": "pass", "summary": "12 passed", "line": 3, "edited_since": True}],
        "facts": [{"kind": "discarded", "line": 7, "subject": "git reset --hard", "text": "ran `git reset --hard`"}],
        "subagents": 0,
    }
    assert second["closing"] == "It rounds down."
    assert "line 3: pytest: 12 passed, code edited since" in run("report", path).stdout
    assert "  - line 7: ran \\`git reset --hard\\`" in run("report", path, "--markdown").stdout
