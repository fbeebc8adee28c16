"""The parts of Codex's records that skribbl reads. Fields that are not declared cost nothing to skip."""

from typing import Annotated, Any

import msgspec
from msgspec import Raw, Struct

# The oldest files hold these with no envelope around them.
RESPONSE_TYPES = frozenset(
    """message reasoning agent_message function_call custom_tool_call local_shell_call web_search_call
    function_call_output custom_tool_call_output""".split()  # noqa: SIM905
)
# Bookkeeping, and second copies of what is read from another record.
IGNORED_TYPES = frozenset(
    """world_state retained_context security_risk_score realtime_item inter_agent_communication
    inter_agent_communication_metadata additional_tools ghost_snapshot compaction compaction_summary context_compaction
    configuration_update image_generation_call tool_search_call tool_search_output agent_reasoning
    agent_reasoning_raw_content context_compacted web_search_end mcp_tool_call_end view_image_tool_call
    image_generation_end dynamic_tool_call_request dynamic_tool_call_response guardian_assessment sub_agent_activity
    collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end collab_close_end collab_resume_end
    undo_completed item_started AgentMessage Reasoning ContextCompaction SubAgentActivity CollabAgentToolCall
    DynamicToolCall McpToolCall WebSearch ImageView ImageGeneration HookPrompt FunctionCallOutput Sleep
    Extension""".split()  # noqa: SIM905
)

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]  # a parser keeps these, so each must fit in a checkpoint
ExitCode = Annotated[int, msgspec.Meta(ge=-(2**32), le=2**32)]


class TokenUsage(Struct, frozen=True, gc=False):
    input_tokens: Count = 0  # the cached ones included
    cached_input_tokens: Count | None = None
    cache_write_input_tokens: Count | None = None
    output_tokens: Count = 0  # reasoning included
    total_tokens: Count = 0


class TokenInfo(Struct, gc=False):
    total_token_usage: TokenUsage | None = None
    last_token_usage: TokenUsage | None = None
    model_context_window: Count | None = None


class Allowance(Struct, gc=False):
    used_percent: float
    window_minutes: Count | None = None
    resets_at: float | str | None = None
    resets_in_seconds: float | None = None


class RateLimits(Struct, gc=False):
    primary: Allowance | None = None
    secondary: Allowance | None = None


class ThreadSettings(Struct, gc=False):
    model: str | None = None
    cwd: str | None = None
    service_tier: str | None = None


class FileChange(Struct, gc=False):
    type: str = "update"
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None


class HistoryBase(Struct, frozen=True, gc=False):
    """The start of an earlier file, on which a fork or a reverted thread builds."""

    thread_id: str  # despite its name, the id of that file
    end_byte_offset: Count


class Git(Struct, gc=False):
    branch: str | None = None


class Meta(Struct, gc=False):
    """The header of a file."""

    id: str
    cwd: str | None = None
    cli_version: str | None = None
    git: Git | None = None
    source: Any = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    history_base: HistoryBase | None = None
    subagent_history_start_ordinal: Count | None = None

    @property
    def is_subagent(self) -> bool:
        return bool(self.parent_thread_id) or (isinstance(self.source, dict) and "subagent" in self.source)

    @property
    def parent(self) -> str:
        match self.source:
            case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
                return parent
        return self.parent_thread_id or ""


class Payload(Struct, gc=False):
    """Any other payload, or a completed item. A field's shape is declared only where all types agree on it."""

    type: str = ""
    id: str | None = None
    turn_id: str | None = None
    # settings
    model: str | None = None
    cwd: str | None = None
    model_context_window: Count | None = None
    thread_settings: ThreadSettings | None = None
    thread_name: str | None = None
    # messages
    role: str | None = None
    phase: str | None = None
    content: Any = None
    summary: Any = None
    message: Any = None
    text: Any = None
    goal: Any = None
    # calls
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    # commands and patches that have ended
    item: "Payload | None" = None
    command: Any = None
    process_id: str | int | None = None
    source: Any = None
    status: Any = None
    success: bool | None = None
    exit_code: ExitCode | None = None
    aggregated_output: str | None = None
    stderr: str | None = None
    changes: dict[str, FileChange] | None = None
    # tokens
    response_id: str | None = None
    usage: TokenUsage | None = None
    thread_token_usage: TokenUsage | None = None
    info: TokenInfo | None = None
    rate_limits: RateLimits | None = None
    # the end of a turn
    reason: Any = None
    error: Any = None
    num_turns: int = 0


class RowMetadata(Struct, gc=False):
    compaction_output: bool = False


class CodexRow(Struct, gc=False):
    type: str = ""
    timestamp: str | float | None = None
    ordinal: Count | None = None
    payload: Raw = Raw()
    metadata: RowMetadata | None = None
    record_type: str | None = None  # filler in the oldest files


decode_row = msgspec.json.Decoder(CodexRow).decode
decode_meta = msgspec.json.Decoder(Meta).decode
decode_payload = msgspec.json.Decoder(Payload).decode
