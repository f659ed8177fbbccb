"""The two steps of drawing a bireduct, each one pass over the rows with a hash table.

A *partition* has a number for each row, shared by the rows of one block. Both kernels look at the
blocks of two partitions together, so a row's *key* is its pair of numbers. `slots` is scratch
space, whose length is a power of two and at least twice the number of rows.
"""

import numpy as np

from . import inline_helper, kernel, non_allocating_kernel
from .arrays import Codes, Rows

EMPTY = -1
MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, which spreads near keys apart


@inline_helper
def _first_with_key(row: int, first: Codes, second: Codes, slots: Codes, mask: int) -> int:
    """The earliest row entered with this row's key. If there is none, this row is entered."""
    key = np.uint64(first[row]) << np.uint64(32) | np.uint64(second[row])
    slot = np.int64((key * MIXER) >> np.uint64(33)) & mask
    while slots[slot] != EMPTY:
        other = slots[slot]
        if first[other] == first[row] and second[other] == second[row]:
            return other
        slot = (slot + 1) & mask
    slots[slot] = row
    return row


@kernel
def refine(first: Codes, second: Codes, slots: Codes) -> Codes:
    """The partition by both. Each block has the number of its first row."""
    slots[:] = EMPTY
    blocks = np.empty(len(first), np.int32)
    for row in range(len(first)):
        blocks[row] = _first_with_key(row, first, second, slots, len(slots) - 1)
    return blocks


@non_allocating_kernel
def join_rows(
    rows: Rows, first: Codes, second: Codes, decision: Codes, slots: Codes, stop_early: bool
) -> int:
    """Keep the rows that have the decision of the first in their block, and return how many.

    They move to the front of `rows`. With `stop_early`, the first other row ends the pass, and so
    `rows` stays as it is.
    """
    size = 1
    while size < 2 * len(rows):
        size *= 2
    for slot in range(size):
        slots[slot] = EMPTY
    kept = 0
    for row in rows:
        leader = _first_with_key(np.int64(row), first, second, slots, size - 1)
        if decision[leader] == decision[row]:
            rows[kept] = row
            kept += 1
        elif stop_early:
            break
    return kept
