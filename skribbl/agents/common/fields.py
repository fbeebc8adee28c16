"""Taking values out of loose JSON and text, in which anything may be missing, null or of another type."""

from collections.abc import Mapping
from typing import Any

from skribbl.sources.repair import parse_object

Given = Mapping[str, Any]


def given_in(arguments: object) -> Given:
    """A call's input, which may come as an object, as JSON text, or as raw text (kept under `input`)."""
    if isinstance(arguments, str):
        parsed = parse_object(arguments.encode("utf-8", "replace")) if arguments.lstrip().startswith("{") else None
        return {"input": arguments} if parsed is None else parsed
    return arguments if isinstance(arguments, dict) else {}


def text_in(given: Given, *names: str) -> str:
    """The first of these inputs that is text. A model may send anything."""
    for name in names:
        value = given.get(name)
        if isinstance(value, str):
            return value
    return ""


def joined_text(content: object) -> str:
    """The text of a message that is either a string or a list of parts."""
    if isinstance(content, list):
        return "\n".join(filter(None, (text_in(part, "text") for part in content if isinstance(part, dict))))
    return content if isinstance(content, str) else ""


def object_in(given: Given, *path: str) -> Given:
    """The object at the end of these nested keys, or an empty one."""
    for name in path:
        inner = given.get(name)
        given = inner if isinstance(inner, dict) else {}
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


def whole_number(value: object) -> int | None:
    """A count from a setting, an environment variable or a loose field, or None if it is not a whole number."""
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < 10 else None


def between(text: str, tag: str) -> str:
    """The text in the first `<tag>…</tag>`."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
