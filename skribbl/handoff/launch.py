"""Starting a fresh session that reads a note. Programs get argument lists, so no shell sees a path or a prompt."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from msgspec import Struct

from skribbl.agents.base import PROMPT, Agent
from skribbl.agents.registry import AGENT_NAMES, agent_named
from skribbl.errors import SkribblError, naming_errors
from skribbl.handoff.destination import note_folder
from skribbl.handoff.reset import start_line
from skribbl.session.snapshot import Snapshot
from skribbl.text import one_line

TMUX_SECONDS = 10
MIN_COLUMNS, MIN_ROWS = 80, 20  # that a client needs in a pane
BATCH_SUFFIXES = (".bat", ".cmd")  # Windows passes their arguments through its shell


class Launch(Struct, frozen=True):
    title: str  # of the agent
    program: Path
    arguments: list[str]
    folder: Path
    to_paste: str = ""  # the start line, if the client cannot be given it

    @property
    def paste_notice(self) -> str:
        return f"{self.title} takes no first prompt, so paste this into it: {self.to_paste}"


def installed_agents(current: str) -> list[Agent]:
    """Those that can be started, the current one first. Two that share a program count once."""
    by_program: dict[str, Agent] = {}
    for agent in map(agent_named, (current, *AGENT_NAMES)):
        if agent.start_command and shutil.which(agent.start_command[0]):
            by_program.setdefault(agent.start_command[0], agent)
    return list(by_program.values())


def find_program(agent: Agent) -> Path:
    if not agent.start_command:
        raise SkribblError(f"{agent.title} has no client to start; choose another agent")
    found = shutil.which(agent.start_command[0])
    if not found:
        raise SkribblError(f"cannot start {agent.title}: `{agent.start_command[0]}` is not on the PATH")
    return Path(found).absolute()


def prepare_launch(agent: Agent, snapshot: Snapshot, note: Path) -> Launch:
    program, folder = find_program(agent), note_folder(snapshot)
    line = start_line(snapshot, note, folder)
    if PROMPT not in agent.start_command or program.suffix.lower() in BATCH_SUFFIXES:
        return Launch(agent.title, program, [], folder, to_paste=line)
    arguments = [line if word == PROMPT else word for word in agent.start_command[1:]]
    return Launch(agent.title, program, arguments, folder)


def in_tmux() -> bool:
    return bool(os.environ.get("TMUX") and shutil.which("tmux"))


def start_in_tmux(launch: Launch) -> str:
    """Returns a notice of where it runs."""
    if launch.to_paste:
        _tmux(launch, "set-buffer", launch.to_paste)
    split = _split_command(_tmux(launch, "list-panes", "-F", "#{pane_id} #{pane_width} #{pane_height}"))
    # tmux gives a command of one word to a shell, so `env` comes first. The new pane gets our PATH.
    _tmux(launch, *(split or ["new-window"]), "env", launch.program.name, *launch.arguments)
    return f"Started {launch.title} in a new tmux {'pane' if split else 'window'}."


def run_here(launch: Launch) -> None:
    """Give this terminal to the client until it exits."""
    # Ctrl-C is meant for the client, which would inherit SIG_IGN but does not inherit a handler.
    handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        with naming_errors(launch.program):
            code = subprocess.call([launch.program, *launch.arguments], cwd=launch.folder)
    finally:
        signal.signal(signal.SIGINT, handler)
    if code:
        raise SkribblError(f"{launch.title} exited with code {code}")


def _split_command(panes: str) -> list[str]:
    """Halve the window's largest pane, which is most likely the old session's. Empty if it is too small."""
    sizes = {pane: (int(width), int(height)) for pane, width, height in map(str.split, panes.splitlines())}
    largest = max(sizes, key=lambda pane: sizes[pane][0] * sizes[pane][1])
    width, height = sizes[largest]
    if width > 2 * MIN_COLUMNS and height >= MIN_ROWS:
        return ["split-window", "-h", "-t", largest]
    if width >= MIN_COLUMNS and height > 2 * MIN_ROWS:
        return ["split-window", "-v", "-t", largest]
    return []


def _tmux(launch: Launch, *arguments: str) -> str:
    """A new pane opens in the folder that tmux is run in. Its option `-c` would run any `#(...)` in a path."""
    try:
        with naming_errors("tmux"):
            done = subprocess.run(
                ["tmux", *arguments], cwd=launch.folder, capture_output=True, errors="replace", timeout=TMUX_SECONDS
            )
    except subprocess.TimeoutExpired:
        raise SkribblError(f"cannot start {launch.title}: tmux does not answer") from None
    if done.returncode:
        raise SkribblError(f"cannot start {launch.title}: tmux: {one_line(done.stderr).strip()}")
    return done.stdout
