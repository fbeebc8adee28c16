"""One finding in full: what happened, what it cost, what to do, and the lines that show it."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from skribbl.events import MAIN
from skribbl.session.snapshot import FindingView
from skribbl.signals.base import Evidence
from skribbl.tui.drawing import BLANK, SEVERITY_STYLES, flow, hanging, heading, muted, safe, time_of_day, wrap
from skribbl.tui.panels.bars import KeyBar
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.findings import cost_text, status_text


class FindingPanel(Panel[FindingView]):
    def draw(self, shown: FindingView, width: int, height: int | None) -> list[Content]:
        finding = shown.finding
        mark, color = SEVERITY_STYLES[finding.severity]
        labels = (
            Content.styled(f" {mark} {finding.severity.upper()} ", f"bold reverse {color}"),
            muted(finding.signal),
            muted(f"raised by the {finding.by}"),
            BLANK if shown.active else muted(status_text(shown)),
            BLANK if finding.source == MAIN else safe(f"subagent {finding.source}", "$muted"),
        )
        gap = [BLANK] if height is None else []
        lines = [*flow(labels, width, Content("  ")), *gap, *wrap(safe(finding.message, "bold"), width), *gap]
        for label, text in (("View", finding.opinion), ("Cost", cost_text(shown.cost)), ("Try ", finding.advice)):
            if text:
                lines += hanging(muted(f"{label} "), safe(text), width)
        lines = lines[: height - 1] if height else lines + gap
        return [*lines, heading("Evidence", width)]


class EvidenceScreen(ModalScreen[int | str]):
    """Closes with a line to review, with "dismiss", or with None."""

    DEFAULT_CLASSES = "sheet"
    AUTO_FOCUS = "OptionList"
    BINDINGS = [Binding("escape,q", "dismiss", "Back"), Binding("d", "dismiss('dismiss')", "Dismiss")]

    def __init__(self, view: FindingView) -> None:
        super().__init__()
        self._view = view

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="page"):
            yield FindingPanel(self._view)
            yield OptionList(*map(_option, self._view.finding.evidence), compact=True)
            toggle = "restore" if self._view.dismissed else "dismiss"
            yield KeyBar([("enter", "open line"), ("d", toggle), ("esc", "back")])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        finding = self._view.finding
        if finding.source == MAIN:
            self.dismiss(finding.evidence[event.option_index].at.line)
        else:
            self.notify("This line is in a subagent's transcript. In review, press s to enter it.")


def _option(evidence: Evidence) -> Option:
    place = f"{time_of_day(evidence.at.time)} line {evidence.at.line:,}".lstrip()
    return Option(Content.assemble(muted(place), "  ", safe(evidence.text)))
