import json

import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from tests.handoff.projects import fake_client, work
from tests.story import Story


@pytest.fixture(autouse=True)
def story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    story = work(tmp_path)
    story.save()
    return story


def handoff(*arguments):
    return CliRunner().invoke(cli, ["handoff", *arguments], catch_exceptions=False)


def test_stdout_prints_what_would_be_written(tmp_path):
    printed = handoff("--stdout")
    assert (printed.stderr, list(tmp_path.iterdir())) == ("", [])
    assert handoff("-o", "-").stdout == printed.stdout
    written = handoff()
    assert (written.exit_code, written.stdout) == (0, "")
    assert "After /clear, say: Read NOTES.md" in written.stderr
    assert (tmp_path / "NOTES.md").read_text("utf-8") == printed.stdout


def test_output_and_goal(tmp_path):
    handoff("first", "--agent", "claude-code", "-o", "next.md", "--goal", "Round once")
    assert "Round once" in (tmp_path / "next.md").read_text("utf-8")
    assert not (tmp_path / "NOTES.md").exists()


def test_at_knows_nothing_that_came_later():
    assert "190 == 180" in handoff("--stdout").stdout
    assert "190 == 180" not in handoff("--stdout", "--at", "3").stdout


def test_restore_needs_no_session(tmp_path, story):
    assert "no earlier version" in handoff("--restore").stderr
    handoff()
    first, other = (tmp_path / "NOTES.md").read_bytes(), work(tmp_path, "second").save()
    assert "--restore" in handoff("second").stderr
    other.unlink()
    story.save().unlink()
    assert handoff("--restore").exit_code == 0
    assert (tmp_path / "NOTES.md").read_bytes() == first


def test_a_file_that_cannot_be_written_is_one_line():
    result = handoff("-o", "missing/next.md")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "next.md: No such file or directory" in result.stderr


@pytest.mark.parametrize("arguments", ["--at 0", "--stdout -o x.md", "--restore --stdout", "--restore --goal x"])
def test_wrong_usage(arguments):
    assert handoff(*arguments.split()).exit_code == 2


def test_json_holds_the_items_of_the_note_and_writes_nothing(tmp_path):
    path = str(Story().user("Fix the discount. Never edit tax.py.").edit().fails().save())
    data = json.loads(handoff(path, "--json", "--goal", "Round once").stdout)
    sections = {section["name"]: section["items"] for section in data["sections"]}
    assert sections["Goal"] == [{"text": "Round once", "lines": []}]
    assert sections["Constraints"] == [{"text": "“Never edit tax.py.”", "lines": [1]}]
    note = handoff(path, "--stdout", "--goal", "Round once").stdout
    assert note.count("\n- ") == sum(map(len, sections.values()))
    assert list(tmp_path.iterdir()) == []


def test_a_line_past_the_end_gets_a_notice():
    path = str(Story().user("Fix the discount").edit().save())
    assert handoff(path, "--stdout", "--at", "3").stderr == ""
    assert "--at 4 is past the end" in handoff(path, "--stdout", "--at", "4").stderr


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("skribbl.cli.handoff.has_terminal", lambda: True)


@pytest.mark.parametrize(
    ("arguments", "program"),
    [
        ("--start", "claude"),
        ("first --start", "claude"),
        ("--start first", "claude"),
        ("--start --goal Round", "claude"),
        ("--start claude", "claude"),
        ("--start codex", "codex"),
        ("--start codex first", "codex"),
        ("first --start=codex", "codex"),
    ],
)
def test_start_takes_an_agent_a_session_both_or_neither(tmp_path, monkeypatch, terminal, arguments, program):
    client = fake_client(program, monkeypatch)
    assert handoff(*arguments.split()).exit_code == 0
    folder, prompt = client()
    assert (folder, prompt[:14]) == (str(tmp_path), "Read NOTES.md ")


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("--start codx", 2, "'codx' is not one of claude-code, codex"),
        ("first --start first", 2, "is not one of"),
        ("--start --json", 2, "cannot be used with"),
        ("--start gemini", 1, "cannot start Gemini CLI: `gemini` is not on the PATH"),
        ("--start", 1, "neither a terminal nor inside tmux"),
    ],
)
def test_a_start_that_cannot_work_writes_nothing(tmp_path, monkeypatch, arguments, code, cause):
    fake_client("claude", monkeypatch)
    result = handoff(*arguments.split())
    assert (result.exit_code, cause in result.stderr) == (code, True)
    assert not (tmp_path / "NOTES.md").exists()


def test_a_client_without_a_first_prompt_and_one_that_fails(monkeypatch, terminal):
    kimi = fake_client("kimi", monkeypatch, code=3)
    result = handoff("--start", "kimi-code")
    assert kimi()[1:] == []
    assert "paste this into it: Read NOTES.md" in result.stderr
    assert (result.exit_code, "exited with code 3" in result.stderr) == (1, True)
