"""A table with an entry for every row or reply of a session, that still loads and saves in a millisecond."""

from hashlib import blake2b

from msgspec import Struct

KEY_SIZE = 8


class PackedTable(Struct):
    """Values, all of one size, by name. As a dict, 70,000 entries would take half of a hook's time to decode."""

    buckets: dict[int, bytes] = {}  # by a key's first byte: key, value, key, value and so on

    def swap(self, name: str, value: bytes = b"") -> bytes | None:
        """Store a value, and give back the one that it replaces."""
        key = blake2b(name.encode("utf-8", "replace"), digest_size=KEY_SIZE).digest()
        bucket = self.buckets.get(key[0], b"")
        if (found := bucket.find(key)) < 0:
            self.buckets[key[0]] = bucket + key + value
            return None
        start, end = found + KEY_SIZE, found + KEY_SIZE + len(value)
        self.buckets[key[0]] = bucket[:start] + value + bucket[end:]
        return bucket[start:end]
