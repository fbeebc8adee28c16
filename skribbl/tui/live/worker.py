"""The thread that owns the follower: it sleeps until something changes, reads it, and reports the new view."""

import time
from collections.abc import Callable
from queue import SimpleQueue

from skribbl.session.backoff import Backoff
from skribbl.session.follower import Follower, FollowerView, Waiting, deadline
from skribbl.sources.waking import Waker

POLL_SECONDS = 0.5  # for file systems that send no events
POLL_SECONDS_IDLE = 1
SLICE_SECONDS = 0.5  # of reading, between two reports
PAUSE_SECONDS = 0.02  # after a report: lets the screen draw, and gathers a burst of lines into one frame
SEARCH_BACKOFF = Backoff(share=0.0005, min_seconds=3, max_seconds=20)
WAITING_BACKOFF = Backoff(share=0.005, min_seconds=1, max_seconds=20)  # while there is no session to show

Task = Callable[[Follower, float], None]


class FollowerThread:
    def __init__(
        self, follower: Follower, report: Callable[[FollowerView], object], clock: Callable[[], float]
    ) -> None:
        self._follower, self._report, self._clock = follower, report, clock
        self._tasks: SimpleQueue[Task] = SimpleQueue()
        self._waker = Waker()
        self._stopping = False

    def submit(self, task: Task) -> None:
        """Run the task on the follower's thread."""
        self._tasks.put(task)
        self._waker.wake()

    def stop(self) -> None:
        self._stopping = True
        self._waker.wake()

    def run(self) -> None:
        try:
            self._loop()
            self._follower.close()
        finally:
            self._waker.close()

    def _loop(self) -> None:
        follower, view, next_rescan, new_file = self._follower, None, 0.0, False
        while not self._stopping:
            had_tasks = not self._tasks.empty()
            while not self._tasks.empty():
                self._tasks.get()(follower, self._clock())
            rescan = new_file or had_tasks or time.monotonic() >= next_rescan
            if rescan:
                next_rescan = self._check_sessions()
            follower.read(self._clock(), deadline(SLICE_SECONDS), rescan=rescan)
            if rescan:
                self._waker.watch(follower.folders)
            before, view = view, follower.view
            if view != before:
                self._report(view)
                time.sleep(PAUSE_SECONDS)
            if isinstance(view, Waiting):
                new_file = self._waker.wait(WAITING_BACKOFF.min_seconds) or bool(follower.folders)
            else:
                pause = POLL_SECONDS if view.snapshot.status.state == "working" else POLL_SECONDS_IDLE
                new_file = self._waker.wait(pause if view.snapshot.progress == 1 else 0)

    def _check_sessions(self) -> float:
        """Returns when to do so again."""
        began = time.thread_time()
        self._follower.check_sessions(self._clock())
        backoff = WAITING_BACKOFF if isinstance(self._follower.view, Waiting) else SEARCH_BACKOFF
        return time.monotonic() + backoff.pause_after(time.thread_time() - began)
