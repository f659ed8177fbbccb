"""Where a table lies among a file's rows: its titles, header, columns and notes."""

import warnings
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._checks import listed
from .files import Grid
from .numbers import is_number


class Column(NamedTuple):
    """Cell i holds texts[codes[i]]. The texts are in order of first appearance."""

    codes: np.ndarray
    texts: np.ndarray


class Body(NamedTuple):
    columns: list[Column]
    lines: np.ndarray

    def row(self, r: int) -> list[str]:
        return [column.texts[column.codes[r]] for column in self.columns]

    def take(self, rows: np.ndarray | slice) -> "Body":
        return Body([_column(column.codes[rows], column.texts) for column in self.columns], self.lines[rows])


def find_body(grid: Grid) -> Body:
    """The rectangle of cells, header included, without titles above it, notes below it or empty columns."""
    rows = len(grid.lines)
    lengths = np.diff(grid.starts)
    sample = [grid.row(r) for r in np.unique(np.linspace(0, rows - 1, 200).astype(int))]
    width = int(np.percentile([sum(map(bool, row)) for row in sample], 75, method="higher"))
    if max(lengths) < 2 and grid.names is None:
        raise ValueError(f"line {grid.lines[0]}: found one column, and a table needs two; name the separator with sep")

    def is_remark(r: int, apart: bool) -> bool:
        filled = sum(map(bool, row := grid.row(r)))
        if len(row) >= width and row[-1] and filled > 1:  # it reaches the last column, so it is a sparse row of data
            return False
        return grid.names is None and filled < width and (filled <= max(1, (width - 1) // 2) or apart)

    def is_title(r: int) -> bool:
        return (
            grid.row(r)[0].startswith("# ")
            and lengths[r] != lengths[-1]
            or is_remark(r, grid.lines[r + 1] > grid.lines[r] + 1)
        )

    first = next(r for r in range(rows) if r == rows - 1 or not is_title(r))
    last = rows
    while last > first + 1 and is_remark(last - 1, False):
        last -= 1
    # Sparse rows at the end are notes only from an empty line on. Without one they are data.
    last = next((r for r in range(last, rows) if grid.lines[r] > grid.lines[r - 1] + 1), rows)
    if skipped := [*grid.lines[:first].tolist(), *grid.lines[last:].tolist()]:
        grid.notes.append(f"titles or notes skipped on line {listed(skipped)}")
    starts, lengths, lines = grid.starts[first:last], lengths[first:last], grid.lines[first:last]
    columns, places = [], []
    for j, cells in enumerate(_by_column(grid.cells, starts, lengths)):
        if cells.any():
            columns.append(_column(cells, grid.texts))
            places.append(j)
    if grid.separator:  # a worksheet's rows simply end at their last cell
        _check_lengths(lengths, lines, places[-1] + 1, grid.separator)
    return Body(columns, lines)


def _by_column(cells: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Each column's cells, empty where a row is too short."""
    if lengths.min() == lengths.max():
        return iter(np.asfortranarray(cells[starts[0] :][: lengths.sum()].reshape(len(starts), -1)).T)
    return (cells.take(starts + j, mode="clip") * (j < lengths) for j in range(lengths.max()))


def _check_lengths(lengths: np.ndarray, lines: np.ndarray, needed: int, separator: str) -> None:
    if (lengths < needed).any():
        lengths = np.minimum(lengths, needed)
        usual = lengths[0] if np.mean(lengths == lengths[0]) >= 0.5 else np.bincount(lengths).argmax()
        odd = int(np.argmax(lengths != usual))
        hint = (
            f"quote any cell that holds {separator!r}" if lengths[odd] > usual else "complete that line, or remove it"
        )
        found = "1 cell" if lengths[odd] == 1 else f"{lengths[odd]} cells"
        raise ValueError(f"line {lines[odd]} has {found} where the other rows have {usual}; {hint}")


def _column(cells: np.ndarray, texts: np.ndarray) -> Column:
    codes, used = pd.factorize(cells)
    return Column(codes.astype(np.min_scalar_type(len(used))), texts[used])


def split_header(body: Body, grid: Grid, header: bool | None, usually: bool) -> tuple[list[str], Body]:
    """The column names, and the rows below them. With `header` None, the first row's look overrules what is usual."""
    if grid.names is not None:
        return grid.names, body
    body = body if header is False else _below_wide_titles(body, grid)
    names, line = body.row(0), body.lines[0]
    if header is None:
        like_data = [_first_is_like_rest(column) for column in body.columns]
        numbered = names in ([str(j + start) for j in range(len(names))] for start in (0, 1))
        # One column of identifiers may be unlike the rest.
        data = like_data[-1] and sum(like_data) >= max(2, len(names) - 1)
        header = (numbered or not data) if usually else (len(body.lines) > 10 and not any(like_data))
        if usually and not header:
            warnings.warn(
                f"line {line} looks like data, so no header is assumed; pass header=True (--header) if it is one",
                stacklevel=3,
            )
    if not header:
        grid.notes.append("no header")
        return [*(f"a{j}" for j in range(1, len(names))), "class"], body
    grid.notes.append(f"header on line {line}")
    repeats = np.all([column.codes == 0 for column in body.columns], axis=0)
    if repeats.all():
        raise ValueError(f"there are no rows below the header on line {line}")
    if repeats[1:].any() and not any(map(is_number, names)):
        grid.notes.append(f"repeated header skipped on line {listed(body.lines[repeats][1:].tolist())}")
    else:
        repeats[1:] = False
    body = body.take(~repeats if repeats[1:].any() else slice(1, None))
    if not names[0] and len(body.columns[0].texts) == len(body.lines):
        grid.notes.append("unnamed first column of row labels skipped")
        names, body = names[1:], Body(body.columns[1:], body.lines)
    names = [" ".join(name.splitlines()) for name in names]
    for name, column in zip(names, body.columns, strict=True):
        for other in {";", "\t"} - {grid.separator} if grid.separator else ():
            if other in name and all(other in text for text in column.texts):
                raise ValueError(f"line {line}: both {grid.separator!r} and {other!r} could be the separator; set sep")
    if "" in names:
        column = body.columns[names.index("")]
        row = int(np.argmax((column.texts != "")[column.codes]))
        raise ValueError(
            f"line {line}: column {names.index('') + 1} has no name, yet line {body.lines[row]} has "
            f"{column.texts[column.codes[row]]!r} in it; name the column, or remove that cell"
        )
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise ValueError(f"line {line}: duplicate column name {listed(twice)}; rename it")
    return names, body


def _below_wide_titles(body: Body, grid: Grid) -> Body:
    """A title can be as wide as the table. It shows by an empty line and then a row that is unlike the data."""
    for r in (np.flatnonzero(np.diff(body.lines[:5]) > 1) + 1)[::-1].tolist():
        head = body.take(slice(r, r + 2000))
        if len(head.lines) > 5 and not any(map(_first_is_like_rest, head.columns)):
            grid.notes.append(f"titles skipped on line {listed(body.lines[:r].tolist())}")
            return body.take(slice(r, None))
    return body


def _first_is_like_rest(column: Column) -> bool:
    first = column.texts[0]
    if len(column.codes) == 1:
        return False
    return (
        first in ("", "?")
        or bool((column.codes[1:] == 0).any())
        or (is_number(first) and any(map(is_number, column.texts[1:20])))
    )
