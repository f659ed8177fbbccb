"""One rule of LEM2, on sets of rows that are stored as bits.

A *slot* is one value of one column, numbered in one sequence over all columns. A set of rows is an
array of words, in which bit k of word w stands for row 64 w + k.

A set for each slot would fill the memory where a column has many values. So a column has a set, its
*plane*, for each binary digit of its values' numbers, and a slot's rows are put together from them.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from . import helper, inline_helper, kernel
from .arrays import Ints, Places, Words

WORD = 64


class RowIndex(NamedTuple):
    """A table, ready for finding the rows that have a slot."""

    slots: Places  # slots[row, column]
    table_counts: Ints  # how many rows have each slot
    columns: Ints  # the column of each slot
    numbers: Ints  # each slot's number within its column, which is 0 for a missing cell
    planes: Words  # those of column j are the rows first_planes[j]:first_planes[j + 1]
    first_planes: Ints


def as_words(mask: np.ndarray) -> Words:
    """A mask over the rows, as a set."""
    padded = np.append(mask, np.zeros(-len(mask) % WORD, bool))
    return np.packbits(padded, bitorder="little").view("<u8")


@kernel
def grow_rule(index: RowIndex, uncovered: Words, counts: Ints, forbidden: Words) -> Ints:
    """Slots that no `forbidden` row has all of. `counts` are the slots of the `uncovered` rows.

    The next slot is the one that most of the uncovered rows still matched have; on a tie the one
    that is rarest in the table, and then the first.
    """
    rule = np.empty(index.slots.shape[1], np.int64)
    length = 0
    is_tested = np.zeros(len(rule), np.bool_)
    wanted = uncovered.copy()
    intruders = forbidden.copy()
    while _overlap(intruders, intruders):
        if length > 0:
            counts = _slot_counts(index, wanted)
        slot = _commonest(index, counts, is_tested)
        rule[length] = slot
        length += 1
        is_tested[index.columns[slot]] = True
        _narrow(index, wanted, slot)
        _narrow(index, intruders, slot)
    return _without_needless(index, rule[:length], forbidden)


@kernel
def rows_of_rule(index: RowIndex, rule: Ints, among: Words) -> Ints:
    """The rows of a set that have all these slots, in rising order."""
    matched = among.copy()
    for slot in rule:
        _narrow(index, matched, slot)
    return _members(matched)


@kernel
def mark_covered(index: RowIndex, rows: Ints, uncovered: Words, counts: Ints) -> int:
    """Take these rows out of `uncovered`, and their slots out of `counts`. How many were in it?"""
    newly_covered = 0
    for row in rows:
        bit = np.uint64(1) << np.uint64(row % WORD)
        if uncovered[row // WORD] & bit:
            uncovered[row // WORD] ^= bit
            newly_covered += 1
            for slot in index.slots[row]:
                counts[slot] -= 1
    return newly_covered


@helper
def _without_needless(index: RowIndex, rule: Ints, forbidden: Words) -> Ints:
    """Drop each slot in turn, if still no `forbidden` row has all the rest."""
    # meet_later[k] are the forbidden rows that have all slots after the k-th.
    meet_later = np.empty((len(rule), len(forbidden)), np.uint64)
    rows = forbidden.copy()
    for k in range(len(rule) - 1, -1, -1):
        for w in range(len(rows)):
            meet_later[k, w] = rows[w]
        _narrow(index, rows, rule[k])

    meet_kept = forbidden.copy()
    length = 0
    for k in range(len(rule)):
        if _overlap(meet_kept, meet_later[k]):
            _narrow(index, meet_kept, rule[k])
            rule[length] = rule[k]
            length += 1
    return rule[:length]


@inline_helper
def _commonest(index: RowIndex, counts: Ints, is_tested: np.ndarray) -> int:
    best = 0
    most = 0
    for slot in range(len(counts)):
        if counts[slot] < most or index.numbers[slot] == 0 or is_tested[index.columns[slot]]:
            continue
        if counts[slot] > most or index.table_counts[slot] < index.table_counts[best]:
            best = slot
            most = counts[slot]
    return best


@helper
def _slot_counts(index: RowIndex, rows: Words) -> Ints:
    slots = index.slots
    counts = np.zeros(len(index.columns), np.int64)
    for row in _members(rows):
        for column in range(slots.shape[1]):
            counts[slots[row, column]] += 1
    return counts


@helper
def _members(rows: Words) -> Ints:
    found = np.empty(WORD * len(rows), np.int64)
    size = 0
    for w in range(len(rows)):
        word = rows[w]
        while word:
            lowest_bit: int = trailing_zeros(word)  # type: ignore[call-arg]
            found[size] = WORD * w + np.int64(lowest_bit)
            size += 1
            word &= word - np.uint64(1)
    return found[:size].copy()  # a view would keep room for every row


@inline_helper
def _narrow(index: RowIndex, rows: Words, slot: int) -> None:
    """Keep only the rows that have this slot."""
    column = index.columns[slot]
    first = index.first_planes[column]
    for digit in range(index.first_planes[column + 1] - first):
        plane = index.planes[first + digit]
        flip = ~np.uint64(0)
        if (index.numbers[slot] >> digit) & 1:
            flip = np.uint64(0)
        for w in range(len(rows)):
            rows[w] &= plane[w] ^ flip


@inline_helper
def _overlap(rows: Words, other_rows: Words) -> bool:
    shared = np.uint64(0)
    for w in range(len(rows)):
        shared |= rows[w] & other_rows[w]
    return bool(shared)
