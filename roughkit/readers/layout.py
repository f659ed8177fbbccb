"""Where a table lies among a file's rows: its titles, header, columns and notes."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._checks import listed, warn
from .grid import Format, Grid, Heading
from .numbers import Cell, as_text, is_number


class Column(NamedTuple):
    """Cell i holds values[codes[i]]. The values are in order of first appearance."""

    codes: np.ndarray
    values: np.ndarray
    heading: Heading = Heading()

    @property
    def name(self) -> str:
        return self.heading.name

    def declared(self, **changes: str) -> "Column":
        return self._replace(heading=self.heading._replace(**changes))


class Body(NamedTuple):
    """A table's cells, the file's line for each row, and notes for the summary on what was understood."""

    columns: list[Column]
    lines: np.ndarray
    format: Format
    notes: tuple[str, ...] = ()

    def row(self, r: int) -> list[Cell]:
        return [column.values[column.codes[r]] for column in self.columns]

    def take(self, rows: np.ndarray | slice) -> "Body":
        columns = [_column(codes[rows], values, heading) for codes, values, heading in self.columns]
        return self._replace(columns=columns, lines=self.lines[rows])

    def noting(self, note: str) -> "Body":
        return self._replace(notes=(*self.notes, note))


def _column(codes: np.ndarray, values: np.ndarray, heading: Heading) -> Column:
    codes, used = pd.factorize(codes)
    return Column(codes.astype(np.min_scalar_type(len(used))), values[used], heading)


def find_body(grid: Grid) -> Body:
    """The rectangle of cells, header included, without titles above it, notes below it or empty columns."""
    headings = grid.format.headings
    rows = slice(None) if headings else _between_remarks(grid)
    starts, lengths, lines = grid.starts[rows], grid.lengths[rows], grid.lines[rows]
    columns, width = [], 0
    for j in range(lengths.max()):
        codes = grid.codes.take(starts + j, mode="clip") * (
            j < lengths
        )  # empty where a row is too short
        if headings or codes.any():
            columns.append(_column(codes, grid.values, headings[j] if headings else Heading()))
            width = j + 1
    if (
        grid.format.separator and (lengths < width).any()
    ):  # a worksheet's rows simply end at their last cell
        _refuse_ragged(np.minimum(lengths, width), lines, grid.format.separator)
    body, skipped = Body(columns, lines, grid.format), np.delete(grid.lines, rows).tolist()
    return body.noting(f"titles or notes skipped on line {listed(skipped)}") if skipped else body


def _between_remarks(grid: Grid) -> slice:
    rows, lines = len(grid.lines), grid.lines
    if grid.lengths.max() < 2:
        raise ValueError(
            f"line {lines[0]}: found one column, and a table needs two; name the separator with sep"
        )
    sample = [grid.row(r) for r in np.unique(np.linspace(0, rows - 1, 200).astype(int))]
    width = int(np.percentile([len(row) - row.count("") for row in sample], 75, method="higher"))

    def is_remark(r: int, apart: bool) -> bool:
        filled = len(row := grid.row(r)) - row.count("")
        if re.match(r"[#%]( |$)", as_text(row[0])) and len(row) != np.median(grid.lengths):
            return True
        if (
            len(row) >= width and row[-1] != "" and filled > 1
        ):  # it reaches the last column, so it is sparse data
            return False
        return filled < width and (filled <= max(1, (width - 1) // 2) or apart)

    first = next(
        r for r in range(rows) if r == rows - 1 or not is_remark(r, lines[r + 1] > lines[r] + 1)
    )
    last = rows - (
        grid.row(rows - 1) == ["```"] and first < rows - 1
    )  # the end of a Markdown fence
    end = last
    while last > first + 1 and is_remark(last - 1, False):
        last -= 1
    # Sparse rows at the end are notes only from an empty line on. Without one they are data.
    return slice(first, next((r for r in range(last, end) if lines[r] > lines[r - 1] + 1), end))


def _refuse_ragged(lengths: np.ndarray, lines: np.ndarray, separator: str) -> None:
    usual = lengths[0] if np.mean(lengths == lengths[0]) >= 0.5 else np.bincount(lengths).argmax()
    odd = int(np.argmax(lengths != usual))
    hint = (
        f"quote any cell that holds {separator!r}"
        if lengths[odd] > usual
        else "complete that line, or remove it"
    )
    hint += ", or set sep to 'space' if tabs and spaces are mixed" if separator == "\t" else ""
    found = "1 cell" if lengths[odd] == 1 else f"{lengths[odd]} cells"
    raise ValueError(f"line {lines[odd]} has {found} where the other rows have {usual}; {hint}")


def split_header(body: Body, header: bool | None, usually: bool) -> Body:
    """The rows of data, in columns that have their names if the file gives any. With `header` None, the first row's
    look overrules what is usual."""
    if body.format.headings:
        return _checked(body, "the header") if any(column.name for column in body.columns) else body
    body = body if header is False else _below_wide_titles(body)
    names, line = [" ".join(as_text(cell).splitlines()) for cell in body.row(0)], body.lines[0]
    repeats = np.all([column.codes == 0 for column in body.columns], axis=0) & (
        not any(map(is_number, names))
    )
    repeats[0] = False
    once = body.take(~repeats) if repeats.any() else body
    if not (_has_header(once, usually) if header is None else header):
        return body.noting("no header")
    if len(once.lines) == 1:
        raise ValueError(f"there are no rows below the header on line {line}")
    body = once.take(slice(1, None)).noting(
        f"header on line {listed([line, *body.lines[repeats]], show=str)}"
    )
    columns = [column.declared(name=name) for name, column in zip(names, body.columns, strict=True)]
    if not names[0] and len(columns[0].values) == len(body.lines):
        body, columns = body.noting("unnamed first column of row labels skipped"), columns[1:]
    return _checked(body._replace(columns=columns), f"line {line}")


def _checked(body: Body, where: str) -> Body:
    separator, one_row = (
        body.format.separator,
        "The header must be one row: delete any row of roles above the names",
    )
    for j, column in enumerate(body.columns):
        for other in {";", "\t"} - {separator} if separator else ():
            if other in column.name and all(other in text for text in column.values):
                raise ValueError(
                    f"{where}: both {separator!r} and {other!r} could be the separator; set sep"
                )
        if not column.name:
            line, text = place(column, column.values != "", body)
            raise ValueError(
                f"{where}: column {j + 1} has no name, yet line {line} has {text!r} in it. {one_row}"
            )
    if twice := [
        name for name, times in Counter(column.name for column in body.columns).items() if times > 1
    ]:
        raise ValueError(
            f"{where}: duplicate column name {listed(twice)}. {one_row}, or rename the column"
        )
    return body


def place(column: Column, which: np.ndarray, body: Body) -> tuple[int, str]:
    """The line and text of the first cell among these values."""
    row = np.argmax(which[column.codes])
    return body.lines[row], as_text(column.values[column.codes[row]])


def _has_header(body: Body, usually: bool) -> bool:
    like_data = [_first_is_like_rest(column) for column in body.columns]
    if not usually:
        return len(body.lines) > 10 and not any(like_data)
    first = [as_text(cell) for cell in body.row(0)]
    numbered = first in ([str(j + start) for j in range(len(first))] for start in (0, 1))
    # One column of identifiers may be unlike the rest.
    if numbered or not like_data[-1] or sum(like_data) < max(2, len(first) - 1):
        return True
    warn(
        f"line {body.lines[0]} looks like data, so no header is assumed; pass header=True (--header) if it is one"
    )
    return False


def _below_wide_titles(body: Body) -> Body:
    """A title can be as wide as the table. It shows by an empty line and then a row that is unlike the data."""
    for r in (np.flatnonzero(np.diff(body.lines[:5]) > 1) + 1)[::-1].tolist():
        head = body.take(slice(r, r + 2000))
        if len(head.lines) > 5 and not any(map(_first_is_like_rest, head.columns)):
            return body.take(slice(r, None)).noting(
                f"titles skipped on line {listed(body.lines[:r].tolist())}"
            )
    return body


def _first_is_like_rest(column: Column) -> bool:
    first = column.values[0]
    return len(column.codes) > 1 and (
        first in ("", "?")
        or bool((column.codes[1:] == 0).any())
        or (is_number(first) and any(map(is_number, column.values[1:20])))
    )
