"""Carrying the state of the work across a compaction or a restart."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skribbl.guard.clients.base import HookReply
from skribbl.guard.situation import Situation
from skribbl.guard.speaking import MAX_CHARS
from skribbl.text import short_tokens

if TYPE_CHECKING:  # the handoff is imported only by the few hooks that need it
    from skribbl.handoff.sections import Brief

LIST_CHARS = MAX_CHARS - 1000  # leaves room for the words around the lists


def hand_off_when_full(situation: Situation) -> HookReply:
    if not _may_hand_off(situation) or _was_told(situation):
        return HookReply()
    context = situation.snapshot.context
    if not context.tokens or context.tokens < context.warn_at:
        return HookReply()
    line = short_tokens(context.warn_at)
    return _hand_off(situation, f"The context holds {context.fill_text} tokens, past your {line} line.")


def hand_off_before_compaction(situation: Situation) -> HookReply:
    if not _may_hand_off(situation):
        return HookReply()
    return _hand_off(situation, "The context is being compacted, and a summary loses detail.")


def brief_summariser(situation: Situation) -> HookReply:
    if "summary_hint" not in situation.channels or (facts := _brief(situation)) is None:
        return HookReply()
    lists = _lists(
        ("Standing rules, word for word", facts.rules),
        ("Still broken", facts.broken),
        ("Tried and failed", facts.dead_ends),
    )
    return HookReply(summary_hint=lists and f"The user wants the summary to keep these facts of the session.\n{lists}")


def reground(situation: Situation) -> HookReply:
    if (facts := _brief(situation)) is None:
        return HookReply()
    lists = _lists(
        ("The user's standing rules, word for word", facts.rules),
        ("Still broken", facts.broken),
        ("Verified by a run", facts.verified),
        ("Only claimed", facts.claimed),
        ("Tried and failed", facts.dead_ends),
    )
    caution = "The context was compacted. The summary is a model's own account, and nobody has checked it."
    return HookReply(context=caution + (lists and f" These facts are from the full transcript.\n{lists}"))


def carry_on(situation: Situation) -> HookReply:
    event = situation.event
    if not (situation.settings.carry_on and situation.is_main and event.folder):
        return HookReply()
    from skribbl.handoff.carrying import take_fresh_note

    if not (note := take_fresh_note(Path(event.folder), event.session_id)):
        return HookReply()
    return HookReply(
        context="An earlier session in this folder left this handoff in NOTES.md. "
        f"It applies if the user carries on with that work.\n\n{note}",
        notice="This session was given the handoff in NOTES.md.",
    )


def _brief(situation: Situation) -> "Brief | None":
    from skribbl.handoff.sections import brief

    return brief(situation.snapshot) if situation.settings.reground and situation.is_main else None


def _may_hand_off(situation: Situation) -> bool:
    return situation.settings.handoff and situation.is_main


def _was_told(situation: Situation) -> bool:
    return situation.memory.handed_off == situation.session.main.state.context.compactions


def _hand_off(situation: Situation, why: str) -> HookReply:
    outcome = situation.write_note()
    if _was_told(situation):
        return HookReply()
    situation.memory.handed_off = situation.session.main.state.context.compactions
    clear = situation.session.agent.wording.clear
    advice = f"It is time to restart with {clear}; if you work on first, `skribbl handoff` brings the note up to date."
    return HookReply(notice=f"{why} {outcome} {advice}")


def _lists(*sections: tuple[str, Sequence[str]]) -> str:
    """Whole items while they fit, so the most needed come first."""
    lines, room = [], LIST_CHARS
    for heading, items in sections:
        fitting = []
        for item in items:
            if len(line := f"- {item}") < room:
                fitting.append(line)
                room -= len(line) + 1
        lines += [f"{heading}:", *fitting] if fitting else []
    return "\n".join(lines)
