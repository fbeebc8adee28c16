"""Search hits in the list of sessions, each under its session."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from skribbl.history.search.hits import Hit, resume_command
from skribbl.history.sessions.browsing import Selection, in_order
from skribbl.history.sessions.session_list import SessionRow
from skribbl.tui.drawing import BLANK, justify, muted, safe, wrap

STATUS_STYLES = {"fixed": "$good", "tried": "$alarm", "changed": "$warning", "open": "$warning"}


class ListRow(NamedTuple):
    session: SessionRow
    hit: Hit | None = None

    @property
    def key(self) -> object:
        return self.session.transcript, self.hit

    @property
    def resume_command(self) -> str:
        return resume_command(self.session.agent, self.session.id, self.session.project)


def with_hits(sessions: Sequence[SessionRow], selection: Selection, hits: Sequence[Hit]) -> list[ListRow]:
    """By best match, sessions that have hits come before those that only nearly match."""
    with_text = {hit.listing.transcript for hit in hits}
    found = [row for row in selection.filter(sessions) if row.transcript in with_text]
    shown = list(dict.fromkeys([*selection.apply(sessions), *found]))
    if selection.is_by_match:
        shown.sort(key=lambda row: row.transcript not in with_text)
    else:
        shown = in_order(shown, selection.order)
    rows = []
    for session in shown:
        rows += [
            ListRow(session),
            *(ListRow(session, hit) for hit in hits if hit.listing.transcript == session.transcript),
        ]
    return rows


def hit_lines(hit: Hit, width: int, height: int) -> list[Content]:
    place = muted(f"  {f'L{hit.line}':<6} {hit.kind:<8}")
    status = Content.styled(hit.outcome.status, STATUS_STYLES[hit.outcome.status]) if hit.outcome else BLANK
    if height == 1:
        return [justify(place + _snippet(hit, width - place.cell_length), status, width)]
    return [justify(place, status, width), _snippet(hit, width - 4).pad_left(4)]


def about_hit(hit: Hit, resume: str, width: int, height: int) -> list[Content]:
    text = safe(" ".join(hit.outcome.account)) if hit.outcome else safe(hit.snippet)
    command = Content.assemble(("c ", "bold $accent"), safe(resume, "$muted")) if resume else BLANK
    return [*wrap(text, width, max(height - 1, 1)), command]


def _snippet(hit: Hit, width: int) -> Content:
    """Where there is little room, the text before the match goes first."""
    start, end = hit.match
    before = hit.snippet[:start]
    if len(before) > width // 4:
        before = "…" + before[len(before) - width // 4 :]
    return Content.assemble(before, (hit.snippet[start:end], "bold $accent"), hit.snippet[end:])
