"""Commands that run once: over a whole history, and over one session."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.speed.data import MB

SKRIBBL = [str(Path(sys.executable).with_name("skribbl"))]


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


def cold_and_warm(bench, command, runs=None, **variables):
    """Cold is with no cache of any kind."""
    rounds = []
    for _ in range(runs or bench.options.runs):
        environment = bench.fresh_home() | variables
        rounds.append([measure(command, environment) for _ in range(2)])
    return map(min, zip(*rounds, strict=True))


def compared(took, other, name):
    ratios = f", {took.wall / other.wall:.2f} x {name} ({took.cpu / other.cpu:.2f} x its CPU)" if other else ""
    return f"{took}{ratios}"


def history(bench):
    root, rival = {"CLAUDE_CONFIG_DIR": str(bench.history / ".claude")}, None
    if bench.options.ccusage:
        rival = min(cold_and_warm(bench, [bench.options.ccusage, "claude", "daily", "--offline", "--json"], **root))
        yield "ccusage", rival
    for words, runs in (("usage", None), ("sessions --all --limit 20", None), ("sessions --all", 1)):
        both = cold_and_warm(bench, [*SKRIBBL, *words.split(), "--json"], runs, **root)
        for state, took in zip(("cold", "warm"), both, strict=True):
            yield f"{words}, {state}", compared(took, rival, "ccusage")
    if bench.options.release:
        took = measure([bench.options.release, "sessions", "--all", "--json"], bench.fresh_home() | root)
        yield "the release's sessions --all, cold", compared(took, rival, "ccusage")


def session(bench):
    usual = str(bench.start_of_long(4 * MB))
    for arguments in (["report", usual], ["handoff", usual, "--stdout"]):
        colds, warms, releases = [], [], []
        for _ in range(2 * bench.options.runs):  # in turns, so that a busy spell slows both alike
            environment = bench.fresh_home()
            colds.append(measure([*SKRIBBL, *arguments], environment))
            warms.append(measure([*SKRIBBL, *arguments], environment))
            if bench.options.release:
                releases.append(measure([bench.options.release, *arguments], bench.fresh_home()))
        yield f"{arguments[0]}, 4 MB, cold", compared(min(colds), min(releases, default=None), "the release")
        yield f"{arguments[0]}, 4 MB, from a checkpoint", min(warms)
    short, long = (
        measure([*SKRIBBL, "report", str(path)], bench.fresh_home())
        for path in (bench.start_of_long(20 * MB), bench.long)
    )
    yield "report, 20 MB, cold", short
    yield "report, 200 MB, cold", f"{long}, {long.wall / short.wall:.1f} x the time"
