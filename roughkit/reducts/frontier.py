"""The frontier of cost and loss, and the best set within a budget.

This is known art, and in none of the papers. Both read their answer from a `Staircase`, whose
`points` are the best sets found so far, by rising cost. Its `search(budget)` proves those that cost
at most the budget, and no point costs more than its `ceiling`.
"""

import math
from dataclasses import replace

import pandas as pd

from .._checks import number
from ..kernels import clock
from ..measures import Measure
from ..objectives import Objective
from ..relations import Relation
from ..table import DecisionTable, Names
from .branch_and_bound import CHEAPER
from .result import Reduct, begin_unmeasured, names_of, unmeasured_result, unproven_result
from .staircase import Staircase
from .time_limit import start_limit

BUDGET_GROWTH = 1.15  # from one search to the next, when a frontier is proven piece by piece
COLUMNS = ["cost", "loss", "attributes", "optimal"]


def frontier(
    table: DecisionTable,
    *,
    time_limit: float | None = None,
    include: Names = (),
    relation: Relation | None = None,
    measure: Measure = "dependency",
) -> pd.DataFrame:
    """What each cost buys: the sets that lose less than every cheaper set, and no more than any of
    the same cost.

    With unit costs these are the best attribute, the best two, and so on. The search is a branch
    and bound, which can take exponential time, so set a `time_limit` beyond about 25 attributes.

    Parameters
    ----------
    table : DecisionTable
        The rows, and the attributes with their costs.
    time_limit : float, optional
        Seconds. When they are up, the rows that are not yet proven hold the best sets found. Cheap
        rows are proven first. The greedy methods may take one more second.
    include : list of names, optional
        Attributes that every set must have.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
    measure : str or callable, default "dependency"
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.

    Returns
    -------
    pandas.DataFrame
        A row for each set, by rising cost, from `include` alone to the first set that loses no more
        than all attributes. The columns are `cost`, `loss`, `attributes` (a tuple of names) and
        `optimal` (True if proven).

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.frontier(rk.datasets.load("weather").with_costs([10, 30, 20, 5])).round(2)
       cost  loss                 attributes  optimal
    0   0.0  1.00                         ()     True
    1  10.0  0.71                 (outlook,)     True
    2  15.0  0.36            (outlook, wind)     True
    3  35.0  0.00  (outlook, humidity, wind)     True
    """
    began = clock()
    objective = begin_unmeasured(table, relation, measure, epsilon=0, include=include)
    limit = start_limit(objective, began, time_limit)
    if limit is None:
        return _unmeasured_ends(objective)
    stairs = Staircase(objective, limit)
    with limit.running(share=1 / 2):
        stairs.search(budget=math.inf)
    # If half the time was too little for all costs, use the rest to prove the low ones.
    with limit.running():
        while stairs.proven_up_to < stairs.ceiling:
            stairs.search(_next_budget(stairs))
    rows = [
        (point.cost, point.loss, names_of(table, point.columns), stairs.is_proven(point))
        for point in stairs.points
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _unmeasured_ends(objective: Objective) -> pd.DataFrame:
    """The least set and the whole, when there was no time to measure a loss."""
    rows = [
        (objective.cost(columns), math.nan, names_of(objective.table, sorted(columns)), False)
        for columns in (objective.include, objective.all)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _next_budget(stairs: Staircase) -> float:
    """0 at first; then more than what is proven, by a share, and by at least one attribute."""
    proven = stairs.proven_up_to
    if proven < 0:
        return 0
    least_step = min((cost for cost in stairs.costs if cost > 0), default=1)
    return max(BUDGET_GROWTH * proven, proven + least_step)


def budget_reduct(
    table: DecisionTable,
    budget: float,
    *,
    time_limit: float | None = None,
    include: Names = (),
    relation: Relation | None = None,
    measure: Measure = "dependency",
) -> Reduct:
    """Of the sets that cost at most the budget, the cheapest one of least loss.

    This is Min, Hu and Zhu's selection under a test cost constraint. With unit costs it is the best
    `budget` attributes, or fewer if they lose no more. The search is that of `frontier`.

    Parameters
    ----------
    table : DecisionTable
        The rows, and the attributes with their costs.
    budget : float
        The most that the set may cost, with `include`.
    time_limit : float, optional
        Seconds. When they are up you get the best set found, and `optimal` is False. The greedy
        methods may take one more second.
    include : list of names, optional
        Attributes that the set must have.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
    measure : str or callable, default "dependency"
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.

    Returns
    -------
    Reduct
        Its `epsilon` is the share of what all attributes know that the set loses.

    Examples
    --------
    >>> import roughkit as rk
    >>> found = rk.budget_reduct(rk.datasets.load("weather"), 2)
    >>> found.attributes, round(found.loss, 2), found.optimal
    (('outlook', 'humidity'), 0.36, True)
    """
    began = clock()
    objective = begin_unmeasured(table, relation, measure, epsilon=0, include=include)
    budget = number("budget", budget, 0)
    included_cost = objective.cost(objective.include)
    if included_cost * CHEAPER > budget:  # CHEAPER allows for rounding in the sum
        raise ValueError(
            f"the attributes in include cost {included_cost:g}, "
            f"which is more than the budget of {budget:g}"
        )

    limit = start_limit(objective, began, time_limit)
    if limit is None:
        return unmeasured_result(objective, sorted(objective.include), "budget")
    stairs = Staircase(objective, limit, budget)
    if not stairs.is_proven(stairs.points[-1]):
        with limit.running():
            stairs.search(budget)

    best = stairs.points[-1]
    found = unproven_result(objective, best.columns, "budget")
    found = replace(found, epsilon=_share_lost(objective, best.loss))
    if stairs.is_proven(best):
        return replace(found, optimal=True, lower_bound=best.cost)
    return found


def _share_lost(objective: Objective, loss: float) -> float:
    """The share of what all attributes know that a set with this loss loses, from 0 to 1."""
    known = objective.initial - objective.full  # the loss with no attribute, less that with all
    if known <= 0:
        return 0
    return min(1, max(0, loss - objective.full) / known)
