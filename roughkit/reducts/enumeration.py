"""Every reduct, and the core."""

import math
from collections.abc import Iterator
from itertools import chain, combinations, islice, pairwise, tee
from typing import Any

import numpy as np

from .._checks import number
from ..kernels import FOUND
from ..kernels.search import DEPTH, hit_many
from ..measures import Measure
from ..objectives import Objective
from ..relations import Relation
from ..table import DecisionTable
from .branch_and_bound import HittingSearch
from .result import begin

Attributes = tuple[Any, ...]
SHOWN, BATCH = 20, 512


def all_reducts(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    limit: int | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
) -> Iterator[Attributes]:
    """Every reduct once, as names in column order, found as it is asked for. There can be exponentially many.

    Under a monotone objective they are the minimal hitting sets of Skowron and Rauszer's (1992) discernibility sets.
    Under any other, all 2^|C| subsets must be tried, the smallest first.

    Parameters
    ----------
    table : DecisionTable
        The data.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
    limit : int, optional
        The most reducts to give.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your
        own.
    epsilon : float, default 0
        The share of what all attributes know that a set may lose, from 0 to 1.

    Returns
    -------
    iterator of tuples
        A notebook shows its first 20. Take them with `list`, `sorted`, `next` or a loop.

    Examples
    --------
    >>> import roughkit as rk
    >>> sorted(rk.all_reducts(rk.datasets.load("weather")))
    [('outlook', 'humidity', 'wind'), ('outlook', 'temperature', 'wind')]
    """
    objective = _refusing_equal_counts(begin(table, relation, measure, epsilon), "all_reducts")
    found = (
        chain.from_iterable(_minimal_hitting_sets(objective))
        if objective.monotone
        else _minimal_subsets(objective)
    )
    return Reducts(
        *tee(islice(found, None if limit is None else number("limit", limit, 0, whole=True)), 1)
    )


class Reducts(chain[Attributes]):
    """An iterator that displays its next few reducts, without using them up."""

    def __init__(self, found: Iterator[Attributes]) -> None:
        self._found = found  # a `tee`, so that a second one can look ahead

    def __repr__(self) -> str:
        first = [*map(repr, islice(tee(self._found)[1], SHOWN + 1))]
        return (
            "["
            + ",\n ".join([*first[:SHOWN], "... and more"] if len(first) > SHOWN else first)
            + "]"
        )


def _minimal_hitting_sets(objective: Objective) -> Iterator[list[Attributes]]:
    """The reducts in batches. Each proposal is judged on the table, unless all the sets to hit can be listed first."""
    search, names = (
        HittingSearch(objective, minimal=True),
        np.fromiter(objective.table.attributes, object),
    )
    if (listed := objective.scorer.all_missed(objective.slack)) is not None:
        search.sets = listed
    search.restart(math.inf)
    columns, ends = np.empty(BATCH * len(names), np.int64), np.zeros(BATCH + 1, np.int64)
    while search.cursor[DEPTH] >= 0:
        if listed is not None:
            count = hit_many(search.sets, search.walk, search.branches, columns, ends)
            flat = tuple(names.take(columns[: ends[count]]).tolist())
            yield [flat[low:high] for low, high in pairwise(ends[: count + 1].tolist())]
        elif search.advance() == FOUND and search.judge(subset := search.subset()):
            yield [tuple(names.take(subset))]


def _minimal_subsets(objective: Objective) -> Iterator[Attributes]:
    for subset in (
        subset
        for size in range(len(objective.all) + 1)
        for subset in combinations(objective.all, size)
    ):
        if objective.keeps(subset) and objective.is_minimal(subset):
            yield tuple(objective.table.attributes[a] for a in subset)


def core(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
) -> tuple[Any, ...]:
    """Pawlak's core: the attributes without which the others do not keep the objective. If that is monotone, they are
    those in every reduct.

    Parameters
    ----------
    table : DecisionTable
        The data.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your
        own.
    epsilon : float, default 0
        The share of what all attributes know that a set may lose, from 0 to 1.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.core(rk.datasets.load("weather"))
    ('outlook', 'wind')
    """
    objective = _refusing_equal_counts(begin(table, relation, measure, epsilon), "core")
    return tuple(
        a
        for a, loss in zip(table.attributes, objective.dropping(), strict=True)
        if not objective.accepts(loss)
    )


def _refusing_equal_counts(objective: Objective, caller: str) -> Objective:
    if objective.strict and not objective.monotone:
        raise ValueError(
            f"{caller} needs a monotone relation for dependency at epsilon 0: under {objective.relation!r} a subset "
            "can fail by doing better than all attributes; use alpha 0 or 1, an epsilon above 0, or optimal_reduct"
        )
    objective.try_chains()
    return objective
