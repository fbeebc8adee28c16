"""The live pane, with the demo playing into the file that it watches."""

from pathlib import Path

from skribbl.config import Config
from skribbl.session.follower import Follower
from skribbl.tui.demo.player import Player
from skribbl.tui.live.screen import LiveScreen

STEP_SECONDS = 0.9
WHAT_NEXT = "Press enter for the evidence, c for what fills the context, or h for the handoff."


def stage(folder: Path, ends_at: float | None = None) -> Player:
    """An empty project in this folder, and the earlier part of its session."""
    (folder / "shop").mkdir()
    return Player(folder / "shop", folder / "session.jsonl", ends_at)


class DemoScreen(LiveScreen):
    def __init__(self, player: Player, config: Config) -> None:
        super().__init__(Follower(config, Path.cwd(), player.clock(), named=str(player.transcript)), player.clock)
        self._player = player

    def on_mount(self) -> None:
        self._timer = self.set_interval(STEP_SECONDS, self._step)

    def _step(self) -> None:
        if not self._player.advance():
            self._timer.stop()
            self.notify(
                WHAT_NEXT,
                title="That was the demo",
                timeout=6,
            )
