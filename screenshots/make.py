"""Remakes the pictures in this folder from the real app: `python screenshots/make.py [NAME...]`.

It needs the `dev` extra and the font DejaVu Sans Mono. To add a picture, add a line to SHOTS.
"""

import asyncio
import contextlib
import os
import sys
import tempfile
import time
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import NamedTuple

import resvg_py
from history import sessions_screen
from rich.cells import cell_len
from textual.pilot import Pilot

from skribbl.config import Config
from skribbl.session.follower import Follower
from skribbl.tui.app import SkribblApp
from skribbl.tui.board.screen import BoardScreen
from skribbl.tui.demo.board import demo_board
from skribbl.tui.demo.player import Player
from skribbl.tui.demo.script import LIVE
from skribbl.tui.live.screen import LiveScreen
from tests.tui.live.driving import rows, shows

FOLDER = Path(__file__).parent.resolve()
ENDS_AT = datetime(2026, 3, 2, 15, 12, tzinfo=UTC).timestamp()
CELL_WIDTH, CELL_HEIGHT, MARGIN = 12, 24, 16
BLOCKS = "▁▂▃▄▅▆▇█"


class Shot(NamedTuple):
    """The live pane after this many steps of the demo, and then these keys."""

    size: tuple[int, int]
    keys: tuple[str, ...] = ()
    theme: str = "dark"
    steps: int = len(LIVE)
    history: bool = False  # start from the list of made-up sessions instead
    board: bool = False  # or from the board


SHOTS = {
    "pane": Shot((60, 30)),
    "pane-small": Shot((40, 20)),
    "pane-wide": Shot((160, 50)),
    "pane-healthy": Shot((60, 30), steps=0),
    "pane-light": Shot((60, 30), theme="light", steps=10),
    "pane-high-contrast": Shot((60, 30), theme="high-contrast"),
    "evidence": Shot((60, 30), ("down", "down", "enter")),
    "handoff": Shot((60, 30), ("h", "down", "down")),
    "help": Shot((60, 32), ("?",)),
    "top": Shot((60, 30), steps=17, board=True),
    "top-wide": Shot((160, 50), ("end", "up"), steps=17, board=True),
    "top-light": Shot((160, 50), theme="light", steps=17, board=True),
    "sessions": Shot((60, 30), history=True),
    "sessions-wide": Shot((160, 18), history=True),
    "search": Shot((160, 24), ("/", *"KeyError"), history=True),
    "review": Shot((60, 30), ("enter", "F"), history=True),
    "review-wide": Shot((160, 50), ("enter", "F"), history=True),
    "review-diff": Shot((60, 14), ("enter", "T", "up", "enter"), history=True),
    "window": Shot((60, 42), ("c",)),
    "window-wide": Shot((160, 40), ("enter", "c"), history=True),
}


async def take(shot: Shot, home: Path) -> bytes:
    player, config = Player(home, ENDS_AT), Config(theme=shot.theme)
    for _ in range(shot.steps):
        player.advance()
    follower = Follower(config, player.project, player.clock(), named=str(player.transcript))
    follower.read(player.clock())
    screen = sessions_screen(config, ENDS_AT) if shot.history else LiveScreen(follower, player.clock)
    if shot.board:
        screen = BoardScreen(demo_board(player, config), player.clock)
    app = SkribblApp(config, screen)
    with contextlib.chdir(player.project):
        async with app.run_test(size=shot.size) as pilot:
            if shot.board:
                await shows(pilot, " today")
            for key in shot.keys:
                await settle(pilot)
                await pilot.press(key)
            await settle(pilot)
            return picture(app)


async def settle(pilot: Pilot) -> None:
    """Wait for screens that read in the background. The threads of the pane and the board never end."""
    await pilot.pause(0.5)
    while any(not isinstance(worker.node, LiveScreen | BoardScreen) for worker in pilot.app.workers):
        await pilot.pause(0.1)
    await pilot.pause()


def picture(app: SkribblApp) -> bytes:
    """The screen as a PNG, cell by cell. Textual's own SVG leaves gaps between the blocks of a chart."""
    width, height = app.size.width * CELL_WIDTH + 2 * MARGIN, app.size.height * CELL_HEIGHT + 2 * MARGIN
    shapes = [f'<rect width="{width}" height="{height}" rx="12" fill="{app.current_theme.background}"/>']
    for row, strip in enumerate(rows(app)):
        x, y = MARGIN, MARGIN + row * CELL_HEIGHT
        for text, style, _ in strip:
            colors = [color.get_truecolor().hex if color else "none" for color in (style.color, style.bgcolor)]
            foreground, background = reversed(colors) if style.reverse else colors
            shapes.append(rectangle(x, y, cell_len(text) * CELL_WIDTH, CELL_HEIGHT, background))
            for char in text:
                shapes.append(glyph(char, x, y, foreground, style))
                x += cell_len(char) * CELL_WIDTH
    font = 'font-family="DejaVu Sans Mono" font-size="20"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {font}>{"".join(shapes)}</svg>'
    return bytes(resvg_py.svg_to_bytes(svg_string=svg))


def glyph(char: str, x: int, y: int, foreground: str, style) -> str:
    if char in BLOCKS:
        height = (BLOCKS.index(char) + 1) * CELL_HEIGHT // 8
        return rectangle(x, y + CELL_HEIGHT - height, CELL_WIDTH, height, foreground)
    if char == "░":
        return f'<g opacity="0.25">{rectangle(x, y, CELL_WIDTH, CELL_HEIGHT, foreground)}</g>'
    face = f' font-weight="{"bold" if style.bold else "normal"}" font-style="{"oblique" if style.italic else "normal"}"'
    return f'<text x="{x}" y="{y + 19}" fill="{foreground}"{face}>{escape(char)}</text>' if char.strip() else ""


def rectangle(x: int, y: int, width: int, height: int, color: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{color}"/>'


def main(names: list[str]) -> None:
    for name in names or SHOTS:
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder).resolve()
            os.environ.clear()  # nothing of the user's may show in a picture
            os.environ.update(HOME=str(home), TZ="UTC", COLORTERM="truecolor", PATH=os.defpath)
            time.tzset()
            (FOLDER / f"{name}.png").write_bytes(asyncio.run(take(SHOTS[name], home)))
        print(f"{name}.png")


if __name__ == "__main__":
    main(sys.argv[1:])
