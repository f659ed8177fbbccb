"""Turn a column of values into integer codes, and tell numbers, categories and identifiers apart."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

MOST_CODED_LEVELS = 10  # whole numbers with this few distinct values are taken for category codes
LABEL_NAMES = re.compile(r"(?i:(.*[\W_])?id|no\.|name|object|case|patient)|.*[a-z]I[dD]|U|No")


def encode(column: pd.Series, numeric: bool = False) -> tuple[np.ndarray, pd.Index]:
    """The column's codes, -1 for missing, and the values that they stand for, sorted where they can be."""
    codes, values = _encode(column)
    if numeric or (values.dtype == object and holds_numbers(values) and not is_categorical(column)):
        mapping, values = pd.factorize(as_numbers(column.name, values), sort=True)
        codes = recode(codes, mapping)
    return codes, values


def _encode(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    cells = column.array
    if isinstance(cells, pd.Categorical):
        return cells.codes, cells.categories
    cells = np.asarray(cells) if isinstance(cells, pd.arrays.NumpyExtensionArray) else cells
    if (
        isinstance(cells, np.ndarray)
        and cells.dtype.kind == "i"
        and len(cells)
        and (dense := _dense_codes(cells))
    ):
        return dense
    try:
        codes, values = pd.factorize(cells)
    except TypeError as error:
        raise ValueError(
            f"column {column.name!r} holds a cell that is no single value ({error})"
        ) from None
    with suppress(
        TypeError
    ):  # text mixed with numbers has no order, so keeps that of first appearance
        order = values.argsort()
        codes, values = recode(codes, order.argsort()), values[order]
    return codes, pd.Index(
        values.tolist() if values.dtype == object else values, tupleize_cols=False
    )


def _dense_codes(numbers: np.ndarray) -> tuple[np.ndarray, pd.Index] | None:
    """Integers that are codes already, running from one to another without a gap, need no hashing."""
    numbers = np.ascontiguousarray(numbers, np.int64)
    low, high = int(numbers.min()), int(numbers.max())
    if high - low >= len(numbers):
        return None
    codes = numbers - low if low else numbers
    return (
        (codes, pd.RangeIndex(low, high + 1))
        if high - low < 2 or np.bincount(codes).all()
        else None
    )


def is_categorical(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def are_numbers(column: pd.Series, values: pd.Index) -> bool:
    """A categorical dtype declares its numbers to be mere names, unless it also puts them in their natural order."""
    nominal = is_categorical(column) and not (
        column.dtype.ordered and values.is_monotonic_increasing
    )
    return not nominal and holds_numbers(values)


def identifiers(columns: Mapping[Any, tuple[np.ndarray, pd.Index]]) -> list[Any]:
    """The coded columns that label the rows and do not describe them. None, if that would leave no attribute."""
    found = [
        name
        for j, (name, column) in enumerate(columns.items())
        if is_identifier(name, *column, first=j == 0)
    ]
    return found if len(found) < len(columns) else []


def is_identifier(name: Any, codes: np.ndarray, values: pd.Index, first: bool = False) -> bool:
    """Whether nearly every row has its own text, or its own whole number in a count.

    In a few rows that happens by chance, so there the column must also come first, or have a label's name.
    """
    rows, named = len(codes), bool(LABEL_NAMES.fullmatch(str(name)))
    if rows < (3 if named else 5 if first else 10) or len(values) <= 0.9 * rows:
        return False
    if (
        isinstance(values, pd.IntervalIndex)
        or np.count_nonzero(np.bincount(codes + 1)[1:]) <= 0.9 * rows
    ):
        return False
    if not holds_numbers(values):
        return True
    numbers = values.to_numpy(float)[codes[codes >= 0]]
    if has_fraction(values) or np.isinf(numbers).any():
        return False
    # Many distinct numbers in so narrow a range are row numbers also after shuffling; incomes spread far wider.
    return (
        named
        or np.mean(np.diff(numbers) == 1) >= 0.8
        or (rows >= 30 and np.ptp(numbers) < 2 * rows)
    )


def meet(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The blocks of two partitions together, numbered in order of first appearance. -1 is a block like any other."""
    return pd.factorize(first.astype(np.int64) * (second.max(initial=0) + 2) + second)[0].astype(
        np.int32
    )


def distinct_rows(codes: np.ndarray) -> np.ndarray:
    """A number for each row, which equal rows share, in order of first appearance."""
    return reduce(meet, codes.T, np.zeros(len(codes), np.int32))


def recode(codes: np.ndarray, mapping: np.ndarray) -> np.ndarray:
    """Replace each code by its entry in the mapping; missing stays missing."""
    return np.concatenate([mapping, [-1]], dtype=np.int32).take(codes)


def holds_numbers(values: pd.Index) -> bool:
    return len(values) > 0 and values.inferred_type in (
        "integer",
        "floating",
        "mixed-integer-float",
        "decimal",
    )


def has_fraction(values: pd.Index) -> bool:
    if values.dtype.kind in "iu":
        return False
    numbers = values.to_numpy(dtype=float)
    return bool((numbers != np.floor(numbers)).any())


def looks_numeric(values: pd.Index) -> bool:
    return holds_numbers(values) and (len(values) > MOST_CODED_LEVELS or has_fraction(values))


def looks_continuous(values: pd.Index, rows: int) -> bool:
    """Whether a decision with these distinct values is a measurement rather than a set of classes."""
    if not holds_numbers(values):
        return False
    mostly_distinct = len(values) > rows / 2
    if has_fraction(values):
        return mostly_distinct or len(values) > MOST_CODED_LEVELS
    return mostly_distinct and len(values) > 3 * MOST_CODED_LEVELS


def as_numbers(name: Any, values: pd.Index) -> pd.Index:
    """The values as numbers, in the same order."""
    if values.dtype.kind in "iuf":
        return values
    numbers = pd.to_numeric(values.astype(object), errors="coerce")
    if numbers.isna().any():
        culprit = values[numbers.isna()][0]
        raise ValueError(
            f"column {name!r} is taken as numeric but holds {culprit!r}; correct it or mark it missing"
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
