"""Partitions, approximations, dependency and loss, and the checks of a reduct."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ._checks import one_of
from ._coding import distinct_rows
from .measures import Measure
from .objectives import objective
from .relations import Relation
from .table import DecisionTable, Names, require_table


def partition(table: DecisionTable, attributes: Names | None = None) -> np.ndarray:
    """A block number for each row, in order of first appearance. Missing counts as a value. See also `blocks`.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    """
    require_table(table)
    return distinct_rows(table.codes[:, table.columns(attributes)])


def positive_region(
    table: DecisionTable, attributes: Names | None = None, *, relation: Relation | None = None
) -> np.ndarray:
    """For each row, whether every row in its block has the same decision. Under a fuzzy relation, to what degree.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever both are known.
    """
    return objective(table, relation=relation).scorer.region(table.columns(attributes))


def dependency(
    table: DecisionTable, attributes: Names | None = None, *, relation: Relation | None = None
) -> float:
    """The share of rows in the positive region, from 0 to 1.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever both are known.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.dependency(rk.datasets.load("weather"), ["outlook"]) == 4 / 14
    True
    """
    return float(positive_region(table, attributes, relation=relation).sum()) / len(table)


def loss(
    table: DecisionTable,
    attributes: Names | None = None,
    relation: Relation | None = None,
    measure: Measure = "dependency",
) -> float:
    """How much these attributes do not know about the decision. Less is better.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever both are known.
    measure : str or measure, default "dependency"
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.

    Examples
    --------
    >>> import roughkit as rk
    >>> round(rk.loss(rk.datasets.load("weather"), ["outlook"], measure="entropy"), 4)
    0.6935
    """
    return objective(table, relation=relation, measure=measure).loss(table.columns(attributes))


def lower_approximation(
    table: DecisionTable,
    label: Any,
    attributes: Names | None = None,
    *,
    relation: Relation | None = None,
) -> np.ndarray:
    """For each row, whether its whole block is in this class. Under a fuzzy relation, to what degree.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    label : decision class
        One of `table.classes`. For any other set of rows, use `approximate`.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever both are known.
    """
    members, certain = _one_against_rest(table, label, attributes, relation)
    return members * certain


def upper_approximation(
    table: DecisionTable,
    label: Any,
    attributes: Names | None = None,
    *,
    relation: Relation | None = None,
) -> np.ndarray:
    """For each row, whether its block has a row of this class. Under a fuzzy relation, to what degree.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    label : decision class
        One of `table.classes`. For any other set of rows, use `approximate`.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever both are known.
    """
    members, certain = _one_against_rest(table, label, attributes, relation)
    return np.maximum(members, ~certain if certain.dtype == bool else 1 - certain)


def is_reduct(
    table: DecisionTable,
    attributes: Names,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> bool:
    """Whether the attributes lose no more than is allowed, and none outside `include` can be dropped.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    attributes : name or list of names
        The set to examine. A `Reduct` will do.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever both are known.
    measure : str or measure, default "dependency"
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.
    epsilon : float in [0, 1], default 0
        The share of what all attributes gain that a reduct may lose.
    include : list of names, optional
        Attributes that every reduct must have.
    """
    goal = objective(table, relation=relation, measure=measure, epsilon=epsilon, include=include)
    columns = table.columns(attributes)
    return set(goal.include) <= set(columns) and goal.keeps(columns) and goal.is_minimal(columns)


def prune(
    table: DecisionTable,
    attributes: Names,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> tuple[Any, ...]:
    """Drop attributes, in column order, until those left are a reduct. The set must lose no more than is allowed.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    attributes : name or list of names
        The set to examine. A `Reduct` will do.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever both are known.
    measure : str or measure, default "dependency"
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.
    epsilon : float in [0, 1], default 0
        The share of what all attributes gain that a reduct may lose.
    include : list of names, optional
        Attributes that every reduct must have.
    """
    goal = objective(table, relation=relation, measure=measure, epsilon=epsilon, include=include)
    columns = [*table.columns(attributes), *goal.include]
    if not goal.keeps(columns):
        raise ValueError(
            f"these attributes do not keep {'dependency' if goal.strict else 'the objective'} (their loss is "
            f"{goal.loss(columns):.6g}, against {goal.full:.6g} under all attributes), so there is nothing to prune; "
            "add attributes first"
        )
    return tuple(table.attributes[a] for a in goal.prune(columns))


def _one_against_rest(
    table: DecisionTable, label: Any, attributes: Names | None, relation: Relation | None
) -> tuple[np.ndarray, np.ndarray]:
    require_table(table)
    members = table.decision_codes == table.classes.get_loc(one_of("class", label, table.classes))
    two_classes = replace(table, decision_codes=members, classes=pd.Index([False, True]))
    return members, positive_region(two_classes, attributes, relation=relation)
