"""What a file's cells mean: missing, number or category.

The work is done on each column's distinct `values`, with the masks `known` and `figures` that the
module `missing` explains.

A column's `kind` is "numeric" or "nominal" if the file or the user declares it, and else empty.
A `mark` is a decimal mark, "." or ",".
"""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._checks import warn
from .._coding import Coded, has_fraction, recode
from .._guesses import MOST_CODED_LEVELS, looks_continuous, looks_numeric
from .body import Body, Column
from .grid import Format
from .missing import figures_of, known_values, missing_numbers
from .numbers import are_codes, as_text, is_number, marks_that_fit, texts_among, to_numbers
from .plain import read_plain_columns, sampled_fractions
from .spellings import merges

PADDED = re.compile(r"0\d+")
FRACTION_BESIDE_TEXT = re.compile(r"^[-+]?\d*[.,]\d+\s|\s[-+]?\d*[.,]\d+$")  # as in "1.5 kg"
SAMPLED_VALUES = 20
LARGEST_EXACT_INTEGER = 2**53  # in a float
MOST_EXACT_DIGITS = 15


class Meanings(NamedTuple):
    """What a file's cells mean."""

    columns: dict[str, Coded]
    spellings: dict[str, dict[str, str]]  # by column, the value that each other spelling became
    decimal: str | None  # the decimal mark, if the file shows just one


def interpret(body: Body, lenient: Collection[str] = (), kept: Collection[str] = ()) -> Meanings:
    """Each column's values, which are numbers or texts.

    Only the `lenient` columns may mix measurements with words. The `kept` keep all spellings.
    """
    attributes = [column for column in body.columns if column.heading.role != "decision"]
    coded = read_plain_columns(body.with_columns(attributes))
    plain_marks = {body.format.usual_mark} if coded and sampled_fractions(body) else set()
    others = body.with_columns([column for column in body.columns if column.name not in coded])
    mark_of = _decimal_marks(others, lenient, plain_marks)

    spellings = {}
    for column in others.columns:
        name = column.name
        if name in mark_of:
            known = figures_of(column, body.format)
            coded[name] = _as_numbers(column, known, mark_of[name], body.format)
            if not _are_fractional_classes(column, coded[name]):
                continue
        else:
            known = known_values(column, body.format)
            _refuse_undeclared(column, known, body)
        merged = {} if name in kept else _merged_spellings(column, known)
        coded[name] = _as_categories(column, known, merged)
        if merged:
            spellings[name] = merged
    in_order = {column.name: coded[column.name] for column in body.columns}
    return Meanings(in_order, spellings, _mark_shown(others, mark_of, plain_marks))


def is_of_numbers(column: Coded) -> bool:
    return column.values.dtype.kind in "if"


def could_be_numbers(column: Column, form: Format) -> bool:
    """Whether the column would be read, were it declared numeric."""
    figures = figures_of(column.with_heading(kind="numeric"), form)
    return bool(marks_that_fit(texts_among(column.values[figures])))


# Categories


def _merged_spellings(column: Column, known: np.ndarray) -> dict[str, str]:
    """The value that each other spelling becomes. Values that the file declares all stay."""
    heading = column.heading
    texts = [as_text(cell) for cell in column.values[known]]
    rows = dict(zip(texts, np.bincount(column.codes)[known].tolist(), strict=True))
    return merges(column.name, rows, heading.learnt if heading.learnt else heading.allowed)


def _as_categories(column: Column, known: np.ndarray, merged: dict[str, str]) -> Coded:
    """The column as text, in which the values that are not `known` are missing."""
    texts = [merged.get(text, text) for text in map(as_text, column.values[known])]
    codes, categories = _code_rows(column, known, np.array(texts, object))
    return Coded(codes, pd.Index(categories))


def _are_fractional_classes(column: Column, coded: Coded) -> bool:
    """Whether these are classes like 1.1 and 1.10, which are two, and so must stay as written."""
    if column.heading.role != "decision" or not has_fraction(coded.values):
        return False
    return not looks_continuous(coded.values, len(coded.codes))


def _code_rows(
    column: Column, known: np.ndarray, meanings: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Code the rows by what their values mean. `meanings` has an entry for each known value.

    Returns each row's code, which is -1 for missing and NaN, and the sorted distinct meanings.
    """
    codes_of_known, distinct = pd.factorize(meanings, sort=True)
    code_of_value = np.full(len(known), -1)
    code_of_value[known] = codes_of_known
    return recode(column.codes, code_of_value), distinct


def _refuse_undeclared(column: Column, known: np.ndarray, body: Body) -> None:
    if not column.heading.allowed:
        return
    undeclared = known & ~pd.Index(column.values).isin(column.heading.allowed)
    if undeclared.any():
        line, text = body.first_cell(column, among=undeclared)
        raise ValueError(
            f"line {line}: {text!r} is not a declared value of {column.name!r}; "
            "correct it, or list it in missing"
        )


# Numbers


def _as_numbers(column: Column, figures: np.ndarray, mark: str, form: Format) -> Coded:
    """The column as numbers, which are integers if all are whole. Other cells are missing."""
    numbers = to_numbers(column.values[figures], mark) + 0.0  # which turns -0.0 into 0.0
    numbers[np.isin(numbers, missing_numbers(form))] = np.nan
    codes, values = _code_rows(column, figures, numbers)
    if (np.abs(values) < LARGEST_EXACT_INTEGER).all() and (values == np.floor(values)).all():
        values = values.astype(np.int64)
    return Coded(codes, pd.Index(values))


def _decimal_marks(body: Body, lenient: Collection[str], plain_marks: set[str]) -> dict[str, str]:
    """The decimal mark of each column of numbers. Numbers mixed with text are refused.

    `plain_marks` has the mark of the file's other columns, if they show one.
    """
    figures = {}
    marks: dict[str, list[str]] = {}
    for column in body.columns:
        name = column.name
        if column.heading.kind == "nominal":
            marks[name] = []
            continue
        figures[name] = figures_of(column, body.format)
        marks[name] = _possible_marks(column, figures[name], name in lenient)
    lists = _columns_of_lists(body, marks)
    certain_marks = plain_marks | {
        possible[0] for name, possible in marks.items() if len(possible) == 1 and name not in lists
    }

    mark_of = {}
    for column in body.columns:
        name = column.name
        if marks[name] and name not in lists:
            mark_of[name] = _choose_mark(column, body, marks[name], certain_marks)
        elif column.heading.kind == "numeric":
            _refuse_numeric_column(column, figures[name], body)
        elif not column.heading.kind and name not in lenient and name not in lists:
            _refuse_stray_text(column, figures[name], body)
    return mark_of


def _mark_shown(body: Body, mark_of: dict[str, str], plain_marks: set[str]) -> str | None:
    """The one decimal mark of the columns that have a point or a comma in some number."""
    marks = set(plain_marks)
    for column in body.columns:
        if column.name in mark_of and re.search(r"[.,]\d", " ".join(texts_among(column.values))):
            marks.add(mark_of[column.name])
    return marks.pop() if len(marks) == 1 else None


def _possible_marks(column: Column, figures: np.ndarray, lenient: bool) -> list[str]:
    """The decimal marks under which the column is one of numbers; none if it holds categories."""
    texts = texts_among(column.values[figures])
    if column.heading.kind == "numeric":
        return marks_that_fit(texts)
    if not figures.any():
        return []
    if are_codes(texts):
        if lenient or not _are_padded_measurements(texts):
            return []
        padded = next(filter(PADDED.fullmatch, texts))
        warn(
            f"read column {column.name!r} as numbers, though it has leading zeros, as in "
            f"{padded!r}; name it in keep if they are codes"
        )
    return marks_that_fit(texts)


def _are_padded_measurements(texts: list[str]) -> bool:
    """Whether they are too many for category codes, and all of one width, as 0040 and 2520 are.

    At one width, no two texts give the same number.
    """
    if len(texts) <= MOST_CODED_LEVELS or len(set(map(len, texts))) > 1:
        return False
    return len(texts[0]) <= MOST_EXACT_DIGITS and re.fullmatch("[0-9]+", "".join(texts)) is not None


def _columns_of_lists(body: Body, marks: dict[str, list[str]]) -> set[str]:
    """The columns in which "1,2" is a list, such as the boxes ticked in a survey, and no fraction.

    They have only a few texts, in a file that has another way to write fractions.
    """
    if body.format.decimal != "." and not _stores_fractions(body):
        return set()
    lists = set()
    for column in body.columns:
        if marks[column.name] != [","] or column.heading.kind:
            continue
        all_text = all(isinstance(cell, str) for cell in column.values)
        if all_text and len(column.values) <= MOST_CODED_LEVELS:
            lists.add(column.name)
    return lists


def _stores_fractions(body: Body) -> bool:
    """Whether the file holds a fraction as a number and not as text, as a workbook can."""
    for column in body.columns:
        for cell in column.values[:SAMPLED_VALUES]:
            if isinstance(cell, float) and not cell.is_integer():
                return True
    return False


def _choose_mark(column: Column, body: Body, possible: list[str], certain_marks: set[str]) -> str:
    """The only possible decimal mark, or else the one stated for the file, or else a guess."""
    if len(possible) == 1:
        return possible[0]
    if body.format.decimal:
        return body.format.decimal
    return _guess_mark(column, body, certain_marks)


def _guess_mark(column: Column, body: Body, certain_marks: set[str]) -> str:
    """The decimal mark of numbers that read both ways, such as 1,234 and 1.234.

    `certain_marks` are those of the file's columns that read only one way. They decide if they
    agree, and otherwise the separator does. If nothing decides, the file is refused.
    """
    separator = body.format.separator
    values = column.values
    if certain_marks == {","} and separator != ";":
        # A point in every number: either all are thousands, or the commas elsewhere make lists.
        written = np.array([isinstance(cell, str) and is_number(cell) for cell in values])
        if written.any() and all("." in text for text in values[written]):
            raise _ambiguous(column, written, body)
    if len(certain_marks) == 1:
        [mark] = certain_marks
        return mark
    with_comma = _numbers_with(",", values)
    if separator == ",":
        return "."
    if with_comma.any():
        if separator == ";":  # spreadsheets separate by semicolons where the comma is decimal
            return ","
        raise _ambiguous(column, with_comma, body)
    with_point = _numbers_with(".", values)
    if with_point.any() and (separator == ";" or _points_look_like_thousands(values, with_point)):
        raise _ambiguous(column, with_point, body)
    return "."


def _numbers_with(sign: str, cells: np.ndarray) -> np.ndarray:
    """Which cells are numbers that are written with this sign."""
    return np.array([isinstance(cell, str) and sign in cell and is_number(cell) for cell in cells])


def _points_look_like_thousands(cells: np.ndarray, with_point: np.ndarray) -> bool:
    """Whoever writes 1.250 for a fraction also writes 980.000, and not 980."""
    ends_in_zero = any(text.endswith("0") for text in cells[with_point])
    return ends_in_zero and any(map(is_number, texts_among(cells[~with_point])))


def _ambiguous(column: Column, doubtful: np.ndarray, body: Body) -> ValueError:
    line, text = body.first_cell(column, among=doubtful)
    return ValueError(
        f"line {line}: {text!r} in column {column.name!r} is ambiguous; set decimal to ',' or '.'"
    )


# Numbers mixed with text


def _refuse_numeric_column(column: Column, figures: np.ndarray, body: Body) -> None:
    """Say why a column that is declared numeric cannot be read so."""
    _refuse_measurements_within_text(column.name, column.values[figures])
    _, numbers = _numbers_under_best_mark(column, figures)
    stray = figures & ~numbers
    if not stray.any():
        raise ValueError(f"column {column.name!r} mixes units")
    raise _not_a_number(column, stray, body, remedy="list it in missing")


def _refuse_stray_text(column: Column, figures: np.ndarray, body: Body) -> None:
    """Refuse a column of measurements in which some cells are text.

    Otherwise one typing slip would silently turn it into hundreds of categories.
    """
    cells = column.values[figures]
    _refuse_measurements_within_text(column.name, cells)
    if not any(map(is_number, cells[:SAMPLED_VALUES])) or are_codes(texts_among(cells)):
        return
    mark, numbers = _numbers_under_best_mark(column, figures)
    share_of_numbers = numbers[column.codes].sum() / figures[column.codes].sum()
    if not 0.3 < share_of_numbers < 1:
        return
    if looks_numeric(pd.Index(to_numbers(column.values[numbers], mark))):
        remedy = "list it in missing, or name the column in keep to get categories"
        raise _not_a_number(column, figures & ~numbers, body, remedy)


def _refuse_measurements_within_text(name: str, cells: np.ndarray) -> None:
    """Refuse five or more distinct cells that are all like "1.5 kg", or like "1.5 2.5"."""
    if len(cells) >= 5 and all(FRACTION_BESIDE_TEXT.search(as_text(cell)) for cell in cells):
        raise ValueError(
            f"column {name!r} has measurements within text, such as {cells[0]!r}; remove the "
            "text, set sep to 'space' if tabs and spaces are mixed, or name the column in keep to "
            "get categories"
        )


def _numbers_under_best_mark(column: Column, figures: np.ndarray) -> tuple[str, np.ndarray]:
    """The decimal mark under which more rows are numbers, and the figures that then are."""
    with_point = figures & [is_number(cell, ".") for cell in column.values]
    with_comma = figures & [is_number(cell, ",") for cell in column.values]
    if with_comma[column.codes].sum() > with_point[column.codes].sum():
        return ",", with_comma
    return ".", with_point


def _not_a_number(column: Column, stray: np.ndarray, body: Body, remedy: str) -> ValueError:
    line, text = body.first_cell(column, among=stray)
    return ValueError(
        f"line {line}: column {column.name!r} holds numbers, but {text!r} is not one; "
        f"correct it, or {remedy}"
    )
