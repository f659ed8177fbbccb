"""The cheapest reduct, with a proof: our search, which is known art, and the backtracking of Ju et al."""

import math
from collections.abc import Callable

import numpy as np

from ..kernels import EXHAUSTED, FOUND, clock, tolerance
from ..kernels.search import BEYOND
from ..measures import Measure
from ..objectives import Objective
from ..relations import Relation
from ..table import DecisionTable, Names
from .branch_and_bound import BranchingSearch, HittingSearch
from .result import Reduct, begin, result
from .time_limit import GRACE, TimeLimit, quick_reducts

CHEAPER = 1 - 1e-12  # sums that differ by less than this share are equal but for rounding
EASY = 20_000_000  # steps of search, some tens of milliseconds, after which the heuristics are worth their time
SMALL_PASS = 2000  # nodes


def optimal_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    time_limit: float | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> Reduct:
    """The cheapest reduct, which is the smallest under unit costs. Among equals it is the same one on every run.

    It searches within a rising budget, as Korf's (1985) iterative deepening does, so each finished pass proves a
    `lower_bound`. The problem is NP-hard, so set a `time_limit` on wide tables.

    Parameters
    ----------
    table : DecisionTable
        The data, with the cost of each attribute.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
    time_limit : float, optional
        Seconds. When they are up you get the `lower_bound` so far, and the best set that the search or any greedy
        method has found. The greedy methods may take one more second. If they too are cut short, the set keeps the
        objective but may have attributes to spare; a warning says when none of them got that far.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your
        own.
    epsilon : float, default 0
        The share of what all attributes know that a set may lose, from 0 to 1.
    include : list of names, optional
        Attributes that are in every answer.

    Examples
    --------
    >>> import roughkit as rk
    >>> found = rk.optimal_reduct(rk.datasets.load("zoo"))
    >>> found.cost, found.optimal
    (5.0, True)
    """
    began, objective = clock(), begin(table, relation, measure, epsilon, include)
    limit = TimeLimit(objective, began, time_limit)
    if objective.keeps(objective.include):
        return result(objective, sorted(objective.include), "optimal", lower_bound=math.inf)
    proof = Proof(objective)
    with limit.running():
        proof.tighten(limit.check)
    if proof.is_open:
        proof.offer(limit.quick)
    if (
        proof.is_open or not objective.table.costs[proof.best].all()
    ):  # in a cheapest set, only a free one can be spare
        with limit.running(grace=GRACE):
            proof.offer(objective.prune(proof.best), always=True)
    objective.evaluated += proof.search.nodes
    bound = objective.cost(objective.include) + proof.lower if proof.is_open else math.inf
    return result(objective, proof.best, "optimal", lower_bound=bound)


class Proof:
    """The best set so far and its cost, `upper`; and `lower`, below which no set keeps the objective.

    Both leave out the cost of the included attributes.
    """

    def __init__(
        self, objective: Objective, upper: float = math.inf, guessed: bool = False
    ) -> None:
        self.objective, self.guessed = objective, guessed
        self.search = HittingSearch(objective) if objective.monotone else BranchingSearch(objective)
        self.best, self.upper = objective.all, upper
        self.lower = float(objective.table.costs[self.search.free].min(initial=math.inf))

    @property
    def is_open(self) -> bool:
        return self.lower < self.upper * CHEAPER

    def tighten(self, check: Callable[[], None]) -> None:
        """Search within ever larger budgets, until the bounds meet or `check`, called between steps, raises."""
        stride, previous = 1.0, 0
        while self.is_open:
            # Doubling the budget can overshoot badly, so such a pass may be abandoned.
            nodes = self._search_within(
                self.lower * (1 + stride), 25 * SMALL_PASS if stride == 1 else math.inf, check
            )
            stride, previous = _next_stride(stride, nodes, previous), nodes

    def offer(self, columns: list[int], always: bool = False) -> None:
        cost = self.objective.cost([a for a in columns if a not in self.objective.include])
        if cost < self.upper or always:
            self.best, self.upper = sorted(columns), cost
            self.search.restrict(cost * CHEAPER)

    def _search_within(self, budget: float, most_nodes: float, check: Callable[[], None]) -> int:
        """One pass. If it ends, all that it cut off costs at least the new lower bound. Returns the nodes visited."""
        search, before = self.search, self.search.nodes
        search.restart(min(budget, self.upper * CHEAPER))
        while self.is_open:
            check()
            status = search.advance()
            if status == FOUND and search.judge(subset := search.subset()):
                self.offer(subset)
            # Work, not the clock, calls in these heuristics, so that a proven answer never depends on timing.
            if not self.guessed and search.work > EASY:
                self.guessed = True
                for columns in quick_reducts(self.objective):
                    self.offer(columns)
            if status == EXHAUSTED:
                self.lower = max(self.lower, min(float(search.limits[BEYOND]), self.upper))
            if status == EXHAUSTED or search.nodes - before > most_nodes:
                break
        return search.nodes - before


def _next_stride(stride: float, nodes: int, previous: int) -> float:
    """By what share the next budget exceeds the bound. It doubles while passes are small; then it aims at passes that
    grow two to four times, so that repeating their work wastes little."""
    if stride == 1:
        return 1 if nodes < SMALL_PASS else 0.12
    return min(0.25, stride * (0.5 if nodes > 4 * previous else 1.5 if nodes < 2 * previous else 1))


def backtracking_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    time_limit: float | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
) -> Reduct:
    """Our reconstruction of Ju et al.'s Algorithm 2, which they credit to Min et al.: try subsets depth-first in column
    order, cutting a branch once it costs as much as the best so far.

    Returns a cheapest reduct in O(2^|C|) evaluations. It is the paper's slow baseline; `optimal_reduct` proves the same
    cost far sooner.

    Parameters
    ----------
    table : DecisionTable
        The data, with the cost of each attribute.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
    time_limit : float, optional
        Seconds. When they are up you get the best set that the search or any greedy method has found, and `optimal`
        is False. The greedy methods may take one more second.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your
        own.
    epsilon : float, default 0
        The share of what all attributes know that a set may lose, from 0 to 1.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.backtracking_reduct(rk.datasets.load("weather")).optimal
    True
    """
    began, objective = clock(), begin(table, relation, measure, epsilon)
    limit = TimeLimit(objective, began, time_limit)
    if objective.keeps([]):
        return result(objective, [], "backtracking")
    refuter = objective.scorer.refuter(objective.slack)
    path, spent = np.zeros(len(objective.all), np.int64), np.zeros(len(objective.all) + 1)
    best, least, depth, status = objective.all, math.inf, 0, FOUND
    with limit.running():
        while status != EXHAUSTED:
            limit.check()
            # The kernel walks on to the next cheaper subset that its quick test cannot rule out; we make the full test.
            status, depth, tried = tolerance.backtrack(
                refuter, table.costs, least, path, spent, depth
            )
            objective.evaluated += tried
            subset = path[:depth].tolist()
            if status == FOUND and objective.accepts(objective.uncounted_loss(subset)):
                best, least = subset, spent[depth]
    if status != EXHAUSTED:
        best = min(best, sorted(limit.quick), key=objective.cost)
    with limit.running(grace=GRACE):
        best = objective.prune(best)
    return result(
        objective, best, "backtracking", lower_bound=math.inf if status == EXHAUSTED else 0
    )
