"""One test of one attribute: which rows meet it, and how it reads.

Conditions work on *cells*: an integer array with a row for each object and a column for each
attribute. A cell holds a *code*, which is the place of its value in the training table's
`categories` for that column, or MISSING. The values of a binned column are intervals in rising
order, so there codes can be compared by size.
"""

import math
import operator
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..table import DecisionTable

MISSING = -1
ORDER_SIGNS = {"≤": operator.le, ">": operator.gt, "≥": operator.ge}

# How many digits a cut is printed with.
USUAL_DIGITS = 10
LARGE_CUT = 1e6  # from here on, the usual digits leave too few for the fraction
LARGE_CUT_DIGITS = 15
EXACT_DIGITS = 17  # these tell any two floats apart


class Condition(NamedTuple):
    """The test `cell sign code` on one column. The sign is =, ≠, ≤, > or ≥."""

    column: int
    code: int
    sign: str = "="


# The "if" part of a rule, or the path to a node of a tree. All of them must hold.
Conditions = tuple[Condition, ...]


def rows_meeting(cells: np.ndarray, conditions: Conditions, rows: np.ndarray) -> np.ndarray:
    """Those of the rows that meet every condition.

    A missing cell meets only `= MISSING`, which only trees ask. A value that training did not have
    gets a code below MISSING. It has no place in an order, and so meets only `≠`.
    """
    for column, code, sign in conditions:
        codes = cells[rows, column]
        if sign == "=":
            meets = codes == code
        elif sign == "≠":
            meets = (codes != code) & (codes != MISSING)
        else:
            meets = ORDER_SIGNS[sign](codes, code) & (codes >= 0)
        rows = rows.compress(meets)  # faster than rows[meets]
    return rows


def condition_text(table: DecisionTable, condition: Condition) -> str:
    """A condition in the table's names and values: `outlook = sunny`, or `2.5 < width ≤ 4`."""
    name = table.attributes[condition.column]
    if condition.code == MISSING:
        return f"{name} is missing"
    value = table.categories[condition.column][condition.code]
    if condition.sign == "≠" or not _is_bin(value):
        return f"{name} {condition.sign} {value}"
    if condition.sign == "≥" and name not in table.cuts:
        return f"{name} ≥ {value}"
    if condition.sign == "≥":
        least = least_in_bin(value)
        return f"{name} ≥ {_cut_text(least, table.cuts[name])}"
    low, high = _ends_as_text(table, condition.column, value)
    if condition.sign == "≤" and value.right == np.inf:
        return f"{name} is known"
    if condition.sign != "=":
        # To be in this bin or a lower one is to be at most its upper end.
        return f"{name} {condition.sign} {high}"
    if value.left == -np.inf and value.right == np.inf:
        return f"{name} is known"
    if value.left == -np.inf:
        return f"{name} ≤ {high}"
    if value.right == np.inf:
        return f"{name} > {low}"
    return f"{low} < {name} ≤ {high}"


def branch_text(table: DecisionTable, condition: Condition) -> str:
    """An `=` condition without its attribute's name, for a picture: `sunny`, or `> 2.5, ≤ 4`."""
    if condition.code == MISSING:
        return "is missing"
    value = table.categories[condition.column][condition.code]
    if not _is_bin(value):
        return str(value)
    low, high = _ends_as_text(table, condition.column, value)
    bounds = []
    if value.left > -np.inf:
        bounds.append(f"> {low}")
    if value.right < np.inf:
        bounds.append(f"≤ {high}")
    if not bounds:
        return "is known"
    return ", ".join(bounds)


def least_in_bin(interval: pd.Interval) -> float:
    """The bin (low, high] starts at the next float after low."""
    return math.nextafter(interval.left, math.inf)


def _is_bin(value: object) -> bool:
    """Whether the value is an interval of numbers (low, high], as binning makes them."""
    if not isinstance(value, pd.Interval):
        return False
    return value.closed == "right" and isinstance(value.left, Real)


def _ends_as_text(table: DecisionTable, column: int, interval: pd.Interval) -> tuple[str, str]:
    """The lower and the upper end of one of the column's bins."""
    cuts = [interval.left, interval.right, *table.cuts.get(table.attributes[column], ())]
    return _cut_text(interval.left, cuts), _cut_text(interval.right, cuts)


def _cut_text(cut: float, cuts: Sequence[float]) -> str:
    """The cut with the usual digits, or as many more as tell it from the column's other cuts.

    The float just before or after it is no other cut: the two mark one number, for ≥ and for ≤.
    """
    others = [other for other in cuts if math.nextafter(cut, other) != other]
    fewest = USUAL_DIGITS if abs(cut) < LARGE_CUT else LARGE_CUT_DIGITS
    for digits in range(fewest, EXACT_DIGITS + 1):
        text = f"{cut:.{digits}g}"
        if all(f"{other:.{digits}g}" != text for other in others):
            break
    return text
