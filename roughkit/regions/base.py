"""Regions under any relation, through its `related` method. The compiled subclasses override what they can speed up."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ..relations import Relation
from ..table import DecisionTable

Columns = Sequence[int]


def as_array(columns: Iterable[int]) -> np.ndarray:
    return np.array(columns, dtype=np.int64)


def as_bits(columns: Iterable[int], attributes: int) -> np.ndarray:
    """The columns as a row of 64-bit words."""
    words = [0] * ((attributes + 63) // 64)
    for a in map(int, columns):
        words[a >> 6] |= 1 << (a & 63)
    return np.array(words, dtype=np.uint64)


class Regions:
    """Attributes are column numbers here. `evaluated` counts the subsets whose dependency was asked for."""

    def __init__(self, table: DecisionTable, relation: Relation) -> None:
        self.table, self.relation = table, relation
        self.n, self.all = len(table), list(range(len(table.attributes)))
        self.monotone = bool(relation.monotone)
        self.evaluated = 0
        self._suspects: list[int] = []

    @cached_property
    def positive(self) -> np.ndarray:
        """The positive region under all attributes."""
        return self.region(self.all)

    @cached_property
    def target(self) -> int:
        return int(np.count_nonzero(self.positive))

    def region(self, columns: Columns) -> np.ndarray:
        return np.array([not self._is_lost(row, columns) for row in range(self.n)])

    def count(self, columns: Columns) -> int:
        return int(np.count_nonzero(self.region(columns)))

    def keeps(self, columns: Columns) -> bool:
        """Whether these columns keep dependency."""
        self.evaluated += 1
        return self._keeps(columns)

    def adding(self, columns: Columns, candidates: Columns) -> np.ndarray:
        """The region's size with each candidate added. The candidates are in column order."""
        self.evaluated += len(candidates)
        return self._adding(columns, candidates)

    def dropping(self) -> np.ndarray:
        """The region's size under all attributes but each one."""
        self.evaluated += len(self.all)
        return self._dropping()

    def prune(self, columns: Columns) -> list[int]:
        """Sweep in column order, dropping what is not needed, until a sweep drops nothing. Keeps the given order."""
        kept = list(columns)
        while True:
            before = len(kept)
            for a in sorted(kept):
                rest = [b for b in kept if b != a]
                if self._spares(a, rest):
                    kept = rest
            if self.monotone or len(kept) == before:  # under a monotone relation, what was needed stays needed
                return kept

    def missed(self, columns: Columns) -> np.ndarray | None:
        """Some sets that every reduct hits and these columns miss; None if they keep dependency. Monotone only."""
        row = self._first_lost(columns)
        if row is None:
            return None
        failing = list(columns)
        for a in sorted(set(self.all) - set(columns)):
            if self._is_lost(row, [*failing, a]):
                failing.append(a)
        return as_bits(set(self.all) - set(failing), len(self.all))[None]

    def _keeps(self, columns: Columns) -> bool:
        return self._first_lost(columns) is None if self.monotone else self.count(columns) == self.target

    def _spares(self, attribute: int, rest: Columns) -> bool:
        return self.keeps(rest)

    def _adding(self, columns: Columns, candidates: Columns) -> np.ndarray:
        return np.array([self.count([*columns, a]) for a in candidates])

    def _dropping(self) -> np.ndarray:
        return np.array([self.count([b for b in self.all if b != a]) for a in self.all])

    def _first_lost(self, columns: Columns) -> int | None:
        """A row that is positive under all attributes but not under these, trying the latest such rows first."""
        self._suspects = self._suspects or np.flatnonzero(self.positive).tolist()
        for place, row in enumerate(self._suspects):
            if self._is_lost(row, columns):
                self._suspects.insert(0, self._suspects.pop(place))
                return row
        return None

    def _is_lost(self, row: int, columns: Columns) -> bool:
        names = [self.table.attributes[a] for a in sorted(columns)]
        members = np.asarray(self.relation.related(self.table, names, row))
        if members.shape != (self.n,) or members.dtype != bool:
            raise ValueError(
                f"{type(self.relation).__name__}.related must return {self.n} booleans, one for each row; "
                f"it returned {members.dtype} of shape {members.shape}"
            )
        decision = self.table.decision_codes
        return bool((decision[members] != decision[row]).any())
