"""Queries on OpenCode's database, in which releases 1 and 2 use different tables."""

from sqlite3 import Connection, Row
from typing import NamedTuple

from skribbl.agents.common.fields import Given
from skribbl.agents.opencode.records import StoredMessage, groups, heading
from skribbl.errors import SkribblError
from skribbl.projects import folder_key
from skribbl.sources.database import Page, table_names
from skribbl.sources.repair import parse_object

PAGE = 40  # messages


class Schema(NamedTuple):
    sessions: str
    messages: str
    order: str
    is_reply: str


V1 = Schema("session", "message", "time_created, id", """data LIKE '%"role":"assistant"%'""")
V2 = Schema("session_v2", "session_message", "seq", "type IN ('assistant', 'idle')")
TABLES = frozenset({V1.sessions, V1.messages, "part", V2.sessions, V2.messages})


class SessionEntry(NamedTuple):
    id: str
    parent: str | None
    modified: float


def schemas(connection: Connection) -> list[Schema]:
    """Newest first: an upgraded database keeps its old tables, with stale copies in them."""
    tables = table_names(connection)
    return [schema for schema in (V2, V1) if {schema.sessions, schema.messages} <= tables]


def sessions(connection: Connection, directory: str | None = None) -> list[SessionEntry]:
    """Newest first. A session's own time lags behind that of its messages."""
    found: dict[str, SessionEntry] = {}
    connection.create_function("folder_key", 1, folder_key, deterministic=True)
    for schema in schemas(connection):
        query = f"""
            SELECT id, parent_id, max(time_updated, ifnull((
                SELECT time_updated FROM {schema.messages} WHERE session_id = s.id ORDER BY time_created DESC LIMIT 1
            ), 0)) / 1000.0
            FROM {schema.sessions} AS s WHERE :directory IS NULL OR folder_key(directory) = folder_key(:directory)
        """
        for row in connection.execute(query, {"directory": directory}):
            found.setdefault(row[0], SessionEntry(*row))
    return sorted(found.values(), key=lambda entry: entry.modified, reverse=True)


def descendants(connection: Connection, session_id: str) -> list[str]:
    """The sessions of its subagents, and of theirs."""
    family = [session_id]
    for schema in schemas(connection):
        for parent in family:
            children = connection.execute(f"SELECT id FROM {schema.sessions} WHERE parent_id = ?", [parent])
            family.extend([child for (child,) in children if child not in family])
    return sorted(family[1:])


def page(session_id: str, connection: Connection, start: int) -> Page:
    """The session's messages from this position on."""
    schema, session, total = _locate(connection, session_id)
    ordered = f"FROM {schema.messages} WHERE session_id = ? ORDER BY {schema.order} LIMIT ? OFFSET ?"
    rows = connection.execute(f"SELECT * {ordered}", [session_id, PAGE, start]).fetchall()
    messages = [_message(connection, schema, row) for row in rows]
    later = connection.execute(f"SELECT {schema.is_reply} {ordered}", [session_id, -1, start + PAGE])
    reply_follows = any(is_reply for (is_reply,) in later)
    info = dict(session)
    info |= {"time": {"created": info["time_created"]}, "revert": _object(info.get("revert"))}
    return Page(heading(info), list(groups(messages, reply_follows=reply_follows)), total)


def _locate(connection: Connection, session_id: str) -> tuple[Schema, Row, int]:
    """The newest schema in which the session has messages, or else exists."""
    found = []
    for schema in schemas(connection):
        if session := connection.execute(f"SELECT * FROM {schema.sessions} WHERE id = ?", [session_id]).fetchone():
            query = f"SELECT count(*) FROM {schema.messages} WHERE session_id = ?"
            found.append((schema, session, connection.execute(query, [session_id]).fetchone()[0]))
    if not found:
        raise SkribblError(f"the OpenCode session {session_id} was deleted")
    return next(((schema, session, total) for schema, session, total in found if total), found[0])


def _message(connection: Connection, schema: Schema, row: Row) -> StoredMessage:
    info = {**_object(row["data"]), "id": row["id"]}
    if schema is V2:
        return StoredMessage({**info, "type": row["type"]} if len(info) > 1 else info, [])
    parts = connection.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", [row["id"]])
    return StoredMessage(info, [_object(data) for (data,) in parts])


def _object(data: object) -> Given:
    return parse_object(data if isinstance(data, bytes) else str(data).encode()) or {}
