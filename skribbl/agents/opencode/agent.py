"""OpenCode: sessions in a database, or exported as one document."""

import os
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

from skribbl.agents.base import PROMPT, Agent, Limit, Listing, Part, Transcript, WindowFacts, Wording, home_folder
from skribbl.agents.common.fields import object_in, objects_in
from skribbl.agents.opencode import store
from skribbl.agents.opencode.parser import OpenCodeParser
from skribbl.agents.opencode.records import StoredMessage, groups, heading
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.sources.base import Stamp
from skribbl.sources.database import Database, DatabaseSource
from skribbl.sources.documents import ReloadingSource, read_document
from skribbl.sources.sample import Sample


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    wording = Wording(resume="opencode --session {id}", clear="/new", compact="/compact")
    start_command = ("opencode", "--prompt", PROMPT)

    def roots(self) -> list[Path]:
        folder = home_folder("XDG_DATA_HOME", ".local/share") / "opencode"
        named = os.environ.get("OPENCODE_DB")
        return [folder, folder / named] if named else [folder]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        """A root is a database or a folder of them."""
        trouble = None
        for path in [root] if root.is_file() else sorted(root.glob("opencode*.db")):
            try:
                yield from self._listings(path, folder)
            except (OSError, SkribblError) as error:
                trouble = error
        if trouble:
            raise trouble

    def recognises(self, sample: Sample) -> bool:
        if sample.is_database:
            return bool(_database(sample.path).ask(store.schemas))
        return "id" in object_in(sample.document, "info") and isinstance(sample.document.get("messages"), list)

    def keys(self, path: Path) -> list[str]:
        """Those of subagents come last, so that none is taken for the newest session."""
        entries = _database(path).ask(store.sessions) if Sample(path).is_database else None
        if entries == []:
            raise SkribblError(f"{path}: holds no session")
        return [entry.id for entry in sorted(entries or (), key=lambda entry: bool(entry.parent))]

    def parser(self, transcript: Transcript) -> OpenCodeParser:
        return OpenCodeParser()

    def parts(self, transcript: Transcript) -> list[Part]:
        path, key = transcript.path, transcript.key
        if not key:
            return [Part(MAIN, ReloadingSource(path, partial(_exported_records, path)), OpenCodeParser())]
        database = _database(path)
        streams = {key: MAIN} | {child: child for child in database.ask(partial(store.descendants, session_id=key))}
        return [
            Part(stream, DatabaseSource(database, partial(store.page, session_id)), OpenCodeParser(), stream)
            for session_id, stream in streams.items()
        ]

    def limit(self, facts: WindowFacts) -> Limit | None:
        """The window is not recorded, and a provider may offer far less of it than the model has."""
        if facts.compact_window and facts.peak <= facts.compact_window:
            return Limit(facts.compact_window, "where this session compacted", guessed=True)
        return super().limit(facts)

    def _listings(self, path: Path, folder: Path | None) -> list[Listing]:
        stamp = _database(path).settled_stamp()
        entries = _sessions_at(stamp, path, folder) if stamp else _sessions(path, folder)
        return [
            Listing(Transcript(self.name, str(path), entry.id), entry.id, entry.modified)
            for entry in entries
            if not entry.parent
        ]


def _database(path: Path) -> Database:
    return Database(path, store.TABLES)


def _sessions(path: Path, folder: Path | None) -> list[store.SessionEntry]:
    return _database(path).ask(partial(store.sessions, directory=str(folder) if folder else None))


@lru_cache(maxsize=32)
def _sessions_at(_stamp: Stamp, path: Path, folder: Path | None) -> list[store.SessionEntry]:
    """A database that has not changed is not opened again."""
    return _sessions(path, folder)


def _exported_records(path: Path) -> list[bytes] | None:
    export = read_document(path)
    if export is None:
        return None
    messages = [
        StoredMessage(object_in(message, "info") or message, objects_in(message, "parts"))
        for message in objects_in(export, "messages")
    ]
    return [heading(object_in(export, "info")), *(record for group in groups(messages) for record in group.records)]


AGENT = OpenCode()
