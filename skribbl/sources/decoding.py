"""Opening a transcript however it was stored: plain, compressed or as UTF-16 or UTF-32."""

import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from skribbl.errors import SkribblError, reason
from skribbl.text import detect_encoding

MAX_EXPANSION = 200  # transcripts compress 5 to 30 times
MIN_UNPACKED_LIMIT = 64 << 20
BLOCK = 1 << 18
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
# By a file's first bytes: the module that unpacks it, and the name of that module's error.
_FORMATS = {b"\x1f\x8b": ("gzip", "BadGzipFile"), b"\xfd7": ("lzma", "LZMAError"), b"\x28\xb5": (_ZSTD, "ZstdError")}


@contextmanager
def open_utf8(path: Path) -> Iterator[io.BufferedReader]:
    """The file's text as UTF-8 bytes. Whoever reads to the end must stop at `check_expansion`."""
    with io.BufferedReader(path.open("rb", buffering=0), BLOCK) as file:
        packing = _FORMATS.get(file.peek()[:2])
        if packing is None:
            yield _as_utf8(file, path)
            return
        module_name, error_name = packing
        module = import_module(module_name)
        try:
            with module.open(file) as unpacked:
                yield _as_utf8(unpacked, path)
        except (OSError, EOFError, zlib.error, getattr(module, error_name)) as error:
            raise SkribblError(f"{path}: cannot be unpacked: {reason(error)}") from None


def check_expansion(unpacked_size: int, file_size: int) -> None:
    """Refuse a decompression bomb."""
    if unpacked_size > MIN_UNPACKED_LIMIT and unpacked_size > MAX_EXPANSION * file_size:
        raise OSError(f"it grows to more than {MAX_EXPANSION} times its size")


def _as_utf8(file: "io.BufferedReader[Any]", path: Path) -> io.BufferedReader:
    """No agent writes UTF-16 or UTF-32, so such a file is a saved copy, and can be converted whole."""
    encoding = detect_encoding(file.peek(8)[:8])
    if encoding.startswith("utf-8"):
        return file
    data = bytearray()
    while block := file.read(BLOCK):
        data += block
        check_expansion(len(data), path.stat().st_size)
    return io.BufferedReader(io.BytesIO(data.decode(encoding, "replace").encode()))
