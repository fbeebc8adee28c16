"""Opening a transcript however it was stored: plain, compressed or as UTF-16 or UTF-32."""

import codecs
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from skribbl.errors import SkribblError, reason

MAX_EXPANSION = 200  # transcripts compress 5 to 30 times
MIN_UNPACKED_LIMIT = 64 << 20
BLOCK = 1 << 18


@contextmanager
def open_utf8(path: Path) -> Iterator[IO[bytes]]:
    """The file's text as UTF-8 bytes. Only a plain file is seekable."""
    with path.open("rb", buffering=BLOCK) as file:
        stream: IO[bytes] = file
        magic = _peek(stream)
        if magic.startswith((b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zX")):
            stream = _buffered(_unpack(path, file, magic))
            magic = _peek(stream)
        if magic in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE):
            stream = _buffered(_transcode(stream, "utf-32"))
        elif magic.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            stream = _buffered(_transcode(stream, "utf-16"))
        elif magic.startswith((b"{\0", b"\0{\0")):
            stream = _buffered(_transcode(stream, "utf-16-le" if magic[0] else "utf-16-be"))
        yield stream


def _peek(stream: IO[bytes]) -> bytes:
    return cast(io.BufferedReader, stream).peek(4)[:4]


def _unpack(path: Path, file: IO[bytes], magic: bytes) -> Iterator[bytes]:
    opener, damage = _codec(magic)
    room = max(MIN_UNPACKED_LIMIT, MAX_EXPANSION * path.stat().st_size)
    try:
        with opener(file) as packed:
            while block := packed.read1(BLOCK):
                room -= len(block)
                if room < 0:
                    raise SkribblError(f"{path}: unpacks to more than {MAX_EXPANSION} times its size")
                yield block
    except (OSError, EOFError, damage) as error:
        raise SkribblError(f"{path}: cannot be unpacked: {reason(error)}") from None


def _codec(magic: bytes) -> tuple[Callable[..., Any], type[Exception]]:
    if magic.startswith(b"\x1f"):
        import gzip
        import zlib

        return gzip.open, zlib.error
    if magic.startswith(b"\xfd"):
        import lzma

        return lzma.open, lzma.LZMAError
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.open, zstd.ZstdError


def _transcode(stream: IO[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    while block := stream.read(BLOCK):
        if text := decoder.decode(block):
            yield text.encode()


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def _buffered(blocks: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Blocks(blocks), BLOCK)
