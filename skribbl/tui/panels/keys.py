"""A line of keys that can be clicked."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.style import Style

from skribbl.tui.ink import flow, muted
from skribbl.tui.panels.base import Panel

KEY_NAMES = {"?": "question_mark", "esc": "escape", "/": "slash"}
GAP = Content("  ")

Keys = Sequence[tuple[str, str]]  # each a key and what it does


class KeyBar(Panel[Keys]):
    """Where its lines cannot hold every key, those before the last give way."""

    def draw(self, shown: Keys, width: int, height: int | None) -> list[Content]:
        hints = [key_hint(key, label) for key, label in shown]
        while height and len(hints) > 1 and len(flow(hints, width, GAP)) > height:
            del hints[-2]
        return flow(hints, width, GAP)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)


def key_hint(key: str, label: str) -> Content:
    press = Style.from_meta({"key": KEY_NAMES.get(key, key)})
    return Content.assemble((key, "bold $accent"), " ", muted(label)).stylize(press)
