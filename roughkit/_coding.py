"""Turn a column of values into integer codes, and tell numbers from categories."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

MOST_CODED_LEVELS = 10  # whole numbers with this few distinct values are taken for category codes


def encode(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """The column's codes, -1 for missing, and the values that they stand for, sorted where they can be."""
    cells = column.array
    if isinstance(cells, pd.Categorical):
        return cells.codes, cells.categories
    cells = np.asarray(cells) if isinstance(cells, pd.arrays.NumpyExtensionArray) else cells
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "i" and len(cells) and (dense := _dense_codes(cells)):
        return dense
    try:
        codes, values = pd.factorize(cells)
    except TypeError as error:
        raise ValueError(f"column {column.name!r} holds a cell that is no single value ({error})") from None
    with suppress(TypeError):  # text mixed with numbers has no order, so keeps that of first appearance
        order = values.argsort()
        codes, values = recode(codes, order.argsort()), values[order]
    return codes, pd.Index(values.tolist() if values.dtype == object else values, tupleize_cols=False)


def _dense_codes(numbers: np.ndarray) -> tuple[np.ndarray, pd.Index] | None:
    """Integers that are codes already, running from one to another without a gap, need no hashing."""
    numbers = np.ascontiguousarray(numbers, np.int64)
    low, high = int(numbers.min()), int(numbers.max())
    if high - low >= len(numbers):
        return None
    codes = numbers - low if low else numbers
    return (codes, pd.RangeIndex(low, high + 1)) if high - low < 2 or np.bincount(codes).all() else None


def is_categorical(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def recode(codes: np.ndarray, mapping: np.ndarray) -> np.ndarray:
    """Replace each code by its entry in the mapping; missing stays missing."""
    return np.concatenate([mapping, [-1]], dtype=np.int32).take(codes)


def holds_numbers(values: pd.Index) -> bool:
    return len(values) > 0 and values.inferred_type in ("integer", "floating", "mixed-integer-float", "decimal")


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
        raise ValueError(f"column {name!r} is taken as numeric but holds {culprit!r}; correct it or mark it missing")
    return numbers
