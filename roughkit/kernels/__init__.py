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


# A `part` is called only by kernels, so it needs no wrapper for Python, which is slow to compile. A `step` is a part
# that allocates nothing, and so need not count references to arrays. A `walker` is such a kernel.
part: Any = register_jitable(error_model="numpy", no_cfunc_wrapper=True)
step: Any = register_jitable(
    error_model="numpy", no_cfunc_wrapper=True, _nrt=False, forceinline=True
)
walker: Any = partial(kernel, _nrt=False)


@part
def xlogx(counts: Any) -> Any:
    """count · log₂ count, of which every entropy is made: for whole counts, in a kernel or on a NumPy array."""
    return counts * np.log2(np.maximum(counts, 1))


_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


def clock() -> float:
    """Seconds, not counting compilation: on a first call it would use up a time limit before any search."""
    return time.monotonic() - (_compiling.duration if _compiling.done else 0)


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
