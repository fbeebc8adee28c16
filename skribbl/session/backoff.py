"""How long to wait between searches for sessions, so that a long history is searched less often."""

from msgspec import Struct


class Backoff(Struct, frozen=True):
    share: float  # of one core, which the searches may use
    min_seconds: float
    max_seconds: float

    def pause_after(self, cpu_seconds: float) -> float:
        return min(max(cpu_seconds / self.share, self.min_seconds), self.max_seconds)
