"""Forward selection: the one loop under every greedy method, and its plainest use.

Attributes are column numbers here. A set *keeps* the objective when its loss is low enough, and to
*prune* it is to drop the attributes that it does not need.
"""

from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple

from .._checks import flag
from ..measures import TIE, Measure
from ..objectives import Objective
from ..relations import Relation
from ..table import DecisionTable, Names
from .result import Reduct, Step, begin, result


class Choice(NamedTuple):
    """The next attribute, whether the objective is kept with it, and what to record of the step."""

    column: int
    final: bool
    record: Step


class Selection(NamedTuple):
    """The columns in the order chosen, and a record of each choice."""

    columns: list[int]
    steps: list[Step]


def forward(
    objective: Objective,
    choose: Callable[[list[int], list[int]], Choice],
    skipped: Collection[int] = (),
) -> Selection:
    """From the included attributes, add `choose(chosen, unused)` until the objective is kept.

    The `skipped` columns are not offered in `unused`, though `choose` may still return one.
    """
    chosen = list(objective.include)
    unused = [a for a in objective.all if a not in skipped and a not in chosen]
    steps = []
    final = objective.uncounted_keeps(chosen)
    while unused and not final:
        column, final, record = choose(chosen, unused)
        chosen.append(column)
        if column not in skipped:
            unused.remove(column)
        steps.append({"attribute": objective.table.attributes[column], **record})
    return Selection(chosen, steps)


def forward_reduct(
    table: DecisionTable,
    *,
    include: Names = (),
    prune: bool = True,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
) -> Reduct:
    """From `include`, add the attribute that leaves least loss until the objective is kept; then
    prune.

    Ties go to the earliest column. A step at which no attribute lowers the loss goes by `pairs`.
    Costs play no part. Unpruned and by dependency, this is Chouchoulas and Shen's (2001)
    QuickReduct. Takes O(|C|²) evaluations.

    Parameters
    ----------
    table : DecisionTable
        The data. Bin its measurements first, unless the relation takes numbers.
    include : list of names, optional
        Attributes that must be in the answer.
    prune : bool, default True
        Whether to drop, at the end, each chosen attribute that is not needed.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority",
        `Ziarko(beta)`, or your own.
    epsilon : float, default 0
        The share of what all attributes know that the answer may lose, from 0 to 1. Try 0.05 on
        noisy data.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.forward_reduct(rk.datasets.load("weather"), measure="entropy", epsilon=0.5).attributes
    ('outlook', 'humidity')
    """
    flag("prune", prune)
    objective = begin(table, relation, measure, epsilon, include)
    chosen, steps = by_least_loss(objective)
    if prune:
        # Without either of the last two, the set is one that an earlier step tried and found
        # wanting. Under a monotone objective its subsets fail too, so those two must stay.
        needed = chosen[-2:] if objective.monotone else []
        chosen = objective.prune(chosen, needed=needed)
    return result(objective, chosen, "forward", steps)


def by_least_loss(objective: Objective) -> Selection:
    """Forward selection of the attribute that leaves least loss, the earliest on a tie.

    Where none lowers the loss, it takes the one that leaves fewest conflicting pairs of rows.
    """
    loss = objective.loss(objective.include) if objective.include else objective.initial
    # A user's function of a subset has no relation, and so no pairs.
    has_pairs = objective.scorer.measure.sees != "subset"
    by_pairs = cache(lambda: objective.measuring("pairs"))  # made only if a step needs it

    def least_loss(chosen: list[int], unused: list[int]) -> Choice:
        nonlocal loss
        losses = objective.adding(chosen, unused)
        scores = losses
        least = losses[losses.argmin()]  # on a short array this is faster than `min`
        if least >= loss - TIE and has_pairs:
            scores = by_pairs().adding(chosen, unused)
            least = scores.min()
        best = (scores <= least + TIE).argmax()  # the first True
        loss = float(losses[best])
        return Choice(unused[best], objective.accepts(loss), {"loss": loss})

    return forward(objective, least_loss)
