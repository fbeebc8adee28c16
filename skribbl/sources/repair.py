"""Reading a line that is not quite JSON, with the standard library's lenient decoder."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

MAX_FALSE_STARTS = 64  # bounds the work on a long truncated line
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_NOT_PADDING = re.compile("[^\\s\0\ufeff]")


class Salvage(NamedTuple):
    objects: list[bytes]  # strict JSON, one object each
    lost: bool  # whether the line held anything else


def salvage(data: bytes) -> Salvage:
    """The objects on a line, despite invalid UTF-8, lone surrogates, NaN, padding or a truncated neighbour."""
    text = data.decode("utf-8", "replace").rstrip(" \t\r\n\0")
    objects: list[bytes] = []
    start = _NOT_PADDING.search(text)
    while start:
        found, end = _object_at(text, start.start())
        if not found:
            return Salvage(objects + _object_ending_line(text, end), lost=True)
        objects.append(found)
        start = _NOT_PADDING.search(text, end)
    return Salvage(objects, lost=False)


def parse_object(data: bytes) -> dict[str, Any] | None:
    """The JSON object in `data`, repaired if need be, or None."""
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(data, type=dict[str, Any])
    objects, lost = salvage(data)
    if objects and not lost:
        with suppress(ValueError, RecursionError):
            return msgspec.json.decode(objects[0], type=dict[str, Any])
    return None


def _object_at(text: str, start: int) -> tuple[bytes | None, int]:
    """The object that starts here, if one does, and where to read on."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        if not isinstance(value, dict):
            return None, end
        return json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"), end
    except (ValueError, RecursionError):
        return None, start + 1


def _object_ending_line(text: str, position: int) -> list[bytes]:
    """A writer that was killed leaves half a record, and the next record follows on the same line."""
    for _ in range(MAX_FALSE_STARTS):
        start = text.find('{"', position)
        if start < 0:
            break
        found, position = _object_at(text, start)
        if found and position == len(text):
            return [found]
    return []
