"""Does this session need the user? Told by its client, or else by the guard's hooks, or else by its transcript."""

from typing import Literal

from msgspec import Struct, structs

from skribbl.agents.base import ClientState
from skribbl.events import ToolCall
from skribbl.redact import redact
from skribbl.session.session import Session
from skribbl.session.sidecar import ClientReport
from skribbl.session.stream import StreamState
from skribbl.text import clip_middle

IDLE_SECONDS = 15 * 60
SILENT_SECONDS = 60
REPLY_SETTLES_SECONDS = 30
DETAIL_CHARS = 400

State = Literal["blocked", "failed", "waiting", "working"]
STATES: tuple[State, ...] = ("blocked", "failed", "waiting", "working")  # the most urgent first


class Status(Struct, frozen=True):
    state: State
    since: float | None = None
    detail: str = ""  # the pending call, the API's error, or the agent's last words; redacted
    needs: Literal["permission", "plan", "answer"] | None = None
    resets_at: float | None = None  # of the quota that has run out
    silent_since: float | None = None  # it is mid-turn, and nothing tells whether it works or sits at a prompt
    tmux_pane: str = ""


def session_status(session: Session, report: ClientReport, now: float) -> Status:
    if session.last_line is None:
        client = session.agent.client_state(session.transcript)
    else:  # today's client says nothing about an earlier moment
        client, report = None, ClientReport()
    status = transcript_status(session, report, now)
    clock = session.main.state.clock
    if client and client.activity:
        status = _told_by_client(session, client, status)
    elif report.approval and clock.working and report.approval.at > clock.last_answer:
        status = Status("blocked", report.approval.at, report.approval.call, "permission")
    pane = client.tmux_pane if client else report.tmux_pane
    return structs.replace(session.secrets.masked(status), tmux_pane=pane)


def transcript_status(session: Session, report: ClientReport, now: float) -> Status:
    main, latest = session.main.state, latest_time(session)
    clock, call = main.clock, _pending_call(session)
    if clock.trouble:
        used_up = [quota for quota in report.quotas or main.quotas.values() if quota.used_percent >= 100]
        resets_at = max((quota.resets_at for quota in used_up if quota.resets_at), default=None)
        return Status("failed", clock.since, _detail(clock.trouble), resets_at=resets_at)
    if call and call.kind == "plan":
        return Status("blocked", call.time, describe_call(call), "plan")
    if call and call.kind == "ask":
        return Status("waiting", call.time, describe_call(call), "answer")
    if not clock.working:
        return Status("waiting", clock.since, _last_words(main))
    if clock.spoke_last and not call and (latest is None or now - latest > REPLY_SETTLES_SECONDS):
        return Status("waiting", clock.latest, _last_words(main))
    is_silent = latest is not None and now - latest > SILENT_SECONDS
    return Status("working", clock.since, _doing(session), silent_since=latest if is_silent else None)


def latest_time(session: Session) -> float | None:
    states = [stream.state for stream in session.streams.values()]
    if session.preview:
        states.append(session.preview)
    return max((state.clock.latest for state in states if state.clock.latest), default=None)


def describe_call(call: ToolCall) -> str:
    if call.kind in ("shell", "ask"):
        return _detail(call.target or call.name)
    if call.kind == "plan":
        return _detail(call.arguments or call.target)
    return _detail(f"{call.name} {call.target}")


def _told_by_client(session: Session, client: ClientState, recorded: Status) -> Status:
    """The client knows the state, and the transcript adds the detail. It may not have the pending call yet."""
    call = _pending_call(session)
    if client.activity in ("permission", "question"):
        if recorded.needs:
            return structs.replace(recorded, since=client.since)
        if client.activity == "question":
            return Status("waiting", client.since, needs="answer")
        return Status("blocked", client.since, describe_call(call) if call else "", "permission")
    if client.activity == "busy":
        since = recorded.since if recorded.state == "working" else client.since
        return Status("working", since, _doing(session))
    if recorded.state == "failed":
        return recorded
    return Status("waiting", client.since or recorded.since, _last_words(session.main.state))


def _pending_call(session: Session) -> ToolCall | None:
    """Calls run in order, so it is the first with no result. Where a subagent has a later one, it is that."""
    firsts = []
    for stream in session.streams.values():
        ledger, clock = stream.state.ledger, stream.state.clock
        calls = [call for call in ledger.pending_calls.values() if call.line > clock.last_stop]
        firsts += calls[:1]
    return max(firsts, key=lambda call: call.time or 0, default=None)


def _doing(session: Session) -> str:
    if call := _pending_call(session):
        return describe_call(call)
    feed = session.main.state.feed
    return _detail(f"{feed[-1].verb} {feed[-1].text}") if feed else ""


def _last_words(main: StreamState) -> str:
    remarks = main.ledger.remarks
    return _detail(remarks[-1].text) if remarks and remarks[-1].at.line > main.ledger.turn_start else ""


def _detail(text: str) -> str:
    return clip_middle(redact(text), DETAIL_CHARS)
