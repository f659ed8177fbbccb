"""The scorer for any relation and any measure of a row. It works on the relation's matrix.

The matrix has the degree, from 0 to 1, to which each row is related to each other. It may be too
large to hold, so it is made a block at a time: the lines of a range of rows. An enemy of a row is a
row with another decision. By dependency, a row's loss is its greatest degree to an enemy.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from .._checks import warn
from ..kernels import spread
from ..kernels.arrays import Floats
from ..kernels.degrees import MIN, greatest_to_enemy
from ..measures import Loss
from ..relations import Relation
from ..table import DecisionTable
from .degrees import ByAttribute, degrees_for
from .scorer import Scorer
from .sets import Columns

# Pairs of rows, over all the sets scored at once. Below this, threads cost more than they save.
THREADED_PAIRS = 10**6
MANY_ROWS = 20_000  # with more, one pass over the matrix takes seconds for each attribute


class Matrix(Scorer):
    def __init__(self, table: DecisionTable, relation: Relation, measure: Loss) -> None:
        super().__init__(table, relation, measure)
        self.degrees = degrees_for(table, relation)
        if self.n > MANY_ROWS:
            warn(
                f"this model compares every pair of the {self.n:,} rows, which can take minutes "
                "for each set of attributes; a sample of the rows is much quicker"
            )

    def measured(self, columns: Columns) -> float:
        """The loss by any measure but dependency: the mean of the rows' losses."""

        def losses_of(rows: range) -> Floats:
            return self._row_losses(rows, columns, self.degrees.related(rows, columns))

        return float(np.concatenate(self._on_blocks(losses_of)).mean())

    def region(self, columns: Columns) -> np.ndarray:
        """Each row's membership of the positive region: 1 less its greatest degree to an enemy."""

        def to_enemy_of(rows: range) -> Floats:
            related = self.degrees.related(rows, columns)
            own = self.decision[rows.start : rows.stop]
            # The kernel joins two matrices. The minimum of one and itself is that one.
            return greatest_to_enemy(related, related, MIN, own, self.decision)

        to_enemy = np.concatenate(self._on_blocks(to_enemy_of))
        if self.fuzzy:
            return 1 - to_enemy
        return to_enemy == 0

    def adding(self, columns: Columns, candidates: Columns) -> Floats | None:
        """The loss with each candidate added; None unless the relation works by attribute."""
        if not isinstance(self.degrees, ByAttribute):
            return None
        sums_of = partial(self._summed_losses, self.degrees, columns, candidates)
        return np.sum(self._on_blocks(sums_of, sets=len(candidates)), axis=0) / self.n

    def _summed_losses(
        self, degrees: ByAttribute, columns: Columns, candidates: Columns, rows: range
    ) -> Floats:
        """With each candidate added to the columns, the sum of the losses of one block's rows.

        The columns' degrees are joined once, and each candidate's are then joined to those.
        """
        chosen = degrees.joined(rows, columns)
        own = self.decision[rows.start : rows.stop]
        sums = np.empty(len(candidates))
        for place, candidate in enumerate(candidates):
            self.check_time()
            added = degrees.on_attribute(rows, candidate)
            if self.by_region:
                to_enemy = greatest_to_enemy(chosen, added, degrees.t_norm, own, self.decision)
                losses = degrees.memberships(to_enemy)
            else:
                related = degrees.memberships(degrees.join(chosen, added))
                losses = self._row_losses(rows, [*columns, candidate], related)
            sums[place] = losses.sum()
        return sums

    def _row_losses(self, rows: range, columns: Columns, related: Floats) -> Floats:
        """The loss of each row of a block, from its line of the matrix under these columns."""
        own = self.decision[rows.start : rows.stop]
        names = (self.table.attributes[a] for a in columns)  # read only for an error message
        if self.measure.sees == "relation":
            losses = self.measure(related, own[:, np.newaxis], self.decision)
            return self.measure.checked(losses, len(rows), names)
        counts = related @ self._in_class
        return self.measure.of_counts(counts, own, names)

    @cached_property
    def _in_class(self) -> Floats:
        """[row, class]: 1 where the row has that decision, and else 0."""
        classes = np.arange(len(self.table.classes))
        return (self.decision[:, np.newaxis] == classes).astype(float)

    def _on_blocks(self, work: Callable[[range], Floats], sets: int = 1) -> list[Floats]:
        """The result of the work on each block. `sets` is how many sets of columns it scores."""

        def work_in_time(rows: range) -> Floats:
            self.check_time()
            return work(rows)

        # Any other relation is asked through its `related`: mostly Python, which threads only slow.
        threaded = isinstance(self.degrees, ByAttribute) and sets * self.n**2 > THREADED_PAIRS
        return spread(work_in_time, self.degrees.blocks, threaded)
