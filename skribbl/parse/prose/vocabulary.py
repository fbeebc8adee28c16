"""The word lists in words/, one file per language, as patterns.

An entry is a regular expression, matched against lower-case text. Lists for scripts that a text does not use are
neither loaded nor tried.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

SPACED = ("en", "es", "de")
UNSPACED = ("zh", "ja", "ko")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_LETTER = re.compile(r"[^\W\d_]")


class Phrase:
    """Some text, ready to be searched for the entries of a list."""

    def __init__(self, text: str) -> None:
        self.text = text.lower().replace("’", "'")
        self.east_asian = is_east_asian(text)

    def has(self, name: str) -> bool:
        return _pattern(name, self.east_asian).search(self.text) is not None

    def has_any(self, *names: str) -> bool:
        """In one search."""
        return self.has(" ".join(names))

    def find(self, name: str) -> re.Match[str] | None:
        return _pattern(name, self.east_asian).search(self.text)

    def starts(self, name: str) -> bool:
        return _pattern(name, self.east_asian).match(self.text.lstrip(" ,.!¿¡")) is not None

    def is_only(self, *names: str) -> bool:
        """Whether every word is in one of these lists. One unknown word may change the meaning of all the others."""
        return not _LETTER.search(self.without(*names).text)

    def up_to(self, found: re.Match[str]) -> "Phrase":
        """What may qualify a match: the words before it or, where the verb comes last, all of them."""
        return self if self.east_asian else Phrase(self.text[: found.end()])

    def beside(self, found: re.Match[str]) -> "Phrase":
        """A match with the next few words or, where the verb may come first, with a few characters on each side."""
        if self.east_asian:
            return Phrase(self.text[max(0, found.start() - 6) : found.end() + 4])
        return Phrase(" ".join([found[0], *self.text[found.end() :].split()[:3]]))

    def without(self, *names: str) -> "Phrase":
        text = self.text
        for name in names:
            text = _pattern(name, self.east_asian).sub(" ", text)
        return Phrase(text)


def is_east_asian(text: str) -> bool:
    """As a pattern, these ranges would take long to compile."""
    return not text.isascii() and any(
        "\u3040" <= character <= "\u30ff" or "\u3400" <= character <= "\u9fff" or "\uac00" <= character <= "\ud7af"
        for character in set(_NOT_ASCII.findall(text))
    )


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(word for entry in _entries(name, SPACED) for word in entry.split())


@cache
def _pattern(name: str, east_asian: bool) -> re.Pattern[str]:
    # Latin letters next to Chinese or Japanese ones still begin and end a word.
    letter = "[a-z0-9_]" if east_asian else r"\w"
    spaced = rf"(?<!{letter})(?=\w)(?:{'|'.join(_entries(name, SPACED))})(?!{letter})"
    return re.compile("|".join([*_entries(name, UNSPACED), spaced]) if east_asian else spaced)


def _entries(names: str, languages: tuple[str, ...]) -> list[str]:
    return [entry for language in languages for name in names.split() for entry in _lists(language).get(name, ())]


@cache
def _lists(language: str) -> dict[str, list[str]]:
    return tomllib.loads((Path(__file__).parent / "words" / f"{language}.toml").read_text("utf-8"))
