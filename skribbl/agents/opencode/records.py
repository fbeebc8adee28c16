"""A session's messages, of either schema, as records that do not change once they are emitted.

OpenCode fills a message in as it goes. Its texts, calls and results each become a record as soon as they are final,
so that a long command shows while it runs.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import msgspec

from skribbl.agents.common.fields import Given, joined_text, object_in, objects_in, text_in
from skribbl.sources.database import Group

JsonObject = dict[str, Any]
RESULT_FACTS = ("exit", "status", "timeout", "shellID", "sessionID", "answers")


class StoredMessage(NamedTuple):
    info: Given  # with its `id`
    parts: list[Given]

    @property
    def role(self) -> str:
        return text_in(self.info, "role", "type")


def heading(info: Given) -> bytes:
    """`info` is as an export has it."""
    return msgspec.json.encode(
        {
            "type": "session",
            "timestamp": object_in(info, "time").get("created"),
            "directory": text_in(info, "directory") or text_in(object_in(info, "location"), "directory"),
            "reverted_from": text_in(object_in(info, "revert"), "messageID"),
            **{name: text_in(info, name) for name in ("id", "title", "version")},
        }
    )


def groups(messages: list[StoredMessage], *, reply_follows: bool = False) -> Iterator[Group]:
    """A reply that a crash cut short is never marked complete, but a later reply shows that it is over.

    A later prompt does not, as it may be queued. `reply_follows` is for a reply after all of these messages.
    """
    replies = (index for index, message in enumerate(messages) if message.role in ("assistant", "idle"))
    last_reply = len(messages) if reply_follows else max(replies, default=0)
    for index, message in enumerate(messages):
        time = object_in(message.info, "time")
        rows = list(_rows(message, finished=index < last_reply or "completed" in time))
        shared = {"message": text_in(message.info, "id"), "created": time.get("created")}
        final = [row | shared for row in takewhile(bool, rows)]
        yield Group([msgspec.json.encode(row) for row in final], complete=len(final) == len(rows))


def _rows(message: StoredMessage, *, finished: bool) -> Iterator[JsonObject]:
    """An empty row stands for one that is still changing."""
    info, parts = message
    created = object_in(info, "time").get("created")
    if message.role == "assistant":
        for part in parts or objects_in(info, "content"):
            yield from _part_rows(part, info, finished=finished)
        yield _reply_end(message) if finished else {}
    elif message.role == "user":
        parts = parts or ([{"type": "text", "text": info["text"]}] if "text" in info else [])
        kept = [{name: part.get(name) for name in ("type", "text", "synthetic", "ignored", "auto")} for part in parts]
        yield {"type": "user", "timestamp": created, "parts": kept} if parts or finished else {}
    elif info.get("status") in ("pending", "running") and not finished:
        yield {}
    else:
        yield {**info, "type": message.role, "timestamp": created}


def _part_rows(part: Given, info: Given, *, finished: bool) -> Iterator[JsonObject]:
    state = object_in(part, "state")
    time = object_in(part, "time") or object_in(state, "time")
    began = time.get("start") or time.get("created") or object_in(info, "time").get("created")
    ended = time.get("end") or time.get("completed")
    if part.get("type") in ("text", "reasoning") and info.get("summary") is not True:
        final = finished or ended or "streamed" in object_in(info, "time")
        yield {"type": part["type"], "timestamp": began, "text": part.get("text")} if final else {}
    elif part.get("type") == "tool":
        status = state.get("status")
        tool = {"id": text_in(part, "callID", "id"), "name": text_in(part, "tool", "name"), "input": state.get("input")}
        if status not in ("pending", "streaming"):
            yield {"type": "call", "timestamp": began, **tool}
            done = finished or status in ("completed", "error")
            yield {"type": "result", "timestamp": ended or began, **tool, **_outcome(state)} if done else {}
        elif not finished:
            yield {}


def _outcome(state: Given) -> JsonObject:
    metadata = object_in(state, "metadata")
    failure = text_in(state, "error") or text_in(object_in(state, "error"), "message")
    return {
        "status": state.get("status"),
        "output": failure or text_in(state, "output") or joined_text(state.get("content")),
        "facts": {name: metadata[name] for name in RESULT_FACTS if name in metadata},
    }


def _reply_end(message: StoredMessage) -> JsonObject:
    info, time = message.info, object_in(message.info, "time")
    parts = message.parts or objects_in(info, "content")
    step = {
        "type": "step",
        "timestamp": time.get("completed") or time.get("created"),
        "model": info.get("model") or {"id": info.get("modelID")},
        "called": any(part.get("type") == "tool" for part in parts),
        **{name: info.get(name) for name in ("tokens", "cost", "finish", "error")},
    }
    if info.get("summary") is True:  # the first schema's compaction is a reply
        summary = joined_text([part for part in parts if part.get("type") == "text"])
        status = "completed" if info.get("finish") and not info.get("error") else "failed"
        step |= {"type": "compaction", "summary": summary, "status": status}
    return step
