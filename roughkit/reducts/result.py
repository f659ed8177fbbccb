"""What every reduct method returns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..regions import Regions
from ..relations import Relation
from ..table import html_block


@dataclass(frozen=True, repr=False)
class Reduct:
    """A set of attributes that keeps dependency, and how it was found.

    `attributes` are in the order chosen, or in column order for exact searches. `evaluated` counts subsets or search
    nodes, a measure of work that needs no clock. No reduct costs less than `lower_bound`, which is 0 for a heuristic.
    """

    attributes: tuple[Any, ...]
    cost: float
    dependency: float
    method: str
    relation: Relation
    evaluated: int = 0
    lower_bound: float = 0.0
    _steps: tuple[dict[str, Any], ...] = field(default=(), compare=False)

    @property
    def optimal(self) -> bool:
        """True only when it is proven that no reduct is cheaper."""
        return self.lower_bound >= self.cost

    @property
    def steps(self) -> pd.DataFrame:
        """A row for each choice, before pruning. Exact searches have none."""
        return pd.DataFrame(list(self._steps), columns=None if self._steps else ["attribute"])

    def __iter__(self) -> Iterator[Any]:
        return iter(self.attributes)

    def __len__(self) -> int:
        return len(self.attributes)

    def __repr__(self) -> str:
        bound = f", none costs less than {self.lower_bound:g}" if self.lower_bound else ""
        return (
            f"Reduct({', '.join(map(str, self.attributes)) or 'no attributes'}; cost {self.cost:g}, dependency "
            f"{self.dependency:.4g}, by {self.method}{', proven optimal' if self.optimal else bound})"
        )

    def _repr_html_(self) -> str:
        return html_block(repr(self), self.steps)


def cost_of(regions: Regions, columns: Sequence[int]) -> float:
    return math.fsum(regions.table.costs[list(columns)])


def result(
    regions: Regions, columns: Sequence[int], method: str, steps: Sequence[dict[str, Any]] = (), lower_bound: float = 0
) -> Reduct:
    names, cost = tuple(regions.table.attributes[a] for a in columns), cost_of(regions, columns)
    dependency, bound = regions.target / regions.n, float(min(lower_bound, cost))
    return Reduct(names, cost, dependency, method, regions.relation, regions.evaluated, bound, tuple(steps))
