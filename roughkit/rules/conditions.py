"""One test of one attribute: which rows meet it, and how it reads."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from operator import eq, gt, le, ne
from typing import Any

import numpy as np
import pandas as pd

from .. import _coding
from ..table import DecisionTable, require_table

Conditions = tuple[
    tuple[Any, ...], ...
]  # each (column, code) for equality, or (column, code, sign)
SIGNS = {"=": eq, "≠": ne, "≤": le, ">": gt}
MISSING, UNSEEN = -1, -2


def meeting(cells: np.ndarray, conditions: Conditions, rows: np.ndarray) -> np.ndarray:
    """Those of the rows that meet every condition. A missing cell meets only a tree's test for being missing."""
    for column, code, *sign in conditions:
        codes = cells[rows, column]
        rows = rows[SIGNS[sign[0]](codes, code) & (codes != MISSING) if sign else codes == code]
    return rows


def value_slots(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells with the values of all columns numbered in one sequence, so that one `bincount` counts them all; and
    each column's first slot, which stands for missing."""
    widths = cells.max(axis=0) + 2
    starts = widths.cumsum() - widths
    return np.ascontiguousarray(cells + starts + 1), starts


def cells_like(
    header: DecisionTable, rows: int, columns: Mapping[int, Any], numbers: Collection[Any]
) -> np.ndarray:
    """New rows in the training table's codes. `columns` has the new codes and values of those that a model tests."""
    cells = np.full((rows, len(header.attributes)), UNSEEN, np.int32)
    for j, (codes, values) in columns.items():
        cells[:, j] = _coding.recode(
            codes, _codes_like(header, j, values, header.attributes[j] in numbers)
        )
    return cells


def cells_of(table: DecisionTable, header: DecisionTable, tested: Collection[int]) -> np.ndarray:
    """The same for a table, in which the tested columns are found by name."""
    require_table(table)
    theirs = (
        (table.codes[:, k], table.categories[k])
        for k in table.columns(header.attributes[j] for j in tested)
    )
    return cells_like(header, len(table), dict(zip(tested, theirs, strict=True)), header.numeric)


def _codes_like(header: DecisionTable, column: int, values: pd.Index, nearest: bool) -> np.ndarray:
    """The code that a training column gives each of these values. With `nearest`, a new number takes the code of
    the nearest that the column has, the lower on a tie. Numbers fall into a binned column's intervals."""
    name, seen = header.attributes[column], header.categories[column]
    binned, was_binned = (
        any(isinstance(value, pd.Interval) for value in own[:1]) for own in (values, seen)
    )
    if name in header.cuts and not binned:
        return np.searchsorted(
            header.cuts[name], _coding.as_numbers(name, values).to_numpy(dtype=float)
        )
    codes = (
        np.arange(len(seen))
        if values is seen
        else seen.astype(object).get_indexer(values.astype(object))
    )
    if binned and (
        not was_binned or name in header.cuts and codes[: len(header.cuts[name]) + 1].min() < 0
    ):
        raise ValueError(
            f"{name!r} is binned by other cuts than in training; give its numbers instead"
        )
    if (
        seen.inferred_type != values.inferred_type
    ):  # 2 is text in a file that also has "more", and a number without
        spelt = {_spelling(value): code for code, value in enumerate(seen)}
        codes = np.where(
            codes < 0, [spelt.get(_spelling(value), -1) for value in values], codes
        ).astype(int)
    if nearest and len(seen) and (codes < 0).any():
        numbers, new = (
            seen.to_numpy(dtype=float),
            pd.to_numeric(values.astype(object), errors="coerce"),
        )
        closest = np.searchsorted(numbers[:-1] / 2 + numbers[1:] / 2, new.to_numpy(dtype=float))
        codes = np.where((codes < 0) & new.notna(), closest, codes)
    return np.where(codes < 0, UNSEEN, codes)


def _spelling(value: Any) -> str:
    return str(value).casefold().removesuffix(".0")


def condition_text(
    table: DecisionTable, column: int, code: int, sign: str = "=", *, name: Any = None
) -> str:
    """One test, such as `outlook = sunny` or `2.5 < width ≤ 4`."""
    name = table.attributes[column] if name is None else name
    if code < 0:
        return f"{name} is missing"
    value = table.categories[column][code]
    if sign == "≠" or not (
        isinstance(value, pd.Interval) and value.closed == "right" and isinstance(value.left, Real)
    ):
        return f"{name} {sign} {value}"
    cuts = [value.left, value.right, *table.cuts.get(table.attributes[column], ())]
    low, high = _cut_text(value.left, cuts), _cut_text(value.right, cuts)
    if sign != "=":
        return f"{name} {sign} {high}"
    if value.left == -np.inf:
        return f"{name} is known" if value.right == np.inf else f"{name} ≤ {high}"
    return f"{name} > {low}" if value.right == np.inf else f"{low} < {name} ≤ {high}"


def _cut_text(cut: Any, cuts: Sequence[Any]) -> str:
    """Ten digits; more if a large cut would lose its fraction, or if another cut would read the same."""
    for digits in range(10 if abs(cut) < 1e6 else 15, 18):
        text = f"{cut:.{digits}g}"
        if all(other == cut or f"{other:.{digits}g}" != text for other in cuts):
            break
    return text
