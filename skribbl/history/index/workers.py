"""Reading many sessions at once. Each worker is a pool of one process, so that a crash loses one transcript only."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent import futures
from contextlib import redirect_stderr

from skribbl.history.index.entries import Result, Task

MAX_WORKERS = 8
POLL_SECONDS = 0.05


def run_in_parallel(tasks: Iterator[Task], stop: Callable[[], bool]) -> Generator[Result]:
    """The result of each task as it ends. Tasks are taken only as they are needed."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    idle = _start_workers(min(cores or 1, MAX_WORKERS))
    running: dict[futures.Future[Result], tuple[futures.Executor, Task]] = {}
    try:
        while not stop():
            while idle and (task := next(tasks, None)):
                worker = idle.pop()
                running[worker.submit(task.run)] = worker, task
            if not running:
                return
            for future in futures.wait(running, POLL_SECONDS, futures.FIRST_COMPLETED).done:
                worker, task = running.pop(future)
                if future.exception():
                    idle += _start_workers(1)
                    yield task.failed(ChildProcessError("the process that read it ended suddenly"))
                else:
                    idle.append(worker)
                    yield future.result()
    finally:
        for worker in idle + [worker for worker, _ in running.values()]:
            worker.shutdown()


def _start_workers(count: int) -> list[futures.Executor]:
    """Processes are spawned, since forking is unsafe beside threads. Where none can start, one thread does the work."""
    was_set = "PYTHONSAFEPATH" in os.environ
    os.environ["PYTHONSAFEPATH"] = "1"  # or a new process would import modules from the user's project
    try:
        with redirect_stderr(sys.__stderr__):  # multiprocessing needs a real file, and Textual replaces it
            spawn = multiprocessing.get_context("spawn")
            workers: list[futures.Executor] = [futures.ProcessPoolExecutor(1, spawn, _prepare) for _ in range(count)]
        for started in [worker.submit(os.getpid) for worker in workers]:
            started.result()
    except (OSError, NotImplementedError, futures.BrokenExecutor):
        return [futures.ThreadPoolExecutor(1)]
    finally:
        if not was_set:
            del os.environ["PYTHONSAFEPATH"]
    return workers


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    gc.set_threshold(100_000)  # reading makes few reference cycles, and looking for them is slow
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's process would wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)
