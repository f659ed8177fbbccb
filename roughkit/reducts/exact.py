"""The cheapest reduct, with a proof: our search, which is known art, and Ju et al.'s backtracking.

Both work on column numbers. A set *keeps* the objective when its loss is low enough, and to *prune*
it is to drop the attributes that it does not need.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernels import EXHAUSTED, FOUND, clock, tolerance
from ..measures import Measure
from ..objectives import Objective
from ..relations import Relation
from ..table import DecisionTable, Names
from .proof import Proof
from .result import Reduct, begin_unmeasured, result, unmeasured_result
from .time_limit import GRACE, TimeLimit, start_limit

PROVEN = math.inf  # as a lower bound: `result` lowers it to the answer's own cost


def optimal_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    time_limit: float | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> Reduct:
    """The cheapest reduct, which is the smallest under unit costs. Among equals it is the same one
    on every run.

    It searches within a rising budget, as Korf's (1985) iterative deepening does, so each finished
    pass proves a `lower_bound`. The problem is NP-hard, so set a `time_limit` on wide tables.
    For dependency at ε = 0 on categories, a hard proof goes on in several threads, beside the
    search of `local_search_reduct`.

    Parameters
    ----------
    table : DecisionTable
        The data, with the cost of each attribute.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
    time_limit : float, optional
        Seconds. When they are up you get the `lower_bound` so far, and the best set that the search
        or any greedy method has found. The greedy methods may take one more second. If they too are
        cut short, the set keeps the objective but may have attributes to spare; a warning says when
        none of them got that far.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority",
        `Ziarko(beta)`, or your own.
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
    began = clock()
    objective = begin_unmeasured(table, relation, measure, epsilon, include)
    limit = start_limit(objective, began, time_limit)
    if limit is None:
        return unmeasured_result(objective, objective.all, "optimal")
    if objective.keeps(objective.include):
        return result(objective, sorted(objective.include), "optimal", lower_bound=PROVEN)

    proof = Proof(objective)
    with limit.running():
        proof.tighten(limit.check)
    if proof.is_open:  # time ran out
        proof.offer(limit.quick_answer())
    # In a set that is proven cheapest, only an attribute that costs nothing can be spare.
    has_free_attribute = not objective.table.costs[proof.best].all()
    if proof.is_open or has_free_attribute:
        with limit.running(grace=GRACE):
            proof.set_best(objective.prune(proof.best))

    objective.evaluated += proof.search.nodes
    lower_bound = objective.cost(objective.include) + proof.lower if proof.is_open else PROVEN
    return result(objective, proof.best, "optimal", lower_bound=lower_bound)


def backtracking_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    time_limit: float | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
) -> Reduct:
    """Our reconstruction of Ju et al.'s Algorithm 2, which they credit to Min et al.: try subsets
    depth-first in column order, cutting a branch once it costs as much as the best so far.

    Returns a cheapest reduct in O(2^|C|) evaluations. It is the paper's slow baseline;
    `optimal_reduct` proves the same cost far sooner.

    Parameters
    ----------
    table : DecisionTable
        The data, with the cost of each attribute.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
    time_limit : float, optional
        Seconds. When they are up you get the best set that the search or any greedy method has
        found, and `optimal` is False. The greedy methods may take one more second.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority",
        `Ziarko(beta)`, or your own.
    epsilon : float, default 0
        The share of what all attributes know that a set may lose, from 0 to 1.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.backtracking_reduct(rk.datasets.load("weather")).optimal
    True
    """
    began = clock()
    objective = begin_unmeasured(table, relation, measure, epsilon)
    limit = start_limit(objective, began, time_limit)
    if limit is None:
        return unmeasured_result(objective, objective.all, "backtracking")
    if objective.keeps([]):
        return result(objective, [], "backtracking", lower_bound=PROVEN)

    best, finished = _backtrack(objective, limit)
    if not finished:
        best = min(best, sorted(limit.quick_answer()), key=objective.cost)
    with limit.running(grace=GRACE):
        best = objective.prune(best)
    return result(objective, best, "backtracking", lower_bound=PROVEN if finished else 0)


class _Backtracked(NamedTuple):
    best: list[int]
    finished: bool


def _backtrack(objective: Objective, limit: TimeLimit) -> _Backtracked:
    """The cheapest set that keeps the objective, among the subsets reached in the time allowed.

    The kernel walks on to the next subset that is cheaper than the best, and that its quick test,
    the `refuter`, cannot rule out. We then make the full test. Between calls the kernel stands at
    the subset path[:depth], which costs spent[depth].
    """
    refuter = objective.scorer.refuter(objective.slack)
    costs = objective.table.costs
    path = np.zeros(len(costs), np.int64)
    spent = np.zeros(len(costs) + 1)
    depth = 0
    best = objective.all
    best_cost = math.inf
    with limit.running():
        while True:
            limit.check()
            status, depth, tried = tolerance.backtrack(
                refuter, costs, best_cost, path, spent, depth
            )
            objective.evaluated += tried
            if status == EXHAUSTED:
                return _Backtracked(best, finished=True)
            subset = path[:depth].tolist()
            if status == FOUND and objective.accepts(objective.uncounted_loss(subset)):
                best = subset
                best_cost = spent[depth]
    return _Backtracked(best, finished=False)
