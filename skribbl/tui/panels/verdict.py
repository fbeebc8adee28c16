"""The answer to "is this session still worth continuing?", with its reason."""

from textual.content import Content

from skribbl.session.snapshot import LEVEL_WORDS, LEVELS, Snapshot
from skribbl.tui.ink import LEVEL_LOOKS, hanging, muted, safe, wrap
from skribbl.tui.panels.base import Panel

ROOM_BESIDE_BADGE = 36


class VerdictPanel(Panel[Snapshot]):
    def show(self, shown: Snapshot) -> None:
        for level in LEVELS:
            self.set_class(shown.progress == 1 and shown.verdict.level == level, f"-{level}")
        super().show(shown)

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        if shown.progress < 1:  # a verdict on half of a transcript would mislead
            word, color, reason = f"READING {shown.progress:.0%}", "$muted", muted("totals are partial")
        else:
            mark, color = LEVEL_LOOKS[shown.verdict.level]
            word, reason = f"{mark} {LEVEL_WORDS[shown.verdict.level].upper()}", safe(shown.verdict.reason)
        badge = Content.styled(f" {word} " if width > len(word) + 1 else word, f"bold reverse {color}")
        beside = width - badge.cell_length - 1
        if beside >= min(reason.cell_length, ROOM_BESIDE_BADGE) or (height == 1 and beside > 8):
            return hanging(badge, reason, width, height or 2)
        return [badge] if height == 1 else [badge, *wrap(reason, width, (height or 3) - 1)]
