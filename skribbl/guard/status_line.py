"""`skribbl statusline`: the verdict, fill, spend and top finding on one line."""

import os
import time
import unicodedata
from collections.abc import Sequence

from skribbl.errors import SkribblError
from skribbl.events import Fill
from skribbl.guard.clients.base import read_payload
from skribbl.guard.clients.claude_code import CLIENT
from skribbl.guard.loading import load_session, merge_report
from skribbl.redact import redact
from skribbl.session.settings import load_config
from skribbl.session.snapshot import LEVEL_MARKS, LEVEL_WORDS, Level, Snapshot
from skribbl.session.take_snapshot import take_snapshot
from skribbl.text import clip, money, short_tokens

ANSI_COLOURS: dict[Level, int] = {"healthy": 32, "look": 33, "handoff": 31}
ANSI_DIM = 2
SEPARATOR = " · "
DEFAULT_WIDTH = 80
MARGIN = 4  # the client indents the line
MIN_REASON_WIDTH = 12


def status_line(arguments: Sequence[str], data: bytes) -> str:
    if arguments:
        raise SkribblError("expected no arguments")
    transcript, report, fill = CLIENT.read_status(read_payload(data))
    merge_report(transcript, report)
    if not fill and not transcript.path.exists():  # the session has no message yet
        return ""
    # The client keeps showing a line while the next call runs, so only the first one is in a hurry.
    session = load_session(transcript, load_config(), "statusline", first_call_is_brief=True)
    if not session.caught_up:
        session.peek()
    if fill:
        shown = session.preview or session.main.state
        shown.context.apply(Fill(fill), shown.clock.now)
    columns = os.environ.get("COLUMNS", "")
    width = int(columns) if columns.isdecimal() and int(columns) else DEFAULT_WIDTH
    return render(take_snapshot(session, time.time()), width - MARGIN, colour=not os.environ.get("NO_COLOR")) + "\n"


def render(snapshot: Snapshot, width: int, *, colour: bool) -> str:
    """As the width shrinks, the reason is cut and dropped, then the spend, then the fill."""
    verdict, context, spend = snapshot.verdict, snapshot.context, snapshot.spend
    mark, code = LEVEL_MARKS[verdict.level], ANSI_COLOURS[verdict.level]
    head, reason = f"{mark} {LEVEL_WORDS[verdict.level]}", _reason(snapshot)
    if snapshot.progress < 1:  # a verdict on the session's start would mislead
        head, reason, code = f"reading {snapshot.progress:.0%}", "", ANSI_DIM
    head, rest = _fit(head, max(width, 1)), ""
    fill = "" if context.tokens is None else "/".join(filter(None, (context.fill_text, context.limit_text)))
    cost = "" if spend.dollars is None else money(spend.dollars)
    if cost and (spend.is_floor or snapshot.progress < 1):
        cost += "+"
    for part in filter(None, (fill, cost)):
        if len(head + rest + SEPARATOR + part) > width:
            break
        rest += SEPARATOR + part
    if reason and (room := width - len(head + rest + SEPARATOR)) >= MIN_REASON_WIDTH:
        rest += SEPARATOR + _fit(redact(reason), room)
    return f"\x1b[{code}m{head}\x1b[0m{rest}" if colour else head + rest


def _reason(snapshot: Snapshot) -> str:
    if snapshot.verdict.level != "healthy":
        return snapshot.verdict.reason
    if snapshot.context.is_past_line:
        return f"past your {short_tokens(snapshot.context.warn_at)} line"
    return snapshot.top_finding.finding.message if snapshot.top_finding else ""


def _fit(text: str, cells: int) -> str:
    """A wide character takes two cells."""
    cuts = (clip(text, length) for length in range(min(cells, len(text)), 0, -1))
    return next((cut for cut in cuts if _cells(cut) <= cells), "")


def _cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
