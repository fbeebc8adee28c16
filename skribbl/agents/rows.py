"""Reading records as plain JSON objects, any field of which may be missing, null or of another type."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, TypeVar

import msgspec

from skribbl.agents.base import Parser, parse_time
from skribbl.agents.tools import Given
from skribbl.events import About, Event, Reply, ToolResult
from skribbl.sources.base import Record

OPENING = 8192  # bytes that hold a file's header
MAX_PATH = 1024
_decode = msgspec.json.Decoder(dict[str, Any]).decode
Value = TypeVar("Value")


class RowParser(Parser):
    """Decodes each record, and gives its events the time of its `timestamp`."""

    model: str = ""

    def parse(self, record: Record) -> Iterable[Event]:
        row = _decode(record.data)
        events = list(self.events(row, record.line))
        time = parse_time(row.get("timestamp"))
        for event in events:
            event.time = event.time or time
        return events

    def events(self, row: Given, line: int) -> Iterable[Event]:
        raise NotImplementedError

    def switch_model(self, model: str) -> Iterator[About]:
        if model and model != self.model:
            self.model = model
            yield About(model=model)


def object_in(given: Given, *path: str) -> Given:
    """The object at the end of these nested keys, or an empty one."""
    for name in path:
        given = inner if isinstance(inner := given.get(name), dict) else {}
    return given


def objects_in(given: Given, name: str) -> list[Given]:
    items = given.get(name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def integer_in(given: Given, name: str) -> int | None:
    value = given.get(name)
    return int(value) if type(value) in (int, float) and abs(value) < 2**53 else None  # type: ignore[arg-type]


def counts_in(given: Given, *names: str) -> list[int]:
    return [integer_in(given, name) or 0 for name in names]


def cost_in(given: Given, name: str) -> float | None:
    """A client's own price. Clients write 0 for a model that they have no price for."""
    value = given.get(name)
    return float(value) if isinstance(value, int | float) and 0 < value < 1e6 else None


def said(text: str, *, thinking: bool = False) -> Iterator[Reply]:
    if text.strip():
        yield Reply(text, thinking)


def exited(call_id: str, output: str, code: int | None) -> ToolResult:
    """The result of a command that ran to its end."""
    return ToolResult(call_id, output, "error" if code else "ok", code)


def remember(recent: dict[str, Value], key: str, value: Value, most: int) -> None:
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]


def folder_above(path: str, is_project: Callable[[str], bool]) -> str:
    """Some agents keep only a hash or a slug of their folder. An absolute path inside that folder reveals it."""
    inside = (PurePosixPath if path.startswith("/") else PureWindowsPath)(path[:MAX_PATH])
    return next(filter(is_project, map(str, (inside, *inside.parents))), "") if inside.is_absolute() else ""


def header_text(path: str, key: str) -> str:
    """The first text that a file gives for a key, near its start. Once found it is not read again."""
    try:
        return _header_text(path, key)
    except (OSError, ValueError):
        return ""


@lru_cache(maxsize=1 << 16)
def _header_text(path: str, key: str) -> str:
    with Path(path).open("rb") as file:
        opening = file.read(OPENING)
    if found := re.search(rb'"%b"\s*+:\s*+("(?:[^"\\]|\\.)*+")' % key.encode(), opening):
        return msgspec.json.decode(found[1], type=str)
    if len(opening) < OPENING:
        raise ValueError(key)  # raised, so that it is not cached: the header may be on its way
    return ""
