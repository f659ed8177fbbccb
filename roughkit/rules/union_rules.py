"""Dominance rules as a result. Each says that a row's class is at least, or at most, some class.

A *rank* is the place of a class in its order, from 0 for the worst. The rules that a row meets give
it a lowest and a highest rank, and its class lies midway between them.

Conditions compare codes, so the header's codes must rise with the values. A listed order becomes
the column's values. Numbers are cut at the rules' thresholds, so that a new number, which training
never saw, meets exactly the conditions that it should.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import listed
from .._coding import find_values
from ..table import DecisionTable
from .conditions import MISSING, Condition, Conditions, rows_meeting
from .model import NO_RULE, Listing, Poll, Rules
from .new_rows import UNSEEN, cells_of_table
from .saving import Contents

AT_LEAST = "at least"
AT_MOST = "at most"
BOUNDS = {"≥": AT_LEAST, "≤": AT_MOST}


class UnionRule(NamedTuple):
    """What a learner found. The signs are those that are printed, and the codes are its table's.

    A condition's sign is =, ≥ or ≤. Values are compared by their place in `table.orders`, where
    that lists them, and else by size.
    """

    conditions: Conditions
    sign: str  # ≥ or ≤
    label: int


class Limit(NamedTuple):
    """For each row, the rank that its strongest rule of one bound gives, and that rule's number."""

    ranks: np.ndarray
    rules: np.ndarray


def union_rules(table: DecisionTable, found: Sequence[UnionRule]) -> Rules:
    """These rules, with their figures on the table. Its `orders` must list the classes."""
    compared: dict[int, set[Condition]] = {}
    for rule in found:
        for condition in rule.conditions:
            if condition.sign != "=":
                compared.setdefault(condition.column, set()).add(condition)
    header = replace(table.take([0]), codes=np.full((1, len(table.attributes)), MISSING))
    recoded: dict[Condition, Condition] = {}
    for column, conditions in compared.items():
        name = table.attributes[column]
        if isinstance(table.orders.get(name), tuple):
            header = _with_values(header, column, pd.Index(table.orders[name]))
            recoded |= _by_place_in_order(table, header, conditions)
        elif name in table.cuts:
            recoded |= _by_cuts(table, conditions)
        elif table.categories[column].dtype.kind in "iuf":
            header = _cut_at_thresholds(header, column, conditions)
            recoded |= _by_thresholds(table, header, conditions)

    premises = [tuple(recoded.get(old, old) for old in rule.conditions) for rule in found]
    tested = {condition.column for conditions in premises for condition in conditions}
    cells = np.asfortranarray(cells_of_table(table, header, tested))
    all_rows = np.arange(len(table))
    counts = np.zeros((len(found), len(table.classes)), np.int64)
    for place, premise in enumerate(premises):
        labels = table.decision_codes[rows_meeting(cells, premise, all_rows)]
        counts[place] = np.bincount(labels, minlength=len(table.classes))
    return UnionRules(
        header,
        premises,
        counts,
        class_sizes=np.bincount(table.decision_codes, minlength=len(table.classes)),
        labels=np.array([rule.label for rule in found], np.int64),
        bounds=[BOUNDS[rule.sign] for rule in found],
    )


def _with_values(header: DecisionTable, column: int, values: pd.Index) -> DecisionTable:
    categories = list(header.categories)
    categories[column] = values
    numeric = tuple(name for name in header.numeric if name != header.attributes[column])
    return replace(header, categories=tuple(categories), numeric=numeric)


def _by_place_in_order(
    table: DecisionTable, header: DecisionTable, conditions: set[Condition]
) -> dict[Condition, Condition]:
    [column] = {condition.column for condition in conditions}
    places = find_values(table.categories[column], header.categories[column]).tolist()
    return {old: old._replace(code=places[old.code]) for old in conditions}


def _by_cuts(table: DecisionTable, conditions: set[Condition]) -> dict[Condition, Condition]:
    """In a column that came binned, to be at least a bin is to be above the bin before it."""
    recoded = {}
    for old in conditions:
        if old.sign == "≥" and old.code > 0:
            recoded[old] = Condition(old.column, old.code - 1, ">")
        elif old.sign == "≥":  # every known number
            last_bin = len(table.cuts[table.attributes[old.column]])
            recoded[old] = Condition(old.column, last_bin, "≤")
    return recoded


def _cut_of(table: DecisionTable, condition: Condition) -> float:
    """A bin includes its upper end, so the cut for `≥ 4` is the float just below 4."""
    threshold = float(table.categories[condition.column][condition.code])
    if condition.sign == "≥":
        return math.nextafter(threshold, -math.inf)
    return threshold


def _cut_at_thresholds(
    header: DecisionTable, column: int, conditions: set[Condition]
) -> DecisionTable:
    cuts = sorted(filter(math.isfinite, {_cut_of(header, condition) for condition in conditions}))
    bins = pd.IntervalIndex.from_breaks([-math.inf, *cuts, math.inf])
    all_cuts = {**header.cuts, header.attributes[column]: tuple(cuts)}
    return replace(_with_values(header, column, bins), cuts=all_cuts)


def _by_thresholds(
    table: DecisionTable, header: DecisionTable, conditions: set[Condition]
) -> dict[Condition, Condition]:
    """Each condition on the bin that holds its threshold."""
    recoded = {}
    for old in conditions:
        cuts = header.cuts[table.attributes[old.column]]
        threshold = float(table.categories[old.column][old.code])
        recoded[old] = old._replace(code=bisect_left(cuts, threshold))
    return recoded


class UnionRules(Rules):
    """Rules with a bound each. Support, confidence and coverage count all classes within it."""

    _kind = "dominance"
    _how_to_read = (
        "Each rule holds by itself. "
        "A row gets the class midway between its best 'at least' and its worst 'at most'."
    )

    def __init__(
        self,
        table: DecisionTable,
        premises: Sequence[Conditions],
        counts: np.ndarray,
        class_sizes: np.ndarray,
        labels: np.ndarray,
        bounds: Sequence[str],
    ) -> None:
        super().__init__(table, premises, counts, class_sizes)
        self._labels = labels
        self._bounds = bounds
        # A class with no training rows, as in a fold, gets no rank and is never predicted.
        in_order = find_values(pd.Index(table.orders[table.decision]), table.classes)
        in_order = in_order[in_order >= 0]
        self._worst_to_best = in_order[class_sizes[in_order] > 0]  # labels
        self._ranks = np.zeros(len(table.classes), int)  # by label
        self._ranks[self._worst_to_best] = np.arange(len(self._worst_to_best))

    @cached_property
    def _listing(self) -> Listing:
        return Listing(np.arange(len(self._premises)), self._labels)

    def _contents(self) -> Contents:
        return super()._contents()._replace(labels=self._labels, bounds=self._bounds)

    def to_frame(self) -> pd.DataFrame:
        """A row per rule. `bound` is "at least" or "at most"."""
        frame = super().to_frame()
        frame.insert(1, "bound", self._bounds)
        frame.loc[frame["length"] == 0, "conditions"] = "always"
        return frame

    def _verb(self, rule: dict[str, Any]) -> str:
        return f"is {rule['bound']}"

    def _support_and_class_sizes(self) -> tuple[np.ndarray, np.ndarray]:
        steps_up = self._ranks - self._ranks[self._labels, None]  # for each rule and class
        is_at_least = np.array([bound == AT_LEAST for bound in self._bounds], bool)
        within = np.where(is_at_least[:, None], steps_up >= 0, steps_up <= 0)
        return (self._counts * within).sum(axis=1), within @ self._class_sizes

    def poll(self, cells: np.ndarray) -> Poll:
        """One vote, for the class midway between a row's two limits; the worse on a tie.

        The deciding rule gives the lower limit, unless that is not the class and a rule gives the
        upper one. Its confidence is divided among the classes from one limit to the other.

        Parameters
        ----------
        cells : array of int
            Rows in the columns and codes of `header`.
        """
        self._refuse_unordered_values(cells)
        support, _ = self._support_and_class_sizes()
        lower = self._limit(cells, AT_LEAST, support)
        upper = self._limit(cells, AT_MOST, support)
        ranks = (lower.ranks + upper.ranks) // 2
        votes = np.zeros((len(cells), len(self._ranks)))
        votes[np.arange(len(cells)), self._worst_to_best[ranks]] = 1

        lower_gives_class = (lower.rules != NO_RULE) & (lower.ranks == ranks)
        deciding = np.where(lower_gives_class | (upper.rules == NO_RULE), lower.rules, upper.rules)
        # NO_RULE picks the last entry: that a row has one of all the classes is certain.
        rule_confidence = np.append(support / self._counts.sum(axis=1), 1)
        open_classes = np.abs(upper.ranks - lower.ranks) + 1
        return Poll(votes, deciding, rule_confidence[deciding] / open_classes)

    def _refuse_unordered_values(self, cells: np.ndarray) -> None:
        """A value that its order lacks, such as a mistyped one, is neither better nor worse."""
        compared: set[int] = set()
        for conditions in self._premises:
            compared.update(column for column, _, sign in conditions if sign != "=")
        for column in sorted(compared):
            rows = np.flatnonzero(cells[:, column] == UNSEEN)
            if len(rows) > 0:
                raise ValueError(
                    f"column {self.header.attributes[column]!r} holds a value that its order "
                    f"lacks, first in row {rows[0] + 1} of {len(cells)}; "
                    f"the order is {listed(self.header.categories[column], 20)}"
                )

    def _limit(self, cells: np.ndarray, bound: str, support: np.ndarray) -> Limit:
        """Of the rules that say equally much, the best supported is the strongest."""
        rule_ranks = self._ranks[self._labels]
        if bound == AT_LEAST:
            strongest_first = np.lexsort([-support, -rule_ranks])
            ranks = np.full(len(cells), 0)
        else:
            strongest_first = np.lexsort([-support, rule_ranks])
            ranks = np.full(len(cells), len(self._worst_to_best) - 1)
        rules = np.full(len(cells), NO_RULE)
        undecided = np.arange(len(cells))
        for rule in strongest_first.tolist():
            if self._bounds[rule] == bound:
                rows = rows_meeting(cells, self._premises[rule], undecided)
                rules[rows] = rule
                ranks[rows] = rule_ranks[rule]
                undecided = undecided[rules[undecided] == NO_RULE]
        return Limit(ranks, rules)
