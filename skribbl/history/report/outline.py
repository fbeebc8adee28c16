"""Reports in words, arranged so that they can be printed as terminal text or as Markdown."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from skribbl.events import MAIN
from skribbl.history.report.data import FindingData, Report
from skribbl.history.report.quotes import Quotes
from skribbl.history.report.receipts import ReceiptData
from skribbl.session.snapshot import LEVEL_MARKS, LEVEL_WORDS
from skribbl.signals.base import SEVERITIES
from skribbl.state.receipt import CHECK_WORDS, describe_check, describe_closing, describe_files, describe_subagents
from skribbl.text import clip, count, folder_name, money, short_duration, short_tokens

UNKNOWN = "unknown"
SEVERITY_MARKS = {"note": "·", "warning": "●", "alarm": "▲"}
STATE_MARKS = {"done": "✓", "broken": "✗", "unsure": "?"}


class Bullet(NamedTuple):
    mark: str
    text: str
    details: Sequence[str] = ()
    quotes: Mapping[str, list[str]] = {}  # by detail, the transcript's lines that go under it


class Section(NamedTuple):
    title: str
    items: list[Bullet]


class Outline(NamedTuple):
    title: str
    heads: list[str]  # of the table's columns; none for a single session
    table: list[list[str]]
    sections: list[Section]


def outline(reports: Sequence[Report], quotes: Quotes) -> Outline:
    if len(reports) > 1:
        return _comparison(reports)
    report = reports[0]
    table = [[label, _joined(figure(report), remark(report) if remark else "")] for label, figure, remark in ROWS]
    sections = [
        Section("Findings", [_finding(finding, quotes) for finding in report.findings]),
        Section("State", [Bullet(STATE_MARKS[one.mark], _joined(one.text, one.status)) for one in report.state]),
        Section("Receipts", [_receipt(one) for one in report.receipts if one.files or one.checks or one.facts]),
        Section("Limits of this report", [Bullet("·", text) for text in _caveats(report)]),
    ]
    title = report.title or f"Session {report.session_id}"
    return Outline(title, [], [row for row in table if row[1]], [section for section in sections if section.items])


def _comparison(reports: Sequence[Report]) -> Outline:
    names = [str(number) for number in range(1, len(reports) + 1)]
    table = [[label, *(figure(report) for report in reports)] for label, figure, _ in ROWS]
    table = [row for row in table if any(row[1:])]
    sections = [
        Section(
            f"Session {name}: {clip(report.title or report.session_id, 70)}",
            [
                Bullet(LEVEL_MARKS[report.verdict], _joined(LEVEL_WORDS[report.verdict], report.reason)),
                *(_brief_finding(finding) for finding in report.findings),
                *(Bullet("·", text) for text in _caveats(report)),
            ],
        )
        for name, report in zip(names, reports, strict=True)
    ]
    heads = ["", *(f"Session {name}" for name in names)]
    return Outline(f"{len(reports)} sessions side by side", heads, table, sections)


def _brief_finding(finding: FindingData) -> Bullet:
    status = "open" if finding.open else "cleared"
    if finding.dismissed:
        status = "dismissed"
    place = f"line {finding.line}" + ("" if finding.source == MAIN else f" of subagent {finding.source}")
    details = [f"{finding.signal}: {finding.severity}, {status}, {place}, raised by the {finding.by}"]
    if finding.opinion:
        details.append(finding.opinion)
    return Bullet(SEVERITY_MARKS[finding.severity], finding.message, details)


def _finding(finding: FindingData, quotes: Quotes) -> Bullet:
    brief = _brief_finding(finding)
    details, quoted = list(brief.details), {}
    for line, excerpt in zip(finding.evidence, finding.excerpts, strict=True):
        details.append(f"line {line}: {excerpt}")
        quote = quotes.get((finding.source, line))
        if quote and " ".join(quote).split() != excerpt.split():
            quoted[details[-1]] = quote
    cost = finding.cost
    took = [
        short_duration(cost.seconds) if cost.seconds else "",
        f"{short_tokens(cost.tokens)} tokens" if cost.tokens else "",
        money(cost.cost_usd) if cost.cost_usd else "",
    ]
    if any(took):
        details.append(f"Took {', '.join(filter(None, took))}.")
    if finding.advice:
        details.append(finding.advice)
    return Bullet(brief.mark, brief.text, details, quoted)


def _receipt(receipt: ReceiptData) -> Bullet:
    details = [f"line {fact.line}: {fact.text}" for fact in receipt.facts]
    details += (f"line {check.line}: {describe_check(check)}" for check in receipt.checks)
    if receipt.files:
        details.append(describe_files(receipt.files))
    if receipt.subagents:
        details.append(describe_subagents(receipt.subagents))
    closing = describe_closing(receipt.closing, interrupted=receipt.interrupted)
    return Bullet("!" if receipt.facts else "·", f"Lines {receipt.first_line}-{receipt.last_line}: {closing}", details)


def _caveats(report: Report) -> Iterator[str]:
    if report.gaps:
        yield report.gaps
    if report.context.estimated_tokens:
        yield "The transcript reports no fill at its end, so the figure marked ~ is an estimate."
    if report.unpriced_models:
        yield f"No price is known for {', '.join(report.unpriced_models)}. Set one under [prices] in config.toml."
    elif report.cost_is_floor:
        yield "Some replies were not fully counted, or ran on a tier with no list price, so the true cost is higher."
    if report.skipped_lines:
        lines = ", ".join(map(str, report.first_skipped_lines))
        more = ", …" if report.skipped_lines > len(report.first_skipped_lines) else ""
        yield f"{count(report.skipped_lines, 'damaged line')} skipped" + (f": {lines}{more}" if lines else ".")
    yield from report.troubles


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _context(report: Report) -> str:
    context = report.context
    fill = UNKNOWN
    if context.tokens is not None:
        fill = short_tokens(context.tokens)
    elif context.estimated_tokens is not None:
        fill = f"~{short_tokens(context.estimated_tokens)}"
    about = "~" if context.limit_guessed else ""
    return f"{fill} of {about}{short_tokens(context.limit)}" if context.limit else fill


def _token_kinds(report: Report) -> str:
    usage = report.usage
    if not usage:
        return ""
    kinds = {"input": usage.input, "cache read": usage.cache_read, "cache write": usage.cache_write}
    return ", ".join(f"{short_tokens(tokens)} {kind}" for kind, tokens in (kinds | {"output": usage.output}).items())


def _cost(report: Report) -> str:
    floor = "at least " if report.cost_is_floor and report.cost_usd is not None else ""
    return floor + money(report.cost_usd) if report.usage else UNKNOWN


def _loops(report: Report) -> str:
    loops = report.loops
    if not loops.count:
        return "none"
    share = f" ({loops.cost_usd / report.cost_usd:.0%})" if loops.cost_usd and report.cost_usd else ""
    return f"{loops.count}, cost {UNKNOWN if loops.cost_usd is None else money(loops.cost_usd)}{share}"


def _of_calls(number: int, report: Report) -> str:
    calls = report.work.tool_calls
    return f"{number:,} ({number / calls:.1%})" if number and calls else f"{number:,}"


def _last_check(report: Report) -> str:
    check = report.last_check
    if not check:
        return "none run"
    return CHECK_WORDS[check.status] + (", edited since" if check.edited_since else "")


def _check_remark(report: Report) -> str:
    check = report.last_check
    if not check:
        return ""
    summary = "" if check.summary == CHECK_WORDS[check.status] else check.summary
    return _joined(clip(check.command, 80), summary, f"line {check.line}")


def _findings(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    return ", ".join(count(counts[name], name) for name in reversed(SEVERITIES) if counts[name]) or "none"


Cell = Callable[[Report], str]

# A label, a figure short enough for a comparison, and what a report on one session adds to it.
ROWS: tuple[tuple[str, Cell, Cell | None], ...] = (
    ("Verdict", lambda r: f"{LEVEL_MARKS[r.verdict]} {LEVEL_WORDS[r.verdict]}", lambda r: r.reason),
    ("Session", lambda r: r.session_id, None),
    ("Project", lambda r: folder_name(r.project), lambda r: r.branch),
    ("Agent", lambda r: r.agent, None),
    ("Model", lambda r: r.model, None),
    ("Started", lambda r: f"{r.started.astimezone():%Y-%m-%d %H:%M}" if r.started else "", None),
    ("Active time", lambda r: short_duration(r.active_seconds) if r.started else UNKNOWN, None),
    ("Context", _context, lambda r: f"limit: {r.context.limit_origin or UNKNOWN}"),
    ("Peak fill", lambda r: short_tokens(r.context.peak) if r.context.peak else UNKNOWN, None),
    ("Compactions", lambda r: f"{r.compactions:,}", None),
    ("Tokens", lambda r: short_tokens(r.usage.total) if r.usage else UNKNOWN, _token_kinds),
    (
        "Kept out",
        lambda r: f"~{short_tokens(r.tokens_kept_out)} tokens, by trimming" if r.tokens_kept_out else "",
        None,
    ),
    ("Cost", _cost, None),
    ("Prompts", lambda r: f"{r.prompts:,}", None),
    ("Iterations", lambda r: UNKNOWN if r.replies is None else count(r.replies, "model call"), None),
    ("Tool calls", lambda r: f"{r.work.tool_calls:,}", lambda r: count(r.work.edits, "edit")),
    ("Subagents", lambda r: f"{r.subagents:,}", None),
    ("Slips", lambda r: _of_calls(r.work.slips, r), None),
    ("Repeated calls", lambda r: _of_calls(r.work.repeated_calls, r), None),
    ("Revisited errors", lambda r: _of_calls(r.work.revisited_errors, r), None),
    ("Checks", lambda r: f"{r.work.checks:,} run, {r.work.failed_checks:,} failed", None),
    ("Last check", _last_check, _check_remark),
    ("Loops", _loops, None),
    ("Findings", _findings, None),
)
