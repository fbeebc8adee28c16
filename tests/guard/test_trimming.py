import re
from pathlib import Path

import pytest

from skribbl.storage import cache_dir
from tests.guard.hooks import configure
from tests.story import failing

TOKEN = "ghp_" + "a1B2" * 9
NOISE = "".join(f"seeding row {number} of the stock table\n" for number in range(400))


@pytest.fixture(autouse=True)
def opted_in(home):
    configure(trim=True)


def replaced(story, command="./seed", stdout=NOISE, **fields):
    response = {"stdout": stdout, "stderr": "", "interrupted": False} | fields
    reply = story.hook("PostToolUse-Bash", tool_input={"command": command}, tool_response=response)
    assert reply.keys() <= {"updatedToolOutput"}
    return reply.get("updatedToolOutput")


def test_long_output_is_trimmed_redacted_and_logged(story):
    story.hook("UserPromptSubmit")  # after which a healthy step may skip the engine
    response = replaced(story, stdout=f"{NOISE}signed in with {TOKEN}", stderr="1 table skipped")
    text = response.pop("stdout")
    assert response == {"stderr": "", "interrupted": False}
    assert "signed in with [redacted]\n1 table skipped\n[skribbl kept out ~" in text
    assert "row 200 " not in text
    assert NOISE in Path(re.search(r"full log: (.+)\]", text)[1]).read_text()


def test_it_is_off_by_default(story):
    configure()
    assert replaced(story) is None


@pytest.mark.parametrize(
    "command", ["cat a.py", "sed -n 1,400p a.py", "git diff", "rg row", "tail -400 a.log", "make && cat a.py"]
)
def test_file_reads_are_never_touched(story, command):
    assert replaced(story, command) is None


def test_short_output_images_and_what_was_trimmed_already_are_left_alone(story):
    assert replaced(story, stdout="done") is None
    assert replaced(story, isImage=True) is None
    assert replaced(story, "skribbl trim -- ./seed", f"{NOISE}[skribbl kept out ~9 tokens]\n") is None


def test_a_failure_behind_a_pipe_survives(story):
    output = NOISE + failing("test_discount: assert 190 == 180")
    assert "assert 190 == 180" in replaced(story, "pytest -s | tee out", output)["stdout"]


def test_an_output_that_the_client_saved_is_read_whole(story, tmp_path):
    saved = tmp_path / "output.txt"
    saved.write_bytes(NOISE.encode() * 3 + b"FATAL: caf\xe9 is full\n")
    response = replaced(story, persistedOutputPath=str(saved), persistedOutputSize=1)
    assert "is full" in response["stdout"]
    assert "persistedOutputPath" not in response


def test_nothing_is_cut_without_a_log(story):
    cache_dir().mkdir(parents=True)
    (cache_dir() / "logs").touch()
    assert replaced(story) is None


def test_it_needs_no_transcript(story, tmp_path):
    fields = {"tool_response": {"stdout": NOISE}, "transcript_path": str(tmp_path / "gone.jsonl")}
    assert "kept out" in story.hook("PostToolUse-Bash", **fields)["updatedToolOutput"]["stdout"]
