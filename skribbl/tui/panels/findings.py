"""The verdict, and the findings that lead to it."""

from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from skribbl.session.snapshot import LEVEL_WORDS, LEVELS, Cost, FindingView, Snapshot
from skribbl.signals.base import Finding
from skribbl.text import money, short_duration, short_tokens
from skribbl.tui.drawing import LEVEL_STYLES, SEVERITY_STYLES, fit, hanging, heading, muted, safe, shortened, wrap
from skribbl.tui.panels.base import Panel

ROOM_FOR_INDENT = 54
ROOM_FOR_DETAILS = 72
AUDIT_LABEL = "Audit: "
USUAL_COUNT = 12
MESSAGE_LINES = {"note": 2, "warning": 3, "alarm": 3}
MAX_LINES = 5  # of one finding


class VerdictPanel(Panel[Snapshot]):
    def show(self, shown: Snapshot) -> None:
        for level in LEVELS:
            self.set_class(shown.progress == 1 and shown.line > 0 and shown.verdict.level == level, f"-{level}")
        super().show(shown)

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        if shown.progress < 1:  # a verdict on half of a transcript would mislead
            mark, color = "", "$muted"
            word, reason = f"READING {shown.progress:.0%}", "totals are partial"
        elif not shown.line:
            mark, color = "", "$muted"
            word, reason = "EMPTY", "the transcript holds no conversation"
        else:
            mark, color = LEVEL_STYLES[shown.verdict.level]
            word, reason = LEVEL_WORDS[shown.verdict.level].upper(), shown.verdict.reason
        label = f" {mark} {word} " if mark else f" {word} "
        badge = Content.styled(label if len(label) <= width else word, f"bold reverse {color}")
        most = height or 3
        if width >= ROOM_FOR_INDENT:
            beside = width - badge.cell_length - 1
            return hanging(badge, shortened(reason, beside), width, most)
        return wrap(Content.assemble(badge, " ", shortened(reason, 0)), width, most) if width > 20 else [badge]


class FindingsPanel(Panel[Snapshot], can_focus=True):
    """A list with a cursor. Enter or a click opens a finding."""

    BINDINGS = [
        Binding("up,k", "move(-1)", "Choose a finding", show=False),
        Binding("down,j", "move(1)", "Choose a finding", show=False),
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
    def has_cursor(self) -> bool:
        return bool(self._chosen)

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
        """Each visible line with the index of its finding. The list scrolls to keep the cursor visible."""
        cursor, room = self._cursor, None if height is None else max(height - 1, 1)
        active = sum(view.active for view in shown.findings)
        start = max(cursor + 1 - USUAL_COUNT, 0)
        views = list(enumerate(shown.findings))[start : start + min(USUAL_COUNT, active + 2 + cursor)]
        most = MAX_LINES if room is None else min(max(room // max(active, 1), 1), MAX_LINES)
        rows = [
            (index, _highlight(line, width) if index == cursor and self._chosen else line)
            for index, view in views
            for line in _finding_lines(view, width, most)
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
        offset = event.get_content_offset(self)
        if self.shown and offset:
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


def _finding_lines(view: FindingView, width: int, most: int) -> list[Content]:
    """The message and then, as far as `most` lines allow, its cost and the advice."""
    finding = view.finding
    if not view.active:
        status = muted(f"· {status_text(view)}: ")
        return [fit(status + finding_title(finding, width - status.cell_length, "$muted"), width)]
    mark, color = SEVERITY_STYLES[finding.severity]
    message = finding_title(finding, width - 2)
    lines = hanging(Content.styled(mark, color), message, width, min(most, MESSAGE_LINES[finding.severity]))
    if finding.opinion:
        lines += hanging(Content(" "), safe(finding.opinion, "$person"), width, 2)
    if width >= ROOM_FOR_DETAILS:
        details = filter(None, (finding.signal, f"line {finding.raised.line:,}", cost_text(view.cost)))
        lines += [muted("  " + " · ".join(details)), *hanging(muted("  →"), safe(finding.advice, "$muted"), width, 2)]
    return lines[:most]


def finding_title(finding: Finding, width: int, style: str = "") -> Content:
    """Its message, marked if it is a model's words."""
    if finding.by == "audit":
        return Content.assemble((AUDIT_LABEL, "$person"), shortened(finding.message, width - len(AUDIT_LABEL), style))
    return shortened(finding.message, width, style)


def status_text(view: FindingView) -> str:
    if view.dismissed:
        return "dismissed"
    return "open" if view.finding.open else "cleared"


def cost_text(cost: Cost) -> str:
    """`$3.80, 41k tokens, 12m`, or nothing for a finding about a single moment."""
    dollars = money(cost.dollars) if cost.dollars else ""
    tokens = f"{short_tokens(cost.tokens)} tokens" if cost.tokens else ""
    duration = short_duration(cost.seconds) if cost.seconds else ""
    return ", ".join(filter(None, (dollars, tokens, duration)))


def _highlight(line: Content, width: int) -> Content:
    return line.truncate(width, pad=True).stylize_before("bold on $selection").stylize("reverse", 0, 1)
