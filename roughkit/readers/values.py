"""What a file's cells mean: missing, number or category."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

from .._checks import warn
from .._coding import recode
from .._guesses import MOST_CODED_LEVELS, looks_numeric
from .grid import Format
from .layout import Body, Column, place
from .numbers import (
    NO_MEASUREMENT,
    NO_NUMBER,
    are_codes,
    as_text,
    is_number,
    marks_that_fit,
    texts_among,
    to_numbers,
)

WORDS = NO_NUMBER | NO_MEASUREMENT


def interpret(body: Body, lenient: Collection[str] = ()) -> dict[str, pd.Categorical]:
    """Each column's values: numbers as an ordered categorical, and text as one without order.

    Only the `lenient` columns may mix measurements with words.
    """
    figures = {column.name: _figures(column, body.format) for column in body.columns}
    fits = {column.name: _marks(column, figures[column.name]) for column in body.columns}
    lists = _lists(body, fits)
    shown = {marks[0] for name, marks in fits.items() if len(marks) == 1 and name not in lists}
    result = {}
    for column in body.columns:
        name, kind = column.name, "nominal" if column.name in lists else column.heading.kind
        if fits[name] and name not in lists:
            mark = (
                fits[name][0]
                if len(fits[name]) == 1
                else body.format.decimal or _guess_mark(column, body, shown)
            )
            result[name] = _numbers(column, figures[name], mark, body.format)
            continue
        if kind == "numeric" or (not kind and name not in lenient):
            _refuse_stray_text(column, figures[name], body)
        result[name] = categories(column, known(column, body.format), body)
    return result


def known(column: Column, form: Format) -> np.ndarray:
    """Which of the column's values are not missing. A star is this field's mark for missing, unless it is a grade
    beside **, a tick in an otherwise empty column, or a declared value."""
    mask = np.array([cell not in form.missing for cell in column.values], bool)
    stars = column.values == "*"
    if (
        stars.any()
        and mask.sum() > 1
        and not {"**", "***"} & {*column.values}
        and "*" not in column.heading.allowed
    ):
        mask &= ~stars
    return mask


def categories(column: Column, present: np.ndarray, body: Body) -> pd.Categorical:
    allowed, texts = column.heading.allowed, [as_text(cell) for cell in column.values[present]]
    if allowed and (odd := present & ~pd.Index(column.values).isin(allowed)).any():
        line, text = place(column, odd, body)
        raise ValueError(
            f"line {line}: {text!r} is not a declared value of {column.name!r}; correct it, or list it in missing"
        )
    texts = (
        texts if allowed else _one_spelling(column.name, texts, np.bincount(column.codes)[present])
    )
    mapping = np.full(len(present), -1)
    mapping[present], values = pd.factorize(np.array(texts, object), sort=True)
    return pd.Categorical.from_codes(recode(column.codes, mapping), values)


def _one_spelling(name: str, texts: list[str], counts: np.ndarray) -> list[str]:
    """Yes, yes and YES. are one word, in its commonest spelling. In codes such as Aa and AA, case has a meaning."""
    keys = [unicodedata.normalize("NFKC", text).casefold().rstrip(".") for text in texts]
    usual = {keys[k]: texts[k] for k in np.argsort(-counts, kind="stable")[::-1]}
    odd = [text for text, key in zip(texts, keys, strict=True) if usual[key] != text]
    if odd and (
        all(len(set(key)) < 3 for key in keys) or any(re.search("[a-z][A-Z]", text) for text in odd)
    ):
        warn(
            f"in column {name!r}, values such as {odd[0]!r} differ from others only in letter case, and stay apart"
        )
        return texts
    return [usual[key] for key in keys]


def _numbers(column: Column, figures: np.ndarray, mark: str, form: Format) -> pd.Categorical:
    numbers = to_numbers(column.values[figures], mark)
    numbers[np.isin(numbers, [cell for cell in form.missing if isinstance(cell, float)])] = np.nan
    mapping = np.full(len(figures), -1)
    mapping[figures], values = pd.factorize(numbers, sort=True)
    if (np.abs(values) < 2**53).all() and (values == np.floor(values)).all():
        values = values.astype(np.int64)
    return pd.Categorical.from_codes(recode(column.codes, mapping), values, ordered=True)


def _figures(column: Column, form: Format) -> np.ndarray:
    """The values that must be numbers if the column is one of numbers."""
    cells, figures = column.values, known(column, form)
    strict = figures & [not (isinstance(cell, str) and cell.lower() in WORDS) for cell in cells]
    measured = strict.sum() > MOST_CODED_LEVELS or any(
        {".", ","} & set(as_text(cell)) for cell in cells[strict]
    )
    if measured or column.heading.kind == "numeric":
        return strict
    return figures & [as_text(cell).lower() not in NO_NUMBER for cell in cells]


def _marks(column: Column, figures: np.ndarray) -> list[str]:
    """The decimal marks under which these values are numbers; none if they are categories."""
    texts, kind = texts_among(column.values[figures]), column.heading.kind
    if kind == "nominal" or (not kind and (not figures.any() or are_codes(texts))):
        return []
    return marks_that_fit(texts)


def _lists(body: Body, fits: dict[str, list[str]]) -> list[str]:
    """The columns of a few texts like "1,2", in a file that has another way to write fractions."""
    stored = (
        cell for column in body.columns for cell in column.values[:20] if isinstance(cell, float)
    )
    if body.format.decimal != "." and not any(cell % 1 for cell in stored):
        return []
    commas = [
        column for column in body.columns if fits[column.name] == [","] and not column.heading.kind
    ]
    return [
        c.name for c in commas if len(texts_among(c.values)) == len(c.values) <= MOST_CODED_LEVELS
    ]


def _guess_mark(column: Column, body: Body, shown: set[str]) -> str:
    """For numbers such as 1,234 and 1.234 that read both ways. `shown` has the marks of the columns that do not."""
    separator = body.format.separator
    texts = [cell if isinstance(cell, str) and is_number(cell) else "" for cell in column.values]
    doubtful = np.array(["," in text for text in texts])
    if (
        shown == {","}
        and separator != ";"
        and any(texts)
        and all("." in text for text in texts if text)
    ):
        doubtful = (
            np.array(texts) != ""
        )  # thousands in every row, or else the other column's commas make lists
    elif len(shown) == 1:
        return min(shown)
    elif not doubtful.any() or separator == ",":
        return "."
    elif separator == ";":
        return ","
    line, text = place(column, doubtful, body)
    raise ValueError(
        f"line {line}: {text!r} in column {column.name!r} is ambiguous; set decimal to ',' or '.'"
    )


def _refuse_stray_text(column: Column, figures: np.ndarray, body: Body) -> None:
    """One typing slip, or a unit in each cell, would silently turn a measurement into hundreds of categories."""
    name, cells, required = column.name, column.values[figures], column.heading.kind == "numeric"
    remedy = (
        "list it in missing"
        if required
        else "list it in missing, or name the column in keep to get categories"
    )
    if len(cells) > 4 and all(
        re.search(r"^[-+]?\d*[.,]\d+\s|\s[-+]?\d*[.,]\d+$", as_text(cell)) for cell in cells
    ):
        raise ValueError(
            f"column {name!r} has measurements within text, such as {cells[0]!r}; remove the text, set sep to 'space' "
            "if tabs and spaces are mixed, or name the column in keep to get categories"
        )
    if not required and (not any(map(is_number, cells[:20])) or are_codes(texts_among(cells))):
        return
    counts = np.bincount(column.codes, minlength=len(figures))
    fitting = {
        mark: figures & np.array([is_number(cell, mark) for cell in column.values]) for mark in ".,"
    }
    mark, numbers = max(fitting.items(), key=lambda item: counts[item[1]].sum())
    share = counts[numbers].sum() / counts[figures].sum()
    if required and share == 1:
        raise ValueError(f"column {name!r} mixes units")
    if required or (
        0.3 < share < 1 and looks_numeric(pd.Index(to_numbers(column.values[numbers], mark)))
    ):
        line, text = place(column, figures & ~numbers, body)
        raise ValueError(
            f"line {line}: column {name!r} holds numbers, but {text!r} is none; correct it, or {remedy}"
        )
