"""What a scorer must offer, and what it may."""

import math
from collections.abc import Collection
from functools import cached_property

import numpy as np

from ..kernels import clock
from ..kernels.search import Conflicts
from ..kernels.tolerance import Refuter
from ..measures import MEASURES, Loss
from ..relations import Relation
from ..table import DecisionTable
from .sets import Columns


class OutOfTime(Exception):
    """The deadline passed in the middle of an answer."""


class Scorer:
    """One way of computing the loss of a set of columns. It knows nothing of ε or `include`.

    It must offer `monotone` and `loss`, or in its place `measured` and `region`. The other methods are shortcuts: each
    returns None where it has none, and the objective then takes the plain way. `slack` is how much more than all
    attributes a set may lose.
    """

    idle: Collection[int] = ()  # columns known to distinguish no rows

    def __init__(self, table: DecisionTable, relation: Relation, measure: Loss) -> None:
        self.table, self.relation, self.measure = table, relation, measure
        self.n, self.all, self.decision = (
            len(table),
            list(range(len(table.attributes))),
            table.decision_codes,
        )
        self.fuzzy, self.by_region = (
            bool(getattr(relation, "fuzzy", False)),
            measure == MEASURES["dependency"],
        )
        self.monotone, self.deadline = bool(relation.monotone) and measure.monotone, math.inf

    def loss(self, columns: Columns) -> float:
        return self.outside(self.region(columns)) if self.by_region else self.measured(columns)

    def measured(self, columns: Columns) -> float:
        """The loss by any measure but dependency."""
        raise NotImplementedError

    def region(self, columns: Columns) -> np.ndarray:
        """Each row's membership of the positive region."""
        raise NotImplementedError

    def adding(self, columns: Columns, candidates: Columns) -> np.ndarray | None:
        """The loss with each candidate added. They are new, and in column order."""
        return None

    def dropping(self) -> np.ndarray | None:
        """The loss under all attributes but each one."""
        return None

    def keeps(self, columns: Columns, slack: float, dropped: int | None = None) -> bool | None:
        """Whether the loss is within the slack. While pruning, it was so with the `dropped` column."""
        return None

    def missed(self, columns: Columns, slack: float) -> np.ndarray | None:
        """Sets that every answer hits and these columns miss, as rows of bits. No rows: they are within the slack."""
        return None

    def all_missed(self, slack: float) -> np.ndarray | None:
        """Sets that all answers hit, and nothing else does, if they are few and quick to list."""
        return None

    def outcome(self, columns: Columns, slack: float) -> tuple[float, float] | None:
        """The loss and the dependency of columns that are within the slack."""
        return None

    def conflicts(self, columns: Columns | None, slack: float) -> Conflicts:
        """Pairs of rows that the columns fail to distinguish, for a search that may not assume monotonicity."""
        return Conflicts(np.empty((0, 1), np.uint64), (np.zeros(0), 1.0), self.n)

    def refuter(self, slack: float) -> Refuter:
        """A compiled test that cheaply rules out most failing subsets. With every row to spare, this rules out none."""
        rows = np.zeros(0, np.uint32)
        return Refuter(
            np.zeros((0, 0), np.int32), self.decision, (np.zeros(0), 1.0), self.n, rows, rows
        )

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.arange(self.n, dtype=np.uint32)

    @cached_property
    def positive(self) -> np.ndarray:
        """The positive region under all attributes."""
        return self.region(self.all)

    @cached_property
    def full(self) -> float:
        """The loss under all attributes."""
        return self.outside(self.positive) if self.by_region else self.loss(self.all)

    def outside(self, region: np.ndarray) -> float:
        """The share of the rows that a region lacks."""
        return (
            float((1 - region).sum() if self.fuzzy else self.n - np.count_nonzero(region)) / self.n
        )

    def check_time(self) -> None:
        if self.deadline < math.inf and clock() > self.deadline:
            raise OutOfTime
