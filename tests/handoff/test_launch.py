import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from skribbl.agents.registry import agent_named
from skribbl.errors import SkribblError
from skribbl.handoff.launch import installed_agents, prepare_launch, start_in_tmux
from tests.handoff.projects import fake_client, work
from tests.tui.live.driving import until

ODD_NAME = "a b #(touch ran) $(touch ran) #{pid};"


@pytest.fixture
def tmux(monkeypatch):
    """A server of the test's own. Call it with the size of its window."""
    if not (program := shutil.which("tmux")):
        pytest.skip("needs tmux")
    with tempfile.TemporaryDirectory() as folder:  # the path of a socket must be short
        command = [program, "-S", f"{folder}/socket", "-f", "/dev/null"]

        def start(width, height):
            subprocess.run([*command, "new-session", "-d", "-x", str(width), "-y", str(height), "cat"], check=True)
            monkeypatch.setenv("TMUX", f"{folder}/socket,0,0")

        yield start
        subprocess.run([*command, "kill-server"], capture_output=True, check=False)


@pytest.mark.parametrize(("size", "place"), [((200, 30), "pane"), ((100, 50), "pane"), ((100, 30), "window")])
async def test_tmux_passes_the_folder_and_the_prompt_as_they_are(tmp_path, tmux, monkeypatch, size, place):
    tmux(*size)
    claude = fake_client("claude", monkeypatch)
    (project := tmp_path / ODD_NAME).mkdir()
    launch = prepare_launch(agent_named("claude-code"), work(project).snapshot(), project / ODD_NAME)
    assert start_in_tmux(launch) == f"Started Claude Code in a new tmux {place}."
    await until(claude)
    assert claude() == [str(project), *launch.arguments]
    assert launch.arguments[0].startswith(f"Read {ODD_NAME} and")


async def test_tmux_holds_the_line_for_a_client_that_takes_no_prompt(project, notes, tmux, monkeypatch):
    tmux(80, 24)
    kimi = fake_client("kimi", monkeypatch)
    start_in_tmux(prepare_launch(agent_named("kimi-code"), work(project).snapshot(), notes))
    await until(kimi)
    assert kimi() == [str(project)]
    assert subprocess.check_output(["tmux", "show-buffer"], text=True).startswith("Read NOTES.md")


def test_a_tmux_that_is_gone_is_one_line(project, notes, tmux, monkeypatch):
    fake_client("claude", monkeypatch)
    monkeypatch.setenv("TMUX", f"{project}/gone,0,0")
    with pytest.raises(SkribblError, match=r"^cannot start Claude Code: tmux: .*$"):
        start_in_tmux(prepare_launch(agent_named("claude-code"), work(project).snapshot(), notes))


def test_a_transcript_from_elsewhere_does_not_choose_the_folder(project, monkeypatch):
    fake_client("claude", monkeypatch)
    snapshot = work(project).snapshot()
    sent = replace(snapshot, transcript=replace(snapshot.transcript, location=str(project / "sent.jsonl")))
    launch = prepare_launch(agent_named("claude-code"), sent, Path.cwd() / "NOTES.md")
    assert (launch.folder, launch.arguments[0][:14]) == (Path.cwd(), "Read NOTES.md ")


def test_the_current_agent_is_offered_first_and_a_shared_program_once(monkeypatch):
    for program in ("claude", "kimi"):
        fake_client(program, monkeypatch)
    assert [agent.name for agent in installed_agents("kimi-cli")] == ["kimi-cli", "claude-code"]
    assert [agent.name for agent in installed_agents("atif")] == ["claude-code", "kimi-code"]
