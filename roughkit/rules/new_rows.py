"""Putting new rows into the codes of a training table, so that rules and trees can test them.

A *code* is the place of a value in its column's list of values, or -1 for a missing cell. Every
table has its own lists, so one value can have different codes in two tables. A model keeps a
*header*: its training table cut to one row, which still has all names, values and cuts. The result
here is *cells*: an integer array with a row for each new object, in the header's columns and codes.
"""

from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import _coding
from .._checks import listed, warn
from ..table import DecisionTable, require_table
from .conditions import MISSING

UNSEEN = -2  # the code of a value that training did not have: it meets no `=`, and every `≠`


class NewColumn(NamedTuple):
    """A column of the new rows, in its own codes."""

    codes: np.ndarray
    values: pd.Index


def cells_of_table(
    table: DecisionTable, header: DecisionTable, tested_columns: Collection[int]
) -> np.ndarray:
    """The cells of a table, in which the header's columns that a model tests are found by name."""
    require_table(table)
    columns = columns_of_table(table, header, tested_columns)
    return cells_of_columns(columns, len(table), header, header.numeric)


def columns_of_table(
    table: DecisionTable, header: DecisionTable, tested_columns: Collection[int]
) -> dict[int, NewColumn]:
    """The tested columns of a table, keyed by their place in the header."""
    places = table.columns(header.attributes[column] for column in tested_columns)
    return {
        column: NewColumn(table.codes[:, place], table.categories[place])
        for column, place in zip(tested_columns, places, strict=True)
    }


def columns_of_frame(
    frame: pd.DataFrame, header: DecisionTable, tested_columns: Collection[int]
) -> dict[int, NewColumn]:
    """The tested columns of a DataFrame, keyed by their place in the header."""
    names = {column: header.attributes[column] for column in tested_columns}
    absent = [name for name in names.values() if name not in frame.columns]
    if absent:
        raise ValueError(
            f"the rules test {listed(absent)}, which these rows lack; "
            f"their columns are {listed(frame.columns, 20)}"
        )
    columns = {}
    for column, name in names.items():
        cells = frame[name]
        if isinstance(cells, pd.DataFrame):
            raise ValueError(f"duplicate column name {name!r}; rename the one that is not meant")
        columns[column] = NewColumn(*_coding.encode(cells))
    return columns


def unknown_names(
    columns: Mapping[int, NewColumn], n_rows: int, header: DecisionTable
) -> np.ndarray:
    """For each row, the names of the columns in which its cell is missing, as one text."""
    texts = np.full(n_rows, "", object)
    has_name = np.zeros(n_rows, bool)
    for column, new in columns.items():
        lacking = new.codes == MISSING
        texts[lacking & has_name] += ", "
        texts[lacking] += str(header.attributes[column])
        has_name |= lacking
    return texts


def warn_unseen(columns: Mapping[int, NewColumn], cells: np.ndarray, header: DecisionTable) -> None:
    """Name the values that training did not have, since they are often mistyped."""
    unseen = []
    for column, new in columns.items():
        codes = np.unique(new.codes[cells[:, column] == UNSEEN])
        name = header.attributes[column]
        unseen += [f"{value!r} in {name}" for value in new.values[codes].tolist()]
    if unseen:
        warn(
            f"the rows learnt from did not have {listed(unseen, show=str)}; "
            "such a value meets no condition but ≠"
        )


def cells_of_columns(
    columns: Mapping[int, NewColumn],
    n_rows: int,
    header: DecisionTable,
    numeric: Collection[Hashable],
) -> np.ndarray:
    """The cells of new columns, which are keyed by their place in the header.

    Columns that are not given are all UNSEEN. In those that `numeric` names, a number that
    training did not have counts as the nearest that it had.
    """
    cells = np.full((n_rows, len(header.attributes)), UNSEEN, np.int32)
    for column, new in columns.items():
        is_numeric = header.attributes[column] in numeric
        training_codes = _training_codes(header, column, new.values, is_numeric)
        # The code -1 of a missing cell picks the last entry.
        all_codes = np.append(training_codes, _code_of_missing(header.categories[column]))
        cells[:, column] = all_codes.astype(np.int32).take(new.codes)
    return cells


def _code_of_missing(known: pd.Index) -> int:
    """MISSING, unless training had missing as a value: `missing_as_value` puts a "?" last."""
    if len(known) > 0 and known[-1] == "?":
        return len(known) - 1
    return MISSING


def _training_codes(
    header: DecisionTable, column: int, values: pd.Index, is_numeric: bool
) -> np.ndarray:
    """The code that the header's column gives to each of these values, or UNSEEN."""
    name = header.attributes[column]
    known = header.categories[column]
    if name in header.cuts and not _is_binned(values):
        # The code of a number's bin is how many cuts lie below the number.
        numbers = _coding.as_numbers(name, values).to_numpy(dtype=float)
        return np.searchsorted(header.cuts[name], numbers)
    if _is_binned(values):
        _require_same_bins(header, column, values)
    codes = _coding.find_values(values, known)
    if is_numeric and len(known) > 0 and (codes < 0).any():
        codes = np.where(codes < 0, _nearest_codes(values, known), codes)
    return np.where(codes < 0, UNSEEN, codes)


def _is_binned(values: pd.Index) -> bool:
    return len(values) > 0 and isinstance(values[0], pd.Interval)


def _require_same_bins(header: DecisionTable, column: int, bins: pd.Index) -> None:
    """Refuse a new column's bins unless they are those of training: others would match nothing."""
    name = header.attributes[column]
    known = header.categories[column]
    same = _is_binned(known)
    if same and name in header.cuts:
        n_bins = len(header.cuts[name]) + 1  # after the bins, a value for "missing" may follow
        same = bool((_coding.find_values(bins, known)[:n_bins] >= 0).all())
    if not same:
        raise ValueError(
            f"{name!r} is binned by other cuts than in training; give its numbers instead"
        )


def _nearest_codes(values: pd.Index, known: pd.Index) -> np.ndarray:
    """For each value, the place of the nearest of the sorted `known` numbers; the lower on a tie.

    A value that is no number gets UNSEEN.
    """
    known_numbers = known.to_numpy(dtype=float)
    midpoints = known_numbers[:-1] / 2 + known_numbers[1:] / 2  # their sum might overflow
    numbers = pd.to_numeric(values.astype(object), errors="coerce")
    nearest = np.searchsorted(midpoints, numbers.to_numpy(dtype=float))
    return np.where(numbers.notna(), nearest, UNSEEN)
