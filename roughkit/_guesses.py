"""What a column probably is, where the user has not said: an identifier, or a measurement.

The guesses look at a column's distinct `values`, and at its `codes`: for each row, the place of its
value among them, or -1 if it is missing.
"""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ._coding import Coded, Name, has_fraction, holds_numbers

MOST_CODED_LEVELS = 10  # whole numbers with this few distinct values are taken for category codes
MOST_NUMBERED_CLASSES = 30
IDENTIFIER_SHARE = 0.9  # an identifier has more distinct values than this share of the rows
IDENTIFIER_NAME = re.compile(r"(?i:(.*[\W_])?id|no\.|name|object|case|patient)|.*[a-z]I[dD]|U|No")


def looks_numeric(values: pd.Index) -> bool:
    """Whether an attribute with these distinct values is a measurement, and not a category."""
    if not holds_numbers(values):
        return False
    return len(values) > MOST_CODED_LEVELS or has_fraction(values)


def looks_continuous(values: pd.Index, rows: int) -> bool:
    """Whether a decision with these distinct values is a measurement, and not a set of classes."""
    if not holds_numbers(values):
        return False
    mostly_distinct = len(values) > rows / 2
    if has_fraction(values):
        return mostly_distinct or len(values) > MOST_CODED_LEVELS
    return mostly_distinct and len(values) > MOST_NUMBERED_CLASSES


def identifiers(columns: Mapping[Name, Coded]) -> list[Name]:
    """The columns that label the rows and do not describe them; none if no other would be left."""
    found = []
    for place, (name, column) in enumerate(columns.items()):
        if _is_identifier(name, column, comes_first=place == 0):
            found.append(name)
    if len(found) == len(columns):
        return []
    return found


def _is_identifier(name: Name, column: Coded, comes_first: bool) -> bool:
    """Whether nearly every row has its own text, or its own whole number in a count."""
    codes, values = column
    named_so = bool(IDENTIFIER_NAME.fullmatch(str(name)))
    if len(codes) < _rows_needed(named_so, comes_first) or not _nearly_all_distinct(column):
        return False
    if isinstance(values, pd.IntervalIndex):  # the bins of a measurement
        return False
    if not holds_numbers(values):
        return True
    numbers = values.to_numpy(float)[codes[codes >= 0]]
    if has_fraction(values) or np.isinf(numbers).any():
        return False
    return named_so or _counts_upwards(numbers) or _is_shuffled_count(numbers, len(codes))


def _rows_needed(named_so: bool, comes_first: bool) -> int:
    """A few rows can all differ by chance, so the fewer other signs, the more rows we ask for."""
    if named_so:
        return 3
    if comes_first:
        return 5
    return 10


def _nearly_all_distinct(column: Coded) -> bool:
    too_few = IDENTIFIER_SHARE * len(column.codes)
    if len(column.values) <= too_few:
        return False
    # A categorical column can list values that no row has.
    rows_per_value = np.bincount(column.codes + 1)[1:]
    return bool(np.count_nonzero(rows_per_value) > too_few)


def _counts_upwards(numbers: np.ndarray) -> bool:
    """Whether four in five numbers are one more than the number above them."""
    return bool(np.mean(np.diff(numbers) == 1) >= 0.8)


def _is_shuffled_count(numbers: np.ndarray, rows: int) -> bool:
    """Many distinct numbers in so narrow a range are row numbers. Incomes spread far wider."""
    return bool(rows >= 30 and np.ptp(numbers) < 2 * rows)
