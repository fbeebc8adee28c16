"""Writes release 1's tables, or with `layout=2` those of release 2."""

import json
import sqlite3
from contextlib import closing

from tests.agents.steps import MODEL, SESSION_ID, Compact, Edit, Prompt, Read, Run, Say, millis

SESSION_COLUMNS = "id PRIMARY KEY, parent_id, directory, title, version, revert, time_created, time_updated"
SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS credential (secret);
    CREATE TABLE IF NOT EXISTS session ({SESSION_COLUMNS});
    CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, data);
    CREATE TABLE IF NOT EXISTS session_v2 ({SESSION_COLUMNS});
    CREATE TABLE IF NOT EXISTS session_message (
        id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data
    );
"""


def write(steps, home, folder, layout=1):
    with closing(Store(home, layout)) as store:
        store.session(SESSION_ID, folder)
        store.steps(SESSION_ID, steps)
    return f"{store.path}#{SESSION_ID}"


class Store:
    """The database, held open as a running client holds it."""

    def __init__(self, home, layout=1, name="opencode.db"):
        self.layout, self.path = layout, home / ".local/share/opencode" / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.connection = sqlite3.connect(self.path, isolation_level=None)
        self.connection.executescript(SCHEMA)
        self.close = self.connection.close

    def session(self, name, folder, *, parent=None, revert=None, began=0):
        table, time = "session" if self.layout == 1 else "session_v2", millis(began)
        self.put(table, name, parent, str(folder), "New session - today", f"{self.layout}.0", revert, time, time)

    def steps(self, session, steps, start=0):
        for index, step in enumerate(steps, start):
            self.message(session, index, *message(step, index, self.layout))

    def message(self, session, index, info, parts):
        name, time = f"msg_{session}_{index:04}", millis(index)
        if self.layout == 2:
            data = {key: value for key, value in info.items() if key != "role"} | {"content": parts}
            self.put("session_message", name, session, info["role"], index, time, time, data)
            return
        self.put("message", name, session, time, time, info)
        for number, part in enumerate(parts):
            self.put("part", f"prt_{name}_{number}", name, session, part)

    def put(self, table, *values):
        values = [json.dumps(value, separators=(",", ":")) if isinstance(value, dict) else value for value in values]
        self.connection.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(values))})", values)


def message(step, index, layout=1):
    """The message's own data, and its parts."""
    time = {"created": millis(index), "completed": millis(index) + 5}
    match step:
        case Prompt(text):
            info = {"role": "user", "time": {"created": millis(index)}}
            return (info, [{"type": "text", "text": text}]) if layout == 1 else (info | {"text": text}, [])
        case Compact(text) if layout == 2:
            return {"role": "compaction", "time": time, "status": "completed", "summary": text}, []
        case Compact(text):
            info = {"role": "assistant", "time": time, "summary": True, "finish": "stop"}
            return info, [{"type": "text", "text": text}]
    tokens = {"input": step.tokens.input, "output": step.tokens.output - 1, "reasoning": 1}
    info = {"role": "assistant", "time": time, "tokens": tokens | {"cache": {"read": step.tokens.cache_read}}}
    info |= {"modelID": MODEL} if layout == 1 else {"model": {"id": MODEL}}
    if isinstance(step, Say):
        return info | {"finish": "stop"}, [{"type": "text", "text": step.text}]
    return info | {"finish": "tool-calls"}, [tool_part(step, f"call_{index}", layout)]


def tool_part(step, call_id, layout):
    path_field, metadata = "filePath" if layout == 1 else "path", {}
    match step:
        case Run(command, output, code):
            name, given, metadata = "bash" if layout == 1 else "shell", {"command": command}, {"exit": code}
        case Edit(path, old, new):
            name, given, output = "edit", {path_field: path, "oldString": old, "newString": new}, "Edit applied."
        case Read(path, output):
            name, given = "read", {path_field: path}
    state = {"status": "completed", "input": given, "metadata": metadata}
    if layout == 1:
        return {"type": "tool", "tool": name, "callID": call_id, "state": state | {"output": output}}
    texts = [output, f"Exited with code {metadata['exit']}"] if metadata.get("exit") else [output]
    content = [{"type": "text", "text": text} for text in texts]
    return {"type": "tool", "name": name, "id": call_id, "state": state | {"content": content}}
