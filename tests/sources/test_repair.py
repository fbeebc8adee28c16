import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skribbl.sources.repair import parse_object, salvage


@pytest.mark.parametrize(
    ("line", "objects", "lost"),
    [
        (b'\xef\xbb\xbf\0\0{"a": 1}\0\r\n', [{"a": 1}], False),
        (b'{"a": 1} {"b": 2}', [{"a": 1}, {"b": 2}], False),
        (b'{"a": NaN, "b": "\xff\t\\ud800"}', [{"a": None, "b": "\ufffd\t?"}], False),
        (b'{"a": {"inner": 1}, "torn": "te{"b": 2}\n', [{"b": 2}], True),
        (b'{"a": 1}{"torn', [{"a": 1}], True),
        (b"[1, 2]", [], True),
        (b'{"a":' * 100_000, [], True),
        (b'{"a" ' * 100_000, [], True),
    ],
    ids=["padding", "two", "not strict", "torn first", "torn last", "no object", "deep", "many false starts"],
)
def test_salvage(line, objects, lost):
    saved = salvage(line)
    assert (list(map(json.loads, saved.objects)), saved.lost) == (objects, lost)


@given(st.lists(st.sampled_from([b'{"a":', b"}", b'"', b"1", b"[", b"\\ud800", b"1e999"]) | st.binary(max_size=3)))
def test_whatever_is_saved_is_an_object(pieces):
    assert all(isinstance(parse_object(saved), dict) for saved in salvage(b"".join(pieces)).objects)
