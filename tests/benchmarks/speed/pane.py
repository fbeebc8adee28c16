"""The live pane and the board, run on a pseudo-terminal of 60x30."""

import json
import os
import pty
import re
import select
import statistics
import subprocess
import termios
import time
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from skribbl.agents.claude_code.agent import project_name
from tests.benchmarks.speed.commands import SKRIBBL
from tests.benchmarks.speed.data import MB
from tests.story import Story

FILL = rb" of ~?\d+[kM]"
APPENDS = 40
SETTLE_SECONDS, IDLE_SECONDS = 20, 30
HOUR_ROWS, ROWS_PER_SECOND = 1500, 25  # a busy agent writes a row every two or three seconds


class Terminal:
    def __init__(self, descriptor, pid):
        self.descriptor, self.pid = descriptor, pid

    def wait_for(self, pattern, limit=60):
        """Seconds until the pane drew it."""
        start, seen = time.perf_counter(), b""
        while time.perf_counter() - start < limit:
            if select.select([self.descriptor], [], [], 0.02)[0]:
                seen = seen[-3000:] + os.read(self.descriptor, 1 << 16)
                if pattern and re.search(pattern, seen):
                    return time.perf_counter() - start
        assert not pattern, f"the pane never drew {pattern}"
        return limit

    def press(self, key):
        os.write(self.descriptor, key)
        return self

    def cpu_seconds(self):
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def mebibytes(self):
        return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]) / 1024


@contextmanager
def running(arguments, environment, folder):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (30, 60))
    process = subprocess.Popen(
        [*SKRIBBL, *arguments], env=environment, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs
    )
    try:
        yield Terminal(ours, process.pid)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def pane(bench):
    environment = bench.fresh_home()
    home = Path(environment["HOME"])
    with running([str(bench.long)], environment, home) as terminal:
        yield "first frame with the fill, 200 MB", f"{terminal.wait_for(FILL):.2f} s"
        terminal.wait_for(None, 2)
        yield "a key while it loads", f"{terminal.press(b'?').wait_for(b'Marks'):.2f} s"

    # The usual session lies beside the whole history, in a project of its own.
    folder, projects = home / "shop", home / ".claude/projects"
    folder.mkdir()
    path = bench.start_of_long(2 * MB, projects / project_name(str(folder)) / "usual.jsonl")
    for project in (bench.history / ".claude/projects").iterdir():
        (projects / project.name).symlink_to(project)
    start = path.stat().st_size
    with running([], environment, folder) as terminal:
        terminal.wait_for(FILL)
        terminal.wait_for(None, 3)
        delays = []
        for number in range(APPENDS):
            (row,) = Story(folder, start=time.time()).says(f"MARK{number}X").rows
            with path.open("a") as file:
                file.write(json.dumps(row) + "\n")
            delays.append(terminal.wait_for(b"MARK%dX" % number) * 1000)
            terminal.wait_for(None, 0.15)
        yield "appended line to screen", f"95th percentile {statistics.quantiles(delays, n=20)[-1]:.0f} ms"
        sizes = [f"{size:.1f}" for size in feed_an_hour(terminal, bench.long, path, start)]
        yield "an hour's feed, sped up", f"{', '.join(sizes)} MiB at the start and after each quarter"
        yield "idle pane, after that", idle_cost(terminal)


def feed_an_hour(terminal, long, path, start):
    yield terminal.mebibytes()
    with long.open("rb") as source, path.open("ab", buffering=0) as file:
        source.seek(start)
        for number, line in enumerate(islice(source, HOUR_ROWS), 1):
            file.write(line)
            terminal.wait_for(None, 1 / ROWS_PER_SECOND)
            if number % (HOUR_ROWS // 4) == 0:
                yield terminal.mebibytes()


def top(bench):
    """The ten largest sessions of the history each have a client, and the cache is empty."""
    environment = bench.fresh_home()
    root = Path(environment["HOME"], ".claude")
    (root / "sessions").mkdir(parents=True)
    (root / "projects").symlink_to(bench.history / ".claude/projects")
    for path in sorted(root.glob("projects/*/*.jsonl"), key=lambda path: path.stat().st_size)[-10:]:
        client = {"pid": os.getpid(), "sessionId": path.stem, "status": "idle"}
        (root / "sessions" / f"{path.stem}.json").write_text(json.dumps(client))
    with running(["top"], environment, root) as terminal:
        terminal.wait_for(rb"\$\d.{0,80} today")
        yield "idle board, ten sessions", idle_cost(terminal)


def idle_cost(terminal):
    terminal.wait_for(None, SETTLE_SECONDS)
    before = terminal.cpu_seconds()
    terminal.wait_for(None, IDLE_SECONDS)
    return f"{(terminal.cpu_seconds() - before) / IDLE_SECONDS:.2%} CPU, {terminal.mebibytes():.0f} MiB"
