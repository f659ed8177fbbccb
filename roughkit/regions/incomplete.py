"""Regions of an incomplete table under tolerance or variable precision."""

from typing import Any

import numpy as np

from ..kernels import THREADS, search, spread, tolerance
from ..table import DecisionTable
from .base import Columns, Regions, as_array, as_bits
from .complete import smallest_sets

THREADED_ROWS = 20_000
LISTED = 32  # conflicts listed per row when scoring candidates; almost no useless candidate survives so many


class IncompleteRegions(Regions):
    def __init__(self, table: DecisionTable, relation: Any) -> None:
        super().__init__(table, relation)
        self.weights, self.allowance = relation._rule(table)
        self.codes, self.cells, self.decision = table.codes.T, table.codes.copy(order="C"), table.decision_codes
        self._sizes = [len(values) for values in table.categories]
        self._size = max([*self._sizes, len(table.classes)])
        self._rows = np.arange(self.n, dtype=np.uint32)
        self.suspects, self.witness = self._rows.copy(), self._rows.copy()

    def conflicts(
        self, columns: Columns, most: int, queries: np.ndarray | None = None, tolerant: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to `most` rows in conflict with each query, and how many were listed; under plain tolerance if asked."""
        found, counts = np.empty((self.n, most), np.uint32), np.zeros(self.n, np.int32)
        order = as_array(sorted(columns, key=self._sizes.__getitem__, reverse=True))  # the finest splits first
        rule = (self.weights * 0, 1.0) if tolerant else (self.weights, self.allowance)
        table = (self.codes, self.cells, self.decision, self._size)
        self._over(queries, lambda some: tolerance.conflicts(*table, order, *rule, some, found, counts))
        return found, counts

    def pairs(self, columns: Columns, most: int, queries: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The same conflicts as two arrays of rows."""
        found, counts = self.conflicts(columns, most, queries)
        return self._rows.repeat(counts), found[np.arange(most) < counts[:, None]]

    def region(self, columns: Columns) -> np.ndarray:
        found, counts = self.conflicts(columns, 1)
        lost = counts > 0
        self.witness[lost] = found[lost, 0]
        self.suspects[:] = np.concatenate([self._rows[lost], self._rows[~lost]])
        return ~lost

    def quick_test(self) -> tuple[Any, ...]:
        """The arguments of `refute` that follow the columns."""
        return self.weights, self.allowance, self.n - self.target, self.suspects, self.witness

    def missed(self, columns: Columns) -> np.ndarray | None:
        xs, ys = self.pairs(columns, 4, self._rows[self.positive])
        if not len(xs):
            return None
        step = len(xs) // 4096 + 1
        differ, _, lacking = search.compare(self.codes, xs[::step].copy(), ys[::step].copy())
        # At alpha 1 an attribute of any weight also parts x from a y that lacks it. Tolerance has no weights.
        return smallest_sets(differ | lacking & as_bits(np.flatnonzero(self.weights), len(self.all)))

    def _keeps(self, columns: Columns) -> bool:
        refuted, _ = tolerance.refute(self.cells, self.decision, as_array(columns), *self.quick_test())
        return not refuted and self.count(columns) == self.target

    def _adding(self, columns: Columns, candidates: Columns) -> np.ndarray:
        return self._toggling(columns, candidates, 1)

    def _dropping(self) -> np.ndarray:
        counts = np.empty(len(self.all), np.int64)
        for first in range(min(3, len(self.all))):
            counts[first::3] = self._toggling(self.all, self.all[first::3], -1)
        return counts

    def _toggling(self, columns: Columns, toggled: Columns, sign: int) -> np.ndarray:
        """The region's size with each attribute added or dropped.

        Any conflict in those subsets is a tolerant pair on the attributes that they all share, so one list of such
        pairs settles nearly every row for every subset. Only a row whose list overflowed may need a search of its own.
        """
        found, counts = self.conflicts(sorted(set(columns) - set(toggled)), LISTED, tolerant=True)
        alive = np.zeros((len(toggled), self.n), bool)
        change = (self.cells, as_array(columns), as_array(toggled), sign, self.weights, self.allowance)
        self._over(None, lambda some: tolerance.survivors(*change, found, counts, some, alive))
        sizes, unsure = alive.sum(axis=1), alive & (counts == LISTED)
        for t in np.flatnonzero(unsure.any(axis=1)).tolist():
            subset = sorted(set(columns) ^ {toggled[t]})
            sizes[t] -= np.count_nonzero(self.conflicts(subset, 1, self._rows[unsure[t]])[1])
        return sizes

    def _over(self, queries: np.ndarray | None, work: Any) -> None:
        queries = self._rows if queries is None else queries
        threaded = len(queries) > THREADED_ROWS
        spread(work, np.array_split(queries, THREADS) if threaded else [queries], threaded)
