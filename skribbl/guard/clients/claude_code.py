"""Claude Code's hooks and status line. Its transcript is behind when they run, so results come from the payload."""

import os
import re
from pathlib import Path

import msgspec

from skribbl.agents.base import Transcript, expanded, parse_time
from skribbl.agents.claude_code.rows import ApiUsage, Extras
from skribbl.agents.claude_code.settings import LARGE_SUFFIX, config_folder
from skribbl.agents.claude_code.tools import CANCELLATIONS, REFUSALS, tool_call, tool_result
from skribbl.agents.claude_code.usage import context_tokens
from skribbl.agents.claude_code.user_text import user_text_events
from skribbl.agents.common.fields import Given, given_in, joined_text, text_in
from skribbl.events import MAIN, Prompt, Quota, ToolCall, ToolResult
from skribbl.guard.clients.base import Client, FinishedCall, Hook, HookEvent, HookReply, required, start_or_stop
from skribbl.session.sidecar import ClientReport

SHELLS = "Bash|PowerShell"
ACTING_TOOLS = f"^({SHELLS}|Edit|MultiEdit|Write|NotebookEdit|Agent|Task|WebFetch|mcp__.*)$"
FOREIGN_FIELDS = ("timestamp", "sessionId", "cursor_version")
QUOTA_MINUTES = {"five_hour": 300, "seven_day": 10_080}
UNKNOWN_BATCH = "unknown"  # until the batch is reported, calls are assumed to be in the same one
MIN_PERCENT = 20  # below it, the rounded percentage says too little about the window
ROUNDING_STEPS = (100_000, 50_000, 10_000, 1000)
# A batch's results have no error flag, so a failure is known by how it begins.
_FAILED = re.compile(r"Exit code -?\d|<tool_use_error>|\w+:\S+ hook |Hook \S+ denied|Permission (to use|for this)")


class ClaudeCodeClient(Client):
    agent = "claude-code"
    hooks = {
        "SessionStart": Hook("start", ("context", "notice")),
        "UserPromptSubmit": Hook("prompt", ("context", "notice")),
        "PreToolUse": Hook("before-tool", ("context", "notice", "deny", "halt"), ACTING_TOOLS),
        "PostToolUse": Hook("after-tool", ("context", "notice"), SHELLS, replaces_output=True),
        "PostToolUseFailure": Hook("after-tool", ("context", "notice")),
        "PostToolBatch": Hook("after-tool", ("context", "notice", "halt")),  # the only one to see a rejected edit
        "PreCompact": Hook("before-compaction", ("summary_hint",)),
        "Stop": Hook("stop", ("notice", "send_back")),
    }
    after_setup = "It takes effect at once, in running sessions too."
    has_status_line = True

    def is_from_another_client(self, payload: Given) -> bool:
        """Copilot and Cursor run these hooks too. The variable rules them out, should Claude Code add such a field."""
        is_own_session = payload.get("session_id", "") == os.environ.get("CLAUDE_CODE_SESSION_ID")
        return not is_own_session and any(name in payload for name in FOREIGN_FIELDS)

    def read(self, name: str, payload: Given) -> HookEvent | None:
        event = self.common_event(name, payload, self._transcript(payload))
        event.folder = os.environ.get("CLAUDE_PROJECT_DIR") or event.folder
        event.stream = text_in(payload, "agent_id") or MAIN
        if event.stream == MAIN:
            event.report = _report(text_in(payload, "model"), payload)
        match name:
            case "SessionStart" | "Stop":
                return start_or_stop(event, payload)
            case "UserPromptSubmit" if not _is_from_user(payload):
                return None
            case "PreToolUse":
                event.call = _call(payload, UNKNOWN_BATCH)
            case "PostToolUse" | "PostToolUseFailure":
                event.finished_calls = (_from_single(payload),)
            case "PostToolBatch":
                calls = [given_in(call) for call in payload.get("tool_calls") or ()]
                event.finished_calls = tuple(_from_batch(call, text_in(calls[0], "tool_use_id")) for call in calls)
        return event

    def read_status(self, payload: Given) -> tuple[Transcript, ClientReport, int]:
        """Also the fill, which is 0 before the first reply."""
        model = text_in(given_in(payload.get("model")), "id")
        return self._transcript(payload), _report(model, payload), _fill(payload)

    def write(self, event: HookEvent, reply: HookReply) -> str:
        return reply.summary_hint or super().write(event, reply)

    def settings_path(self, project: Path | None) -> Path:
        # A project's settings.json is shared through git, and the commands name a path on this machine.
        return project / ".claude" / "settings.local.json" if project else config_folder() / "settings.json"

    def _transcript(self, payload: Given) -> Transcript:
        return Transcript(self.agent, str(expanded(required(payload, "transcript_path"))))


def _is_from_user(payload: Given) -> bool:
    """The event also fires for a scheduled prompt, and when a background task reports back."""
    if source := text_in(payload, "source"):
        return source in ("user", "sdk")
    prompt = text_in(payload, "prompt")
    return not prompt.strip() or any(isinstance(event, Prompt) for event in user_text_events(prompt, human=True))


def _call(fields: Given, batch: str) -> ToolCall:
    return tool_call(
        required(fields, "tool_use_id"), text_in(fields, "tool_name"), given_in(fields.get("tool_input")), batch
    )


def _from_single(payload: Given) -> FinishedCall:
    call, response = _call(payload, UNKNOWN_BATCH), payload.get("tool_response")
    if "error" in payload:
        return _finished_call(call, text_in(payload, "error"), True, Extras(interrupted=payload.get("is_interrupt")))
    if not isinstance(response, dict):
        return _finished_call(call, joined_text(response), False)
    output = "\n".join(filter(None, (text_in(response, "stdout"), text_in(response, "stderr"))))
    return _finished_call(call, output, False, msgspec.json.decode(msgspec.json.encode(response), type=Extras))


def _from_batch(fields: Given, batch: str) -> FinishedCall:
    text = joined_text(fields.get("tool_response"))
    failed = bool(_FAILED.match(text)) or text.startswith(REFUSALS + CANCELLATIONS)
    return _finished_call(_call(fields, batch), text, failed)


def _finished_call(call: ToolCall, text: str, failed: bool, extras: Extras | None = None) -> FinishedCall:
    events = tool_result(call.id, call.name, text, failed=failed, extras=extras)
    return FinishedCall(call, next(event for event in events if isinstance(event, ToolResult)))


def _fill(payload: Given) -> int:
    usage = given_in(payload.get("context_window")).get("current_usage")
    return context_tokens(msgspec.convert(usage, ApiUsage)) if usage else 0


def _report(model: str, payload: Given) -> ClientReport:
    context, limits = given_in(payload.get("context_window")), given_in(payload.get("rate_limits"))
    quotas = (
        Quota(used, minutes, parse_time(limits[name].get("resets_at")))
        for name, minutes in QUOTA_MINUTES.items()
        if (used := _number(given_in(limits.get(name)), "used_percentage")) is not None
    )
    return ClientReport(
        model=model.removesuffix(LARGE_SUFFIX),
        window=int(_number(context, "context_window_size") or 0) or None,
        compact_window=_compact_window(_fill(payload), _number(context, "used_percentage") or 0),
        cost=_number(given_in(payload.get("cost")), "total_cost_usd"),
        quotas=tuple(quotas),
    )


def _compact_window(fill: int, percent: float) -> int | None:
    """The percentage is of the auto-compact window, and rounded: this is the roundest window that would give it."""
    if not fill or not MIN_PERCENT <= percent < 100:
        return None
    sizes = (round(fill * 100 / percent / step) * step for step in ROUNDING_STEPS)
    return next((size for size in sizes if size and abs(fill * 100 / size - percent) <= 0.5), None)


def _number(fields: Given, name: str) -> float | None:
    value = fields.get(name)
    return value if isinstance(value, int | float) and 0 <= value < 1e10 else None


CLIENT = ClaudeCodeClient()
