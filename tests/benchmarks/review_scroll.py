"""How review copes with a very long session: `python -m tests.benchmarks.review_scroll [STEPS]`.

Times are CPU time. Those of keys are the screen's own thread's, drawing included, at 160x50 and 30 keys a second.
"""

import asyncio
import multiprocessing
import os
import random
import resource
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.events import MAIN
from skribbl.tui.app import SkribblApp
from skribbl.tui.review.screen import ReviewScreen
from tests.story import Story


def write(path, steps):
    story = Story()
    for turn in range(steps // 10):
        name = f"part_{turn}.py"
        story.user(f"Tidy {name}").thinks(f"Where is {name} used?").run(f"grep -rn part_{turn} .", "a hit\n" * 9)
        story.read(name).edit(name).fails(f"test_{turn}: assert 1 == 2").edit(name).passes().commit().says("Tidied.")
        if turn % 20 == 19:
            story.compact()
    story.save(path)


def report(name, seconds):
    print(f"{name:<28} median {statistics.median(seconds) * 1000:6.1f} ms   most {max(seconds) * 1000:6.1f} ms")


def timed(job):
    start = time.thread_time()
    job()
    return time.thread_time() - start


async def measure(path):
    screen, start = ReviewScreen(Transcript("claude-code", str(path)), Config()), time.process_time()
    timeline = screen._timeline
    async with SkribblApp(Config(), screen).run_test(size=(160, 50)) as pilot:
        while not timeline.final:
            await asyncio.sleep(0.2)
        track = timeline.tracks[MAIN]
        print(
            f"{len(track.steps):,} steps, {path.stat().st_size >> 20} MB, read in {time.process_time() - start:.1f} s"
        )
        await asyncio.sleep(1)
        for key in ("up", "pageup", "left"):
            seconds = []
            for _ in range(60):
                start = time.thread_time()
                pilot.app.simulate_key(key)
                await asyncio.sleep(1 / 30)
                seconds.append(time.thread_time() - start)
            report(f"key {key}", seconds)
    places = random.Random(1).sample(range(50, len(track.steps) - 1), 9)
    pairs = [[timed(partial(timeline.snapshot_at, track, place - back)) for back in (0, 1)] for place in places]
    report("state after a far jump", [jump for jump, _ in pairs])
    report("state after a step back", [step for _, step in pairs])
    report("search", [timed(partial(timeline.search, track, "test_77:"))])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory {peak >> (20 if sys.platform == 'darwin' else 10)} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        path = Path(folder, "long.jsonl")
        writer = multiprocessing.Process(target=write, args=(path, int(sys.argv[1]) if sys.argv[1:] else 100_000))
        writer.start()  # elsewhere, so that its memory is not counted
        writer.join()
        asyncio.run(measure(path))
