import pytest

from skribbl.agents.base import Transcript
from skribbl.history.sessions.browsing import Selection
from skribbl.history.sessions.session_list import SessionRow
from skribbl.history.sessions.summaries import FindingCounts


def row(name, verdict="healthy", open=0, agent="codex", modified=0, **fields):
    findings = FindingCounts(warnings=open, open=open) if verdict else None
    return SessionRow(
        transcript=Transcript(agent, name),
        id=name,
        agent=agent,
        modified=modified,
        verdict=verdict,
        worst=verdict,
        findings=findings,
        **fields,
    )


ROWS = [
    row("new", modified=3, project="/shop", title="Round the discounts", dollars=1.0),
    row("costly", "look", 2, agent="pi", modified=2, project="/blog", text="discounts.py", dollars=9.0),
    row("stuck", "handoff", 1, modified=1, project="/shop", running=True),
    row("unread", None),
]


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (Selection(), "stuck new costly unread"),
        (Selection(order="newest"), "new costly stuck unread"),
        (Selection(order="findings"), "costly stuck new unread"),
        (Selection(project="/shop"), "stuck new"),
        (Selection(agent="pi"), "costly"),
        (Selection(project="/shop", verdict="healthy"), "new"),
        (Selection(query="discuonts"), "new costly"),
        (Selection(query="discounts", order="spend"), "costly new"),
    ],
)
def test_selections(selection, expected):
    assert [found.id for found in selection.apply(ROWS)] == expected.split()
