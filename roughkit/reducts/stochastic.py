"""Two seeded baselines. They ask the objective only what `rk.objective` offers to anyone.

Attributes are column numbers here. A set *keeps* the objective when its loss is low enough, and to
*prune* it is to drop the attributes that it does not need. The genetic search holds a generation
as a matrix of *genes*: a row for each set, with True in the columns that the set has.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from .._checks import number
from ..measures import TIE_DIGITS, Measure
from ..relations import Relation
from ..table import DecisionTable, Names
from .forward import Choice, forward
from .result import Reduct, begin, result

MOST = 10_000  # of a population, generations, ants or rounds

LEAST_PRICE = 1e-6  # added to every price, so that a free attribute has a finite appeal
LEAST_GAIN = 0.05  # as a share of the best gain; added to each, so that all have a chance


class _Rank(NamedTuple):
    """Sorts sets best first: those that keep the objective by cost, then the others by loss."""

    fails: bool
    cost_or_loss: float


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
    """A genetic search for a cheap reduct, on strings of bits as in Wróblewski (1995). The
    operators are ours.

    A set that keeps the objective beats one that does not; then the cheaper wins, or the one with
    less loss. Parents win tournaments of two, cross uniformly, and mutate one bit on average. The
    best set is pruned, and always survives.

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
    population = number("population", population, 2, MOST, whole=True)
    generations = number("generations", generations, 1, MOST, whole=True)
    rng = np.random.default_rng(number("seed", seed, 0, whole=True))
    objective = begin(table, relation, measure, epsilon, include)
    prune = cache(objective.prune)

    @cache
    def rank(columns: tuple[int, ...]) -> _Rank:
        if objective.keeps(columns):
            return _Rank(fails=False, cost_or_loss=table.costs[list(columns)].sum())
        return _Rank(fails=True, cost_or_loss=round(objective.loss(columns), TIE_DIGITS))

    best = tuple(objective.include)
    if not rank(best).fails:
        return result(objective, best, "genetic")

    # Row 0 always keeps the objective: at first it is all attributes, and later the best set.
    genes = _first_generation(population, len(table.attributes), rng)
    genes[0] = True
    for _ in range(generations):
        genes[:, objective.include] = True
        sets = [tuple(np.flatnonzero(row).tolist()) for row in genes]
        order = sorted(range(population), key=lambda k: rank(sets[k]))
        best = tuple(prune(sets[order[0]]))
        genes = _next_generation(genes[order], rng)
        genes[0] = np.isin(objective.all, best)
    return result(objective, best, "genetic")


def _first_generation(population: int, n_attributes: int, rng: np.random.Generator) -> np.ndarray:
    """Random genes. The sets' sizes spread evenly on a log scale, from one attribute to all, so
    that a wide table also starts with small sets."""
    draws = rng.random((population, n_attributes))
    share_taken = max(n_attributes, 1) ** -rng.random((population, 1))
    return draws < share_taken


def _next_generation(ranked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Breed as many children as there are rows in `ranked`, which has the best genes first."""
    population, n_attributes = ranked.shape
    # Each child's two parents each win a tournament of two rows, in which the earlier row wins.
    rivals = rng.integers(population, size=(2, 2, population))
    mothers, fathers = ranked[rivals.min(axis=0)]
    from_mother = rng.random(ranked.shape) < 0.5
    mutated = rng.random(ranked.shape) < 1 / n_attributes
    return np.where(from_mother, mothers, fathers) ^ mutated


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

    An ant adds attributes until the objective is kept, and prunes. It draws each by its pheromone
    times the square of its fall in loss per unit of cost. After a round a third of the pheromone
    evaporates, and the best set gets more.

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
    ants = number("ants", ants, 1, MOST, whole=True)
    rounds = number("rounds", rounds, 1, MOST, whole=True)
    rng = np.random.default_rng(number("seed", seed, 0, whole=True))
    objective = begin(table, relation, measure, epsilon, include)
    pheromone = np.ones(len(table.attributes))
    prices = table.costs / _scale(table.costs) + LEAST_PRICE

    def draw(chosen: list[int], unused: list[int]) -> Choice:
        """An ant's next attribute, drawn with a chance in proportion to its appeal."""
        losses = objective.adding(chosen, unused)
        gains = losses.max() - losses
        gains = gains + LEAST_GAIN * _scale(gains)
        appeal = pheromone[unused] * (gains / prices[unused]) ** 2
        column = unused[rng.choice(len(unused), p=appeal / appeal.sum())]
        return Choice(column, objective.keeps([*chosen, column]), {})

    found = []
    for _round in range(rounds):
        for _ant in range(ants):
            chosen = forward(objective, draw).columns
            found.append(objective.prune(chosen))
        best = min(found, key=lambda columns: table.costs[columns].sum())
        pheromone = pheromone * 2 / 3  # a third evaporates
        pheromone[best] += 2 / 3  # so an attribute that stays in the best set tends to 2
    return result(objective, best, "ant_colony")


def _scale(values: np.ndarray) -> float:
    """The greatest of some values that are not negative, or 1 if none is above 0."""
    greatest = values.max(initial=0)
    return greatest if greatest > 0 else 1
