"""A frame as the cells that a reader sees: rounded numbers, "mean ± deviation", and headings.

The web page and LaTeX both print these cells, so they always agree.
"""

from itertools import groupby
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

MOST_DECIMALS = 4
DEVIATION_DECIMALS = 2  # the most that a deviation can force on its column
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Side = Literal["left", "center", "right"]


class Cell(NamedTuple):
    """Plain text, and how to set it."""

    text: str
    side: Side = "left"
    bold: bool = False
    span: int = 1  # how many columns it covers


def heading_cells(frame: pd.DataFrame) -> list[list[Cell]]:
    """A row for each level of the columns' names. An upper name spans the columns under it."""
    rows = []
    for depth in range(1, frame.columns.nlevels):
        upper_names = [name[:depth] for name in frame.columns]
        row = []
        for name, repeats in groupby(upper_names):
            row.append(Cell(str(name[-1]), "center", span=len(list(repeats))))
        rows.append(row)
    lowest = zip(frame.columns.get_level_values(-1), frame.dtypes, strict=True)
    rows.append([Cell(str(name), _side(dtype)) for name, dtype in lowest])
    return rows


def body_cells(
    frame: pd.DataFrame, bold: pd.DataFrame, deviation: pd.DataFrame
) -> list[list[Cell]]:
    """A row of cells for each row. `bold` and `deviation` have those rows, and some columns."""
    columns = []
    for (name, values), decimals in zip(frame.items(), _decimals(frame), strict=True):
        texts = _column_texts(values, decimals, _column_or_nan(deviation, name))
        is_bold = _column_or_nan(bold, name) > 0
        side = _side(values.dtype)
        columns.append([Cell(text, side, mark) for text, mark in zip(texts, is_bold, strict=True)])
    return [list(row) for row in zip(*columns, strict=True)]


def number_text(value: float, digits: int) -> str:
    """So many significant digits, with 3×10⁻⁸ for 3e-08."""
    mantissa, _, exponent = f"{value:z.{digits}g}".partition("e")  # z prints -0.0 as 0
    if not exponent:
        return mantissa
    return f"{mantissa}×10{str(int(exponent)).translate(SUPERSCRIPTS)}"


def _side(dtype: Any) -> Side:
    """Integers and floats go to the right, so that their digits line up."""
    return "right" if dtype.kind in "iuf" else "left"


def _column_or_nan(frame: pd.DataFrame, name: Any) -> pd.Series:
    # Where names have several levels, `in frame` would also accept an upper name alone.
    if name in list(frame.columns):
        return frame[name].astype(float)
    return pd.Series(np.nan, frame.index)


def _decimals(frame: pd.DataFrame) -> list[int]:
    """How many decimals each column shows.

    The size of a column's numbers sets a limit. Columns with the same limit look alike: all show
    as many decimals as any of them needs. If any number in the table has a fraction, each column
    of floats shows at least one decimal.
    """
    sizes = [_finite_sizes(column) for _, column in frame.items()]
    limits = np.array([_decimals_allowed(column) for column in sizes])
    needed = np.array([_decimals_needed(column) for column in sizes])
    at_least = 1 if needed.any() else 0
    decimals = []
    for limit in limits:
        shared = max(needed[limits == limit].max(), at_least)
        decimals.append(int(min(limit, shared)))
    return decimals


def _finite_sizes(column: pd.Series) -> pd.Series:
    """The absolute values of a column of floats. Any other column counts as one zero."""
    if column.dtype.kind != "f":
        return pd.Series([0.0])
    sizes = column.astype(float).abs()
    return sizes[np.isfinite(sizes)]


def _decimals_allowed(sizes: pd.Series) -> int:
    """Larger numbers get fewer decimals, so that each shows about four digits."""
    if sizes.median() >= 100:
        return 1
    if sizes.max() >= 10:
        return 2
    if sizes.max() > 1:
        return 3
    return MOST_DECIMALS


def _decimals_needed(sizes: pd.Series) -> int:
    """The fewest decimals at which rounding changes none of the numbers, up to MOST_DECIMALS."""
    for decimals in range(MOST_DECIMALS):
        if np.allclose(sizes, sizes.round(decimals), rtol=1e-9, atol=0):
            return decimals
    return MOST_DECIMALS


def _column_texts(column: pd.Series, decimals: int, deviations: pd.Series) -> list[str]:
    """Each value as text, with "± deviation" where it has one, and a dash where it is missing."""
    [for_deviations] = _decimals(deviations.to_frame())
    decimals = max(decimals, min(for_deviations, DEVIATION_DECIMALS))
    is_float = column.dtype.kind == "f"
    # A tiny probability keeps its size. In a column of differences, a tiny value is just zero.
    keeps_tiny = is_float and not (column < 0).any()
    rounds_to_zero = 0.5 * 10**-decimals

    texts = []
    for value, deviation in zip(column.tolist(), deviations, strict=True):
        if pd.isna(value) is True:  # for a cell that holds a list, isna gives an array
            texts.append("–")
            continue
        if keeps_tiny and 0 < value < rounds_to_zero:
            text = number_text(value, digits=1)
        elif is_float:
            text = f"{value:z.{decimals}f}"  # z prints -0.0 as 0.0
        elif isinstance(value, bool | np.bool_):
            text = "yes" if value else "no"
        else:
            text = str(value)
        if not np.isnan(deviation):
            text += f" ± {deviation:.{decimals}f}"
        texts.append(text)
    return texts
