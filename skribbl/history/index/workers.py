"""Reading many sessions at once, in other processes.

These are plain child processes on pipes. `multiprocessing` would either fork, which is unsafe beside threads, or
spawn, which fails once Textual has replaced stderr. A child ends by itself when its pipe closes, however its parent
died, and a child that crashes loses one transcript only.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice

from skribbl.history.index.entries import Entry, Task

MAX_WORKERS = 8
POLL_SECONDS = 0.05
READY = b"skribbl\n"

Result = tuple[Entry, bytes]


def run_in_parallel(tasks: Iterator[Task], stop: Callable[[], bool]) -> Generator[Result]:
    """The result of each task as it ends. Tasks are taken only as they are needed."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    size, crew = min(cores, MAX_WORKERS), _Crew()
    threads = ThreadPoolExecutor(size)
    running: set[Future[Result]] = set()
    try:
        while not stop():
            running |= {threads.submit(crew.run, task) for task in islice(tasks, 2 * size - len(running))}
            if not running:
                return
            done, running = wait(running, POLL_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        crew.dismiss()
        threads.shutdown()
        crew.bury()


class _Crew:
    """One child process for each thread that asks."""

    def __init__(self) -> None:
        self._children: list[subprocess.Popen[bytes]] = []
        self._own = threading.local()
        self._lock = threading.Lock()
        self._dismissed = False

    def run(self, task: Task) -> Result:
        child = self._own.child = getattr(self._own, "child", None) or self._start()
        if not (child and child.stdin and child.stdout):
            return task.failed(InterruptedError()) if self._dismissed else task.run()
        try:
            pickle.dump(task, child.stdin)
            child.stdin.flush()
            result: Result = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._own.child = None
            return task.failed(ChildProcessError("the process that read it ended suddenly"))
        return result

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
        for child in self._children:
            child.kill()

    def bury(self) -> None:
        for child in self._children:
            with suppress(OSError), child:  # closes its pipes, and waits
                pass

    def _start(self) -> subprocess.Popen[bytes] | None:
        """None where no process can be started. -P keeps the files of the user's folder from being imported."""
        with self._lock:
            if self._dismissed:
                return None
            try:
                child = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                )
            except OSError:
                return None
            self._children.append(child)
        return child if child.stdout and child.stdout.readline() == READY else None


def _serve() -> None:
    tasks, results = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    gc.set_threshold(100_000)  # folding makes no cycles to speak of, and looking for them is slow
    results.write(READY)
    with suppress(EOFError):
        while True:
            results.flush()
            pickle.dump(pickle.load(tasks).run(), results)


if __name__ == "__main__":
    _serve()
