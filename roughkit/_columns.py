"""The columns of a DataFrame, coded, with what their dtypes declare."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import pandas as pd

from ._coding import (
    MOST_ROWS_TO_SORT,
    Coded,
    Name,
    are_numbers,
    encode,
    encode_numbers,
    holds_numbers,
    is_categorical,
    with_plain_dtype,
)

Order = str | tuple[Hashable, ...]  # "up", "down", "none", or the values from worst to best


class FrameColumns(NamedTuple):
    coded: dict[Name, Coded]  # in the frame's order
    numbers: set[Name]  # those whose values are meant as numbers
    grades: set[Name]  # those among `numbers` whose dtype is categorical
    orders: dict[Name, Order]  # of the other categorical ones, where they have an order


def code_columns(frame: pd.DataFrame) -> FrameColumns:
    """Code every column.

    In a short frame, which may be wide, those of plain numbers are coded together. That takes a
    copy of them, which a long frame is spared.
    """
    found = FrameColumns(coded={}, numbers=set(), grades=set(), orders={})
    if len(frame) > MOST_ROWS_TO_SORT:
        for name, column in frame.items():
            _add_column(found, name, column)
        return found

    names = frame.columns.tolist()
    places_by_dtype = defaultdict(list)
    other_places = []
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
            places_by_dtype[dtype].append(place)
        else:
            other_places.append(place)

    for places in places_by_dtype.values():
        numbers = frame.take(places, axis=1).to_numpy()
        for place, coded in zip(places, encode_numbers(numbers), strict=True):
            found.coded[names[place]] = coded
            if holds_numbers(coded.values):
                found.numbers.add(names[place])
    for name, column in frame.take(other_places, axis=1).items():
        _add_column(found, name, column)
    return found._replace(coded={name: found.coded[name] for name in names})


def _add_column(found: FrameColumns, name: Name, column: pd.Series) -> None:
    column = with_plain_dtype(column)  # so that Arrow's dictionaries count as categorical
    found.coded[name] = encode(column)
    if are_numbers(column, found.coded[name].values):
        found.numbers.add(name)
        if is_categorical(column):
            found.grades.add(name)
    order = declared_order(column)
    if order is not None:
        found.orders[name] = order


def declared_order(column: pd.Series) -> Order | None:
    """The values of an ordered categorical, or None. Rising numbers need no declared order."""
    if not is_categorical(column) or not column.dtype.ordered:
        return None
    values = column.dtype.categories
    if not len(values) or are_numbers(column, values):
        return None
    return tuple(values.tolist())


def is_frame(data: object) -> bool:
    """Whether it is a DataFrame of pandas, or a table of another library, such as polars."""
    if isinstance(data, pd.DataFrame):
        return True
    return isinstance(nw.from_native(data, pass_through=True), nw.DataFrame)


def take_columns(frame: Any, places: list[int]) -> Any:
    """Some columns of any library's table, as a table of the same library."""
    if isinstance(frame, pd.DataFrame):
        return frame.take(places, axis=1)
    return nw.from_native(frame, eager_only=True)[:, places].to_native()


def as_pandas(data: Any) -> Any:
    """Another library's table or column as one of pandas. Anything else stays as it is."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data
    wrapped = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.Series):
        return _pandas_column(wrapped)
    if isinstance(wrapped, nw.DataFrame):
        columns = {column.name: _pandas_column(column) for column in wrapped.iter_columns()}
        return pd.DataFrame(columns)
    return data


def _pandas_column(column: nw.Series) -> pd.Series:
    """By way of NumPy, since the `to_pandas` of polars needs pyarrow, which few have installed."""
    if column.implementation.is_pyarrow():
        cells = pd.arrays.ArrowExtensionArray(column.to_native())
    elif isinstance(column.dtype, nw.Enum):
        cells = pd.Categorical(column.to_list(), column.dtype.categories, ordered=True)
    elif column.dtype.is_integer() and column.null_count():
        cells = pd.array(column.to_list(), dtype="Int64")  # NumPy would make them floats
    elif column.dtype.is_nested():
        cells = column.to_list()  # for `encode` to refuse by name
    else:
        cells = column.to_numpy()
    return pd.Series(cells, name=column.name)
