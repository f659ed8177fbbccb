"""Partitions, approximations and dependency, and the checks of a reduct."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ._checks import one_of
from .regions import CompleteRegions, regions_of
from .relations import Relation, Tolerance
from .table import DecisionTable, Names, require_table


def partition(table: DecisionTable, attributes: Names | None = None) -> np.ndarray:
    """A block number for each row, in order of first appearance. Missing counts as a value."""
    require_table(table)
    codes = table.codes[:, table.columns(attributes)] + 1
    names = tuple(range(codes.shape[1]))
    categories = tuple(pd.RangeIndex(size) for size in codes.max(axis=0, initial=0) + 1)
    first, _ = CompleteRegions(replace(table, attributes=names, codes=codes, categories=categories), Tolerance()).match(
        names
    )
    return np.unique(first, return_inverse=True)[1]


def positive_region(
    table: DecisionTable, attributes: Names | None = None, *, relation: Relation | None = None
) -> np.ndarray:
    """Whether each row's whole class has its decision. None means all attributes, and tolerance."""
    return regions_of(table, relation).region(table.columns(attributes))


def dependency(table: DecisionTable, attributes: Names | None = None, *, relation: Relation | None = None) -> float:
    """The share of rows in the positive region.

    >>> import roughkit as rk
    >>> rk.dependency(rk.datasets.load("weather"), ["outlook"]) == 4 / 14
    True
    """
    return int(positive_region(table, attributes, relation=relation).sum()) / len(table)


def lower_approximation(
    table: DecisionTable, label: Any, attributes: Names | None = None, *, relation: Relation | None = None
) -> np.ndarray:
    """Whether each row's class lies wholly within the rows with this decision."""
    members, certain = _one_against_rest(table, label, attributes, relation)
    return members & certain


def upper_approximation(
    table: DecisionTable, label: Any, attributes: Names | None = None, *, relation: Relation | None = None
) -> np.ndarray:
    """Whether each row's class holds a row with this decision."""
    members, certain = _one_against_rest(table, label, attributes, relation)
    return members | ~certain


def is_reduct(table: DecisionTable, attributes: Names, *, relation: Relation | None = None) -> bool:
    """Whether the attributes keep dependency, and stop doing so when any one is removed."""
    regions, columns = regions_of(table, relation), table.columns(attributes)
    return regions.keeps(columns) and not any(regions.keeps([b for b in columns if b != a]) for a in columns)


def prune(table: DecisionTable, attributes: Names, *, relation: Relation | None = None) -> tuple[Any, ...]:
    """Drop attributes, in column order, until those left are a reduct. The given ones must keep dependency."""
    regions, columns = regions_of(table, relation), table.columns(attributes)
    if not regions.keeps(columns):
        raise ValueError(
            f"these attributes do not keep dependency ({regions.count(columns)} positive rows against "
            f"{regions.target} under all attributes), so there is nothing to prune; add attributes first"
        )
    return tuple(table.attributes[a] for a in regions.prune(columns))


def _one_against_rest(
    table: DecisionTable, label: Any, attributes: Names | None, relation: Relation | None
) -> tuple[np.ndarray, np.ndarray]:
    require_table(table)
    members = table.decision_codes == table.classes.get_loc(one_of("class", label, table.classes))
    two_classes = replace(table, decision_codes=members, classes=pd.Index([False, True]))
    return members, positive_region(two_classes, attributes, relation=relation)
