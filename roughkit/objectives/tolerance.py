"""The scorer for an incomplete table, under tolerance or variable precision."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..kernels import THREADS, search, spread, tolerance
from ..kernels.search import Conflicts
from ..kernels.tolerance import Join, Refuter
from ..measures import Loss
from ..table import DecisionTable
from .scorer import Scorer
from .sets import Columns, as_array, as_bits, smallest_sets

THREADED_ROWS = 20_000
LISTED = 32  # conflicts listed per row when scoring candidates; almost no useless candidate survives so many


class Tolerances(Scorer):
    def __init__(self, table: DecisionTable, relation: Any, measure: Loss) -> None:
        super().__init__(table, relation, measure)
        self.weights, self.allowance = self.rule = relation._rule(table)
        self.codes, self.cells = table.codes.T, table.codes.copy(order="C")
        self._sizes = [len(values) for values in table.categories]
        self._size = max([*self._sizes, len(table.classes)])
        self.idle = (
            {a for a, size in enumerate(self._sizes) if size <= 1} if self.allowance == 1 else ()
        )
        self.suspects, self.witness = self._rows.copy(), self._rows.copy()

    def pairs(
        self, columns: Columns, most: int, queries: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to `most` conflicts of each query, as two arrays of rows."""
        found, counts = self._listed(self._join(columns), most, queries)
        return self._rows.repeat(counts), found.ravel().compress(found.ravel() < self.n)

    def region(self, columns: Columns) -> np.ndarray:
        found, counts = self._listed(self._join(columns), 1)
        lost = counts > 0
        self.witness[lost] = found[lost, 0]
        self.suspects[:] = np.concatenate([self._rows[lost], self._rows[~lost]])
        return ~lost

    def measured(self, columns: Columns) -> float:
        join, counts = self._join(columns), np.zeros((self.n, len(self.table.classes)))
        self._over(None, lambda some: tolerance.class_counts(join, some, counts))
        return float(self.measure.of_counts(counts, self.decision).mean())

    def missed(self, columns: Columns, slack: float) -> np.ndarray | None:
        if not (self.by_region and 0 <= slack * self.n < 0.5):
            return None
        xs, ys = self.pairs(columns, 4, self._rows[self.positive])
        if not len(xs):
            return np.empty(0)
        step = len(xs) // 4096 + 1
        differ, _, lacking = search.compare(self.codes, xs[::step].copy(), ys[::step].copy())
        # At alpha 1 an attribute of any weight also distinguishes x from a y that lacks it. Tolerance has no weights.
        return smallest_sets(
            differ | lacking & as_bits(np.flatnonzero(self.weights), len(self.all))
        )

    def conflicts(self, columns: Columns | None, slack: float) -> Conflicts:
        if not self.by_region:
            return super().conflicts(columns, slack)
        xs, ys = (self._rows[:0],) * 2 if columns is None else self.pairs(columns, 2)
        pairs = np.concatenate([*search.compare(self.codes, xs, ys), xs[:, None]], axis=1)
        return Conflicts(pairs, self.rule, self._spare(slack))

    def refuter(self, slack: float) -> Refuter:
        return Refuter(
            self.cells, self.decision, self.rule, self._spare(slack), self.suspects, self.witness
        )

    def keeps(self, columns: Columns, slack: float, dropped: int | None = None) -> bool | None:
        refuted, _ = tolerance.refute(self.refuter(slack), as_array(columns))
        return False if refuted else None

    def adding(self, columns: Columns, candidates: Columns) -> np.ndarray | None:
        return self._toggling(columns, candidates, 1) / self.n if self.by_region else None

    def dropping(self) -> np.ndarray | None:
        if not self.by_region:
            return None
        lost = np.empty(len(self.all), np.int64)
        for first in range(min(3, len(self.all))):
            lost[first::3] = self._toggling(self.all, self.all[first::3], -1)
        return lost / self.n

    def _spare(self, slack: float) -> int:
        """How many rows a set may lose from the positive region. Only dependency sets a limit."""
        return int((self.full + slack) * self.n) if self.by_region else self.n

    def _toggling(self, columns: Columns, toggled: Columns, sign: int) -> np.ndarray:
        """The rows lost with each attribute added or dropped.

        Any conflict in those subsets is a tolerant pair on the attributes that they all share, so one list of such
        pairs settles nearly every row for every subset. Only a row whose list overflowed may need a search of its own.
        """
        found, counts = self._listed(
            self._join(sorted(set(columns) - set(toggled)), tolerant=True), LISTED
        )
        alive = np.zeros((len(toggled), self.n), bool)
        change = (self._join(columns), as_array(toggled), sign)
        self._over(None, lambda some: tolerance.survivors(*change, found, counts, some, alive))
        lost, unsure = self.n - alive.sum(axis=1), alive & (counts == LISTED)
        for t in np.flatnonzero(unsure.any(axis=1)).tolist():
            subset = sorted(set(columns) ^ {toggled[t]})
            lost[t] += np.count_nonzero(
                self._listed(self._join(subset), 1, self._rows[unsure[t]])[1]
            )
        return lost

    def _join(self, columns: Columns, tolerant: bool = False) -> Join:
        """The relation on these columns; or plain tolerance, in which a row may lack any share of the weight."""
        order = as_array(
            sorted(columns, key=self._sizes.__getitem__, reverse=True)
        )  # the finest splits first
        rule = (self.weights, 1.0) if tolerant else self.rule
        return Join(self.codes, self.cells, self.decision, self._size, order, rule)

    def _listed(
        self, join: Join, most: int, queries: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to `most` rows in conflict with each query, and how many were listed."""
        found, counts = np.full((self.n, most), self.n, np.uint32), np.zeros(self.n, np.int32)
        self._over(queries, lambda some: tolerance.conflicts(join, some, found, counts))
        return found, counts

    def _over(self, queries: np.ndarray | None, work: Callable[[np.ndarray], None]) -> None:
        self.check_time()
        queries = self._rows if queries is None else queries
        threaded = len(queries) > THREADED_ROWS
        spread(work, np.array_split(queries, THREADS) if threaded else [queries], threaded)
