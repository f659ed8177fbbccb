"""Counting the values of all columns at once, for the learners that choose among conditions.

`cells` has a row of codes for each object, with -1 for a missing cell. Each column's codes start at
0, so they clash with the other columns'. *Slots* number the values of all columns in one sequence
instead, so that a single `bincount` counts them all. For columns with two and three values:

    column   0        0  0   1        1  1  1
    code     missing  0  1   missing  0  1  2
    slot     0        1  2   3        4  5  6
"""

import numpy as np


class Slots:
    """A table's cells as slots."""

    def __init__(self, cells: np.ndarray) -> None:
        widths = cells.max(axis=0) + 2  # the codes from -1 to the highest
        # For each column: its slot for missing, that for code 0, and the one after its last.
        self.missing = widths.cumsum() - widths
        self.first = self.missing + 1
        self.end = self.missing + widths
        self.size = int(widths.sum())
        self.cells = np.ascontiguousarray(cells + self.first, np.uint32)

    def count(self, rows: np.ndarray) -> np.ndarray:
        """For each slot, how many of these rows have its value."""
        return np.bincount(self.cells[rows].ravel(), minlength=self.size)
