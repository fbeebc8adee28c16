"""One checkpoint serves every reader of a session, and goes with its transcript."""

import gzip
import json
import shutil
from itertools import permutations

import pytest
from click.testing import CliRunner

from skribbl.agents.base import Transcript
from skribbl.cli.main import cli
from skribbl.config import Config
from skribbl.guard.hook import answer_hook
from skribbl.session import checkpoint
from skribbl.session.follower import Tail
from skribbl.session.session import Session
from skribbl.storage import cache_dir
from tests.agents.codex_records import meta, output, response, rollout
from tests.guard.hooks import Hooked
from tests.history.delegating import delegate

PASSWORD = "Kd8w" + "Q3nB6yTe"


def run(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)))
    assert result.exit_code == 0
    return result.stdout


def cached():
    return b"".join(path.read_bytes() for path in cache_dir().rglob("*") if path.is_file())


READERS = {
    "pane": lambda story: Tail(story.transcript(), Config(), 0).advance(0, lambda: False, rescan=True),
    "hook": lambda story: answer_hook(["claude-code"], json.dumps(story.payload("PreToolUse-Bash")).encode()),
    "report": lambda story: run("report", "--json", story.save()),
    "handoff": lambda story: run("handoff", "--stdout", story.save()),
    "sessions": lambda story: run("sessions", "--all"),
}


@pytest.fixture
def story(tmp_path):
    story = Hooked(tmp_path).user("Fix the zebra discount").attempts(2).says("Not yet.").user("Go on").passes()
    story.save()
    return story


@pytest.mark.parametrize(("first", "second"), list(permutations(READERS, 2)))
def test_no_session_is_analysed_twice(story, monkeypatch, first, second):
    READERS[first](story)
    applied = []
    monkeypatch.setattr(Session, "apply", lambda session, event: applied.append(event) or [])
    READERS[second](story)
    assert applied == []


def test_a_report_from_a_checkpoint_is_that_of_a_whole_reading(story):
    READERS["hook"](story)
    story.says("Done.").user("Now the tax").attempts(1).says("It fails.")
    resumed = READERS["report"](story)
    shutil.rmtree(cache_dir())
    assert resumed == READERS["report"](story)


def test_a_subagent_whose_file_is_gone_no_longer_counts(story):
    delegate(story, "a1", "Seed the database.", lambda subagent: subagent.passes().says("Seeded."))
    assert len(checkpoint.read(story.transcript(), Config()).streams) == 2
    shutil.rmtree(story.save().with_suffix(""))
    assert len(checkpoint.read(story.transcript(), Config()).streams) == 1


def test_what_is_cached_goes_with_the_transcript(story):
    story.fails("test_zebra: assert 1 == 2").after_failure()
    assert b"zebra" in cached()
    story.save().unlink()
    run("sessions", "--all")
    assert b"zebra" not in cached()


def test_the_guard_remembers_no_secret(story):
    story.run(f"mysql -p{PASSWORD} shop", f"ERROR 1045: {PASSWORD} was refused", 1).after_failure(behind=2)
    assert b"was refused" in cached()
    assert PASSWORD.encode() not in cached()


def test_output_that_codex_holds_back_is_saved_redacted(home):
    script = response("custom_tool_call", name="exec", call_id="c", input="await slow()")
    printed = output(f"Script running with cell ID 4\nOutput:\nconnecting with DB_PASSWORD={PASSWORD}")
    run("report", rollout(home, meta(), script, printed))
    assert b"connecting with" in cached()
    assert PASSWORD.encode() not in cached()


def test_reading_ahead_keeps_what_came_before_a_damaged_stretch(story, tmp_path):
    path = tmp_path / "cut.jsonl.gz"
    path.write_bytes(gzip.compress(story.attempts(200).text().encode())[:-200])
    ahead, one_by_one = (Session(Transcript("claude-code", str(path)), Config()) for _ in range(2))
    ahead.catch_up()
    one_by_one.catch_up(lambda: False)
    assert ahead.troubles
    assert ahead.main.state.clock.line == one_by_one.main.state.clock.line > 0
