"""Commands that run once: over a whole history, and over one session."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

from tests.benchmarks.speed.data import MB

SKRIBBL = [sys.executable, "-m", "skribbl"]


class Took(NamedTuple):
    wall: float
    cpu: float  # with child processes
    mebibytes: float  # of the largest process
    output: bytes

    def __str__(self):
        return f"{self.wall:6.2f} s, {self.cpu:6.2f} s CPU, {self.mebibytes:4.0f} MiB"


def measure(command, environment, given=b""):
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(given)
        process.stdin.close()
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return Took(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, output)


def cold_and_warm(bench, command, **variables):
    """Cold is with no cache of any kind."""
    rounds = []
    for _ in range(bench.options.runs):
        environment = bench.fresh_home() | variables
        rounds.append([measure(command, environment) for _ in range(2)])
    return map(min, zip(*rounds, strict=True))


def history(bench):
    root, rival = {"CLAUDE_CONFIG_DIR": str(bench.history / ".claude")}, None
    if bench.options.ccusage:
        rival = min(cold_and_warm(bench, [bench.options.ccusage, "claude", "daily", "--offline", "--json"], **root))
        yield "ccusage", rival
    for arguments in (["usage"], ["sessions", "--all"]):
        both = cold_and_warm(bench, [*SKRIBBL, *arguments, "--json"], **root)
        for state, took in zip(("cold", "warm"), both, strict=True):
            ratios = f", {took.wall / rival.wall:.2f} x ccusage ({took.cpu / rival.cpu:.2f} x its CPU)" if rival else ""
            yield f"{' '.join(arguments)}, {state}", f"{took}{ratios}"


def session(bench):
    usual = str(bench.start_of_long(4 * MB))
    for arguments in (["report", usual], ["handoff", usual, "--stdout"]):
        cold, warm = cold_and_warm(bench, [*SKRIBBL, *arguments])
        yield f"{arguments[0]}, 4 MB, cold", cold
        yield f"{arguments[0]}, 4 MB, prices cached", warm
    short, long = (
        min(cold_and_warm(bench, [*SKRIBBL, "report", str(path)]))
        for path in (bench.start_of_long(20 * MB), bench.long)
    )
    yield "report, 20 MB", short
    yield "report, 200 MB", f"{long}, {long.wall / short.wall:.1f} x the time"
