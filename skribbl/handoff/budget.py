"""Choosing the lines that fit."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct


class Line(Struct, frozen=True):
    text: str
    need: float  # lines are kept in the order of this, highest first
    kind: Literal["verified", "claimed", "other"] = "other"


def fit(sections: Mapping[str, Sequence[Line]], max_lines: int, max_chars: int) -> dict[str, list[Line]]:
    """The most needed lines of all sections, each section's in their own order. A heading takes room too."""
    ranked = sorted(
        ((name, line) for name, lines in sections.items() for line in lines), key=lambda pair: -pair[1].need
    )
    kept: dict[str, set[Line]] = {}
    for name, line in ranked:
        opens = name not in kept
        lines, chars = 1 + opens, len(f"- {line.text}\n") + opens * len(f"\n## {name}\n")
        if lines <= max_lines and chars <= max_chars:
            kept.setdefault(name, set()).add(line)
            max_lines, max_chars = max_lines - lines, max_chars - chars
    return {name: [line for line in lines if line in kept[name]] for name, lines in sections.items() if name in kept}
