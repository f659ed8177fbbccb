"""Turn a column of values into integer codes.

A column is stored as its distinct `values`, and a code for each row: the place of the row's value
among them, or -1 if it is missing. So ["b", None, "a", "b"] has the values ["a", "b"] and the codes
[1, -1, 0, 1].
"""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Name = Any  # of a column: usually text, but pandas allows numbers and tuples too
NUMBER_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas infers them
MOST_ROWS_TO_SORT = 2000  # with more, hashing each column is faster than sorting all at once
CELLS_PER_BATCH = 200_000
LARGEST_EXACT_INTEGER = 2**53  # in a float


class Coded(NamedTuple):
    """A column in which row i holds values[codes[i]], or is missing if codes[i] is -1."""

    codes: np.ndarray
    values: pd.Index


def encode(column: pd.Series) -> Coded:
    """The column's codes and values. The values are sorted where they have an order."""
    column = with_plain_dtype(column)
    coded = _encode_cells(column)
    if coded.values.dtype == object and holds_numbers(coded.values) and not is_categorical(column):
        return recoded_as_numbers(column.name, coded)
    return coded


def with_plain_dtype(column: pd.Series) -> pd.Series:
    """The column without Arrow's types, and with floats that pandas can index.

    Only among NumPy's floats is NaN always missing.
    """
    if isinstance(column.dtype, pd.ArrowDtype):
        plain = column.array.__arrow_array__().to_pandas(integer_object_nulls=True)
        return with_plain_dtype(plain.set_axis(column.index).rename(column.name))
    if column.dtype == np.float16:
        return column.astype(np.float32)
    if isinstance(column.dtype, pd.Float32Dtype | pd.Float64Dtype):
        numbers = column.to_numpy(column.dtype.numpy_dtype, na_value=np.nan)
        return pd.Series(numbers, index=column.index, name=column.name)
    return column


def recoded_as_numbers(name: Name, column: Coded) -> Coded:
    """The column in which text such as "2.5" is a number. Any other text is refused."""
    # As numbers, the values sort differently, and "2" and "2.0" become one.
    new_codes, values = pd.factorize(as_numbers(name, column.values), sort=True)
    return Coded(recode(column.codes, new_codes), values)


def encode_numbers(numbers: np.ndarray, whole_as_integers: bool = False) -> list[Coded]:
    """Code each column of a matrix of numbers, in which NaN is missing.

    With `whole_as_integers`, a column of floats that are all whole gets integers as its values.

    >>> [column] = encode_numbers(np.array([[7.0], [np.nan], [2.0]]), whole_as_integers=True)
    >>> column.codes.tolist(), column.values.tolist()
    ([1, -1, 0], [2, 7])
    """
    if numbers.dtype == np.float16:  # which pandas cannot index
        numbers = numbers.astype(np.float32)
    rows, width = numbers.shape
    if rows > MOST_ROWS_TO_SORT:
        columns = [_encode_cells(pd.Series(column, copy=False)) for column in numbers.T]
    else:
        columns = []
        for batch in batches(width, rows):
            columns += _encode_by_sorting(np.ascontiguousarray(numbers.T[batch]))
    if whole_as_integers:
        return [_with_whole_as_integers(column) for column in columns]
    return columns


def batches(columns: int, rows: int) -> Iterator[slice]:
    """Slices of the columns, each few enough that a copy of their cells takes little memory."""
    step = max(1, CELLS_PER_BATCH // max(1, rows))
    for start in range(0, columns, step):
        yield slice(start, start + step)


def _encode_by_sorting(columns: np.ndarray) -> list[Coded]:
    """Code all of columns[0], columns[1] and so on at once."""
    order = columns.argsort(axis=1)  # NaN comes last
    in_order = np.take_along_axis(columns, order, axis=1)
    is_missing = np.isnan(in_order)
    is_new_value = ~is_missing
    is_new_value[:, 1:] &= in_order[:, 1:] != in_order[:, :-1]
    codes_in_order = is_new_value.cumsum(axis=1, dtype=np.int32) - 1
    codes_in_order[is_missing] = -1
    codes = np.empty_like(codes_in_order)
    np.put_along_axis(codes, order, codes_in_order, axis=1)

    # A slice of one long Index is much quicker to make than a new Index.
    all_values = pd.Index(in_order[is_new_value])
    bounds = [0, *is_new_value.sum(axis=1).cumsum().tolist()]
    return [Coded(codes[j], all_values[bounds[j] : bounds[j + 1]]) for j in range(len(columns))]


def _with_whole_as_integers(column: Coded) -> Coded:
    values = column.values.values
    if values.dtype.kind != "f":
        return column
    if len(values):
        largest = max(-values[0], values[-1])  # they are sorted
        if largest >= LARGEST_EXACT_INTEGER or not values[0].is_integer():
            return column
    integers = values.astype(np.int64)
    if (integers != values).any():
        return column
    return Coded(column.codes, pd.Index(integers, copy=False))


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
    if not len(values):
        return False
    return values.dtype.kind in "iuf" or values.inferred_type in NUMBER_TYPES


def has_fraction(values: pd.Index) -> bool:
    """Whether any of these numbers is not whole."""
    if values.dtype.kind in "iu":
        return False
    numbers = np.asarray(values.values, float)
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


def _spelling(value: object) -> str | Decimal:
    """The same for 2, 2.0 and "2"; for 2.5 and "2.50"; and for True and "TRUE"."""
    text = str(value)
    if text.casefold() in ("true", "false"):
        return text.casefold()
    with suppress(InvalidOperation):
        number = Decimal(text)
        if number.is_finite():
            return number
    return text
