"""Plays the demo through an installed skribbl, then asks its command line for the report and the note."""

import asyncio
import json
import subprocess
from pathlib import Path

from skribbl.config import Config
from skribbl.tui.app import SkribblApp
from skribbl.tui.demo.player import DemoScreen, Player


def skribbl(*arguments: str) -> str:
    return subprocess.run(["skribbl", *arguments], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


async def open_pane() -> None:
    app = SkribblApp(Config(), DemoScreen(player, Config()))
    async with app.run_test() as pilot:
        await pilot.pause()
        assert not app.theme_faults, app.theme_faults


player = Player(Path.cwd())
while player.advance():
    pass
asyncio.run(open_pane())
report = json.loads(skribbl("report", str(player.transcript), "--json"))
assert report["verdict"] == "handoff", report
assert report["cost_usd"] > 0, report
assert "## Still broken" in skribbl("handoff", str(player.transcript), "--stdout")
print("The installed wheel works.")
