"""The objective that every search talks to, and a scorer for each way of computing its loss.

`goal.py` has the `Objective`, which decides whether a set of attributes is good enough. It asks a
`Scorer` (`scorer.py`) for losses, and `scorer_for` chooses the fastest one for the model.
"""

from ..measures import Measure, loss_of
from ..relations import Relation, Tolerance, require_relation, wants_numbers
from ..table import DecisionTable, Names, require_table
from .goal import Objective, scorer_for
from .partitions import Partitions
from .scorer import OutOfTime
from .tolerance import Tolerances

__all__ = ["Objective", "OutOfTime", "Partitions", "Tolerances", "objective"]


def objective(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> Objective:
    """What a search of your own needs to know of a table and a goal.

    It offers `loss`, `keeps`, `adding` and `prune`, and has `monotone`, `evaluated` and the columns
    of `include`. Attributes are column numbers here.

    Parameters
    ----------
    table : DecisionTable
        The data.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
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
    >>> goal = rk.objective(rk.datasets.load("weather"), measure="entropy", epsilon=0.5)
    >>> goal.adding([0], [1, 2, 3]).round(2).tolist(), goal.keeps([0, 2]), goal.prune([0, 1, 2])
    ([0.48, 0.34, 0.34], True, [0, 2])
    """
    require_table(table)
    if relation is None:
        relation = Tolerance()
    else:
        require_relation(relation)
    if wants_numbers(relation, measure):
        table = table.with_numbers()
    scorer = scorer_for(table, relation, loss_of(measure))
    return Objective(scorer, epsilon, include)
