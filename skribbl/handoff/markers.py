"""Finding and replacing skribbl's block in a text that is otherwise the user's. Nothing here touches the disk.

The markers are a stored format: whatever an earlier release wrote must still be found.
In the first marker, `session` is the `session_label`, and `sum` is the first 16 hex digits of the SHA-256 of the lines
between the markers, as UTF-8 with line feeds. A block of an unknown version counts as edited, so it is backed up.
"""

import re
from collections.abc import Iterator
from hashlib import sha256

from msgspec import Struct

from skribbl.text import clean

VERSION = 1
END = "<!-- skribbl:end -->"

_LINE = re.compile(r"[^\r\n]+")
_NEWLINE = re.compile(r"\r\n?|\n")
_BEGIN = re.compile(r"<!-- skribbl:begin v(?P<version>\d{1,9})(?P<fields>(?>(?: \w++=\S*+)*)) -->")
_FENCE = re.compile(r" {0,3}(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<language>.*)")
_LIKE_MARKER = re.compile(r"<!(?=--\s*+skribbl)")
_LIKE_FENCE = re.compile(r"^( {0,3})(?=```|~~~)", re.MULTILINE)


class Block(Struct, frozen=True):
    start: int
    end: int
    text: str  # from the first character of one marker to the last of the other, as it stands in the file
    body: str  # what lies between them, with plain line feeds
    session: str
    checksum: str  # as the marker states it
    intact: bool  # nobody has edited the body


def session_label(session_id: str) -> str:
    """A session's id in characters that cannot end a comment."""
    return re.sub(r"[^A-Za-z0-9_.]+", "-", session_id[:64])


def wrap(body: str, session_id: str) -> Block:
    """The body between markers, with anything escaped that looks like a marker or could hide one."""
    body = _LIKE_FENCE.sub(r"\1\\", _LIKE_MARKER.sub("<! ", clean(body))).removesuffix("\n") + "\n"
    session, checksum = session_label(session_id), _checksum(body)
    text = f"<!-- skribbl:begin v{VERSION} session={session} sum={checksum} -->\n{body}{END}"
    return Block(0, len(text), text, body, session, checksum, intact=True)


def find_block(text: str) -> Block | None:
    """The last whole block. Earlier copies, lone markers and markers in a code fence count as the user's text."""
    pair = begin = None
    for line in _marker_lines(text):
        if line[0].startswith(END):
            if begin:
                pair = begin, line
            begin = None
        else:
            begin = _BEGIN.match(text, line.start())
    if not pair:
        return None
    begin, end = pair
    fields = dict(field.split("=", 1) for field in begin["fields"].split())
    body = _NEWLINE.sub("\n", text[begin.end() : end.start()]).partition("\n")[2]
    checksum, stop = fields.get("sum", ""), end.start() + len(END)
    intact = int(begin["version"]) == VERSION and checksum == _checksum(body)
    return Block(begin.start(), stop, text[begin.start() : stop], body, fields.get("session", ""), checksum, intact)


def merge(text: str, block_text: str) -> str:
    """The text with this block in place of the one it has, or else added at the end, in its own line endings."""
    newline = found[0] if (found := _NEWLINE.search(text)) else "\n"
    block_text = _NEWLINE.sub(newline, block_text)
    if old := find_block(text):
        return text[: old.start] + block_text + text[old.end :]
    while text and not text.endswith(newline * 2):
        text += newline
    return text + block_text + newline


def _checksum(body: str) -> str:
    return sha256(body.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def _marker_lines(text: str) -> Iterator[re.Match[str]]:
    """A fence that never closes hides nothing, or a block added after it could not be found again."""
    fence = ""
    fenced: list[re.Match[str]] = []
    for line in _LINE.finditer(text):
        content = line[0].rstrip()
        if content == END or _BEGIN.fullmatch(content):
            if fence:
                fenced.append(line)
            else:
                yield line
        elif found := _FENCE.match(content):
            if not fence:
                fence = found["fence"]
            elif found["fence"].startswith(fence) and not found["language"]:
                fence, fenced = "", []
    yield from fenced
