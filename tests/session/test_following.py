import json
import os
import time

import pytest

from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.handoff.reset import start_line
from skribbl.handoff.restarts import find_restart
from skribbl.handoff.saving import hand_off
from skribbl.session import checkpoint
from skribbl.session.follower import JUST_STARTED_SECONDS, RESTART_SECONDS, SWITCH_SHOWN_SECONDS, Follower, Waiting
from skribbl.session.succession import QUIET_SECONDS
from tests.story import START, Story

CLEAR = "<command-name>/clear</command-name>"


class Desk:
    """A project folder, its clients and a clock."""

    def __init__(self, home):
        self.home, self.folder, self.now = home, home / "shop", START + 600
        self.folder.mkdir()

    def story(self, name, opening="Fix the cart", tokens=150_000):
        return Story(self.folder, name, self.now - 60).user(opening).fill(tokens).says("Looking at it.")

    def write(self, story):
        self.now += 5
        path = story.save()
        os.utime(path, (self.now, self.now))
        return path

    def client(self, name, session):
        path = self.home / ".claude/sessions" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"pid": os.getpid(), "sessionId": session}))
        return path

    def follow(self, named=None, agent=None):
        self.follower = Follower(Config(), self.folder, self.now, agent, named and str(named), find_restart)
        return self.look()

    def look(self, after=1):
        self.now += after
        self.follower.check_sessions(self.now)
        self.follower.read(self.now)
        return self.follower.view

    def watched(self, after=1):
        """The ids of the session that is watched and of the one that `n` switches to."""
        view = self.look(after)
        return view.snapshot.session_id, view.other_session and view.other_session.path.stem


@pytest.fixture
def desk(home):
    return Desk(home)


@pytest.fixture
def running(desk):
    """Session `a`, open in client 1 and being followed."""
    desk.write(story := desk.story("a"))
    desk.client(1, "a")
    desk.follow()
    return story


def test_it_waits_and_says_where_it_looks_then_attaches(desk):
    view = desk.follow()
    assert view.wanted == str(desk.folder)
    assert ("Claude Code", desk.home / ".claude", False) in view.roots
    desk.write(desk.story("a"))
    assert desk.watched() == ("a", None)


def test_it_attaches_to_the_newest_and_takes_in_what_is_added(desk):
    desk.write(desk.story("old"))
    desk.write(story := desk.story("new"))
    assert desk.follow().snapshot.session_id == "new"
    desk.write(story.fill(160_000).says("More."))
    assert desk.look().snapshot.context.tokens == 160_000


def test_the_snapshot_is_kept_while_nothing_changes(desk, running):
    assert desk.look().snapshot is desk.look().snapshot


def test_it_follows_its_client_through_clear_and_reports_the_tokens_freed(desk, running):
    desk.client(1, "b")
    assert desk.watched() == ("a", None)  # the new file is not there yet
    desk.write(story := Story(desk.folder, "b").user(CLEAR))
    switch = desk.look().switch
    assert (switch.reason, switch.tokens_saved) == ("cleared", None)
    desk.write(story.user("Carry on").fill(21_000).says("Reading the note."))
    assert desk.look().switch.tokens_saved == 129_000
    desk.write(story.fill(60_000).says("More."))
    assert desk.look().switch.tokens_saved == 129_000
    assert desk.look(SWITCH_SHOWN_SECONDS).switch is None


def test_it_follows_its_client_into_an_older_session(desk):
    desk.write(desk.story("older", tokens=50_000))
    desk.write(desk.story("a"))
    desk.client(1, "a")
    desk.follow()
    desk.client(1, "older")
    view = desk.look()
    assert (view.snapshot.session_id, view.switch.reason, view.switch.tokens_saved) == ("older", "resumed", None)


def test_it_follows_clear_when_the_client_s_file_goes_stale(desk, running):
    desk.write(desk.story("b", CLEAR))
    assert desk.watched() == ("b", None)


def test_a_neighbour_is_offered_and_never_jumped_to(desk, running):
    desk.client(2, "b")
    desk.write(desk.story("b"))
    assert desk.watched(QUIET_SECONDS * 2) == ("a", "b")
    desk.follower.watch(desk.follower.view.other_session, desk.now)
    assert desk.watched() == ("b", None)


@pytest.mark.parametrize("client_says", ["b", "c"])
def test_a_neighbour_s_clear_is_not_ours(desk, running, client_says):
    desk.client(2, "b")
    desk.write(desk.story("b"))
    desk.look()
    desk.client(2, client_says)
    desk.write(desk.story("c", CLEAR))
    assert desk.watched()[0] == "a"
    desk.client(2, "another").unlink()
    assert desk.watched()[0] == "a"


def test_the_offer_ends_with_the_neighbour(desk, running):
    client = desk.client(2, "b")
    desk.write(desk.story("b"))
    assert desk.watched() == ("a", "b")
    client.unlink()
    assert desk.watched() == ("a", None)


def test_when_its_session_ends_it_moves_to_a_new_one_but_not_to_a_neighbour(desk, running):
    desk.client(2, "b")
    desk.write(other_session := desk.story("b"))
    desk.look()
    (desk.home / ".claude/sessions/1.json").unlink()
    desk.write(other_session.says("Still here."))
    assert desk.watched() == ("a", "b")
    desk.client(3, "c")
    desk.write(desk.story("c"))
    assert desk.watched()[0] == "c"
    assert desk.follower.view.switch.reason == "ended"


def test_with_no_trace_of_clients_silence_ends_a_session(desk):
    desk.write(desk.story("a"))
    desk.follow()
    desk.write(desk.story("b"))
    assert desk.watched() == ("a", "b")
    assert desk.watched(QUIET_SECONDS) == ("b", None)


def test_with_no_trace_of_clients_a_session_that_spoke_since_is_alive(desk):
    desk.write(story := desk.story("a"))
    desk.follow()
    desk.write(desk.story("b"))
    desk.look()
    desk.write(story.says("Done."))
    assert desk.watched(QUIET_SECONDS * 2) == ("a", "b")


def test_a_stale_client_file_does_not_end_a_session_that_grows(desk):
    desk.client(1, "long-gone")
    desk.write(story := desk.story("a"))
    desk.follow()
    desk.write(story.says("More."))
    desk.write(desk.story("b"))
    assert desk.watched() == ("a", "b")


def test_a_long_command_is_not_the_end(desk):
    desk.write(desk.story("a").user("Run it all").says("Running.", final=False).thinks("Slow."))
    desk.follow()
    desk.write(desk.story("b"))
    assert desk.watched(QUIET_SECONDS * 2) == ("a", "b")


def test_an_old_session_that_was_picked_is_not_left_for_the_running_one(desk):
    old = desk.write(desk.story("old"))
    desk.write(story := desk.story("a"))
    desk.client(1, "a")
    transcript = desk.follow().snapshot.transcript
    desk.follower.watch(type(transcript)("claude-code", str(old)), desk.now)
    desk.write(story.says("More."))
    assert desk.watched() == ("old", "a")


def test_a_named_session_is_not_left(desk):
    desk.client(1, "a")
    desk.follow(desk.write(desk.story("a")))
    desk.client(1, "b")
    desk.write(desk.story("b", CLEAR))
    assert desk.watched(QUIET_SECONDS) == ("a", "b")


def test_a_deleted_transcript_is_named_and_the_next_one_taken(desk, running):
    running.save().unlink()
    snapshot = desk.look().snapshot
    assert "No such file" in snapshot.troubles[0]
    assert snapshot.context.tokens == 150_000
    desk.write(desk.story("b"))
    assert desk.watched() == ("b", None)


def test_a_named_file_that_has_just_been_started_is_waited_for(desk):
    path = desk.home / "started.jsonl"
    path.touch()
    os.utime(path, (desk.now, desk.now))
    assert desk.follow(path) == Waiting(str(path), (), ())
    path.write_text("not a transcript\n")
    assert "not a transcript" in desk.look().troubles[0]
    desk.story("a").save(path)
    assert desk.watched() == ("a", None)


def test_a_named_file_that_has_long_been_empty_is_an_error(desk):
    path = desk.home / "empty.jsonl"
    path.touch()
    os.utime(path, (0, desk.now - JUST_STARTED_SECONDS - 1))
    with pytest.raises(SkribblError, match="is empty"):
        desk.follow(path)


def test_a_long_transcript_shows_its_fill_first_and_is_read_only_once(desk):
    story = desk.story("a")
    for _ in range(30):
        story.read(output="text\n" * 8000)
    desk.write(story.fill(190_000).says("Done."))
    desk.follower = Follower(Config(), desk.folder, desk.now)
    first = desk.follower.view.snapshot
    assert (first.context.tokens, first.progress < 0.1) == (190_000, True)
    assert desk.look().snapshot.progress == 1
    assert checkpoint.resume(first.transcript, Config()).main.state.clock.line == story.line


def handed_off(desk, story):
    """The start line of the story's note. The journal goes by the real clock, so the desk's is set to it."""
    line = start_line(story.snapshot(), hand_off(story.snapshot(), Config()).path)
    desk.now = time.time() + 60
    return line


@pytest.mark.parametrize("named", [None, "a"])
def test_it_follows_a_restart_while_the_old_session_runs_and_lets_the_user_go_back(desk, running, named):
    line = handed_off(desk, running)
    desk.follow(named)
    desk.write(desk.story("other", "What is in NOTES.md?"))
    assert desk.watched()[0] == "a"
    desk.write(Story(desk.folder, "b", desk.now).user(line))
    assert (desk.watched()[0], desk.look().switch.reason) == ("b", "restarted")
    desk.write(running.says("Still here."))
    assert desk.watched(after=QUIET_SECONDS + 1)[0] == "b"
    desk.follower.watch(running.transcript(), desk.now)
    assert desk.watched(RESTART_SECONDS)[0] == "a"


def test_it_does_not_follow_the_restart_of_another_session(desk, running):
    desk.write(other := desk.story("other"))
    desk.write(Story(desk.folder, "b", time.time()).user(handed_off(desk, other)))
    assert desk.watched()[0] == "a"


def test_it_follows_a_restart_in_another_agent(desk, running):
    line = handed_off(desk, running)
    desk.follow(agent="claude-code")
    header = {"type": "session_meta", "payload": {"id": "b", "cwd": str(desk.folder)}}
    prompt = {"type": "event_msg", "payload": {"type": "user_message", "message": line}}
    path = desk.home / ".codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-b.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text("".join(json.dumps({"timestamp": desk.now, **row}) + "\n" for row in (header, prompt)))
    os.utime(path, (desk.now, desk.now))
    assert desk.look(RESTART_SECONDS).snapshot.transcript.agent == "codex"
