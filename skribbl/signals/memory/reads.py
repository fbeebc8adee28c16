"""Which lines of which files were read, to notice the same ones being read again at any offsets."""

from collections.abc import Iterator

from msgspec import Struct

from skribbl.parse.paths import is_scratch
from skribbl.signals.base import Evidence
from skribbl.state.actions import Action

MAX_FILES = 40
MAX_SPANS = 60
COVERED = 0.8


class Reading(Struct):
    spans: list[tuple[int, int]] = []
    evidence: list[Evidence] = []
    needless: int = 0  # reads of lines that had been read twice


class Readings(Struct):
    files: dict[str, Reading] = {}

    @property
    def overflow(self) -> list[str]:
        return list(self.files)[:-MAX_FILES]

    def record(self, action: Action) -> Iterator[tuple[str, Reading]]:
        """A poll, a filtered read and an image give no lines to compare."""
        if action.waits or not action.output or (action.command and action.command.filtered):
            return
        for read in action.reads:
            if (first := read.first or 1) > 0 and not is_scratch(read.path):
                shown = first + action.output.count("\n")
                last = min(read.last or shown, shown)
                reading = self.files.setdefault(read.path, Reading())
                seen = sum(max(min(last, end) - max(first, start) + 1, 0) for start, end in reading.spans)
                reading.needless += seen >= 2 * COVERED * max(last - first + 1, 1)
                reading.spans = [*reading.spans[-MAX_SPANS:], (first, last)]
                reading.evidence = [*reading.evidence[-6:], Evidence(action.at, action.label)]
                yield read.path, reading
