"""What the pane shows before there is a session."""

from pathlib import Path

from textual.content import Content

from skribbl.session.follower import Waiting
from skribbl.tui.ink import BLANK, hanging, heading, home_path, muted, safe, wrap
from skribbl.tui.panels.base import Panel


class WaitingPanel(Panel[Waiting]):
    def draw(self, shown: Waiting, width: int, height: int | None) -> list[Content]:
        wanted = safe(home_path(Path(shown.wanted)), "bold")
        if shown.places:
            words = Content.assemble("Start a coding agent in ", wanted, " and it will appear here.")
        else:
            words = Content.assemble(wanted, " has no conversation yet.")
        lines = [Content.styled(" WAITING ", "bold reverse $accent"), BLANK, *wrap(words, width), BLANK]
        for trouble in shown.troubles:
            lines += hanging(Content.styled("✗", "$alarm"), safe(trouble, "$alarm"), width)
        if shown.places:
            lines.append(heading("Looking in", width, muted("✓ exists")))
        column = max((len(title) for title, _, _ in shown.places), default=0)
        for title, root, exists in sorted(shown.places, key=lambda place: not place[2]):
            style = "" if exists else "$muted"
            name = Content.assemble(("✓ " if exists else "  ", "$good"), (title.ljust(column), style))
            lines += hanging(name, safe(home_path(root), style), width, 2)
        return lines
