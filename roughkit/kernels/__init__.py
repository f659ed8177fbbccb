"""Compiled loops over integer arrays. Private: they know nothing of names or pandas.

A kernel calls only kernels in its own file, because Numba's disk cache misses changes in any other.
"""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numba

# What a resumable search kernel returns. It pauses after SLICE steps, so that time limits and Ctrl-C are heard.
FOUND, PAUSED, EXHAUSTED = 0, 1, 2
SLICE = 4_000_000
THREADS = min(os.cpu_count() or 1, 8)


def kernel(function: Callable[..., Any]) -> Any:
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # no cache folder is writable, so compile in each process
        return numba.njit(nogil=True, error_model="numpy")(function)


def spread(function: Callable[[Any], Any], items: Sequence[Any], threaded: bool) -> list[Any]:
    """Map over the items, on threads if asked. They are daemons, so Ctrl-C need not wait for a running kernel."""
    if not threaded:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    errors: list[Exception] = []
    todo = list(range(len(items)))

    def work() -> None:
        while True:
            try:
                place = todo.pop()
            except IndexError:
                return
            try:
                results[place] = function(items[place])
            except Exception as error:
                errors.append(error)

    threads = [threading.Thread(target=work, daemon=True) for _ in range(min(THREADS, len(items)))]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        todo.clear()
    if errors:
        raise errors[0]
    return results
