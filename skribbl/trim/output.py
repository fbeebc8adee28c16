"""Collects a command's output in bounded memory, logs all of it, and prints the part that matters."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from skribbl.parse.prose.own_lines import KEPT_OUT
from skribbl.redact import redact
from skribbl.secrets.known import KnownSecrets
from skribbl.storage import cache_dir, make_private_dir
from skribbl.text import clean, count
from skribbl.trim.select import CEILING, SHORT, has_failures, trim

PIECE = 2_000_000  # bytes of a huge output that are trimmed at a time
EARLY_FAILURES = CEILING // 2  # characters printed from before the last piece
CLIENT_LIMIT = 30_000  # characters of one output that an agent would be shown without trimming
CHARACTERS_PER_TOKEN = 4
KEPT_LOGS, KEPT_BYTES, KEPT_SECONDS = 50, 500_000_000, 7 * 86_400


class TrimmedOutput:
    """Nothing is left out unless the log has it: when the log cannot be written, the output is printed whole."""

    def __init__(self, command: str, write: Callable[[str], object], client_limit: int = CLIENT_LIMIT) -> None:
        self._command, self._write, self._client_limit = command, write, client_limit
        self._unprinted = bytearray()
        self._log = _FullLog()
        self._skipped_lines = 0
        self._printed_early = 0  # characters
        self._secrets = KnownSecrets()
        self._secrets.redact(command)  # the output may repeat a password that the command was given

    @property
    def log_error(self) -> OSError | None:
        return self._log.error

    def add(self, chunk: bytes) -> None:
        self._unprinted += chunk
        if self._log.started:
            self._log.write(chunk)
        elif len(self._unprinted) > SHORT:
            self._log.write(bytes(self._unprinted))
        while len(self._unprinted) >= 2 * PIECE:  # what remains is always a full piece, so the ending is seen whole
            self._print_early(self._take_piece())

    def finish(self, exit_code: int | None) -> None:
        self._log.close()
        self._mark_skipped()
        text = _decode_and_redact(self._unprinted, self._secrets)
        shown = text if self._log.error else trim(text, self._command, exit_code, CEILING - self._printed_early)
        kept_out = min(len(text), self._client_limit) - len(shown) - self._printed_early
        if kept_out >= CHARACTERS_PER_TOKEN:
            shown = shown.removesuffix("\n") + f"\n{KEPT_OUT.format(kept_out // CHARACTERS_PER_TOKEN)}\n"
        if self._log.path:
            label = "start of the log" if self._log.error else "full log"
            shown = shown.removesuffix("\n") + f"\n[{label}: {self._log.path}]\n"
        self._write(shown)

    def _take_piece(self) -> bytearray:
        end = self._unprinted.rfind(b"\n", 0, PIECE) + 1 or PIECE
        piece = self._unprinted[:end]
        del self._unprinted[:end]
        return piece

    def _print_early(self, piece: bytearray) -> None:
        room = EARLY_FAILURES - self._printed_early
        if not self._log.error and not (room > SHORT and has_failures(piece.decode(errors="replace"))):
            self._skipped_lines += piece.count(b"\n") or 1
            return
        text = _decode_and_redact(piece, self._secrets)
        shown = text if self._log.error else trim(text, ceiling=room)
        self._printed_early += len(shown)
        self._mark_skipped()
        self._write(shown)

    def _mark_skipped(self) -> None:
        if self._skipped_lines:
            self._write(f"[… {count(self._skipped_lines, 'line')}]\n")
            self._skipped_lines = 0


class _FullLog:
    """A file that only its owner can read, as it is not redacted. It is created by the first write."""

    def __init__(self) -> None:
        self.path: Path | None = None
        self.error: OSError | None = None
        self._descriptor: int | None = None

    @property
    def started(self) -> bool:
        return bool(self.path or self.error)

    def write(self, data: bytes) -> None:
        if self.error:
            return
        try:
            if self._descriptor is None:
                folder = make_private_dir(cache_dir() / "logs")
                _prune(folder)
                self._descriptor, name = tempfile.mkstemp(".log", time.strftime("%m%d-%H%M%S-"), folder)
                self.path = Path(name)
            while data:
                data = data[os.write(self._descriptor, data) :]
        except OSError as error:
            self.error = error

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)


def _prune(folder: Path) -> None:
    """Makes room for one more log. Another run may be pruning too, so any file may vanish."""
    logs = []
    for path in folder.glob("*.log"):
        with suppress(OSError):
            status = path.stat()
            logs.append((status.st_mtime, status.st_size, path))
    total = 0
    for rank, (changed, size, path) in enumerate(sorted(logs, reverse=True), 1):
        if rank >= KEPT_LOGS or total > KEPT_BYTES or time.time() - changed > KEPT_SECONDS:
            with suppress(OSError):
                path.unlink()
        total += size


def _decode_and_redact(data: bytearray, secrets: KnownSecrets) -> str:
    """Redacted before anything is cut, so that no secret is left in halves that nothing recognises."""
    text = data.decode(errors="surrogateescape")
    plain = clean(text)
    redacted = redact(plain, secrets)
    return text if len(data) <= SHORT and redacted == plain else redacted
