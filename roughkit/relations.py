"""Relations: which objects fall in an object's class."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol

import numpy as np

from ._checks import flag, number
from .table import DecisionTable


class Relation(Protocol):
    """What a relation of your own must offer. A row always counts as a member of its own class."""

    @property
    def monotone(self) -> bool:
        """True only if adding an attribute never enlarges a class. Exact searches rely on it."""

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        """The class of the row at this position under the named attributes, as a boolean array over the rows."""


@dataclass(frozen=True)
class Tolerance:
    """Objects are related when they agree wherever both are known. On a complete table, Pawlak's equivalence."""

    @property
    def monotone(self) -> bool:
        return True

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        codes = table.codes[:, table.columns(attributes)]
        return ((codes == codes[row]) | (codes < 0) | (codes[row] < 0)).all(axis=1)

    def _rule(self, table: DecisionTable) -> tuple[np.ndarray, float]:
        return np.zeros(len(table.attributes)), 1.0


@dataclass(frozen=True)
class VariablePrecisionTolerance:
    """y is in x's class when they are tolerant, and y is known on at least `alpha` of the weight known for x.

    This is our reading of Ju et al., whose definition is on a page that we lack. The weights are the table's costs,
    or all 1 with `weighted=False`. Alpha 0 is tolerance and 1 is non-symmetric similarity; in between the relation is
    not monotone. It is not Ziarko's model: alpha has no effect on a complete table.
    """

    alpha: float
    _: KW_ONLY
    weighted: bool = True

    def __post_init__(self) -> None:
        # Rounding makes 0.1 * 3 and a sum of ten 0.1s the values that were meant.
        alpha = round(self.alpha, 12) if isinstance(self.alpha, float) else self.alpha
        object.__setattr__(self, "alpha", number("alpha", alpha, 0, 1))
        flag("weighted", self.weighted)

    @property
    def monotone(self) -> bool:
        return self.alpha in (0, 1)

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        weights, allowance = self._rule(table)
        known = [j for j in table.columns(attributes) if table.codes[row, j] >= 0]
        lacking = (table.codes[:, known] < 0) @ weights[known]
        return Tolerance().related(table, attributes, row) & (lacking <= allowance * weights[known].sum())

    def _rule(self, table: DecisionTable) -> tuple[np.ndarray, float]:
        """The weights, and the share of x's known weight that y may lack."""
        if self.alpha == 0:
            return Tolerance()._rule(table)
        weights = table.costs.copy() if self.weighted else np.ones(len(table.attributes))
        # Equality counts, to a relative 1e-9. At 1 no sum is compared, and any slack would spoil monotonicity.
        return weights, 0.0 if self.alpha == 1 else 1 - self.alpha * (1 - 1e-9)
