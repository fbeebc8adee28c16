"""Getting what can be saved out of a line that is not quite JSON."""

import re
from typing import Any, NamedTuple

import msgspec

MAX_FALSE_STARTS = 64  # bounds the work on a long torn line
_PADDING = re.compile("[\\s\0\ufeff]*")


class Salvage(NamedTuple):
    objects: list[bytes]  # strict JSON, one object each
    lost: bool  # whether anything else stood on the line


def salvage(data: bytes) -> Salvage:
    """Mend invalid UTF-8, lone surrogates, NaN and padding; part objects that share a line; drop a torn one."""
    import json

    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    text = data.decode("utf-8", "replace")
    end = len(text.rstrip(" \t\r\n\0"))
    objects: list[bytes] = []
    position = false_starts = 0
    while (position := _after_padding(text, position)) < end and false_starts < MAX_FALSE_STARTS:
        try:
            value, after = decoder.raw_decode(text, position)
            # Inside a torn object, only one that runs to the end of the line is a record and not a part.
            if isinstance(value, dict) and (not false_starts or after >= end):
                objects.append(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
                position = after
                continue
        except ValueError:
            after = position + 1
        except RecursionError:
            return Salvage(objects, lost=True)
        false_starts += 1
        position = text.find('{"', after) % (len(text) + 1)
    return Salvage(objects, lost=false_starts > 0)


def _after_padding(text: str, position: int) -> int:
    padding = _PADDING.match(text, position)
    return padding.end() if padding else position


def parse_object(data: bytes) -> dict[str, Any] | None:
    """The JSON object in `data`, mended if need be, or None."""
    try:
        value = msgspec.json.decode(data)
    except (ValueError, RecursionError):
        objects, lost = salvage(data)
        try:
            value = msgspec.json.decode(objects[0]) if objects and not lost else None
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None
