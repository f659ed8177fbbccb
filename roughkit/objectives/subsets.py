"""The scorer for a `subset_loss`: a user's function that gives the loss of a whole set."""

import math
from numbers import Real

from .._checks import listed
from ..measures import Loss
from ..relations import Relation, is_tolerance
from ..table import DecisionTable
from .scorer import Scorer
from .sets import Columns


class Subsets(Scorer):
    """The function may be slow, so it is asked about each set only once."""

    def __init__(self, table: DecisionTable, relation: Relation, measure: Loss) -> None:
        if not is_tolerance(relation):  # tolerance is the default, so any other was asked for
            raise ValueError(
                f"{measure.name} is a subset_loss, which gets no relation; use {relation} inside it"
            )
        super().__init__(table, relation, measure)
        self.monotone = measure.monotone
        self._losses: dict[tuple[int, ...], float] = {}

    def loss(self, columns: Columns) -> float:
        subset = tuple(sorted(columns))
        if subset not in self._losses:
            self._losses[subset] = self._ask(subset)
        return self._losses[subset]

    def _ask(self, columns: Columns) -> float:
        """Call the user's function with the columns' names, and check its answer."""
        names = [self.table.attributes[a] for a in columns]
        loss = self.measure(self.table, names)
        if not isinstance(loss, Real) or not math.isfinite(loss):
            raise ValueError(
                f"the measure {self.measure.name} must return one finite number, not {loss!r}, "
                f"on [{listed(names)}]"
            )
        return float(loss)
