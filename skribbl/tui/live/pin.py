"""The dialog in which a repeated correction is reworded and pinned as a rule."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen
from textual.widgets import TextArea

from skribbl.handoff.items import Item
from skribbl.handoff.saving import changing_choices
from skribbl.session.snapshot import Snapshot
from skribbl.tui.background import errors_as_notices
from skribbl.tui.panels.bars import KeyBar


class PinScreen(ModalScreen[None]):
    DEFAULT_CSS = """
    PinScreen { align: center middle; background: $background 70%; }
    PinScreen TextArea, PinScreen TextArea:focus {
        width: 72; max-width: 100%; height: auto; max-height: 90%;
        border: round $accent; border-title-style: bold; background: $background;
    }
    """
    BINDINGS = [Binding("enter", "pin", "Pin", priority=True), Binding("escape", "dismiss", "Cancel")]

    def __init__(self, snapshot: Snapshot, correction: Item) -> None:
        super().__init__()
        self._snapshot, self._correction = snapshot, correction
        self._box = TextArea(correction.text, highlight_cursor_line=False)

    def compose(self) -> ComposeResult:
        yield self._box
        yield KeyBar()

    def on_mount(self) -> None:
        self._box.border_title = "Pin as a rule"
        self._box.move_cursor(self._box.document.end)
        self.query_one(KeyBar).show([("enter", "pin"), ("esc", "cancel")])

    def action_pin(self) -> None:
        if self._box.text.strip():
            with errors_as_notices(self, "Could not pin the rule"):
                with changing_choices(self._snapshot) as choices:
                    choices.add("rule", self._box.text, source=self._correction)
                self.notify("It will be in the next note, and in `skribbl lessons`.", title="Pinned", markup=False)
        self.dismiss()
