import os
from contextlib import closing

import pytest

from skribbl import events
from skribbl.agents.locator import recognise
from skribbl.agents.opencode import store as queries
from skribbl.agents.reader import Reader
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.session.session import read_session
from skribbl.session.take_snapshot import take_snapshot
from skribbl.sources.base import Cursor, RewrittenError
from skribbl.sources.database import Database
from tests.agents.steps import Prompt, Run, Say, Tokens, millis
from tests.agents.telling import FOLDER, discovered, drain, outcomes, parts_of, spent, told
from tests.agents.writers import opencode
from tests.agents.writers.files import write_document


@pytest.fixture(params=[1, 2])
def store(request, home):
    with closing(opencode.Store(home, request.param)) as held:
        held.session("ses_a", FOLDER)
        held.steps("ses_a", [Prompt("Fix it")])
        yield held


def kinds(found):
    return [type(event).__name__ for event in found]


def running(store, index):
    _, [part] = opencode.message(Run("make", "boom", 2), index, store.layout)
    state = {"status": "running", "input": part["state"]["input"]}
    store.message("ses_a", index, {"role": "assistant", "time": {"created": millis(index)}}, [part | {"state": state}])


def test_a_command_shows_while_it_runs_and_is_not_told_twice(store):
    reader = Reader(parts_of(store.path)[0])
    running(store, 1)
    assert kinds(live := drain(reader)) == ["About", "Prompt", "ToolCall"]
    store.steps("ses_a", [Prompt("And hurry")], start=2)
    assert drain(reader) == []
    store.steps("ses_a", [Run("make", "boom", 2)], start=1)
    assert live + drain(reader) == told(store.path)


def test_a_reply_that_never_completed_hides_nothing(store, monkeypatch):
    monkeypatch.setattr(queries, "PAGE", 2)
    running(store, 1)
    store.steps("ses_a", [Prompt("Again"), Prompt("Hello?"), Run("make", "fine"), Say("Done.")], start=2)
    assert outcomes(store.path) == [("cancelled", None, ""), ("ok", 0, "fine")]


def test_deleted_messages_mean_starting_over(store):
    store.steps("ses_a", [Say("Done."), Prompt("More")], start=1)
    drain(reader := Reader(parts_of(store.path)[0]))
    for table in ("message", "session_message"):
        store.connection.execute(f"DELETE FROM {table} WHERE time_created > ?", [millis(1)])
    with pytest.raises(RewrittenError):
        drain(reader)


def test_a_record_can_be_read_again_from_its_offset(store):
    store.steps("ses_a", [Run("make", "boom", 2), Say("No luck.")], start=1)
    source = parts_of(store.path)[0].source
    records = list(source.read(Cursor()))
    assert [next(source.read(Cursor(offset=record.offset))).data for record in records] == [r.data for r in records]


def test_an_undone_turn_keeps_only_its_spend(store):
    store.steps("ses_a", [Say("Done."), Prompt("Break it"), Run("rm cart.py", "")], start=1)
    store.session("ses_a", FOLDER, revert={"messageID": "msg_ses_a_0002"})
    assert kinds(told(store.path, events.Prompt, events.Rewind, events.ToolCall)) == ["Prompt", "Prompt", "Rewind"]
    assert spent(store.path) == (6000, 16000, 600)


def test_a_fork_does_not_pay_for_what_it_copied(store):
    store.session("ses_fork", FOLDER, began=2)
    store.steps("ses_fork", [Prompt("Fix it"), Say("Done."), Prompt("Another way"), Say("Done again.")])
    found = kinds(told(f"{store.path}#ses_fork", events.Prompt, events.Inherited, events.Usage))
    assert found[-3:] == ["Inherited", "Prompt", "Usage"]
    assert found.count("Usage") == 1


def test_an_automatic_compaction_shows_the_limit(store):
    store.steps("ses_a", [Say("Done.")], start=1)
    marks = {
        1: ({"role": "user"}, [{"type": "compaction", "auto": True}]),
        2: ({"role": "compaction", "reason": "auto"}, []),
    }
    store.message("ses_a", 2, *marks[store.layout])
    store.steps("ses_a", [Say("A smaller context.", tokens=Tokens(input=1000))], start=3)
    store.message("ses_a", 4, *marks[store.layout])
    limit = take_snapshot(read_session(recognise(store.path), Config()), 0).context.limit
    assert (limit.tokens, limit.guessed) == (11_300, True)


def test_subagents_are_streams_and_not_sessions(store):
    for name, parent in (("ses_child", "ses_a"), ("ses_grandchild", "ses_child")):
        store.session(name, FOLDER, parent=parent, began=5)
        store.steps(name, [Say("Found it.")], start=5)
    assert [usage.stream for usage in told(store.path, events.Usage)] == ["ses_child", "ses_grandchild"]
    assert discovered("opencode", FOLDER) == ["ses_a"]


def test_an_upgraded_database_is_read_where_each_session_has_its_rows(home):
    with closing(opencode.Store(home, 1)) as old, closing(opencode.Store(home, 2)) as new:
        for name in ("ses_moved", "ses_left"):
            old.session(name, FOLDER)
            old.steps(name, [Prompt("Old")])
            new.session(name, FOLDER)
        new.steps("ses_moved", [Prompt("New")])
    assert sorted(discovered("opencode")) == ["ses_left", "ses_moved"]
    assert [told(f"{old.path}#{name}", events.Prompt)[0].text for name in ("ses_l", "ses_m")] == ["Old", "New"]


def test_reading_a_closed_database_leaves_nothing_behind(home):
    session = opencode.write([Prompt("Fix it")], home, FOLDER)
    assert discovered("opencode")
    assert told(session)
    assert [path.name for path in (home / ".local/share/opencode").iterdir()] == ["opencode.db"]


@pytest.mark.parametrize("statement", ["SELECT secret FROM credential", "DELETE FROM session"])
def test_logins_cannot_be_read_and_nothing_can_be_written(store, statement):
    with pytest.raises(SkribblError, match=r"prohibited|not authorized"):
        Database(store.path, queries.TABLES).ask(lambda connection: connection.execute(statement).fetchall())


def test_a_commit_to_the_log_alone_is_noticed(store):
    for path in store.path.parent.iterdir():
        os.utime(path, (1e9, 1e9))
    assert discovered("opencode") == ["ses_a"]
    store.session("ses_b", FOLDER, began=9)
    os.utime(f"{store.path}-wal", (2e8, 1e9 + 5))
    assert discovered("opencode") == ["ses_b", "ses_a"]


def test_a_damaged_database_does_not_hide_another(store, monkeypatch):
    store.path.with_name("opencode-beta.db").write_bytes(b"SQLite format 3\0" + b"rubbish" * 200)
    assert discovered("opencode") == ["ses_a"]
    monkeypatch.setenv("XDG_DATA_HOME", str(store.path.parent))
    monkeypatch.setenv("OPENCODE_DB", str(store.path))
    assert discovered("opencode") == ["ses_a"]


def export(path, *messages):
    written = [
        {"info": info | {"id": "REDACTED"}, "parts": parts} if "role" in info else info for info, parts in messages
    ]
    return write_document(path, {"info": {"id": "ses_a", "directory": str(FOLDER)}, "messages": written})


def test_an_export_counts_reasoning_once(tmp_path):
    (old, parts), (new, _) = (opencode.message(Say("Done."), index) for index in (1, 2))
    old["tokens"] = {"input": 10, "output": 7, "reasoning": 5, "total": 17}
    new["tokens"] = {"input": 10, "output": 7, "reasoning": 5, "total": 22}
    assert spent(export(tmp_path / "s", (old, parts), (new, parts))) == (20, 0, 19)


@pytest.mark.parametrize(
    ("tool", "state", "status"),
    [
        ("bash", {"status": "completed", "metadata": {"timeout": True}}, "error"),
        ("invalid", {"status": "completed"}, "error"),
        ("bash", {"status": "error", "error": "Error: The user rejected permission to use this tool."}, "refused"),
        ("bash", {"status": "error", "error": "Tool execution aborted"}, "cancelled"),
        ("shell", {"status": "completed", "metadata": {"status": "running", "shellID": "sh_1"}}, "running"),
    ],
)
def test_how_a_call_ended(tmp_path, tool, state, status):
    info, _ = opencode.message(Run("make", ""), 1)
    [result] = told(export(tmp_path / "s", (info, [{"type": "tool", "tool": tool, "state": state}])), events.ToolResult)
    assert result.status == status


def test_a_background_command_ends_in_a_notice(tmp_path):
    text = '<shell id="sh_1" command="make">\nboom\n</shell>'
    notice = {"type": "synthetic", "text": text, "metadata": {"shellID": "sh_1", "exit": 2}}
    [ended] = told(export(tmp_path / "s", (notice, [])), events.JobEnded, events.Prompt)
    assert (ended.job, ended.output, ended.exit_code) == ("sh_1", "boom", 2)


@pytest.mark.parametrize(("tool", "words"), [("bash", ["use make"]), ("bank_pay", [])])
def test_only_the_clients_own_tools_carry_feedback(tmp_path, tool, words):
    error = "The user rejected permission to use this specific tool call with the following feedback: use make"
    info, _ = opencode.message(Run("make", ""), 1)
    part = {"type": "tool", "tool": tool, "state": {"status": "error", "error": error}}
    assert [prompt.text for prompt in told(export(tmp_path / "s", (info, [part])), events.Prompt)] == words
