"""How every reduct method begins, and what it returns.

A method makes its `Objective` with `begin`, searches on column numbers, and turns the columns that
it chose into a `Reduct` with `result`. A set *keeps* the objective when its loss is low enough.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from .. import objectives
from .._checks import name_of, warn
from ..measures import TIE, Measure, Ziarko
from ..objectives import Objective
from ..relations import Relation, is_tolerance, wants_numbers
from ..table import DecisionTable, Names, html_block, require_binned

Step = dict[str, Any]  # a row of `Reduct.steps`; each method has its own columns


@dataclass(frozen=True, repr=False)
class Reduct:
    """A set of attributes that keeps an objective, and how it was found.

    `attributes` are in the order chosen, or in column order for exact searches. `evaluated` counts
    subsets or search nodes, a measure of work that needs no clock. No reduct costs less than
    `lower_bound`, which is 0 for a heuristic. `optimal` is True only when it is proven that these
    attributes keep the objective and that no reduct is cheaper. `loss` is that of these attributes
    under `measure`, and `dependency` is theirs whatever the measure. `binning` is that of the
    table, for other bins give another answer.
    """

    attributes: tuple[Any, ...]
    cost: float
    dependency: float
    method: str
    relation: Relation
    evaluated: int = 0
    lower_bound: float = 0.0
    _steps: tuple[Step, ...] = field(default=(), compare=False)
    loss: float = 0.0
    measure: Measure = "dependency"
    epsilon: float = 0.0
    binning: str | None = None
    optimal: bool = False

    @property
    def steps(self) -> pd.DataFrame:
        """A row for each choice, before pruning. Exact searches have none."""
        if not self._steps:
            return pd.DataFrame([], columns=["attribute"])
        return pd.DataFrame(list(self._steps))

    def __iter__(self) -> Iterator[Any]:
        return iter(self.attributes)

    def __len__(self) -> int:
        return len(self.attributes)

    def __repr__(self) -> str:
        facts = [f"cost {self.cost:g}", f"dependency {self.dependency:.4g}"]
        if self.measure != "dependency" or self.epsilon:
            measure = _measure_name(self.measure)
            facts.append(f"loss {self.loss:.4g} by {measure} at ε = {self.epsilon:g}")
        if self.binning:
            facts.append(f"binning {self.binning}")
        facts.append(f"by {self.method}")
        if self.optimal:
            facts.append("proven optimal")
        elif self.lower_bound:
            facts.append(f"none costs less than {self.lower_bound:g}")
        names = ", ".join(map(str, self.attributes)) or "no attributes"
        return f"Reduct({names}; {', '.join(facts)})"

    def _repr_html_(self) -> str:
        return html_block(repr(self), self.steps)


def _measure_name(measure: Measure) -> str:
    if isinstance(measure, str | Ziarko):
        return str(measure)
    return name_of(measure)


def begin(
    table: DecisionTable,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> Objective:
    """The objective of a search, with two checks for common mistakes."""
    objective = begin_unmeasured(table, relation, measure, epsilon, include)
    warn_of_a_score(objective)
    return objective


def begin_unmeasured(
    table: DecisionTable,
    relation: Relation | None,
    measure: Measure,
    epsilon: float,
    include: Names = (),
) -> Objective:
    """The objective, with no loss computed yet, so that a time limit can cover the first.

    It refuses measurements that the model would take for categories.
    """
    objective = objectives.objective(
        table, relation=relation, measure=measure, epsilon=epsilon, include=include
    )
    if is_tolerance(objective.relation) and not wants_numbers(relation, measure):
        require_binned(table)
    return objective


def warn_of_a_score(objective: Objective) -> None:
    """Warn of a user's measure that seems to be a score (more is better), and not a loss."""
    measure = objective.measure
    is_users_measure = callable(measure) and not isinstance(measure, Ziarko)
    if is_users_measure and objective.full > objective.initial + TIE:
        warn(
            f"the measure {name_of(measure)} loses more with all attributes than with none, "
            "so the empty set keeps it; a measure must be a loss, where less is better"
        )


def result(
    objective: Objective,
    columns: Sequence[int],
    method: str,
    steps: Sequence[Step] = (),
    lower_bound: float = 0,
) -> Reduct:
    """The `Reduct` of columns that are known to keep the objective.

    It is optimal if the lower bound reaches its cost. So a search that has finished its proof
    passes infinity, and even a heuristic's answer is optimal when it costs nothing.
    """
    loss, dependency = objective.outcome(columns)
    cost = objective.cost(columns)
    return Reduct(
        attributes=names_of(objective.table, columns),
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
        optimal=bool(lower_bound >= cost),
    )


def unmeasured_result(objective: Objective, columns: Sequence[int], method: str) -> Reduct:
    """The `Reduct` of columns that there was no time to measure."""
    return Reduct(
        attributes=names_of(objective.table, columns),
        cost=objective.cost(columns),
        dependency=math.nan,
        method=method,
        relation=objective.relation,
        evaluated=0,
        lower_bound=objective.cost(objective.include),
        _steps=(),
        loss=math.nan,
        measure=objective.measure,
        epsilon=objective.epsilon,
        binning=objective.table.binning,
    )


def unproven_result(objective: Objective, columns: Sequence[int], method: str) -> Reduct:
    """The `Reduct` of columns that may not keep the objective, such as a user's method returns."""
    # `result` takes shortcuts that hold only for a set that keeps the objective. At ε = 1, which
    # asks nothing of a set, the loss is really measured.
    lenient = Objective(objective.scorer, epsilon=1)
    found = result(lenient, columns, method)
    return replace(found, evaluated=objective.evaluated, epsilon=objective.epsilon, optimal=False)


def names_of(table: DecisionTable, columns: Sequence[int]) -> tuple[Hashable, ...]:
    return tuple(table.attributes[a] for a in columns)
