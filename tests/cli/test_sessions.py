import os
import time

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

from skribbl.cli import output
from skribbl.cli.main import cli
from skribbl.storage import cache_dir
from tests.cli.history import data, loop, run
from tests.story import START, Story


@pytest.fixture(autouse=True)
def history(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stories = [
        Story("/srv/docs", "20260302-live", start=time.time() - 60).user("修复折扣 " * 30).says("Done."),
        Story(tmp_path, "20260302-here").user("Add tax [/b]\x1b[31m rules").fill(90_000).says("Added."),
        loop(Story(session_id="looping").user("Fix the discount")),
    ]
    for age, story in enumerate(stories):
        os.utime(story.save(), (START - age,) * 2)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("", ["here"]),
        ("--all", ["live", "here", "looping"]),
        ("--all -n 1", ["live"]),
        ("--all --search rulse", ["here"]),
        ("--all --search cart.py", ["looping"]),
        ("--project DOCS", ["live"]),
        ("--all --agent codex", []),
        ("--all --verdict handoff", ["looping"]),
        ("--all --running", ["live"]),
        ("--all --sort fill", ["here", "looping", "live"]),
        ("--all --sort spend", ["looping", "here", "live"]),
        ("--all --sort findings", ["looping", "live", "here"]),
    ],
)
def test_filters_and_orders(options, names):
    assert [one["session_id"].rpartition("-")[2] for one in data("sessions", *options.split())["sessions"]] == names


def test_a_listed_session_agrees_with_its_report():
    for listed in data("sessions", "--all")["sessions"]:
        report = data("report", listed["transcript"])
        shared = listed.keys() & report.keys() - {"context", "findings"}
        assert {name: listed[name] for name in shared} == {name: report[name] for name in shared}
        assert listed["context"].items() <= report["context"].items()


def test_the_ids_in_the_table_are_long_enough_to_use():
    ids = [line.split()[0] for line in run("sessions", "--all").stdout.splitlines()[1:]]
    assert [data("report", one)["session_id"] for one in ids] == ["20260302-live", "20260302-here", "looping"]


@pytest.mark.parametrize("width", [60, 80, 120])
def test_the_table_fits_the_terminal(monkeypatch, width):
    monkeypatch.setattr(output, "screen_width", lambda: width)
    lines = run("sessions", "--all").stdout.splitlines()
    assert max(map(cell_len, lines)) <= width
    assert len({cell_len(line[: line.rindex(mark)]) for line, mark in zip(lines, "V✓✓▲", strict=True)}) == 1
    assert "Add tax [/b] rules" in lines[2]


def test_an_unreadable_session_is_listed_and_named(home):
    (home / ".claude/projects/-srv-docs/packed.jsonl").write_bytes(b"\x1f\x8b broken")
    result = run("sessions", "--all")
    assert result.stdout.splitlines()[1].endswith("unreadable")
    assert "packed.jsonl: cannot be unpacked" in result.stderr
    assert data("sessions", "--all")["sessions"][0]["verdict"] is None


def test_an_empty_list_says_why(tmp_path_factory, monkeypatch):
    assert "no session matches" in run("sessions", "--search", "kubernetes").stderr
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert "--all lists" in run("sessions").stderr


def test_a_terminal_gets_a_progress_bar_that_leaves_no_trace(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    with output.progress_bar() as on_progress:
        on_progress(1, 2)
    assert capsys.readouterr().err == f"\r1/2 sessions read {'█' * 12}{'░' * 12}\r\x1b[K"


def test_a_title_that_begins_like_a_mark_is_not_coloured(tmp_path):
    Story(tmp_path).user("? Is the tax right").says("Yes.").save()
    printed = CliRunner().invoke(cli, ["sessions", "--all"], color=True).stdout
    assert "? Is the tax right" in printed
    assert "\x1b[32m✓\x1b[0m" in printed


def test_a_limit_leaves_the_other_sessions_unread():
    limited = data("sessions", "--all", "--limit", "2")["sessions"]
    assert len(list(cache_dir().glob("checkpoints/*"))) == 2
    assert limited == data("sessions", "--all")["sessions"][:2]
