"""What skribbl needs to know about an agent. Nothing outside this package knows a format."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import ClassVar, Literal

from msgspec import Struct

from skribbl.events import MAIN, Event
from skribbl.sources.base import Record, Source
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample

LAST_TIME = 32_503_680_000  # the year 3000, past which not every system can show a date
PROMPT = "{prompt}"  # in a start command, where the first prompt goes


class Transcript(Struct, frozen=True):
    """Where one session is kept."""

    agent: str
    location: str  # the main file
    key: str = ""  # which session, in a database that holds many

    @property
    def path(self) -> Path:
        return Path(self.location)

    def __str__(self) -> str:
        return f"{self.location}#{self.key}" if self.key else self.location


class Listing(Struct, frozen=True):
    """A session as discovery sees it, without reading it."""

    transcript: Transcript
    id: str
    modified: float


class Limit(Struct, frozen=True):
    """The context size at which a session compacts."""

    tokens: int
    origin: str  # how this is known, in a few words
    guessed: bool = False


class WindowFacts(Struct, frozen=True):
    """What a session has shown about its window."""

    model: str
    folder: str
    window: int | None  # stated by the transcript or the client
    compact_window: int | None
    peak: int  # the largest context seen with this model
    entrypoint: str = ""  # see `About`
    listed_window: int | None = None  # from the price library; given only after `limit` found none without it


class Wording(Struct, frozen=True):
    """What a person types in this agent. Empty where it has no such command."""

    resume: str = ""  # with {id}
    clear: str = ""
    compact: str = ""  # with {focus}, if it takes one


class ClientState(Struct, frozen=True):
    """What a running client says of itself."""

    file: Path  # where it says so
    activity: Literal["busy", "idle", "permission", "question"] | None  # None if it does not tell
    since: float | None
    tmux_pane: str


class Parser(Struct, kw_only=True):
    """Turns one file's records into events. Its fields are saved in checkpoints, so they are typed and stay small.

    A record that makes `parse` raise is counted as skipped, and the reading goes on.
    """

    unknown: dict[str, int] = {}  # record types that this parser does not know, for `skribbl doctor`

    def parse(self, record: Record) -> Iterable[Event]:
        raise NotImplementedError

    def parse_spend(self, record: Record) -> Iterable[Event]:
        """Called in place of `parse`, for a whole file, when only its usage and its first folder are wanted.

        A parser may skip the work for the rest, and should add the usage that a fork copied from another session:
        a total over all sessions counts each id once, and the other session may be gone.
        """
        return self.parse(record)

    def count_unknown(self, kind: object) -> None:
        name = str(kind)[:60]
        if name in self.unknown or len(self.unknown) < 50:
            self.unknown[name] = self.unknown.get(name, 0) + 1


class Part(Struct, frozen=True):
    """One file of a session (or one session in a database), and the stream that its events belong to."""

    name: str  # unique within the session, and stable
    source: Source
    parser: Parser  # in its starting state
    stream: str = MAIN


class Agent(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    wording: ClassVar[Wording] = Wording()
    start_command: ClassVar[tuple[str, ...]] = ()  # opens a fresh interactive session; with PROMPT if it takes one
    gaps: ClassVar[str] = ""  # what this agent does not record, in a sentence for the user

    @abstractmethod
    def roots(self) -> list[Path]:
        """The folders that hold this agent's sessions, honouring its environment variables."""

    def chosen_roots(self, project: Path) -> list[Path]:
        """Further roots that the agent's settings name, for sessions that are started in this folder."""
        return []

    @abstractmethod
    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        """The sessions under a root: all, or those started in `folder`. Runs every few seconds, so it must be cheap."""

    @abstractmethod
    def recognises(self, sample: Sample) -> bool:
        """Whether this agent wrote the file, judged by its content."""

    @abstractmethod
    def parser(self, transcript: Transcript) -> Parser:
        """A fresh parser for the main file."""

    def parts(self, transcript: Transcript) -> list[Part]:
        """The main part, then those of subagents. Asked again from time to time, as subagents come."""
        return [Part(MAIN, LineSource(transcript.path), self.parser(transcript))]

    def keys(self, path: Path) -> list[str]:
        """The sessions in a database, newest first. Empty for a file that is one session."""
        return []

    def limit(self, facts: WindowFacts) -> Limit | None:
        """Where the session will compact, never below its peak. With None, the price library's window is tried."""
        if facts.window and facts.window >= facts.peak:
            return Limit(facts.window, "the window in the transcript")
        return None

    def is_running(self, listing: Listing) -> bool | None:
        """Whether a client has this session open, or None if the agent leaves no trace of that."""
        return None

    def clients(self, transcript: Transcript) -> dict[str, str]:
        """The id of the session that each running client has open, for the clients that share this one's store."""
        return {}

    def client_state(self, transcript: Transcript) -> ClientState | None:
        """What the client that has this session open is doing, if it tells."""
        return None

    def began_by_clearing(self, transcript: Transcript) -> bool:
        """Whether this session says that it took another's place, as after /clear."""
        return False


def home_folder(variable: str, default: str) -> Path:
    """The folder that an environment variable names, or else one in the user's home."""
    return expanded(os.environ.get(variable) or str(Path.home() / default))


def expanded(name: str) -> Path:
    """A path that may begin with `~`."""
    return Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises for an unknown user


def list_file(agent: str, path: Path, session_id: str) -> Iterator[Listing]:
    """The listing of a file, unless it vanished a moment ago."""
    if path.name.startswith("._"):  # where macOS keeps a file's attributes on a foreign disk
        return
    try:
        yield Listing(Transcript(agent, str(path)), session_id, path.stat().st_mtime)
    except OSError:
        return


def parse_time(value: object) -> float | None:
    """Seconds since 1970, from ISO text (UTC unless it says otherwise), seconds or milliseconds."""
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            return None
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    elif isinstance(value, int | float) and 0 < value < LAST_TIME * 1000:
        seconds = value / 1000 if value > LAST_TIME else float(value)
    else:
        return None
    return seconds if 86400 < seconds < LAST_TIME else None
