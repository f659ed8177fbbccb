"""Which of a column's distinct `values` mean that a cell is missing.

Two masks run over those values, and not over the rows:

- `known` marks the values that are not missing;
- `figures` marks those that must be numbers if the column is one of numbers. It leaves out the
  words that stand for a missing number, such as NA.
"""

import numpy as np

from .._guesses import MOST_CODED_LEVELS
from .body import Column
from .grid import Format
from .numbers import as_text

EXCEL_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"}
MISSING_AMONG_TEXTS = EXCEL_ERRORS | {"NaN", "nan"}  # programs write these, and people do not
# In an attribute, N/A can mean "not applicable", which is something known of the row.
MISSING_AMONG_CLASSES = MISSING_AMONG_TEXTS | {"N/A", "n/a"}
MISSING_AMONG_NUMBERS = {"na", "null", ".", *map(str.lower, MISSING_AMONG_CLASSES)}
# Beside a few whole numbers, such as 1 and 2, "none" and a dash are categories.
MISSING_AMONG_MEASUREMENTS = MISSING_AMONG_NUMBERS | {"none", "-", "--", "–", "—"}


def known_values(column: Column, form: Format) -> np.ndarray:
    """Which of the column's values are not missing. A declared or learnt value is none."""
    heading = column.heading
    words = MISSING_AMONG_CLASSES if heading.role == "decision" else MISSING_AMONG_TEXTS
    missing = form.missing | words.difference(heading.allowed, heading.learnt)
    known = np.array([cell not in missing for cell in column.values], bool)
    stars = column.values == "*"
    if stars.any() and _star_is_missing(column, known):
        known &= ~stars
    return known


def _star_is_missing(column: Column, known: np.ndarray) -> bool:
    """In rough set research a star means missing, unless the column shows another meaning."""
    heading = column.heading
    if "*" in heading.allowed or "*" in heading.learnt:
        return False
    if heading.learnt or heading.kind == "numeric":
        return True
    is_grade = not {"**", "***"}.isdisjoint(column.values)
    characters = "".join(map(as_text, column.values[known]))
    is_one_of_signs = not any(map(str.isalnum, characters))  # as beside + and /, or as a tick
    return not (is_grade or is_one_of_signs)


def figures_of(column: Column, form: Format) -> np.ndarray:
    """The known values, without the words that would mean a missing number in this column."""
    known = known_values(column, form)
    figures = known & ~is_among(column.values, MISSING_AMONG_MEASUREMENTS)
    if column.heading.kind == "numeric" or _may_be_measurements(column.values[figures]):
        return figures
    return known & ~is_among(column.values, MISSING_AMONG_NUMBERS)


def is_among(cells: np.ndarray, words: set[str]) -> np.ndarray:
    """Which cells are one of these words, in any letter case."""
    return np.array([isinstance(cell, str) and cell.lower() in words for cell in cells], bool)


def missing_numbers(form: Format) -> list[float]:
    """The numbers that the user says mean missing, such as -999."""
    return [cell for cell in form.missing if isinstance(cell, float)]


def _may_be_measurements(cells: np.ndarray) -> bool:
    """Whether these distinct cells are too many for category codes, or show a decimal mark."""
    if len(cells) > MOST_CODED_LEVELS:
        return True
    text = "".join(map(as_text, cells))
    return "." in text or "," in text
