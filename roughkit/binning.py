"""Discretisation: cutting the range of each numeric column into intervals, called bins.

A cut is a number, and a value that equals it falls into the bin below. Each method has a function
here that gives a list of cuts for each of some columns, and `discretize` applies them. They take
many columns at once, since a table may have thousands.

A table stores a numeric column as its sorted distinct values, `table.categories[j]`, and each row's
place among them, `table.codes[:, j]`, which is -1 for missing. So codes sort as their numbers do.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ._checks import number, one_of
from ._coding import Name, as_numbers, batches, recode
from .kernels import xlogx
from .kernels.binning import count_block_pairs, count_row_pairs, mdl_splits
from .table import DecisionTable, replace_codes, require_decision, require_table

BINNING_METHODS = ["mdl", "quantile", "uniform", "discernibility"]
MOST_BINS = 1000
Cuts = list[float]


def discretize(
    table: DecisionTable,
    *,
    method: str = "quantile",
    bins: int = 3,
    cuts: Mapping[Name, Sequence[float]] | None = None,
) -> DecisionTable:
    """Replace the values of `table.numeric` by intervals.

    Missing stays missing, and a value on a cut goes below it.

    Parameters
    ----------
    table : DecisionTable
    method : {"quantile", "uniform", "mdl", "discernibility"}
        "quantile" makes equally frequent bins (fewer where quantiles coincide, but two wherever
        the values differ), and "uniform" equally wide ones. "mdl" is Fayyad and Irani's (1993)
        entropy method, which chooses the number of bins itself, possibly one. "discernibility" is
        Nguyen's MD heuristic, which adds cuts until the table has its dependency back.
    bins : int, from 1 to 1,000
        The number of bins, for "quantile" and "uniform".
    cuts : dict of lists of numbers, optional
        Cuts by column name, such as another table's `cuts`. They are applied as they are, and
        nothing is learnt.

    Examples
    --------
    >>> frame = pd.DataFrame({"x": [0.5, 1.0, 4.0, 9.5], "y": list("aabb")})
    >>> discretize(DecisionTable.from_frame(frame), bins=2).cuts["x"]
    (2.5,)
    """
    require_table(table)
    one_of("binning method", method, BINNING_METHODS)
    bins = number("bins", bins, 1, MOST_BINS, whole=True)
    columns = table.columns(table.numeric if cuts is None else cuts)
    if not columns:
        return table
    if cuts is not None:
        given = [_checked_cuts(name, cuts[name]) for name in cuts]
        return _apply_cuts(table, columns, given, "given cuts")
    if method == "discernibility":
        return _apply_cuts(table, columns, _discernibility_cuts(table, columns), method)
    found = []
    for batch in batches(len(columns), len(table)):
        numbers = _numbers(table, columns[batch])
        if method == "mdl":
            found += _mdl_cuts(numbers, table)
        elif method == "quantile":
            found += _equal_frequency_cuts(numbers, bins)
        else:
            found += _equal_width_cuts(numbers, bins)
    if method == "mdl":
        return _apply_cuts(table, columns, found, method)
    return _apply_cuts(table, columns, found, f"{method}:{bins}")


def _checked_cuts(name: Name, cuts: Sequence[float]) -> Cuts:
    return [number(f"a cut of {name!r}", cut) for cut in cuts]


def _apply_cuts(
    table: DecisionTable, columns: list[int], cuts: list[Cuts], binning: str
) -> DecisionTable:
    """The table with columns[k] binned by cuts[k]. It records `binning` as the method used."""
    codes = table.codes.copy(order="F")
    categories = list(table.categories)
    cuts_by_name = dict(table.cuts)
    sorted_cuts = [tuple(sorted(set(map(float, column_cuts)))) for column_cuts in cuts]
    intervals = _intervals(list(set(sorted_cuts)))  # many columns may share their cuts
    for j, edges in zip(columns, sorted_cuts, strict=True):
        name = table.attributes[j]
        values = np.asarray(as_numbers(name, categories[j]).values, float)
        bin_of_value = np.array(edges).searchsorted(values)
        codes[:, j] = recode(codes[:, j], bin_of_value)
        categories[j] = intervals[edges]
        cuts_by_name[name] = edges
    return replace_codes(
        table,
        codes,
        categories=tuple(categories),
        numeric=tuple(name for name in table.numeric if name not in cuts_by_name),
        cuts=cuts_by_name,
        binning=binning,
    )


def _intervals(all_cuts: list[tuple[float, ...]]) -> dict[tuple[float, ...], pd.IntervalIndex]:
    """The bins that each tuple of cuts makes: slices of one long index, which are quick to make."""
    lows: list[float] = []
    highs: list[float] = []
    places = {}
    for cuts in all_cuts:
        places[cuts] = slice(len(lows), len(lows) + len(cuts) + 1)
        lows += [-np.inf, *cuts]
        highs += [*cuts, np.inf]
    intervals = pd.IntervalIndex.from_arrays(np.array(lows), np.array(highs))
    return {cuts: intervals[place] for cuts, place in places.items()}


def _numbers(table: DecisionTable, columns: list[int]) -> np.ndarray:
    """A matrix in which numbers[k] is the column columns[k], with NaN for missing.

    Infinity becomes a number just beyond the others, so that a cut can separate it from them.
    """
    values = [table.categories[j].values for j in columns]
    starts = np.cumsum([0, *map(len, values[:-1])])
    all_values = np.concatenate([*values, [np.nan]], dtype=float, casting="unsafe")
    codes = table.codes.T[columns]
    numbers = all_values[np.where(codes >= 0, codes + starts[:, None], -1)]
    for k in np.flatnonzero(np.isinf(numbers).any(axis=1)):
        finite = numbers[k, np.isfinite(numbers[k])]
        if not len(finite):
            finite = np.zeros(1)
        numbers[k] = numbers[k].clip(finite.min() - 1, finite.max() + 1)
    return numbers


def _known_numbers(table: DecisionTable, column: int) -> np.ndarray:
    """The column's numbers, row by row, without the missing ones."""
    [numbers] = _numbers(table, [column])
    return numbers[~np.isnan(numbers)]


def _equal_frequency_cuts(numbers: np.ndarray, bins: int) -> list[Cuts]:
    shares = np.linspace(0, 1, bins + 1)[1:-1]
    numbers = np.sort(numbers, axis=1)  # NaN comes last
    known = np.count_nonzero(~np.isnan(numbers), axis=1)
    cuts: list[Cuts] = [[] for _ in numbers]
    for count in np.unique(known[known > 0]):
        places = np.flatnonzero(known == count)
        quantiles = np.quantile(numbers[places, :count], shares, axis=1).T
        for k, column_cuts in zip(places.tolist(), quantiles.tolist(), strict=True):
            cuts[k] = _with_rows_above(column_cuts, numbers[k, :count])
    return cuts


def _with_rows_above(cuts: Cuts, sorted_numbers: np.ndarray) -> Cuts:
    """Where so many rows tie at the top that every cut falls there, one cut just below them."""
    greatest = sorted_numbers[-1]
    if not cuts or cuts[0] < greatest or sorted_numbers[0] == greatest:
        return cuts
    next_greatest = sorted_numbers[sorted_numbers.searchsorted(greatest) - 1]
    return [_midpoint(next_greatest, greatest)]


def _equal_width_cuts(numbers: np.ndarray, bins: int) -> list[Cuts]:
    low = np.fmin.reduce(numbers, axis=1, keepdims=True)  # fmin and fmax pass over NaN
    high = np.fmax.reduce(numbers, axis=1, keepdims=True)
    edges = low + np.arange(1, bins) * ((high - low) / bins)
    cuts = edges.tolist()
    for k in np.flatnonzero(np.isnan(low)):
        cuts[k] = []
    return cuts


def _mdl_cuts(numbers: np.ndarray, table: DecisionTable) -> list[Cuts]:
    """Fayyad and Irani's cuts. The kernel says before which of a column's sorted rows they lie."""
    require_decision(table)
    xlogx_of = xlogx(np.arange(len(table) + 1))
    order = numbers.argsort(axis=1)  # NaN comes last
    numbers = np.take_along_axis(numbers, order, axis=1)
    labels = table.decision_codes[order]
    known = np.count_nonzero(~np.isnan(numbers), axis=1)
    classes = len(table.classes)
    cuts = []
    for k, count in enumerate(known.tolist()):
        column = numbers[k, :count]
        splits = mdl_splits(column, labels[k, :count], classes, xlogx_of)
        cuts.append([_midpoint(column[i - 1], column[i]) for i in splits])
    return cuts


def _discernibility_cuts(table: DecisionTable, columns: list[int]) -> list[Cuts]:
    """Nguyen's MD heuristic: take the cut that separates the most conflicts, until none does."""
    conflicts = _Conflicts(table, columns)
    cuts: list[Cuts] = [[] for _ in columns]
    while True:
        separated = conflicts.separated_by_each_cut()
        if not separated.any():
            return cuts
        k, code = divmod(int(separated.argmax()), separated.shape[1])
        cuts[k].append(_cut_above(table, columns[k], code))
        conflicts.add_cut(k, code)


class _Conflicts:
    """The pairs of rows that differ in class, and that no category or cut so far tells apart.

    They are counted, and never listed. Complete rows fall into blocks of rows that are still alike,
    so one sweep of a column counts their pairs. A missing cell matches any value, so an incomplete
    row has no one block, and is compared with each row before it. The complete rows are put first.

    A cut (k, code) lies in the table's column columns[k], just above the value with that code.
    """

    def __init__(self, table: DecisionTable, columns: list[int]) -> None:
        is_complete = (table.codes >= 0).all(axis=1)
        complete_rows = int(is_complete.sum())
        rows = np.argsort(~is_complete, kind="stable")
        self.columns = columns
        self.classes = len(table.classes)
        self.labels = table.decision_codes[rows]
        self.incomplete_rows = list(range(complete_rows, len(table)))

        # `codes` has the numeric columns as they came. `binned` has all columns under the cuts so
        # far: at first, every known number is in bin 0.
        self.binned = np.ascontiguousarray(table.codes[rows])
        self.codes = np.asfortranarray(self.binned[:, columns])
        self.binned[:, columns] = self.codes.clip(max=0)

        self.sorted_rows = np.ascontiguousarray(self.codes[:complete_rows].T.argsort(axis=1))
        _, blocks = np.unique(self.binned, axis=0, return_inverse=True)
        self.blocks = blocks.ravel()  # NumPy 2.0.0 gives a column

    def separated_by_each_cut(self) -> np.ndarray:
        """How many conflicts each cut (k, code) would separate, as a matrix."""
        # The kernels add up how the count changes from each code to the next.
        changes = np.zeros((len(self.columns), self.codes.max(initial=0) + 1), np.int64)
        groups, _ = pd.factorize(self.blocks * self.classes + self.labels)  # by block and class
        count_block_pairs(self.codes, self.sorted_rows, self.blocks, groups, changes)
        still_in_conflict = []
        for row in self.incomplete_rows:
            has_conflict = count_row_pairs(self.codes, self.binned, self.labels, row, changes)
            if has_conflict:
                still_in_conflict.append(row)
        self.incomplete_rows = still_in_conflict  # further cuts bring no conflict back
        return changes.cumsum(axis=1)

    def add_cut(self, k: int, code: int) -> None:
        """Move the rows above the cut one bin up, and split each block in two."""
        above = self.codes[:, k] > code
        self.binned[:, self.columns[k]] += above
        self.blocks, _ = pd.factorize(2 * self.blocks + above)


def _cut_above(table: DecisionTable, column: int, code: int) -> float:
    """The cut midway between the rows that have at most this code and those that have more."""
    numbers = _known_numbers(table, column)
    codes = table.codes[:, column]
    below = codes[codes >= 0] <= code
    return _midpoint(numbers[below].max(), numbers[~below].min())


def quantile_cuts(table: DecisionTable, column: int, parts: int) -> Cuts:
    """A cut beside each quantile of a numeric column, midway between two values of its rows.

    Each has rows on both sides, as a rule's test needs. Those of the method "quantile" may not.
    """
    values, counts = np.unique(_known_numbers(table, column), return_counts=True)
    if len(values) < 2:
        return []
    # For each q, the first value with q / parts of the rows at or below it; in whole numbers.
    places = np.searchsorted(parts * counts.cumsum(), np.arange(1, parts) * counts.sum())
    places = places.clip(max=len(values) - 2)  # no cut lies above the greatest value
    return [_midpoint(values[k], values[k + 1]) for k in np.unique(places)]


def _midpoint(low: float, high: float) -> float:
    """A cut between two numbers: their mean, without the rounding noise that would show in rules.

    Where they are too close for 12 digits, it is `low`, which separates them too.
    """
    middle = float(f"{low / 2 + high / 2:.12g}")  # halved first, so that the sum cannot overflow
    if low <= middle < high:
        return middle
    return low
