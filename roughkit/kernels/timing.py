"""The clock of time limits."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event


class _ClockWithoutCompiling(event.Listener):
    """A clock that stands still while Numba compiles, which would use up a first time limit.

    It does so for every thread, also for one that reads it while another compiles.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._compilers = 0  # how many calls hold the compiler's lock, or wait for it
        self._stopped_at = 0.0
        self._seconds_stopped = 0.0

    def on_start(self, _event: event.Event) -> None:
        with self._lock:
            self._stopped_at = self.read()
            self._compilers += 1

    def on_end(self, _event: event.Event) -> None:
        with self._lock:
            self._compilers -= 1
            self._seconds_stopped = time.monotonic() - self._stopped_at

    def read(self) -> float:
        with self._lock:
            if self._compilers:
                return self._stopped_at
            return time.monotonic() - self._seconds_stopped


_without_compiling = _ClockWithoutCompiling()
event.register("numba:compiler_lock", _without_compiling)

# The last is the one in use. It is no context variable, since other threads must read it too.
_clocks: list[Callable[[], float]] = [_without_compiling.read]


def clock() -> float:
    """The time in seconds, by which every deadline is set and checked."""
    return _clocks[-1]()


@contextmanager
def use_clock(read: Callable[[], float]) -> Iterator[None]:
    """Within this block `clock()` gives `read()`, so that a test decides when time runs out."""
    _clocks.append(read)
    try:
        yield
    finally:
        _clocks.pop()
