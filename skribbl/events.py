"""What happens in a session, in words that fit every agent."""

from typing import Literal

from msgspec import Struct

MAIN = "main"
MAX_TOKENS = 10**10  # no reply is this large, so a record that says so is damaged

ToolKind = Literal["shell", "read", "edit", "search", "delegate", "wait", "ask", "plan", "web", "mcp", "other"]
ResultStatus = Literal["ok", "error", "running", "refused", "blocked", "cancelled", "unrecorded"]


class Event(Struct, kw_only=True, tag=True, gc=False):
    """An agent's parser sets `time`, and `stream` for a subagent that shares its parent's file."""

    time: float | None = None  # seconds since 1970
    stream: str = ""  # "main" or a subagent's id; the reader fills in that of the file
    line: int = 0  # 1-based, set by the reader; counts records where a format has no lines


class About(Event):
    """Facts about the session. Only those that are set have changed."""

    session_id: str = ""
    folder: str = ""  # where the agent is; the first one is the project
    branch: str = ""
    title: str = ""
    model: str = ""
    version: str = ""  # of the client
    window: int | None = None  # the model's context window, where the transcript tells; 0 takes that back
    compact_window: int | None = None  # a smaller window that the client compacts against
    entrypoint: str = ""  # how the client was started, in its own word; only its agent interprets it


class Prompt(Event):
    """Words of the person (in a subagent's stream, the brief). Never text that a client injected."""

    text: str
    via: Literal["typed", "queued", "command", "plan", "refusal", "answer"] = "typed"
    question: str = ""  # what an answer answers


class Reply(Event):
    """What the agent said, or thought aloud."""

    text: str
    thinking: bool = False


class Change(Struct, frozen=True, gc=False):
    """One edit to one file. `old` and `new` are the hunk; for a write, `new` is the whole file."""

    path: str
    how: Literal["edit", "write", "delete"] = "edit"
    old: str = ""
    new: str = ""
    creates: bool = False  # a write that the agent gave as a new file


class ToolCall(Event):
    id: str
    name: str  # as the agent calls the tool
    kind: ToolKind
    target: str = ""  # the command of a shell call, the path of a read or edit, the job of a wait, else its gist
    arguments: str = ""  # whatever else makes this call differ from another; for a plan or a brief, its text
    folder: str = ""  # where a shell call runs, if the call says
    span: tuple[int, int | None] | None = None  # first and last line of a partial read
    changes: tuple[Change, ...] = ()
    batch: str = ""  # shared by calls that the model made at once


class ToolResult(Event):
    """How a call ended.

    `error` is the tool's or the command's own failure. `running` went to the background as `job`, or is a poll of a
    job that goes on. `refused` was turned down by the person, `blocked` by a hook or a permission rule, and
    `cancelled` never ran to its end. `unrecorded` is for agents that keep no results.
    """

    id: str
    output: str = ""  # without the client's wrapping: exit code lines, wall times, reminders
    status: ResultStatus = "ok"
    exit_code: int | None = None
    job: str = ""
    changes: tuple[Change, ...] = ()  # edits that only the result reveals, such as those of a shell command


class JobEnded(Event):
    """A background command or agent finished, and no call was waiting for it."""

    job: str
    output: str = ""
    exit_code: int | None = None


class Usage(Event):
    """The tokens of one model call. Of several with one id, in any files, the largest counts, once.

    All zeros mean that the model answered and its tokens are unknown.
    """

    id: str  # unique across sessions
    model: str = ""
    input: int = 0  # not cached
    cache_read: int = 0
    cache_write: int = 0  # both tiers
    cache_write_1h: int = 0
    output: int = 0  # reasoning included
    searches: int = 0
    fast: bool = False
    surcharge: float = 1.0
    partial: bool = False  # the output count is evidently a placeholder
    cost: float | None = None  # the client's own figure, for models that have no list price
    tier: str = ""  # the API's service tier, such as "priority", "flex" or "batch"

    def __post_init__(self) -> None:
        _check_tokens(self.input, self.cache_read, self.cache_write, self.cache_write_1h, self.output, self.searches)

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write


class Fill(Event):
    """How many tokens the context holds now. With `estimated`, the client itself only guessed."""

    tokens: int
    estimated: bool = False

    def __post_init__(self) -> None:
        _check_tokens(self.tokens)


class Quota(Event):
    """How much of a subscription's allowance is used."""

    used_percent: float
    window_minutes: int | None = None
    resets_at: float | None = None


class Compaction(Event):
    """The context was replaced by a summary."""

    tokens_after: int | None = None


class Summary(Event):
    """The text that a compaction left. It is the agent's claim, never evidence."""

    text: str


class Rewind(Event):
    """Everything from `to_line` up to here was abandoned."""

    to_line: int


class Inherited(Event):
    """The conversation so far was copied from another session, which owns its prompts and compactions."""


class Interrupt(Event):
    """The person stopped the agent."""


class TurnEnd(Event):
    """The agent stopped and waits for the person."""

    error: str = ""  # why, if the API failed


class Todo(Struct, frozen=True, gc=False):
    text: str
    status: Literal["pending", "active", "done"] = "pending"


class Todos(Event):
    """The agent's whole task list, as it now stands."""

    items: tuple[Todo, ...]


class Injected(Event):
    """Text that the client put into the context.

    `rules` is a project's instruction file, such as CLAUDE.md; `command` is what a custom command or skill expands to.
    """

    kind: Literal["rules", "command", "other"]
    text: str
    name: str = ""


def _check_tokens(*counts: int) -> None:
    if type(sum(counts)) is not int or min(counts) < 0 or max(counts) > MAX_TOKENS:
        raise ValueError("impossible token count")
