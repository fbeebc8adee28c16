"""Every speed figure in docs/figures.md. Linux only.

    python -m tests.benchmarks.speed [PART...] [--history HOME] [--long FILE] [--ccusage BINARY]

HOME holds `.claude/projects`, and FILE is one Claude Code session of about 200 MB. Both are only read, and made up if
left out. Everything runs in a scratch home with a clean environment.
"""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks.speed import commands, data, hooks, pane, search

PARTS = {
    "history": commands.history,
    "search": search.search,
    "session": commands.session,
    "hooks": hooks.hooks,
    "pane": pane.pane,
    "top": pane.top,
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--history", type=Path)
parser.add_argument("--long", type=Path)
parser.add_argument("--ccusage", help="its native binary")
parser.add_argument("--runs", type=int, default=2, help="of each command; the quickest counts")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    bench = data.Bench(Path(scratch), options)
    for name in options.parts or PARTS:
        for label, figures in PARTS[name](bench):
            print(f"{label:34}{figures}", flush=True)
