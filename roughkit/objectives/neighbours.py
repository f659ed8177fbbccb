"""Asking a k-d tree which rows lie within reach of each other.

Rows are points. Their distance joins their gaps on some attributes, by the sum (p = 1), the sum of
squares (p = 2) or the maximum. An enemy of a row is a row with another decision.

The tree is built on the chosen columns. A question may also name candidates, and is then answered
with each of those added to the columns in turn. The kernel answers for a batch of rows at a time,
so that memory stays small, and time limits and Ctrl-C are heard in between.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from ..kernels import distances, spread
from ..kernels.arrays import Codes, Floats, Rows
from ..kernels.distances import COUNTS, LEAF, NEAREST, KdTree, Query
from .sets import Columns, as_array

THREADED_ROWS = 4000  # below this, starting threads costs more than they save
FEW_CLASSES = 4  # with no more than these, the tree parts the classes first
VECTOR = 8  # candidates that the kernel updates at once

# The limits on one batch.
BATCH_GAPS = 2 * 10**8  # that it computes, if the tree can skip no row
BATCH_ANSWERS = 10**6  # numbers
BATCH_ROWS = 600

Result = TypeVar("Result")


class TooNear(Exception):
    """One row's enemy is near enough to show that a set of columns fails."""


class Space(NamedTuple):
    """A table's rows as points, and how near two must be to be related."""

    points: Floats  # [row, attribute], with NaN where a value is missing
    decision: Codes
    classes: int
    p: float
    reach: float  # rows are related at any distance below this
    fuzzy: bool  # whether they are then related to the degree 1 less their distance


class Enemies(NamedTuple):
    """Each row's nearest enemy. Unless fuzzy, any enemy within reach may stand for the nearest."""

    distances: Floats  # the reach, if none is nearer
    rows: Rows  # meaningful only where one is nearer


class Neighbours:
    """A k-d tree of some rows, one or more, on some columns. No other row is anyone's neighbour.

    In what it takes and returns, rows are numbered by their places in `rows`.
    """

    def __init__(
        self, space: Space, columns: Columns, rows: Rows, check_time: Callable[[], None]
    ) -> None:
        n = len(rows)
        self._space = space
        self._rows = rows
        self._check_time = check_time
        # A leaf holds at least a quarter of LEAF rows, or a whole class. Half the nodes are leaves.
        most_nodes = 2 * n // (LEAF // 4) + 4 * FEW_CLASSES
        self._tree = KdTree(
            points=np.zeros((len(columns), n + LEAF)),
            labels=np.empty(n, np.int32),
            nodes=np.empty((most_nodes, 4), np.int64),
            boxes=np.empty((most_nodes, 2, len(columns))),
        )
        self._order = np.arange(n, dtype=np.uint32)  # the tree's i-th row is our row _order[i]
        self._witness = np.zeros(n, np.uint32)  # in the tree's numbering: the enemy found for each
        points = self._coordinates(rows, columns)
        by_class = space.classes <= FEW_CLASSES
        distances.build_tree(points, space.decision[rows], by_class, self._order, self._tree)

    def nearest_enemies(self, needed: Floats | None = None) -> Enemies:
        """Each row's nearest enemy. Raises TooNear if that of row x is nearer than needed[x]."""
        nearest = self.nearest_with_each([], needed)
        enemies = np.empty(len(self._rows), np.uint32)
        enemies[self._order] = self._order[self._witness]
        return Enemies(nearest[:, 0], enemies)

    def nearest_with_each(self, candidates: Columns, needed: Floats | None = None) -> Floats:
        """[row, candidate]: the distance to the nearest enemy, as in `Enemies`."""
        nearest = np.empty((len(self._rows), max(len(candidates), 1)))

        def store(answers: Floats, rows: Rows) -> None:
            nearest[rows] = answers[:, 0]

        self._scan(NEAREST, candidates, store, enemies_only=True, needed=needed)
        return nearest

    def count_classes(
        self, candidates: Columns, enemies_only: bool, use: Callable[[Floats, Rows], Result]
    ) -> list[Result]:
        """Count the rows of each class within reach of each row; if fuzzy, sum their degrees.

        For each batch, `use` is given counts[row, class, candidate] and those rows' numbers. Its
        results are returned.
        """
        return self._scan(COUNTS, candidates, use, enemies_only, needed=None)

    def _scan(
        self,
        question: int,
        candidates: Columns,
        use: Callable[[Floats, Rows], Result],
        enemies_only: bool,
        needed: Floats | None,
    ) -> list[Result]:
        """Ask the kernel about each batch, and return what `use` makes of its answers and its rows.

        With no candidates, the answers are those for one candidate that changes no distance.
        """
        space = self._space
        n = len(self._rows)
        sets = max(len(candidates), 1)
        coordinates = self._candidate_coordinates(candidates)
        query = Query(coordinates, space.p, space.reach, question, space.fuzzy, enemies_only)
        needed_in_order = np.zeros(n) if needed is None else needed[self._order]
        if question == NEAREST:
            lines = 1
            initial_answer = space.reach
        else:
            lines = space.classes
            initial_answer = 0.0
        width = coordinates.shape[1]

        gaps_per_row = n * (len(self._tree.points) + sets)
        batch_size = min(BATCH_GAPS // gaps_per_row, BATCH_ANSWERS // (lines * width), BATCH_ROWS)
        batch_size = max(batch_size, 1)

        def scan_from(first: int) -> Result:
            self._check_time()
            rows = self._order[first : first + batch_size]
            answers = np.full((len(rows), lines, width), initial_answer)
            if not distances.scan(
                self._tree, query, first, answers, self._witness, needed_in_order
            ):
                raise TooNear
            return use(answers[:, :, :sets], rows)

        return spread(scan_from, range(0, n, batch_size), threaded=n > THREADED_ROWS)

    def _candidate_coordinates(self, candidates: Columns) -> Floats:
        """[row in the tree's order, candidate]. With no candidates, a column of zeros stands in.

        The first candidate is repeated at the end, to fill up the kernel's last vector.
        """
        if not candidates:
            return np.zeros((len(self._rows), 1))
        padding = [candidates[0]] * (-len(candidates) % VECTOR)
        return self._coordinates(self._rows[self._order], [*candidates, *padding])

    def _coordinates(self, table_rows: Rows, columns: Columns) -> Floats:
        return self._space.points.take(as_array(columns), axis=1).take(table_rows, axis=0)
