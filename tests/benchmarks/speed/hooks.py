"""A hook and the status line, after an append to a long session."""

import json
import os
import shutil
import statistics
import sys
from pathlib import Path

from tests.benchmarks.speed.commands import SKRIBBL, measure

ROUNDS = 15
LINES_PER_CALL = 3
TAIL_BYTES = 8 << 20
PAYLOADS = json.loads((Path(__file__).parents[2] / "guard/payloads/claude-code.json").read_text())
COMMANDS = {
    "StatusLine-running": ["statusline"],
    "PreToolUse-Bash": ["hook", "claude-code"],
    "PostToolUseFailure-Bash": ["hook", "claude-code"],
    "Stop": ["hook", "claude-code"],
}
FLOORS = {"Python alone": "pass", "its libraries alone": "import json, pathlib, tomllib, msgspec, platformdirs"}


def hooks(bench):
    environment = bench.fresh_home()
    home = environment["HOME"]
    path = Path(shutil.copy(bench.long, home))
    lines = _hold_back(path, ROUNDS * len(COMMANDS) * LINES_PER_CALL)

    def call(name, number=0):
        payload = PAYLOADS[name] | {"transcript_path": str(path), "cwd": home, "tool_use_id": f"call-{number}"}
        return measure([*SKRIBBL, *COMMANDS[name]], environment, json.dumps(payload).encode())

    silent = next(number for number in range(1000) if call("StatusLine-running").output)
    yield "calls to catch up", silent
    times = {name: [] for name in (*COMMANDS, *FLOORS)}
    for number in range(ROUNDS):
        for name in COMMANDS:
            with path.open("ab") as file:
                file.writelines(lines[:LINES_PER_CALL])
            del lines[:LINES_PER_CALL]
            times[name].append(call(name, number).wall * 1000)
        for name, code in FLOORS.items():
            times[name].append(measure([sys.executable, "-c", code], environment).wall * 1000)
    log = Path(home, ".local/state/skribbl/hook-failures.jsonl")
    if log.exists() and len(log.read_text().splitlines()) > silent:
        sys.exit("some timed calls gave up, so their times mean nothing")
    for name, taken in times.items():
        yield name, f"median {statistics.median(taken):.0f} ms, from {min(taken):.0f} to {max(taken):.0f}"


def _hold_back(path, count):
    with path.open("r+b") as file:
        file.seek(max(path.stat().st_size - TAIL_BYTES, 0))
        lines = file.readlines()[-count:]
        file.seek(-sum(map(len, lines)), os.SEEK_END)
        file.truncate()
    return lines
