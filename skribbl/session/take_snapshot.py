"""Taking a snapshot of a session."""

from collections.abc import Iterable

import msgspec
from msgspec import structs

from skribbl.agents.base import Limit, WindowFacts
from skribbl.events import MAIN, Usage
from skribbl.session import sidecar
from skribbl.session.audits import Audit, audits_until, with_audits
from skribbl.session.session import Session
from skribbl.session.snapshot import ContextView, Cost, FindingView, Saving, Snapshot, SpendView, TokenCounts
from skribbl.session.status import IDLE_SECONDS, latest_time, session_status, transcript_status
from skribbl.session.stream import StreamState
from skribbl.session.verdict import good_moment, judge_session, worst_reached
from skribbl.session.work_state import state_lines
from skribbl.signals.base import Finding
from skribbl.signals.registry import LOOP_SIGNALS
from skribbl.state.prices import NANO
from skribbl.state.spend import Tally
from skribbl.text import clip

DEFAULT_WARNING_LINE = 200_000
WARNING_SHARE = 0.75  # of the compaction point, where that comes first
NOTABLE_ESTIMATE = 1000  # tokens


def take_snapshot(session: Session, now: float) -> Snapshot:
    secrets = session.secrets
    others = {
        name: secrets.masked(stream.state) if stream.holds_any(secrets) else stream.state
        for name, stream in sorted(session.streams.items())
        if name != MAIN
    }
    client = sidecar.client_report(session.transcript)
    latest = latest_time(session)
    recorded = transcript_status(session, client, now)
    copy = session.main.copy()  # the screens keep the snapshot while the session reads on
    copy.mask(secrets)
    asking = copy.state.ledger.pending_calls and not copy.state.ledger.closing  # the turn goes on after the answer
    stopped = recorded.state != "working" or (latest is not None and now - latest > IDLE_SECONDS)
    if stopped and session.caught_up and not asking:
        copy.end_turn()  # not every client marks the end of a turn
    main, config = copy.state, session.config
    shown = session.preview or main
    subagents = {name: state for name, state in others.items() if state.ledger.actions or state.ledger.remarks}
    spend = _spend(session, client)
    audits = audits_until(session.readers[MAIN].cursor.line if MAIN in session.readers else 0, session.transcript, main)
    dismissed = sidecar.dismissed(session.transcript)
    findings = _findings({MAIN: main, **others}, audits, dismissed, priced=spend.dollars is not None)
    context = _context(session, shown, client)
    ledger = main.ledger
    opening = ledger.opening_request or next(iter(ledger.requests), None)
    verdict = judge_session(findings, context, main, config.context.long_minutes, dismissed)
    readers = session.readers
    return Snapshot(
        transcript=session.transcript,
        agent_title=session.agent.title,
        wording=session.agent.wording,
        gaps=session.agent.gaps,
        session_id=shown.about.session_id or session.transcript.key or session.transcript.path.stem,
        title=clip(main.about.title or (opening.message.text if opening else ""), 120),
        project=main.ledger.project or shown.about.folder,
        branch=shown.ledger.branch,
        model=shown.context.model,
        status=session_status(session, client, now),
        started=main.clock.started,
        latest=latest,
        active_seconds=main.clock.active,
        line=main.clock.line,
        verdict=verdict,
        worst=worst_reached(findings, verdict),
        good_moment=good_moment(ledger) if context.is_past_line else "",
        context=context,
        spend=spend,
        prompts=main.prompts,
        compactions=main.context.compactions,
        subagents=tuple(subagents),
        subagent_files=tuple(
            dict.fromkeys(path for state in subagents.values() for path in state.ledger.touched_files)
        ),
        findings=findings,
        state=state_lines(ledger),
        feed=tuple(main.feed),
        ledger=ledger,
        skipped=sum(reader.skipped for reader in readers.values()),
        skipped_lines=tuple(readers[MAIN].skipped_lines if MAIN in readers else ()),
        troubles=tuple(filter(None, (*session.troubles.values(), main.clock.trouble))),
        progress=session.progress,
        audits=audits,
        is_past=session.last_line is not None,
    )


def _context(session: Session, state: StreamState, client: sidecar.ClientReport) -> ContextView:
    context, settings = state.context, session.config.context
    told = client if client.model == context.model else sidecar.ClientReport()
    facts = WindowFacts(
        context.model,
        state.ledger.project,
        told.window or context.window,
        told.compact_window or context.compact_window,
        context.model_peak,
        state.about.entrypoint,
    )
    limit = Limit(settings.limit, "your config") if settings.limit else session.agent.limit(facts)
    if limit and limit.guessed and context.model_peak > limit.tokens:
        limit = None  # the session has disproved it
    if not limit and (window := session.prices.window(context.model)) and window >= context.model_peak:
        limit = session.agent.limit(structs.replace(facts, listed_window=window))
        limit = limit or Limit(window, "the model's window", guessed=True)
    default_line = min(DEFAULT_WARNING_LINE, round(limit.tokens * WARNING_SHARE, -3)) if limit else DEFAULT_WARNING_LINE
    estimated = context.reported is None or context.tokens - context.reported >= NOTABLE_ESTIMATE
    warn_at = settings.warn_at or int(default_line)
    return ContextView(
        tokens=(context.tokens or None) if estimated else context.reported,
        estimated=estimated,
        reported=context.reported,
        measured=context.measured,
        limit=limit,
        warn_at=warn_at,
        peak=context.peak,
        seconds_left=context.seconds_until(limit.tokens) if limit else None,
        history=tuple(session.main.state.context.history),
        saving=_saving(session, state) if context.tokens >= warn_at else None,
    )


def _saving(session: Session, state: StreamState) -> Saving | None:
    """A fresh context is taken to be as small as this session's ever was, and both to be read from the cache."""
    context = state.context
    fresh = min((point.tokens for point in context.history if not point.compacted), default=context.base)
    if fresh >= context.base:
        return None
    usages = (Usage("", context.model, cache_read=size, time=state.clock.latest) for size in (context.base, fresh))
    full_cost, fresh_cost = map(session.prices.cost, usages)
    dollars = (full_cost - fresh_cost) / NANO if full_cost and fresh_cost else None
    return Saving(context.base - fresh, dollars)


def _spend(session: Session, client: sidecar.ClientReport) -> SpendView:
    tallies = {model: tally for model, tally in sorted(session.spend.by_model.items()) if tally.replies}
    main = session.main.state
    # A session in which the model never answered has used nothing; one that answered without usage is unknown.
    total = Tally.total(tallies.values())
    known = total.replies > total.uncounted or not (total.replies or main.ledger.actions or main.ledger.remarks)
    unpriced = tuple(model or "unknown model" for model, tally in tallies.items() if tally.unpriced)
    dollars = total.dollars if known else None
    if known and client.cost:
        dollars = max(dollars or 0, client.cost)
    in_loops = sum(_cost_of_loops(stream.state.findings.values()) for stream in session.streams.values())
    return SpendView(
        usage=TokenCounts(total.input, total.cache_read, total.cache_write, total.output) if known else None,
        dollars=dollars,
        is_floor=known and total.is_floor,
        unpriced=unpriced,
        per_hour=session.spend.burn_rate(),
        in_loops=in_loops / NANO,
        replies=total.replies,
        quotas=client.quotas or tuple(quota for _, quota in sorted(main.quotas.items())),
    )


def _cost_of_loops(findings: Iterable[Finding]) -> int:
    """Where episodes overlap, the money was spent once."""
    total = reached = 0
    loops = (finding for finding in findings if finding.signal in LOOP_SIGNALS and finding.rank)
    for start, end in sorted((finding.began.cost, finding.latest.cost) for finding in loops):
        total, reached = total + max(end - max(start, reached), 0), max(reached, end)
    return total


def _findings(
    states: dict[str, StreamState], audits: tuple[Audit, ...], dismissed: frozenset[str], *, priced: bool
) -> tuple[FindingView, ...]:
    views = []
    for name, state in sorted(states.items()):
        # Once a subagent has reported back, its troubles are over.
        over = name != MAIN and (not state.clock.working or state.clock.spoke_last)
        findings = list(state.findings.values())
        for finding in with_audits(findings, audits, state) if name == MAIN else findings:
            start, end = finding.began, finding.latest
            dollars = (end.cost - start.cost) / NANO if priced else None
            cost = Cost(end.tokens - start.tokens, dollars, end.active - start.active)
            shown = msgspec.structs.replace(finding, open=False) if over else finding
            key = sidecar.dismissal_key(finding.id, finding.severity, dismissed)
            views.append(FindingView(shown, cost, key in dismissed, key))
    return tuple(sorted(views, key=lambda view: (not view.active, -view.finding.rank, -view.finding.raised.line)))
