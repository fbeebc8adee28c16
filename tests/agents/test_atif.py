import pytest

from skribbl import events
from skribbl.errors import SkribblError
from tests.agents.steps import SESSION_ID, Prompt, Run, Say
from tests.agents.telling import FOLDER, discovered, outcomes, spent, told
from tests.agents.writers import atif
from tests.agents.writers.files import write_document, write_lines


@pytest.fixture
def saved(tmp_path):
    return lambda trajectory, name="trajectory.json": write_document(tmp_path / "agent" / name, trajectory)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("boom", ("ok", None, "boom")),
        ("Exit code 2\nboom", ("error", 2, "boom")),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 7", ("ok", 0, "Exit code: 7")),
        ("a\nExit code: 7\nCommand exited with code 1", ("error", 1, "a\nExit code: 7")),
        ("<returncode>2</returncode>\nboom", ("error", 2, "boom")),
        ('{"returncode": 2, "output": "boom"}', ("error", 2, "boom")),
    ],
)
def test_an_exit_code_is_taken_from_the_output(saved, content, expected):
    trajectory = atif.trajectory([Run("make", "")], FOLDER)
    trajectory["steps"][0]["observation"]["results"][0]["content"] = content
    assert outcomes(saved(trajectory)) == [expected]


def test_one_screen_for_several_commands_goes_to_the_last(saved):
    calls = [{"function_name": "bash_command", "arguments": {"keystrokes": keys}} for keys in ("cd src\n", "make\n")]
    step = {"source": "agent", "tool_calls": calls, "observation": {"results": [{"content": "boom"}]}}
    path = saved(atif.trajectory([], FOLDER) | {"steps": [step]})
    assert outcomes(path) == [("unrecorded", None, ""), ("ok", None, "boom")]


def test_cached_tokens_that_a_converter_left_out_of_the_prompt(saved):
    trajectory = atif.trajectory([Say("One."), Say("Two.")], FOLDER)
    trajectory["steps"][0]["metrics"]["prompt_tokens"] = 40
    trajectory["steps"][1]["llm_call_count"] = 3
    assert spent(path := saved(trajectory)) == (3040, 16000, 600)
    assert [fill.tokens for fill in told(path, events.Fill)] == [8040]


def test_totals_stand_in_for_missing_metrics(saved):
    totals = {"total_prompt_tokens": 900, "total_cached_tokens": 100, "total_completion_tokens": 50}
    assert spent(saved(atif.trajectory([Prompt("Fix it")], FOLDER) | {"final_metrics": totals})) == (800, 100, 50)


def test_sequels_and_subagents_belong_to_the_run(saved):
    sequel = atif.trajectory([Prompt("Fix it"), Say("Done.")], FOLDER) | {"continued_trajectory_ref": "trajectory.json"}
    sequel["steps"][0]["is_copied_context"] = True
    saved(sequel, "trajectory.cont-1.json")
    helper = atif.trajectory([Say("Found it.")], FOLDER) | {"trajectory_id": "helper"}
    links = {"continued_trajectory_ref": "trajectory.cont-1.json", "subagent_trajectories": [helper]}
    found = told(saved(atif.trajectory([Prompt("Fix it")], FOLDER) | links), events.Prompt, events.Reply)
    assert [(event.stream, event.text) for event in found] == [
        ("main", "Fix it"),
        ("main", "Done."),
        ("helper", "Found it."),
    ]


def test_a_reference_cannot_leave_the_folder(saved):
    outside = saved(atif.trajectory([Say("Secret.")], FOLDER), "../trajectory.other.json")
    assert told(saved(atif.trajectory([], FOLDER) | {"continued_trajectory_ref": outside}), events.Reply) == []


def test_runs_are_listed_from_a_configured_root(home):
    atif.write([Prompt("Fix it")], home, FOLDER)
    assert (discovered("atif"), discovered("atif", roots=[str(home / "trials")])) == ([], [SESSION_ID])


@pytest.mark.parametrize("steps", [0, 2])
def test_a_later_version_is_refused_by_name(tmp_path, steps):
    path = write_lines(tmp_path / "trajectory.ndjson", [{"schema_version": "ATIF-v2.0"}, *[{"step_id": 1}] * steps])
    with pytest.raises(SkribblError, match=r"is ATIF-v2\.0; skribbl reads only ATIF 1"):
        told(path)
