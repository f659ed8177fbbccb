"""The scorer for any relation and any measure of a row, on the relation's matrix, a block of rows at a time."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..kernels import spread
from ..kernels.degrees import MIN, greatest
from ..measures import Loss
from ..relations import Relation
from ..table import DecisionTable
from .degrees import ByAttribute, degrees_for
from .scorer import Scorer
from .sets import Columns

THREADED_PAIRS = (
    10**6
)  # of rows, over all the sets scored at once; below this, threads cost more than they save


class Matrix(Scorer):
    def __init__(self, table: DecisionTable, relation: Relation, measure: Loss) -> None:
        super().__init__(table, relation, measure)
        self.degrees = degrees_for(table, relation)

    def measured(self, columns: Columns) -> float:
        return float(
            self._over(
                lambda rows: self._losses(rows, columns, self.degrees.related(rows, columns))
            ).mean()
        )

    def region(self, columns: Columns) -> np.ndarray:
        nearest = self._over(lambda rows: self._nearest(rows, columns))
        return 1 - nearest if self.fuzzy else nearest == 0

    def adding(self, columns: Columns, candidates: Columns) -> np.ndarray | None:
        if not isinstance(degrees := self.degrees, ByAttribute):
            return None

        def totals(rows: range) -> np.ndarray:
            chosen, sums = degrees.joined(rows, columns), np.empty((1, len(candidates)))
            own = self.decision[rows.start : rows.stop]
            for k, a in enumerate(candidates):
                self.check_time()
                added = degrees.of(rows, a)
                if self.by_region:
                    losses = degrees.finish(
                        greatest(chosen, added, degrees.t_norm, own, self.decision)
                    )
                else:
                    losses = self._losses(
                        rows, [*columns, a], degrees.finish(degrees.join(chosen, added))
                    )
                sums[0, k] = losses.sum()
            return sums

        return self._over(totals, len(candidates)).sum(axis=0) / self.n

    def _nearest(self, rows: range, columns: Columns) -> np.ndarray:
        """Each row's greatest degree to a row of another class."""
        related = self.degrees.related(rows, columns)
        return greatest(related, related, MIN, self.decision[rows.start : rows.stop], self.decision)

    @cached_property
    def _in_class(self) -> np.ndarray:
        """Rows by classes, which only a measure of class counts needs."""
        return (self.decision[:, None] == np.arange(len(self.table.classes))).astype(float)

    def _losses(self, rows: range, columns: Columns, related: np.ndarray) -> np.ndarray:
        own, names = (
            self.decision[rows.start : rows.stop],
            (self.table.attributes[a] for a in columns),
        )
        if self.measure.sees == "relation":
            return self.measure.checked(
                self.measure(related, own[:, None], self.decision), len(rows), names
            )
        return self.measure.of_counts(related @ self._in_class, own, names)

    def _over(self, work: Callable[[range], np.ndarray], sets: int = 1) -> np.ndarray:
        """Work on every block. A user's `related` is mostly Python, which threads would only slow."""

        def in_time(rows: range) -> np.ndarray:
            self.check_time()
            return work(rows)

        threaded = sets * self.n**2 > THREADED_PAIRS and isinstance(self.degrees, ByAttribute)
        return np.concatenate(spread(in_time, self.degrees.blocks, threaded))
