"""The two heuristics of Ju et al., "Test-cost-sensitive variable precision classification rough sets in incomplete
information systems". It credits the first to Min et al. Its Algorithm 2 is with the other exact search.

The paper's significance is a change in dependency. Taking the fall in any other loss for it is our extension.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from .._checks import number
from ..measures import Measure
from ..objectives import Objective
from ..relations import Relation
from ..table import DecisionTable, Names
from .forward import Choice, Steps, forward
from .result import Reduct, begin, result

THETAS = tuple(-k / 2 for k in range(11))
MANY_IDLE = 100  # constant columns; beyond this many, a run no longer takes them one by one only to prune them


def greedy_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> Reduct:
    """Ju et al.'s Algorithm 1, in our reconstruction: start from the attribute whose removal costs most dependency,
    add the one that gains most until dependency is kept, then prune. It ignores costs, and takes O(|C|²) evaluations.

    Parameters
    ----------
    table : DecisionTable
        The data. Bin its measurements first, unless the relation takes numbers.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your
        own.
    epsilon : float, default 0
        The share of what all attributes know that the answer may lose, from 0 to 1. Try 0.05 on noisy data.
    include : list of names, optional
        Attributes that must be in the answer.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.greedy_reduct(rk.datasets.load("weather")).attributes
    ('outlook', 'humidity', 'wind')
    """
    objective = begin(table, relation, measure, epsilon, include)
    columns, steps = next(fused_runs(objective, [0.0]))
    return result(objective, columns, "greedy", steps)


def cost_sensitive_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    thetas: Iterable[float] = THETAS,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> Reduct:
    """Ju et al.'s Algorithm 3: run the greedy search once per θ, scoring by 0.1 · significance + 0.9 · cost^θ, and
    return the cheapest reduct, the first on a tie. With 0 among the thetas, it never costs more than `greedy_reduct`.

    Parameters
    ----------
    table : DecisionTable
        The data. Bin its measurements first, unless the relation takes numbers.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
    thetas : list of float, default 0, -0.5, ..., -5
        The exponents of cost to try. Each is at most 0, and 0 ignores costs.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your
        own.
    epsilon : float, default 0
        The share of what all attributes know that the answer may lose, from 0 to 1. Try 0.05 on noisy data.
    include : list of names, optional
        Attributes that must be in the answer.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.cost_sensitive_reduct(rk.datasets.load("weather").with_costs([10, 20, 90, 10])).cost
    40.0
    """
    checked = [
        number("theta", theta, high=0)
        for theta in (thetas if isinstance(thetas, Iterable) else [thetas])
    ]
    if not checked:
        raise ValueError("thetas is empty; give at least one value, such as 0")
    objective = begin(table, relation, measure, epsilon, include)
    columns, steps = min(fused_runs(objective, checked), key=lambda run: objective.cost(run[0]))
    return result(objective, columns, "cost_sensitive", steps)


def fused_runs(objective: Objective, thetas: Iterable[float]) -> Iterator[tuple[list[int], Steps]]:
    """Each θ's reduct and steps."""
    objective.evaluated += 1  # the test of the empty set
    idle, significance, prune = (
        objective.scorer.idle,
        _Significance(objective),
        _shared(objective, objective.prune),
    )
    for theta in thetas:
        with np.errstate(divide="ignore", over="ignore"):  # a free attribute outranks every other
            thrift = 0.9 * objective.table.costs**theta
        choose = partial(significance.best_fused, theta, thrift)
        chosen, steps = forward(objective, choose, skipped=idle if len(idle) > MANY_IDLE else ())
        kept = prune(chosen)
        yield [a for a in chosen if a in kept], steps


class _Significance:
    """The paper's two measures of an attribute's worth, and the losses that the runs for all θ share."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.dropping = _shared(objective, lambda _: objective.dropping())
        self.adding = _shared(objective, objective.adding)
        self.losses: dict[frozenset[int], float] = {}

    def loss(self, columns: list[int]) -> float:
        if frozenset(columns) not in self.losses:
            self.losses[frozenset(columns)] = self.objective.uncounted_loss(columns)
        return self.losses[frozenset(columns)]

    def best_fused(
        self, theta: float, thrift: np.ndarray, chosen: list[int], unused: list[int]
    ) -> Choice:
        objective, n = self.objective, self.objective.n
        if chosen:  # Sig_out: the fall in loss when an attribute is added
            candidates, losses = unused, self.adding(chosen, unused)
            significance = self.loss(chosen) - losses
        else:  # Sig_in: the rise when it is dropped from all attributes
            candidates, significance = objective.all, self.dropping([]) - objective.full
        rows = (significance * n).round(
            6
        )  # under dependency these are counts, so that ties are exact
        best = int(np.argmax(0.1 * rows / n + thrift[candidates]))
        grown = [*chosen, candidates[best]]
        if chosen:
            self.losses[frozenset(grown)] = float(losses[best])
        loss = self.loss(grown)
        record = {
            "theta": theta,
            "significance": rows[best] / n,
            "highest_significance": rows.max() / n,
        }
        record |= (
            {"dependency": round((1 - loss) * n, 6) / n}
            if objective.scorer.by_region
            else {"loss": loss}
        )
        return Choice(candidates[best], objective.accepts(loss), record)


def _shared(objective: Objective, question: Callable[..., Any]) -> Callable[..., Any]:
    """Runs often pass through the same subsets. Ask once, but count the work every time, as the paper would."""
    answers: dict[frozenset[int], tuple[Any, int]] = {}

    def ask(columns: list[int], *more: Any) -> Any:
        subset, before = frozenset(columns), objective.evaluated
        if subset not in answers:
            answers[subset] = question(columns, *more), objective.evaluated - before
        answer, work = answers[subset]
        objective.evaluated = before + work
        return answer

    return ask
