import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skribbl.text import clean, clip, money, short_duration, short_tokens

ESCAPES = ["\x1b", "[", "]", "\x07", "\\", "\r", "\n", "\x9b", "\u202e", "\ud800", "m"]


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("\x1b]52;c;aGk=\x07copied", "copied"),
        ("\x1b]8;;https://example.invalid\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("10%\r50%\rdone\r\nnext", "done\nnext"),
        ("a\u202eb\0\tc", "ab\tc"),
        ("[/path] [b 日本語 👩‍💻", "[/path] [b 日本語 👩‍💻"),
    ],
)
def test_clean(text, cleaned):
    assert clean(text) == cleaned


@given(st.lists(st.sampled_from(ESCAPES) | st.characters()).map("".join))
def test_nothing_clean_can_steer_a_terminal(text):
    assert {sign for sign in clean(text) if unicodedata.category(sign) in ("Cc", "Cs")} <= {"\n", "\t"}


def test_clip_cuts_between_words_and_says_that_it_did():
    assert clip("one\n two  three four", 15) == "one two three…"
    assert clip("x" * 50, 10) == "x" * 9 + "…"
    assert clip("one" + " " * 500 + "two", 10) == "one two"


def test_short_figures():
    assert [short_tokens(n) for n in (950, 9500, 9960, 999_600, 1_250_001)] == ["950", "9.5k", "10k", "1M", "1.3M"]
    assert [short_duration(s) for s in (-90, 40, 1500, 6720, 273_600)] == ["0s", "40s", "25m", "1h 52m", "3d 4h"]
    assert [money(dollars) for dollars in (None, 0, 0.001, 1234.5)] == ["unpriced", "$0.00", "<$0.01", "$1,234.50"]
