"""Time `usage` and `sessions --all` on a history, beside ccusage. POSIX only.

python -m tests.benchmarks.history_speed HOME [--ccusage BINARY] [--runs N]

HOME holds `.claude/projects`, and is only read. CPU time includes child processes; memory is the largest process's.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SKRIBBL = [sys.executable, "-m", "skribbl"]
COMMANDS = {"usage": ["usage", "--json"], "sessions --all": ["sessions", "--all", "--json"]}


def measure(command, environment):
    """CPU seconds, wall seconds and MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    mebibytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return used.ru_utime + used.ru_stime, time.perf_counter() - start, mebibytes


def one_round(home, ccusage):
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch, "cache")
        environment = {"HOME": scratch, "XDG_CACHE_HOME": str(cache), "CLAUDE_CONFIG_DIR": str(home / ".claude")}
        if ccusage:
            yield "ccusage", measure([ccusage, "claude", "daily", "--offline", "--json"], environment)
        for name, arguments in COMMANDS.items():
            shutil.rmtree(cache, ignore_errors=True)
            for state in ("cold", "warm"):
                yield f"{name}, {state}", measure([*SKRIBBL, *arguments], environment)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--ccusage", help="its native binary")
    parser.add_argument("--runs", type=int, default=3, help="the one with the least CPU time counts")
    options = parser.parse_args()
    best = {}
    for _ in range(options.runs):
        for name, figures in one_round(options.home.resolve(), options.ccusage):
            best[name] = min(best.get(name, figures), figures)
    for name, (cpu, wall, memory) in best.items():
        ratio = f"{cpu / best['ccusage'][0]:6.2f} x ccusage's CPU" if options.ccusage else ""
        print(f"{name:22}{cpu:7.2f} s CPU{wall:7.2f} s wall{memory:5.0f} MiB{ratio}")


if __name__ == "__main__":
    main()
