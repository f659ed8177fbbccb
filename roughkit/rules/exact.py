"""Rules that fit every row of a table. A missing cell gives no condition, and meets none."""

from collections.abc import Iterator

import numpy as np

from ..kernels.rules import matching, shorten
from ..table import DecisionTable, Names, require_binned, require_decision
from .conditions import Conditions, meeting, value_slots
from .model import Rules


def reduct_rules(table: DecisionTable, attributes: Names) -> Rules:
    """Rules from the blocks of these attributes, each shortened to the conditions that it needs.

    Blocks are taken largest first, skipping those that a certain rule already covers. A condition goes, in column
    order, if the rule stays certain without it; or, where the block is inconsistent, if it still matches the same rows.
    Such a block gives a rule for each decision, with confidence below 1.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    attributes : list of names
        The attributes that rules may test; a `Reduct` will do.

    Examples
    --------
    >>> import roughkit as rk
    >>> print(str(rk.reduct_rules(rk.datasets.load("weather"), ["outlook", "humidity", "wind"])).splitlines()[0])
    if humidity = normal and wind = weak then play = yes  (support 4, confidence 1, coverage 0.444)
    """
    require_decision(table)
    require_binned(table.select(attributes))
    columns = [
        a for a in sorted(table.columns(attributes)) if np.ptp(table.codes[:, a])
    ]  # no rule needs a constant
    cells, labels, firsts = _sorted_rows(table, columns)
    covered, block_of = np.zeros(len(table), bool), np.full(len(table), -1, np.int32)
    found: dict[Conditions, np.ndarray] = {}
    for row in firsts:
        if covered[row]:
            continue
        block = matching(cells, cells[row])
        block_of[block] = row
        certain = (labels[block] == labels[row]).all()
        pattern = shorten(cells, row, labels if certain else block_of)
        matched = matching(cells, pattern)
        covered[matched] |= certain
        rule = tuple(
            (a, code) for a, code in zip(columns, pattern.tolist(), strict=True) if code >= 0
        )
        found[rule] = np.bincount(labels[matched], minlength=len(table.classes))
    return Rules(
        table,
        list(found),
        np.array(list(found.values())),
        np.bincount(labels, minlength=len(table.classes)),
    )


def _sorted_rows(
    table: DecisionTable, columns: list[int]
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The cells and labels in the order that `matching` needs, and where each run of equal rows starts among them:
    the longest run first, then the one that the table shows first."""
    order = np.lexsort([np.arange(len(table)), *table.codes[:, columns].T])
    cells = np.ascontiguousarray(table.codes[:, columns][order])
    firsts = np.flatnonzero(np.append(True, (cells[1:] != cells[:-1]).any(axis=1)))
    sizes = np.diff(firsts, append=len(table))
    return cells, table.decision_codes[order], firsts[np.lexsort([order[firsts], -sizes])].tolist()


def lem2_rules(table: DecisionTable, attributes: Names | None = None) -> Rules:
    """Grzymala-Busse's LEM2 (1992): certain rules that cover each class's lower approximation.

    A rule grows by the condition that matches most of the rows still to cover; on a tie the one that matches fewest
    rows of the table, then the earliest. No condition and no rule can go. Rows outside every lower approximation get
    possible rules, which stay within the upper ones.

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
    columns, classes = sorted(table.columns(attributes)), len(table.classes)
    cells, labels, firsts = _sorted_rows(table, columns)
    certain, upper = np.zeros(len(table), bool), np.zeros((classes, len(table)), bool)
    starts = sorted(firsts)
    for first, end in zip(starts, [*starts[1:], len(table)], strict=True):
        block = matching(cells, cells[first])
        certain[first:end] = (labels[block] == labels[first]).all()
        upper[np.unique(labels[first:end])[:, None], block] = True
    found: dict[Conditions, np.ndarray] = {}
    for label in range(classes):
        own = labels == label
        for goal, allowed in [(own & certain, own), (own & ~certain, upper[label])]:
            for rule, rows in _covering(cells, goal, allowed):
                found[tuple((columns[a], code) for a, code in sorted(rule))] = np.bincount(
                    labels[rows], None, classes
                )
    return Rules(
        table, list(found), np.array(list(found.values())), np.bincount(labels, minlength=classes)
    )


def _covering(
    cells: np.ndarray, goal: np.ndarray, allowed: np.ndarray
) -> Iterator[tuple[Conditions, np.ndarray]]:
    """Rules, with the rows that they match, that cover the goal and match only allowed rows."""
    slots, starts = value_slots(cells)
    sizes, everyone, forbidden = (
        np.bincount(slots.ravel()),
        np.arange(len(cells)),
        np.flatnonzero(~allowed),
    )
    rules, covers = [], np.zeros(len(cells), int)
    while len(wanted := np.flatnonzero(goal & (covers == 0))):
        rule: Conditions = ()
        wrong, used = forbidden, starts.tolist()  # a column's first slot is for its missing cells
        while len(wrong):
            matches = np.bincount(slots[wanted].ravel(), minlength=len(sizes))
            matches[used] = 0
            most = np.flatnonzero(matches == matches.max())
            used.append(most[sizes[most].argmin()])
            column = int(np.searchsorted(starts, used[-1])) - 1
            rule += ((column, int(used[-1] - starts[column]) - 1),)
            wanted, wrong = meeting(cells, rule[-1:], wanted), meeting(cells, rule[-1:], wrong)
        for test in rule:
            shorter = tuple(other for other in rule if other != test)
            rule = rule if len(meeting(cells, shorter, forbidden)) else shorter
        rules.append((rule, rows := meeting(cells, rule, everyone)))
        covers[rows] += 1
    for rule, rows in rules:
        if (covers[rows[goal[rows]]] > 1).all():
            covers[rows] -= 1
        else:
            yield rule, rows
