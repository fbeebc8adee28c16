from functools import partial

import pytest

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.history.timeline import replay, timeline
from skribbl.history.timeline.timeline import Timeline
from skribbl.history.timeline.track import neighbour
from skribbl.session.session import Session, read_session
from skribbl.session.take_snapshot import take_snapshot
from skribbl.state.prices import NANO
from tests.agents.test_contract import STORY, WRITERS, transcript_of
from tests.history.delegating import delegate
from tests.story import Story

SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def frequent_saves(monkeypatch):
    """So that a short story is saved, thinned and run up to as a long one is."""
    monkeypatch.setattr(replay, "MIN_GAP", 3)
    monkeypatch.setattr(replay, "MAX_SPREAD", 4)
    monkeypatch.setattr(timeline, "STEPS_BEFORE_SAVE", 2)


def loaded(transcript):
    found = Timeline(transcript, Config())
    found.load()
    return found, found.tracks[MAIN]


def looping():
    story = Story().user("Fix the discount.").thinks("Where is it?").read().fails()
    for _ in range(5):
        story.edit().fails()
    return story


def assert_states_are_those_of_a_fresh_reading(transcript):
    found, track = loaded(transcript)
    indices = range(len(track.steps) - 1)
    for index in (*indices[::-3], *indices[1::4]):
        session = read_session(transcript, Config(), track.steps[index].address.line)
        assert found.snapshot_at(track, index) == take_snapshot(session, session.main.state.clock.latest or 0)


def test_each_thing_that_happened_is_a_step_with_its_mark():
    _, track = loaded(Story().user("Go.").thinks("Hm.").fails().edit().passes().compact().says("Done.").transcript())
    assert [(step.activity.verb, step.mark) for step in track.steps] == [
        ("you", "prompt"),
        ("think", None),
        ("run", "fail"),
        ("edit", None),
        ("run", "pass"),
        ("—", "compaction"),
        ("recap", None),
        ("says", None),
        ("turn", None),
    ]


def test_a_receipt_ends_its_turn_though_the_client_marks_no_end():
    story = Story().user("Go.").edit().says("One.", final=False).user("More.").says("Two.", final=False)
    _, track = loaded(story.transcript())
    assert [step.activity.verb for step in track.steps] == ["you", "edit", "says", "turn", "you", "says", "turn"]


def test_a_receipt_s_detail_is_redacted():
    found, track = loaded(Story().user("Go.").edit(f"{SECRET}.py").says(f"The key is {SECRET}.").transcript())
    detail = "\n".join(line.text for line in found.detail(track, len(track.steps) - 1))
    assert "The key is" in detail
    assert SECRET not in detail


def test_a_finding_is_a_step_when_it_is_raised_and_when_it_worsens():
    story = looping()
    _, track = loaded(story.transcript())
    steps = [step for step in track.steps if step.finding and step.finding.signal == "error-loop" and step.finding.rank]
    [finding] = story.findings("error-loop")
    assert [step.mark for step in steps] == ["warning", "alarm"]
    assert steps[0].address.line == finding.raised.line
    assert track.steps[track.index_of(finding)] is steps[1]


@pytest.mark.parametrize("writer", WRITERS)
def test_every_agents_steps_can_be_replayed_opened_and_searched(writer, home, tmp_path, frequent_saves):
    transcript = transcript_of(WRITERS[writer](STORY, home, tmp_path))
    assert_states_are_those_of_a_fresh_reading(transcript)
    found, track = loaded(transcript)
    [index] = found.search(track, "TOTALS AND ROUNDING")
    assert ("added", "+ ## Totals and rounding") in found.detail(track, index)


def test_states_count_subagents_as_far_as_they_had_come(frequent_saves):
    story = delegate(
        looping(), "scout", "Find the callers.", lambda scout: scout.read("a.py").edit("a.py").says("Two.")
    )
    delegate(story.edit().passes(), "tester", "Run it all.", lambda tester: tester.passes().says("Green."))
    assert_states_are_those_of_a_fresh_reading(story.says("Done.").transcript())


def test_a_step_back_replays_only_a_few_events(frequent_saves, monkeypatch):
    story = Story().user("Read it all.")
    for number in range(100):
        story.read(f"file_{number}.py")
    found, track = loaded(story.transcript())
    found.snapshot_at(track, 90)
    applied, apply = [], Session.apply
    monkeypatch.setattr(Session, "apply", lambda session, event: applied.append(event) or apply(session, event))
    found.snapshot_at(track, 89)
    assert len({event.line for event in applied}) == 2


def test_a_call_is_read_back_whole_and_redacted():
    output = "\n".join(f"line {number}" for number in range(5000))
    story = (
        Story()
        .user("Go.")
        .batch(("Bash", {"command": "env"}, SECRET, False), ("Bash", {"command": "seq"}, output, False))
    )
    found, track = loaded(story.edit(old="a\nb\nc", new=f"a\n{SECRET}\nc").transcript())
    assert found.detail(track, 1) == [("command", "env"), ("text", ""), ("heading", "Output"), ("output", "[redacted]")]
    assert [text for role, text in found.detail(track, 2) if role == "output"] == output.split("\n")
    assert [text for _, text in found.detail(track, 3)[2:7]] == ["cart.py", "  a", "- b", "+ [redacted]", "  c"]


def test_search_looks_into_output_and_calls():
    story = (
        Story().user("Find the Needle.").run("make", "hay " * 500 + "needle").run("ls", "hay").edit(new="NEEDLE = 1")
    )
    found, track = loaded(story.transcript())
    assert found.search(track, "needle") == [0, 1, 3]
    assert found.search(track, "n.edle") == []


def test_subagents_are_linked_by_brief_or_by_time_and_have_their_own_state():
    story = delegate(Story().user("Go."), "one", "Check it.", lambda one: one.fails())
    delegate(story, "two", "Read it.", lambda two: two.read(), recorded_as="Context first. Read it.")
    found, track = loaded(delegate(story, "three", "Check it.", lambda three: three.passes()).transcript())
    assert [step.subagent for step in track.steps] == ["", "one", "two", "three"]
    assert [line.mark for line in found.snapshot_at(found.tracks["one"], 1).state] == ["broken"]
    assert found.final.state == ()
    assert found.cost_at(track, track.steps[-1]) / NANO == pytest.approx(found.final.spend.dollars)


@pytest.mark.parametrize("width", [1, 7, 300])
@pytest.mark.parametrize(
    "story", [lambda: Story().user("Go."), looping, lambda: looping().wait(86400).compact().passes()]
)
def test_columns_hold_every_step_once_and_lose_no_peak_or_mark(story, width):
    found, track = loaded(story().transcript())
    columns = track.columns(width, partial(found.cost_at, track))
    assert len(columns) == width
    assert [index for column in columns for index in range(column.first, column.end)] == list(range(len(track.steps)))
    assert max(column.fill for column in columns) == max(step.fill for step in track.steps)
    assert set().union(*(column.marks for column in columns)) == {step.mark for step in track.steps} - {None}


def test_jumps_go_round():
    assert [neighbour([2, 5], index, 1) for index in (0, 2, 5)] == [2, 5, 2]
    assert [neighbour([2, 5], index, -1) for index in (2, 5, 9)] == [5, 2, 5]


def test_a_transcript_may_grow_but_a_rewritten_or_missing_one_is_an_error(frequent_saves):
    story = looping()
    found, track = loaded(story.transcript())
    path = story.says("More.").save()
    assert found.snapshot_at(track, 10).line == track.steps[10].address.line
    Story().user("Something else.").save()
    with pytest.raises(SkribblError, match="was rewritten"):
        found.detail(track, 10)
    path.unlink()
    with pytest.raises(SkribblError, match="No such file"):
        found.search(track, "cart")
    with pytest.raises(SkribblError, match="No such file"):
        loaded(Transcript("claude-code", str(path)))
