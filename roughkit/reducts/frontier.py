"""The frontier of cost and loss, and the best set within a budget. This is known art, and in none of the papers."""

import math
from bisect import bisect
from dataclasses import replace

import numpy as np
import pandas as pd

from .._checks import number
from ..kernels import clock
from ..measures import TIE, Measure, Ziarko
from ..objectives import Objective
from ..relations import Relation
from ..table import DecisionTable, Names
from .exact import CHEAPER, Proof
from .result import Reduct, begin, result
from .time_limit import TimeLimit


def frontier(
    table: DecisionTable,
    *,
    time_limit: float | None = None,
    include: Names = (),
    relation: Relation | None = None,
    measure: Measure = "dependency",
) -> pd.DataFrame:
    """What each cost buys: the sets that lose less than every cheaper set, and no more than any of the same cost.

    With unit costs these are the best attribute, the best two, and so on. The search is a branch and bound, which can
    take exponential time, so set a `time_limit` beyond about 25 attributes.

    Parameters
    ----------
    table : DecisionTable
        The rows, and the attributes with their costs.
    time_limit : float, optional
        Seconds. When they are up, the rows that are not yet proven hold the best sets found. Cheap rows are proven
        first. The greedy methods may take one more second.
    include : list of names, optional
        Attributes that every set must have.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
    measure : str or callable, default "dependency"
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.

    Returns
    -------
    pandas.DataFrame
        A row for each set, by rising cost, from `include` alone to the first set that loses no more than all
        attributes. The columns are `cost`, `loss`, `attributes` (a tuple of names) and `optimal` (True if proven).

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
    stairs = Staircase(clock(), begin(table, relation, measure, 0, include), time_limit)
    with stairs.limit.running(share=1 / 2):
        stairs.search(math.inf)
    with (
        stairs.limit.running()
    ):  # if half the time was too little for all costs, prove the low ones in the rest
        while stairs.proven < stairs.ceiling:
            stairs.search(
                max(
                    0,
                    1.15 * stairs.proven,
                    stairs.proven + min(filter(None, stairs.costs), default=1),
                )
            )
    names = np.fromiter(table.attributes, object)
    rows = [
        (cost, loss, tuple(names[columns]), stairs.is_proven(cost))
        for cost, loss, columns in stairs.points
    ]
    return pd.DataFrame(rows, columns=["cost", "loss", "attributes", "optimal"])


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

    This is Min, Hu and Zhu's selection under a test cost constraint. With unit costs it is the best `budget`
    attributes, or fewer if they lose no more. The search is that of `frontier`.

    Parameters
    ----------
    table : DecisionTable
        The rows, and the attributes with their costs.
    budget : float
        The most that the set may cost, with `include`.
    time_limit : float, optional
        Seconds. When they are up you get the best set found, and `optimal` is False. The greedy methods may take
        one more second.
    include : list of names, optional
        Attributes that the set must have.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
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
    began, objective = clock(), begin(table, relation, measure, 0, include)
    if (least := objective.cost(objective.include)) * CHEAPER > (
        budget := number("budget", budget, 0)
    ):
        raise ValueError(
            f"the attributes in include cost {least:g}, which is more than the budget of {budget:g}"
        )
    stairs = Staircase(began, objective, time_limit, budget)
    if not stairs.is_proven(stairs.points[-1][0]):
        with stairs.limit.running():
            stairs.search(budget)
    (cost, loss, columns), known = stairs.points[-1], objective.initial - objective.full
    proven, epsilon = (
        stairs.is_proven(cost),
        min(1, max(0, loss - objective.full) / known) if known > 0 else 0,
    )
    found = result(
        Objective(objective.scorer, epsilon=1), columns, "budget", lower_bound=cost if proven else 0
    )
    return replace(found, evaluated=objective.evaluated, epsilon=epsilon, optimal=proven)


class Staircase:
    """The best sets so far, as `points` of cost, loss and columns: each costs more and loses less than the one before.

    It starts from the quick answers and the cheapest reduct, and considers every set that any search scores through
    the objective's `adding`. With a budget, only the last point matters.
    """

    def __init__(
        self, began: float, objective: Objective, seconds: float | None, budget: float | None = None
    ) -> None:
        self.objective, self.costs, self.last_only = (
            objective,
            objective.table.costs.tolist(),
            budget is not None,
        )
        self.limit, objective.watcher = TimeLimit(objective, began, seconds), self.offer_each
        # No point may cost more than the ceiling. Those that cost at most `proven` are known to be right.
        self.ceiling, self.proven = math.inf if budget is None else budget, -math.inf
        self.points = [(objective.cost(objective.include), math.inf, objective.include)]
        self.offer(objective.include, objective.loss(objective.include))
        self.offer(self.limit.quick, objective.outcome(self.limit.quick)[0])
        self.proof = Proof(objective, self.ceiling / CHEAPER**2 - self.points[0][0], guessed=True)
        if objective.monotone:
            with self.limit.running(share=1 / 4):
                self.proof.tighten(self.limit.check)
            self.offer(self.proof.best, objective.outcome(self.proof.best)[0])

    def is_proven(self, cost: float) -> bool:
        """Whether the point of this cost is right: by `search`, or as the cheapest reduct."""
        is_reduct = cost == self.points[-1][0] and self.points[-1][1] <= self.objective.full + TIE
        return (
            cost * CHEAPER <= self.proven
            or is_reduct
            and self.objective.monotone
            and not self.proof.is_open
        )

    def wants(self, cost: float, loss: float) -> bool:
        """Whether a set of this cost and loss would be a new point."""
        if cost * CHEAPER > self.ceiling or self.last_only and loss > self.points[-1][1] + TIE:
            return False
        return loss < self.points[bisect(self.points, (cost / CHEAPER, math.inf)) - 1][1] - TIE

    def offer(self, columns: list[int], loss: float) -> None:
        if not self.wants(cost := self.objective.cost(columns), loss):
            return
        for free in [a for a in columns if not self.costs[a] and a not in self.objective.include]:
            if abs(self.objective.loss(rest := [a for a in columns if a != free]) - loss) <= TIE:
                columns = rest
        if loss <= self.objective.full + TIE and (self.objective.monotone or not self.last_only):
            self.ceiling = cost
        cheaper = [point for point in self.points if point[0] < cost * CHEAPER]
        better = [
            point
            for point in self.points
            if point[1] < loss - TIE and point[0] <= self.ceiling / CHEAPER
        ]
        self.points = [*cheaper, (cost, loss, sorted(columns)), *better]

    def offer_each(self, chosen: list[int], candidates: list[int], losses: np.ndarray) -> None:
        for a, loss in zip(candidates, losses.tolist(), strict=True):
            self.offer([*chosen, a], loss)

    def search(self, budget: float) -> None:
        """Branch and bound: score every set within the budget that may be a new point.

        A node has chosen some columns, and may add the candidates from `first` on. No set below it loses less than its
        `floor`: under a monotone objective, the loss with all those candidates.
        """
        objective, costs, cheapest = self.objective, self.costs, min(self.costs, default=0)

        def useful(cost: float, floor: float) -> bool:
            return cost * CHEAPER <= budget and self.wants(cost, floor)

        least = 0 if isinstance(objective.measure, str | Ziarko) else -math.inf
        free = [a for a in objective.all if a not in objective.include]
        nodes = [(objective.include, free, 0, objective.full if objective.monotone else least)]
        while nodes:
            objective.scorer.check_time()
            chosen, candidates, first, floor = nodes.pop()
            if not useful((spent := objective.cost(chosen)) + cheapest, floor):
                continue
            candidates = [a for a in candidates[first:] if useful(spent + costs[a], floor)]
            # A floor pays only where two more may fit. Unlike `loss`, `adding` reuses the work on `chosen`.
            if objective.monotone and len(candidates) > 1 and useful(spent + 2 * cheapest, floor):
                floor = objective.adding(chosen + candidates[:-1], candidates[-1:])[0]
            if candidates := [a for a in candidates if useful(spent + costs[a], floor)]:
                # The most helpful goes first, and its later siblings must do without it, which raises their floor.
                order = [
                    candidates[i]
                    for i in objective.adding(chosen, candidates).argsort(kind="stable")
                ]
                nodes += [
                    ([*chosen, order[i]], order, i + 1, floor)
                    for i in reversed(range(len(order) - 1))
                ]
        self.proven = budget
