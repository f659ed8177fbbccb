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
IDENTIFIER_SHARE = 0.9  # "nearly all distinct": more values than this share of the known cells
MOST_ROWS_PER_KEY = 10  # as with a patient's visits; a key with more is a category, such as a ward
FIRST_YEAR = 1700
LAST_YEAR = 2100
OLDEST_AGE = 120

# Names are matched as lower-case words: PatientID and patient_id are both "patient id".
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
OBJECT = "(patient|subject|participant|sample|case|record|customer|student|user|serial|code)"
NUMBER = "(number|num|no|nr|code)"
KEY_NAME = re.compile(rf"(.* )?id|id .*|patient|subject|(.* )?{OBJECT} ?(id|{NUMBER})")
LABEL_NAME = re.compile(r"name|object|case|index|unnamed 0")
SHORT_LABEL_NAMES = {"U", "No", "No.", "no.", "NO."}  # but u, no and NO can be quantities
SERIAL_NAME = re.compile(rf"(.* )?{NUMBER}")
TIME_NAME = re.compile(r"\b(age|year|month|week|day|hour|minute|time)s?\b")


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
    """Whether the values name rows, or small groups of rows. The column's name is evidence too."""
    codes, values = column
    if len(values) < 3 or isinstance(values, pd.IntervalIndex):  # intervals are bins
        return False
    is_number = holds_numbers(values)
    if is_number and has_fraction(values):
        return False
    known = np.count_nonzero(codes >= 0)
    if known > MOST_ROWS_PER_KEY * len(values):  # the usual case, which needs no counts
        return False
    rows_per_value = np.bincount(codes + 1)[1:]
    distinct = np.count_nonzero(rows_per_value)  # a categorical can list values that no row has
    nearly_all_distinct = known >= 3 and distinct > IDENTIFIER_SHARE * known
    in_small_groups = distinct > MOST_CODED_LEVELS and known <= MOST_ROWS_PER_KEY * distinct
    if not nearly_all_distinct and not in_small_groups:
        return False

    words = " ".join(WORD.findall(str(name))).lower()
    if KEY_NAME.fullmatch(words):
        return True
    if not nearly_all_distinct:
        return False
    if LABEL_NAME.fullmatch(words) or name in SHORT_LABEL_NAMES:
        return True
    # A few cells can all differ by chance, so with no other sign we ask for more of them.
    cells_needed = 5 if comes_first else 10
    if known < max(cells_needed, len(codes) / 2):
        return False
    if not is_number:
        return True
    return _numbers_the_rows(words, values.to_numpy(float)[codes[codes >= 0]])


def _numbers_the_rows(words: str, numbers: np.ndarray) -> bool:
    """Whether distinct whole numbers, under a name with these words, are a count of the rows."""
    low = numbers.min()
    high = numbers.max()
    are_years = low >= FIRST_YEAR and high <= LAST_YEAR
    if np.isinf(numbers).any() or are_years or TIME_NAME.search(words):
        return False
    steps = np.diff(numbers)
    if SERIAL_NAME.fullmatch(words) and np.mean(steps > 0) >= 0.8:
        return True
    starts_near_one = 0 <= low <= 3  # the first rows may be gone
    if np.mean(steps == 1) >= 0.8:
        return bool(starts_near_one or high > OLDEST_AGE)
    # Shuffled row numbers fill a narrow range. By chance so can 30 ages, but not 100 of anything.
    rows_needed = 30 if starts_near_one else 100
    return bool(len(numbers) >= rows_needed and high - low < 2 * len(numbers))
