"""`read_table`: the steps from a file to a decision table, and the user's options.

On the way, the table is a `Body`: columns of cells as the file has them, each under a heading.
"""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from .._checks import one_of
from .._coding import has_fraction, holds_numbers
from .._guesses import looks_continuous, looks_numeric
from ..table import DecisionTable, Names, Source
from .body import Body, Column, find_names
from .decision import choose_decision
from .doubts import check_copies, check_footer
from .files import errors_naming, read_grid
from .header import has_names, split_header, with_numbered_names
from .layout import find_body
from .numbers import Cell, is_number, to_numbers
from .values import as_categories, interpret, known_values


def read_table(
    path: str | PathLike[str],
    *,
    decision: str | None = None,
    header: bool | None = None,
    sep: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    missing: Iterable[str | float] | str | None = None,
    numeric: Names | None = None,
    drop: Names | None = None,
    decimal: str | None = None,
    keep: Names | None = None,
) -> DecisionTable:
    """Read a decision table from a file. `table.describe()` says what was understood.

    Parameters
    ----------
    path : str or Path
        CSV or other delimited text, a workbook (xlsx, xls, ods), ARFF, KEEL, Orange, Rseslib, LERS,
        LIBSVM or MATLAB.
    decision : str, optional
        The decision column, in any letter case. By default the one that the file declares, or else
        the last.
    header : bool, optional
        Whether the first row names the columns. Without one they are a1, a2, …, and a decision in
        the last is class.
    sep : str, optional
        One character, "tab" or "space". By default it is found from the file.
    sheet : str or int, optional
        A worksheet's name or place; or a MATLAB file's arrays of features and labels, as "X,Y".
    encoding : str, optional
        A text encoding, such as "cp1250". By default it is found from the file.
    missing : list of str, optional
        What else means missing, besides an empty cell, `?`, `*`, and NA among numbers.
    numeric : list of str or "all", optional
        The measurements; all other columns are then categories. By default, the columns of numbers
        with a fraction or more than 10 distinct values. "all" is every column of numbers.
    drop : list of str, optional
        Columns to leave out.
    decimal : {".", ","}, optional
        The decimal mark. By default it is found from the file.
    keep : list of str, optional
        Columns that stay attributes as they are, even if they look like identifiers or mix numbers
        with words.
    """
    path = Path(path).expanduser()
    with errors_naming(path):
        one_of("value of header", header, [None, True, False])
        one_of("decimal mark", decimal, [None, ".", ","])
        body = find_body(read_grid(path, sep, sheet, encoding))
        header_expected = path.suffix.lower() != ".data"  # UCI's .data files have none
        body = split_header(body, header, header_expected)
        headerless = not has_names(body)
        if headerless:
            body = with_numbered_names(body, decision)
        body = _with_notation(body, decimal, missing)

        all_columns = body.columns  # an option may name a column that is left out below
        dropped = find_names(_as_texts(drop), all_columns)
        kept = find_names(_as_texts(keep), all_columns)
        body = body.with_columns([column for column in all_columns if column.name not in dropped])
        filled_lines = body.lines
        body, decision = choose_decision(body, decision, headerless)

        all_numbers = _means_all(numeric, all_columns)
        measured = None
        if numeric is not None and not all_numbers:
            measured = find_names(_as_texts(numeric), all_columns)
        values = _read_values(body, decision, measured, kept)
        if not body.format.headings:
            check_footer(body, values, decision, filled_lines)
        check_copies(values, decision, kept)
        table = DecisionTable.from_frame(
            pd.DataFrame(values), decision=decision, numeric=measured, keep=kept
        )
    if measured is None:
        table = replace(table, numeric=_guess_measurements(table, body))
    if all_numbers:
        table = table.with_numbers()
    description = ", ".join([path.name, body.format.description, *body.notes])
    orders = {
        column.name: column.heading.order
        for column in body.columns
        if column.heading.order and column.name not in table.left_out
    }
    return replace(table, source=Source(description, body.lines), orders=orders)


def _as_texts(option: object) -> list[str]:
    """An option that is None, one item or several, as a list of texts."""
    if option is None:
        return []
    if isinstance(option, Iterable) and not isinstance(option, str):
        return [str(item).strip() for item in option]
    return [str(option).strip()]


def _means_all(numeric: Names | None, columns: list[Column]) -> bool:
    """Whether the option is the word "all", and no column has that name."""
    return _as_texts(numeric) == ["all"] and not any(column.name == "all" for column in columns)


def _with_notation(body: Body, decimal: str | None, missing: object) -> Body:
    """The body with the user's decimal mark and missing cells in its format."""
    form = body.format._replace(missing=body.format.missing | _missing_cells(missing))
    if decimal:
        form = form._replace(decimal=decimal)
    return body._replace(format=form)


def _missing_cells(missing: object) -> set[Cell]:
    """The cells that the option names. A number is also added as a float, so -9 matches -9.0."""
    cells: set[Cell] = set()
    for text in _as_texts(missing):
        cells.add(text)
        if is_number(text):
            mark = "." if is_number(text, ".") else ","
            cells.add(to_numbers(np.array([text], object), mark).item())
    return cells


def _read_values(
    body: Body, decision: str, measured: list[str] | None, kept: list[str]
) -> dict[str, pd.Categorical]:
    """What each column's cells mean. `measured` is None unless the user names the measurements."""
    columns = {column.name: column for column in body.columns}
    if measured is None:
        may_mix_numbers_and_words = {decision, *kept}
    else:
        may_mix_numbers_and_words = set(columns)  # a column that is declared numeric still may not
        for name in columns.keys() & measured:
            columns[name] = columns[name].with_heading(kind="numeric")
    body = body.with_columns(list(columns.values()))
    values = interpret(body, lenient=may_mix_numbers_and_words)
    if _are_fractional_classes(values[decision]):
        column = columns[decision]
        known = known_values(column, body.format) & (column.values != "NA")
        values[decision] = as_categories(column, known, body)
    return values


def _are_fractional_classes(decision: pd.Categorical) -> bool:
    """Whether the classes are like 1.1 and 1.10, which are two, and so must stay as written."""
    classes = decision.categories
    if not holds_numbers(classes) or not has_fraction(classes):
        return False
    return not looks_continuous(classes, len(decision))


def _guess_measurements(table: DecisionTable, body: Body) -> tuple[str, ...]:
    """The attributes that the file declares numeric, or whose values look like measurements."""
    declared = {column.name for column in body.columns if column.heading.kind == "numeric"}
    return tuple(
        name
        for name, values in zip(table.attributes, table.categories, strict=True)
        if name in declared or looks_numeric(values)
    )
