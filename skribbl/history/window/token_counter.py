"""The short-lived process that holds tiktoken: a JSON list of texts on stdin, their token counts on stdout.

The encoding is built from the file that is named, because `tiktoken.get_encoding` downloads whatever it misses.
"""

import json
import sys
from base64 import b64decode
from pathlib import Path

import tiktoken

SLICE = 8192  # characters; a very long run of one character makes tiktoken panic

# How o200k_base splits text before it merges bytes.
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PIECES = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def main() -> None:
    rows = map(bytes.split, Path(sys.argv[1]).read_bytes().splitlines())
    ranks = {b64decode(token): int(rank) for token, rank in rows}
    encode = tiktoken.Encoding("o200k_base", pat_str=PIECES, mergeable_ranks=ranks, special_tokens={}).encode_ordinary
    texts = json.load(sys.stdin.buffer)
    counts = [sum(len(encode(text[start : start + SLICE])) for start in range(0, len(text), SLICE)) for text in texts]
    json.dump(counts, sys.stdout)


if __name__ == "__main__":
    main()
