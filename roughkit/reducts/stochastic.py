"""Two seeded baselines. They ask the objective only what `rk.objective` offers to anyone."""

from functools import cache

import numpy as np

from .._checks import number
from ..measures import Measure
from ..relations import Relation
from ..table import DecisionTable, Names
from .forward import Choice, forward
from .result import Reduct, begin, result

MOST = 10_000  # of a population, generations, ants or rounds


def genetic_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
    population: int = 24,
    generations: int = 20,
    seed: int = 0,
) -> Reduct:
    """A genetic search for a cheap reduct, on strings of bits as in Wróblewski (1995). The operators are ours.

    A set that keeps the objective beats one that does not; then the cheaper wins, or the one with less loss. Parents
    win tournaments of two, cross uniformly, and mutate one bit on average. The best set is pruned, and always survives.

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
    population : int, default 24
        The sets in each generation, from 2 to 10,000.
    generations : int, default 20
        How many generations to breed, from 1 to 10,000.
    seed : int, default 0
        The same seed gives the same answer.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.genetic_reduct(rk.datasets.load("weather").with_costs([10, 20, 90, 10])).cost
    40.0
    """
    size = number("population", population, 2, MOST, whole=True)
    generations = number("generations", generations, 1, MOST, whole=True)
    rng = np.random.default_rng(number("seed", seed, 0, whole=True))
    objective = begin(table, relation, measure, epsilon, include)
    width = len(table.attributes)

    @cache
    def unfitness(columns: tuple[int, ...]) -> tuple[bool, float]:
        return (
            (False, table.costs[list(columns)].sum())
            if objective.keeps(columns)
            else (True, objective.loss(columns))
        )

    best, prune = tuple(objective.include), cache(objective.prune)
    # Sizes spread evenly on a log scale, so that a wide table also starts with small sets.
    genes = rng.random((size, width)) < max(width, 1) ** -rng.random((size, 1))
    genes[0] = True
    for _ in range(generations if unfitness(best)[0] else 0):
        genes[:, objective.include] = True
        sets = [tuple(np.flatnonzero(row).tolist()) for row in genes]
        order = sorted(range(size), key=lambda k: unfitness(sets[k]))
        best = tuple(prune(sets[order[0]]))
        ranked = genes[order]
        mothers, fathers = ranked[rng.integers(size, size=(2, 2, size)).min(axis=0)]
        genes = np.where(rng.random(genes.shape) < 0.5, mothers, fathers) ^ (
            rng.random(genes.shape) < 1 / width
        )
        genes[0] = np.isin(range(width), best)
    return result(objective, best, "genetic")


def ant_colony_reduct(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
    ants: int = 6,
    rounds: int = 6,
    seed: int = 0,
) -> Reduct:
    """An ant colony search for a cheap reduct, after Jensen and Shen (2003). The weights are ours.

    An ant adds attributes until the objective is kept, and prunes. It draws each by its pheromone times the square of
    its fall in loss per unit of cost. After a round a third of the pheromone evaporates, and the best set gets more.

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
    ants : int, default 6
        The sets built in each round, from 1 to 10,000.
    rounds : int, default 6
        How many rounds to run, from 1 to 10,000.
    seed : int, default 0
        The same seed gives the same answer.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.ant_colony_reduct(rk.datasets.load("weather").with_costs([10, 20, 90, 10])).cost
    40.0
    """
    ants, rounds = (
        number("ants", ants, 1, MOST, whole=True),
        number("rounds", rounds, 1, MOST, whole=True),
    )
    rng = np.random.default_rng(number("seed", seed, 0, whole=True))
    objective = begin(table, relation, measure, epsilon, include)
    pheromone = np.ones(len(table.attributes))
    prices = (
        table.costs / (table.costs.max(initial=0) or 1) + 1e-6
    )  # so that a free attribute has a finite appeal

    def draw(chosen: list[int], unused: list[int]) -> Choice:
        losses = objective.adding(chosen, unused)
        gains = losses.max() - losses
        # Where no attribute helps, or one helps by far the most, the others still have a chance.
        appeal = pheromone[unused] * ((gains + 0.05 * (gains.max() or 1)) / prices[unused]) ** 2
        column = unused[rng.choice(len(unused), p=appeal / appeal.sum())]
        return Choice(column, objective.keeps([*chosen, column]), {})

    found: list[list[int]] = []
    for _ in range(rounds):
        found += [objective.prune(forward(objective, draw)[0]) for _ in range(ants)]
        best = min(found, key=lambda columns: table.costs[columns].sum())
        pheromone = pheromone * 2 / 3 + np.isin(range(len(pheromone)), best) * 2 / 3
    return result(objective, best, "ant_colony")
