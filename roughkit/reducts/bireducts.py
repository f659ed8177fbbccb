"""Bireducts, after Ślęzak and Janusz (2011): attributes, together with the rows that they decide
without conflict.

Two rows *conflict* on some attributes when they are equal on those but have different decisions.
A *partition* is an array with a number for each row, shared by the rows of one *block*: those that
are equal on its attributes. `meet` gives the partition by the attributes of two partitions
together, and numbers its blocks in order of first appearance.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._checks import number
from .._coding import meet
from ..table import DecisionTable
from .decomposition import begin_complete
from .result import names_of


@dataclass(frozen=True, eq=False)
class Bireduct:
    """No two of the `rows`, which are positions, conflict on the `attributes`. No attribute can go,
    and no row join."""

    attributes: tuple[Any, ...]
    rows: np.ndarray

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Bireduct):
            return False
        return self.attributes == other.attributes and np.array_equal(self.rows, other.rows)

    def __hash__(self) -> int:
        return hash((self.attributes, self.rows.tobytes()))


def bireducts(
    table: DecisionTable, *, count: int = 100, ratio: float = 1, seed: int = 0
) -> list[Bireduct]:
    """Shuffle rows and attributes together; going through them, add each row and drop each
    attribute where no conflict results.

    Parameters
    ----------
    table : DecisionTable
        A complete table of categories.
    count : int
        How many bireducts to draw.
    ratio : float, at least 0
        An attribute is this many times as likely as a row to come next. A higher ratio gives fewer
        of both.
    seed : int
        The same seed gives the same bireducts.

    Examples
    --------
    >>> import roughkit as rk
    >>> [found] = rk.bireducts(rk.datasets.load("weather"), count=1, ratio=0)
    >>> len(found.attributes), len(found.rows)
    (3, 14)
    """
    count = number("count", count, 1, whole=True)
    ratio = number("ratio", ratio, 0)
    rng = np.random.default_rng(number("seed", seed, 0, whole=True))
    begin_complete(table, "bireducts")  # only to refuse missing cells and unbinned measurements
    return [_draw_bireduct(table, ratio, rng) for _ in range(count)]


def _draw_bireduct(table: DecisionTable, ratio: float, rng: np.random.Generator) -> Bireduct:
    """Start with all attributes and no rows. Attributes take turns in a random order, and a batch
    of rows arrives before each turn and after the last. A row joins if it conflicts with none that
    has joined. An attribute is dropped if the rows that have joined have no conflict without it."""
    batches = _shuffled_rows(table, ratio, rng)
    order = rng.permutation(len(table.attributes))
    by_undecided = _partitions_by_tails(table, order)
    kept = []
    by_kept = np.zeros(len(table), np.int32)  # the partition by the attributes in `kept`

    def without_conflicts(rows: np.ndarray, turn: int) -> np.ndarray:
        """The rows that have the decision of the first in their block, where blocks are by the kept
        attributes and order[turn:]."""
        blocks = meet(by_kept[rows], by_undecided[turn][rows])
        decisions = table.decision_codes[rows]
        first_decisions = decisions[~pd.Index(blocks).duplicated()]  # one for each block
        return rows[decisions == first_decisions[blocks]]

    rows = np.empty(0, np.int64)
    for turn, column in enumerate(order):
        if len(batches[turn]):
            rows = without_conflicts(np.append(rows, batches[turn]), turn)
        is_needed = len(without_conflicts(rows, turn + 1)) < len(rows)
        if is_needed:
            kept.append(column)
            by_kept = meet(by_kept, table.codes[:, column])
    rows = without_conflicts(np.append(rows, batches[-1]), len(order))
    return Bireduct(names_of(table, sorted(kept)), np.sort(rows))


def _shuffled_rows(
    table: DecisionTable, ratio: float, rng: np.random.Generator
) -> list[np.ndarray]:
    """The rows in random order, cut into a batch before each attribute's turn and one at the end.

    Everything arrives after an exponential wait. A row's wait is `ratio` times as long on average,
    so an attribute is `ratio` times as likely as a row to come next.
    """
    row_times = np.sort(rng.exponential(size=len(table))) * ratio
    attribute_times = np.sort(rng.exponential(size=len(table.attributes)))
    rows_before_each_turn = row_times.searchsorted(attribute_times)
    return np.split(rng.permutation(len(table)), rows_before_each_turn)


def _partitions_by_tails(table: DecisionTable, order: np.ndarray) -> list[np.ndarray]:
    """Item k is the partition by the columns order[k:]. The last, by no column, is one block."""
    partitions = [np.zeros(len(table), np.int32)]
    for column in order[::-1]:
        partitions.append(meet(partitions[-1], table.codes[:, column]))
    return partitions[::-1]


def bireduct_ranking(
    table: DecisionTable, *, count: int = 100, ratio: float = 1, seed: int = 0
) -> pd.Series:
    """The share of `bireducts` in which each attribute appears, highest first; ties stay in column
    order.

    Parameters
    ----------
    table : DecisionTable
        A complete table of categories.
    count : int
        How many bireducts to draw.
    ratio : float, at least 0
        An attribute is this many times as likely as a row to come next. A higher ratio gives fewer
        of both.
    seed : int
        The same seed gives the same bireducts.
    """
    found = bireducts(table, count=count, ratio=ratio, seed=seed)
    times = Counter(name for bireduct in found for name in bireduct.attributes)
    shares = [times[name] / len(found) for name in table.attributes]
    ranking = pd.Series(shares, index=list(table.attributes), dtype=float, name="share")
    return ranking.sort_values(ascending=False, kind="stable")
