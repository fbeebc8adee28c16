"""The index is only a cache: whatever happens to it, the answers stay right."""

import json
import multiprocessing
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from skribbl.config import Config, PriceConfig
from skribbl.history.index import entries, index, store
from skribbl.history.index.store import index_path
from skribbl.history.sessions.session_list import SessionList
from skribbl.history.usage.totals import Query, total_usage
from skribbl.sources import lines
from tests.story import Story

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes and names")


def history(size=3):
    stories = [Story(session_id=f"session-{n}").user(f"Task {n}").passes().says("Done.") for n in range(size)]
    for story in stories:
        story.save()
    return stories


def replies(config=None):
    return total_usage(config or Config(), Query()).overall.tally.replies


def sessions_read(config=None):
    totals = []
    total_usage(config or Config(), Query(), on_progress=lambda done, total: totals.append(total))
    return max(totals, default=0)


def append(story, path):
    with path.open("a") as file:
        file.write(story.text()[path.stat().st_size :])


def change_index(statement):
    with closing(sqlite3.connect(index_path(), isolation_level=None)) as connection:
        connection.executescript(statement)


@pytest.fixture
def parallel(monkeypatch):
    monkeypatch.setattr(index, "PARALLEL_BYTES", 0)


def test_only_what_changed_is_read():
    stories = history()
    assert (sessions_read(), sessions_read()) == (3, 0)
    stories[0].says("More.").save()
    assert (sessions_read(), replies()) == (1, 7)


@pytest.mark.parametrize("update", [replies, lambda: SessionList(Config()).refresh()])
def test_reading_goes_on_from_the_saved_offset(monkeypatch, update):
    [story] = history(1)
    path = story.save()
    update()
    size, offsets, records = path.stat().st_size, [], lines._records
    monkeypatch.setattr(lines, "_records", lambda file, cursor: offsets.append(cursor.offset) or records(file, cursor))
    append(story.says("More."), path)
    update()
    assert offsets == [size]


def test_a_resumed_analysis_equals_a_fresh_one():
    story = Story().user("Fix the discount").fails().edit().fails()
    path = story.save()
    SessionList(Config()).refresh()
    append(story.edit().fails().edit().fails().user("And the tax"), path)
    (resumed := SessionList(Config())).refresh()
    index_path().unlink()
    (fresh := SessionList(Config())).refresh()
    assert (resumed.rows(), resumed.series()) == (fresh.rows(), fresh.series())
    assert fresh.rows()[0].findings.open


def test_a_rewritten_transcript_is_read_again():
    history(1)
    assert replies() == 2
    Story(session_id="session-0").user("Something else").says("No.").save()
    assert replies() == 1


def test_a_subagents_file_may_come_and_go():
    folder = history(1)[0].save().with_suffix("")
    assert replies() == 2
    subagent = Story().user("Survey").says("Found.").save(folder / "subagents/agent-a1.jsonl")
    assert replies() == 3
    subagent.unlink()
    assert replies() == 2


def test_a_settled_session_is_searched_for_files_once_more_and_then_no_longer(monkeypatch):
    history(1)
    replies()
    later = time.time() + 2 * entries.SETTLED_SECONDS
    monkeypatch.setattr(entries.time, "time", lambda: later)
    assert sessions_read() == 1
    monkeypatch.setattr(entries, "_part_files", None)
    assert sessions_read() == 0


def test_a_deleted_transcript_leaves_nothing_behind():
    path = history()[1].save()
    SessionList(Config()).refresh()
    assert b"Task 1" in index_path().read_bytes()
    path.unlink()
    assert replies() == 4
    assert b"Task 1" not in index_path().read_bytes()


DAMAGES = {
    "deleted": lambda: index_path().unlink(),
    "garbage": lambda: index_path().write_bytes(b"not a database" * 999),
    "cut short": lambda: index_path().write_bytes(index_path().read_bytes()[:5000]),
    "another layout": lambda: change_index("DROP TABLE entries; CREATE TABLE entries (other)"),
    "another version": lambda: change_index("UPDATE entries SET version = 'old'"),
    "a damaged value": lambda: change_index("UPDATE entries SET entry = zeroblob(99), state = 'text'"),
    "one wrong byte": lambda: index_path().write_bytes(index_path().read_bytes().replace(b"shop", b"ship")),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_index_is_rebuilt(damage):
    history()
    before = total_usage(Config(), Query("project"))
    DAMAGES[damage]()
    assert total_usage(Config(), Query("project")) == before
    assert sessions_read() == 0


def test_an_index_that_is_deleted_between_refreshes_is_made_again():
    [story] = history(1)
    (sessions := SessionList(Config())).refresh()
    index_path().unlink()
    story.user("More").save()
    sessions.refresh()
    assert (sessions.rows()[0].prompts, index_path().exists()) == (2, True)


def test_new_prices_outdate_it():
    history(1)
    replies()
    config = Config(prices={"claude-opus-5-6": PriceConfig(input=0, output=1)})
    assert total_usage(config, Query()).overall.tally.cost == 400 * 1000


def test_it_works_without_a_cache(home):
    (home / ".cache").write_text("a file, where a folder is needed")
    stories = history()
    assert replies() == 6
    (sessions := SessionList(Config())).refresh()
    stories[0].user("More").save()
    sessions.refresh()
    assert sorted(row.prompts for row in sessions.rows()) == [1, 1, 2]


def test_a_locked_index_is_left_alone(monkeypatch):
    history()
    replies()
    monkeypatch.setattr(store, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(index_path(), isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert replies() == 6
    assert sessions_read() == 0


@posix_only
def test_only_its_owner_can_read_it():
    history(1)
    replies()
    assert [path.stat().st_mode & 0o777 for path in (index_path(), index_path().parent)] == [0o600, 0o700]


def test_two_processes_at_once():
    history(12)
    command = [sys.executable, "-m", "skribbl", "usage", "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(2)]
    outputs = [process.communicate() for process in processes]
    assert [(json.loads(out)["totals"]["replies"], err) for out, err in outputs] == [(24, b"")] * 2
    assert sessions_read() == 0


def test_damaged_transcripts_are_named_and_hide_nothing():
    folder = history()[0].save().parent
    (folder / "noise.jsonl").write_bytes(b"\x00\xff garbage\n" * 3)
    (folder / "packed.jsonl").write_bytes(b"\x1f\x8b broken")
    for _ in ("cold", "warm"):
        totals = total_usage(Config(), Query())
        noise, packed = sorted(totals.troubles)
        assert totals.overall.tally.replies == 6
        assert noise == f"{folder / 'noise.jsonl'}: 3 damaged lines skipped"
        assert packed.startswith(f"{folder / 'packed.jsonl'}: cannot be unpacked")


def test_a_fault_in_the_analysis_hides_nothing_either(monkeypatch):
    history()
    read = lines._records
    monkeypatch.setattr(lines, "_records", lambda file, at: 1 / 0 if "session-1" in file.name else read(file, at))
    totals = total_usage(Config(), Query())
    assert totals.overall.tally.replies == 4
    assert [trouble.rpartition(os.sep)[2] for trouble in totals.troubles] == ["session-1.jsonl: division by zero"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_text():
    folder = history(1)[0].save().parent
    Story().user("Go").says("Gone.").save(folder / os.fsdecode(b"\xff.jsonl"))
    assert (replies(), replies()) == (3, 3)


def test_other_processes_give_the_same_rows(monkeypatch, tmp_path):
    history(5)
    (alone := SessionList(Config())).refresh()
    index_path().unlink()
    for module in ("msgspec", "multiprocessing"):  # the user's project is no place to import from
        (tmp_path / f"{module}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(index, "PARALLEL_BYTES", 0)
    monkeypatch.setattr(entries.Task, "_read", None)  # in this process only
    monkeypatch.setattr(sys, "stderr", None)  # Textual leaves it without a file, too
    (together := SessionList(Config())).refresh()
    assert together.rows() == alone.rows()


def test_where_no_process_starts_this_one_reads(parallel):
    history()
    multiprocessing.set_executable("no-such-python")
    try:
        assert replies() == 6
    finally:
        multiprocessing.set_executable(sys.executable)
    assert "PYTHONSAFEPATH" not in os.environ


def crash_on_one(transcript, config, state):
    if "session-1" in transcript.location:
        os._exit(1)
    return entries.Folded(b"\x01", b"", [], 0)


def test_a_process_that_dies_loses_one_transcript(monkeypatch, parallel, request):
    history(4)
    monkeypatch.syspath_prepend(request.config.rootpath)
    listings = SessionList(Config())._locator.everywhere()
    crashing = index.Index(entries.Fold("test", crash_on_one), int, Config())
    crashing.update(listings)
    [trouble] = crashing.troubles(listings)
    assert len(crashing.summaries) == 3
    assert trouble.endswith("session-1.jsonl: the process that read it ended suddenly")


@pytest.mark.parametrize("threshold", [0, index.PARALLEL_BYTES])
def test_stopping_keeps_what_was_read(monkeypatch, threshold):
    monkeypatch.setattr(index, "PARALLEL_BYTES", threshold)
    history(24)
    seen = []
    SessionList(Config()).refresh(lambda done, total: seen.append(done), lambda: max(seen) > 0)
    left = []
    (sessions := SessionList(Config())).refresh(lambda done, total: left.append(total))
    assert 0 < seen[-1] == 24 - left[0]
    assert sessions.troubles() == []
