"""What can happen in a story, in no agent's words.

Each module in `writers/` has `write(steps, home, folder) -> str`. It writes the steps in its agent's own format, where
that agent would keep a session started in `folder`, and returns the SESSION argument. Written again with more steps,
it is the same session, grown: ids and times depend only on a step's position.

Every step but `Prompt` and `Compact` is one model call, whose tokens are `step.tokens`. The call that writes a summary
has none. Paths are relative to the folder.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

START = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
SESSION_ID = "5b1c0de0-7a11-4c0f-9e55-0123456789ab"
MODEL = "claude-sonnet-4-5"


@dataclass(frozen=True)
class Tokens:
    input: int = 3000  # not cached
    cache_read: int = 8000
    output: int = 300

    @property
    def prompt(self):
        return self.input + self.cache_read

    @property
    def total(self):
        return self.prompt + self.output


@dataclass(frozen=True)
class Prompt:
    text: str


@dataclass(frozen=True)
class Compact:
    summary: str


@dataclass(frozen=True)
class ModelCall:
    tokens: Tokens = field(default=Tokens(), kw_only=True)


@dataclass(frozen=True)
class Say(ModelCall):
    """The reply that ends a turn."""

    text: str


@dataclass(frozen=True)
class Run(ModelCall):
    command: str
    output: str
    exit_code: int = 0


@dataclass(frozen=True)
class Edit(ModelCall):
    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Read(ModelCall):
    path: str
    content: str


def moment(index):
    """When the step at this position happens."""
    return START + timedelta(seconds=20 * index)


def iso(index):
    return moment(index).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def millis(index):
    return int(moment(index).timestamp() * 1000)
