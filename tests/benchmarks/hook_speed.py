"""The CPU time of a hook and of the status line, after an append to a long session.

    python tests/benchmarks/hook_speed.py CLAUDE_CODE_TRANSCRIPT

It works on a copy, in a scratch home. The last lines are held back, and appended a few before each call.
"""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 15
LINES_PER_CALL = 3
TAIL_BYTES = 8 << 20
ROOT = Path(__file__).resolve().parents[2]
PAYLOADS = json.loads((ROOT / "tests/guard/payloads/claude-code.json").read_text())
COMMANDS = {
    "StatusLine-running": ["statusline"],
    "PreToolUse-Bash": ["hook", "claude-code"],
    "PostToolUseFailure-Bash": ["hook", "claude-code"],
    "Stop": ["hook", "claude-code"],
}
BASELINES = {"python alone": "pass", "libraries alone": "import json, pathlib, tomllib, msgspec, platformdirs"}


def timed(arguments, home, payload=""):
    """The output, and the milliseconds of CPU."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output(
        [sys.executable, *arguments], input=payload, text=True, cwd=home, env={"HOME": home, "PYTHONPATH": str(ROOT)}
    )
    return output, (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) * 1000


def hold_back(path, count):
    with path.open("r+b") as file:
        file.seek(max(path.stat().st_size - TAIL_BYTES, 0))
        lines = file.readlines()[-count:]
        file.seek(-sum(map(len, lines)), os.SEEK_END)
        file.truncate()
    return lines


def main(source):
    with tempfile.TemporaryDirectory() as home:
        path = Path(shutil.copy(source, home))
        lines = hold_back(path, ROUNDS * len(COMMANDS) * LINES_PER_CALL)

        def call(name, number=0):
            payload = PAYLOADS[name] | {"transcript_path": str(path), "cwd": home, "tool_use_id": f"call-{number}"}
            return timed(["-m", "skribbl", *COMMANDS[name]], home, json.dumps(payload))

        silent = next(number for number in range(1000) if call("StatusLine-running")[0])
        print(f"{path.stat().st_size / 1e6:.0f} MB: caught up after {silent} silent calls")
        times = {name: [] for name in (*COMMANDS, *BASELINES)}
        for number in range(ROUNDS):
            for name in COMMANDS:
                with path.open("ab") as file:
                    file.writelines(lines[:LINES_PER_CALL])
                del lines[:LINES_PER_CALL]
                times[name].append(call(name, number)[1])
            for name, code in BASELINES.items():
                times[name].append(timed(["-c", code], home)[1])
        for name, taken in times.items():
            print(f"{name:<24} median {statistics.median(taken):4.0f} ms, from {min(taken):.0f} to {max(taken):.0f}")
        log = Path(home, ".local/state/skribbl/hook-failures.jsonl")
        if log.exists() and len(log.read_text().splitlines()) > silent:
            sys.exit("some timed calls gave up, perhaps because the code changed meanwhile: run it again")


if __name__ == "__main__":
    main(*sys.argv[1:])
