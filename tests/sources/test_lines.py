import gzip
import lzma
import os
import sys
from contextlib import closing

import pytest

from skribbl.errors import SkribblError
from skribbl.sources import decoding, lines
from skribbl.sources.base import Cursor, RewrittenError
from skribbl.sources.lines import LineSource

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

A, B, C = b'{"a": 1}\n', b'{"b": 2}\n', b'{"c": 3}\n'
PACKERS = [gzip.compress, lzma.compress, zstd.compress]


class Tail:
    def __init__(self, path):
        self.path, self.source, self.cursor = path, LineSource(path), Cursor()

    def read(self):
        return [(record.line, record.data) for record in self.source.read(self.cursor)]

    def after(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self.read()


@pytest.fixture
def tail(tmp_path):
    return Tail(tmp_path / "session.jsonl")


@pytest.mark.parametrize("start", [b'{"b', b'{"b": {"c": 1}', b'{"b": "}', b'{"b": "\xe6\x97'])
def test_a_half_written_line_waits_for_its_end(tail, start):
    assert tail.after(A + start) == [(1, A)]
    assert tail.after(b"rest\n") == [(2, start + b"rest\n")]
    assert tail.read() == []


def test_a_whole_line_needs_no_newline_and_is_read_once(tail):
    assert tail.after(A.strip()) == [(1, A.strip())]
    assert tail.after(b"\r\n\n" + B) == [(3, B)]


@pytest.mark.parametrize("now", [b"", A, A + C, C + B + A], ids=["emptied", "cut", "same size", "cut and regrown"])
def test_a_file_rewritten_in_place_is_noticed(tail, now):
    tail.after(A + B)
    tail.path.write_bytes(now)
    os.utime(tail.path, (1, 1))
    with pytest.raises(RewrittenError):
        tail.read()


def test_a_replaced_file_is_noticed(tail):
    tail.after(A)
    (other := tail.path.with_name("other")).write_bytes(A + B)
    other.replace(tail.path)
    with pytest.raises(RewrittenError):
        tail.read()


def test_a_file_that_goes_and_comes_back_is_read_on(tail):
    tail.after(A)
    away = tail.path.rename(tail.path.with_name("away"))
    with pytest.raises(FileNotFoundError):
        tail.read()
    away.rename(tail.path)
    assert tail.after(B) == [(2, B)]


def test_only_new_bytes_are_read_and_an_unchanged_file_is_not_opened(tail, monkeypatch):
    tail.after(A * 1000)
    assert tail.after(B) == [(1001, B)]
    monkeypatch.delattr(lines, "open_utf8")
    assert tail.read() == []


def test_an_over_long_line_is_one_empty_record_however_it_arrives(tail, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 16)
    assert tail.after(A + b"x" * 40) == [(1, A), (2, b"")]
    assert tail.after(B + C) == [(3, C)]


@pytest.mark.parametrize("pack", [*PACKERS, lambda data: data.decode().encode("utf-16")])
def test_a_packed_file_can_be_read_in_pieces(tail, pack):
    tail.path.write_bytes(pack(A + B + C))
    with closing(tail.source.read(tail.cursor)) as records:
        assert next(records).data == A
    assert tail.read() == [(2, B), (3, C)]


def test_a_line_separator_in_utf_16_does_not_end_the_line(tail):
    line = '{"a": "1\u20282"}\n'
    assert tail.after(line.encode("utf-16")) == [(1, line.encode())]


@pytest.mark.parametrize("pack", PACKERS)
def test_a_compressed_file_has_no_shortcut_to_its_tail(tail, pack):
    tail.path.write_bytes(pack(A + B + C))
    assert tail.source.skip_to_tail(12) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("pack", PACKERS)
def test_a_damaged_archive_and_a_bomb_are_refused(tail, pack, encoding, monkeypatch):
    with pytest.raises(SkribblError, match="cannot be unpacked"):
        tail.after(pack(A + B)[:-6])
    monkeypatch.setattr(decoding, "MIN_UNPACKED_LIMIT", 1000)
    tail.path.write_bytes(pack(("x" * 1_000_000).encode(encoding)))
    with pytest.raises(SkribblError, match="times its size"):
        Tail(tail.path).read()
