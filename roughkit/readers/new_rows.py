"""Files of new rows, read in the terms of the table that a model learnt from.

A small file shows too little of itself to be guessed at. So that table, `like`, says which columns
hold numbers, how each value is spelt, and what means missing. `options` are those of `read_table`.
The ones that choose columns or their kinds are not needed, and have no effect.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import listed, one_of, warn
from .._coding import Name, holds_numbers
from ..table import DecisionTable, Source, table_of_columns
from .body import Body, Column
from .decision import without_undecided_rows
from .doubts import check_footer
from .files import errors_naming, read_grid
from .grid import Heading
from .header import below_header, below_wide_titles, has_names, numbered_names, with_names
from .layout import find_cells
from .notation import Notation, as_texts, with_notation
from .numbers import as_text
from .values import Meanings, could_be_numbers, interpret, is_of_numbers


class NewRows(NamedTuple):
    """A file's rows, twice over."""

    cells: pd.DataFrame  # every column, with its text as written
    values: pd.DataFrame  # the wanted columns, with what their cells mean; NaN is missing
    separator: str | None  # if the file is delimited text


def read_new_rows(
    path: str | PathLike[str], like: DecisionTable, names: Iterable[Name], **options: Any
) -> NewRows:
    """Every row of a file that needs no decision. `names` are the attributes to understand."""
    names = list(names)
    path = Path(path).expanduser()
    with errors_naming(path):
        body = _read_body(path, like, options, keep_empty_rows=True)
        meanings = _interpret(_wanted_columns(body, like, names))
    values = {name: pd.Categorical.from_codes(*meanings.columns[str(name)]) for name in names}
    index = pd.RangeIndex(len(body.lines))
    return NewRows(_as_written(body), pd.DataFrame(values, index), body.format.separator)


def read_test_table(
    path: str | PathLike[str], like: DecisionTable, **options: Any
) -> DecisionTable:
    """A file's rows as a table with the attributes and the decision of `like`."""
    names = [*like.attributes, like.decision]
    path = Path(path).expanduser()
    with errors_naming(path):
        body = _wanted_columns(_read_body(path, like, options), like, names)
        filled_lines = body.lines
        body = without_undecided_rows(body, body.columns[-1])
        meanings = _interpret(body)
        if not body.format.headings:
            check_footer(body, meanings.columns, str(like.decision), filled_lines)
        columns = {name: meanings.columns[str(name)] for name in names}
        table = table_of_columns(
            columns,
            pd.RangeIndex(len(body.lines)),
            decision=like.decision,
            numbers={name for name, column in columns.items() if is_of_numbers(column)},
            numeric=like.numeric,
            keep=like.attributes,
        )
    source = Source(f"{path.name}, {body.format.description}", body.lines)
    return replace(table, source=source, spellings=meanings.spellings)


# The file's columns and their names


def _read_body(
    path: Path, like: DecisionTable, options: Mapping[str, Any], keep_empty_rows: bool = False
) -> Body:
    """All the file's columns under their names, in the notation of `like` or of the options."""
    learnt = Notation(**like.notation)
    grid = read_grid(path, options.get("sep"), options.get("sheet"), options.get("encoding"))
    body = find_cells(grid)
    if keep_empty_rows and grid.format.separator and grid.empty_lines:
        # A line such as ",," is a row of which nothing is known.
        grid = grid.with_empty_rows(below=body.lines[0])
        body = find_cells(grid)
    skipped = np.setdiff1d(grid.lines, body.lines, assume_unique=True).tolist()
    if skipped:
        warn(f"{path.name}: left out line {listed(skipped)}, as titles or notes")
    header = one_of("value of header", options.get("header"), [None, True, False])
    body = _with_learnt_names(body, like, learnt, header)
    if body.format.separator == learnt.separator and not body.format.decimal:
        body = with_notation(body, learnt.decimal, missing=[])
    missing = [*learnt.missing, *as_texts(options.get("missing"))]
    return with_notation(body, options.get("decimal"), missing)


def _with_learnt_names(
    body: Body, like: DecisionTable, learnt: Notation, header: bool | None
) -> Body:
    """Names come from the file. If neither file has any, a column's place gives its name."""
    if has_names(body):
        return body
    if body.format.headings:
        header = False
    elif header is None:
        first_row = {as_text(cell) for cell in body.row(0)}
        header = learnt.width is None or not first_row.isdisjoint(like.attributes)
    if header:
        return below_header(below_wide_titles(body.without_empty_columns()))
    if learnt.width is None:
        raise ValueError("its columns have no names; add the header of the rows learnt from")
    names = numbered_names(learnt.width, like.decision)
    if body.format.first_index is not None and learnt.first_index is not None:
        indices = range(learnt.first_index, learnt.first_index + learnt.width - 1)
        body = _with_features(body, body.format.first_index, indices)
    return _named_by_place(body, names, like.decision)


def _with_features(body: Body, first_index: int, wanted: range) -> Body:
    """A LIBSVM file leaves out zeros, so it can lack the first and the last features altogether."""
    *features, labels = body.columns
    by_index = dict(enumerate(features, first_index))
    zero = np.flatnonzero(body.store.numbers == 0)[0]
    zeros = Column(np.full(len(body.lines), zero), body.store.values, Heading())
    columns = [by_index.get(index, zeros) for index in wanted]
    return body.with_columns([*columns, labels])


def _named_by_place(body: Body, names: list[str], decision: Name) -> Body:
    """The file must have the columns of the one learnt from, or all of them but the decision."""
    filled = body.without_empty_columns()
    if len(filled.columns) == len(names):
        return with_names(filled, names)
    if len(body.columns) == len(names):
        return with_names(body, names)
    if len(body.columns) == len(names) - 1:
        return with_names(body, [name for name in names if name != decision])
    raise ValueError(
        f"it has {len(body.columns)} columns with no names, and the rows learnt from had "
        f"{len(names)} with their decision; give the same columns in the same order"
    )


def _wanted_columns(body: Body, like: DecisionTable, names: list[Name]) -> Body:
    """The columns of these names, in any letter case, each with what `like` knows of it."""
    by_name: dict[str, list[Column]] = {}
    for column in body.columns:
        by_name.setdefault(column.name.casefold(), []).append(column)
    absent = [name for name in names if str(name).casefold() not in by_name]
    if absent:
        present = listed([column.name for column in body.columns], 20)
        raise ValueError(f"it has no column {listed(absent)}; its columns are {present}")

    values_of = dict(zip(like.attributes, like.categories, strict=True))
    values_of[like.decision] = like.classes
    measured = {*like.numeric, *like.cuts}
    wanted = []
    for name in names:
        column = _only_one(by_name[str(name).casefold()], str(name))
        role = "decision" if name == like.decision else ""
        column = column.with_heading(name=str(name), role=role)
        wanted.append(_with_learnt_kind(column, body, values_of[name], name in measured))
    return body.with_columns(wanted)


def _only_one(alike: list[Column], name: str) -> Column:
    """Among columns whose names differ at most in letter case, the one that is meant."""
    if len(alike) > 1:
        alike = [column for column in alike if column.name == name]
    if len(alike) != 1:
        raise ValueError(f"duplicate column name {name!r}; rename the one that is not meant")
    return alike[0]


# Their cells


def _with_learnt_kind(column: Column, body: Body, values: pd.Index, measured: bool) -> Column:
    """A measurement must hold numbers. Grades such as 1 and 2 may be joined by a new word."""
    if measured or (holds_numbers(values) and could_be_numbers(column, body.format)):
        return column.with_heading(kind="numeric")
    return column.with_heading(kind="nominal", learnt=[str(value) for value in values])


def _interpret(body: Body) -> Meanings:
    meanings = interpret(body)
    respelt = [
        f"{spelling!r} as {value!r} in {name}"
        for name, merged in meanings.spellings.items()
        for spelling, value in merged.items()
    ]
    if respelt:
        warn(f"in the new rows, read {listed(respelt, show=str)}")
    return meanings


def _as_written(body: Body) -> pd.DataFrame:
    """A workbook stores numbers as such, and they are written as it shows them."""
    texts = body.store.written
    if body.format.separator is None:
        texts = np.array([as_text(cell) for cell in texts], object)
    cells = texts[np.array([column.cells for column in body.columns])]
    names = [column.name for column in body.columns]
    return pd.DataFrame(cells.T, columns=names, dtype=object, copy=False)
