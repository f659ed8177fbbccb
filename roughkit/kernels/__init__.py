"""Compiled loops over integer arrays. Private: they know nothing of names or pandas.

A kernel calls only kernels in its own file, because Numba's disk cache misses changes in any other. So after
editing this file, run `make clean`.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

# What a resumable search kernel returns. It pauses after SLICE steps, so that time limits and Ctrl-C are heard.
FOUND, PAUSED, EXHAUSTED = 0, 1, 2
SLICE = 4_000_000
THREADS = min(os.cpu_count() or 1, 8)
_serial = ContextVar("serial", default=False)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """A loop that Python calls. It returns at most one array: while Numba returns several, it turns a Ctrl-C into a
    SystemError."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no cache folder is writable, so compile in each process
        return numba.njit(**options)(function)


# A function that only kernels call. It needs no wrapper for Python, which is slow to compile.
helper: Any = register_jitable(error_model="numpy", no_cfunc_wrapper=True)

# A helper for inner loops. It must allocate nothing, and so need not count references to arrays.
inline_helper: Any = register_jitable(
    error_model="numpy", no_cfunc_wrapper=True, _nrt=False, forceinline=True
)

# A kernel that must allocate nothing, and so need not count references to arrays.
non_allocating_kernel: Any = partial(kernel, _nrt=False)

part = helper
step = inline_helper
walker = non_allocating_kernel


@helper
def xlogx(counts: Any) -> Any:
    """count · log₂ count, of which every entropy is made: for whole counts, in a kernel or on a NumPy array."""
    return counts * np.log2(np.maximum(counts, 1))


_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


def _seconds_without_compiling() -> float:
    """On a first call, compilation would use up a time limit before any search began."""
    if _compiling.done:
        return time.monotonic() - _compiling.duration
    return time.monotonic()


# The last is the one in use. It is no context variable, since the threads of `spread` read it too.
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


@contextmanager
def one_thread() -> Iterator[None]:
    """Within this block, large tables too are searched on one thread, as a fair timing needs. No answer changes."""
    token = _serial.set(True)
    try:
        yield
    finally:
        _serial.reset(token)


def spread(function: Callable[[Any], Any], items: Sequence[Any], threaded: bool) -> list[Any]:
    """Map over the items, on threads if asked. After an error or Ctrl-C, no further item is begun."""
    if not threaded or _serial.get():
        return [function(item) for item in items]
    results, todo = {}, enumerate(items)

    def work() -> None:
        try:
            for place, item in todo:
                results[place] = function(item)
        finally:
            list(todo)  # leaves nothing for the others

    with ThreadPoolExecutor(
        THREADS
    ) as pool:  # this thread works too: waking it for each result would cost a fifth
        helpers = [pool.submit(work) for _ in range(min(THREADS, len(items)) - 1)]
        work()
    while helpers:  # a helper kept here would form a cycle with its error, and hold the caller's arrays in memory
        helpers.pop().result()
    return [results[place] for place in range(len(items))]
