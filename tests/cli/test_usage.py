import json
import time
from copy import deepcopy
from datetime import UTC, datetime
from importlib import import_module

import pytest

from skribbl.agents.registry import AGENT_NAMES
from skribbl.session.session import Session
from tests.agents.steps import Prompt, Run, Say
from tests.cli.history import data, loop, run
from tests.story import Story

ONE_REPLY = {"input": 10, "cache_read": 20_000, "cache_write": 990, "output": 200}


def reply(**about):
    return Story(**about).user("Go").says("Gone.")


def copy_of(story, **fields):
    copy = Story(session_id="copy")
    copy.rows = [row | fields for row in deepcopy(story.rows)]
    return copy


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move_to
    move_to("UTC")


def test_totals_cold_warm_and_after_an_append():
    story = reply()
    story.save()
    cold = data("usage")
    assert cold == data("usage")
    assert (cold["totals"]["usage"], cold["totals"]["cost_usd"]) == (ONE_REPLY, 0.01299)
    assert [(row["day"], row["usage"]) for row in cold["rows"]] == [("2026-03-02", ONE_REPLY)]
    story.says("More.").save()
    assert data("usage")["totals"]["usage"] == {"input": 20, "cache_read": 41_000, "cache_write": 1980, "output": 400}


@pytest.mark.parametrize("output", [9, 200, 900])
def test_a_reply_in_two_files_counts_once_at_its_largest(output):
    story = reply()
    story.save()
    copy = copy_of(story)
    copy.rows[-1]["message"]["usage"]["output_tokens"] = output
    copy.save()
    totals = data("usage")["totals"]
    assert (totals["replies"], totals["usage"]) == (1, ONE_REPLY | {"output": max(output, 200)})


def test_a_forks_copies_count_once_with_or_without_their_original():
    story = reply()
    original = story.save()
    copy_of(story, forkedFrom={"sessionId": story.session_id}).save()
    assert data("usage")["totals"]["usage"] == ONE_REPLY
    original.unlink()
    assert data("usage")["totals"]["usage"] == ONE_REPLY


def test_a_reply_that_grows_after_it_was_indexed_is_replaced():
    story = reply()
    story.save()
    data("usage")
    story.rows.append(deepcopy(story.rows[-1]))
    story.rows[-1]["message"]["usage"]["output_tokens"] = 700
    story.save()
    assert [(row["day"], row["replies"], row["usage"]["output"]) for row in data("usage")["rows"]] == [
        ("2026-03-02", 1, 700)
    ]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed")
def test_days_are_local_even_when_the_zone_changes(zone):
    reply(start=datetime(2026, 3, 2, 18, 13, tzinfo=UTC).timestamp()).wait(120).says("Later.").save()
    assert [row["day"] for row in data("usage")["rows"]] == ["2026-03-02"]
    zone("NPT-5:45")
    assert [row["day"] for row in data("usage")["rows"]] == ["2026-03-02", "2026-03-03"]
    assert data("usage", "--since", "2026-03-03")["totals"]["replies"] == 1


def test_since_takes_days_ago_and_refuses_nonsense():
    reply(session_id="new", start=time.time() - 100).save()
    reply(session_id="old", start=time.time() - 10 * 86400).save()
    assert data("usage", "--since", "7d")["totals"]["replies"] == 1
    assert "neither a date" in run("usage", "--since", "soon", code=2).stderr


@pytest.mark.parametrize(
    ("by", "names"),
    [("project", ["/b", "/a"]), ("model", ["claude-opus-5-6", "claude-sonnet-5-6"]), ("agent", ["claude-code"])],
)
def test_groups_come_dearest_first(by, names):
    reply(project="/a", session_id="a", model="claude-sonnet-5-6").save()
    reply(project="/b", session_id="b").save()
    assert [row[by] for row in data("usage", "--by", by)["rows"]] == names


def test_unpriced_is_never_free():
    reply(model="home-made-7b").save()
    assert data("usage")["totals"]["cost_usd"] is None
    assert "$" not in run("usage").stdout
    reply(session_id="priced").save()
    totals = data("usage")["totals"]
    assert (totals["cost_usd"], totals["cost_is_floor"], totals["unpriced_models"]) == (0.01299, True, ["home-made-7b"])
    assert "≥$0.01" in run("usage").stdout


@pytest.mark.parametrize("agent", sorted(set(AGENT_NAMES) - {"atif", "cursor"}))
def test_every_agent_totals_as_its_report_does(agent, home, tmp_path):
    steps = [Prompt("Fix it"), Run("pytest", "1 passed"), Say("Done.")]
    report = data(
        "report", import_module(f"tests.agents.writers.{agent.replace('-', '_')}").write(steps, home, tmp_path)
    )
    [row] = data("usage", "--by", "project")["rows"]
    assert (row["project"], row["usage"], row["cost_usd"]) == (str(tmp_path), report["usage"], report["cost_usd"])


def test_notices_go_to_stderr():
    assert (run("usage").stdout, data("usage")["rows"]) == ("", [])
    reply().save().with_name("bad.jsonl").write_text("{torn\n")
    result = run("usage", "--json")
    assert "bad.jsonl: 1 damaged line skipped" in result.stderr
    assert json.loads(result.stdout)["totals"]["replies"] == 1


def on_days(*days):
    for day in days:
        story = Story(session_id=f"on-{day}")
        story.time = datetime.fromisoformat(f"{day}T12:00Z").timestamp()
        story.user("Go").says("Gone.").save()


@pytest.mark.parametrize(
    ("by", "rows"),
    [("week", [("2025-12-22", 1), ("2025-12-29", 3)]), ("month", [("2025-12", 2), ("2026-01", 2)])],
)
def test_weeks_begin_on_monday_and_months_on_the_first(by, rows):
    on_days("2026-01-04", "2025-12-28", "2025-12-29", "2026-01-01")
    assert [(row[by], row["replies"]) for row in data("usage", "--by", by)["rows"]] == rows


def test_since_and_until_both_include_their_day():
    on_days("2026-03-01", "2026-03-02", "2026-03-03", "2026-03-04")
    found = data("usage", "--since", "2026-03-02", "--until", "2026-03-03")
    assert ([row["day"] for row in found["rows"]], found["until"]) == (["2026-03-02", "2026-03-03"], "2026-03-03")
    assert "no usage until 2026-02-01" in run("usage", "--until", "2026-02-01").stderr
    assert "is before" in run("usage", "--since", "1d", "--until", "7d", code=2).stderr


def test_a_repositorys_worktrees_and_subfolders_are_one_project(tmp_path):
    shop, fix = tmp_path.resolve() / "shop", tmp_path / "fix"
    (shop / ".git/worktrees/fix").mkdir(parents=True)
    fix.mkdir()
    (fix / ".git").write_text(f"gitdir: {shop}/.git/worktrees/fix\n")
    for index, folder in enumerate((shop, shop / "src", fix, shop / ".claude/worktrees/deleted")):
        reply(session_id=f"s{index}", project=str(folder)).save()
    assert [(row["project"], row["replies"]) for row in data("usage", "--by", "project")["rows"]] == [(str(shop), 4)]


@pytest.mark.parametrize("by", ["day", "project", "model"])
def test_the_cost_of_loops_is_the_reports_and_a_copy_adds_nothing(by):
    story = loop(Story().user("Fix it").read(), 8).says("Stuck.")
    expected = data("report", story.save())["loops"]["cost_usd"]
    copy_of(story).save()
    reply(session_id="healthy").save()
    found = data("usage", "--loops", "--by", by)
    assert 0 < expected == found["totals"]["loops_usd"] == found["rows"][0]["loops_usd"] < found["totals"]["cost_usd"]
    assert "In loops" in run("usage", "--loops").stdout


def test_plain_usage_runs_no_signals(monkeypatch):
    loop(Story().user("Fix it"), 8).save()
    monkeypatch.delattr(Session, "apply")
    totals = data("usage")["totals"]
    assert totals["cost_usd"] > 0
    assert "loops_usd" not in totals
