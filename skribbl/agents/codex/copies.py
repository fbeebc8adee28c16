"""Where the history ends that a fork or a subagent copied from its parent into its own file."""

import re

from msgspec import Struct

from skribbl.agents.codex.rows import Meta

PAUSE = 1.0  # seconds; a copy is written in one burst
_DATED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")  # a version 7 UUID, which sorts by its time


class Copy(Struct):
    """Newer files state the end. In older ones, a turn that is older than the thread was copied.

    Copies get new timestamps, so time is the last resort, for releases that gave their turns no ids.
    """

    thread: str = ""
    active: bool = False
    until_ordinal: int | None = None
    turns_dated: bool = False
    latest: float = 0.0

    def begin(self, meta: Meta, time: float | None) -> None:
        self.thread, self.until_ordinal, self.latest = meta.id, meta.subagent_history_start_ordinal, time or 0.0
        self.active = bool(self.until_ordinal or (meta.forked_from_id and not meta.history_base))

    def advance(self, ordinal: int | None, time: float | None, turn: str | None) -> None:
        """Go on to the next record, after which `active` says whether that is a copy."""
        if not self.active:
            return
        if self.until_ordinal is not None and ordinal is not None:
            self.active = ordinal < self.until_ordinal
        elif turn and _DATED_ID.match(turn) and _DATED_ID.match(self.thread):
            self.turns_dated, self.active = True, turn < self.thread
        elif time and not self.turns_dated:
            self.active, self.latest = time < self.latest + PAUSE, max(time, self.latest)
