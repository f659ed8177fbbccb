"""The scorer for a neighbourhood or a fuzzy similarity, in which rows are points.

The gap between two rows on an attribute is the difference of their coordinates, or 0 if either is
missing. Their distance is the sum of the gaps (p = 1), the sum of their squares (p = 2; no root is
taken), or the largest gap (p = ∞). Rows are related at any distance below `reach`. Under a fuzzy
similarity the reach is 1, and their degree is 1 less the distance.

An enemy of a row is a row with another decision. Dependency needs only each row's distance to its
nearest enemy, capped at the reach. A row with no enemy within reach is in the positive region, and
under a fuzzy similarity that distance is the row's membership of the region.

`slack` is how much more than all attributes a set may lose.
A method returns None where it has no quick answer, and the objective then takes the plain way.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels import distances
from ..kernels.arrays import Flags, Floats, Ints, Rows, Words
from ..measures import MEASURES, Loss
from ..relations import FAR, ROUNDING, FuzzySimilarity, Neighbourhood, coordinates
from ..table import DecisionTable
from .neighbours import Enemies, Neighbours, Space, TooNear
from .scorer import Scorer
from .sets import Columns, no_sets, smallest_sets, words_for

SORTED_AT_ONCE = 10**5  # values, of several attributes
MANY_ROWS = 1000  # with fewer, comparing all pairs is as quick as a shortcut
SUSPECT_SHARE = 1 / 4  # of the rows, at most, that `keeps` tries first
MOST_COUNTS = 10**7  # rows times classes, for counting by sorting
MOST_BLAMED = 128  # rows from which `missed` learns


class Added(NamedTuple):
    """What a call of `adding` found."""

    columns: set[int]
    candidates: Columns
    rows: Rows  # those that it searched
    has_enemy: Flags  # [place in `rows`, candidate]: whether one is still within reach


class Distances(Scorer):
    def __init__(
        self, table: DecisionTable, relation: Neighbourhood | FuzzySimilarity, measure: Loss
    ) -> None:
        super().__init__(table, relation, measure)
        self.space = Space(
            points=np.ascontiguousarray(coordinates(relation, table, self.all)),
            decision=self.decision,
            classes=len(table.classes),
            p=float(relation.p),
            reach=_reach_of(relation),
            fuzzy=self.fuzzy,
        )
        self._gap_power = 2 if relation.p == 2 else 1  # to which a gap is raised in a distance
        self._latest: Added | None = None
        self._suspects = self.all_rows[:0]  # rows that kept a near enemy for longer than most

    @cached_property
    def positive(self) -> np.ndarray:
        """The positive region under all attributes."""
        return self._membership(self._nearest_under_all)

    def region(self, columns: Columns) -> np.ndarray:
        """Each row's membership of the positive region under the columns."""
        if not columns:  # all rows are one point
            has_enemies = np.ptp(self.decision) > 0
            return self._membership(np.full(self.n, 0.0 if has_enemies else self.space.reach))
        rows = self._rows_at_risk(columns)
        nearest = np.full(self.n, self.space.reach)
        if len(rows):
            nearest[rows] = self._neighbours(columns, rows).nearest_enemies().distances
        return self._membership(nearest)

    def measured(self, columns: Columns) -> float:
        """The loss by any measure but dependency, from the class counts around each row."""
        if columns:
            return float(self._losses_from_counts(columns, [])[0])
        # Every row is related to all. So the rows of a class lose alike, and one stands for them.
        sizes = np.bincount(self.decision).astype(float)
        labels = np.flatnonzero(sizes)
        counts = np.tile(sizes, (len(labels), 1))
        return float(self.measure.of_counts(counts, labels) @ sizes[labels]) / self.n

    def class_counts(self, columns: Columns) -> Floats:
        """[row, class]: how many rows of that class are related to the row, on some columns."""
        all_counts = np.empty((self.n, self.space.classes))

        def store(counts: Floats, rows: Rows) -> None:
            all_counts[rows] = counts[:, :, 0]

        self._neighbours(columns, self.all_rows).count_classes([], False, store)
        return all_counts

    def keeps(self, columns: Columns, slack: float, dropped: int | None = None) -> bool | None:
        """Whether the columns are within the slack. One enemy that is too near ends the search."""
        if not (self.by_region and columns):
            return None
        needed = self._needed_distances(slack)
        suspects = self._suspects
        try:
            if needed[suspects].any():  # a few rows, among which a failure usually shows
                self._neighbours(columns, suspects).nearest_enemies(needed[suspects])
            enemies = self._neighbours(columns, self.all_rows).nearest_enemies(needed)
        except TooNear:
            return False
        return self._is_within(slack, enemies)

    def adding(self, columns: Columns, candidates: Columns) -> Floats:
        """The loss with each candidate added to the columns."""
        if not self.by_region and not columns and self._suits_sorting():
            return np.array([self._loss_on_one(a) for a in candidates])
        if not self.by_region:
            return self._losses_from_counts(columns, candidates)
        rows = self._rows_at_risk(columns)
        if self.n >= MANY_ROWS and len(self._suspects) < len(rows) <= SUSPECT_SHARE * self.n:
            self._suspects = rows
        if not columns:
            nearest = self._nearest_on_each(candidates)
        elif len(rows):
            nearest = self._neighbours(columns, rows).nearest_with_each(candidates)
        else:
            nearest = np.empty((0, len(candidates)))
        self._latest = Added(set(columns), candidates, rows, nearest < self.space.reach)
        return (len(rows) - self._membership(nearest).sum(axis=0)) / self.n

    def dropping(self) -> Floats | None:
        """For each attribute, the loss under all the others."""
        if not (self.monotone and self.all):
            return None
        return np.array(self._without_each(self.all))

    def missed(self, columns: Columns, slack: float) -> Words | None:
        """For some rows whose enemy is too near, the attributes of which an answer needs one."""
        if not self.by_region:
            return None
        enemies = self._neighbours(columns, self.all_rows).nearest_enemies()
        if self._is_within(slack, enemies):
            return no_sets()
        needed = self._needed_distances(slack)
        blamed = np.flatnonzero(enemies.distances < needed)
        if not len(blamed):  # the set fails by many small losses, and no one row is to blame
            return None
        blamed = blamed[:: len(blamed) // MOST_BLAMED + 1]
        return smallest_sets(self._separating_sets(columns, blamed, enemies, needed))

    def _separating_sets(
        self, columns: Columns, xs: Ints, enemies: Enemies, needed: Floats
    ) -> Words:
        """For each row x, a set of attributes, as bits, without which its enemy stays too near.

        To the pair's distance on the columns we add its other gaps, smallest first, for as long as
        it stays below needed[x]. The attributes that are then left over are the set.
        """
        points = self.space.points
        gaps = np.nan_to_num(np.abs(points[xs] - points[enemies.rows[xs]])) ** self._gap_power
        gaps[:, columns] = -1  # so that the columns sort first
        order = gaps.argsort(axis=1)
        steps = np.take_along_axis(gaps, order, axis=1).clip(0)
        # The first step stands for all the columns. With no columns, the enemy's distance is 0.
        steps[:, 0] = np.maximum(steps[:, 0], enemies.distances[xs])
        if self.space.p == math.inf:
            distance_so_far = np.maximum.accumulate(steps, axis=1)
        else:
            distance_so_far = np.add.accumulate(steps, axis=1)
        # Where rounding leaves a doubt, the attribute goes into the set, which is the safe side.
        far_enough = distance_so_far >= needed[xs, np.newaxis] * (1 - 1e-12)

        in_set = np.zeros((len(xs), 64 * words_for(len(self.all))), bool)
        np.put_along_axis(in_set, order, far_enough, axis=1)
        in_set[:, columns] = False
        return np.packbits(in_set, axis=1, bitorder="little").view(np.uint64)

    def _neighbours(self, columns: Columns, rows: Rows) -> Neighbours:
        return Neighbours(self.space, columns, rows, self.check_time)

    @cached_property
    def _nearest_under_all(self) -> Floats:
        """Each row's distance to its nearest enemy under all attributes. No subset gives more."""
        return self._neighbours(self.all, self.all_rows).nearest_enemies().distances

    def _membership(self, nearest: Floats) -> np.ndarray:
        """Membership of the positive region, from the distance to the nearest enemy."""
        if self.fuzzy:
            return nearest
        return nearest >= self.space.reach

    def _is_within(self, slack: float, enemies: Enemies) -> bool:
        """Whether a set that leaves these nearest enemies loses no more than it may."""
        return self.outside(self._membership(enemies.distances)) <= self.full + slack

    def _needed_distances(self, slack: float) -> Floats:
        """For each row, the distance below which its enemy alone costs more than the slack."""
        spare_rows = slack * self.n
        if self.fuzzy:
            return self._nearest_under_all - spare_rows
        if spare_rows >= 1:  # any one row may be lost
            return np.zeros(self.n)
        return self.space.reach * self.positive

    def _rows_at_risk(self, columns: Columns) -> Rows:
        """The rows that may have an enemy within reach under the columns.

        If the latest `adding` tried just these columns, it knows them. Otherwise any row may. The
        other rows need no search: they stay safe as columns are added, and are no row's near enemy.
        """
        latest = self._latest
        if latest is None or not columns:
            return self.all_rows
        if set(columns[:-1]) == latest.columns and columns[-1] in latest.candidates:
            place = latest.candidates.index(columns[-1])
            return latest.rows[latest.has_enemy[:, place]]
        return self.all_rows

    def _nearest_on_each(self, candidates: Columns) -> Floats:
        """[row, candidate]: the distance to the nearest enemy on that one attribute.

        With no attribute chosen, a k-d tree could skip no row. So sorting finds the enemies.
        """
        nearest = np.full((len(candidates), self.n), FAR)
        at_once = SORTED_AT_ONCE // self.n + 1
        for low in range(0, len(candidates), at_once):
            some = slice(low, low + at_once)
            values = self.space.points.T[candidates[some]]
            orders = values.argsort(axis=1)
            distances.nearest_by_sorting(values, orders, self.decision, nearest[some])
        nearest **= self._gap_power
        return np.minimum(nearest, self.space.reach, out=nearest).T

    def _suits_sorting(self) -> bool:
        """Whether `_loss_on_one` is right, and quicker than a k-d tree that can skip no row."""
        counts_fit = self.n * self.space.classes <= MOST_COUNTS
        return not self.fuzzy and self.n >= MANY_ROWS and counts_fit

    def _loss_on_one(self, column: int) -> float:
        """The loss of one attribute alone, by a measure of the class counts around each row.

        In the order of the values, a row's neighbours are one stretch of rows, and those at the end
        that lack a value. So their counts are differences of running totals.
        """
        self.check_time()
        order = self.space.points[:, column].argsort()  # NaN comes last
        values = self.space.points[order, column]
        labels = self.decision[order]
        known = values[: np.count_nonzero(~np.isnan(values))]
        before = np.zeros((self.n + 1, self.space.classes))  # [i, class]: among the first i rows
        before[np.arange(1, self.n + 1), labels] = 1
        before = before.cumsum(axis=0)

        radius = self.space.reach ** (1 / self._gap_power)
        starts = np.zeros(self.n, np.int64)  # a row that lacks the value is related to all
        ends = np.full(self.n, len(known))
        starts[: len(known)] = known.searchsorted(known - radius, side="left")
        ends[: len(known)] = known.searchsorted(known + radius, side="right")
        lacking = before[-1] - before[len(known)]
        counts = before.take(ends, axis=0) - before.take(starts, axis=0) + lacking
        return float(self.measure.of_counts(counts, labels).mean())

    def _losses_from_counts(self, columns: Columns, candidates: Columns) -> Floats:
        """The loss with each candidate added, by a measure of the class counts around each row.

        With no candidates, it has one item: the loss of the columns themselves.
        """

        def summed_losses(counts: Floats, rows: Rows) -> Floats:
            # The measure takes a line of counts for each case: here, a row with a candidate.
            _, classes, sets = counts.shape
            lines = counts.transpose(0, 2, 1).reshape(-1, classes)
            losses = self.measure.of_counts(lines, self.decision[rows].repeat(sets))
            return losses.reshape(len(rows), sets).sum(axis=0)

        enemies_only = self.measure == MEASURES["pairs"]  # it ignores a row's own class
        neighbours = self._neighbours(columns, self.all_rows)
        sums = neighbours.count_classes(candidates, enemies_only, summed_losses)
        return np.sum(sums, axis=0) / self.n

    def _without_each(self, columns: Columns) -> list[float]:
        """For each of the columns, the loss under all attributes but that one. Monotone only.

        If dropping all of them at once loses nothing, then neither does dropping any one. Otherwise
        each half is tried in the same way.
        """
        loss = self.loss(sorted(set(self.all).difference(columns)))
        if len(columns) == 1 or loss == self.full:
            return [loss] * len(columns)
        middle = len(columns) // 2
        return self._without_each(columns[:middle]) + self._without_each(columns[middle:])


def _reach_of(relation: Neighbourhood | FuzzySimilarity) -> float:
    """The least distance at which two rows are not related at all."""
    if isinstance(relation, FuzzySimilarity):
        return 1.0
    # Two categories lie FAR apart, and stay unrelated however large the radius is.
    radius = min(relation.radius + ROUNDING, FAR / 2)
    if relation.p == 2:
        radius = radius**2
    return math.nextafter(radius, math.inf)
