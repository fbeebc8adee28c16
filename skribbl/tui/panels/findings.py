"""The findings, with a cursor. Enter or a click opens one."""

from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from skribbl.session.snapshot import Cost, FindingView, Snapshot
from skribbl.text import money, short_duration, short_tokens
from skribbl.tui.ink import SEVERITY_LOOKS, fit, hanging, heading, muted, safe, terse
from skribbl.tui.panels.base import Panel

ROOM_FOR_DETAILS = 72
USUAL_COUNT = 12
MESSAGE_LINES = {"note": 2, "warning": 3, "alarm": 3}
MOST_LINES = 5  # of one finding


class FindingsPanel(Panel[Snapshot], can_focus=True):
    BINDINGS = [
        Binding("up,k", "move(-1)", "Previous finding", show=False),
        Binding("down,j", "move(1)", "Next finding", show=False),
        Binding("enter", "open", "Evidence", tooltip="Open the finding's evidence, cost and advice"),
    ]

    @dataclass
    class Opened(Message):
        view: FindingView

    _chosen = ""  # an id, so that the cursor stays on its finding when the order changes

    @property
    def selected(self) -> FindingView | None:
        return self.shown.findings[self._cursor] if self.shown and self.shown.findings else None

    @property
    def _cursor(self) -> int:
        views = self.shown.findings if self.shown else ()
        return next((index for index, view in enumerate(views) if view.finding.id == self._chosen), 0)

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        active = sum(view.active for view in shown.findings)
        past = len(shown.findings) - active
        tally = ", ".join(f"{number} {word}" for number, word in ((active, "open"), (past, "past")) if number) or "none"
        return [heading("Signals", width, muted(tally)), *(line for _, line in self._rows(shown, width, height))]

    def _rows(self, shown: Snapshot, width: int, height: int | None) -> list[tuple[int, Content]]:
        """Each line on show with the index of its finding. The list scrolls to keep the cursor in sight."""
        cursor, room = self._cursor, None if height is None else max(height - 1, 1)
        active = sum(view.active for view in shown.findings)
        start = max(cursor + 1 - USUAL_COUNT, 0)
        views = list(enumerate(shown.findings))[start : start + min(USUAL_COUNT, active + 2 + cursor)]
        most = MOST_LINES if room is None else min(max(room // max(active, 1), 1), MOST_LINES)
        rows = [
            (index, _highlight(line, width) if index == cursor and self._chosen else line)
            for index, view in views
            for line in finding_lines(view, width, most)
        ]
        if room is None:
            return rows
        end = max((row + 1 for row, (index, _) in enumerate(rows) if index == cursor), default=0)
        return rows[max(end - room, 0) :][:room]

    def action_move(self, step: int) -> None:
        if self.shown and self.shown.findings:
            self._choose(self.shown, self._cursor + step if self._chosen else 0)

    def action_open(self) -> None:
        if self.selected:
            self.post_message(self.Opened(self.selected))

    def on_click(self, event: events.Click) -> None:
        if self.shown and (offset := event.get_content_offset(self)):
            rows = self._rows(self.shown, *self.room)
            if 0 < offset.y <= len(rows):
                self._choose(self.shown, rows[offset.y - 1][0])
                self.action_open()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def _choose(self, shown: Snapshot, index: int) -> None:
        self._chosen = shown.findings[min(max(index, 0), len(shown.findings) - 1)].finding.id
        self.redraw()


def finding_lines(view: FindingView, width: int, most: int) -> list[Content]:
    """The message and then, as far as `most` lines allow, its cost and the advice."""
    finding = view.finding
    if not view.active:
        return [fit(terse(f"· {standing(view)}: {finding.message}", width, "$muted"), width)]
    mark, color = SEVERITY_LOOKS[finding.severity]
    lines = hanging(
        Content.styled(mark, color),
        terse(finding.message, width - 2),
        width,
        min(most, MESSAGE_LINES[finding.severity]),
    )
    if width >= ROOM_FOR_DETAILS:
        details = filter(None, (finding.signal, f"line {finding.raised.line:,}", cost_words(view.cost)))
        lines += [muted("  " + " · ".join(details)), *hanging(muted("  →"), safe(finding.advice, "$muted"), width, 2)]
    return lines[:most]


def standing(view: FindingView) -> str:
    return "dismissed" if view.dismissed else "open" if view.finding.open else "cleared"


def cost_words(cost: Cost) -> str:
    """`$3.80, 41k tokens, 12m`, or nothing for a finding about a single moment."""
    parts = (
        cost.dollars and money(cost.dollars),
        cost.tokens and f"{short_tokens(cost.tokens)} tokens",
        cost.seconds and short_duration(cost.seconds),
    )
    return ", ".join(part for part in parts if part)


def _highlight(line: Content, width: int) -> Content:
    return line.truncate(width, pad=True).stylize_before("bold on $selection").stylize("reverse", 0, 1)
