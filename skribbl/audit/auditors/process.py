"""Running a program so that neither it nor its children outlive the call."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, NamedTuple

from skribbl.audit.auditors.base import MAX_REPLY_BYTES, POLL_SECONDS, Deadline, NotSentError
from skribbl.errors import SkribblError, reason

# It waits on a pipe that closes when skribbl ends, so it also acts if the terminal is closed or skribbl is killed.
WATCHDOG = 'read -r line; kill -s KILL -- "-$1"'


class Finished(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def complaint(self) -> str:
        """The last thing that it said on stderr, and its exit code."""
        last_line = self.stderr.strip().rpartition("\n")[2]
        return f"{last_line} (exit code {self.code})".lstrip()


def find_program(name: str) -> str:
    """Its absolute path, since it runs in another folder."""
    path = shutil.which(os.path.expanduser(name))  # noqa: PTH111 - pathlib would drop a leading ./
    if not path:
        raise NotSentError(f"{name}: no such program on PATH; install it, or set audit.via to another way to ask")
    return str(Path(path).absolute())


def run_program(
    command: Sequence[str], deadline: Deadline, stdin: str = "", variables: Mapping[str, str] | None = None
) -> Finished:
    """In an empty folder. The streams are files, since a pipe would stay open as long as any child holds it."""
    with (
        TemporaryDirectory(prefix="skribbl-audit-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as given,
        TemporaryFile() as stdout,
        TemporaryFile() as stderr,
    ):
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)
        environment = {**os.environ, "PWD": folder, **(variables or {})}
        try:
            process = Popen(
                command, stdin=given, stdout=stdout, stderr=stderr, cwd=folder, env=environment, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise NotSentError(f"{command[0]}: {reason(error)}") from None
        with _ending_group(process):
            while process.poll() is None:
                deadline.check()
                if any(os.fstat(file.fileno()).st_size > MAX_REPLY_BYTES for file in (stdout, stderr)):
                    raise SkribblError(f"{command[0]}: printed far more than an answer")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
        return Finished(process.returncode, _text(stdout), _text(stderr))


@contextmanager
def _ending_group(process: Popen[bytes]) -> Iterator[None]:
    watchdog = None
    try:
        if sys.platform != "win32":
            command = ["/bin/sh", "-c", WATCHDOG, "skribbl-audit", str(process.pid)]
            watchdog = Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
        yield
    finally:
        _kill_group(process.pid)
        process.wait()
        if watchdog:
            watchdog.kill()
            watchdog.communicate()


def _kill_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(leader)], stdout=DEVNULL, stderr=DEVNULL)
    else:
        with suppress(ProcessLookupError, PermissionError):  # it has ended; macOS says so with the second
            os.killpg(leader, signal.SIGKILL)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_REPLY_BYTES).decode("utf-8", "replace")
