"""A short ordered list of rules for noisy tables, chosen by the length of its description."""

import math
from typing import Any

import numpy as np
import pandas as pd

from .._checks import number
from ..binning import discretize, quantile_cuts
from ..measures import entropy_bits
from ..table import DecisionTable, Names, require_decision
from .conditions import Conditions, meeting, value_slots
from .model import RuleList, Rules

BEAM, FEWEST_ROWS, LONGEST = 5, 3, 6
SMALL = 30  # rows, among which a true rule saves too few bits to be told from chance


def short_rules(
    table: DecisionTable, attributes: Names | None = None, *, max_length: int | None = None
) -> Rules:
    """An ordered list with a default, in the manner of Clark and Niblett's CN2 (1989). The first rule met decides.

    Conditions are `=` and `≠` on categories, and `≤` and `>` at a numeric column's deciles or a binned one's cuts.
    For each class in order of size, a beam search adds the rule that saves most bits in saying which of the remaining
    rows have that class, less the bits that name its conditions, until none saves any. A rule is mostly right, on at
    least 3 rows. Of the lists for rising and for falling class size, the one with the shorter description is kept.
    A table of at most 30 rows is too small for that test, and gets the list that fits it best.

    Parameters
    ----------
    table : DecisionTable
        Its measurements need no binning.
    attributes : list of names, optional
        The attributes that rules may test; a `Reduct` will do. By default all.
    max_length : int, optional
        The most conditions in one rule. By default 6.

    Examples
    --------
    >>> import roughkit as rk
    >>> short_rules(rk.datasets.load("house-votes-84"), max_length=1).to_frame()["conditions"].iloc[-1]
    'otherwise'
    """
    require_decision(table)
    longest = LONGEST if max_length is None else number("max_length", max_length, 1, whole=True)
    table = table.select(table.attributes[j] for j in sorted(table.columns(attributes)))
    small = len(table) <= SMALL
    cuts = {
        table.attributes[j]: quantile_cuts(table, j, SMALL if small else 10)
        for j in table.columns(table.numeric)
    }
    table, sizes = (
        discretize(table, cuts=cuts),
        np.bincount(table.decision_codes, minlength=len(table.classes)),
    )
    search, rising = _Search(table, longest), np.argsort(sizes, kind="stable")
    lists = [
        search.cover(order, exact) for exact in {False, small} for order in (rising, rising[::-1])
    ]
    rules, counts = min(
        lists, key=lambda found: (-found[1].max(axis=1).sum() if small else 0, search.bits(*found))
    )
    return RuleList(table, rules, counts, sizes)


class _Search:
    """A table's possible conditions, and the search among them."""

    def __init__(self, table: DecisionTable, longest: int) -> None:
        self.table, self.longest = table, longest
        self.slots, starts = value_slots(table.codes)
        self.tests = [test for j in range(len(table.attributes)) for test in _tests(table, j)]
        self.price = math.log2(max(len(self.tests), 1))
        column, code = (np.array([test[k] for test in self.tests], int) for k in (0, 1))
        # A column's known values have the slots [first, end). `=` and `≤` hold on [low, high); `≠` and `>` on the rest.
        self.first, self.end = (
            starts[column] + 1,
            starts[column] + table.codes.max(axis=0)[column] + 2,
        )
        self.low = np.where(
            [sign in "≤>" for _, _, sign in self.tests], self.first, self.first + code
        )
        self.high, self.outside = (
            self.first + code + 1,
            np.array([sign in "≠>" for _, _, sign in self.tests]),
        )

    def bits(self, rules: list[Conditions], counts: np.ndarray) -> float:
        """The length of a description of the rules, and of the labels given the rules."""
        return self.price * sum(map(len, rules)) + entropy_bits(counts).sum()

    def cover(self, classes: np.ndarray, exact: bool) -> tuple[list[Conditions], np.ndarray]:
        """The list for this order of the classes, and each rule's class counts."""
        labels, rows = self.table.decision_codes, np.arange(len(self.table))
        rules, counts = [], []
        for label in classes:
            while rule := self.best_rule(rows, labels == label, exact):
                taken = meeting(self.table.codes, rule, rows)
                rules.append(rule)
                counts.append(np.bincount(labels[taken], minlength=len(classes)))
                rows = np.setdiff1d(rows, taken, assume_unique=True)
        default = np.bincount(labels[rows], minlength=len(classes))
        while (
            rules and counts[-1].argmax() == default.argmax()
        ):  # such a last rule changes no prediction
            rules.pop()
            default += counts.pop()
        return [*rules, ()], np.array([*counts, default])

    def best_rule(self, rows: np.ndarray, own: np.ndarray, exact: bool) -> Conditions:
        """The rule for the class `own` that saves most bits on these rows; empty if none saves any.

        An `exact` rule makes no error, and its conditions are free.
        """
        price, fewest = (0, 1) if exact else (self.price, FEWEST_ROWS)
        whole = np.array([own[rows].sum(), (~own[rows]).sum()])
        best: Conditions = ()
        most, beam = 1e-9, [(best, rows)] if whole.all() and self.tests else []
        for length in range(1, self.longest + 1):
            if (
                entropy_bits(whole) - length * price < most
            ):  # even a flawless rule this long would save less
                break
            grown: dict[Conditions, tuple[float, np.ndarray]] = {}
            for rule, met in beam:
                inside = np.column_stack([self.count(met[own[met]]), self.count(met[~own[met]])])
                right, wrong = inside.T
                saved = (
                    entropy_bits(whole)
                    - entropy_bits(inside)
                    - entropy_bits(whole - inside)
                    - length * price
                )
                # A condition must narrow the rule, to rows that are richer in the class than the rest. An exact
                # rule may also start with one that helps only later, as in an exclusive or.
                useful = (
                    (right >= fewest)
                    & (right + wrong < len(met))
                    & (right * whole[1] + exact > wrong * whole[0])
                )
                saved = np.where(useful, saved.round(9), -np.inf)
                for k in np.argsort(-saved, kind="stable")[: min(BEAM, useful.sum())]:
                    grown.setdefault(tuple(sorted([*rule, self.tests[k]])), (saved[k], met))
                saved[wrong > 0 if exact else wrong >= right] = -np.inf
                if saved[k := saved.argmax()] > most:
                    best, most = (*rule, self.tests[k]), saved[k]
            kept = sorted(grown, key=lambda rule: -grown[rule][0])[:BEAM]
            beam = [(rule, meeting(self.table.codes, rule, grown[rule][1])) for rule in kept]
        return self.tidied(best, rows)

    def count(self, rows: np.ndarray) -> np.ndarray:
        """How many of these rows meet each condition."""
        before = np.append(
            0, np.bincount(self.slots[rows].ravel(), minlength=self.end[-1]).cumsum()
        )
        between = before[self.high] - before[self.low]
        return np.where(self.outside, before[self.end] - before[self.first] - between, between)

    def tidied(self, rule: Conditions, rows: np.ndarray) -> Conditions:
        """The rule in column order, without the conditions that its others imply on these rows."""
        size = len(meeting(self.table.codes, rule, rows))
        for test in rule:
            shorter = tuple(other for other in rule if other != test)
            rule = shorter if len(meeting(self.table.codes, shorter, rows)) == size else rule
        return tuple(sorted(rule))


def _tests(table: DecisionTable, column: int) -> list[tuple[Any, ...]]:
    codes = table.codes[:, column]
    present = np.unique(codes[codes >= 0]).tolist()
    if table.attributes[column] in table.cuts and isinstance(
        table.categories[column], pd.IntervalIndex
    ):
        return [(column, code, sign) for code in present[:-1] for sign in "≤>"]
    return [
        (column, code, sign) for code in present for sign in ("=≠" if len(present) > 2 else "=")
    ]
