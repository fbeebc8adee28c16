"""The transcript's own words behind each finding, for a reader who does not have the file."""

from skribbl.history.report.data import Report
from skribbl.session.story.details import step_detail
from skribbl.session.story.reader import Story
from skribbl.text import clip_middle

FIRST_LINES, LAST_LINES = 5, 10  # of a step; an error or a summary mostly comes last
LINE_CHARS = 500

Quotes = dict[tuple[str, int], list[str]]  # by stream and line


def quote_evidence(report: Report, stories: dict[str, Story]) -> Quotes:
    """Each finding's first and last evidence, since what lies between is more of the same. Stories are redacted."""
    quotes = {}
    for finding in report.findings:
        story = stories.get(finding.source, Story())
        for line in {*finding.evidence[:1], *finding.evidence[-1:]}:
            details = [detail for step in story.between(line, line) for detail in step_detail(step)]
            quotes[finding.source, line] = _shortened([detail.text for detail in details if detail.text.strip()])
    return quotes


def _shortened(lines: list[str]) -> list[str]:
    left_out = len(lines) - FIRST_LINES - LAST_LINES
    if left_out > 1:
        lines = [*lines[:FIRST_LINES], f"[{left_out:,} lines left out]", *lines[-LAST_LINES:]]
    return [clip_middle(line, LINE_CHARS) if len(line) > LINE_CHARS else line for line in lines]
