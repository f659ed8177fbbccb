"""The two heuristics of Ju et al., "Test-cost-sensitive based variable precision classification
rough set in incomplete information system", CAAI Transactions on Intelligent Systems 9(2), 2014,
pages 219–223. It credits the first to Min et al. Its Algorithm 2 is with the other exact search.

Both are forward selection on column numbers, by the *fused* score 0.1 · significance + 0.9 ·
cost^θ. At θ = 0 costs play no part, and that is the first heuristic. A *run* is one such selection,
for one θ, and its pruning.

The paper's significance is a change in dependency. Taking the fall in any other loss for it is our
extension.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np

from .._checks import name_of, number
from ..measures import Measure
from ..objectives import Objective
from ..relations import Relation
from ..table import DecisionTable, Names
from .forward import Choice, Selection, forward
from .result import Reduct, begin, result

THETAS = tuple(-k / 2 for k in range(11))
SIGNIFICANCE_WEIGHT = 0.1
COST_WEIGHT = 0.9

# With more constant columns than this, a run no longer takes them one by one only to prune them.
MANY_CONSTANT_COLUMNS = 100

Answer = TypeVar("Answer")
# Of the candidates' significances, their costs, and θ. It gives a number for each candidate.
Score = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def greedy_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> Reduct:
    """Ju et al.'s Algorithm 1, in our reconstruction: start from the attribute whose removal costs
    most dependency, add the one that gains most until dependency is kept, then prune. It ignores
    costs, and takes O(|C|²) evaluations.

    Parameters
    ----------
    table : DecisionTable
        The data. Bin its measurements first, unless the relation takes numbers.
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
    include : list of names, optional
        Attributes that must be in the answer.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.greedy_reduct(rk.datasets.load("weather")).attributes
    ('outlook', 'humidity', 'wind')
    """
    objective = begin(table, relation, measure, epsilon, include)
    [run] = fused_runs(objective, thetas=[0.0])
    return result(objective, run.columns, "greedy", run.steps)


def cost_sensitive_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    thetas: Iterable[float] = THETAS,
    score: Score | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> Reduct:
    """Ju et al.'s Algorithm 3: run the greedy search once per θ, scoring by 0.1 · significance +
    0.9 · cost^θ, and return the cheapest reduct, the first on a tie. With that score and 0 among
    the thetas, it never costs more than `greedy_reduct`.

    Parameters
    ----------
    table : DecisionTable
        The data. Bin its measurements first, unless the relation takes numbers.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
    thetas : list of float, default 0, -0.5, ..., -5
        The exponents of cost to try. Each is at most 0, and 0 ignores costs.
    score : function, optional
        Your formula in place of the paper's, as `score(significance, cost, theta)`. It gets two
        arrays over the candidates and a number, and returns a number for each candidate. The
        highest wins, and the earliest column on a tie.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority",
        `Ziarko(beta)`, or your own.
    epsilon : float, default 0
        The share of what all attributes know that the answer may lose, from 0 to 1. Try 0.05 on
        noisy data.
    include : list of names, optional
        Attributes that must be in the answer.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.cost_sensitive_reduct(rk.datasets.load("weather").with_costs([10, 20, 90, 10])).cost
    40.0
    """
    thetas = _checked_thetas(thetas)
    objective = begin(table, relation, measure, epsilon, include)
    runs = fused_runs(objective, thetas, score)
    cheapest = min(runs, key=lambda run: objective.cost(run.columns))
    return result(objective, cheapest.columns, "cost_sensitive", cheapest.steps)


def reducts_by_theta(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    thetas: Iterable[float] = THETAS,
    score: Score | None = None,
) -> dict[float, Reduct]:
    """For each θ, what `cost_sensitive_reduct` gives with that θ alone.

    The searches share their work, so this is quicker than a call for each.

    Parameters
    ----------
    table, relation, thetas, score
        As for `cost_sensitive_reduct`.

    Examples
    --------
    >>> import roughkit as rk
    >>> table = rk.datasets.load("weather").with_costs([10, 20, 90, 10])
    >>> {theta: found.cost for theta, found in reducts_by_theta(table, thetas=[0, -1]).items()}
    {0.0: 110.0, -1.0: 40.0}
    """
    thetas = _checked_thetas(thetas)
    objective = begin(table, relation)
    reducts = {}
    for theta, run in zip(thetas, fused_runs(objective, thetas, score), strict=True):
        reducts[theta] = result(objective, run.columns, "cost_sensitive", run.steps)
        objective.evaluated = 1  # each counts its own work, from the test of the empty set
    return reducts


def _checked_thetas(thetas: Iterable[float] | float) -> list[float]:
    if not isinstance(thetas, Iterable):
        thetas = [thetas]
    checked = [number("theta", theta, high=0) for theta in thetas]
    if not checked:
        raise ValueError("thetas is empty; give at least one value, such as 0")
    return checked


def fused_runs(
    objective: Objective, thetas: Iterable[float], score: Score | None = None
) -> Iterator[Selection]:
    """For each θ, the pruned columns in the order chosen, and the steps before pruning."""
    if score is not None and not callable(score):
        raise ValueError(f"score must be a function of significance, cost and theta, not {score!r}")
    objective.evaluated += 1  # for the test of the empty set, which `forward` does not count
    constant_columns = objective.scorer.idle
    skipped = constant_columns if len(constant_columns) > MANY_CONSTANT_COLUMNS else ()
    chooser = _FusedChooser(objective, score)
    prune = _remembering(objective, objective.prune)
    for theta in thetas:
        # An attribute that costs nothing gets infinity, and so outranks every other.
        with np.errstate(divide="ignore", over="ignore"):
            cost_terms = COST_WEIGHT * objective.table.costs**theta
        chosen, steps = forward(objective, partial(chooser.choose, theta, cost_terms), skipped)
        # A remembered answer has the order of an earlier run, so restore that of this one.
        kept = prune(chosen)
        yield Selection([a for a in chosen if a in kept], steps)


class _FusedChooser:
    """Chooses attributes by the fused score. It remembers losses, which the runs for all θ share.

    The paper has two kinds of significance. The first attribute is chosen by Sig_in: the rise in
    loss when it is dropped from all attributes. Each later one is chosen by Sig_out: the fall in
    loss when it is added to those chosen.
    """

    def __init__(self, objective: Objective, score: Score | None) -> None:
        self.objective = objective
        self.score = score  # a user's, in place of the fused score
        self.losses_dropping = _remembering(objective, lambda chosen: objective.dropping())
        self.losses_adding = _remembering(objective, objective.adding)
        self.known_losses: dict[frozenset[int], float] = {}

    def choose(
        self, theta: float, cost_terms: np.ndarray, chosen: list[int], unused: list[int]
    ) -> Choice:
        """The first candidate of highest fused score. `cost_terms` is 0.9 · cost^θ, by column."""
        objective = self.objective
        if chosen:
            candidates = unused
            losses = self.losses_adding(chosen, unused)
            significance = self._loss(chosen) - losses
        else:
            candidates = objective.all
            significance = self.losses_dropping(chosen) - objective.full
        # Times the number of rows, a change in dependency is a whole number but for float error.
        # Rounding that away makes ties exact.
        n_rows = objective.n
        rows_gained = (significance * n_rows).round(6)
        if self.score is None:
            scores = SIGNIFICANCE_WEIGHT * rows_gained / n_rows + cost_terms[candidates]
        else:
            costs = objective.table.costs[candidates]
            scores = _checked_scores(self.score, rows_gained / n_rows, costs, theta)
        best = int(np.argmax(scores))

        grown = [*chosen, candidates[best]]
        if chosen:
            self.known_losses[frozenset(grown)] = float(losses[best])
        loss = self._loss(grown)
        record = {
            "theta": theta,
            "significance": rows_gained[best] / n_rows,
            "highest_significance": rows_gained.max() / n_rows,
        }
        if objective.scorer.by_region:  # the measure is dependency
            record["dependency"] = round((1 - loss) * n_rows, 6) / n_rows
        else:
            record["loss"] = loss
        return Choice(candidates[best], objective.accepts(loss), record)

    def _loss(self, columns: list[int]) -> float:
        subset = frozenset(columns)
        if subset not in self.known_losses:
            self.known_losses[subset] = self.objective.uncounted_loss(columns)
        return self.known_losses[subset]


def _checked_scores(
    score: Score, significance: np.ndarray, costs: np.ndarray, theta: float
) -> np.ndarray:
    """What a user's function gives for the candidates. Infinity, as for a free test, is allowed."""
    with np.errstate(all="ignore"):  # a NaN gets its own message
        scores = np.asarray(score(significance, costs, theta))
    if scores.shape != costs.shape or scores.dtype.kind not in "biuf":
        raise ValueError(
            f"the score {name_of(score)} must return a number for each of the {len(costs)} "
            f"candidates, not {scores.tolist()!r:.80}"
        )
    if np.isnan(scores).any():
        first = np.isnan(scores).argmax()
        raise ValueError(
            f"the score {name_of(score)} returned NaN for significance {significance[first]:g}, "
            f"cost {costs[first]:g} and theta {theta:g}"
        )
    return scores


def _remembering(objective: Objective, question: Callable[..., Answer]) -> Callable[..., Answer]:
    """Wrap a question to the objective, so that it is computed once for each set of columns.

    Runs for different θ often pass through the same sets. `objective.evaluated` still counts the
    work every time, as the paper's algorithm would do it. The set, which is the first argument,
    must determine any other arguments.
    """
    answers: dict[frozenset[int], Answer] = {}
    work: dict[frozenset[int], int] = {}

    def ask(columns: list[int], *others: list[int]) -> Answer:
        subset = frozenset(columns)
        if subset in answers:
            objective.evaluated += work[subset]
        else:
            evaluated_before = objective.evaluated
            answers[subset] = question(columns, *others)
            work[subset] = objective.evaluated - evaluated_before
        return answers[subset]

    return ask
