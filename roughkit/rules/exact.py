"""Rules that fit every row of a table: from a reduct's blocks, and by LEM2.

Both work on `cells`, which has a row of codes for each object and -1 for a missing cell, and on
`labels`, each row's class. A missing cell gives no condition, and meets none. So a row's *block* is
the rows that have all its known values. A row or a rule is *certain* if its block, or the rows
that the rule matches, have a single class. A *pattern* is a rule written as a row of codes, with
ANY in the columns that it does not test.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..kernels.patterns import ANY, matching, shorten
from ..table import DecisionTable, Names, require_binned, require_decision
from .conditions import Condition, Conditions, rows_meeting, without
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
    conditions: Conditions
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


def lem2_rules(table: DecisionTable, attributes: Names | None = None) -> Rules:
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

    Examples
    --------
    >>> import roughkit as rk
    >>> print(str(lem2_rules(rk.datasets.load("weather"))).splitlines()[0])
    if humidity = normal and wind = weak then play = yes  (support 4, confidence 1, coverage 0.444)
    """
    require_decision(table)
    require_binned(table if attributes is None else table.select(attributes))
    columns = sorted(table.columns(attributes))
    n_classes = len(table.classes)
    rows = _sorted_rows(table, columns)
    certain, upper = _approximations(rows, n_classes)
    slots = Slots(rows.cells)

    class_counts: dict[Conditions, np.ndarray] = {}
    for label in range(n_classes):
        in_class = rows.labels == label
        certain_rules = _cover(rows.cells, slots, goal=in_class & certain, allowed=in_class)
        possible_rules = _cover(rows.cells, slots, goal=in_class & ~certain, allowed=upper[label])
        for rule in certain_rules + possible_rules:
            # The rule's columns are places among the chosen ones; `Rules` needs the table's.
            conditions = tuple(
                Condition(columns[place], code) for place, code, _ in sorted(rule.conditions)
            )
            class_counts[conditions] = np.bincount(rows.labels[rule.rows], minlength=n_classes)
    return _as_rules(table, class_counts)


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


def _as_rules(table: DecisionTable, class_counts: dict[Conditions, np.ndarray]) -> Rules:
    """`class_counts` gives, for each rule, how many rows of each class it matches."""
    class_sizes = np.bincount(table.decision_codes, minlength=len(table.classes))
    return Rules(table, list(class_counts), np.array(list(class_counts.values())), class_sizes)


def _approximations(rows: SortedRows, n_classes: int) -> Approximations:
    """A class's lower approximation is its certain rows, and its upper one all its rows' blocks."""
    certain = np.zeros(len(rows.cells), bool)
    upper = np.zeros((n_classes, len(rows.cells)), bool)
    # The rows of a run have the same block.
    for start, end in zip(rows.run_starts.tolist(), rows.run_ends.tolist(), strict=True):
        block = matching(rows.cells, rows.cells[start])
        certain[start:end] = (rows.labels[block] == rows.labels[start]).all()
        for label in set(rows.labels[start:end].tolist()):
            upper[label, block] = True
    return Approximations(certain, upper)


def _cover(
    cells: np.ndarray, slots: Slots, goal: np.ndarray, allowed: np.ndarray
) -> list[MatchedRule]:
    """LEM2's rules that together match all `goal` rows, and only `allowed` ones. Both are masks."""
    all_rows = np.arange(len(cells))
    table_counts = slots.count(all_rows)
    forbidden = np.flatnonzero(~allowed)

    rules = []
    times_covered = np.zeros(len(cells), int)
    uncovered = np.flatnonzero(goal)
    while len(uncovered) > 0:
        conditions = _grow_rule(cells, slots, table_counts, uncovered, forbidden)
        conditions = _drop_needless_conditions(cells, conditions, forbidden)
        matched = rows_meeting(cells, conditions, all_rows)
        rules.append(MatchedRule(conditions, matched))
        times_covered[matched] += 1
        uncovered = uncovered[times_covered[uncovered] == 0]

    # A rule goes if others that remain cover all its goal rows.
    needed = []
    for rule in rules:
        goal_rows = rule.rows[goal[rule.rows]]
        if (times_covered[goal_rows] > 1).all():
            times_covered[rule.rows] -= 1
        else:
            needed.append(rule)
    return needed


def _grow_rule(
    cells: np.ndarray,
    slots: Slots,
    table_counts: np.ndarray,
    wanted: np.ndarray,
    forbidden: np.ndarray,
) -> Conditions:
    """Add conditions until no `forbidden` row meets them all.

    A slot is one value of one column, and `table_counts` says how many rows of the table have each.
    The next condition is the value that most of the `wanted` rows still matched have; on a tie the
    one that is rarest in the table, and then the first.
    """
    conditions = []
    unusable = slots.missing.tolist()
    while len(forbidden) > 0:
        wanted_counts = slots.count(wanted)
        wanted_counts[unusable] = 0
        commonest = np.flatnonzero(wanted_counts == wanted_counts.max())
        slot = commonest[table_counts[commonest].argmin()]
        unusable.append(slot)
        condition = slots.condition(slot)
        conditions.append(condition)
        wanted = rows_meeting(cells, (condition,), wanted)
        forbidden = rows_meeting(cells, (condition,), forbidden)
    return tuple(conditions)


def _drop_needless_conditions(
    cells: np.ndarray, conditions: Conditions, forbidden: np.ndarray
) -> Conditions:
    """Drop each condition in turn, if still no `forbidden` row meets the rest."""
    kept = conditions
    for condition in conditions:
        shorter = without(kept, condition)
        if len(rows_meeting(cells, shorter, forbidden)) == 0:
            kept = shorter
    return kept
