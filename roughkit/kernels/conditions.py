"""Judging every candidate condition of a short rule at once.

A *slot* is one value of one column, numbered in one sequence over all columns, and each column's
slots begin with the one for a missing cell. A rule is sought for one class, `label`. A row inside
it is *right* if it has that class, and otherwise *wrong*. Each row counts for its class's weight.
"""

from typing import NamedTuple

import numpy as np

from . import helper, inline_helper, kernel
from .arrays import Codes, Floats, Places, Rows

# The columns of `ranges`, which has a row for each candidate, in the order of the table's columns.
COLUMN = 0
FIRST = 1  # the known values of that column are the slots FIRST:END
END = 2
LOW = 3  # `=` and `≤` hold on the slots LOW:HIGH
HIGH = 4
NEGATED = 5  # 1 for `≠` and `>`, which hold on the column's other known values

RIGHT = 0
WRONG = 1
ROUNDING = 1e-7  # sums of weights, or savings, that differ by less are equal


class Training(NamedTuple):
    """The table, and the conditions that its rules may have."""

    slots: Places  # slots[row, column]
    n_slots: int
    labels: Codes
    weights: Floats  # of each class
    ranges: Places
    xlogx: Floats  # x · log₂ x for each whole x, up to two past the number of rows


class Question(NamedTuple):
    """What a search asks of a condition. All four are sums of weights."""

    members: float  # the rows of the class, among all that are searched
    others: float
    least_right: float
    most_wrong: float


@kernel
def meeting(training: Training, rows: Rows, candidate: int) -> Rows:
    """Those of the rows that meet this candidate."""
    bounds = training.ranges[candidate]
    column = bounds[COLUMN]
    first = bounds[FIRST]
    low = bounds[LOW]
    high = bounds[HIGH]
    negated = bounds[NEGATED] == 1
    found = np.empty(len(rows), np.uint32)
    size = 0
    for row in rows:
        # Every row is written, and only a match is kept: a branch here would be slower.
        slot = training.slots[row, column]
        in_range = (low <= slot) & (slot < high)
        found[size] = row
        size += (slot >= first) & (in_range != negated)
    return found[:size]


@kernel
def gains(training: Training, rows: Rows, label: int) -> Floats:
    """For each candidate, the right rows less the wrong ones, of these rows that meet it."""
    before = _running_totals(training, rows, label)
    found = np.empty(len(training.ranges))
    for k in range(len(found)):
        right = _total(before, RIGHT, training.ranges, k)
        found[k] = right - _total(before, WRONG, training.ranges, k)
    return found


@kernel
def best_conditions(
    training: Training, rows: Rows, label: int, question: Question, prices: Floats, width: int
) -> Floats:
    """The candidates that save most when added to a rule that has these rows, the best first.

    There are at most `width`, and one of each column, since neighbouring cuts would fill a beam
    with nearly the same rule. Each has a row: its number, the bits saved less its own price, the
    right and the wrong rows that remain, and what it would save if the wrong ones went too.
    """
    ranges = training.ranges
    xlogx = training.xlogx
    members, others, least_right, most_wrong = question
    before = _running_totals(training, rows, label)
    inside = (before[RIGHT, -1] + before[WRONG, -1]) / training.slots.shape[1]
    bits_without_rule = _bits(xlogx, members, others)

    savings = np.full(training.slots.shape[1], -np.inf)  # the most that each column offers
    chosen = np.empty(len(savings), np.uint32)
    for k in range(len(ranges)):
        right = _total(before, RIGHT, ranges, k)
        wrong = _total(before, WRONG, ranges, k)
        if right < least_right or wrong > most_wrong or right + wrong > inside - ROUNDING:
            continue
        # The rows inside may not be poorer in the class than the rest. They may be just as rich,
        # since a condition may help only later, as in an exclusive or.
        if right * others < wrong * members - ROUNDING:
            continue
        bits = _bits(xlogx, right, wrong) + _bits(xlogx, members - right, others - wrong)
        saving = bits_without_rule - bits - prices[k]
        column = ranges[k, COLUMN]
        if saving > savings[column] + ROUNDING:
            savings[column] = saving
            chosen[column] = k

    best = np.empty((width, 5))
    for place in range(width):
        column = _first_greatest(savings)
        if savings[column] == -np.inf:
            return best[:place]
        k = chosen[column]
        right = _total(before, RIGHT, ranges, k)
        best[place, 0] = k
        best[place, 1] = savings[column]
        best[place, 2] = right
        best[place, 3] = _total(before, WRONG, ranges, k)
        best[place, 4] = bits_without_rule - _bits(xlogx, members - right, others) - prices[k]
        savings[column] = -np.inf
    return best


@helper
def _running_totals(training: Training, rows: Rows, label: int) -> Floats:
    """The RIGHT and the WRONG rows in all slots before each. A range is then one subtraction."""
    slots = training.slots
    before = np.zeros((2, training.n_slots + 1))
    for row in rows:
        own = training.labels[row]
        side = np.uint32(own != label)
        weight = training.weights[own]
        for column in range(slots.shape[1]):
            before[side, slots[row, column] + np.uint32(1)] += weight
    for slot in range(training.n_slots):
        before[RIGHT, slot + 1] += before[RIGHT, slot]
        before[WRONG, slot + 1] += before[WRONG, slot]
    return before


@inline_helper
def _total(before: Floats, side: int, ranges: Places, k: int) -> float:
    """The rows of one side, RIGHT or WRONG, that meet candidate k."""
    in_range = before[side, ranges[k, HIGH]] - before[side, ranges[k, LOW]]
    if ranges[k, NEGATED]:
        return before[side, ranges[k, END]] - before[side, ranges[k, FIRST]] - in_range
    return in_range


@inline_helper
def _bits(xlogx: Floats, members: float, others: float) -> float:
    """The bits that say which of these rows are the members."""
    return _look_up(xlogx, members + others) - _look_up(xlogx, members) - _look_up(xlogx, others)


@inline_helper
def _look_up(xlogx: Floats, x: float) -> float:
    """x · log₂ x, on a straight line between whole numbers. A logarithm takes far longer."""
    whole = np.uint32(max(x, 0.0))
    return xlogx[whole] + (x - whole) * (xlogx[whole + np.uint32(1)] - xlogx[whole])


@inline_helper
def _first_greatest(savings: Floats) -> int:
    best = 0
    for column in range(len(savings)):
        if savings[column] > savings[best] + ROUNDING:
            best = column
    return best
