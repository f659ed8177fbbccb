"""The options and the search that `ReductSelector` and `ReductRuleClassifier` share."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._calling import answer_of, keywords
from .._checks import name_of, warn
from ..measures import Measure
from ..objectives import objective
from ..preparation import explain
from ..reducts import METHODS, PLAIN, find_within
from ..reducts.result import Reduct, unproven_result
from ..relations import Relation, Tolerance, wants_numbers
from ..table import DecisionTable, Names
from .inputs import TableEstimator


@dataclass(kw_only=True, eq=False, repr=False)
class ReductEstimator(TableEstimator):
    """The base of the estimators that find a reduct. `ReductSelector` explains the options."""

    method: str | Callable[..., Names] = "optimal"
    costs: Mapping[Hashable, float] | Sequence[float] | pd.Series | None = None
    relation: Relation | None = None
    time_limit: float | None = 10
    measure: Measure = "dependency"
    epsilon: float = 0
    include: Names = ()

    def _find_reduct(self, raw: DecisionTable) -> DecisionTable:
        """Set `reduct_`, and return the table that the search saw.

        That table is binned, unless the relation or the measure works on the numbers themselves.
        """
        raw = self._with_costs(raw)
        table = raw
        if not wants_numbers(self.relation, self.measure):
            table = self._binned(raw)
        if callable(self.method):
            self.reduct_ = self._ask_function(self.method, table)
        else:
            self.reduct_ = find_within(
                table, self.method, self.relation, self.time_limit, **self._goal()
            )
        if not self.reduct_.attributes:
            self._warn_of_empty_reduct(raw, table)
        return table

    def _goal(self) -> dict[str, Any]:
        """What the reduct must keep, as keywords for a search."""
        return {
            "measure": self.measure,
            "epsilon": self.epsilon,
            "include": self._as_names(self.include),
        }

    def _with_costs(self, table: DecisionTable) -> DecisionTable:
        """The table with the `costs` option, if that is set.

        A list has a cost for each column of X (`self._names`), or for each that the table kept.
        The table refuses any other length.
        """
        costs: Any = self.costs
        if costs is None:
            return table
        is_in_column_order = np.ndim(costs) == 1 and not isinstance(costs, pd.Series)
        if is_in_column_order and len(costs) == len(self._names):
            # These follow the columns of X, some of which the table may have left out.
            costs = dict(zip(self._names, costs, strict=True))
        return table.with_costs(costs)

    def _ask_function(self, function: Callable[..., Names], table: DecisionTable) -> Reduct:
        """Call a user's method, which may return a `Reduct` or only names."""
        relation = Tolerance() if self.relation is None else self.relation
        # It gets these if it names them ...
        offered = {
            "relation": relation,
            "time_limit": self.time_limit,
            "rng": np.random.default_rng(0),
        }
        # ... and must take each option that is set. PLAIN lists the values that ask for nothing.
        options = {"relation": relation, **self._goal()}
        required = {name: value for name, value in options.items() if value not in PLAIN[name]}
        answer = answer_of(partial(function, table, **keywords(function, offered, required)))
        columns = table.columns(answer)  # also refuses a name that the table lacks
        if any(function is method.function for method in METHODS.values()):
            return answer
        # A user's `Reduct` may be of another table or goal, so only its names are taken. They need
        # not meet the goal, so their loss is measured and nothing is assumed.
        goal = objective(table, relation=relation, measure=self.measure, epsilon=self.epsilon)
        return unproven_result(goal, columns, name_of(function))

    def _warn_of_empty_reduct(self, raw: DecisionTable, searched: DecisionTable) -> None:
        if callable(self.method):
            why = "The method returned none."
        else:
            why = explain(raw, searched, self.reduct_)[-1]  # its last note is on the empty answer
        warn(f"{type(self).__name__} chose no attribute. {why}")
