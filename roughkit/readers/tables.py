"""`read_table`: the steps from a file to a decision table, and the user's options.

On the way, the table is a `Body`: columns of cells as the file has them, each under a heading.
"""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from .._checks import listed, one_of
from ..table import DecisionTable, Names, Order, Source, table_of_columns
from .body import Body, Column, find_names
from .decision import choose_decision
from .doubts import check_copies, check_footer
from .files import advising, errors_naming, read_grid
from .grid import MISSING
from .header import has_names, numbered_names, split_header, with_names
from .layout import find_body
from .notation import Notation, as_texts, with_notation
from .numbers import are_codes, as_text
from .values import Meanings, interpret, is_of_numbers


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
        ISF, LIBSVM or MATLAB.
    decision : str, optional
        The decision column, in any letter case. By default the one that the file declares, or else
        the last.
    header : bool, optional
        Whether the first row names the columns. Without one they are a1, a2, …, and a decision in
        the last is class.
    sep : str, optional
        One character, "tab" or "space". By default it is found from the file.
    sheet : str or int, optional
        A worksheet's name, or its place from 0; or a MATLAB file's arrays of features and labels,
        as "X,Y".
    encoding : str, optional
        A text encoding, such as "cp1250". By default it is found from the file.
    missing : list of str, optional
        What else means missing, besides an empty cell, `?`, `*`, NaN, #N/A, and NA among numbers.
    numeric : list of str or "all", optional
        The measurements; all other columns are then categories. By default, the columns of numbers
        with a fraction or more than 10 distinct values. "all" is every column of numbers.
    drop : list of str, optional
        Columns to leave out.
    decimal : {".", ","}, optional
        The decimal mark. By default it is found from the file.
    keep : list of str, optional
        Columns that stay attributes as they are, even if they look like identifiers, mix numbers
        with words, or spell a word in several ways.
    """
    path = Path(path).expanduser()
    with errors_naming(path):
        one_of("value of header", header, [None, True, False])
        grid = read_grid(path, sep, sheet, encoding)
    with errors_naming(path), advising(grid.format.advice):
        header_expected = path.suffix.lower() != ".data"  # UCI's .data files have none
        body = split_header(find_body(grid), header, header_expected)
        del grid  # the body has its own copy of the codes
        headerless = not has_names(body)
        if headerless:
            body = with_names(body, numbered_names(len(body.columns), decision))
        missing = as_texts(missing)
        body = with_notation(body, decimal, missing)

        all_columns = body.columns  # an option may name a column that is left out below
        dropped = set(find_names(as_texts(drop), all_columns))
        kept = find_names(as_texts(keep), all_columns)
        body = body.with_columns([column for column in all_columns if column.name not in dropped])
        filled_lines = body.lines
        body, decision = choose_decision(body, decision, headerless)

        all_numbers = _means_all(numeric, all_columns)
        measured = None
        if numeric is not None and not all_numbers:
            measured = find_names(as_texts(numeric), all_columns)
        meanings = _read_values(body, decision, measured, set(kept))
        if not body.format.headings:
            check_footer(body, meanings.columns, decision, filled_lines)
        check_copies(meanings.columns, decision, set(kept))
        table = table_of_columns(
            meanings.columns,
            pd.RangeIndex(len(body.lines)),
            decision=decision,
            numbers={name for name, column in meanings.columns.items() if is_of_numbers(column)},
            numeric="all" if all_numbers else measured,
            keep=[name for name in kept if name != decision],
        )
    if measured is None:
        table = _with_declared_measurements(table, body)
    notation = Notation(
        missing=missing,
        decimal=decimal if decimal else meanings.decimal,
        separator=body.format.separator,
        width=len(all_columns) if headerless else None,
        first_index=body.format.first_index,
    )
    notes = [*body.notes, *_note_on_missing(table, body, meanings), *_note_on_codes(table, body)]
    return replace(
        table,
        source=Source(", ".join([path.name, body.format.description, *notes]), body.lines),
        orders=_declared_orders(table, body),
        spellings=meanings.spellings,
        notation=notation._asdict(),
    )


def _means_all(numeric: Names | None, columns: list[Column]) -> bool:
    """Whether the option is the word "all", and no column has that name."""
    return as_texts(numeric) == ["all"] and not any(column.name == "all" for column in columns)


def _read_values(body: Body, decision: str, measured: list[str] | None, kept: set[str]) -> Meanings:
    """What each column's cells mean. `measured` is None unless the user names the measurements."""
    if measured is None:
        return interpret(body, lenient={decision, *kept}, kept=kept)
    columns = {column.name: column for column in body.columns}
    for name in columns.keys() & measured:
        columns[name] = columns[name].with_heading(kind="numeric")
    # Any column may now mix numbers and words, but for those that are declared numeric.
    return interpret(body.with_columns(list(columns.values())), lenient=columns, kept=kept)


def _with_declared_measurements(table: DecisionTable, body: Body) -> DecisionTable:
    """An attribute that the file declares numeric is a measurement, however few its values."""
    measured = {column.name for column in body.columns if column.heading.kind == "numeric"}
    measured.update(table.numeric)
    return replace(table, numeric=tuple(name for name in table.attributes if name in measured))


def _declared_orders(table: DecisionTable, body: Body) -> dict[str, Order]:
    return {
        column.name: column.heading.order
        for column in body.columns
        if column.heading.order and column.name not in table.left_out
    }


def _note_on_codes(table: DecisionTable, body: Body) -> list[str]:
    """Name the columns of digits, such as 0040, that a guess has kept as text."""
    declared = {column.name for column in body.columns if column.heading.kind}
    names = []
    for name, values in zip(table.attributes, table.categories, strict=True):
        if values.dtype.kind in "if" or name in declared:
            continue
        texts = values.tolist()
        if all(map(str.isdecimal, texts)) and are_codes(texts):
            names.append(name)
    return [f"digits kept as text in {listed(names)} (see the option numeric)"] if names else []


def _note_on_missing(table: DecisionTable, body: Body, meanings: Meanings) -> list[str]:
    """Name the cells that were read as missing, but for the empty one and the question mark."""
    if table.complete:
        return []
    is_missing = np.zeros(len(body.store.values), bool)
    for column in body.columns:
        is_missing[column.cells[meanings.columns[column.name].codes < 0]] = True
    marks = sorted(set(map(as_text, body.store.values[is_missing])) - MISSING)
    return [f"{listed(marks)} read as missing"] if marks else []
