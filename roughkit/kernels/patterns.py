"""Finding the rows that match a pattern, without reading every row.

`cells` has a row of codes for each object, with -1 for a missing cell. A *pattern* is a rule's
conditions as one such row: the code that each column must have, or ANY where the rule asks nothing.
A row with missing cells is thus also a pattern, which tests only its known cells.

The rows of `cells` must be sorted by the last column, then by the one before, and so on. Rows that
agree on the last columns then lie together, and a binary search finds them. The last columns lead
because `shorten` drops conditions from the first column on, so that rules keep mostly the last.
"""

import numpy as np

from . import helper, kernel

ANY = -1  # in a pattern; the same number as a missing cell
NO_ROW = -1
FEW_ROWS = 16  # so many are quicker to scan than to split


@kernel
def matching(cells: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    """The rows that match the pattern, in rising order."""
    first_tested = 0
    while first_tested < len(pattern) and pattern[first_tested] == ANY:
        first_tested += 1
    # With NO_ROW the groups are not read. The arguments have the types that `shorten` passes, so
    # that `_search` is compiled only once.
    unused_groups = pattern
    return np.array(_search(cells, pattern, first_tested, unused_groups, np.int64(NO_ROW)))


@kernel
def shorten(cells: np.ndarray, row: int, groups: np.ndarray) -> np.ndarray:
    """The row as a pattern, without the conditions that it does not need.

    `groups` gives each row a number, such as its class. Each condition in turn is dropped, and put
    back if the pattern then matches a row of another group than this row's.
    """
    pattern = cells[row].copy()
    first_kept = len(pattern)  # no condition has been kept yet
    for column in range(len(pattern)):
        if pattern[column] == ANY:
            continue
        pattern[column] = ANY
        first_tested = min(first_kept, column + 1)
        if len(_search(cells, pattern, first_tested, groups, row)) > 0:
            pattern[column] = cells[row, column]
            first_kept = min(first_kept, column)
    return pattern


@helper
def _search(
    cells: np.ndarray, pattern: np.ndarray, first_tested: int, groups: np.ndarray, row: int
) -> list[int]:
    """Rows that match the pattern, which tests no column before `first_tested`.

    If `row` is NO_ROW, these are all the matches. Otherwise the search wants one counterexample:
    it stops at the first match whose group is not that of `row`, and gives only that.
    """
    found = [0 for _ in range(0)]  # empty; written so that Numba knows it for a list of integers
    # A span is the rows low:high. After `column`, they are equal and match the pattern. So they
    # are sorted by `column`.
    spans = [(0, len(cells), len(pattern) - 1)]
    while spans:
        low, high, column = spans.pop()

        # A long span is narrowed by one more column.
        if high - low > FEW_ROWS and column >= first_tested:
            codes = cells[low:high, column]
            if pattern[column] == ANY:
                # Every code matches. Take the rows with the first code now, and the rest later.
                start = low
                end = low + np.searchsorted(codes, codes[0], side="right")
                if end < high:
                    spans.append((end, high, column))
            else:
                start = low + np.searchsorted(codes, pattern[column])
                end = low + np.searchsorted(codes, pattern[column], side="right")
            spans.append((start, end, column - 1))
            continue

        # Any other is scanned, on the columns that remain.
        for i in range(low, high):
            if row != NO_ROW and groups[i] == groups[row]:
                continue
            j = column
            while j >= first_tested and (pattern[j] == ANY or pattern[j] == cells[i, j]):
                j -= 1
            if j < first_tested:
                found.append(i)
                if row != NO_ROW:
                    return found
    return found
