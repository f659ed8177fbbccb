"""Bireducts, after Ślęzak and Janusz (2011): attributes, together with the rows that they decide
without conflict.

Two rows *conflict* on some attributes when they are equal on those but have different decisions.
A *partition* is an array with a number for each row, shared by the rows of one *block*: those that
are equal on its attributes. `refine` gives the partition by the attributes of two partitions
together, and numbers each block by its first row.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._checks import number
from ..kernels.arrays import Codes, Ints, Rows
from ..kernels.bireducts import join_rows, refine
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
    arrivals, arrived_before = _shuffled_rows(table, ratio, rng)
    order = rng.permutation(len(table.attributes))
    decision = table.decision_codes
    slots = np.empty(1 << (2 * len(table)).bit_length(), np.int32)  # the kernels' scratch space
    by_undecided = _partitions_by_tails(table, order, slots)
    kept = []
    by_kept = np.zeros(len(table), np.int32)  # the partition by the attributes in `kept`

    def joined(rows: Rows, batch: Rows, turn: int) -> Rows:
        """The rows, and those of the batch with no conflict on `kept` and order[turn:]."""
        rows = np.append(rows, batch)
        return rows[: join_rows(rows, by_kept, by_undecided[turn], decision, slots, False)]

    # While the later attributes alone leave no conflict, all rows join and each attribute goes.
    first_turn = min(by_undecided)
    rows = arrivals[: arrived_before[first_turn]]
    for turn in range(first_turn, len(order)):
        batch = arrivals[arrived_before[turn] : arrived_before[turn + 1]]
        if len(batch):
            rows = joined(rows, batch, turn)
        without_it = join_rows(rows, by_kept, by_undecided[turn + 1], decision, slots, True)
        if without_it < len(rows):
            kept.append(order[turn])
            by_kept = refine(by_kept, table.codes[:, order[turn]], slots)
    rows = joined(rows, arrivals[arrived_before[-1] :], len(order))
    return Bireduct(names_of(table, sorted(kept)), np.sort(rows).astype(np.int64))


def _shuffled_rows(
    table: DecisionTable, ratio: float, rng: np.random.Generator
) -> tuple[Rows, list[int]]:
    """The rows in random order; and for each count of turns, how many arrive before the last.

    Everything arrives after an exponential wait. A row's wait is `ratio` times as long on average,
    so an attribute is `ratio` times as likely as a row to come next.
    """
    row_times = np.sort(rng.exponential(size=len(table))) * ratio
    attribute_times = np.sort(rng.exponential(size=len(table.attributes)))
    rows_before_each_turn = row_times.searchsorted(attribute_times)
    return rng.permutation(len(table)).astype(np.uint32), [0, *rows_before_each_turn.tolist()]


def _partitions_by_tails(table: DecisionTable, order: Ints, slots: Codes) -> dict[int, Codes]:
    """Item k is the partition by the columns order[k:]. The last, by no column, is one block.

    They begin at the latest k whose partition has no conflict, or else at 0.
    """
    decision = table.decision_codes
    partitions = {len(order): np.zeros(len(table), np.int32)}
    for k in reversed(range(len(order))):
        blocks = refine(partitions[k + 1], table.codes[:, order[k]], slots)
        partitions[k] = blocks
        if np.array_equal(decision.take(blocks), decision):  # each row agrees with its first
            break
    return partitions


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
