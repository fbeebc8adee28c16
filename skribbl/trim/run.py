"""Runs a command, or reads a pipe, and prints the output trimmed and redacted. The whole of it goes to a log."""

import os
import queue
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from skribbl.errors import discard_stdout
from skribbl.trim.output import TrimmedOutput

NOT_EXECUTABLE, NOT_FOUND = 126, 127
CHUNK = 65_536
QUEUED_CHUNKS = 16
CHUNKS_AFTER_EXIT = 40  # more than the queue and the pipe can hold; the rest is from a process left behind
FORWARDED = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]


def run_trimmed(argv: Sequence[str]) -> int:
    """Returns the command's exit code, or exits by the signal that ended it."""
    # Windows finds a script such as npm.cmd only by its full name.
    script = shutil.which(argv[0]) if sys.platform == "win32" else None
    try:
        child = subprocess.Popen(
            [script or argv[0], *argv[1:]], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0
        )
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        print(f"skribbl trim: {argv[0]}: {'command not found' if missing else error.strerror}", file=sys.stderr)
        return NOT_FOUND if missing else NOT_EXECUTABLE
    assert child.stdout is not None
    output = TrimmedOutput(shlex.join(argv), _print)
    received: list[int] = []

    def forward(number: int) -> None:
        # Ctrl-C reaches the child from the terminal, and many runners take a second one as "quit without a summary".
        if received or number != signal.SIGINT or not _in_foreground():
            with suppress(OSError, ValueError):
                child.send_signal(number)
        received.append(number)

    with _handling_signals(forward):
        for chunk in _chunks(child.stdout.fileno(), ended=lambda: child.poll() is not None):
            output.add(chunk)
        code = child.wait()
    _finish(output, code)
    return _exit_by_signal(-code) if code < 0 else code


def filter_trimmed() -> int:
    """Trims standard input. When interrupted, it prints what it has read so far."""
    output = TrimmedOutput("", _print)
    received: list[int] = []
    with _handling_signals(received.append):
        for chunk in _chunks(sys.stdin.fileno(), ended=lambda: bool(received)):
            output.add(chunk)
    _finish(output, None)
    return _exit_by_signal(received[0]) if received else 0


def _finish(output: TrimmedOutput, exit_code: int | None) -> None:
    output.finish(exit_code)
    if output.log_error:
        print(f"skribbl trim: not trimmed, as the log cannot be written: {output.log_error}", file=sys.stderr)


def _print(text: str) -> None:
    try:
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # the reader closed the pipe; the command still runs to its end
        discard_stdout()


def _chunks(descriptor: int, ended: Callable[[], bool]) -> Iterator[bytes]:
    """Reads to the end of the pipe, or until it is empty after the writer has `ended`.

    A server that the command started may hold the pipe open for ever. A thread reads, as Windows cannot poll a pipe.
    """
    chunks: queue.Queue[bytes] = queue.Queue(QUEUED_CHUNKS)

    def read() -> None:
        with suppress(OSError):
            while chunk := os.read(descriptor, CHUNK):
                chunks.put(chunk)
        chunks.put(b"")

    threading.Thread(target=read, daemon=True).start()
    chunks_left = CHUNKS_AFTER_EXIT
    while chunks_left:
        has_ended = ended()
        if has_ended:
            chunks_left -= 1
        try:
            chunk = chunks.get(timeout=0.5 if has_ended else 0.1)
        except queue.Empty:
            if has_ended:
                return
            continue
        if not chunk:
            return
        yield chunk


@contextmanager
def _handling_signals(handle: Callable[[int], None]) -> Iterator[None]:
    wanted = [number for number in FORWARDED if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
    previous = {number: signal.signal(number, lambda received, _: handle(received)) for number in wanted}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _in_foreground() -> bool:
    if sys.platform == "win32":
        return True  # the console sends Ctrl-C to every process that is attached to it
    for descriptor in range(3):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False


def _exit_by_signal(number: int) -> int:
    """A shell stops a loop or a script only if the program was really ended by the signal."""
    if sys.platform != "win32":
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)
    return 128 + number
