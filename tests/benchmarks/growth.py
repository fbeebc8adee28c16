"""Whether time grows faster than the text, for repetitive text in each place that a transcript can hold it.

python -m tests.benchmarks.growth
"""

import os
import tempfile
import time
from pathlib import Path

from skribbl.config import Config
from skribbl.handoff.drafting import draft_note
from skribbl.redact import redact
from skribbl.trim.select import trim
from tests.story import Story

SHORT, LONG = 100_000, 400_000  # characters
PIECES = [
    *"a1 \n\t-=./\\\"'`([{<:*#字",
    *("a ", "a.", "a/", "a::", "a=", "1:", "a\n", "\x1b[", "$(", "a | ", "Error: ", "FAILED a", "1 passed, ", "/tmp/a"),
    *("token=", "://a:", "eyJa.", "-----BEGIN PRIVATE KEY-----\n", "never ", "still ", "<<E\n", "```\n", "<a>"),
]


def noted(story):
    return draft_note(story.snapshot(), Config())


PLACES = {
    "prompt": lambda text: noted(Story().user(text).says("Fixed.")),
    "reply": lambda text: noted(Story().user("Fix it").edit().says(text)),
    "command": lambda text: noted(Story().user("Fix it").run(text, "failed", 1)),
    "output": lambda text: noted(Story().user("Fix it").run("make test", text, 1)),
    "edit": lambda text: noted(Story().user("Fix it").edit("test_cart.py", text, f"b{text}")),
    "redaction": redact,
    "trim": trim,
}


def seconds(work, piece, length):
    start = time.process_time()
    work(piece * (length // len(piece)))
    return time.process_time() - start


with tempfile.TemporaryDirectory() as home:
    os.environ.clear()
    os.environ["HOME"] = home
    os.chdir(Path(home))
    for place, work in PLACES.items():
        work("Warm up")
        long, short, piece = max((seconds(work, one, LONG), seconds(work, one, SHORT), one) for one in PIECES)
        print(
            f"{place:10} slowest {piece!r:34} {long:.2f} s, {long / short:.1f} x for {LONG // SHORT} x the text",
            flush=True,
        )
