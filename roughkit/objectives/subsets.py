"""The scorer for a user's function of a subset, which it remembers."""

import math
from numbers import Real

from .._checks import listed
from ..measures import Loss
from ..relations import Relation, is_tolerance
from ..table import DecisionTable
from .scorer import Scorer
from .sets import Columns


class Subsets(Scorer):
    def __init__(self, table: DecisionTable, relation: Relation, measure: Loss) -> None:
        if not is_tolerance(relation):
            raise ValueError(
                f"{measure.name} is a subset_loss, which gets no relation; use {relation} inside it"
            )
        super().__init__(table, relation, measure)
        self.monotone = measure.monotone
        self._known: dict[tuple[int, ...], float] = {}

    def loss(self, columns: Columns) -> float:
        if (subset := tuple(sorted(columns))) not in self._known:
            loss = self.measure(self.table, names := [self.table.attributes[a] for a in subset])
            if not isinstance(loss, Real) or not math.isfinite(loss):
                raise ValueError(
                    f"the measure {self.measure.name} must return one finite number, not {loss!r}, on [{listed(names)}]"
                )
            self._known[subset] = float(loss)
        return self._known[subset]
