"""Decoding, cleaning, shortening and formatting text."""

import json
import re
from hashlib import blake2b

_ESCAPE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\x1b[ -/]*+[0-~]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_ASCII_CONTROL = bytes([*range(9), *range(11, 32), 127])
_ASCII_IN_UTF16 = re.compile(rb"(?:\0[\r\n -~]){2}")


def detect_encoding(data: bytes) -> str:
    """The codec of a transcript, a note or a TOML file: UTF-8, UTF-16 or UTF-32."""
    encoding = json.detect_encoding(data)
    if encoding in ("utf-8-sig", "utf-16", "utf-32"):  # it has a byte order mark
        return encoding
    # Without one, the library needs ASCII at the start: NUL padding or another script would mislead it.
    found = _ASCII_IN_UTF16.search(data, 0, 4000)
    return json.detect_encoding(data[found.start() // 2 * 2 : found.end()]) if found else "utf-8"


def clean(text: str) -> str:
    """Drop terminal escapes, control and bidi characters. Of a line that was redrawn, keep the last state."""
    if text.isascii():  # ten times faster than the pattern, and nearly all text is ASCII
        if len(text.encode().translate(None, _ASCII_CONTROL)) == len(text):
            return text
    elif not _CONTROL.search(text):
        return text
    text = _ESCAPE.sub("", text)
    if "\r" in text:
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return _CONTROL.sub(_replacement, text)


def _replacement(match: re.Match[str]) -> str:
    if match[0] in "\u2028\u2029":
        return "\n"
    return "\ufffd" if "\ud800" <= match[0] <= "\udfff" else ""


def clip(text: str, width: int) -> str:
    """The text on one line of at most `width` characters, cut between words where it has any."""
    line = " ".join(text[: 2 * width].split())
    if len(line) <= width and len(text) > 2 * width:  # it begins with much white space
        line = " ".join(text.split(None, width + 1)[: width + 1])
    if len(line) <= width:
        return line
    head = line[: width - 1]
    if line[width - 1] != " " and head.rfind(" ") > width // 3:
        head = head.rpartition(" ")[0]
    return head.rstrip(" ,;:") + "…"


def clip_middle(text: str, width: int) -> str:
    """Like `clip`, but the end is kept too: a conclusion or a request often comes last."""
    line = " ".join(text.split())
    if len(line) <= width:
        return line
    tail = line[-(width * 2 // 5) :]
    if " " in tail[:20]:
        tail = tail.partition(" ")[2]
    return f"{clip(line, width - len(tail) - 1)} {tail}"


def digest(data: str | bytes) -> int:
    """A 64-bit fingerprint that is the same in every process."""
    raw = data.encode("utf-8", "replace") if isinstance(data, str) else data
    return int.from_bytes(blake2b(raw, digest_size=8).digest(), signed=True)


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 file`, `2 files`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def short_tokens(tokens: float) -> str:
    """`950`, `9.5k`, `231k`, `1.2M`."""
    if tokens < 1000:
        return f"{tokens:.0f}"
    if tokens < 999_500:
        decimals = 1 if tokens < 9950 else 0
        return f"{tokens / 1000:.{decimals}f}".removesuffix(".0") + "k"
    return f"{tokens / 1e6:.1f}".removesuffix(".0") + "M"


def short_duration(seconds: float) -> str:
    """`40s`, `25m`, `1h 52m`, `3d 4h`."""
    minutes, hours, days = int(seconds // 60), int(seconds // 3600), int(seconds // 86400)
    if days > 0:
        return f"{days}d {hours % 24}h"
    if hours > 0:
        return f"{hours}h {minutes % 60:02}m"
    return f"{minutes}m" if minutes > 0 else f"{max(seconds, 0):.0f}s"


def money(dollars: float | None) -> str:
    """`$14.20`. A missing price is never shown as free."""
    if dollars is None:
        return "unpriced"
    return "<$0.01" if 0 < dollars < 0.005 else f"${dollars:,.2f}"


def one_line(text: str) -> str:
    """Cleaned and on one line, with its other spacing kept."""
    return clean(text).replace("\n", " ").replace("\t", " ")


def hex_digest(data: str | bytes) -> str:
    """A digest that can name a file."""
    return f"{digest(data) % 2**64:016x}"


def folder_name(path: str) -> str:
    """The last part of a path from a transcript, which may have been written on Windows."""
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]
