"""The edits in a patch: an `apply_patch` envelope or a unified diff."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from skribbl.events import Change

NO_FILE = "/dev/null"
_FILE_HEADER = re.compile(r"\*\*\* (Add|Update|Delete) File: (.+)")
_MOVE_HEADER = "*** Move to: "
_HUNK_HEADER = re.compile(r"@@ -\d++(?:,(\d{1,9}))? \+\d++(?:,(\d{1,9}))? @@")


def changes_in_patch(text: str, path: str = "") -> tuple[Change, ...]:
    """One change per hunk, with its context lines on both sides. `path` names the file of a diff that names none.

    Whatever surrounds the patch, such as a here-document, is ignored.
    """
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return tuple(_envelope(lines)) or tuple(_unified(lines, path))


def moved(changes: Sequence[Change], source: str, destination: str) -> tuple[Change, ...]:
    """The changes of a file that was renamed as it was edited."""
    edits = [Change(destination, change.how, change.old, change.new) for change in changes]
    return (Change(source, "delete"), *(edits or [Change(destination)]))


def _envelope(lines: list[str]) -> Iterator[Change]:
    sections: list[tuple[str, str, list[str]]] = []
    body: list[str] = []
    for line in lines:
        if header := _FILE_HEADER.match(line):
            body = []
            sections.append((header[1], header[2].strip(), body))
        elif line.startswith("*** End Patch"):
            body = []
        else:
            body.append(line)
    for action, path, body in sections:
        if action == "Add":
            content = "".join(f"{line[1:]}\n" for line in body if line.startswith("+"))
            yield Change(path, "write", new=content, creates=True)
        elif action == "Delete":
            yield Change(path, "delete")
        else:
            yield from _update(path, body)


def _update(path: str, body: list[str]) -> Sequence[Change]:
    runs = groupby(body, key=lambda line: line.startswith(("@@", "*** ")))
    edits = [Change(path, "edit", *_sides(hunk)) for is_marker, hunk in runs if not is_marker]
    edits = [edit for edit in edits if edit.old != edit.new]
    if body and body[0].startswith(_MOVE_HEADER):
        return moved(edits, path, body[0].removeprefix(_MOVE_HEADER).strip())
    return edits or [Change(path)]


def _unified(lines: list[str], path: str) -> Iterator[Change]:
    before = after = path
    rest = iter(lines)
    for line in rest:
        if line.startswith("--- "):
            before = _named(line)
        elif line.startswith("+++ "):
            after = _named(line)
            if before.startswith(("a/", NO_FILE)) and after.startswith(("b/", NO_FILE)):
                before, after = before.removeprefix("a/"), after.removeprefix("b/")
        elif header := _HUNK_HEADER.match(line):
            old, new = _sides(_counted(rest, int(header[1] or 1), int(header[2] or 1)))
            if after == NO_FILE:
                yield Change(path or before, "delete")
            elif before == NO_FILE:
                yield Change(path or after, "write", new=f"{new}\n", creates=True)
            elif path or after:
                yield Change(path or after, "edit", old, new)


def _named(header: str) -> str:
    return header[4:].partition("\t")[0].strip().strip('"')


def _counted(lines: Iterator[str], old: int, new: int) -> Iterator[str]:
    """A hunk's lines. Only its counts tell a removed `-- comment` from the header of the next file."""
    while (old > 0 or new > 0) and (line := next(lines, None)) is not None:
        if not line.startswith("\\"):
            if not line.startswith("+"):
                old -= 1
            if not line.startswith("-"):
                new -= 1
            yield line


def _sides(hunk: Iterable[str]) -> tuple[str, str]:
    lines = list(hunk)
    old, new = ("\n".join(line[1:] for line in lines if not line.startswith(other)) for other in "+-")
    return old, new
