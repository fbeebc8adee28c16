import os
import sys
from pathlib import Path

import pytest

from skribbl.agents.codex import rollouts
from skribbl.agents.codex.agent import Codex
from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.events import About, Inherited, Prompt, Rewind, Usage
from skribbl.session.follower import Follower
from tests.agents.codex_records import THREAD, count, dated, event, message, meta, prompt, rollout
from tests.agents.telling import events_of, only

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHILD = dated(20)


def found(home, folder="/shop", agent=None):
    listings = (agent or Codex()).discover(home / ".codex", folder and Path(folder))
    return {listing.id: listing.transcript.location for listing in listings}


def compress(path):
    packed = Path(f"{path}.zst")
    packed.write_bytes(zstd.compress(Path(path).read_bytes()))
    return str(packed)


def after(path, lines, file_id=THREAD):
    """The header fields of a file that goes on from the first lines of another."""
    size = sum(map(len, Path(path).read_bytes().splitlines(keepends=True)[:lines]))
    return {"ordinal": lines, "history_base": {"thread_id": file_id, "end_byte_offset": size}}


def spawned_by(parent):
    return {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}


def own_prompts(events):
    copied = max((index for index, event in enumerate(events) if isinstance(event, Inherited)), default=0)
    return [event.text for event in only(events[copied:], Prompt)]


def spent(events):
    return [usage.input for usage in only(events, Usage)]


def test_sessions_are_found_by_their_folder_whatever_their_day(home):
    old = rollout(home, meta(), day="2025-01-01", store=".codex/sessions/2025/01/01")
    archived = rollout(home, meta(dated(2)), name=dated(2), store=".codex/archived_sessions")
    rollout(home, meta(dated(3), cwd="/other"), name=dated(3))
    Path(rollout(home, name=dated(4))).write_text("damaged\n")
    bare = [{"id": dated(5), "timestamp": "2025-08-20"}, message("user", "<cwd>/shop</cwd>")["payload"]]
    oldest = rollout(home, *bare, name=dated(5))
    assert found(home) == {THREAD: old, dated(2): archived, dated(5): oldest}
    assert len(found(home, None)) == 5


def test_codex_home_moves_the_root(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / ".codex"))
    path = rollout(tmp_path, meta())
    assert [listing.transcript.location for listing in SessionLocator(Config(), "codex").everywhere()] == [path]


def test_a_plain_file_outranks_its_compressed_copy(home):
    plain = rollout(home, meta(), prompt("Go"))
    packed = compress(plain)
    assert found(home) == {THREAD: plain}
    Path(plain).unlink()
    assert found(home) == {THREAD: packed}
    assert own_prompts(events_of(packed)) == ["Go"]


def test_looking_again_reads_only_what_is_new(home, monkeypatch):
    agent, day = Codex(), Path(rollout(home, meta())).parent
    rollout(home, name=CHILD)  # created, but its header is not written yet
    os.utime(day, (1e9, 1e9))
    assert list(found(home, agent=agent)) == [THREAD]
    opened, read_header = [], rollouts._read_header
    monkeypatch.setattr(rollouts, "_read_header", lambda path: opened.append(str(path)) or read_header(path))
    new = [rollout(home, meta(name), name=name) for name in (CHILD, dated(30))]
    assert len(found(home, agent=agent)) == len(found(home, agent=agent)) == 3
    assert sorted(opened) == new


def test_subagents_join_their_parent_without_what_they_copied(home):
    parent = rollout(home, meta(), prompt("Go"), count(100, 100))
    header = meta(CHILD, source=spawned_by(THREAD), subagent_history_start_ordinal=4)
    rows = [header, meta(), prompt("Go"), count(100, 100), prompt("Check"), count(7, 107)]
    rollout(home, *(record | {"ordinal": index} for index, record in enumerate(rows)), name=CHILD)
    rollout(home, meta(dated(30), parent_thread_id=CHILD), count(3, 3), name=dated(30))
    events = events_of(parent)
    assert [(event.stream, event.input) for event in events if isinstance(event, Usage)] == [
        ("main", 100),
        (CHILD, 7),
        (dated(30), 3),
    ]
    assert [(event.stream, event.text) for event in events if isinstance(event, Prompt)] == [
        ("main", "Go"),
        (CHILD, "Check"),
    ]
    assert list(found(home)) == list(found(home, None)) == [THREAD]
    Path(parent).unlink()
    assert (found(home), list(found(home, None))) == ({}, [CHILD])


@pytest.mark.parametrize("packed", [False, True])
def test_a_fork_inherits_the_start_of_its_parent(home, packed):
    parent = rollout(home, meta(cwd="/old"), prompt("Goal"), count(100, 100), prompt("Later"), count(200, 300))
    header = meta(CHILD, forked_from_id=THREAD, **after(parent, 3))
    fork = rollout(
        home, header, count(100, 100), prompt("Other way"), message("assistant", "Ok"), count(7, 107), name=CHILD
    )
    if packed:
        compress(parent)
        Path(parent).unlink()
    events = events_of(fork)
    assert [(event.line, event.text) for event in events if isinstance(event, Prompt)] == [
        (2, "Goal"),
        (6, "Other way"),
    ]
    assert (own_prompts(events), spent(events)) == (["Other way"], [7])
    assert only(events, About) == [About(CHILD, "/shop")] * 2


def test_a_fork_is_read_without_its_parent_and_a_circle_ends(home):
    for base in (THREAD, CHILD):
        header = meta(CHILD, 5, history_base={"thread_id": base, "end_byte_offset": 9})
        path = rollout(home / base, header, prompt("Go"), name=CHILD)
        assert [event.line for event in events_of(path)] == [1, 2]


def test_reverts_keep_the_spend_and_drop_the_turns(home):
    def turn(text, size):
        return prompt(text), message("assistant", "Ok"), count(size, size)

    first = rollout(home, meta(), *turn("Kept", 1), *turn("Undone", 2))
    rollout(home, meta(**after(first, 4)), *turn("Undone too", 3), name=f"{THREAD}_{dated(11)}")
    third = rollout(home, meta(**after(first, 4)), *turn("Kept too", 4), name=f"{THREAD}_{dated(12)}")
    last = rollout(
        home, meta(**after(third, 4, dated(12)) | {"ordinal": 8}), *turn("Last", 5), name=f"{THREAD}_{dated(13)}"
    )
    events = events_of(last)
    assert found(home) == {THREAD: last}
    assert spent(events) == [1, 2, 3, 4, 5]
    assert only(events, Prompt, Rewind) == [
        Prompt("Kept"),
        Prompt("Undone"),
        Rewind(5),
        Prompt("Undone too"),
        Rewind(6),
        Prompt("Kept too"),
        Prompt("Last"),
    ]


def test_the_pane_follows_a_revert_into_its_new_file(home):
    first = rollout(home, meta(), prompt("Kept"), message("assistant", "Ok"))
    now = Path(first).stat().st_mtime
    follower = Follower(Config(), Path("/shop"), now)
    follower.check_sessions(now)
    second = rollout(home, meta(**after(first, 2)), prompt("Instead"), name=f"{THREAD}_{dated(11)}")
    os.utime(second, (now + 5, now + 5))
    follower.check_sessions(now + 6)
    follower.read(now + 6)
    assert follower.view.snapshot.transcript.location == second


def test_an_older_fork_copied_the_turns_that_are_older_than_itself(home):
    copied = [meta(), event("task_started", turn_id=dated(11)), prompt("Goal", 5), count(100, 100, 9)]
    own = [event("task_started", 9, turn_id=dated(21)), prompt("Other way", 9), count(7, 107, 9)]
    events = events_of(rollout(home, meta(CHILD, forked_from_id=THREAD), *copied, *own, name=CHILD))
    assert (len(only(events, Prompt)), own_prompts(events), spent(events)) == (2, ["Other way"], [7])


def test_without_turn_ids_a_copy_ends_at_the_first_pause(home):
    rows = [meta(CHILD), meta(), prompt("Goal"), count(100, 100), prompt("Other way", 4), count(7, 107, 4)]
    events = events_of(rollout(home, *rows, name=CHILD))
    assert (own_prompts(events), spent(events)) == (["Other way"], [7])


def test_equal_counts_in_two_sessions_are_two_replies(home):
    usages = [only(events_of(rollout(home, meta(name), count(1, 1), name=name)), Usage) for name in (THREAD, CHILD)]
    assert usages[0][0].id != usages[1][0].id
