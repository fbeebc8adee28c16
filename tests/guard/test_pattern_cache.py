import re

import pytest

from skribbl.guard.pattern_cache import cached_patterns
from skribbl.storage import cache_dir

PATTERNS = [
    (r"(?P<word>[^\W\d]+) (?i:(ä|折))\b", 0),
    (rb"^a.+$", re.MULTILINE | re.DOTALL),
    ("a b # c", re.VERBOSE),
    ("a b # c", 0),
]


def compiled():
    re.purge()
    return [re.compile(*pattern) for pattern in PATTERNS]


def test_saved_patterns_are_the_same_and_are_not_parsed_again(monkeypatch):
    usual = compiled()
    with cached_patterns():
        compiled()
    with monkeypatch.context() as patch, cached_patterns():
        patch.delattr("re._parser.parse")
        saved = compiled()
    assert saved == usual
    found = saved[0].search("1 größe Ä")
    assert (found["word"], found[2], found.lastgroup) == ("größe", "Ä", None)


def test_a_damaged_file_is_ignored():
    with cached_patterns():
        usual = compiled()
    [path] = cache_dir().glob("patterns-*")
    path.write_bytes(path.read_bytes().replace(b"word", b"ward"))
    with cached_patterns():
        assert compiled()[0].groupindex == usual[0].groupindex


def test_a_bad_pattern_raises_as_usual():
    with cached_patterns(), pytest.raises(re.error):
        re.compile("(")
