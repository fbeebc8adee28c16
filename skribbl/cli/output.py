"""Printing: tables, wrapped text, JSON, notices and progress."""

import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import click
import msgspec

from skribbl.redact import redact
from skribbl.text import money, one_line

SCHEMA = 1
GAP = "  "
PIPED_WIDTH = 160
NARROWEST = 10  # width of a column that shrinks
BAR_WIDTH = 24
MARK_COLOURS = {"✓": "green", "●": "yellow", "?": "yellow", "▲": "red", "✗": "red"}


class Column(NamedTuple):
    head: str
    right: bool = False
    shrinks: bool = False  # its text is cut to fit the terminal
    keeps_end: bool = False  # it is cut at its start, as suits a path
    marked: bool = False  # its cells may begin with one of our marks, which is coloured
    drop_order: int = 0  # on a narrow terminal it is left out, the highest number first


def has_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def screen_width() -> int:
    return shutil.get_terminal_size((PIPED_WIDTH, 0)).columns if sys.stdout.isatty() else PIPED_WIDTH


def cost_cell(dollars: float | None, is_floor: bool) -> str:
    return f"≥{money(dollars)}" if is_floor and dollars is not None else money(dollars)


def print_json(data: Mapping[str, object]) -> None:
    click.echo(json.dumps({"schema": SCHEMA, **msgspec.to_builtins(data)}, ensure_ascii=False, indent=2))


def print_table(columns: Sequence[Column], rows: Iterable[Sequence[str]], *, total: bool = False) -> None:
    """With `total`, the last row stands out."""
    table = [[column.head for column in columns], *([one_line(cell) for cell in row] for row in rows)]
    widths = _fit(columns, [max(map(_width, cells)) for cells in zip(*table, strict=True)])
    lines = [GAP.join(_cell(row[at], width, columns[at]) for at, width in widths.items()).rstrip() for row in table]
    lines[0] = click.style(lines[0], bold=True)
    if total:
        lines[-1] = click.style(lines[-1], bold=True)
    click.echo("\n".join(lines))


def print_wrapped(text: str, lead: str = "", *, dim: bool = False) -> None:
    """Later lines are indented by the width of `lead`. Output to a pipe is not wrapped."""
    room = max(screen_width() - len(lead), 20) if sys.stdout.isatty() else sys.maxsize
    lines = textwrap.wrap(one_line(text), room, break_on_hyphens=False)
    body = f"\n{' ' * len(lead)}".join(lines)
    click.echo(_coloured(lead) + (click.style(body, dim=True) if dim else _coloured(body)))


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(f"skribbl: {redact(one_line(notice))}", err=True)


def _coloured(text: str) -> str:
    """A mark at the start takes its colour."""
    colour = MARK_COLOURS.get(text[:1])
    return click.style(text[0], fg=colour) + text[1:] if colour else text


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A callback that draws progress, or None if stderr is no terminal. The bar is erased at the end."""

    def draw(done: int, total: int) -> None:
        bar = ("█" * (BAR_WIDTH * done // total)).ljust(BAR_WIDTH, "░")
        line = f"{done:,}/{total:,} sessions read {bar}"
        click.echo(f"\r{line[: shutil.get_terminal_size().columns - 1]}", err=True, nl=False)

    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield draw
    finally:
        click.echo("\r\x1b[K", err=True, nl=False)


def _fit(columns: Sequence[Column], natural: list[int]) -> dict[int, int]:
    """The width of each column that is shown, by its position."""
    widths, room = dict(enumerate(natural)), screen_width() + len(GAP)

    def excess(shrunk_to: int = sys.maxsize) -> int:
        needed = (min(width, shrunk_to) if columns[at].shrinks else width for at, width in widths.items())
        return sum(width + len(GAP) for width in needed) - room

    for at in sorted((at for at in widths if columns[at].drop_order), key=lambda at: -columns[at].drop_order):
        if excess(2 * NARROWEST) > 0:
            del widths[at]
    cap = next((cap for cap in range(room, NARROWEST, -1) if excess(cap) <= 0), NARROWEST)
    return {at: min(width, cap) if columns[at].shrinks else width for at, width in widths.items()}


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _cell(text: str, width: int, column: Column) -> str:
    if _width(text) > width:
        from rich.cells import set_cell_size

        direction = -1 if column.keeps_end else 1
        text = (set_cell_size(text[::direction], width - 1) + "…")[::direction]
    padding = " " * (width - _width(text))
    if column.marked:
        text = _coloured(text)
    return padding + text if column.right else text + padding


def confirmed(question: str) -> bool:
    """Ctrl-C counts as no."""
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        click.echo(err=True)
        return False
