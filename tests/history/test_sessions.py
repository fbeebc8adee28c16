import json
import os
from pathlib import Path

import pytest

from skribbl.agents.base import Transcript
from skribbl.config import Config, ContextConfig
from skribbl.history.sessions.browsing import in_order, search_rows
from skribbl.history.sessions.session_list import SessionList, SessionRow
from skribbl.session import sidecar
from tests.agents.steps import Prompt, Run, Say
from tests.agents.writers import opencode
from tests.story import START, Story


def listed(config=None, now=START + 86400, folder=None):
    sessions = SessionList(config or Config(), clock=lambda: now)
    sessions.refresh()
    return sessions.rows(folder)


def looping():
    story = Story().user("Fix the discount").fails()
    for _ in range(5):
        story.edit().fails()
    return story


def row(name, modified=0, **fields):
    return SessionRow(transcript=Transcript("pi", name), id=name, agent="pi", modified=modified, **fields)


def test_a_row_tells_what_the_report_does():
    snapshot = looping().snapshot()
    [found] = listed()
    assert (found.id, found.project_name, found.branch) == ("11111111-aaaa", "shop", "fix/discounts")
    assert (found.title, found.prompts, found.peak) == ("Fix the discount", 1, 31_000)
    assert (found.verdict, found.reason) == ("handoff", snapshot.verdict.reason)
    assert (found.dollars, found.limit) == (snapshot.spend.dollars, snapshot.context.limit.tokens)
    assert (found.findings.alarms, found.findings.open) == (1, 1)
    assert found.text == "Fix the discount\ncart.py"


def test_the_list_is_usable_while_it_fills_newest_first():
    for age in range(3):
        os.utime(Story(session_id=f"s{age}").user("Go").says("Gone.").save(), (START - age,) * 2)
    sessions, seen = SessionList(Config()), []
    sessions.refresh(lambda *progress: seen.append((progress, [one.prompts for one in sessions.rows()])))
    assert seen == [((done, 3), [1] * done + [None] * (3 - done)) for done in range(4)]
    assert [one.id for one in sessions.rows()] == ["s0", "s1", "s2"]
    sessions.refresh(lambda *progress: pytest.fail("nothing changed"))


def test_secrets_stay_out_of_rows():
    key = "ghp_" + "a1B2" * 9
    Story().user(f"Push with {key}").says("Pushed.").save()
    assert "Push with [redacted]" in (shown := repr(listed()))
    assert key not in shown


def test_a_dismissal_or_a_new_line_changes_the_verdict():
    story = looping()
    [finding], transcript = story.findings("error-loop"), story.transcript()
    assert listed()[0].verdict == "handoff"
    sidecar.toggle_dismissed(transcript, finding.id)
    assert listed()[0].verdict == "healthy"
    assert listed(Config(context=ContextConfig(limit=10_000)))[0].verdict == "handoff"


def test_the_worst_that_a_session_reached_is_kept():
    looping().edit().passes().save()
    assert [(row.verdict, row.worst) for row in listed()] == [("healthy", "handoff")]


@pytest.mark.parametrize(("silence", "status", "running"), [(5, "waiting", True), (3600, "idle", False)])
def test_status_follows_the_clock(silence, status, running):
    story = Story().user("Go").says("Gone.")
    story.save()
    [found] = listed(now=story.time + silence)
    assert (found.status, found.running) == (status, running)


@pytest.mark.parametrize(("session", "running"), [("11111111-aaaa", True), ("another", False)])
def test_the_clients_own_word_decides_whether_it_runs(home, session, running):
    story = Story().user("Go").says("Gone.")
    story.save()
    (home / ".claude/sessions").mkdir()
    (home / ".claude/sessions/1.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": session}))
    assert [listed(now=story.time + silence)[0].running for silence in (5, 3600)] == [running] * 2


def test_a_session_in_a_database_is_followed(home, tmp_path):
    steps = [Prompt("Fix it"), Run("pytest", "1 passed"), Say("Done.")]
    opencode.write(steps, home, tmp_path)
    (sessions := SessionList(Config())).refresh()
    opencode.write([*steps, Prompt("And more"), Say("Done too.")], home, tmp_path)
    sessions.refresh()
    assert [(one.agent, one.prompts) for one in sessions.rows(tmp_path)] == [("opencode", 2)]


def test_a_folder_includes_its_worktrees(tmp_path):
    main, linked, other = (tmp_path / name for name in ("main", "linked", "other"))
    for folder in (main / ".git/worktrees/linked", linked / "src", other / ".git"):
        folder.mkdir(parents=True)
    (linked / ".git").write_text(f"gitdir: {main}/.git/worktrees/linked\n")
    (main / ".git/worktrees/linked/gitdir").write_text(f"{linked}/.git\n")
    (main / ".git/worktrees/linked/commondir").write_text("../..\n")
    for folder in (main, linked, other):
        Story(folder, folder.name).user("Go").save()
    found = [sorted(one.id for one in listed(folder=folder)) for folder in (main, linked / "src", other, Path("/x/y"))]
    assert found == [["linked", "main"], ["linked", "main"], ["other"], []]


def test_a_new_session_joins_its_folder(tmp_path):
    (sessions := SessionList(Config())).refresh()
    assert sessions.rows(tmp_path) == []
    Story(tmp_path).user("Go").save()
    sessions.refresh()
    assert len(sessions.rows(tmp_path)) == 1


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", ["prompt", "title", "file"]),
        ("DISCOUNT", ["title", "prompt"]),
        ("dicsount", ["title", "prompt"]),
        ("discount rounding", ["prompt"]),
        ("tax_rules.py", ["file"]),
        ("折扣", ["file"]),
        ("prom", ["prompt"]),
        ("tex", []),
        ("kubernetes", []),
    ],
)
def test_search(query, names):
    rows = [
        row("prompt", title="Totals", text="the discount has a rounding error"),
        row("title", title="Fix the discount"),
        row("file", title="修复折扣", text="src/tax_rules.py"),
    ]
    assert [one.id for one in search_rows(rows, query)] == names


def test_running_sessions_sort_by_who_needs_attention():
    rows = [
        row("alarmed", 1, verdict="handoff", running=True, status="working"),
        row("waiting", 2, verdict="healthy", running=True, status="waiting"),
        row("working", 3, verdict="healthy", running=True, status="working"),
        row("recent", 9),
        row("over", 8, verdict="handoff"),
    ]
    assert in_order(reversed(rows), "attention") == rows
