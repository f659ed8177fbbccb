"""Running kernels on several threads. They release Python's lock, so they truly run at once."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

THREADS = min(os.cpu_count() or 1, 8)
_one_thread_only = ContextVar("one_thread_only", default=False)

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def one_thread() -> Iterator[None]:
    """Within this block, large tables too are searched on one thread, as a fair timing needs.

    No answer changes.
    """
    token = _one_thread_only.set(True)
    try:
        yield
    finally:
        _one_thread_only.reset(token)


def spread(
    function: Callable[[Item], Result], items: Sequence[Item], threaded: bool
) -> list[Result]:
    """The function's result for each item, in order, computed on several threads if `threaded`.

    After an error or Ctrl-C, no further item is begun.
    """
    if not threaded or _one_thread_only.get():
        return [function(item) for item in items]
    results = {}
    waiting = enumerate(items)  # one iterator, from which every thread takes its next item

    def work() -> None:
        try:
            for place, item in waiting:
                results[place] = function(item)
        finally:
            list(waiting)  # leaves nothing for the other threads

    with ThreadPoolExecutor(THREADS) as pool:
        others = [pool.submit(work) for _ in range(min(THREADS, len(items)) - 1)]
        work()  # this thread works too: waking it for each result would cost a fifth more time
    # `result` raises a thread's error. A future that we still held would form a cycle with that
    # error, and keep the caller's arrays in memory. So each is popped.
    while others:
        others.pop().result()
    return [results[place] for place in range(len(items))]
