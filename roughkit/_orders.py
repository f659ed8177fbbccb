"""Putting the values of a table in order, from worst to best, as `Dominance` needs them.

A *criterion* is an attribute with an order. A value's *rank* is its place in that order, from 0 for
the worst, and -1 for a missing cell.
"""

from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ._checks import listed, one_of, unknown
from ._coding import Coded, Name, find_values, holds_numbers, recode
from ._columns import Order
from .table import DecisionTable, require_decision

DIRECTIONS = ("up", "down", "none")
SELF_ORDERED = ("boolean", "interval")  # besides numbers; as pandas infers them


class Scale(NamedTuple):
    """A column's values from least to most, and whether more is better, worse, or neither."""

    values: pd.Index
    direction: str
    is_listed: bool = False  # the order was given as a list, so it has no other values

    def turned(self, places: np.ndarray) -> np.ndarray:
        """The same places, counted from the other end. Missing stays missing."""
        return recode(places, np.arange(len(self.values))[::-1])


class RankedColumn(NamedTuple):
    scale: Scale
    ranks: np.ndarray


class Ranked(NamedTuple):
    """Some columns of a table, and its decision, as ranks."""

    ranks: np.ndarray  # [column, row]
    scales: list[Scale]
    sizes: np.ndarray  # how many ranks each column has
    is_criterion: np.ndarray  # for each column; the ranks of any other only tell values apart
    class_ranks: np.ndarray  # of each row
    labels: np.ndarray  # the places in `table.classes` of the classes that have rows, worst first

    def reversed(self) -> "Ranked":
        """The same with every order turned round, so that "at least" means "at most"."""
        highest = self.sizes[:, np.newaxis] - 1
        return self._replace(
            ranks=np.where(self.ranks < 0, self.ranks, highest - self.ranks),
            class_ranks=len(self.labels) - 1 - self.class_ranks,
            labels=self.labels[::-1],
        )


def checked_order(name: Name, order: Any) -> Order:
    """An order as a user gave it, as a direction or a tuple."""
    if isinstance(order, str):
        return one_of(f"order for {name!r}:", order, DIRECTIONS)
    if not isinstance(order, Iterable) or isinstance(order, Set | Mapping):
        raise ValueError(
            f"the order of {name!r} must be 'up', 'down', 'none', "
            f"or a list of its values from worst to best, not {order!r}"
        )
    values = pd.Index(list(order), dtype=object, tupleize_cols=False)
    if not all(map(pd.api.types.is_hashable, values)):
        raise ValueError(f"the order of {name!r} must list single values, not {order!r}")
    if values.has_duplicates:
        raise ValueError(f"the order of {name!r} has {listed(values[values.duplicated()])} twice")
    return tuple(values)


def ranked(table: DecisionTable, orders: Mapping[Name, Order], columns: Iterable[int]) -> Ranked:
    """Rank these columns and the decision. Where `orders` is silent, the table's own serve."""
    require_decision(table)
    names = [*table.attributes, table.decision]
    known = {*names, *table.left_out}
    for name in orders:
        if name not in known:
            raise unknown("column in the orders:", name, names)

    columns = list(columns)
    ranks = np.empty((len(columns), len(table)), np.int32)
    scales = []
    for place, column in enumerate(columns):
        name = table.attributes[column]
        coded = Coded(table.codes[:, column], table.categories[column])
        scale, ranks[place] = _ranked_column(name, coded, orders.get(name), table.orders.get(name))
        scales.append(scale)

    labels = _labels_from_worst(table, orders.get(table.decision))
    rank_of_label = np.zeros(len(table.classes), np.int32)
    rank_of_label[labels] = np.arange(len(labels))
    return Ranked(
        ranks=ranks,
        scales=scales,
        sizes=np.array([len(scale.values) for scale in scales], np.int32),
        is_criterion=np.array([scale.direction != "none" for scale in scales], bool),
        class_ranks=rank_of_label[table.decision_codes],
        labels=labels,
    )


def _labels_from_worst(table: DecisionTable, given: Order | None) -> np.ndarray:
    name = table.decision
    labels = np.unique(table.decision_codes)
    declared = table.orders.get(name)
    scale, ranks = _ranked_column(name, Coded(labels, table.classes), given, declared)
    if scale.direction == "none":
        raise ValueError(
            f"dominance needs an order for the decision {name!r}; list its classes from worst "
            "to best"
        )
    return labels[ranks.argsort()]


def _ranked_column(
    name: Name, column: Coded, given: Order | None, declared: Order | None
) -> RankedColumn:
    """Rank by the order that the user has `given`, or else by the one that the table `declared`."""
    order = declared if given is None else given
    if order == "none":
        return RankedColumn(Scale(column.values, "none"), column.codes)
    if isinstance(order, tuple):
        return _by_list(name, column, order, "up")

    direction = "up" if order is None else order
    values = column.values
    if holds_numbers(values) or values.inferred_type in SELF_ORDERED or not len(values):
        return _by_size(column, direction)
    if isinstance(declared, tuple):
        return _by_list(name, column, declared, direction)
    numbers = pd.to_numeric(values.astype(object), errors="coerce")
    if order is not None and numbers.notna().all():  # digits that were read as text
        return _by_size(Coded(column.codes, numbers), direction)
    raise ValueError(
        f"column {name!r} has no order, and holds {listed(values)}. Give Dominance a list of its "
        "values from worst to best, or 'none' for an attribute that has no order (on the "
        "command line, in the file of --order)"
    )


def _by_size(column: Coded, direction: str) -> RankedColumn:
    if column.values.is_monotonic_increasing and column.values.is_unique:
        return _on_scale(Scale(column.values, direction), column.codes)
    places, values = pd.factorize(column.values, sort=True)
    return _on_scale(Scale(values, direction), recode(column.codes, places))


def _by_list(name: Name, column: Coded, order: tuple[Any, ...], direction: str) -> RankedColumn:
    values = pd.Index(list(order), tupleize_cols=False)
    places = recode(column.codes, find_values(column.values, values))
    lacking = np.unique(column.codes[(places < 0) & (column.codes >= 0)])
    if len(lacking):
        raise ValueError(
            f"column {name!r} holds {listed(column.values[lacking].tolist())}, "
            f"which its order lacks; the order is {listed(order, most=20)}"
        )
    return _on_scale(Scale(values, direction, is_listed=True), places)


def _on_scale(scale: Scale, places: np.ndarray) -> RankedColumn:
    """The ranks of the rows, from the places of their values on the scale."""
    if scale.direction == "down":
        places = scale.turned(places)
    return RankedColumn(scale, places)
