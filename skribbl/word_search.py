"""Finding many words in one pass."""

from collections.abc import Callable
from functools import partial

Match = tuple[int, int, int]  # the word's index, and where it starts and ends
WordSearch = Callable[[bytes], list[Match]]


def word_search(words: list[bytes]) -> WordSearch:
    """Its matches may overlap, and come in the order of their ends."""
    try:
        from ahocorasick_rs import BytesAhoCorasick, Implementation
    except ImportError:  # it has no wheel for Windows on ARM
        return partial(find_one_by_one, words)
    return partial(BytesAhoCorasick(words, implementation=Implementation.DFA).find_matches_as_indexes, overlapping=True)


def find_one_by_one(words: list[bytes], data: bytes) -> list[Match]:
    matches = []
    for index, word in enumerate(words):
        start = data.find(word)
        while start >= 0:
            matches.append((index, start, start + len(word)))
            start = data.find(word, start + 1)
    return sorted(matches, key=lambda match: (match[2], match[1]))
