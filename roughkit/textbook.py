"""The steps of a textbook exercise.

They give row labels and names, where the rest of the kit gives arrays. A row's *label* is its entry
in the table's index, such as "p1". Its *block* is the rows that are alike to it on some attributes.
In `table.codes`, each value is a number from 0, and a missing cell is -1.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any, cast

import numpy as np
import pandas as pd

from ._checks import listed, number, one_of
from .approximations import partition, with_two_classes
from .objectives import Tolerances, objective
from .objectives.degrees import degrees_for
from .objectives.distances import Distances
from .objectives.dominance import sides
from .relations import (
    Dominance,
    Neighbourhood,
    Relation,
    Tolerance,
    is_tolerance,
    refuse_dominance,
    require_dominance,
    require_relation,
)
from .table import DecisionTable, Names, require_table

# The limits of a discernibility matrix.
MOST_ROWS = 200
MOST_ATTRIBUTES = 50

MOST_LABELS_SHOWN = 30  # of each region
ROUNDING = 1e-12  # a share this near to a threshold, such as 2/3, counts as equal to it


class InOrder(set[Hashable]):
    """A set that lists its members in the order given, so that it reads the same in every run."""

    def __init__(self, members: Iterable[Hashable] = ()) -> None:
        self._places = {member: place for place, member in enumerate(members)}
        super().__init__(self._places)

    def __iter__(self) -> Iterator[Hashable]:
        last = len(self._places)  # the place of any member that was added later
        members = sorted(super().__iter__(), key=lambda member: self._places.get(member, last))
        return iter(members)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}"


@dataclass(frozen=True, repr=False)
class Approximation:
    """What `approximate` or `unions` found. Each region is a set of row labels.

    `lower` holds the rows that are surely in the target, `negative` those surely outside it, and
    `boundary` the rest. `upper` is `lower` and `boundary` together.
    """

    lower: set[Hashable]
    upper: set[Hashable]
    boundary: set[Hashable]
    negative: set[Hashable]

    @property
    def accuracy(self) -> float:
        """The size of `lower` divided by that of `upper`. It is 1 when the boundary is empty."""
        if not self.upper:
            return 1.0
        return len(self.lower) / len(self.upper)

    def __repr__(self) -> str:
        lines = []
        for region, labels in vars(self).items():
            heading = f"{region}:".ljust(len("accuracy: "))
            lines.append(heading + "{" + listed(labels, MOST_LABELS_SHOWN) + "}")
        lines.append(f"accuracy: {self.accuracy:.4g}")
        return "\n".join(lines)


def blocks(table: DecisionTable, attributes: Names | None = None) -> list[set[Hashable]]:
    """The groups of rows that these attributes cannot distinguish: in textbooks, U/IND(A).

    Parameters
    ----------
    table : DecisionTable
        Every distinct value is a category, and a missing cell counts as one more value.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.

    Returns
    -------
    list of sets
        Each block's row labels. The blocks are in order of their first row.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.blocks(rk.datasets.load("weather"), ["outlook"])
    [{0, 1, 7, 8, 10}, {2, 6, 11, 12}, {3, 4, 5, 9, 13}]
    """
    _require_distinct_labels(table)
    block_of_row = partition(table, attributes).tolist()
    labels_in: dict[int, list[Hashable]] = {}
    for label, block in zip(table.index.tolist(), block_of_row, strict=True):
        labels_in.setdefault(block, []).append(label)
    return [InOrder(labels) for labels in labels_in.values()]


def approximate(
    table: DecisionTable,
    target: Hashable | Iterable[Hashable],
    attributes: Names | None = None,
    *,
    relation: Relation | None = None,
    alpha: float = 1,
    beta: float = 0,
) -> Approximation:
    """The lower and upper approximation of a set of rows, with its other regions and accuracy.

    By default these are Pawlak's regions. With `alpha` and `beta` they are Yao's three-way regions.

    Parameters
    ----------
    table : DecisionTable
        Every distinct value is a category, unless `relation` compares numbers.
    target : decision class, or collection of row labels
        The set to approximate, such as ``"yes"`` or ``{"p1", "p3"}``.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    relation : Relation, optional
        Which rows make up a row's block. By default, those that agree with it wherever both are
        known. It must not be fuzzy. Under a relation of your own, time grows with the square of
        the rows.
    alpha : float in (0, 1], default 1
        A row is in `lower` when at least this share of its block is in the target.
    beta : float in [0, alpha), default 0
        A row is in `negative` when at most this share of its block is in the target.

    Returns
    -------
    Approximation
        With the sets `lower`, `upper`, `boundary` and `negative`, and the number `accuracy`.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.approximate(rk.datasets.load("weather"), "yes", ["outlook"]).lower
    {2, 6, 11, 12}
    """
    _require_distinct_labels(table)
    refuse_dominance(relation)
    if number("beta", beta, 0, 1) >= number("alpha", alpha, 0, 1):
        raise ValueError(
            f"alpha must be greater than beta, but alpha is {alpha} and beta is {beta}"
        )
    if relation is not None:
        require_relation(relation)
    members = _members(table, target)
    shares = _shares(table, members, table.columns(attributes), relation)
    lower = shares >= alpha * (1 - ROUNDING)
    upper = lower | (shares > beta * (1 + ROUNDING))
    return _approximation(table, lower, upper)


def unions(
    table: DecisionTable,
    relation: Dominance | None = None,
    attributes: Names | None = None,
    *,
    consistency: float = 0,
) -> dict[tuple[str, Hashable], Approximation]:
    """For ordered data, the approximation of each union of classes, such as "at least good".

    A row of "at least good" is in `lower` when every row that dominates it is in the union too. For
    "at most", take the rows that it dominates. `negative` is the `lower` of the opposite union.

    Parameters
    ----------
    table : DecisionTable
        Its measurements need no binning.
    relation : Dominance, optional
        The orders. By default, those that the table knows.
    attributes : name or list of names, optional
        The attributes to compare rows by. By default, all of them.
    consistency : float in [0, 1], default 0
        The share of all rows outside the union that may be among those rows (Błaszczyński, Greco,
        Słowiński and Szeląg, 2009).

    Returns
    -------
    dict
        An `Approximation` at `(">=", label)` for every class but the worst, and then at
        `("<=", label)` for every class but the best. A class with no rows has none.

    Examples
    --------
    >>> import roughkit as rk
    >>> acceptable = rk.unions(rk.datasets.load("car"))[">=", "acc"]
    >>> len(acceptable.lower), len(acceptable.upper)
    (500, 536)
    """
    _require_distinct_labels(table)
    consistency = number("consistency", consistency, 0, 1)
    ranked = require_dominance(relation).ranked(table, attributes)
    side = sides(ranked)
    # Both lists go up the classes, so the unions at one place are each other's opposites.
    at_least = [union.lower for union in side[">="].unions(consistency)]
    at_most = [union.lower for union in side["<="].unions(consistency)][::-1]
    classes = table.classes[ranked.labels].tolist()
    found = {}
    for label, lower, opposite in zip(classes[1:], at_least, at_most, strict=True):
        found[">=", label] = _approximation(table, lower, upper=~opposite)
    for label, lower, opposite in zip(classes[:-1], at_most, at_least, strict=True):
        found["<=", label] = _approximation(table, lower, upper=~opposite)
    return found


def discernibility_matrix(table: DecisionTable) -> pd.DataFrame:
    """For each two rows with different decisions, the attributes that distinguish them.

    A reduct is a minimal set that shares an attribute with every cell that is not empty (Skowron
    and Rauszer, 1992). If the table is inconsistent, only the cells with at least one row in the
    positive region count.

    Parameters
    ----------
    table : DecisionTable
        At most 200 rows and 50 attributes. A missing cell distinguishes nothing.

    Returns
    -------
    DataFrame
        A set of names for each two row labels. It is empty for two rows with the same decision.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.discernibility_matrix(rk.datasets.load("weather")).loc[0, 3]
    {'outlook', 'temperature'}
    """
    _require_distinct_labels(table)
    if len(table) > MOST_ROWS or len(table.attributes) > MOST_ATTRIBUTES:
        raise ValueError(
            f"a discernibility matrix takes at most {MOST_ROWS} rows and {MOST_ATTRIBUTES} "
            f"attributes, not {len(table)} and {len(table.attributes)}; use table.take or "
            "table.select, or call all_reducts or core, which need no matrix"
        )
    known = table.codes >= 0
    cells = []
    for row in range(len(table)):
        # differs[other, attribute]: whether the attribute tells this row from the other one.
        differs = (table.codes != table.codes[row]) & known & known[row]
        differs[table.decision_codes == table.decision_codes[row]] = False
        cells.append([InOrder(compress(table.attributes, mask)) for mask in differs])
    return pd.DataFrame(cells, index=table.index, columns=table.index)


def significance(table: DecisionTable, attributes: Names | None = None, **goal: Any) -> pd.Series:
    """How much the loss rises when each attribute is taken out of a set.

    By default, how much dependency falls.

    Parameters
    ----------
    table : DecisionTable
        The rows to judge the attributes on.
    attributes : name or list of names, optional
        The set to take each attribute out of. By default, all attributes.
    **goal
        `relation` and `measure`, as for `loss`.

    Returns
    -------
    Series
        A number for each attribute. 0 means that the others can replace it.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.significance(rk.datasets.load("weather")).round(2).to_dict()
    {'outlook': 0.57, 'temperature': 0.0, 'humidity': 0.0, 'wind': 0.29}
    """
    require_table(table)
    chosen = table if attributes is None else table.select(attributes)
    relation = goal.get("relation")
    if isinstance(relation, Dominance):  # it would refuse the orders of the columns that are gone
        goal["relation"] = relation.without(set(table.attributes) - set(chosen.attributes))
    judge = objective(chosen, **goal)
    losses_without_each = judge.dropping()
    rises = losses_without_each - judge.loss(chosen.columns())
    rises = rises.round(12) + 0.0  # rounding errors go, and adding 0.0 turns -0.0 into 0.0
    return pd.Series(rises, index=list(chosen.attributes), name="significance")


def _require_distinct_labels(table: DecisionTable) -> None:
    require_table(table)
    if table.index.has_duplicates:
        repeated = table.index[table.index.duplicated()].unique().tolist()
        raise ValueError(
            f"more than one row has the label {listed(repeated)}; "
            "call reset_index(drop=True) on the DataFrame"
        )


def _approximation(table: DecisionTable, lower: np.ndarray, upper: np.ndarray) -> Approximation:
    """The regions as sets of labels, from two masks."""
    return Approximation(
        lower=InOrder(table.index[lower].tolist()),
        upper=InOrder(table.index[upper].tolist()),
        boundary=InOrder(table.index[upper & ~lower].tolist()),
        negative=InOrder(table.index[~upper].tolist()),
    )


def _members(table: DecisionTable, target: Hashable | Iterable[Hashable]) -> np.ndarray:
    """For each row, whether it is in the target: a decision class, or some row labels."""
    if not pd.api.types.is_list_like(target):
        one_of("decision class", target, table.classes.tolist())
        return table.decision_codes == table.classes.get_loc(target)
    wanted = list(cast(Iterable[Hashable], target))
    if any(isinstance(label, bool | np.bool_) for label in wanted):
        raise ValueError(
            "target must hold row labels, not True and False; for a mask, give table.index[mask]"
        )
    known = set(table.index)
    unknown = [label for label in wanted if label not in known]
    if unknown:
        raise ValueError(
            f"no row has the label {listed(unknown)}; the labels are {listed(table.index.tolist())}"
        )
    return table.index.isin(wanted)


def _shares(
    table: DecisionTable, members: np.ndarray, columns: list[int], relation: Relation | None
) -> np.ndarray:
    """For each row, the share of its block that are members."""
    names = [table.attributes[column] for column in columns]
    chosen = with_two_classes(table.select(names), members)
    if relation is None:
        relation = Tolerance()
    if is_tolerance(relation) and chosen.complete:
        # With no cell missing, blocks do not overlap, and each can be counted once.
        block = partition(chosen)
        share_in_block = np.bincount(block, weights=members) / np.bincount(block)
        return share_in_block[block]
    if columns and (is_tolerance(relation) or type(relation) is Neighbourhood):
        # Their scorers find each row's block without meeting most of the other rows.
        scorer = cast("Tolerances | Distances", objective(chosen, relation=relation).scorer)
        counts = scorer.class_counts(scorer.all)
        return counts[:, 1] / counts.sum(axis=1)

    # The matrix of which rows are alike is made for a few rows at a time, to save memory.
    degrees = degrees_for(table, relation)
    shares = []
    for some_rows in degrees.blocks:
        alike = degrees.related(some_rows, columns)
        if ((alike > 0) & (alike < 1)).any():
            raise ValueError(
                "a fuzzy relation gives degrees, not sets; "
                "use lower_approximation or upper_approximation"
            )
        shares.append(alike @ members / alike.sum(axis=1))
    return np.concatenate(shares)
