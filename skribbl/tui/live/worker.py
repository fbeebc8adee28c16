"""The thread that owns the follower: it sleeps until something changes, reads it, and reports what it sees."""

import time
from collections.abc import Callable
from queue import SimpleQueue

from skribbl.session.follower import Follower, FollowerView, Waiting
from skribbl.sources.waking import Waker

POLL_SECONDS = 0.5  # for file systems that send no events
POLL_SECONDS_AT_REST = 1
SLICE_SECONDS = 0.5  # of reading, between two reports
BREATH_SECONDS = 0.02  # leaves the interpreter to the screen, and gathers a burst of lines into one frame
RESCAN_SECONDS = 3
RESCAN_SECONDS_WAITING = 1
MOST_RESCAN_SECONDS = 20
RESCAN_SHARE = 0.0005  # of one core: a search that takes longer is made less often
RESCAN_SHARE_WAITING = 0.005

Order = Callable[[Follower, float], None]


def for_at_most(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


class Watcher:
    def __init__(
        self, follower: Follower, report: Callable[[FollowerView], object], clock: Callable[[], float]
    ) -> None:
        self._follower, self._report, self._clock = follower, report, clock
        self._orders: SimpleQueue[Order] = SimpleQueue()
        self._waker = Waker()
        self._stopping = False

    def order(self, order: Order) -> None:
        """Have something done to the follower, on its own thread."""
        self._orders.put(order)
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
        follower, view, next_rescan, arrived = self._follower, None, 0.0, False
        while not self._stopping:
            ordered = not self._orders.empty()
            while not self._orders.empty():
                self._orders.get()(follower, self._clock())
            if rescan := arrived or ordered or time.monotonic() >= next_rescan:
                next_rescan = self._look_around()
            follower.read(self._clock(), for_at_most(SLICE_SECONDS), rescan=rescan)
            if rescan:
                self._waker.watch(follower.folders)
            before, view = view, follower.view
            if view != before:
                self._report(view)
                time.sleep(BREATH_SECONDS)
            if isinstance(view, Waiting):
                arrived = self._waker.wait(RESCAN_SECONDS_WAITING) or bool(follower.folders)
            else:
                pause = POLL_SECONDS if view.snapshot.status == "working" else POLL_SECONDS_AT_REST
                arrived = self._waker.wait(pause if view.snapshot.progress == 1 else 0)

    def _look_around(self) -> float:
        """Returns when to do so again."""
        began = time.thread_time()
        self._follower.look_around(self._clock())
        if isinstance(self._follower.view, Waiting):
            pause = max((time.thread_time() - began) / RESCAN_SHARE_WAITING, RESCAN_SECONDS_WAITING)
        else:
            pause = max((time.thread_time() - began) / RESCAN_SHARE, RESCAN_SECONDS)
        return time.monotonic() + min(pause, MOST_RESCAN_SECONDS)
