"""A note that the user is looking over: each choice rewrites it, and all of that can be taken back."""

import time
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

from skribbl.config import Config
from skribbl.handoff import saving
from skribbl.handoff.choices import Choices
from skribbl.session import checkpoint
from skribbl.session.snapshot import Snapshot
from skribbl.session.take_snapshot import take_snapshot


class Preview:
    def __init__(self, snapshot: Snapshot, config: Config) -> None:
        self._snapshot, self._config = snapshot, config
        self._steps: list[saving.Written | Choices] = []  # each write, and the choices as they were before each change

    @property
    def path(self) -> Path | None:
        """None until the note has been written."""
        return next((step.path for step in self._steps if isinstance(step, saving.Written)), None)

    def write(self) -> saving.Written:
        written = saving.hand_off(self._snapshot, self._config)
        self._steps.append(written)
        return written

    def reread(self) -> Snapshot:
        """Read the session again, as after an audit. A note as of an earlier line stays at that line."""
        old = self._snapshot
        session = checkpoint.read_until(old.transcript, self._config, old.line if old.is_past else None)
        self._snapshot = take_snapshot(session, time.time())
        return self._snapshot

    def choose(self, change: Callable[[Choices], None]) -> None:
        with saving.changing_choices(self._snapshot) as choices:
            before = deepcopy(choices)
            change(choices)
        self._steps.append(before)

    def undo(self) -> None:
        """Latest first. It stops with an error at a note that the user has edited in the file."""
        while self._steps:
            step = self._steps[-1]
            if isinstance(step, saving.Written):
                saving.undo(step)
            else:
                with saving.changing_choices(self._snapshot) as choices:
                    choices.dropped, choices.added, choices.goal = step.dropped, step.added, step.goal
            self._steps.pop()
