"""A short way for the columns that hold only plain numbers, such as -12.5, and gaps.

`values` reads a column cell by cell, which a table of 20,000 genes cannot afford. Here all such
columns are read as one matrix. Whatever is in doubt is left to `values`, so both ways agree.
"""

from itertools import compress

import numpy as np

from .._coding import Coded, encode_numbers
from .body import Body, Column
from .missing import MISSING_AMONG_NUMBERS, is_among, missing_numbers
from .numbers import OTHER_MARK, is_number, marks_that_fit, texts_among

CELLS_PER_BLOCK = 2_000_000  # which bounds the memory
SAMPLED_CELLS = 1000


def read_plain_columns(body: Body) -> dict[str, Coded]:
    """The columns of plain numbers; or none, if it takes more to tell the decimal mark."""
    if not _usual_mark_holds(body):
        return {}
    candidates = [column for column in body.columns if column.heading.kind != "nominal"]
    readable = _is_number_or_gap(body, candidates)
    width = max(1, CELLS_PER_BLOCK // len(body.lines))
    plain: dict[str, Coded] = {}
    for start in range(0, len(candidates), width):
        plain |= _read_block(body, candidates[start : start + width], readable)
    others = [column for column in candidates if column.name not in plain]
    if any(_shows_other_mark(column, body.format.usual_mark) for column in others):
        return {}
    return plain


def sampled_fractions(body: Body) -> list[str]:
    """Some of the file's numbers that are written with its usual decimal mark."""
    mark = body.format.usual_mark
    cells = body.store.values[:: 1 + len(body.store.values) // SAMPLED_CELLS]
    return [text for text in texts_among(cells) if mark in text and is_number(text, mark)]


def _usual_mark_holds(body: Body) -> bool:
    """Whether the user, the separator or a number such as 0.125 speaks for the usual mark."""
    form = body.format
    if form.decimal:
        return form.decimal == form.usual_mark
    if form.separator in (",", ";"):
        return True
    fractions = sampled_fractions(body)
    return not fractions or marks_that_fit(fractions) == [form.usual_mark]


def _is_number_or_gap(body: Body, columns: list[Column]) -> np.ndarray:
    """Which of the store's cells are plain numbers, or missing in any column of numbers.

    Only the cells of these columns are looked at, since another may hold a million names.
    """
    readable = ~np.isnan(body.store.numbers)
    is_other = np.zeros(len(readable), bool)
    for column in columns:
        is_other[column.cells] = True
    is_other &= ~readable
    others = body.store.values[is_other]
    listed = np.array([cell in body.format.missing for cell in others], bool)
    readable[is_other] = listed | is_among(others, MISSING_AMONG_NUMBERS)
    return readable


def _read_block(body: Body, columns: list[Column], readable: np.ndarray) -> dict[str, Coded]:
    cells = np.array([column.cells for column in columns])  # a row for each column
    numbers = body.store.numbers[cells] + 0.0  # which turns -0.0 into 0.0
    numbers[np.isin(numbers, missing_numbers(body.format))] = np.nan
    is_plain = readable[cells].all(axis=1) & ~np.isnan(numbers).all(axis=1)
    if not is_plain.any():
        return {}
    names = [column.name for column in compress(columns, is_plain)]
    coded = encode_numbers(numbers[is_plain].T, whole_as_integers=True)
    return dict(zip(names, coded, strict=True))


def _shows_other_mark(column: Column, mark: str) -> bool:
    """Whether some number in it may have the other decimal mark."""
    other = OTHER_MARK[mark]
    texts = texts_among(column.values)
    marked = [text for text in texts if other in text or text.count(mark) > 1]
    return any(is_number(text, other) for text in marked)
