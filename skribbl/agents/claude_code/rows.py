"""The parts of Claude Code's records that skribbl reads. Fields that are not declared cost nothing to skip."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from skribbl.events import MAX_TOKENS

Count = Annotated[int, Meta(ge=0, le=MAX_TOKENS)]  # a checkpoint could not hold just any number

SYNTHETIC = "<synthetic>"  # the model of a reply that the client wrote itself
CONVERSATION_TYPES = frozenset({"user", "assistant", "system", "attachment"})
READ_TYPES = CONVERSATION_TYPES | {"progress", "queue-operation", "custom-title", "ai-title", "summary"}
BOOKKEEPING_TYPES = frozenset(
    """agent-color agent-name agent-setting api-request api-request-blob api-request-route api-request-shape
    atis-latch bridge-session call-started cost-state declined-call file-history-delta file-history-snapshot
    fork-context-ref last-prompt mode permission-mode pr-link tag tools-used worktree-state""".split()  # noqa: SIM905
)


class CacheSplit(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class ServerTools(Struct, gc=False):
    web_search_requests: Count | None = None


class ApiUsage(Struct, gc=False):
    input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_creation: CacheSplit | None = None
    server_tool_use: ServerTools | None = None
    service_tier: str | None = None
    speed: str | None = None
    inference_geo: str | None = None
    iterations: "list[ApiUsage] | None" = None
    type: str | None = None  # of an iteration
    model: str | None = None  # of an advisor's iteration

    @property
    def prompt(self) -> int:
        return (self.input_tokens or 0) + (self.cache_read_input_tokens or 0) + (self.cache_creation_input_tokens or 0)


class ContentBlock(Struct, gc=False):
    type: str | None = None
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: "str | list[ContentBlock | str] | dict[str, Raw] | None" = None
    is_error: bool | None = None


class ApiMessage(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[ContentBlock | str] | None = None
    usage: ApiUsage | None = None
    stop_reason: str | None = None

    @property
    def blocks(self) -> list[ContentBlock]:
        parts = [self.content] if isinstance(self.content, str) else self.content or ()
        if len(parts) == 1 and isinstance(parts[0], ContentBlock):  # nearly every row
            return [parts[0]]
        return [ContentBlock("text", part) if isinstance(part, str) else part for part in parts]


class Origin(Struct, gc=False):
    kind: str | None = None


class Extras(Struct, rename="camel", gc=False):
    """From `toolUseResult`. Any tool may put anything under these names."""

    stdout: Raw = Raw()
    interrupted: Any = None
    background_task_id: Any = None
    bash_edit_diff: Any = None
    answers: Any = None
    status: Any = None
    agent_id: Any = None


class Attachment(Struct, rename="camel", gc=False):
    type: str | None = None
    prompt: str | list[ContentBlock | str] | None = None
    origin: Origin | None = None
    command_mode: str | None = None
    identity: Any = None
    files: Any = None
    path: Any = None
    content: Raw = Raw()
    sent: Any = None
    came: Any = None


class NestedMessage(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: ApiUsage | None = None


class NestedRow(Struct, gc=False):
    message: NestedMessage | None = None
    timestamp: str | float | None = None


class Progress(Struct, rename="camel", gc=False):
    agent_id: str | None = None
    message: NestedRow | str | None = None


class CompactMetadata(Struct, rename="camel", gc=False):
    post_tokens: int | None = None


class ClaudeRow(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | UnsetType | None = UNSET
    timestamp: str | float | None = None
    session_id: str | None = None
    request_session_id: str | None = None
    request_id: str | None = None
    request_ref: str | None = None
    forked_from: Any = None
    is_sidechain: bool | None = None
    agent_id: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    version: str | None = None
    entrypoint: str | None = None
    message: ApiMessage | None = None
    requested_model: str | None = None
    is_api_error_message: bool | None = None
    is_meta: bool | None = None
    prompt_source: str | None = None
    is_compact_summary: bool | None = None
    origin: Origin | None = None
    turn_position: Any = None
    tool_use_result: Extras | str | list[Raw] | int | bool | None = None
    tool_denial_kind: str | None = None
    attachment: Attachment | None = None
    data: Progress | None = None
    compact_metadata: CompactMetadata | None = None
    operation: str | None = None
    content: str | list[ContentBlock | str] | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    summary: str | None = None

    @property
    def is_copy(self) -> bool:
        """A fork begins with copies of rows that another session paid for."""
        return bool(self.forked_from) or self.request_session_id not in (None, self.session_id)


class _TypeOnly(Struct):
    type: str = ""


_decode = msgspec.json.Decoder(ClaudeRow, strict=False).decode  # a gateway or a JSON tool may write a count as 10.0


def decode_row(data: bytes) -> ClaudeRow:
    try:
        return _decode(data)
    except msgspec.ValidationError:
        # A row that is not read may use the same field names for anything.
        kind = msgspec.json.decode(data, type=_TypeOnly).type
        if kind in READ_TYPES:
            raise
        return ClaudeRow(kind)


def text_of(content: str | list[ContentBlock | str] | dict[str, Raw] | None) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, [part if isinstance(part, str) else part.text for part in content]))
    return content if isinstance(content, str) else ""
