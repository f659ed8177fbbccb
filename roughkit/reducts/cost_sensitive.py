"""The three algorithms of Ju et al., "Test-cost-sensitive variable precision classification rough sets in incomplete
information systems". It credits the first two to Min et al."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from .._checks import number
from ..kernels import EXHAUSTED, FOUND, clock, tolerance
from ..regions import CompleteRegions, IncompleteRegions, Regions, regions_of
from ..relations import Relation
from ..table import DecisionTable
from .result import Reduct, cost_of, result

THETAS = tuple(-k / 2 for k in range(11))
Run = tuple[list[int], list[dict[str, Any]]]


def greedy_reduct(table: DecisionTable, *, relation: Relation | None = None) -> Reduct:
    """Algorithm 1, as we read it: start from the attribute whose removal costs most dependency, add the one that
    gains most until dependency is kept, then prune. Returns a reduct, ignoring costs, in O(|C|²) evaluations.

    >>> import roughkit as rk
    >>> rk.greedy_reduct(rk.datasets.load("weather")).attributes
    ('outlook', 'humidity', 'wind')
    """
    regions = regions_of(table, relation)
    columns, steps = next(fused_runs(regions, [0.0]))
    return result(regions, columns, "greedy", steps)


def cost_sensitive_reduct(
    table: DecisionTable, *, relation: Relation | None = None, thetas: Iterable[float] = THETAS
) -> Reduct:
    """Algorithm 3: run the greedy search once per θ, scoring by 0.1 · significance + 0.9 · cost^θ, and return the
    cheapest reduct, the first on a tie. It is never dearer than `greedy_reduct` when 0 is among the thetas.

    >>> import roughkit as rk
    >>> rk.cost_sensitive_reduct(rk.datasets.load("weather").with_costs([10, 20, 90, 10])).cost
    40.0
    """
    checked = [number("theta", theta, high=0) for theta in (thetas if isinstance(thetas, Iterable) else [thetas])]
    if not checked:
        raise ValueError("thetas is empty; give at least one value, such as 0")
    regions = regions_of(table, relation)
    columns, steps = min(fused_runs(regions, checked), key=lambda run: cost_of(regions, run[0]))
    return result(regions, columns, "cost_sensitive", steps)


def fused_runs(regions: Regions, thetas: Iterable[float]) -> Iterator[Run]:
    """Each θ's reduct and steps. Runs often pass through the same subsets, so they share their evaluations."""
    if regions.keeps([]):
        yield from (([], []) for _ in thetas)
        return
    answers: dict[Hashable, tuple[Any, int]] = {}

    def shared(key: Hashable, ask: Callable[..., Any], *arguments: Any) -> Any:
        """Ask once, but count the work every time, so that `evaluated` is the paper's."""
        before = regions.evaluated
        if key not in answers:
            answers[key] = ask(*arguments), regions.evaluated - before
        regions.evaluated = before + answers[key][1]
        return answers[key][0]

    for theta in thetas:
        thrift = np.array([0.9 * _power(cost, theta) for cost in regions.table.costs.tolist()])
        chosen: list[int] = []
        steps: list[dict[str, Any]] = []
        unused, gains, count = list(regions.all), regions.target - shared("in", regions.dropping), 0
        while True:
            best = int(np.argmax(0.1 * gains / regions.n + thrift[unused]))
            chosen.append(unused.pop(best))
            count = count + int(gains[best]) if steps else shared(chosen[0], regions.count, chosen)
            steps.append(
                {
                    "attribute": regions.table.attributes[chosen[-1]],
                    "theta": theta,
                    "significance": gains[best] / regions.n,
                    "highest_significance": gains.max() / regions.n,
                    "dependency": count / regions.n,
                }
            )
            if count == regions.target or not unused:
                break
            gains = shared(frozenset(chosen), regions.adding, chosen, unused) - count
        kept = shared(tuple(sorted(chosen)), regions.prune, chosen)
        yield [a for a in chosen if a in kept], steps


def _power(cost: float, theta: float) -> float:
    try:
        return cost**theta
    except (ZeroDivisionError, OverflowError):  # a free attribute outranks every other
        return math.inf


def backtracking_reduct(
    table: DecisionTable, *, relation: Relation | None = None, time_limit: float | None = None
) -> Reduct:
    """Algorithm 2, as we read it: try subsets depth-first in column order, cutting a branch once it costs as much as
    the best so far. Returns a cheapest reduct in O(2^|C|) evaluations, or the best found when `time_limit` seconds
    are up. It is the paper's slow baseline; `optimal_reduct` proves the same cost far sooner.

    >>> import roughkit as rk
    >>> rk.backtracking_reduct(rk.datasets.load("weather")).optimal
    True
    """
    deadline = deadline_after(time_limit)
    regions = regions_of(table, relation)
    if regions.keeps([]):
        return result(regions, [], "backtracking")
    quick = IncompleteRegions(table, regions.relation) if isinstance(regions, CompleteRegions) else regions
    if isinstance(quick, IncompleteRegions):
        test = (quick.cells, quick.decision, *quick.quick_test())
    else:  # a user's relation has no compiled test; with every row to spare, the kernel refutes nothing
        nothing = np.zeros(0, np.uint32)
        test = (np.zeros((0, 0), np.int32), table.decision_codes, np.zeros(0), 1.0, len(table), nothing, nothing)
    path, spent = np.zeros(len(regions.all), np.int64), np.zeros(len(regions.all) + 1)
    best, least, depth, status = regions.all, math.inf, 0, FOUND
    while status != EXHAUSTED and clock() < deadline:
        status, depth, tried = tolerance.backtrack(*test, table.costs, least, path, spent, depth)
        regions.evaluated += tried
        if status == FOUND and quick.count(path[:depth].tolist()) == regions.target:
            best, least = path[:depth].tolist(), spent[depth]
    return result(regions, regions.prune(best), "backtracking", lower_bound=math.inf if status == EXHAUSTED else 0)


def deadline_after(time_limit: float | None) -> float:
    return math.inf if time_limit in (None, math.inf) else clock() + number("time_limit", time_limit, 0)
