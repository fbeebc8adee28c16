"""Failures that people can act on. Each is one line that names the cause."""

INTERRUPTED = 130  # the exit code after Ctrl-C


class SkribblError(Exception):
    """Something could not be done. The command line prints the message and exits 1."""


class EmptyTranscriptError(SkribblError):
    """The file has no conversation yet. The pane waits for one."""


def trouble_with(place: object, error: BaseException) -> str:
    """One line that names the file and the cause."""
    return str(error) if isinstance(error, SkribblError) else f"{place}: {reason(error)}"


def reason(error: BaseException) -> str:
    """The cause alone, without the errno and the path that OSError adds."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
