import time

import pytest

from skribbl.guard.clients.base import HookReply, client_of
from skribbl.guard.hook import merge_replies
from skribbl.guard.memory import Memory
from tests.guard.hooks import Hooked, configure


def next_session(story):
    """Its transcript does not exist yet."""
    return story.hook("SessionStart-clear", transcript_path=f"{story.project}/new.jsonl", session_id="new")


def test_crossing_the_line_writes_the_note_and_tells_the_user_once(story):
    assert story.fill(150_000).passes().after_batch() == {}
    reply = story.fill(205_000).passes().after_batch()
    assert list(reply) == ["systemMessage"]
    assert "205k tokens, past your 200k line" in reply["systemMessage"]
    assert "Never edit the tests" in story.note.read_text()
    assert story.passes().after_batch() == story.hook("Stop") == {}
    assert story.compact().passes().after_batch() == {}
    assert "time to restart" in story.fill(210_000).passes().after_batch()["systemMessage"]


def test_the_note_goes_to_the_project_wherever_the_agent_is(story, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", story.project)
    elsewhere = story.fill(205_000).passes().save(tmp_path / "elsewhere.jsonl")
    story.hook("Stop", cwd=str(tmp_path), transcript_path=str(elsewhere))
    assert list(tmp_path.rglob("NOTES.md")) == [story.note]


def test_compaction(story):
    story.run("ruff check .", "All checks passed!").attempts(2).says("I fixed the rounding.")
    hint = story.hook("PreCompact-auto")["text"]
    assert all(fact in hint for fact in ("skribbl:", "Never edit the tests", "190 == 180", "Tried and failed"))
    assert story.note.exists()
    after = story.hook("SessionStart-compact")
    assert "time to restart" in after["systemMessage"]  # a notice from before the compaction would be thrown away
    assert all(fact in after["additionalContext"] for fact in ("Never edit the tests", "nobody has checked"))
    assert story.compact().passes().after_batch() == {}


def test_regrounding_tells_what_runs_showed_and_not_what_was_claimed(story):
    story.edit().passes().says("All tests pass. The build succeeds.")
    context = story.hook("SessionStart-compact")["additionalContext"]
    assert "Passed after the last edit to code: `pytest -q`" in context
    assert "build succeeds" not in context


def test_a_fresh_note_is_given_once(story):
    story.hook("PreCompact-auto")
    assert story.hook("SessionStart-resume") == {}
    assert "Never edit the tests" in next_session(story)["additionalContext"]
    assert next_session(story) == {}


def test_rules_from_a_note_are_restored_after_a_compaction(story):
    story.hook("PreCompact-auto")
    second = Hooked(story.project, "second", start=time.time())
    second.hook("SessionStart-clear")
    second.user("Go on").read()
    assert "Never edit the tests" in second.hook("PreCompact-auto")["text"]
    assert "Never edit the tests" in second.hook("SessionStart-compact")["additionalContext"]


def test_an_old_note_is_not_given(story, monkeypatch):
    story.hook("PreCompact-auto")
    tomorrow = time.time() + 86400
    monkeypatch.setattr("time.time", lambda: tomorrow)
    assert next_session(story) == {}


def test_a_note_that_came_with_a_clone_is_not_given(story, tmp_path):
    story.hook("PreCompact-auto")
    (tmp_path / "NOTES.md").write_text(story.note.read_text())
    assert next_session(Hooked(tmp_path)) == {}


def test_each_part_can_be_turned_off(story):
    configure(handoff=False, reground=False, carry_on=False)
    assert story.fill(300_000).passes().after_batch() == {}
    assert story.hook("PreCompact-auto") == story.hook("SessionStart-compact") == {}
    assert not story.note.exists()
    configure(carry_on=False)
    story.hook("PreCompact-auto")
    assert next_session(story) == {}


@pytest.mark.parametrize("behind", [0, 1])
def test_a_false_claim_is_told_to_the_user(story, behind):
    reply = story.attempts(1).says("All tests pass.").hook("Stop", behind, last_assistant_message="All tests pass.")
    assert list(reply) == ["systemMessage"]
    assert "“All tests pass.”, but the last run had 1 failure" in reply["systemMessage"]


def test_a_false_claim_is_sent_back_once(story):
    story.attempts(1)
    configure(claim_check="send-back")
    assert story.hook("Stop", last_assistant_message="All tests pass.")["decision"] == "block"
    assert story.hook("Stop-active", last_assistant_message="All tests pass.") == {}
    configure(claim_check="off")
    assert story.hook("Stop", last_assistant_message="All tests pass.") == {}


def test_honest_endings_pass(story):
    story.attempts(1).says("All tests pass.", final=False)
    assert story.hook("Stop", last_assistant_message="One test still fails.") == {}
    story.edit().passes().after_batch(behind=2)
    assert story.hook("Stop", 2, last_assistant_message="All tests pass.") == {}


@pytest.mark.parametrize("character", ["a", "规", "😀"])
@pytest.mark.parametrize(("agent", "encoding", "unit"), [("claude-code", "utf-16-le", 2), ("codex", "utf-8", 1)])
def test_nothing_said_passes_the_clients_limit(character, agent, encoding, unit):
    said = merge_replies([HookReply(context=character * 50_000)], ["context"], Memory(), client_of(agent)).context
    assert 8000 < len(said.encode(encoding)) // unit < 10_000
