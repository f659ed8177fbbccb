"""What a scorer must offer, and what it may.

A scorer computes the loss of a set of columns: what those attributes fail to know of the decision.
The positive region is the rows that are related to no row with another decision. Under a fuzzy
relation, each row belongs to it to a degree. By the measure "dependency", the loss is the share of
the rows outside it.

`slack` is how much more than all attributes a set may lose. A set within the slack is an answer.
"""

import math
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels import clock
from ..kernels.arrays import Codes, Floats, Rows, Words
from ..kernels.search import Conflicts
from ..kernels.tolerance import Refuter, Rule
from ..measures import MEASURES, Loss
from ..relations import Relation
from ..table import DecisionTable
from .sets import Columns, words_for

CELLS_PER_CALL = 2**24  # compared between two looks at the clock

_NO_RULE = Rule(weights=np.zeros(0), allowance=1.0)  # for a kernel that will compare no rows


class OutOfTime(Exception):
    """The deadline passed in the middle of an answer."""


class Outcome(NamedTuple):
    """What a result reports of its set of attributes."""

    loss: float
    dependency: float


class RowPairs(NamedTuple):
    """Pairs of rows: the i-th is xs[i] and ys[i]."""

    xs: Rows
    ys: Rows


def pairs_across(labels: Codes, most: int) -> RowPairs | None:
    """Every pair of rows x and y in which x has the lower label; None if there are over `most`."""
    counts = np.bincount(labels + 1)  # a label may be -1
    if len(labels) ** 2 - (counts**2).sum() > 2 * most:
        return None
    rows = labels.argsort(kind="stable").astype(np.uint32)
    xs = []
    ys = []
    for count, end in zip(counts, counts.cumsum(), strict=True):
        xs.append(rows[end - count : end].repeat(len(rows) - end))
        ys.append(np.tile(rows[end:], count))
    return RowPairs(np.concatenate(xs), np.concatenate(ys))


class Scorer:
    """One way of computing the loss of a set of columns. It knows nothing of ε or `include`.

    A subclass must define `loss`, or in its place `measured` and `region`. The shortcuts are
    optional: each returns None where it has none, and the objective then takes the plain way.
    """

    idle: Collection[int] = ()  # columns known to distinguish no rows

    def __init__(self, table: DecisionTable, relation: Relation, measure: Loss) -> None:
        self.table = table
        self.relation = relation
        self.measure = measure
        self.n = len(table)
        self.all = list(range(len(table.attributes)))
        self.decision = table.decision_codes
        self.fuzzy = bool(getattr(relation, "fuzzy", False))
        self.by_region = measure == MEASURES["dependency"]
        # Whether adding an attribute never raises the loss.
        self.monotone = bool(relation.monotone) and measure.monotone
        self.deadline = math.inf  # a time by `clock`

    def loss(self, columns: Columns) -> float:
        if self.by_region:
            return self.outside(self.region(columns))
        return self.measured(columns)

    def measured(self, columns: Columns) -> float:
        """The loss by any measure but dependency."""
        raise NotImplementedError

    def region(self, columns: Columns) -> np.ndarray:
        """Each row's membership of the positive region: a boolean, or a degree if fuzzy."""
        raise NotImplementedError

    # The shortcuts.

    def adding(self, columns: Columns, candidates: Columns) -> Floats | None:
        """The loss with each candidate added. They are new, and in column order."""
        return None

    def dropping(self) -> Floats | None:
        """For each attribute, the loss under all the others."""
        return None

    def keeps(self, columns: Columns, slack: float, dropped: int | None = None) -> bool | None:
        """Whether the loss is within the slack. If given, it was so with the column `dropped`."""
        return None

    def missed(self, columns: Columns, slack: float) -> Words | None:
        """Sets of attributes, as bits, that share one with every answer and none with the columns.

        An empty array says that the columns are within the slack.
        """
        return None

    def all_missed(self, slack: float) -> Words | None:
        """Sets such that the answers are just the sets that share an attribute with each of them.

        They are listed only if they are few, and quick to find.
        """
        return None

    def discernibility_sets(self, most: int) -> Words | None:
        """For each pair of rows that dependency needs told apart, the attributes that do so.

        None if there may be over `most` pairs. The relation must be monotone.
        """
        return None

    def outcome(self, columns: Columns, slack: float) -> Outcome | None:
        """The loss and the dependency of columns that are within the slack."""
        return None

    # Two aids to exact searches. As defined here, they rule out no set.

    def conflicts(self, columns: Columns | None, slack: float) -> Conflicts:
        """Pairs of related rows with different decisions, under the columns; no pairs for None.

        A search that may not assume monotonicity learns from them.
        """
        no_pairs = np.empty((0, 1), np.uint64)
        return Conflicts(no_pairs, _NO_RULE, self.n)

    def refuter(self, slack: float) -> Refuter:
        """The data for a compiled test that cheaply rules out most failing sets."""
        no_rows = np.zeros(0, np.uint32)
        no_cells = np.zeros((0, 0), np.int32)
        return Refuter(
            no_cells, self.decision, _NO_RULE, spare=self.n, suspects=no_rows, witness=no_rows
        )

    # What all scorers share.

    @cached_property
    def all_rows(self) -> Rows:
        return np.arange(self.n, dtype=np.uint32)

    @cached_property
    def positive(self) -> np.ndarray:
        """The positive region under all attributes."""
        return self.region(self.all)

    @cached_property
    def full(self) -> float:
        """The loss under all attributes."""
        if self.by_region:
            return self.outside(self.positive)
        return self.loss(self.all)

    def outside(self, region: np.ndarray) -> float:
        """The share of the rows that a region lacks."""
        if self.fuzzy:
            return float((1 - region).sum()) / self.n
        return float(self.n - np.count_nonzero(region)) / self.n

    def is_under_one_row(self, loss: float) -> bool:
        """Whether a loss, which is a mean over the rows, is too small to be one whole row."""
        return 0 <= loss * self.n < 0.5  # a half, to be safe from rounding

    def sets_of_many(self, pairs: RowPairs, sets_of: Callable[[RowPairs], Words]) -> Words:
        """`sets_of(pairs)`, a few pairs at a time, so that time limits and Ctrl-C are heard."""
        sets = np.empty((len(pairs.xs), words_for(len(self.all))), np.uint64)
        at_once = CELLS_PER_CALL // len(self.all) + 1
        for low in range(0, len(sets), at_once):
            self.check_time()
            some = slice(low, low + at_once)
            sets[some] = sets_of(RowPairs(pairs.xs[some], pairs.ys[some]))
        return sets

    def check_time(self) -> None:
        """Raise OutOfTime if the deadline has passed."""
        if self.deadline < math.inf and clock() > self.deadline:
            raise OutOfTime
