"""A relation's matrix, a block at a time.

The matrix has the degree, from 0 to 1, to which each row is related to each other. A block is a
range of rows, and its part of the matrix has a line for each of them and a column for every row.
Under a crisp relation, which is one that is not fuzzy, each degree is 0 or 1.

Both classes here offer `blocks`, and `related(rows, columns)` for each of those.
"""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._checks import name_of
from ..kernels.arrays import Floats
from ..kernels.degrees import T_NORMS
from ..relations import (
    COMBINE,
    FuzzySimilarity,
    Neighbourhood,
    Pairwise,
    Relation,
    Tolerance,
    is_tolerance,
)
from ..table import DecisionTable
from .sets import Columns

BLOCK_DEGREES = 1 << 17  # in one block, so that a few blocks fit the processor's cache
BLOCK_ROWS = 8  # where each row is a call of a user's code, so that a deadline is soon heard
BUDGET = 680 * 10**6  # bytes of degrees that are kept
BYTES_PER_DEGREE = 8


def degrees_for(table: DecisionTable, relation: Relation) -> "ByAttribute | ByRow":
    """The faster way to the relation's matrix.

    A relation's type must match exactly, since a user's subclass may have its own `related`.
    """
    if is_tolerance(relation):
        alpha = getattr(relation, "alpha", 0)
        if table.complete or alpha == 0:  # then variable precision is plain tolerance
            return ByAttribute(table, Tolerance())
    if type(relation) is Pairwise or type(relation) is Neighbourhood:
        return ByAttribute(table, relation)
    if type(relation) is FuzzySimilarity:
        return ByAttribute(table, relation)
    return ByRow(table, relation)


def _blocks_of(n: int, size: int) -> list[range]:
    """The rows 0 to n - 1, in ranges of this size. The last may be shorter."""
    return [range(low, min(low + size, n)) for low in range(0, n, size)]


class ByRow:
    """The matrix of any relation, asked of its `related` method row by row."""

    def __init__(self, table: DecisionTable, relation: Relation) -> None:
        self.table = table
        self.relation = relation
        self.fuzzy = getattr(relation, "fuzzy", False)
        self.blocks = _blocks_of(len(table), BLOCK_ROWS)

    def related(self, rows: range, columns: Columns) -> Floats:
        names = [self.table.attributes[a] for a in sorted(columns)]
        return np.array([self._line(row, names) for row in rows], float)

    def _line(self, row: int, names: list[Hashable]) -> np.ndarray:
        """One row's degrees to all rows, checked. A row is always related to itself."""
        answer = self.relation.related(self.table, names, row)
        if self.fuzzy:
            line = np.array(answer, float)
            valid = bool(((line >= 0) & (line <= 1)).all())
            wanted = "degrees in [0, 1]"
        else:
            line = np.array(answer)
            valid = line.dtype == bool
            wanted = "booleans (or degrees, with `fuzzy = True`)"
        if line.shape != (len(self.table),) or not valid:
            raise ValueError(
                f"{name_of(self.relation)}.related must return {len(self.table)} {wanted}, one for "
                f"each row; on {names} it returned {line.dtype} of shape {line.shape}"
            )
        line[row] = 1
        return line


class Joined(NamedTuple):
    """One block's degrees on a set of columns."""

    columns: set[int]
    degrees: Floats


class ByAttribute:
    """The matrix of a relation that has a degree on each attribute, and joins them by a t-norm.

    For as many rows as BUDGET allows, it keeps each attribute's degrees, and their latest join.
    Those of later rows are computed anew each time.
    """

    def __init__(
        self, table: DecisionTable, relation: Tolerance | Neighbourhood | FuzzySimilarity | Pairwise
    ) -> None:
        n = len(table)
        self.table = table
        self.relation = relation
        self.fuzzy = getattr(relation, "fuzzy", False)
        self.join = COMBINE[relation.combine]  # the t-norm as a NumPy function
        self.t_norm = T_NORMS.index(relation.combine)  # and as the kernel's number for it
        self.blocks = _blocks_of(n, max(1, BLOCK_DEGREES // n))

        matrices = len(table.attributes) + 1  # one for each attribute, and the join
        self._kept_rows = min(n, BUDGET // (BYTES_PER_DEGREE * n * matrices))
        if 4 * self._kept_rows < n:  # under a quarter of the rows would save too little time
            self._kept_rows = 0
        self._computed: set[tuple[range, int]] = set()  # the blocks and columns now in `_kept`
        self._latest: dict[range, Joined] = {}

    def related(self, rows: range, columns: Columns) -> Floats:
        """The block's part of the matrix, in an array that the caller may change."""
        return self.memberships(self.joined(rows, columns).copy())

    def memberships(self, joined: Floats) -> Floats:
        """The relation's own degrees, from joined ones: if it is crisp, any above 0 becomes 1."""
        if self.fuzzy:
            return joined
        return np.ceil(joined)

    def joined(self, rows: range, columns: Columns) -> Floats:
        """The block's degrees on the columns, joined by the t-norm.

        If the columns include those of the block's latest join, only the new ones are joined to it,
        in place. So the caller must not change the array, nor use it after the next call.
        """
        latest = self._latest.pop(rows, None)  # so that an error leaves no half-made join behind
        if latest is None or not latest.columns.issubset(columns):
            latest = Joined(set(), np.ones((len(rows), len(self.table))))
        degrees = latest.degrees
        for a in sorted(set(columns) - latest.columns):
            self.join(degrees, self.on_attribute(rows, a), out=degrees)
        if rows.stop <= self._kept_rows:
            self._latest[rows] = Joined(set(columns), degrees)
        return degrees

    def on_attribute(self, rows: range, column: int) -> Floats:
        """The block's degrees on one attribute."""
        if rows.stop > self._kept_rows:
            return self.relation.degrees(self.table, column, rows)
        kept = self._kept[column, rows.start : rows.stop]
        if (rows, column) not in self._computed:
            kept[:] = self.relation.degrees(self.table, column, rows)
            self._computed.add((rows, column))
        return kept

    @cached_property
    def _kept(self) -> Floats:
        """[attribute, row, other row], filled in as the degrees are asked for."""
        return np.empty((len(self.table.attributes), self._kept_rows, len(self.table)))
