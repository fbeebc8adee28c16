"""`skribbl hook AGENT`: from a client's payload to the text that answers it."""

import time
from collections.abc import Callable, Sequence

from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.guard import continuity, overlay
from skribbl.guard.breaker import break_loops, rearm
from skribbl.guard.catching_up import caught_up, pass_on
from skribbl.guard.claim_check import check_claims
from skribbl.guard.clients.base import HOOKED_AGENTS, HookEvent, HookReply, Occasion, dialect_of, read_payload, required
from skribbl.guard.memory import remembering
from skribbl.guard.situation import Situation
from skribbl.guard.speaking import speak
from skribbl.session.session import Session
from skribbl.session.settings import load_config

DUTIES: dict[Occasion, tuple[Callable[[Situation], HookReply], ...]] = {
    "start": (continuity.carry_on,),
    "prompt": (rearm,),
    "before-tool": (break_loops, continuity.hand_off_when_full),
    "after-tool": (break_loops, continuity.hand_off_when_full),
    "before-compaction": (continuity.hand_off_before_compaction, continuity.brief_summariser),
    "after-compaction": (continuity.reground,),
    "stop": (check_claims, continuity.hand_off_when_full),
}


def answer_hook(arguments: Sequence[str], data: bytes) -> str:
    if len(arguments) != 1:
        raise SkribblError(f"expected one argument, the agent: {', '.join(HOOKED_AGENTS)}")
    dialect, payload = dialect_of(arguments[0]), read_payload(data)
    name = required(payload, "hook_event_name")
    if name not in dialect.hooks or (event := dialect.read(name, payload)) is None:
        return ""
    config, channels, now = load_config(), dialect.hooks[name].channels, time.time()
    with remembering(event.transcript) as memory:
        pass_on(event.transcript, event.gauges)
        overlay.take_note(event, memory, now)
        session = _session(event, config)
        overlay.lay_over(session, event, memory)
        situation = Situation(event, channels, session, memory, now)
        reply = speak([duty(situation) for duty in DUTIES[event.occasion]], channels, memory)
    return "" if reply == HookReply() else dialect.write(event, reply)


def _session(event: HookEvent, config: Config) -> Session:
    is_new = event.occasion in ("start", "prompt") and not event.transcript.path.exists()
    return Session(event.transcript, config) if is_new else caught_up(event.transcript, config)
