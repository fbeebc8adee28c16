"""Every place where the breaker would have warned or stopped an agent, to be read and judged.

python tests/benchmarks/breaker_replay.py FOLDER_OF_TRANSCRIPTS
"""

import sys
from collections import Counter
from pathlib import Path

from skribbl.agents.locator import recognise
from skribbl.config import Config
from skribbl.events import ToolResult
from skribbl.guard.loops import find_loops
from skribbl.session.session import Session


class Breaker:
    """An observer that applies the rule after each result, as the hooks do."""

    def __init__(self, name, settings, totals):
        self.name, self.totals = name, totals
        self.thresholds = {"warn": settings.warn_after, "stop": settings.stop_after}
        self.reached = {}

    def see(self, part, record, event, entries, stream):
        if not isinstance(event, ToolResult):
            return
        self.totals["results"] += 1
        loops = find_loops(stream.name, stream.state, ())
        for step, threshold in self.thresholds.items():
            counts = [(loop, loop.fixes if step == "stop" else loop.count) for loop in loops]
            reached = {loop.key: loop for loop, count in counts if count >= loop.limit(threshold)}
            for key in reached.keys() - self.reached.get((stream.name, step), {}).keys():
                self.totals[step] += 1
                lines = [attempt.at.line for attempt in reached[key].attempts] or "reruns"
                fixes, error = reached[key].fixes, reached[key].problem.summary[:110]
                print(step, self.name, stream.name, event.line, lines, f"{fixes} proven", error, sep="\t")
            self.reached[stream.name, step] = reached

    def restart(self):
        self.reached = {}


def main(folder):
    config, totals = Config(), Counter()
    for path in sorted(Path(folder).glob("*.jsonl")):
        totals["sessions"] += 1
        Session(recognise(path), config, Breaker(path.name, config.guard, totals)).catch_up()
    print(dict(totals))


if __name__ == "__main__":
    main(*sys.argv[1:])
