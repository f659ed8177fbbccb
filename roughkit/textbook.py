"""The steps of a textbook exercise. They give row labels and names, where the rest of the kit gives arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ._checks import listed, number, one_of
from .approximations import partition
from .objectives import objective
from .objectives.degrees import degrees_for
from .relations import Relation, Tolerance
from .table import DecisionTable, Names, require_table

MOST_ROWS, MOST_ATTRIBUTES = 200, 50  # for a discernibility matrix


class InOrder(set[Any]):
    """A set that lists its members in the table's order, so that it reads the same in every run."""

    def __init__(self, members: Iterable[Any] = ()) -> None:
        self._places = {member: place for place, member in enumerate(members)}
        super().__init__(self._places)

    def __iter__(self) -> Iterator[Any]:
        return iter(
            sorted(
                super().__iter__(), key=lambda member: self._places.get(member, len(self._places))
            )
        )

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}"


@dataclass(frozen=True, repr=False)
class Approximation:
    """What `approximate` found. Each region is a set of row labels.

    `lower` holds the rows that are surely in the target, `negative` those surely outside it, and `boundary` the rest.
    `upper` is `lower` and `boundary` together.
    """

    lower: set[Any]
    upper: set[Any]
    boundary: set[Any]
    negative: set[Any]

    @property
    def accuracy(self) -> float:
        """The size of `lower` divided by that of `upper`. It is 1 when the boundary is empty."""
        return len(self.lower) / len(self.upper) if self.upper else 1.0

    def __repr__(self) -> str:
        lines = [f"{name + ':':<10}{{{listed(rows, 30)}}}" for name, rows in vars(self).items()]
        return "\n".join([*lines, f"accuracy: {self.accuracy:.4g}"])


def blocks(table: DecisionTable, attributes: Names | None = None) -> list[set[Any]]:
    """The groups of rows that these attributes cannot distinguish, which textbooks write as U/IND(A).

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
    found: dict[int, list[Any]] = {}
    for label, block in zip(_labels(table), partition(table, attributes).tolist(), strict=True):
        found.setdefault(block, []).append(label)
    return [InOrder(labels) for labels in found.values()]


def approximate(
    table: DecisionTable,
    target: Any,
    attributes: Names | None = None,
    *,
    relation: Relation | None = None,
    alpha: float = 1,
    beta: float = 0,
) -> Approximation:
    """The lower and upper approximation of a set of rows, with its boundary, negative region and accuracy.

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
        Which rows make up a row's block. By default, those that agree with it wherever both are known. It must not be
        fuzzy. With a relation or missing cells, time grows with the square of the rows.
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
    labels = _labels(table)
    if number("beta", beta, 0, 1) >= number("alpha", alpha, 0, 1):
        raise ValueError(
            f"alpha must be greater than beta, but alpha is {alpha} and beta is {beta}"
        )
    shares = _shares(table, _members(table, target), table.columns(attributes), relation)
    lower = shares >= alpha * (1 - 1e-12)
    upper = lower | (shares > beta * (1 + 1e-12))
    return Approximation(
        *(InOrder(compress(labels, rows)) for rows in (lower, upper, upper & ~lower, ~upper))
    )


def discernibility_matrix(table: DecisionTable) -> pd.DataFrame:
    """For each two rows with different decisions, the attributes that distinguish them (Skowron and Rauszer, 1992).

    A reduct is a minimal set that shares an attribute with every cell that is not empty. If the table is
    inconsistent, only the cells with at least one row in the positive region count.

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
    _labels(table)
    if len(table) > MOST_ROWS or len(table.attributes) > MOST_ATTRIBUTES:
        raise ValueError(
            f"a discernibility matrix takes at most {MOST_ROWS} rows and {MOST_ATTRIBUTES} attributes, not "
            f"{len(table)} and {len(table.attributes)}; use table.take or table.select, or call all_reducts or core, "
            "which need no matrix"
        )
    x, y = table.codes[:, None], table.codes[None, :]
    conflict = table.decision_codes[:, None] != table.decision_codes
    differ = (x != y) & (x >= 0) & (y >= 0) & conflict[:, :, None]
    cells = [[InOrder(compress(table.attributes, pair)) for pair in row] for row in differ]
    return pd.DataFrame(cells, index=table.index, columns=table.index)


def significance(table: DecisionTable, attributes: Names | None = None, **goal: Any) -> pd.Series:
    """How much the loss rises when each attribute is taken out of a set. By default, how much dependency falls.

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
    scorer = objective(chosen, **goal)
    rises = scorer.dropping() - scorer.loss(chosen.columns())
    return pd.Series(rises.round(12) + 0.0, index=list(chosen.attributes), name="significance")


def _labels(table: DecisionTable) -> list[Any]:
    require_table(table)
    if table.index.has_duplicates:
        repeated = listed(table.index[table.index.duplicated()].unique().tolist())
        raise ValueError(
            f"more than one row has the label {repeated}; call reset_index(drop=True) on the DataFrame"
        )
    return table.index.tolist()


def _members(table: DecisionTable, target: Any) -> np.ndarray:
    if not pd.api.types.is_list_like(target):
        return table.decision_codes == table.classes.get_loc(
            one_of("decision class", target, table.classes.tolist())
        )
    wanted, known = list(target), set(table.index)
    if any(isinstance(label, bool | np.bool_) for label in wanted):
        raise ValueError(
            "target must hold row labels, not True and False; for a mask, give table.index[mask]"
        )
    if strange := [label for label in wanted if label not in known]:
        raise ValueError(
            f"no row has the label {listed(strange)}; the labels are {listed(table.index.tolist())}"
        )
    return table.index.isin(wanted)


def _shares(
    table: DecisionTable, members: np.ndarray, columns: list[int], relation: Relation | None
) -> np.ndarray:
    """For each row, the share of its block that is in the target."""
    names = [table.attributes[j] for j in columns]
    if relation is None and (table.codes[:, columns] >= 0).all():
        block = partition(table, names)
        return (np.bincount(block, members) / np.bincount(block))[block]
    degrees, shares = degrees_for(table, relation or Tolerance()), []
    for related in (degrees.related(rows, columns) for rows in degrees.blocks):
        if ((related > 0) & (related < 1)).any():
            raise ValueError(
                "a fuzzy relation gives degrees, not sets; use lower_approximation or upper_approximation"
            )
        shares.append(related @ members / related.sum(axis=1))
    return np.concatenate(shares)
