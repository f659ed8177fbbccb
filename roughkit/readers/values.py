"""What a file's cells mean: missing, number or category.

The work is done on each column's distinct `values`. Masks run over these, and not over the rows:

- `known` marks the values that are not missing;
- `figures` marks those that must be numbers if the column is one of numbers. It leaves out the
  words that stand for a missing number, such as NA.

A column's `kind` is "numeric" or "nominal" if the file or the user declares it, and else empty.
A `mark` is a decimal mark, "." or ",".
"""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

from .._checks import warn
from .._coding import recode
from .._guesses import MOST_CODED_LEVELS, looks_numeric
from .body import Body, Column
from .grid import Format
from .numbers import are_codes, as_text, is_number, marks_that_fit, texts_among, to_numbers

EXCEL_ERRORS = {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}
MISSING_AMONG_NUMBERS = {"na", "n/a", "nan", "null", "."} | EXCEL_ERRORS
# Beside a few whole numbers, such as 1 and 2, "none" and a dash are categories.
MISSING_AMONG_MEASUREMENTS = MISSING_AMONG_NUMBERS | {"none", "-", "--", "–", "—"}
FRACTION_BESIDE_TEXT = re.compile(r"^[-+]?\d*[.,]\d+\s|\s[-+]?\d*[.,]\d+$")  # as in "1.5 kg"
SAMPLED_VALUES = 20
LARGEST_EXACT_INTEGER = 2**53  # in a float


def interpret(body: Body, lenient: Collection[str] = ()) -> dict[str, pd.Categorical]:
    """Each column's values: numbers as an ordered categorical, and text as one without order.

    Only the `lenient` columns may mix measurements with words.
    """
    figures = {}
    marks = {}
    for column in body.columns:
        figures[column.name] = _figures(column, body.format)
        marks[column.name] = _possible_marks(column, figures[column.name])
    lists = _columns_of_lists(body, marks)
    certain_marks = {
        possible[0] for name, possible in marks.items() if len(possible) == 1 and name not in lists
    }

    result = {}
    for column in body.columns:
        name = column.name
        if marks[name] and name not in lists:
            mark = _choose_mark(column, body, marks[name], certain_marks)
            result[name] = _as_numbers(column, figures[name], mark, body.format)
            continue
        if column.heading.kind == "numeric":
            _refuse_numeric_column(column, figures[name], body)
        elif not column.heading.kind and name not in lenient and name not in lists:
            _refuse_stray_text(column, figures[name], body)
        result[name] = as_categories(column, known_values(column, body.format), body)
    return result


# Missing values


def known_values(column: Column, form: Format) -> np.ndarray:
    """Which of the column's values are not missing."""
    known = np.array([cell not in form.missing for cell in column.values], bool)
    stars = column.values == "*"
    if stars.any() and _star_is_missing(column, known):
        known &= ~stars
    return known


def _star_is_missing(column: Column, known: np.ndarray) -> bool:
    """In rough set research a star means missing, unless the column shows another meaning."""
    is_tick = known.sum() <= 1  # in a column that is otherwise empty
    is_grade = not {"**", "***"}.isdisjoint(column.values)
    is_declared = "*" in column.heading.allowed
    return not (is_tick or is_grade or is_declared)


def _figures(column: Column, form: Format) -> np.ndarray:
    """The known values, without the words that would mean a missing number in this column."""
    known = known_values(column, form)
    figures = known & ~_is_among(column.values, MISSING_AMONG_MEASUREMENTS)
    if column.heading.kind == "numeric" or _may_be_measurements(column.values[figures]):
        return figures
    return known & ~_is_among(column.values, MISSING_AMONG_NUMBERS)


def _is_among(cells: np.ndarray, words: set[str]) -> np.ndarray:
    """Which cells are one of these words, in any letter case."""
    return np.array([isinstance(cell, str) and cell.lower() in words for cell in cells], bool)


def _may_be_measurements(cells: np.ndarray) -> bool:
    """Whether these distinct cells are too many for category codes, or show a decimal mark."""
    if len(cells) > MOST_CODED_LEVELS:
        return True
    text = "".join(map(as_text, cells))
    return "." in text or "," in text


# Categories


def as_categories(column: Column, known: np.ndarray, body: Body) -> pd.Categorical:
    """The column as text, in which the values that are not `known` are missing."""
    texts = [as_text(cell) for cell in column.values[known]]
    if column.heading.allowed:
        _refuse_undeclared(column, known, body)
    else:
        counts = np.bincount(column.codes)[known]
        texts = _in_one_spelling(column.name, texts, counts)
    codes, categories = _code_rows(column, known, np.array(texts, object))
    return pd.Categorical.from_codes(codes, categories)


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
    undeclared = known & ~pd.Index(column.values).isin(column.heading.allowed)
    if undeclared.any():
        line, text = body.first_cell(column, among=undeclared)
        raise ValueError(
            f"line {line}: {text!r} is not a declared value of {column.name!r}; "
            "correct it, or list it in missing"
        )


def _in_one_spelling(name: str, texts: list[str], counts: np.ndarray) -> list[str]:
    """Each text in the commonest spelling of its word: "Yes", "yes" and "YES." are one word.

    `counts` says how many rows have each text. On a tie, the first spelling wins.
    """
    words = [unicodedata.normalize("NFKC", text).casefold().rstrip(".") for text in texts]
    commonest: dict[str, str] = {}
    for k in np.argsort(-counts, kind="stable"):
        commonest.setdefault(words[k], texts[k])
    rarer = [text for text, word in zip(texts, words, strict=True) if text != commonest[word]]
    if rarer and _case_has_meaning(words, rarer):
        warn(
            f"in column {name!r}, values such as {rarer[0]!r} differ from others only in "
            "letter case, and stay apart"
        )
        return texts
    return [commonest[word] for word in words]


def _case_has_meaning(words: list[str], rarer_spellings: list[str]) -> bool:
    """Whether these are codes: all of one or two letters, as Aa and AA; or some like aaBb."""
    if all(len(set(word)) <= 2 for word in words):
        return True
    return any(re.search("[a-z][A-Z]", text) for text in rarer_spellings)


# Numbers


def _as_numbers(column: Column, figures: np.ndarray, mark: str, form: Format) -> pd.Categorical:
    """The column as numbers, which are integers if all are whole. Other cells are missing."""
    numbers = to_numbers(column.values[figures], mark)
    missing_numbers = [cell for cell in form.missing if isinstance(cell, float)]  # such as -999
    numbers[np.isin(numbers, missing_numbers)] = np.nan
    codes, values = _code_rows(column, figures, numbers)
    if (np.abs(values) < LARGEST_EXACT_INTEGER).all() and (values == np.floor(values)).all():
        values = values.astype(np.int64)
    return pd.Categorical.from_codes(codes, values, ordered=True)


def _possible_marks(column: Column, figures: np.ndarray) -> list[str]:
    """The decimal marks under which the column is one of numbers; none if it holds categories."""
    kind = column.heading.kind
    if kind == "nominal":
        return []
    texts = texts_among(column.values[figures])
    if kind != "numeric" and (not figures.any() or are_codes(texts)):
        return []
    return marks_that_fit(texts)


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
    with_comma = np.array(
        [isinstance(cell, str) and "," in cell and is_number(cell) for cell in values]
    )
    if not with_comma.any() or separator == ",":
        return "."
    if separator == ";":  # spreadsheets separate by semicolons where the comma is decimal
        return ","
    raise _ambiguous(column, with_comma, body)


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
        f"line {line}: column {column.name!r} holds numbers, but {text!r} is none; "
        f"correct it, or {remedy}"
    )
