"""The JSON reply that Claude Code defined, and of which the other clients understand a part."""

import msgspec

from skribbl.guard.clients.base import HookEvent, HookReply


def json_reply(event: HookEvent, reply: HookReply) -> str:
    specific: dict[str, str] = {}
    answer: dict[str, object] = {}
    if reply.context:
        specific["additionalContext"] = reply.context
    if reply.deny:
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    if specific:
        answer["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    if reply.notice:
        answer["systemMessage"] = reply.notice
    if reply.halt:
        answer |= {"continue": False, "stopReason": reply.halt}
    if reply.send_back:
        answer |= {"decision": "block", "reason": reply.send_back}
    return msgspec.json.encode(answer).decode()
