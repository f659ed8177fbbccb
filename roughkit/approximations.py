"""Partitions, approximations, dependency and loss, and the checks of a reduct.

A row's *block* is the rows that are alike to it on some attributes. The *positive region* is the
rows whose block has a single decision. A set of rows is given as an array with an entry for each
row: True or False, or under a fuzzy relation a degree from 0 to 1.

The work is done by an `objective`, which holds a table, a relation and a measure of loss. It takes
attributes as column numbers, and *keeps* a set if that loses no more than epsilon allows.
"""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from ._checks import one_of
from ._coding import distinct_rows
from .measures import Measure
from .objectives import objective
from .relations import Relation, refuse_dominance
from .table import DecisionTable, Names, require_table


def partition(table: DecisionTable, attributes: Names | None = None) -> np.ndarray:
    """A block number for each row, in order of first appearance.

    Missing counts as a value. See also `blocks`.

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
    """For each row, whether every row in its block has the same decision.

    Under a fuzzy relation, to what degree.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever
        both are known.
    """
    scorer = objective(table, relation=relation).scorer
    return scorer.region(table.columns(attributes))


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
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever
        both are known.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.dependency(rk.datasets.load("weather"), ["outlook"]) == 4 / 14
    True
    """
    region = positive_region(table, attributes, relation=relation)
    return float(region.sum()) / len(table)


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
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever
        both are known.
    measure : str or measure, default "dependency"
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.

    Examples
    --------
    >>> import roughkit as rk
    >>> round(rk.loss(rk.datasets.load("weather"), ["outlook"], measure="entropy"), 4)
    0.6935
    """
    goal = objective(table, relation=relation, measure=measure)
    return goal.loss(table.columns(attributes))


def lower_approximation(
    table: DecisionTable,
    label: Hashable,
    attributes: Names | None = None,
    *,
    relation: Relation | None = None,
) -> np.ndarray:
    """For each row, whether its whole block is in this class.

    Under a fuzzy relation, to what degree.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    label : decision class
        One of `table.classes`. For any other set of rows, use `approximate`.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever
        both are known.
    """
    members = _members(table, label)
    certain = _certain_about(table, members, attributes, relation)
    return members * certain  # "and", for truth values and for degrees alike


def upper_approximation(
    table: DecisionTable,
    label: Hashable,
    attributes: Names | None = None,
    *,
    relation: Relation | None = None,
) -> np.ndarray:
    """For each row, whether its block has a row of this class.

    Under a fuzzy relation, to what degree.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    label : decision class
        One of `table.classes`. For any other set of rows, use `approximate`.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever
        both are known.
    """
    members = _members(table, label)
    certain = _certain_about(table, members, attributes, relation)
    # A row outside the class has a member in its block just when it is not certain to be outside.
    if certain.dtype == bool:
        return members | ~certain
    return np.maximum(members, 1 - certain)


def is_reduct(
    table: DecisionTable,
    attributes: Names,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> bool:
    """Whether the attributes lose no more than is allowed, and none outside `include` can go.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    attributes : name or list of names
        The set to examine. A `Reduct` will do.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever
        both are known.
    measure : str or measure, default "dependency"
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.
    epsilon : float in [0, 1], default 0
        The share of what all attributes gain that a reduct may lose.
    include : list of names, optional
        Attributes that every reduct must have.
    """
    goal = objective(table, relation=relation, measure=measure, epsilon=epsilon, include=include)
    columns = table.columns(attributes)
    if not set(goal.include) <= set(columns):
        return False
    return goal.keeps(columns) and goal.is_minimal(columns)


def prune(
    table: DecisionTable,
    attributes: Names,
    *,
    relation: Relation | None = None,
    measure: Measure = "dependency",
    epsilon: float = 0,
    include: Names = (),
) -> tuple[Hashable, ...]:
    """Drop attributes, in column order, until those left are a reduct.

    The set must lose no more than is allowed.

    Parameters
    ----------
    table : DecisionTable
        The rows and their decisions.
    attributes : name or list of names
        The set to examine. A `Reduct` will do.
    relation : Relation, optional
        When two rows are alike, such as `Neighbourhood(0.15)`. By default, when they agree wherever
        both are known.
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
        # A strict goal is the classical one: to keep all of the dependency.
        kept = "dependency" if goal.strict else "the objective"
        raise ValueError(
            f"these attributes do not keep {kept} (their loss is {goal.loss(columns):.6g}, "
            f"against {goal.full:.6g} under all attributes), so there is nothing to prune; "
            "add attributes first"
        )
    return tuple(table.attributes[column] for column in goal.prune(columns))


def _members(table: DecisionTable, label: Hashable) -> np.ndarray:
    """For each row, whether it has this class."""
    require_table(table)
    one_of("class", label, table.classes)
    return table.decision_codes == table.classes.get_loc(label)


def _certain_about(
    table: DecisionTable, members: np.ndarray, attributes: Names | None, relation: Relation | None
) -> np.ndarray:
    """For each row, whether its block lies wholly among the members or wholly outside them.

    That is the positive region of a table whose only decision is being a member or not.
    """
    refuse_dominance(relation)
    return positive_region(with_two_classes(table, members), attributes, relation=relation)


def with_two_classes(table: DecisionTable, members: np.ndarray) -> DecisionTable:
    """The table in which the members have the class True, and all other rows False."""
    return replace(table, decision_codes=members, classes=pd.Index([False, True]))
