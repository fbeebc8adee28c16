"""`skribbl hook AGENT`: from a client's payload to the reply to print."""

import os
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

from msgspec import structs

from skribbl.agents.common.fields import Given
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.guard import continuity, loading
from skribbl.guard.baseline import save_baseline
from skribbl.guard.breaker import break_loops, reset_breaker
from skribbl.guard.claim_check import check_claims
from skribbl.guard.clients.base import (
    HOOKED_AGENTS,
    Channel,
    Client,
    HookEvent,
    HookKind,
    HookReply,
    client_of,
    read_payload,
    required,
)
from skribbl.guard.failures import log_failure
from skribbl.guard.fast_path import baseline_path
from skribbl.guard.memory import Memory, locked_memory
from skribbl.guard.request import HookRequest
from skribbl.guard.trimming import trimmed_response
from skribbl.parse.prose.own_lines import OWN_MARK
from skribbl.redact import redact
from skribbl.session.session import Session
from skribbl.session.settings import load_config
from skribbl.session.sidecar import Approval, ClientReport
from skribbl.session.status import describe_call
from skribbl.text import clean

MAX_SIZE = 9000  # of a reply; past 10,000, clients cut it or show the model only a preview
HANDLERS: dict[HookKind, tuple[Callable[[HookRequest], HookReply], ...]] = {
    "start": (continuity.give_note_to_new_session,),
    "prompt": (reset_breaker,),
    "before-tool": (break_loops, continuity.hand_off_when_full),
    "approval": (),
    "after-tool": (break_loops, continuity.hand_off_when_full),
    "before-compaction": (continuity.hand_off_before_compaction, continuity.brief_summariser),
    "after-compaction": (continuity.restore_facts,),
    "stop": (check_claims, continuity.hand_off_when_full),
}


def answer_hook(arguments: Sequence[str], data: bytes) -> str:
    if len(arguments) != 1:
        raise SkribblError(f"expected one argument, the agent: {', '.join(HOOKED_AGENTS)}")
    client, payload = client_of(arguments[0]), read_payload(data)
    if client.is_from_another_client(payload):
        return ""
    name = required(payload, "hook_event_name")
    if name not in client.hooks:
        return ""
    config, trimmed = load_config(), None
    if config.guard.trim and client.hooks[name].replaces_output and (trimmed := trimmed_response(payload)):
        payload = {**payload, "tool_response": trimmed}  # as the transcript will have it
    if (event := client.read(name, payload)) is None:
        return ""
    try:
        reply = _run_handlers(client, event, payload, config)
    except SkribblError as error:
        if not trimmed:
            raise
        log_failure(f"hook {client.agent}", error)  # trimming needs no transcript
        reply = HookReply()
    reply = structs.replace(reply, tool_response=trimmed)
    return "" if reply == HookReply() else client.write(event, reply)


def _run_handlers(client: Client, event: HookEvent, payload: Given, config: Config) -> HookReply:
    channels, now = client.hooks[event.name].channels, time.time()
    baseline = Path(baseline_path([client.agent], payload))
    with locked_memory(event.transcript) as memory:
        baseline.unlink(missing_ok=True)
        loading.merge_report(event.transcript, _report(event, now))
        if event.kind in ("start", "prompt") and not event.transcript.path.exists():
            session = Session(event.transcript, config)
        else:
            session = loading.load_session(event.transcript, config, f"hook {client.agent}")
            if not session.caught_up:
                return HookReply()
        loading.add_unrecorded(session, event, memory, now)
        request = HookRequest(event, channels, session, memory, now)
        reply = merge_replies([handle(request) for handle in HANDLERS[event.kind]], channels, memory, client)
        save_baseline(baseline, request, payload)
    return reply


def _report(event: HookEvent, now: float) -> ClientReport:
    """What the client told, and what the status needs beside that."""
    report = structs.replace(event.report, tmux_pane=os.environ.get("TMUX_PANE", ""))
    if event.kind == "approval" and event.call:
        return structs.replace(report, approval=Approval(now, clean(describe_call(event.call))))
    return report


def merge_replies(
    replies: Sequence[HookReply], channels: Sequence[Channel], memory: Memory, client: Client
) -> HookReply:
    """The replies as one. The latest context and notice that this event cannot carry are held for one that can."""
    texts = {}
    for channel in get_args(Channel):
        parts = [getattr(reply, channel) for reply in replies]
        text = "\n\n".join(filter(None, parts))
        if channel in channels:
            texts[channel] = "\n\n".join(filter(None, (memory.held.pop(channel, ""), text)))
        elif text and channel in ("context", "notice"):
            memory.held[channel] = text
    return structs.replace(HookReply(), **{channel: _prepare(text, client) for channel, text in texts.items() if text})


def _prepare(text: str, client: Client) -> str:
    """Marked as skribbl's own, cleaned, redacted and cut to the client's limit."""
    text = f"{OWN_MARK} {redact(clean(text))}"
    if client.size(text) <= MAX_SIZE:
        return text
    length = bisect_left(range(MAX_SIZE), MAX_SIZE, key=lambda end: client.size(text[:end]))
    return text[:length] + "\n(cut short)"
