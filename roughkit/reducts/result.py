"""How every reduct method begins, and what it returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from .. import objectives
from .._checks import name_of, warn
from ..measures import TIE, Measure, Ziarko
from ..objectives import Objective
from ..relations import Relation, is_tolerance, wants_numbers
from ..table import DecisionTable, Names, html_block, require_binned


@dataclass(frozen=True, repr=False)
class Reduct:
    """A set of attributes that keeps an objective, and how it was found.

    `attributes` are in the order chosen, or in column order for exact searches. `evaluated` counts subsets or search
    nodes, a measure of work that needs no clock. No reduct costs less than `lower_bound`, which is 0 for a heuristic.
    `loss` is that of these attributes under `measure`, and `dependency` is theirs whatever the measure. `binning` is
    that of the table, for other bins give another answer.
    """

    attributes: tuple[Any, ...]
    cost: float
    dependency: float
    method: str
    relation: Relation
    evaluated: int = 0
    lower_bound: float = 0.0
    _steps: tuple[dict[str, Any], ...] = field(default=(), compare=False)
    loss: float = 0.0
    measure: Measure = "dependency"
    epsilon: float = 0.0
    binning: str | None = None
    _finished: bool = (
        True  # False if the search for a lower loss was cut short, which no bound on cost shows
    )

    @property
    def optimal(self) -> bool:
        """True only when it is proven that no reduct is cheaper."""
        return self._finished and self.lower_bound >= self.cost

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
        plain = self.measure == "dependency" and not self.epsilon
        measure = self.measure if isinstance(self.measure, str | Ziarko) else name_of(self.measure)
        goal = "" if plain else f", loss {self.loss:.4g} by {measure} at ε = {self.epsilon:g}"
        goal += f", binning {self.binning}" if self.binning else ""
        return (
            f"Reduct({', '.join(map(str, self.attributes)) or 'no attributes'}; cost {self.cost:g}, dependency "
            f"{self.dependency:.4g}{goal}, by {self.method}{', proven optimal' if self.optimal else bound})"
        )

    def _repr_html_(self) -> str:
        return html_block(repr(self), self.steps)


def begin(
    table: DecisionTable,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> Objective:
    """The objective of a search, unless it would take measurements for categories."""
    objective = objectives.objective(
        table, relation=relation, measure=measure, epsilon=epsilon, include=include
    )
    if is_tolerance(objective.relation) and not wants_numbers(relation, measure):
        require_binned(table)
    if (
        callable(objective.measure)
        and not isinstance(measure, Ziarko)
        and objective.full > objective.initial + TIE
    ):
        warn(
            f"the measure {name_of(measure)} loses more with all attributes than with none, so the empty set keeps it; "
            "a measure must be a loss, where less is better"
        )
    return objective


def result(
    objective: Objective,
    columns: Sequence[int],
    method: str,
    steps: Sequence[dict[str, Any]] = (),
    lower_bound: float = 0,
) -> Reduct:
    loss, dependency = objective.outcome(columns)
    cost = objective.cost(columns)
    return Reduct(
        attributes=tuple(objective.table.attributes[a] for a in columns),
        cost=cost,
        dependency=dependency,
        method=method,
        relation=objective.relation,
        evaluated=objective.evaluated,
        lower_bound=float(min(lower_bound, cost)),
        _steps=tuple(steps),
        loss=loss,
        measure=objective.measure,
        epsilon=objective.epsilon,
        binning=objective.table.binning,
    )
