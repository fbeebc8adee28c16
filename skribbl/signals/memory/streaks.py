"""One thing happening again and again."""

from msgspec import Struct

from skribbl.signals.base import Evidence, Watch


class Streak(Struct):
    what: str = ""
    times: int = 0
    evidence: list[Evidence] = []  # the first time, and the last few

    @property
    def key(self) -> int:
        """Of the finding that it may raise."""
        return self.evidence[0].at.line if self.evidence else 0

    def add(self, evidence: Evidence) -> None:
        self.times += 1
        self.evidence = [*self.evidence[:1], *self.evidence[1:][-6:], evidence]

    def end(self, watch: Watch) -> None:
        if self.times:
            watch.clear(self.key)
            self.what, self.times, self.evidence = "", 0, []

    def extend(self, what: str, evidence: Evidence, watch: Watch) -> None:
        """Go on if it is the same thing, and else begin anew."""
        if what != self.what:
            self.end(watch)
        self.what = what
        self.add(evidence)
