"""The keys of the screen underneath, and what the marks mean."""

from itertools import groupby

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen

from skribbl.tui.drawing import BLANK, hanging, heading
from skribbl.tui.panels.bars import KeyBar, Keys
from skribbl.tui.panels.base import Panel

MARKS = (
    ("▲", "$alarm", "Alarm: time to hand off"),
    ("●", "$warning", "Warning: worth a look"),
    ("○", "$muted", "Note: does not change the verdict"),
    ("■", "$warning", "Blocked: the agent needs your approval"),
    ("◆", "$person", "Waiting for you; also a prompt or line of yours"),
    ("!", "$warning", "A fact worth knowing, such as a skipped test"),
    ("✗", "$alarm", "Still broken, or the API failed"),
    ("?", "$warning", "Not checked since it changed"),
    ("✓", "$good", "Done, by the evidence"),
    ("│", "$foreground", "Your warning line, on the context bar"),
    ("↓", "$person", "A compaction, on the chart"),
    ("~", "$foreground", "An estimate"),
)


class HelpPanel(Panel[Keys]):
    def draw(self, shown: Keys, width: int, height: int | None) -> list[Content]:
        column = max((len(key) for key, _ in shown), default=0) + 1
        lines = [heading("Keys", width)]
        for key, meaning in shown:
            lines += hanging(Content.styled(key.ljust(column), "bold $accent"), Content(meaning), width)
        lines += [BLANK, heading("Marks", width)]
        for mark, color, meaning in MARKS:
            lines += hanging(Content.styled(f"{mark} ", color), Content(meaning), width)
        return lines


class HelpScreen(ModalScreen[None]):
    """Lists every binding that has a description, by its tooltip if it has one."""

    DEFAULT_CLASSES = "sheet"
    BINDINGS = [Binding("escape,q,question_mark", "dismiss", "Close")]

    def __init__(self, bindings: list[Binding]) -> None:
        super().__init__()
        self._listed = bindings

    def compose(self) -> ComposeResult:
        groups = groupby(self._listed, key=lambda binding: binding.tooltip or binding.description)
        keys = [(" ".join(map(self.app.get_key_display, group)), meaning) for meaning, group in groups if meaning]
        with VerticalScroll(classes="page"):
            yield HelpPanel(keys)
            yield KeyBar([("esc", "close")])
