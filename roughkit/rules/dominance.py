"""Learning rules for ordered data: "if safety ≥ med and persons ≥ 4 then class is at least acc".

A *union* is the rows of at least, or at most, some class. A *rank* is a place from worst to best.
The rules for "at most" are learnt as those for "at least" are, with every order reversed.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._checks import number
from .._orders import Ranked
from ..kernels import dominance
from ..objectives.dominance import Side, Union, sides
from ..relations import Dominance, require_dominance
from ..table import DecisionTable, Names, require_decision
from .conditions import Condition, Conditions, rows_meeting
from .model import Rules
from .union_rules import UnionRule, union_rules

SIGNS = {">=": "≥", "<=": "≤"}


class Found(NamedTuple):
    """A rule whose conditions have ranks for codes, and the rows that meet it."""

    conditions: Conditions
    rank: int  # of its union
    rows: np.ndarray


def dominance_rules(
    table: DecisionTable,
    relation: Dominance | None = None,
    attributes: Names | None = None,
    *,
    consistency: float = 0,
) -> Rules:
    """Rules that cover the lower approximation of each union of classes, by DOMLEM (Greco,
    Matarazzo, Słowiński and Stefanowski, 2001). No rule or condition is there without need.

    A row gets the class midway between the best "at least" and the worst "at most" that it meets,
    and the worse on a tie. So a better row never gets a worse class. A missing cell meets no
    condition.

    Parameters
    ----------
    table : DecisionTable
        Its measurements need no binning.
    relation : Dominance, optional
        The orders. By default, those that the table knows.
    attributes : list of names, optional
        The attributes that rules may test; a `Reduct` will do. By default all.
    consistency : float in [0, 1], default 0
        The share of the rows outside its union that a rule may cover. At 0 every rule is certain,
        and each training row in no clash gets its own class.

    Examples
    --------
    >>> import roughkit as rk
    >>> rules = rk.dominance_rules(rk.datasets.load("car"))
    >>> print(rules.to_frame().set_index("conditions").loc["safety ≤ low", "decision"])
    unacc
    """
    require_decision(table)
    consistency = number("consistency", consistency, 0, 1)
    names = [table.attributes[column] for column in sorted(table.columns(attributes))]
    ranked = require_dominance(relation).ranked(table, names)

    found = []
    for sign, side in sides(ranked).items():
        rules = sorted(_cover(side, consistency), key=lambda rule: (-rule.rank, -len(rule.rows)))
        for rule in rules:
            conditions = tuple(_on_scale(ranked, sign, each) for each in rule.conditions)
            found.append(UnionRule(conditions, SIGNS[sign], int(side.ranked.labels[rule.rank])))
    return union_rules(_in_scales(table.select(names), ranked), found)


def _cover(side: Side, consistency: float) -> Iterator[Found]:
    """The rules of one side. The smallest union goes first, as its rules hold for the rest too."""
    times_covered = np.zeros(side.n, np.int64)
    for union in reversed(list(side.unions(consistency))):
        rules = list(_grow_rules(side, union, times_covered))
        for rule in reversed(rules):  # the last were grown for the fewest rows
            needing = rule.rows[union.lower[rule.rows]]
            if (times_covered[needing] > 1).all():
                times_covered[rule.rows] -= 1
            else:
                yield rule


def _grow_rules(side: Side, union: Union, times_covered: np.ndarray) -> Iterator[Found]:
    """Rules until each row of the lower approximation is covered. They count in `times_covered`."""
    ranked = side.ranked
    width = len(ranked.sizes)
    most_ranks = ranked.sizes.max(initial=0)
    growth = dominance.Growth(
        rule=np.empty(width, np.int32),
        columns=np.empty(width, np.int64),
        to_cover_at=np.empty(most_ranks, np.int64),
        outside_at=np.empty(most_ranks, np.int64),
    )
    signs = np.where(ranked.is_criterion, "≥", "=").tolist()
    all_rows = np.arange(side.n)
    outside = np.flatnonzero(ranked.class_ranks < union.rank)
    to_cover = np.flatnonzero(union.lower & (times_covered == 0))
    while len(to_cover):
        dominance.grow_rule(side.table, to_cover, outside, union.allowed, growth)
        conditions = tuple(
            Condition(column, int(growth.rule[column]), signs[column])
            for column in np.flatnonzero(growth.rule != dominance.NO_CONDITION).tolist()
        )
        rows = rows_meeting(ranked.ranks.T, conditions, all_rows)
        times_covered[rows] += 1
        to_cover = to_cover[times_covered[to_cover] == 0]
        yield Found(conditions, union.rank, rows)


def _on_scale(ranked: Ranked, union_sign: str, condition: Condition) -> Condition:
    """A condition on a side's ranks, as one on the places of the column's scale."""
    column, rank, sign = condition
    scale = ranked.scales[column]
    is_reversed = (union_sign == "<=") != (scale.direction == "down")
    if not is_reversed:
        return condition
    if sign == "≥":
        sign = "≤"
    return Condition(column, len(scale.values) - 1 - rank, sign)


def _in_scales(table: DecisionTable, ranked: Ranked) -> DecisionTable:
    """The table with each column coded by its scale, and with the orders that rules must keep."""
    codes = ranked.ranks.T.copy(order="F")
    orders = {table.decision: tuple(table.classes[ranked.labels].tolist())}
    for column, scale in enumerate(ranked.scales):
        if scale.direction == "down":
            codes[:, column] = scale.turned(codes[:, column])
        if scale.is_listed:
            orders[table.attributes[column]] = tuple(scale.values.tolist())
    categories = tuple(scale.values for scale in ranked.scales)
    # With nothing numeric, a new number is never taken for the nearest known one.
    return replace(table, codes=codes, categories=categories, numeric=(), orders=orders)
