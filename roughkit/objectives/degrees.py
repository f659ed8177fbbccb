"""A relation's matrix, some rows at a time: joined from each attribute's degrees, or asked of `related` row by row."""

from functools import cached_property
from typing import Any

import numpy as np

from .._checks import name_of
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

BLOCK = 1 << 17  # degrees in a block of rows, so that a few blocks fit the processor's cache
BUDGET = (
    680 * 10**6
)  # bytes of degrees that are kept; those of later rows are computed anew each time


def degrees_for(table: DecisionTable, relation: Relation) -> "ByAttribute | ByRow":
    plain = is_tolerance(relation) and (table.complete or not getattr(relation, "alpha", 0))
    if plain or type(relation) in (Pairwise, Neighbourhood, FuzzySimilarity):
        return ByAttribute(table, Tolerance() if plain else relation)
    return ByRow(table, relation)


class ByRow:
    """Any relation, through its `related` method."""

    def __init__(self, table: DecisionTable, relation: Relation) -> None:
        self.table, self.relation, self.fuzzy = table, relation, getattr(relation, "fuzzy", False)
        self.blocks = [range(low, min(low + 8, len(table))) for low in range(0, len(table), 8)]

    def related(self, rows: range, columns: Columns) -> np.ndarray:
        names = [self.table.attributes[a] for a in sorted(columns)]
        return np.array([self._members(row, names) for row in rows], float)

    def _members(self, row: int, names: list[Any]) -> np.ndarray:
        members = np.array(
            self.relation.related(self.table, names, row), float if self.fuzzy else None
        )
        valid = ((members >= 0) & (members <= 1)).all() if self.fuzzy else members.dtype == bool
        if members.shape != (len(self.table),) or not valid:
            wanted = (
                "degrees in [0, 1]" if self.fuzzy else "booleans (or degrees, with `fuzzy = True`)"
            )
            raise ValueError(
                f"{name_of(self.relation)}.related must return {len(self.table)} {wanted}, one for each row; "
                f"on {names} it returned {members.dtype} of shape {members.shape}"
            )
        members[row] = 1
        return members


class ByAttribute:
    """A relation that joins a degree on each attribute by a t-norm."""

    def __init__(self, table: DecisionTable, relation: Any) -> None:
        self.table, self.relation, n = table, relation, len(table)
        self.join = COMBINE[relation.combine]
        self.t_norm = T_NORMS.index(relation.combine)
        step = max(1, BLOCK // n)
        self.blocks = [range(low, min(low + step, n)) for low in range(0, n, step)]
        room = BUDGET // (8 * n * (len(table.attributes) + 1))
        self._kept_rows = (
            min(n, room) if 4 * room >= n else 0
        )  # a small share would save too little time
        self._known: set[tuple[range, int]] = set()
        self._latest: dict[range, tuple[set[int], np.ndarray]] = {}

    def related(self, rows: range, columns: Columns) -> np.ndarray:
        return self.finish(self.joined(rows, columns).copy())

    def finish(self, joined: np.ndarray) -> np.ndarray:
        """Under a crisp relation, any degree that is left counts in full."""
        return joined if getattr(self.relation, "fuzzy", False) else np.ceil(joined)

    def joined(self, rows: range, columns: Columns) -> np.ndarray:
        """The columns' degrees, joined. It goes on from the latest answer where it can, so that is only lent."""
        done, joined = self._latest.pop(rows, (set(), None))
        if joined is None or not done.issubset(columns):
            done, joined = set(), np.ones((len(rows), len(self.table)))
        for a in sorted(set(columns) - done):
            self.join(joined, self.of(rows, a), out=joined)
        if rows.stop <= self._kept_rows:
            self._latest[rows] = set(columns), joined
        return joined

    def of(self, rows: range, column: int) -> np.ndarray:
        """The degrees on one attribute."""
        if rows.stop > self._kept_rows:
            return self.relation._degrees(self.table, column, rows)
        if (rows, column) not in self._known:
            self._kept[column, rows.start : rows.stop] = self.relation._degrees(
                self.table, column, rows
            )
            self._known.add((rows, column))
        return self._kept[column, rows.start : rows.stop]

    @cached_property
    def _kept(self) -> np.ndarray:
        return np.empty((len(self.table.attributes), self._kept_rows, len(self.table)))
