"""The clock of time limits."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event

# Numba holds this lock while it compiles. The listener adds up for how long.
_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


def _seconds_without_compiling() -> float:
    """A clock that stands still while Numba compiles, which would use up a first time limit."""
    if _compiling.done:
        return time.monotonic() - _compiling.duration
    return time.monotonic()


# The last is the one in use. It is no context variable, since other threads must read it too.
_clocks: list[Callable[[], float]] = [_seconds_without_compiling]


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
