"""The secrets that were recognised in a session, so that they are masked wherever else they stand."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from skribbl.secrets.scan import MASK_START, Span, as_ascii, find_secrets, merged
from skribbl.secrets.values import is_distinctive, is_random
from skribbl.text import digest
from skribbl.word_search import WordSearch, word_search

T = TypeVar("T")

PREFIX_LENGTH = 3
MAX_KNOWN = 1000  # further secrets are masked only where a rule finds them
MAX_LENGTH = 500
MAX_PASSES = 8  # masking one secret can uncover another that was joined to it


class Fingerprint(Struct, frozen=True):
    """Enough to find a value again without holding it, since this is saved in checkpoints."""

    prefix: bytes
    length: int
    digest: int


class KnownSecrets:
    def __init__(self, fingerprints: Iterable[Fingerprint] = ()) -> None:
        self.fingerprints: list[Fingerprint] = []
        self._digests: dict[bytes, dict[int, set[int]]] = {}  # by prefix and length
        self._search: WordSearch | None = None
        for fingerprint in fingerprints:
            self._add(fingerprint)

    def redact(self, text: str, public: str = "") -> str:
        """Masks the text's own secrets and the known ones, and remembers the new ones that are not part of `public`."""
        for _ in range(MAX_PASSES):
            spans = self._learn_and_find(text, public)
            if not spans:
                break
            text = _with_masks(text, spans)
        return text

    def stand_in(self, data: object) -> bool:
        """Whether any known secret is in this plain data."""
        if not self.fingerprints:
            return False
        encoded = msgspec.msgpack.encode(data, enc_hook=str).decode(errors="replace")
        return any(self._find(encoded, whole_words=False))

    def masked(self, data: T) -> T:
        """Plain data with the known secrets masked in all its strings: a copy, if it holds any."""
        if not self.stand_in(data):
            return data
        copy: T = map_texts(data, lambda text: _with_masks(text, self._find(text)))
        return copy

    def _learn_and_find(self, text: str, public: str) -> list[Span]:
        spans = find_secrets(text)
        for start, end in spans:
            value = text[start:end]
            fits = len(value) <= MAX_LENGTH and len(self.fingerprints) < MAX_KNOWN
            if fits and is_distinctive(value) and value not in public and MASK_START not in value:
                self._add(Fingerprint(as_ascii(value[:PREFIX_LENGTH]), len(value), digest(value)))
        if self.fingerprints:
            spans += self._find(text)
        return spans

    def _add(self, fingerprint: Fingerprint) -> None:
        digests = self._digests.setdefault(fingerprint.prefix, {}).setdefault(fingerprint.length, set())
        if fingerprint.digest not in digests:
            digests.add(fingerprint.digest)
            self.fingerprints.append(fingerprint)
            self._search = None

    def _find(self, text: str, *, whole_words: bool = True) -> Iterator[Span]:
        if self._search is None:
            self._search = word_search(list(self._digests))
        data = as_ascii(text)
        for _, start, prefix_end in self._search(data):
            for length, digests in self._digests[data[start:prefix_end]].items():
                span = Span(start, start + length)
                if digest(text[start : span.end]) in digests and not (whole_words and _is_by_chance(text, span)):
                    yield span


def map_texts(data: Any, change: Callable[[str], str]) -> Any:
    """A copy of plain data, with each of its strings changed."""
    if isinstance(data, str):
        return change(data)
    if isinstance(data, Struct):
        fields = msgspec.structs.asdict(data)
        return msgspec.structs.replace(data, **{name: map_texts(value, change) for name, value in fields.items()})
    if isinstance(data, dict):
        return {map_texts(key, change): map_texts(value, change) for key, value in data.items()}
    if isinstance(data, tuple) and hasattr(data, "_fields"):  # a named tuple
        return type(data)(*(map_texts(item, change) for item in data))
    if isinstance(data, list | tuple | set | frozenset):
        return type(data)(map_texts(item, change) for item in data)
    return data


def _is_by_chance(text: str, span: Span) -> bool:
    """Whether a short value such as `abc123` is only a part of a longer word, such as a hash."""
    value = text[span.start : span.end]
    in_word = text[span.start - 1 : span.start].isalnum() or text[span.end : span.end + 1].isalnum()
    return in_word and len(value) < 10 and not is_random(value)


def _with_masks(text: str, spans: Iterable[Span]) -> str:
    """A mask has a number from its value, so that commands or errors with different secrets still differ."""
    pieces, position = [], 0
    for start, end in merged(spans):
        pieces += [text[position:start], f"{MASK_START}_{digest(text[start:end]) % 10_000:04}]"]
        position = end
    return "".join(pieces) + text[position:]
