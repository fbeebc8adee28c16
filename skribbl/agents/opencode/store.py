"""Queries on OpenCode's database, in which releases 1 and 2 use different tables."""

from collections.abc import Iterator
from sqlite3 import Connection, Row
from typing import NamedTuple

from skribbl.agents.common.fields import Given
from skribbl.agents.opencode.records import Message, groups, heading
from skribbl.errors import SkribblError
from skribbl.sources.database import Page, table_names
from skribbl.sources.repair import parse_object

PAGE = 40  # messages


class Layout(NamedTuple):
    sessions: str
    messages: str
    order: str
    is_reply: str


V1 = Layout("session", "message", "time_created, id", """data LIKE '%"role":"assistant"%'""")
V2 = Layout("session_v2", "session_message", "seq", "type IN ('assistant', 'idle')")
TABLES = frozenset({V1.sessions, V1.messages, "part", V2.sessions, V2.messages})


class Entry(NamedTuple):
    id: str
    parent: str | None
    directory: str
    modified: float


def layouts(connection: Connection) -> list[Layout]:
    """Newest first: an upgraded database keeps its old tables, with stale copies in them."""
    tables = table_names(connection)
    return [layout for layout in (V2, V1) if {layout.sessions, layout.messages} <= tables]


def sessions(connection: Connection, directory: str | None = None) -> list[Entry]:
    """Newest first. A session's own time lags behind that of its messages."""
    found: dict[str, Entry] = {}
    for layout in layouts(connection):
        query = f"""
            SELECT id, parent_id, directory, max(time_updated, ifnull((
                SELECT time_updated FROM {layout.messages} WHERE session_id = s.id ORDER BY time_created DESC LIMIT 1
            ), 0)) / 1000.0
            FROM {layout.sessions} AS s WHERE :directory IS NULL OR directory = :directory
        """
        for row in connection.execute(query, {"directory": directory}):
            found.setdefault(row[0], Entry(*row))
    return sorted(found.values(), key=lambda entry: entry.modified, reverse=True)


def descendants(connection: Connection, session_id: str) -> list[str]:
    """The sessions of its subagents, and of theirs."""
    family = [session_id]
    for layout in layouts(connection):
        for parent in family:
            children = connection.execute(f"SELECT id FROM {layout.sessions} WHERE parent_id = ?", [parent])
            family.extend([child for (child,) in children if child not in family])
    return sorted(family[1:])


def page(session_id: str, connection: Connection, start: int) -> Page:
    """The session's messages from this position on."""
    layout, session, total = _locate(connection, session_id)
    ordered = f"FROM {layout.messages} WHERE session_id = ? ORDER BY {layout.order} LIMIT ? OFFSET ?"
    rows = connection.execute(f"SELECT * {ordered}", [session_id, PAGE, start]).fetchall()
    messages = [_message(connection, layout, row) for row in rows]
    later = connection.execute(f"SELECT {layout.is_reply} {ordered}", [session_id, -1, start + PAGE])
    overtaken = any(is_reply for (is_reply,) in later)
    info = dict(session)
    info |= {"time": {"created": info["time_created"]}, "revert": _object(info.get("revert"))}
    return Page(heading(info), list(groups(messages, overtaken=overtaken)), total)


def _locate(connection: Connection, session_id: str) -> tuple[Layout, Row, int]:
    """The newest layout in which the session has messages, or else exists."""
    homes = list(_homes(connection, session_id))
    if not homes:
        raise SkribblError(f"the OpenCode session {session_id} was deleted")
    return next((home for home in homes if home[2]), homes[0])


def _homes(connection: Connection, session_id: str) -> Iterator[tuple[Layout, Row, int]]:
    for layout in layouts(connection):
        if session := connection.execute(f"SELECT * FROM {layout.sessions} WHERE id = ?", [session_id]).fetchone():
            count = connection.execute(f"SELECT count(*) FROM {layout.messages} WHERE session_id = ?", [session_id])
            yield layout, session, count.fetchone()[0]


def _message(connection: Connection, layout: Layout, row: Row) -> Message:
    info = {**_object(row["data"]), "id": row["id"]}
    if layout is V2:
        return Message({**info, "type": row["type"]} if len(info) > 1 else info, [])
    parts = connection.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", [row["id"]])
    return Message(info, [_object(data) for (data,) in parts])


def _object(data: object) -> Given:
    return parse_object(data if isinstance(data, bytes) else str(data).encode()) or {}
