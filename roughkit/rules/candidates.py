"""The conditions that a short rule may have, and their prices.

While a list is learnt, a rule is a tuple of candidates' numbers, and rows are arrays of positions.
"""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from .._coding import recode
from ..binning import discretize, quantile_cuts
from ..kernels import xlogx
from ..kernels.arrays import Rows
from ..kernels.conditions import Training, meeting
from ..table import DecisionTable
from .conditions import Condition, Conditions
from .slots import Slots

Rule = tuple[int, ...]

BINS = 32
ORDER_SIGNS = ("≤", ">")


class Candidates:
    """Every condition on a table's attributes, by number. `weights` are those of its classes.

    `bits[k]` name candidate k: first its attribute, and then one of that attribute's conditions.
    """

    def __init__(self, table: DecisionTable, weights: np.ndarray) -> None:
        self.table = table
        self.weights = weights
        self.labels = table.decision_codes
        self.all_rows = np.arange(len(table), dtype=np.uint32)
        self._cuts = _candidate_cuts(table)

        # Only the codes are binned here. Intervals are slow to build, and rules use few of them.
        cells = table.codes.copy(order="F")
        for column, cuts in self._cuts.items():
            values = table.categories[column].to_numpy(float)
            cells[:, column] = recode(cells[:, column], np.searchsorted(cuts, values))

        self.conditions: list[Condition] = []
        bits: list[float] = []
        for column in range(len(table.attributes)):
            found = _conditions_on(column, cells[:, column], self._is_ordered(column))
            self.conditions += found
            bits += [math.log2(len(table.attributes) * max(len(found), 1))] * len(found)
        self.bits = np.array(bits)

        slots = Slots(cells)
        self.training = Training(
            slots=slots.cells,
            n_slots=slots.size,
            labels=self.labels.astype(np.int32),
            weights=weights,
            ranges=_ranges(self.conditions, slots),
            xlogx=xlogx(np.arange(len(table) + 3)),
        )

    def _is_ordered(self, column: int) -> bool:
        """Whether the column is a measurement, binned or not."""
        has_cuts = self.table.attributes[column] in self.table.cuts
        is_binned = has_cuts and isinstance(self.table.categories[column], pd.IntervalIndex)
        return is_binned or column in self._cuts

    def meeting(self, rule: Iterable[int], rows: Rows) -> Rows:
        """Those of the rows that meet every condition of the rule."""
        for candidate in rule:
            rows = meeting(self.training, rows, candidate)
        return rows

    def rest(self, rows: Rows, taken: Rows) -> Rows:
        """The rows without those taken."""
        stays = np.ones(len(self.all_rows), bool)
        stays[taken] = False
        return rows[stays.take(rows)]

    def counts(self, rows: Rows) -> np.ndarray:
        """How many of the rows each class has."""
        return np.bincount(self.labels.take(rows), minlength=len(self.weights))

    def decision(self, counts: np.ndarray) -> int:
        """The class that weighs most among rows with these counts."""
        return int((counts * self.weights).argmax())

    def price(self, rule: Rule) -> float:
        """The bits that name the rule's conditions."""
        return sum(self.bits[candidate] for candidate in rule)

    def in_table_terms(self, rules: list[Rule]) -> tuple[DecisionTable, list[Conditions]]:
        """A row of the table, binned by just the cuts that these rules test, and the rules."""
        tested: dict[int, list[int]] = {column: [] for column in self._cuts}
        for candidate in sorted(set().union(*rules)):
            column, code, _ = self.conditions[candidate]
            if column in tested and code not in tested[column]:
                tested[column].append(code)
        cuts = {
            self.table.attributes[column]: [self._cuts[column][code] for code in codes]
            for column, codes in tested.items()
        }

        def renumbered(condition: Condition) -> Condition:
            if condition.column not in tested:
                return condition
            return condition._replace(code=tested[condition.column].index(condition.code))

        premises = [tuple(renumbered(self.conditions[k]) for k in sorted(rule)) for rule in rules]
        return discretize(self.table.take([0]), cuts=cuts), premises


def without(rule: Rule, dropped: int | None) -> Rule:
    return tuple(candidate for candidate in rule if candidate != dropped)


def _candidate_cuts(table: DecisionTable) -> dict[int, list[float]]:
    """Each measurement's cuts: at its quantiles, and where the classes clearly change.

    Quantiles alone would miss a sharp border, and a rare class at one end of the scale.
    """
    borders = discretize(table, method="mdl").cuts
    return {
        column: sorted({*quantile_cuts(table, column, BINS), *borders[table.attributes[column]]})
        for column in table.columns(table.numeric)
    }


def _conditions_on(column: int, codes: np.ndarray, is_ordered: bool) -> list[Condition]:
    """`≤` and `>` between the bins of an ordered column; `=` and `≠` on the values of any other."""
    present = np.flatnonzero(np.bincount(codes + 1)[1:]).tolist()  # a missing cell is -1
    if is_ordered:
        return [Condition(column, code, sign) for code in present[:-1] for sign in ORDER_SIGNS]
    if len(present) <= 2:  # `≠` one value would only repeat `=` the other
        return [Condition(column, code) for code in present]
    return [Condition(column, code, sign) for code in present for sign in ("=", "≠")]


def _ranges(conditions: list[Condition], slots: Slots) -> np.ndarray:
    """The conditions as ranges of slots, in the form that `kernels/conditions.py` describes."""
    columns = np.array([condition.column for condition in conditions], int)
    codes = np.array([condition.code for condition in conditions], int)
    is_threshold = [condition.sign in ORDER_SIGNS for condition in conditions]
    negated = [condition.sign in ("≠", ">") for condition in conditions]
    first = slots.first[columns]
    low = np.where(is_threshold, first, first + codes)
    high = first + codes + 1
    ranges = np.column_stack([columns, first, slots.end[columns], low, high, negated])
    return ranges.astype(np.uint32)
