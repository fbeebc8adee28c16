"""The answer to "is this session still worth continuing?", with its reason."""

from textual.content import Content

from skribbl.session.snapshot import LEVEL_WORDS, LEVELS, Snapshot
from skribbl.tui.ink import LEVEL_LOOKS, hanging, terse, wrap
from skribbl.tui.panels.base import Panel

ROOM_FOR_INDENT = 54


class VerdictPanel(Panel[Snapshot]):
    def show(self, shown: Snapshot) -> None:
        for level in LEVELS:
            self.set_class(shown.progress == 1 and shown.verdict.level == level, f"-{level}")
        super().show(shown)

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        if shown.progress < 1:  # a verdict on half of a transcript would mislead
            word, color, reason = f"READING {shown.progress:.0%}", "$muted", "totals are partial"
        else:
            mark, color = LEVEL_LOOKS[shown.verdict.level]
            word, reason = f"{mark} {LEVEL_WORDS[shown.verdict.level].upper()}", shown.verdict.reason
        badge = Content.styled(f" {word} " if width > len(word) + 1 else word.lstrip("✓●▲ "), f"bold reverse {color}")
        most = height or 3
        if width >= ROOM_FOR_INDENT:
            beside = width - badge.cell_length - 1
            return hanging(badge, terse(reason, beside), width, most)
        return wrap(Content.assemble(badge, " ", terse(reason, 0)), width, most) if width > 20 else [badge]
