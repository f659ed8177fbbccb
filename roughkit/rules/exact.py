"""Rules that fit every row of a table: from a reduct's blocks, and by LEM2.

Both work on `cells`, which has a row of codes for each object and -1 for a missing cell, and on
`labels`, each row's class. A missing cell gives no condition, and meets none. So a row's *block* is
the rows that have all its known values. A row or a rule is *certain* if its block, or the rows
that the rule matches, have a single class. A *pattern* is a rule written as a row of codes, with
ANY in the columns that it does not test.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from .._weights import ClassWeight, class_weights
from ..kernels.lem2 import WORD, RowIndex, as_words, grow_rule, mark_covered, rows_of_rule
from ..kernels.patterns import ANY, matching, shorten
from ..table import DecisionTable, Names, require_binned, require_decision
from .conditions import Condition, Conditions
from .model import Rules
from .slots import Slots


class SortedRows(NamedTuple):
    """Some columns of a table, with the rows in the order that `matching` and `shorten` need.

    Equal rows lie together in it, and are called a *run*.
    """

    cells: np.ndarray
    labels: np.ndarray
    run_starts: np.ndarray
    run_ends: np.ndarray
    places_in_table: np.ndarray  # where each row was before sorting


class Approximations(NamedTuple):
    """`certain[row]` is true in any class's lower approximation, and `upper[label, row]` in that
    class's upper one."""

    certain: np.ndarray
    upper: np.ndarray


class MatchedRule(NamedTuple):
    slots: list[int]  # its conditions
    rows: np.ndarray  # all that meet them


def reduct_rules(table: DecisionTable, attributes: Names) -> Rules:
    """Rules from the blocks of these attributes, each shortened to the conditions that it needs.

    Blocks are taken largest first, skipping those that a certain rule already covers. A condition
    goes, in column order, if the rule stays certain without it; or, where the block is
    inconsistent, if it still matches the same rows. Such a block gives a rule for each decision,
    with confidence below 1.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    attributes : list of names
        The attributes that rules may test; a `Reduct` will do.

    Examples
    --------
    >>> import roughkit as rk
    >>> rules = rk.reduct_rules(rk.datasets.load("weather"), ["outlook", "humidity", "wind"])
    >>> print(str(rules).splitlines()[0])
    if humidity = normal and wind = weak then play = yes  (support 4, confidence 1, coverage 0.444)
    """
    require_decision(table)
    require_binned(table.select(attributes))
    # No rule needs a constant column.
    columns = [j for j in sorted(table.columns(attributes)) if np.ptp(table.codes[:, j]) > 0]
    rows = _sorted_rows(table, columns)
    cells = rows.cells
    labels = rows.labels

    shared_condition = cache(Condition)  # thousands of rules repeat the same few conditions
    class_counts: dict[Conditions, np.ndarray] = {}
    covered = np.zeros(len(table), bool)
    block_of = np.full(len(table), -1, np.int32)
    for row in _longest_runs_first(rows):
        if covered[row]:
            continue
        block = matching(cells, cells[row])
        if (labels[block] == labels[row]).all():
            pattern = shorten(cells, row, labels)  # it must match no row of another class
            matched = matching(cells, pattern)
            covered[matched] = True
        else:
            block_of[block] = row
            pattern = shorten(cells, row, block_of)  # it must match no row outside the block
            matched = block
        conditions = tuple(
            shared_condition(column, code)
            for column, code in zip(columns, pattern.tolist(), strict=True)
            if code != ANY
        )
        class_counts[conditions] = np.bincount(labels[matched], minlength=len(table.classes))
    return _as_rules(table, class_counts)


def lem2_rules(
    table: DecisionTable, attributes: Names | None = None, *, class_weight: ClassWeight = None
) -> Rules:
    """Grzymala-Busse's LEM2 (1992): certain rules that cover each class's lower approximation.

    A rule grows by the condition that matches most of the rows still to cover; on a tie the one
    that matches fewest rows of the table, then the earliest. No condition and no rule can go. Rows
    outside every lower approximation get possible rules, which stay within the upper ones.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    attributes : list of names, optional
        The attributes that rules may test; a `Reduct` will do. By default all.
    class_weight : "balanced" or dict of numbers, optional
        What a row of each class counts for when the rules vote. The rules stay the same.

    Examples
    --------
    >>> import roughkit as rk
    >>> print(str(lem2_rules(rk.datasets.load("weather"))).splitlines()[0])
    if humidity = normal and wind = weak then play = yes  (support 4, confidence 1, coverage 0.444)
    """
    require_decision(table)
    require_binned(table if attributes is None else table.select(attributes))
    weights = class_weights(table, class_weight)
    columns = sorted(table.columns(attributes))
    n_classes = len(table.classes)
    rows = _sorted_rows(table, columns)
    certain, upper = _approximations(rows, n_classes)
    slots = Slots(rows.cells)
    index = _row_index(slots)

    @cache  # thousands of rules repeat the same few conditions
    def condition(slot: int) -> Condition:
        # The index has places among the chosen columns; `Rules` needs the table's.
        place = index.columns[slot]
        return Condition(columns[place], int(slot - slots.first[place]))

    class_counts: dict[Conditions, np.ndarray] = {}
    for label in range(n_classes):
        in_class = rows.labels == label
        certain_rules = _cover(slots, index, goal=in_class & certain, allowed=in_class)
        possible_rules = _cover(slots, index, goal=in_class & ~certain, allowed=upper[label])
        for rule in certain_rules + possible_rules:
            conditions = tuple(map(condition, sorted(rule.slots)))
            class_counts[conditions] = np.bincount(rows.labels[rule.rows], minlength=n_classes)
    return _as_rules(table, class_counts, weights)


def _sorted_rows(table: DecisionTable, columns: list[int]) -> SortedRows:
    """Sort by the last of these columns, then by the one before; equal rows keep their order."""
    unsorted = table.codes[:, columns]
    # The row numbers are there because `lexsort` needs a key even if there are no columns.
    order = np.lexsort([np.arange(len(table)), *unsorted.T])
    cells = np.ascontiguousarray(unsorted[order])
    differs_from_previous = (cells[1:] != cells[:-1]).any(axis=1)
    run_starts = np.flatnonzero(np.append(True, differs_from_previous))
    run_ends = np.append(run_starts[1:], len(table))
    return SortedRows(cells, table.decision_codes[order], run_starts, run_ends, order)


def _longest_runs_first(rows: SortedRows) -> list[int]:
    """The first row of each run. Of equally long runs, the one that the table shows first leads."""
    lengths = rows.run_ends - rows.run_starts
    order = np.lexsort([rows.places_in_table[rows.run_starts], -lengths])  # the last key leads
    return rows.run_starts[order].tolist()


def _as_rules(
    table: DecisionTable,
    class_counts: dict[Conditions, np.ndarray],
    weights: np.ndarray | None = None,
) -> Rules:
    """`class_counts` gives, for each rule, how many rows of each class it matches."""
    class_sizes = np.bincount(table.decision_codes, minlength=len(table.classes))
    counts = np.array(list(class_counts.values()))
    return Rules(table, list(class_counts), counts, class_sizes, weights=weights)


def _approximations(rows: SortedRows, n_classes: int) -> Approximations:
    """A class's lower approximation is its certain rows, and its upper one all its rows' blocks."""
    # The rows of a run have the same block. If they lack no cell, it is the run itself.
    run_of_row = np.repeat(np.arange(len(rows.run_starts)), rows.run_ends - rows.run_starts)
    in_run = np.zeros((n_classes, len(rows.run_starts)), bool)
    in_run[rows.labels, run_of_row] = True
    upper = in_run[:, run_of_row]
    certain = upper.sum(axis=0) == 1
    for run in np.flatnonzero((rows.cells[rows.run_starts] == ANY).any(axis=1)):
        start = rows.run_starts[run]
        block = matching(rows.cells, rows.cells[start])
        certain[start : rows.run_ends[run]] = (rows.labels[block] == rows.labels[start]).all()
        for label in np.flatnonzero(in_run[:, run]):
            upper[label, block] = True
    return Approximations(certain, upper)


def _row_index(slots: Slots) -> RowIndex:
    """The table in the form that `kernels/lem2.py` describes."""
    n_rows = len(slots.cells)
    widths = slots.end - slots.missing
    columns = np.repeat(np.arange(len(widths)), widths)
    numbers = np.arange(slots.size) - slots.missing[columns]
    planes = []
    first_planes = [0]
    for column, width in enumerate(widths.tolist()):
        row_numbers = numbers[slots.cells[:, column]]
        for digit in range((width - 1).bit_length()):
            planes.append(as_words((row_numbers >> digit) & 1 == 1))
        first_planes.append(len(planes))
    return RowIndex(
        slots=slots.cells,
        table_counts=slots.count(np.arange(n_rows)),
        columns=columns,
        numbers=numbers,
        planes=np.array(planes, np.uint64).reshape(len(planes), math.ceil(n_rows / WORD)),
        first_planes=np.array(first_planes),
    )


def _cover(
    slots: Slots, index: RowIndex, goal: np.ndarray, allowed: np.ndarray
) -> list[MatchedRule]:
    """LEM2's rules that together match all `goal` rows, and only `allowed` ones. Both are masks."""
    allowed_rows = as_words(allowed)
    forbidden = as_words(~allowed)
    uncovered = as_words(goal)
    uncovered_counts = slots.count(np.flatnonzero(goal))
    n_uncovered = int(goal.sum())

    rules = []
    times_covered = np.zeros(len(goal), int)
    while n_uncovered > 0:
        rule_slots = grow_rule(index, uncovered, uncovered_counts, forbidden)
        matched = rows_of_rule(index, rule_slots, allowed_rows)
        rules.append(MatchedRule(rule_slots.tolist(), matched))
        times_covered[matched] += 1
        n_uncovered -= mark_covered(index, matched, uncovered, uncovered_counts)

    # A rule goes if others that remain cover all its goal rows.
    needed = []
    for rule in rules:
        goal_rows = rule.rows[goal[rule.rows]]
        if (times_covered[goal_rows] > 1).all():
            times_covered[rule.rows] -= 1
        else:
            needed.append(rule)
    return needed
