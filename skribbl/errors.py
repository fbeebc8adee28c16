"""Failures that people can act on. Each is one line that names the cause."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the exit code after Ctrl-C


class SkribblError(Exception):
    """Something could not be done. The command line prints the message and exits 1."""


class EmptyTranscriptError(SkribblError):
    """The file has no conversation yet. The pane waits for one."""


class PostponedError(SkribblError):
    """An audit may not run now, and nothing was sent. The pane's live mode tries again after the next turn."""


@contextmanager
def naming_errors(place: object, consequence: str = "") -> Iterator[None]:
    """Turn an OSError into a SkribblError that names the place and the cause."""
    try:
        yield
    except OSError as error:
        raise SkribblError(f"{place}: {reason(error)}{consequence}") from None


def trouble_with(place: object, error: BaseException) -> str:
    """One line that names the file and the cause."""
    return str(error) if isinstance(error, SkribblError) else f"{place}: {reason(error)}"


def reason(error: BaseException) -> str:
    """The cause alone, without the errno and the path that OSError adds."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def discard_stdout() -> None:
    """After a failed write. Python would try the buffer once more as it exits, and print a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
