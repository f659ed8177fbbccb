"""The scorer for a neighbourhood or a fuzzy similarity. Dependency needs only each row's nearest enemy."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..kernels import distances, spread
from ..kernels.distances import COUNTS, LEAF, NEAREST, Query, Tree
from ..measures import MEASURES, Loss
from ..relations import FAR, coordinates
from ..table import DecisionTable
from .scorer import Scorer
from .sets import Columns, as_array, smallest_sets

THREADED_ROWS = 4000  # below this, starting threads costs more than they save
STRETCH = (
    2 * 10**8
)  # gaps in one call of the kernel at worst, so that Ctrl-C and time limits are heard


class TooNear(Exception):
    """One row's enemy is enough to show that a set fails."""


class Distances(Scorer):
    def __init__(self, table: DecisionTable, relation: Any, measure: Loss) -> None:
        super().__init__(table, relation, measure)
        self.points, self.p = (
            np.ascontiguousarray(coordinates(relation, table, self.all)),
            float(relation.p),
        )
        # Rows are related below this distance, in the kernel's terms: without the root, for p = 2.
        radius = 1.0 if self.fuzzy else min(relation.radius + 1e-9, FAR / 2)
        self.reach = (
            1.0 if self.fuzzy else math.nextafter(radius**2 if self.p == 2 else radius, math.inf)
        )
        # From the latest `adding`: its columns and candidates, its rows, and which have an enemy under each candidate.
        self._latest: tuple[set[int], Columns, np.ndarray, np.ndarray] = (
            set(),
            [],
            self._rows,
            np.empty(0),
        )

    @cached_property
    def positive(self) -> np.ndarray:
        return self._membership(self._farthest)

    def region(self, columns: Columns) -> np.ndarray:
        if not columns:
            return self._membership(np.full(self.n, self.reach * (np.ptp(self.decision) == 0)))
        rows = self._exposed(columns)
        nearest = np.full(self.n, self.reach)
        nearest[rows] = self._nearest(columns, (), rows)[0][:, 0]
        return self._membership(nearest)

    def measured(self, columns: Columns) -> float:
        if not columns:
            sizes = np.bincount(self.decision).astype(float)
            labels = np.flatnonzero(sizes)
            return (
                float(
                    self.measure.of_counts(np.tile(sizes, (len(labels), 1)), labels) @ sizes[labels]
                )
                / self.n
            )
        return float(self._summed(columns, [])[0])

    def missed(self, columns: Columns, slack: float) -> np.ndarray | None:
        """A pair that lies too close stays so while its smallest gaps are added. Every answer has one of the others."""
        if not self.by_region:
            return None
        nearest, enemies = self._nearest(columns)
        if self.outside(self._membership(nearest[:, 0])) <= self.full + slack:
            return np.empty(0)
        needed = self._needed(slack)
        xs = np.flatnonzero(nearest[:, 0] < needed)
        if not len(xs):  # no one row is to blame
            return None
        xs = xs[:: len(xs) // 128 + 1]
        gaps = np.nan_to_num(np.abs(self.points[xs] - self.points[enemies[xs]])) ** (
            2 if self.p == 2 else 1
        )
        gaps[:, columns] = -1
        order = gaps.argsort(axis=1)
        joined = np.take_along_axis(gaps, order, axis=1).clip(0)
        joined[:, 0] = np.maximum(joined[:, 0], nearest[xs, 0])
        joined = (np.maximum if self.p == math.inf else np.add).accumulate(joined, axis=1)
        enough = np.zeros((len(xs), -(-len(self.all) // 64) * 64), bool)
        np.put_along_axis(enough, order, joined >= needed[xs, None] * (1 - 1e-12), axis=1)
        enough[:, columns] = False
        return smallest_sets(np.packbits(enough, axis=1, bitorder="little").view(np.uint64))

    @cached_property
    def _farthest(self) -> np.ndarray:
        """Each row's nearest enemy under all attributes, which no subset puts farther."""
        return self._nearest(self.all)[0][:, 0]

    def _needed(self, slack: float) -> np.ndarray:
        """For each row, the distance within which one enemy alone costs more than the objective allows."""
        rows = slack * self.n
        return self._farthest - rows if self.fuzzy else self.reach * (self.positive & (rows < 1))

    def _membership(self, nearest: np.ndarray) -> np.ndarray:
        return nearest if self.fuzzy else nearest >= self.reach

    def keeps(self, columns: Columns, slack: float, dropped: int | None = None) -> bool | None:
        if not (self.by_region and columns):
            return None
        try:
            nearest = self._nearest(columns, needed=self._needed(slack))[0][:, 0]
        except TooNear:
            return False
        return self.outside(self._membership(nearest)) <= self.full + slack

    def adding(self, columns: Columns, candidates: Columns) -> np.ndarray:
        if not self.by_region:
            return self._summed(columns, candidates)
        rows = self._exposed(columns)
        nearest = (
            self._nearest(columns, candidates, rows)[0]
            if columns
            else self._nearest_on_each(candidates)
        )
        self._latest = set(columns), candidates, rows, nearest < self.reach
        return (len(rows) - self._membership(nearest).sum(axis=0)) / self.n

    def dropping(self) -> np.ndarray | None:
        """Where half of the attributes do as well as all, none of the other half is missed."""

        def without_each(columns: Columns) -> list[float]:
            loss = self.loss(sorted(set(self.all).difference(columns)))
            if len(columns) == 1 or loss == self.full:
                return [loss] * len(columns)
            return without_each(columns[: len(columns) // 2]) + without_each(
                columns[len(columns) // 2 :]
            )

        return np.array(without_each(self.all)) if self.monotone and self.all else None

    def _exposed(self, columns: Columns) -> np.ndarray:
        """The rows that may have an enemy within reach. A row that is safe stays so, and endangers no other."""
        done, candidates, rows, exposed = self._latest
        if columns and set(columns[:-1]) == done and columns[-1] in candidates:
            return rows[exposed[:, candidates.index(columns[-1])]]
        return self._rows

    def _nearest_on_each(self, candidates: Columns) -> np.ndarray:
        """With no attribute chosen no row is far, but sorting finds the nearest enemies."""
        nearest, step = np.full((len(candidates), self.n), FAR), 10**5 // self.n + 1
        for low in range(0, len(candidates), step):
            values = self.points.T[candidates[low : low + step]]
            distances.sweep(
                values, values.argsort(axis=1), self.decision, nearest[low : low + step]
            )
        nearest **= 2 if self.p == 2 else 1
        return np.minimum(nearest, self.reach, out=nearest).T

    def _nearest(
        self,
        columns: Columns,
        candidates: Columns = (),
        rows: np.ndarray | None = None,
        needed: Any = 0,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's distance to its nearest enemy among the rows, with each candidate; and with none, that enemy."""
        rows = self._rows if rows is None else rows
        nearest, enemies = (
            np.empty((len(rows), len(candidates) or 1)),
            np.zeros(len(rows), np.uint32),
        )

        def keep(out: np.ndarray, places: np.ndarray) -> None:
            nearest[places] = out[:, 0]

        if len(rows):
            order, _, witness = self._scan(NEAREST, columns, candidates, rows, keep, needed)
            enemies[order] = order[witness]
        return nearest, enemies

    def _part(self, rows: np.ndarray, columns: Columns) -> np.ndarray:
        return self.points.take(as_array(columns), axis=1).take(rows, axis=0)

    def _summed(self, columns: Columns, candidates: Columns) -> np.ndarray:
        def losses(out: np.ndarray, places: np.ndarray) -> np.ndarray:
            labels = self.decision[places]
            counts = out.transpose(0, 2, 1).reshape(-1, out.shape[1])
            return (
                self.measure.of_counts(counts, labels.repeat(out.shape[2]))
                .reshape(len(out), -1)
                .sum(axis=0)
            )

        return (
            np.sum(self._scan(COUNTS, columns, candidates, self._rows, losses)[1], axis=0) / self.n
        )

    def _scan(
        self,
        question: int,
        columns: Columns,
        candidates: Columns,
        rows: np.ndarray,
        digest: Callable[[np.ndarray, np.ndarray], Any],
        needed: Any = 0,
    ) -> tuple[np.ndarray, list[Any], np.ndarray]:
        """Ask the kernel, a stretch of rows at a time. Returns the rows' order, the digests, and the witnesses."""
        n, classes, count = len(rows), len(self.table.classes), len(candidates) or 1
        order, witness = np.arange(n, dtype=np.uint32), np.zeros(n, np.uint32)
        room = (
            n // 4 + 16
        )  # nodes; a leaf has at least a quarter of LEAF rows, but for those of a small class
        tree = Tree(
            np.zeros((len(columns), n + LEAF)),
            np.empty(n, np.int32),
            np.empty((room, 4), np.int64),
            np.empty((room, 2, len(columns))),
        )
        distances.plant(self._part(rows, columns), self.decision[rows], classes <= 4, order, tree)
        # Padding to whole vectors repeats a candidate. With none, a column of zeros stands for one.
        padded = list(candidates) + list(candidates[:1]) * (-count % 8)
        others = self._part(rows[order], padded) if padded else np.zeros((n, 1))
        shape = (1 if question == NEAREST else classes, others.shape[1])
        friends = question == COUNTS and self.measure != MEASURES["pairs"]
        query, needed = (
            Query(others, self.p, self.reach, question, self.fuzzy, friends),
            (np.zeros(n) + needed)[order],
        )
        step = max(1, min(STRETCH // (n * (len(columns) + count)), 10**6 // math.prod(shape), 600))

        def stretch(first: int) -> Any:
            self.check_time()
            out = np.full(
                (min(step, n - first), *shape), self.reach if question == NEAREST else 0.0
            )
            if not distances.scan(tree, query, first, out, witness, needed):
                raise TooNear
            return digest(out[:, :, :count], order[first : first + step])

        return order, spread(stretch, range(0, n, step), n > THREADED_ROWS), witness
