"""Carrying the state of the work across a compaction or a restart."""

from pathlib import Path

from skribbl.guard.clients.base import HookReply, client_of
from skribbl.guard.request import HookRequest
from skribbl.text import short_tokens

LIST_SIZE = 8000  # with the words around them, the lists stay within a reply's limit


def may_hand_off(request: HookRequest) -> bool:
    return request.settings.handoff and request.is_main and not _was_told(request)


def hand_off_when_full(request: HookRequest) -> HookReply:
    if not may_hand_off(request):
        return HookReply()
    context = request.snapshot.context
    if not context.tokens or context.tokens < context.warn_at:
        return HookReply()
    line = short_tokens(context.warn_at)
    return _hand_off(request, f"The context holds {context.fill_text} tokens, past your {line} line.")


def hand_off_before_compaction(request: HookRequest) -> HookReply:
    if not (request.settings.handoff and request.is_main):
        return HookReply()
    return _hand_off(request, "The context is being compacted, and a summary loses detail.")


def brief_summariser(request: HookRequest) -> HookReply:
    if "summary_hint" not in request.channels or not (request.settings.reground and request.is_main):
        return HookReply()
    lists = _lists(request, "Constraints", "Goal", "Still broken", "Tried and failed")
    if not lists:
        return HookReply()
    return HookReply(summary_hint=f"The user wants the summary to keep these facts of the session.\n{lists}")


def restore_facts(request: HookRequest) -> HookReply:
    if not (request.settings.reground and request.is_main):
        return HookReply()
    lists = _lists(
        request, "Constraints", "Goal", "Still broken", "Tried and failed", "State of the work", "Side effects"
    )
    caution = "The context was compacted. The summary is a model's own account, and nobody has checked it."
    return HookReply(context=f"{caution} These facts are from the full transcript.\n{lists}" if lists else caution)


def give_note_to_new_session(request: HookRequest) -> HookReply:
    event = request.event
    if not (request.settings.carry_on and request.is_main and event.folder):
        return HookReply()
    from skribbl.handoff.carrying import give_note

    if not (note := give_note(Path(event.folder), event.session_id, cleared=event.cleared)):
        return HookReply()
    return HookReply(
        context="An earlier session in this folder left this handoff in NOTES.md. "
        f"It applies if the user carries on with that work.\n\n{note}",
        notice="This session was given the handoff in NOTES.md.",
    )


def _was_told(request: HookRequest) -> bool:
    return request.memory.handed_off == request.session.main.state.context.compactions


def _hand_off(request: HookRequest, why: str) -> HookReply:
    outcome = request.write_note()
    if _was_told(request):
        return HookReply()
    request.memory.handed_off = request.session.main.state.context.compactions
    clear = request.session.agent.wording.clear
    advice = f"It is time to restart with {clear}; if you work on first, `skribbl handoff` brings the note up to date."
    return HookReply(notice=f"{why} {outcome} {advice}")


def _lists(request: HookRequest, *names: str) -> str:
    """These sections of the note, as whole items while they fit."""
    from skribbl.handoff.drafting import draft_items  # only the few hooks that need the note pay for its import
    from skribbl.handoff.note import arrange

    sections = arrange(draft_items(request.snapshot))
    size = client_of(request.event.transcript.agent).size
    lines, room, left_out = [], LIST_SIZE, 0
    for name in names:
        fitting = []
        for item in sections.get(name, ()):
            line = f"- {item.text}"
            if size(line) < room:
                fitting.append(line)
                room -= size(line) + 1
            else:
                left_out += 1
        if fitting:
            lines += [f"{name}:", *fitting]
    if left_out:
        lines.append(f"{left_out} more did not fit here; `skribbl handoff --stdout` prints the note.")
    return "\n".join(lines)
