"""Every speed figure in docs/figures.md. Linux only.

    python -m tests.benchmarks.speed [PART...] [--history HOME] [--long FILE] [--ccusage BINARY] [--release SKRIBBL]

HOME holds `.claude/projects`, and FILE is one Claude Code session of about 200 MB. Both are only read, and made up if
left out. SKRIBBL is the command of an earlier release, to compare with. Everything runs in a scratch home with a clean
environment. With no PART, the first five run, in about five minutes.
"""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks.speed import commands, data, hooks, pane, search

PARTS = {
    "history": commands.history,
    "session": commands.session,
    "hooks": hooks.hooks,
    "status": hooks.status_line,
    "pane": pane.pane,
    "top": pane.top,
    "search": search.search,
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--history", type=Path)
parser.add_argument("--long", type=Path)
parser.add_argument("--ccusage", help="its native binary")
parser.add_argument("--release", help="its skribbl command")
parser.add_argument("--runs", type=int, default=3, help="of each short command; the quickest counts")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    bench = data.Bench(Path(scratch), options)
    for name in options.parts or list(PARTS)[:5]:
        for label, figures in PARTS[name](bench):
            print(f"{label:38}{figures}", flush=True)
