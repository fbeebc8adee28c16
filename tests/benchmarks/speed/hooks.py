"""The hooks around a healthy command, and the status line and hooks on a long session."""

import json
import os
import shutil
import statistics
import sys
import time
from pathlib import Path

from tests.benchmarks.speed.commands import SKRIBBL, measure
from tests.benchmarks.speed.data import MB
from tests.guard.hooks import PAYLOADS, Hooked

COMMANDS = 30
ROUNDS = 9
LINES_PER_CALL = 3
TAIL_BYTES = 8 << 20
ENGINE_EVENTS = ("StatusLine-running", "PostToolUseFailure-Bash", "Stop")


class Agent:
    """Calls hooks as Claude Code does."""

    def __init__(self, program, environment, path):
        self.program, self.environment, self.path = program, environment, path

    def call(self, name, **fields):
        payload = PAYLOADS["claude-code"][name] | {"transcript_path": str(self.path), "cwd": self.environment["HOME"]}
        arguments = ["statusline"] if name.startswith("StatusLine") else ["hook", "claude-code"]
        return measure([*self.program, *arguments], self.environment, json.dumps(payload | fields).encode())

    def append(self, row):
        with self.path.open("a") as file:
            file.write(json.dumps(row) + "\n")

    def run_last_command(self, story):
        """Milliseconds in its three hooks."""
        call, output = story.last_step()
        times = [self.call("PreToolUse-Bash", **call)]
        self.append(story.rows[-2])
        times.append(self.call("PostToolUse-Bash", **call, tool_response={"stdout": output, "stderr": ""}))
        times.append(self.call("PostToolBatch", tool_calls=[call | {"tool_response": output}]))
        self.append(story.rows[-1])
        return sum(took.wall for took in times) * 1000

    def check_none_gave_up(self):
        if Path(self.environment["HOME"], ".local/state/skribbl/hook-failures.jsonl").exists():
            sys.exit("some timed calls gave up, so their times mean nothing")


def hooks(bench):
    """A new turn of a 4 MB session, in which the tests pass again and again. The mean counts every slow call too."""
    programs = [SKRIBBL, [bench.options.release]] if bench.options.release else [SKRIBBL]
    story, agents = Hooked(start=time.time()).user("Run the tests"), []
    for number, program in enumerate(programs):
        environment = bench.fresh_home(f"home-{number}")
        agent = Agent(program, environment, bench.start_of_long(4 * MB, Path(environment["HOME"], "session.jsonl")))
        measure([*program, "report", str(agent.path)], environment)
        agent.call("UserPromptSubmit")
        agent.append(story.rows[0])
        agents.append(agent)
    times = []
    for _ in range(COMMANDS):
        story.passes()
        times.append([agent.run_last_command(story) for agent in agents])
    agents[0].check_none_gave_up()
    ours, *releases = map(statistics.mean, zip(*times, strict=True))
    ratios = "".join(f", {ours / release:.2f} x the release's {release:.0f} ms" for release in releases)
    yield "hooks around a healthy command", f"mean {ours:.0f} ms{ratios}"
    bare = [measure([sys.executable, "-c", "pass"], bench.fresh_home()).wall * 1000 for _ in range(ROUNDS)]
    yield "Python alone", f"median {statistics.median(bare):.0f} ms"


def status_line(bench):
    environment = bench.fresh_home()
    agent = Agent(SKRIBBL, environment, Path(shutil.copy(bench.long, environment["HOME"])))
    lines = _hold_back(agent.path, ROUNDS * len(ENGINE_EVENTS) * LINES_PER_CALL)
    calls = [agent.call("StatusLine-running")]
    while b"reading" in calls[-1].output:
        calls.append(agent.call("StatusLine-running"))
    without_fill = sum(b"60k" not in took.output for took in calls)
    yield (
        "status line, 200 MB, cold",
        f"{calls[0].wall:.2f} s; {without_fill} without the fill; verdict at call {len(calls)}",
    )
    times = {name: [] for name in ENGINE_EVENTS}
    for number in range(ROUNDS):
        for name in ENGINE_EVENTS:
            with agent.path.open("ab") as file:
                file.writelines(lines[:LINES_PER_CALL])
            del lines[:LINES_PER_CALL]
            times[name].append(agent.call(name, tool_use_id=f"call-{number}").wall * 1000)
    agent.check_none_gave_up()
    for name, taken in times.items():
        yield f"{name}, 200 MB", f"median {statistics.median(taken):.0f} ms, from {min(taken):.0f} to {max(taken):.0f}"


def _hold_back(path, count):
    with path.open("r+b") as file:
        file.seek(max(path.stat().st_size - TAIL_BYTES, 0))
        lines = file.readlines()[-count:]
        file.seek(-sum(map(len, lines)), os.SEEK_END)
        file.truncate()
    return lines
