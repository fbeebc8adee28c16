"""One story, written in every agent's own format, must be understood in the same way."""

import os
import re
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import pytest

from skribbl import events
from skribbl.agents.locator import SessionLocator
from skribbl.agents.registry import AGENT_NAMES, agent_named
from skribbl.config import Config
from skribbl.handoff.saving import note_text
from skribbl.session import checkpoint
from skribbl.session.session import read_session
from skribbl.session.snapshot import TokenCounts
from skribbl.session.take_snapshot import take_snapshot
from skribbl.sources.sample import Sample
from tests.agents.steps import Compact, Edit, ModelCall, Prompt, Read, Run, Say, Tokens, moment
from tests.agents.telling import told, told_through_checkpoints

FAILURE = """\
    def test_discount():
>       assert total(200, discount=10) == 180
E       assert 190 == 180

tests/test_cart.py:4: AssertionError
FAILED tests/test_cart.py::test_discount - assert 190 == 180
1 failed, 3 passed in 0.04s"""
ATTEMPTS = ["price - discount", "price - int(discount)", "price - abs(discount)", "price - round(discount)"]
ATTEMPTS += ["price - float(discount)", "price - max(discount, 0)", "price - min(discount, 100)"]
CHECK = Run("pytest -q", FAILURE, 1)
LAST_CALL = Tokens(input=500, cache_read=4000, output=20)
STORY = [
    Prompt("Make the discount test in tests/test_cart.py pass. Never change the tests."),
    Read("cart.py", "def total(price, discount):\n    return price - discount\n"),
    CHECK,
    *(step for old, new in pairwise(ATTEMPTS) for step in (Edit("cart.py", old, new), CHECK)),
    Say("Fixed the discount. All tests pass."),
    Compact("The discount in cart.py was worked on."),
    Prompt("Now also document the rounding in README.md."),
    Edit("README.md", "## Totals", "## Totals and rounding"),
    Say("I described the rounding in README.md.", tokens=LAST_CALL),
]
NOW = moment(len(STORY)).timestamp()

WRITERS = {name: import_module(f"tests.agents.writers.{name.replace('-', '_')}").write for name in AGENT_NAMES}
WRITERS["opencode 2"] = partial(WRITERS["opencode"], layout=2)
WITH_RESULTS = [name for name in WRITERS if name != "cursor"]
WITH_FOLDERS = [name for name in WRITERS if name != "atif"]
WITHOUT_SUMMARIES = ("kimi-cli",)
WITHOUT_TURN_ENDS = ("gemini",)
PROMPT_IS_FILL = ("claude-code", "kimi-cli", "gemini", "atif")  # the others add the reply


@pytest.fixture
def folder(tmp_path):
    project = tmp_path.resolve() / "shop"
    (project / ".git").mkdir(parents=True)
    for step in STORY:
        if isinstance(step, Edit):
            (project / step.path).write_text(step.new)
            os.utime(project / step.path, (NOW - 60, NOW - 60))
    return project


def transcript_of(session):
    return SessionLocator(Config()).resolve(session, Path())


def read_story(writer, home, folder):
    return read_session(transcript_of(WRITERS[writer](STORY, home, folder)), Config())


def snapshot_of(writer, home, folder):
    return take_snapshot(read_story(writer, home, folder), NOW)


def note(session):
    """Its items. The title, the markers and the last line name the session, and line numbers differ by format."""
    text = note_text(take_snapshot(session, NOW), Config())
    return [re.sub(r"(, answered at )?L\d+", "", line) for line in text.splitlines() if line.startswith(("## ", "- "))]


def findings(snapshot):
    found = (view.finding for view in snapshot.findings)
    return sorted((finding.signal, finding.severity, finding.open, finding.message) for finding in found)


@pytest.mark.parametrize("writer", WRITERS)
def test_only_its_own_agent_recognises_a_file(writer, home, folder):
    sample = Sample(transcript_of(WRITERS[writer](STORY, home, folder)).path)
    assert [name for name in AGENT_NAMES if agent_named(name).recognises(sample)] == [writer.split()[0]]


@pytest.mark.parametrize("writer", WITH_FOLDERS)
def test_a_session_is_found_from_its_folder_and_by_its_id(writer, home, folder):
    transcript, locator = transcript_of(WRITERS[writer](STORY, home, folder)), SessionLocator(Config())
    (other := folder.with_name("other")).joinpath(".git").mkdir(parents=True)
    [listing] = locator.near(folder)
    assert listing.transcript == locator.resolve(listing.id, other) == transcript
    assert (locator.near(other), locator.troubles) == ([], {})
    assert take_snapshot(read_session(transcript, Config()), NOW).project == str(folder)


@pytest.mark.parametrize("writer", WRITERS)
def test_the_same_things_are_said_and_done(writer, home, folder):
    session = WRITERS[writer](STORY, home, folder)
    calls = told(session, events.ToolCall)
    assert [prompt.text for prompt in told(session, events.Prompt)] == [
        step.text for step in STORY if isinstance(step, Prompt)
    ]
    assert [(call.kind, call.target) for call in calls].count(("shell", "pytest -q")) == len(ATTEMPTS)
    assert [(Path(change.path).name, change.old, change.new) for call in calls for change in call.changes] == [
        (step.path, step.old, step.new) for step in STORY if isinstance(step, Edit)
    ]
    assert len(told(session, events.TurnEnd)) == (0 if writer in WITHOUT_TURN_ENDS else 2)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_minute_after_its_answer_the_agent_is_waiting(writer, home, folder):
    assert take_snapshot(read_story(writer, home, folder), NOW + 60).status.state == "waiting"


@pytest.mark.parametrize("writer", WITH_RESULTS)
def test_a_failed_command_has_its_code_and_nothing_but_its_output(writer, home, folder):
    results = told(WRITERS[writer](STORY, home, folder), events.ToolResult)
    failed = [(result.status, result.exit_code, result.output.strip()) for result in results if result.status != "ok"]
    assert failed == [("error", 1, FAILURE.strip())] * len(ATTEMPTS)


@pytest.mark.parametrize("writer", WITH_RESULTS)
def test_the_accounts_are_exact(writer, home, folder):
    snapshot, calls = snapshot_of(writer, home, folder), [step.tokens for step in STORY if isinstance(step, ModelCall)]
    spent = {name: sum(getattr(tokens, name) for tokens in calls) for name in ("input", "cache_read", "output")}
    assert snapshot.spend.usage == TokenCounts(**spent)
    assert snapshot.context.reported == (LAST_CALL.prompt if writer in PROMPT_IS_FILL else LAST_CALL.total)
    assert (snapshot.prompts, snapshot.compactions, snapshot.skipped) == (2, 1, 0)


@pytest.mark.parametrize("writer", WITH_RESULTS[1:])
def test_the_findings_are_those_for_claude_code(writer, home, folder):
    expected = findings(snapshot_of("claude-code", home, folder))
    assert {"error-loop", "false-claim"} <= {signal for signal, *_ in expected}
    if writer in WITHOUT_SUMMARIES:
        expected = [found for found in expected if found[0] != "dropped-rule"]
    assert findings(snapshot_of(writer, home, folder)) == expected


@pytest.mark.parametrize("writer", WITH_RESULTS[1:])
def test_the_note_is_that_for_claude_code(writer, home, folder):
    expected = note(read_story("claude-code", home, folder))
    assert all(fact in "\n".join(expected) for fact in ("Never change the tests", "190 == 180", "cart.py"))
    assert note(read_story(writer, home, folder)) == expected


def test_without_results_nothing_is_made_up(home, folder):
    snapshot = snapshot_of("cursor", home, folder)
    assert (snapshot.spend.usage, snapshot.spend.dollars, snapshot.context.reported, snapshot.prompts) == (
        None,
        None,
        None,
        2,
    )
    assert not {"error-loop", "false-claim"} & {signal for signal, *_ in findings(snapshot)}
    written = "\n".join(note(read_story("cursor", home, folder)))
    assert all(fact in written for fact in ("Never change the tests", "`cart.py`"))
    assert "Verified" not in written


@pytest.mark.parametrize("writer", WRITERS)
def test_a_session_that_is_followed_ends_as_one_that_is_read_whole(writer, home, folder):
    transcript = transcript_of(WRITERS[writer](STORY[:1], home, folder))
    followed = checkpoint.resume(transcript, Config())
    for length in range(1, len(STORY) + 1):
        WRITERS[writer](STORY[:length], home, folder)
        if length % 5 == 0:
            checkpoint.save(followed)
            followed = checkpoint.resume(transcript, Config())
        followed.catch_up()
    whole = read_session(transcript, Config())
    assert take_snapshot(followed, NOW) == take_snapshot(whole, NOW)


@pytest.mark.parametrize("writer", WRITERS)
def test_reading_can_resume_at_any_record(writer, home, folder):
    session = WRITERS[writer](STORY, home, folder)
    assert told_through_checkpoints(session) == told(session)
