"""A story with an abandoned branch ends in the same state as the story without it, spend aside."""

import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.events import Rewind
from skribbl.session.session import read_session
from skribbl.state.clock import Moment
from tests.signals.test_any_story import STEPS
from tests.story import Story

steps = st.lists(st.sampled_from([name for name in STEPS if name != "rewind"]), max_size=10)
uncompacted = steps.filter(lambda names: "compact" not in names)
FILLER = {"type": "file-history-snapshot"}


def tell(story, names):
    for name in names:
        STEPS[name](story)
    return story


def without_spend(value):
    """A moment also holds the time, tokens and cost so far."""
    if isinstance(value, Moment):
        return value.line
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: without_spend(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [without_spend(inner) for inner in value]
    return value


def state_of(session):
    state = session.main.state
    signals = {type(signal).__name__: signal for signal in session.main.signals}
    return without_spend([state.ledger, state.findings, signals, state.context.tokens, state.context.compactions])


def read_rows(rows, path):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return read_session(Transcript("claude-code", str(path)), Config())


@given(steps, st.lists(st.tuples(steps, steps), min_size=1, max_size=3))
def test_an_abandoned_branch_leaves_no_trace(tmp_path_factory, before, detours):
    story, abandoned = tell(Story().user("Fix the discount"), before).says("So far."), set()
    for branch, after in detours:
        first = story.user("Try one way").line
        tell(story, branch)
        abandoned.update(range(first, story.line + 1))
        tell(story.rewind_to(first).user("Try another way"), after).says("So far.")
    straight = [FILLER if line in abandoned else row for line, row in enumerate(story.rows, 1)]
    folder = tmp_path_factory.mktemp("rewind")
    assert state_of(read_rows(story.rows, folder / "a.jsonl")) == state_of(read_rows(straight, folder / "b.jsonl"))


@given(uncompacted, uncompacted, steps, st.data())
def test_a_rewind_may_go_to_any_line_even_past_an_earlier_one(before, branch, after, data):
    story = tell(Story().user("Fix the discount"), before).says("So far.")
    first = story.user("Try one way").line
    second = tell(story, branch).rewind_to(first).user("Try another way").line
    tell(story, after)
    kept = data.draw(st.sampled_from([*range(1, first), *range(second, story.line + 1)]))
    session = read_session(story.transcript(), Config())
    session.apply(Rewind(kept + 1, line=story.line + 1))
    assert state_of(session) == state_of(read_session(story.transcript(), Config(), kept))


def test_a_line_with_both_a_result_and_a_prompt_is_folded_in_once():
    story = Story().user("Fix the discount").refuse("pip install money", instead="Use Decimal")
    kept = story.line
    session = read_session(story.says("I will.").transcript(), Config())
    session.apply(Rewind(kept + 1, line=story.line + 1))
    assert state_of(session) == state_of(read_session(story.transcript(), Config(), kept))


def test_an_abandoned_edit_and_compaction_are_forgotten():
    story = Story().user("Fix the discount").edit().passes().says("It passes.")
    prompt = story.user("Now tidy it").line
    snapshot = story.edit().compact().rewind_to(prompt).user("Leave it").snapshot()
    assert [line.mark for line in snapshot.state] == ["done"]
    assert (snapshot.ledger.compacted, snapshot.compactions) == (None, 0)
