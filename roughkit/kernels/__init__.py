"""Compiled loops over arrays. Private: they know nothing of names or pandas.

Numba's disk cache notices an edit only to a kernel's own file. So a kernel calls only functions of
its own file, and `xlogx` below. After editing this file or `compiling.py`, run `make clean`.
"""

import numpy as np

from .compiling import helper, inline_helper, kernel, non_allocating_kernel
from .notice import QUIET
from .threads import THREADS, one_thread, spread
from .timing import clock, use_clock

__all__ = [
    "EXHAUSTED",
    "FOUND",
    "PAUSED",
    "QUIET",
    "SLICE",
    "THREADS",
    "clock",
    "helper",
    "inline_helper",
    "kernel",
    "non_allocating_kernel",
    "one_thread",
    "spread",
    "use_clock",
    "xlogx",
]

# Compiled code hears neither a time limit nor Ctrl-C. So a search kernel returns to Python after
# SLICE steps of work, and is called again to go on. It says why it has returned:
SLICE = 4_000_000
FOUND = 0  # it has a set to propose
PAUSED = 1  # its slice is used up
EXHAUSTED = 2  # no set is left to try


@helper
def xlogx(counts: int | np.ndarray) -> np.ndarray:
    """count · log₂ count, and 0 for a count of 0. Every entropy is made of these.

    It takes one whole count in a kernel, or an array of them in Python.
    """
    return counts * np.log2(np.maximum(counts, 1))
