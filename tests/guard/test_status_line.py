import json

import pytest
from rich.cells import cell_len

from skribbl.guard.status_line import render, status_line
from skribbl.session import sidecar


@pytest.fixture
def line(story, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    return lambda name="StatusLine-running", **fields: status_line(
        [], json.dumps(story.payload(name, **fields)).encode()
    )


def test_the_clients_figures_are_fresher_than_the_transcript(story, line):
    story.passes()
    assert line() == "✓ healthy · 60k/~967k · $0.48\n"


def test_the_top_finding_is_shown(story, line):
    story.attempts(5)
    assert line().startswith("▲ hand off · 60k/~967k · $0.48 · Same error after 5 attempts")


def test_without_usage_the_transcript_tells_the_fill(story, line):
    story.fill(90_000).passes().compact()
    assert "~3k/" in line("StatusLine-compacted")


@pytest.mark.parametrize(("name", "fill"), [("StatusLine-running", "60k/"), ("StatusLine-compacted", "90k/")])
def test_a_long_session_shows_the_fill_at_once_and_the_verdict_when_it_is_read(story, line, monkeypatch, name, fill):
    monkeypatch.setattr("skribbl.guard.loading.MAX_CPU_SECONDS", -1)
    monkeypatch.setattr("skribbl.guard.loading.MIN_RECORDS", 8)
    monkeypatch.setattr("skribbl.session.session.TAIL_SIZES", [3000])
    story.attempts(5).fill(90_000).read()
    lines = [line(name) for _ in range(3)]
    assert [text.split()[0] for text in lines] == ["reading", "reading", "▲"]
    assert all(fill in text for text in lines)


def test_only_the_first_line_of_a_long_session_is_hurried(story, line, monkeypatch):
    monkeypatch.setattr("skribbl.guard.loading.LONG_BYTES", 0)
    monkeypatch.setattr("skribbl.guard.loading.MIN_RECORDS", 2)
    story.attempts(5)
    assert [line().split()[0] for _ in range(2)] == ["reading", "▲"]


def test_what_the_client_reports_reaches_the_pane(story, line):
    story.passes()
    window = {"context_window_size": 1_000_000, "current_usage": {"input_tokens": 91_000}, "used_percentage": 30}
    line(context_window=window, rate_limits={"five_hour": {"used_percentage": 42, "resets_at": 1_798_175_780}})
    story.hook("Stop")
    snapshot = story.snapshot()
    assert snapshot.context.limit.tokens == 267_000
    assert snapshot.spend.dollars == pytest.approx(0.484625)
    assert [(quota.used_percent, quota.window_minutes) for quota in snapshot.spend.quotas] == [(42, 300)]
    story.hook("Stop", model="claude-haiku-4-5", context_window={"context_window_size": 200_000})
    report = sidecar.client_report(story.transcript())
    assert (report.window, report.compact_window) == (200_000, None)


def test_it_fits_every_width(story):
    for _ in range(5):
        story.edit().fails("test_折扣: 折扣金额不正确，应为一百八十")
    snapshot = story.snapshot()
    for width in range(1, 130):
        text = render(snapshot, width, colour=False)
        assert 0 < cell_len(text) <= width
    assert render(snapshot, 12, colour=True) == "\x1b[31m▲ hand off\x1b[0m"


def test_fill_past_the_line_is_named_beside_a_healthy_verdict(story):
    line = render(story.fill(210_000).read().snapshot(), 80, colour=False)
    assert line.startswith("✓ healthy · 21")
    assert line.endswith("past your 200k line")
