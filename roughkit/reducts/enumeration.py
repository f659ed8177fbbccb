"""Every reduct, and the core.

A reduct *keeps* the objective (its loss is low enough) and has no attribute to spare. An objective
is *monotone* if adding an attribute never raises the loss. The reducts are then the minimal
*hitting sets* of some sets of attributes: they share an attribute with each of those sets.
"""

import math
from collections.abc import Iterator
from itertools import chain, combinations, islice, pairwise, tee
from typing import Any

import numpy as np

from .._checks import number
from ..kernels import FOUND
from ..kernels.search import next_minimal_hitting_sets
from ..measures import Measure
from ..objectives import Objective
from ..relations import Relation
from ..table import DecisionTable
from .branch_and_bound import HittingSearch
from .result import begin, names_of

Attributes = tuple[Any, ...]
MOST_SHOWN = 20  # reducts, when the iterator is displayed
BATCH = 512  # reducts from one call of the kernel


def all_reducts(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    limit: int | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
) -> Iterator[Attributes]:
    """Every reduct once, as names in column order, found as it is asked for. There can be
    exponentially many.

    Under a monotone objective they are the minimal hitting sets of Skowron and Rauszer's (1992)
    discernibility sets. Under any other, all 2^|C| subsets must be tried, the smallest first.

    Parameters
    ----------
    table : DecisionTable
        The data.
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
    limit : int, optional
        The most reducts to give.
    measure : str or callable, default "dependency"
        What the attributes must keep: "dependency", "pairs", "gini", "entropy", "majority",
        `Ziarko(beta)`, or your own.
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
    objective = begin(table, relation, measure, epsilon)
    _check_model(objective, "all_reducts")
    if limit is not None:
        limit = number("limit", limit, 0, whole=True)
    found: Iterator[Attributes]
    if objective.monotone:
        found = chain.from_iterable(_minimal_hitting_sets(objective))
    else:
        found = _minimal_subsets(objective)
    [copyable] = tee(islice(found, limit), 1)
    return Reducts(copyable)


class Reducts(chain[Attributes]):
    """An iterator that displays its next few reducts, without using them up.

    It inherits from `chain`, whose `__next__` is written in C, since there can be millions. It must
    be given an iterator made by `tee`, which can be copied to look ahead.
    """

    def __init__(self, found: Iterator[Attributes]) -> None:
        self._found = found

    def __repr__(self) -> str:
        _, ahead = tee(self._found)
        lines = [repr(names) for names in islice(ahead, MOST_SHOWN + 1)]
        if len(lines) > MOST_SHOWN:
            lines[-1] = "... and more"
        return "[" + ",\n ".join(lines) + "]"


def _minimal_hitting_sets(objective: Objective) -> Iterator[list[Attributes]]:
    """The reducts of a monotone objective, in batches, since yielding each one is slow."""
    search = HittingSearch(objective, minimal=True)
    names = np.fromiter(objective.table.attributes, object)
    all_sets = objective.scorer.all_missed(objective.slack)  # None unless they are few
    if all_sets is None:
        yield from _judged_on_the_table(search, names)
    else:
        search.sets = all_sets
        yield from _from_listed_sets(search, names)


def _judged_on_the_table(search: HittingSearch, names: np.ndarray) -> Iterator[list[Attributes]]:
    """Batches of one. Each proposal is tested, and one that fails teaches the search more sets."""
    search.restart(budget=math.inf)
    while not search.is_exhausted:
        if search.advance() == FOUND:
            proposal = search.proposal()
            if search.judge(proposal):
                yield [tuple(names.take(proposal))]


def _from_listed_sets(search: HittingSearch, names: np.ndarray) -> Iterator[list[Attributes]]:
    """Large batches. The search has all the sets to hit, so its proposals need no test."""
    search.restart(budget=math.inf)
    # The kernel writes the k-th reduct of a batch to columns[ends[k] : ends[k + 1]].
    columns = np.empty(BATCH * len(names), np.int64)
    ends = np.zeros(BATCH + 1, np.int64)
    while not search.is_exhausted:
        count = next_minimal_hitting_sets(
            search.sets, search.progress, search.branches, columns, ends
        )
        all_names = tuple(names.take(columns[: ends[count]]).tolist())
        yield [all_names[start:end] for start, end in pairwise(ends[: count + 1].tolist())]


def _minimal_subsets(objective: Objective) -> Iterator[Attributes]:
    """The reducts of any objective, by trying every subset, the smallest first."""
    for size in range(len(objective.all) + 1):
        for subset in combinations(objective.all, size):
            if objective.keeps(subset) and objective.is_minimal(subset):
                yield names_of(objective.table, subset)


def core(
    table: DecisionTable,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
) -> tuple[Any, ...]:
    """Pawlak's core: the attributes without which the others do not keep the objective. If that is
    monotone, they are those in every reduct.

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

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.core(rk.datasets.load("weather"))
    ('outlook', 'wind')
    """
    objective = begin(table, relation, measure, epsilon)
    _check_model(objective, "core")
    losses_without = objective.dropping()
    needed = [a for a in objective.all if not objective.accepts(losses_without[a])]
    return names_of(table, needed)


def _check_model(objective: Objective, caller: str) -> None:
    """Refuse a model under which the answer would mislead.

    A `strict` objective asks for exactly the dependency of all attributes, which makes sense here
    only if no subset can exceed it. A user's claim to be monotone is tried on a few nested sets.
    """
    if objective.strict and not objective.monotone:
        raise ValueError(
            f"{caller} needs a monotone relation for dependency at epsilon 0: under "
            f"{objective.relation!r} a subset can fail by doing better than all attributes; "
            "use alpha 0 or 1, an epsilon above 0, or optimal_reduct"
        )
    objective.try_chains()
