"""The demo of the board: the session that rots, among others that are blocked, have failed or are done."""

import json
import os

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.events import Quota
from skribbl.history.board.board import Board
from skribbl.session import sidecar
from skribbl.tui.board.screen import BoardScreen
from skribbl.tui.demo.player import STEP_SECONDS, Player
from skribbl.tui.demo.script import OTHERS

AGENT = "claude-code"


class DemoBoardScreen(BoardScreen):
    def __init__(self, player: Player, config: Config) -> None:
        super().__init__(demo_board(player, config), player.clock)
        self._player = player

    def on_mount(self) -> None:
        self.app.is_demo = True
        self.set_interval(STEP_SECONDS, self._player.advance)


def demo_board(player: Player, config: Config) -> Board:
    """Writes the other sessions beside the player's, and points this process at them in place of the user's."""
    folder, now = player.project.parent, player.clock()
    os.environ["CLAUDE_CONFIG_DIR"] = str(folder)
    _tell(player, "")  # its status comes from its transcript
    for number, (script, status) in enumerate(OTHERS, 1):
        _tell(Player(folder, now - number * 100, script), status)
        for hours in (number + 1, number * 1.5):  # earlier work, for the chart of the day
            Player(folder, now - hours * 3600, script._replace(project=f"{script.project}-{hours}"))
    quotas = (Quota(84, 300, now + 5400), Quota(37, 10_080, now + 250_000))
    sidecar.save_client_report(Transcript(AGENT, str(player.transcript)), sidecar.ClientReport(quotas=quotas))
    return Board(config, AGENT)


def _tell(player: Player, status: str) -> None:
    """Writes the file in which a client says what it is doing."""
    path = player.project.parent / "sessions" / f"{player.session_id}.json"
    path.parent.mkdir(exist_ok=True)
    told = {"pid": os.getpid(), "sessionId": player.session_id, "status": status, "statusUpdatedAt": player.clock()}
    path.write_text(json.dumps(told))
