"""Turn a column of values into integer codes.

A column is stored as its distinct `values`, and a code for each row: the place of the row's value
among them, or -1 if it is missing. So ["b", None, "a", "b"] has the values ["a", "b"] and the codes
[1, -1, 0, 1].
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Name = Any  # of a column: usually text, but pandas allows numbers and tuples too
NUMBER_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas infers them


class Coded(NamedTuple):
    """A column in which row i holds values[codes[i]], or is missing if codes[i] is -1."""

    codes: np.ndarray
    values: pd.Index


def encode(column: pd.Series, numeric: bool = False) -> Coded:
    """The column's codes and values. The values are sorted where they have an order.

    With `numeric`, text such as "2.5" becomes a number, and any other text is refused.
    """
    codes, values = _encode_cells(column)
    numbers_as_objects = (
        values.dtype == object and holds_numbers(values) and not is_categorical(column)
    )
    if numeric or numbers_as_objects:
        # As numbers, the values sort differently, and "2" and "2.0" become one.
        new_codes, values = pd.factorize(as_numbers(column.name, values), sort=True)
        codes = recode(codes, new_codes)
    return Coded(codes, values)


def _encode_cells(column: pd.Series) -> Coded:
    """Code the cells as they are, by the fastest way that their dtype allows."""
    cells = column.array
    if isinstance(cells, pd.Categorical):
        return Coded(cells.codes, cells.categories)
    if isinstance(cells, pd.arrays.NumpyExtensionArray):
        cells = np.asarray(cells)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "i" and len(cells):
        coded = _encode_consecutive(cells)
        if coded is not None:
            return coded
    try:
        codes, values = pd.factorize(cells)
    except TypeError as error:
        raise ValueError(
            f"column {column.name!r} holds a cell that is no single value ({error})"
        ) from None
    # Text mixed with numbers cannot be sorted, and keeps its order of first appearance.
    with suppress(TypeError):
        order = values.argsort()
        codes = recode(codes, order.argsort())
        values = values[order]
    if values.dtype == object:
        values = values.tolist()  # from a list, pandas infers the narrowest dtype
    return Coded(codes, pd.Index(values, tupleize_cols=False))


def _encode_consecutive(numbers: np.ndarray) -> Coded | None:
    """Code integers by subtracting the least, which needs no hashing. None if they have a gap."""
    numbers = np.ascontiguousarray(numbers, np.int64)
    low = int(numbers.min())
    high = int(numbers.max())
    if high - low >= len(numbers):
        return None
    codes = numbers
    if low != 0:
        codes = numbers - low
    has_gap = high - low >= 2 and not np.bincount(codes).all()
    if has_gap:
        return None
    return Coded(codes, pd.RangeIndex(low, high + 1))


def recode(codes: np.ndarray, mapping: np.ndarray) -> np.ndarray:
    """Replace each code by its entry in the mapping; missing stays missing."""
    # The code -1 picks the last entry, so we append a -1 for it.
    return np.concatenate([mapping, [-1]], dtype=np.int32).take(codes)


def meet(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A code for each row, shared by the rows that agree in both arrays of codes.

    The new codes are in order of first appearance. Here -1 is a value like any other.
    """
    second_levels = second.max(initial=0) + 2  # from -1 to the greatest
    pairs = first.astype(np.int64) * second_levels + second
    return pd.factorize(pairs)[0].astype(np.int32)


def distinct_rows(codes: np.ndarray) -> np.ndarray:
    """A number for each row of the matrix, which equal rows share, in order of first appearance."""
    numbers = np.zeros(len(codes), np.int32)
    for column in codes.T:
        numbers = meet(numbers, column)
    return numbers


def is_categorical(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def are_numbers(column: pd.Series, values: pd.Index) -> bool:
    """Whether the column's distinct values are numbers, and are meant as numbers.

    A categorical dtype declares its numbers to be mere names, unless it puts them in rising order.
    """
    if is_categorical(column) and not (column.dtype.ordered and values.is_monotonic_increasing):
        return False
    return holds_numbers(values)


def holds_numbers(values: pd.Index) -> bool:
    return len(values) > 0 and values.inferred_type in NUMBER_TYPES


def has_fraction(values: pd.Index) -> bool:
    """Whether any of these numbers is not whole."""
    if values.dtype.kind in "iu":
        return False
    numbers = values.to_numpy(dtype=float)
    return bool((numbers != np.floor(numbers)).any())


def as_numbers(name: Name, values: pd.Index) -> pd.Index:
    """The values of the named column as numbers, in the same order. Other text is refused."""
    if values.dtype.kind in "iuf":
        return values
    numbers = pd.to_numeric(values.astype(object), errors="coerce")
    if numbers.isna().any():
        culprit = values[numbers.isna()][0]
        raise ValueError(
            f"column {name!r} is taken as numeric but holds {culprit!r}; "
            "correct it or mark it missing"
        )
    return numbers


def find_values(values: pd.Index, known: pd.Index) -> np.ndarray:
    """The place of each value among the distinct `known` ones, or -1 if it is not there.

    A cell 2 is read as text from a column that also holds "more", and as a number from one that
    does not. So where the two differ in type, a value with no equal is sought by its spelling.

    >>> find_values(pd.Index([2, 3]), pd.Index(["more", "2"])).tolist()
    [1, -1]
    """
    if values is known:
        return np.arange(len(known))
    places = known.astype(object).get_indexer(values.astype(object))
    if known.inferred_type == values.inferred_type:
        return places
    place_of = {_spelling(value): place for place, value in enumerate(known)}
    by_spelling = [place_of.get(_spelling(value), -1) for value in values]
    return np.where(places < 0, by_spelling, places).astype(int)


def _spelling(value: object) -> str:
    """The same text for 2, 2.0 and "2"; and for True and "TRUE"."""
    return str(value).casefold().removesuffix(".0")
