"""Tables and costs from users' files.

Each format gives a `grid` of typed cells, `layout` finds the table in it, `values` says what its cells mean, and
`doubts` refuses what was probably not meant. No step changes what it is given.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import listed, number, one_of, unknown
from .._coding import has_fraction, holds_numbers
from .._guesses import looks_continuous, looks_numeric
from ..table import DecisionTable, Names, Source, warn_undecided
from . import grid
from .doubts import check_assumed_decision, check_copies, check_footer
from .layout import Body, Column, find_body, split_header
from .matlab import read_matlab
from .numbers import as_text, is_number, to_numbers
from .text import read_text
from .values import categories, interpret, known
from .workbooks import read_workbook


def read_table(
    path: str | PathLike[str],
    *,
    decision: str | None = None,
    header: bool | None = None,
    sep: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    missing: Iterable[Any] | str | None = None,
    numeric: Names | None = None,
    drop: Names | None = None,
    decimal: str | None = None,
    keep: Names | None = None,
) -> DecisionTable:
    """Read a decision table from a file. `table.describe()` says what was understood.

    Parameters
    ----------
    path : str or Path
        CSV or other delimited text, a workbook (xlsx, xls, ods), ARFF, KEEL, Orange, Rseslib, LERS, LIBSVM or MATLAB.
    decision : str, optional
        The decision column, in any letter case. By default the one that the file declares, or else the last.
    header : bool, optional
        Whether the first row names the columns. Without one they are a1, a2, …, and a decision in the last is class.
    sep : str, optional
        One character, "tab" or "space". By default it is found from the file.
    sheet : str or int, optional
        A worksheet's name or place; or a MATLAB file's arrays of features and labels, as "X,Y".
    encoding : str, optional
        A text encoding, such as "cp1250". By default it is found from the file.
    missing : list of str, optional
        What else means missing, besides an empty cell, `?`, `*`, and NA among numbers.
    numeric : list of str or "all", optional
        The measurements; all other columns are then categories. By default, the columns of numbers with a fraction
        or more than 10 distinct values. "all" is every column of numbers.
    drop : list of str, optional
        Columns to leave out.
    decimal : {".", ","}, optional
        The decimal mark. By default it is found from the file.
    keep : list of str, optional
        Columns that stay attributes as they are, even if they look like identifiers or mix numbers with words.
    """
    path = Path(path).expanduser()
    with _naming(path):
        one_of("value of header", header, [None, True, False])
        one_of("decimal mark", decimal, [None, ".", ","])
        body = split_header(
            find_body(_read_grid(path, sep, sheet, encoding)),
            header,
            path.suffix.lower() != ".data",
        )
        form = body.format._replace(
            decimal=decimal or body.format.decimal, missing=body.format.missing | _gaps(missing)
        )
        headless = not any(column.name for column in body.columns)
        columns = _numbered(body.columns, decision) if headless else body.columns
        dropped, kept = _named(drop, columns), _named(keep, columns)
        body = body._replace(
            columns=[column for column in columns if column.name not in dropped], format=form
        )
        filled, (body, decision) = body.lines, _with_decision(body, decision, headless)
        everything = _several(numeric) == ["all"] and all(
            column.name != "all" for column in columns
        )
        measured = None if numeric is None or everything else _named(numeric, columns)
        table = _tabulate(body, decision, measured, kept, filled)
    source = Source(", ".join([path.name, form.description, *body.notes]), body.lines)
    return replace(table.with_numbers() if everything else table, source=source)


def read_costs(path: str | PathLike[str]) -> dict[str, float]:
    """Read the attributes' test costs, for `table.with_costs`.

    Parameters
    ----------
    path : str or Path
        A file of two columns, attribute and cost, with or without a header.
    """
    path = Path(path).expanduser()
    with _naming(path):
        cells = _read_grid(path)
        if (
            version := re.match(r"# *format: *(\d+)", " ".join(map(as_text, cells.row(0))))
        ) and version[1] != "1":
            raise ValueError(
                f"this cost file has format {version[1]}, from a newer roughkit; upgrade to read it"
            )
        body = find_body(cells)
        if len(body.columns) != 2:
            raise ValueError(
                f"a cost file has two columns, attribute and cost, not {len(body.columns)}"
            )
        if len(body.lines) > 1 and as_text(body.row(0)[1])[:1].isalpha():
            body = body.take(slice(1, None))
        amounts = interpret(
            body._replace(columns=[body.columns[1].declared(name="cost", kind="numeric")])
        )["cost"]
        costs: dict[str, float] = {}
        for r, (line, cost) in enumerate(zip(body.lines, amounts, strict=True)):
            if (name := as_text(body.row(r)[0])) in costs:
                raise ValueError(f"line {line}: {name!r} is given a second cost")
            costs[name] = number(
                f"line {line}: the cost of {name!r}", body.row(r)[1] if pd.isna(cost) else cost, 0
            )
    return costs


def _read_grid(
    path: Path, sep: str | None = None, sheet: str | int | None = None, encoding: str | None = None
) -> grid.Grid:
    if not path.is_file():
        raise ValueError("is a folder, not a file" if path.is_dir() else "no such file")
    grid.within(path.stat().st_size, grid.MOST_BYTES, "bytes")
    raw, suffix = path.read_bytes(), path.suffix.lower()
    if not raw:
        raise ValueError("the file is empty")
    # Plain text is also exported under the suffixes .xls and .mat.
    if suffix in (".xlsx", ".xlsm", ".ods") or (
        suffix == ".xls" and raw.startswith((b"\xd0\xcf\x11\xe0", b"PK\3\4"))
    ):
        return read_workbook(raw, sheet)
    if suffix == ".mat" and (raw.startswith(b"MATLAB") or 0 in raw):
        return read_matlab(raw, sheet)
    if sheet is not None:
        raise ValueError("only a workbook or a MATLAB file has sheets; leave out sheet")
    return read_text(raw, suffix, sep, encoding)


def _numbered(columns: list[Column], decision: Any) -> list[Column]:
    """Names for a file without a header. The last is class, unless the decision is named by its number."""
    columns = [column.declared(name=f"a{j}") for j, column in enumerate(columns, 1)]
    if decision is None or str(decision).strip().casefold() == "class":
        columns[-1] = columns[-1].declared(name="class")
    return columns


def _gaps(missing: Any) -> set[Any]:
    """The cells that mean missing. A number does so however it is written."""
    texts = _several(missing)
    marks = {text: "." if is_number(text, ".") else "," for text in texts if is_number(text)}
    return {
        *texts,
        *(to_numbers(np.array([text], object), mark).item() for text, mark in marks.items()),
    }


def _with_decision(body: Body, given: str | None, headless: bool) -> tuple[Body, str]:
    """The decision's name, and the table without the rows that lack one and the columns that the file ignores."""
    declared = [column.name for column in body.columns if column.heading.role == "decision"]
    if given is None and len(declared) > 1:
        raise ValueError(
            f"the file declares several outputs, {listed(declared)}; name one as the decision"
        )
    # A last column with a name but no values, such as "Notes", is no decision.
    filled = [
        column.name
        for column in body.columns
        if not column.heading.role and known(column, body.format).any()
    ]
    names = (
        declared or filled[-1:]
        if given is None
        else _named([given], body.columns, "decision column")
    )
    if left := [
        column.name for column in body.columns if column.heading.role and column.name not in names
    ]:
        body = body.noting(f"left out {listed(left)}, which the file does not declare as input")
        body = body._replace(columns=[column for column in body.columns if column.name not in left])
    if len(body.columns) < 2 or not names:
        raise ValueError("a table needs a decision and at least one other column")
    [column] = [column for column in body.columns if column.name in names]
    present = known(column, body.format)
    if given is None and not declared:
        check_assumed_decision(body, column, present, headless)
        body = body.noting("the last column is assumed to be the decision")
    if (
        present.any() and not present.all()
    ):  # totals and remarks must not count against a column of numbers
        warn_undecided(~present[column.codes], column.name)
        body = body.take(present[column.codes])
    return body, column.name


def _tabulate(
    body: Body, decision: str, numeric: list[str] | None, keep: list[str], filled: Any
) -> DecisionTable:
    columns = {
        c.name: c.declared(kind="numeric") if c.name in (numeric or ()) else c for c in body.columns
    }
    values = interpret(
        body._replace(columns=[*columns.values()]),
        [decision, *keep] if numeric is None else columns,
    )
    values[decision] = _classes(values[decision], columns[decision], body)
    if not body.format.headings:
        check_footer(body, values, decision, filled)
    check_copies(values, decision, keep)
    table = DecisionTable.from_frame(
        pd.DataFrame(values), decision=decision, numeric=numeric, keep=keep
    )
    if numeric is not None:
        return table
    measured = (
        n
        for n in table.attributes
        if columns[n].heading.kind == "numeric" or looks_numeric(values[n].categories)
    )
    return replace(table, numeric=tuple(measured))


def _classes(values: pd.Categorical, column: Column, body: Body) -> pd.Categorical:
    """The decision's values. Fractions stay as written, for classes 1.1 and 1.10 are two."""
    classes = values.categories
    if (
        holds_numbers(classes)
        and has_fraction(classes)
        and not looks_continuous(classes, len(values))
    ):
        return categories(column, known(column, body.format) & (column.values != "NA"), body)
    return values


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError, OSError) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _several(given: Any) -> list[str]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [] if given is None else [str(item).strip() for item in (given if several else [given])]


def _named(given: Any, columns: list[Column], kind: str = "column") -> list[str]:
    """For each given name, the column that has it, or the only one that differs from it in case alone."""
    names, found = [column.name for column in columns], []
    for name in _several(given):
        alike = (
            [name]
            if name in names
            else [other for other in names if other.casefold() == name.casefold()]
        )
        if len(alike) != 1:
            raise unknown(kind, name, names)
        found += alike
    return found
