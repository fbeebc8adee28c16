"""Estimating tokens: with tiktoken if its vocabulary is already on disk, else by length.

Nothing here touches the network but `fetch_vocabulary`, which runs only when a person asks for it.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from skribbl.agents.base import expanded
from skribbl.config import Config
from skribbl.errors import SkribblError, naming_errors, reason
from skribbl.state.context import CHARS_PER_TOKEN
from skribbl.storage import cache_dir, make_private_dir, write_atomic

VOCABULARY_URL = "https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"
VOCABULARY_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
MAX_VOCABULARY = 8 << 20  # the real one has 3.6 MB
FETCH_SECONDS = 60
COUNT_SECONDS = 120

Method = Literal["tiktoken", "length"]


class Counts(NamedTuple):
    tokens: list[int]
    method: Method
    trouble: str = ""  # why a vocabulary that is there could not be used


def count_tokens(texts: Sequence[str], config: Config) -> Counts:
    """An estimate for each text. It never fails: without tiktoken, length is used."""
    trouble = vocabulary_trouble(config)
    vocabulary = vocabulary_path(config)
    if vocabulary:
        try:
            return Counts(_count_in_subprocess(texts, vocabulary), "tiktoken", trouble)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            stderr = error.stderr if isinstance(error, subprocess.CalledProcessError) else b""
            last_line = stderr.decode(errors="replace").strip().rpartition("\n")[2]
            trouble = f"tiktoken failed: {last_line or reason(error)}"
    return Counts([round(len(text) / CHARS_PER_TOKEN) for text in texts], "length", trouble)


def vocabulary_path(config: Config) -> Path | None:
    """An intact copy of o200k_base: the configured one, ours, or tiktoken's."""
    return next((path for path in _candidates(config) if not _fault(path)), None)


def vocabulary_trouble(config: Config) -> str:
    """What is wrong with the copy that the config names, if anything."""
    name = config.context.tokenizer
    fault = _fault(expanded(name)) if name else ""
    return f"context.tokenizer: {name}: {fault}" if fault else ""


def fetch_vocabulary(url: str = VOCABULARY_URL, timeout: float = FETCH_SECONDS) -> Path:
    """Download the vocabulary into skribbl's cache. Only a copy with the right SHA-256 is kept."""
    from http.client import HTTPException
    from urllib.request import urlopen

    data, deadline = bytearray(), time.monotonic() + timeout
    try:
        with urlopen(url, timeout=timeout) as response:
            while len(data) <= MAX_VOCABULARY and (piece := response.read1(1 << 16)):
                data += piece
                if time.monotonic() > deadline:  # the socket's own timeout does not end a slow download
                    raise TimeoutError("timed out")
    except (OSError, ValueError, HTTPException) as error:
        cause = getattr(error, "reason", None)
        raise SkribblError(f"{url}: {reason(cause if isinstance(cause, OSError) else error)}") from None
    if not _is_vocabulary(bytes(data)):
        raise SkribblError(f"{url}: what came is not the o200k_base vocabulary (wrong SHA-256); nothing was saved")
    path = _own_copy()
    with naming_errors(path):
        make_private_dir(path.parent)
        write_atomic(path, bytes(data))
    return path


def _count_in_subprocess(texts: Sequence[str], vocabulary: Path) -> list[int]:
    """A loaded vocabulary takes 80 MB, which a pane that stays open all day should not carry."""
    # -P keeps the watched project's own modules off the path.
    command = [sys.executable, "-P", "-m", "skribbl.history.window.token_counter", str(vocabulary)]
    given = msgspec.json.encode(texts)
    done = subprocess.run(command, input=given, capture_output=True, timeout=COUNT_SECONDS, check=True)
    return msgspec.json.decode(done.stdout, type=list[int])


def _candidates(config: Config) -> Iterator[Path]:
    if config.context.tokenizer:
        yield expanded(config.context.tokenizer)
    yield _own_copy()
    default = str(Path(tempfile.gettempdir(), "data-gym-cache"))
    if folder := os.environ.get("TIKTOKEN_CACHE_DIR", os.environ.get("DATA_GYM_CACHE_DIR", default)):
        yield Path(folder, hashlib.sha1(VOCABULARY_URL.encode(), usedforsecurity=False).hexdigest())


def _own_copy() -> Path:
    return cache_dir() / "o200k_base.tiktoken"


def _fault(path: Path) -> str:
    try:
        if not path.is_file():
            return "no such file"
        with path.open("rb") as file:
            return "" if _is_vocabulary(file.read(MAX_VOCABULARY)) else "not the o200k_base vocabulary"
    except OSError as error:
        return reason(error)


def _is_vocabulary(data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == VOCABULARY_SHA256
