"""The beam search for the next rule of a short list.

A rule is judged by the bits that it *saves*. To say which of some rows have a class takes their
number times the entropy of that yes-or-no question. A rule parts the rows into those inside it and
those outside, and asking in each part takes fewer bits. Against that stands the *price* of naming
each condition: log₂ of the number of candidates. A row inside the rule is *right* if it has the
class, and otherwise *wrong*.

An *exact* rule is for tables too small for that test. It has no wrong row, and pays no price.

Rows are given as arrays of their positions in the table.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..measures import entropy_bits
from ..table import DecisionTable
from .conditions import Condition, Conditions, rows_meeting, without
from .slots import Slots

BEAM_WIDTH = 5
FEWEST_RIGHT_ROWS = 3
LEAST_SAVING = 1e-9  # bits; less is only rounding
DECIMALS = 9  # savings are rounded, so that equal ones tie


class Candidates:
    """Every condition that a rule may have, and a quick count of the rows that meet each."""

    def __init__(self, table: DecisionTable) -> None:
        self.conditions: list[Condition] = []
        for column in range(len(table.attributes)):
            self.conditions += _conditions_on(table, column)
        self.price = math.log2(max(len(self.conditions), 1))

        # Slots number the values of all columns in one sequence. For each condition, the known
        # values of its column are the slots first:end. `=` and `≤` hold on the slots low:high.
        # `≠` and `>` are their negations, and hold on the column's other known values.
        self._slots = Slots(table.codes)
        columns = np.array([condition.column for condition in self.conditions], int)
        codes = np.array([condition.code for condition in self.conditions], int)
        is_threshold = [condition.sign in ("≤", ">") for condition in self.conditions]
        self._negated = np.array([condition.sign in ("≠", ">") for condition in self.conditions])
        self._first = self._slots.first[columns]
        self._end = self._slots.end[columns]
        self._low = np.where(is_threshold, self._first, self._first + codes)
        self._high = self._first + codes + 1

    def count(self, rows: np.ndarray) -> np.ndarray:
        """How many of these rows meet each condition."""
        # With running totals, the count in any range of slots is one subtraction.
        before = np.append(0, self._slots.count(rows).cumsum())
        in_range = before[self._high] - before[self._low]
        known = before[self._end] - before[self._first]
        return np.where(self._negated, known - in_range, in_range)


def _conditions_on(table: DecisionTable, column: int) -> list[Condition]:
    """`≤` and `>` between the bins of a binned column; `=` and `≠` on the values of any other."""
    codes = table.codes[:, column]
    present = np.unique(codes[codes >= 0]).tolist()
    has_cuts = table.attributes[column] in table.cuts
    if has_cuts and isinstance(table.categories[column], pd.IntervalIndex):
        return [Condition(column, code, sign) for code in present[:-1] for sign in ("≤", ">")]
    if len(present) <= 2:  # `≠` one value would only repeat `=` the other
        return [Condition(column, code) for code in present]
    return [Condition(column, code, sign) for code in present for sign in ("=", "≠")]


class Extensions(NamedTuple):
    """What each candidate would make of a rule, if it were added. Each has an entry for each."""

    saving: np.ndarray  # -inf where the candidate is of no use
    acceptable: np.ndarray  # whether the longer rule is right often enough to be the answer


class LongerRule(NamedTuple):
    """A rule that may enter the beam."""

    saving: float
    parent_rows: np.ndarray  # the rows inside the rule that it was grown from


class BeamSearch:
    """The search for one rule for one class, among the rows that earlier rules have left.

    `in_class` is a mask over all rows of `cells`, the table's codes.
    """

    def __init__(
        self,
        cells: np.ndarray,
        candidates: Candidates,
        rows: np.ndarray,
        in_class: np.ndarray,
        exact: bool,
    ) -> None:
        self.cells = cells
        self.candidates = candidates
        self.rows = rows
        self.in_class = in_class
        self.exact = exact
        self.price = 0.0 if exact else candidates.price
        members = in_class[rows].sum()
        self.totals = np.array([members, len(rows) - members])  # in the class, and not in it
        self.bits_without_rule = entropy_bits(self.totals)

    def best_rule(self, max_length: int) -> Conditions:
        """The acceptable rule that saves most bits, or no conditions if none saves any.

        The *beam* holds the most promising rules of one length, each with the rows inside it. Every
        round tries each of them with each candidate added, and keeps the best as the next beam.
        """
        if not self.totals.all() or not self.candidates.conditions:
            return ()
        conditions = self.candidates.conditions
        best: Conditions = ()
        best_saving = LEAST_SAVING
        beam: dict[Conditions, np.ndarray] = {(): self.rows}
        for length in range(1, max_length + 1):
            if self.bits_without_rule - length * self.price < best_saving:
                break  # even a flawless rule of this length would save less
            longer_rules: dict[Conditions, LongerRule] = {}
            for rule, inside in beam.items():
                saving, acceptable = self._extensions(inside, length)
                for k in _most_saving(saving):
                    # Sorted, so that the same conditions in another order count once.
                    longer = tuple(sorted([*rule, conditions[k]]))
                    longer_rules.setdefault(longer, LongerRule(saving[k], inside))
                acceptable_saving = np.where(acceptable, saving, -np.inf)
                k = int(acceptable_saving.argmax())
                if acceptable_saving[k] > best_saving:
                    best = (*rule, conditions[k])
                    best_saving = acceptable_saving[k]
            beam = self._next_beam(longer_rules)
        return self._tidied(best)

    def _extensions(self, inside: np.ndarray, length: int) -> Extensions:
        """Judge each candidate as condition number `length` of a rule that has these rows."""
        is_member = self.in_class[inside]
        right = self.candidates.count(inside[is_member])
        wrong = self.candidates.count(inside[~is_member])
        counts_inside = np.column_stack([right, wrong])
        bits_inside = entropy_bits(counts_inside)
        bits_outside = entropy_bits(self.totals - counts_inside)
        saving = self.bits_without_rule - bits_inside - bits_outside - length * self.price

        # A condition is of use if it narrows the rule to rows that are richer in the class than
        # the rest: right / wrong > members / others. An exact rule may also take one that leaves
        # the odds as they are and helps only later, as in an exclusive or.
        members, others = self.totals
        narrows = right + wrong < len(inside)
        if self.exact:
            useful = narrows & (right > 0) & (right * others >= wrong * members)
            acceptable = wrong == 0
        else:
            useful = narrows & (right >= FEWEST_RIGHT_ROWS) & (right * others > wrong * members)
            acceptable = right > wrong
        return Extensions(np.where(useful, saving.round(DECIMALS), -np.inf), acceptable)

    def _next_beam(self, rules: dict[Conditions, LongerRule]) -> dict[Conditions, np.ndarray]:
        """The rules that save most, each with the rows inside it. On a tie, the first found."""
        kept = sorted(rules, key=lambda rule: -rules[rule].saving)[:BEAM_WIDTH]
        return {rule: rows_meeting(self.cells, rule, rules[rule].parent_rows) for rule in kept}

    def _tidied(self, rule: Conditions) -> Conditions:
        """The rule in column order, without the conditions that its others imply on these rows."""
        size = len(rows_meeting(self.cells, rule, self.rows))
        kept = rule
        for condition in rule:
            shorter = without(kept, condition)
            if len(rows_meeting(self.cells, shorter, self.rows)) == size:
                kept = shorter
        return tuple(sorted(kept))


def _most_saving(saving: np.ndarray) -> list[int]:
    """The useful candidates that save most, enough to fill a beam. On a tie, the earlier."""
    best_first = np.argsort(-saving, kind="stable")[:BEAM_WIDTH]
    return best_first[saving[best_first] > -np.inf].tolist()
