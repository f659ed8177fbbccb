"""Where a table lies among a file's rows.

A remark is a row that is no part of the table: a title above it, or a note below it. Rows are
counted from 0 in the grid, which has no empty rows. An empty line shows as a jump in `grid.lines`.
"""

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._checks import listed
from .body import Body, Column
from .grid import Grid, Heading, check_size
from .numbers import as_text

SAMPLED_ROWS = 200
COMMENT = re.compile(r"[#%]( |$)")


def find_body(grid: Grid) -> Body:
    """The rectangle of cells, header included, without remarks or empty columns."""
    if not grid.format.headings and grid.lengths.max() < 2:
        raise ValueError(
            f"line {grid.lines[0]}: found one column, and a table needs two; "
            "name the separator with sep"
        )
    return find_cells(grid).without_empty_columns()


def find_cells(grid: Grid) -> Body:
    """The rectangle of cells, header included, without remarks."""
    # In a file that declares its columns, every row is data.
    rows = slice(None) if grid.format.headings else _rows_between_remarks(grid)
    lines = grid.lines[rows]
    cells = _cells_by_column(grid, rows)
    if grid.format.separator:  # the rows of a worksheet may differ: each ends at its last cell
        width = np.flatnonzero(cells.any(axis=1))[-1] + 1
        _refuse_short_rows(grid.lengths[rows], width, lines, grid.format.separator)
    headings = grid.format.headings if grid.format.headings else [Heading()] * len(cells)
    columns = [
        Column(codes, grid.store.values, heading)
        for codes, heading in zip(cells, headings, strict=True)
    ]
    body = Body(columns, lines, grid.format, grid.store)
    skipped = np.delete(grid.lines, rows).tolist()
    if skipped:
        return body.with_note(f"titles or notes skipped on line {listed(skipped)}")
    return body


def _cells_by_column(grid: Grid, rows: slice) -> np.ndarray:
    """The codes of these rows' cells, as a matrix with a row for each of the table's columns."""
    lengths = grid.lengths[rows]
    width = int(lengths.max())
    check_size(rows=0, columns=0, cells=(len(lengths) - 1) * width)
    # Take `width` codes from each row's start. Past its end, put the empty cell's code, 0.
    cells = sliding_window_view(np.pad(grid.codes, (0, width)), width)[grid.starts[rows]]
    cells *= np.arange(width) < lengths[:, None]
    return np.ascontiguousarray(cells.T)


def _rows_between_remarks(grid: Grid) -> slice:
    width = _usual_width(grid)
    first = _first_below_titles(grid, width)
    return slice(first, _end_above_notes(grid, width, first))


def _usual_width(grid: Grid) -> int:
    """How many cells a row of the table fills: the upper quartile, over evenly spread rows."""
    sample = np.unique(np.linspace(0, len(grid.lines) - 1, SAMPLED_ROWS).astype(int))
    filled = [np.count_nonzero(grid.row_codes(r)) for r in sample]
    return int(np.percentile(filled, 75, method="higher"))


def _first_below_titles(grid: Grid, width: int) -> int:
    """The first row that is no remark, or else the last row."""
    last = len(grid.lines) - 1
    for r in range(last):
        if not _is_remark(grid, r, width, set_apart=_follows_empty_line(grid, r + 1)):
            return r
    return last


def _end_above_notes(grid: Grid, width: int, first: int) -> int:
    """The row just past the table, which starts at the row `first`.

    Sparse rows at the end are notes only from an empty line on. Without one they are data.
    """
    end = len(grid.lines)
    if end - 1 > first and grid.row(end - 1) == ["```"]:  # the end of a Markdown fence
        end -= 1
    sparse_from = end
    while sparse_from > first + 1 and _is_remark(grid, sparse_from - 1, width, set_apart=False):
        sparse_from -= 1
    for r in range(sparse_from, end):
        if _follows_empty_line(grid, r):
            return r
    return end


def _is_remark(grid: Grid, r: int, width: int, set_apart: bool) -> bool:
    """Whether row r is a comment, or has too few cells for a table that fills `width` of them.

    Too few is one cell, or under half. If an empty line sets the row apart, any shortfall will do.
    """
    row = grid.row(r)
    filled = len(row) - row.count("")
    if COMMENT.match(as_text(row[0])) and len(row) != np.median(grid.lengths):
        return True
    reaches_last_column = len(row) >= width and row[-1] != ""
    if filled >= width or (reaches_last_column and filled > 1):
        return False
    return set_apart or filled <= 1 or filled < width / 2


def _follows_empty_line(grid: Grid, r: int) -> bool:
    return grid.lines[r] > grid.lines[r - 1] + 1


def _refuse_short_rows(lengths: np.ndarray, width: int, lines: np.ndarray, separator: str) -> None:
    """Every row of delimited text must reach the table's `width`. Empty cells may follow.

    The message blames the first row of an unusual length, which may be the one that is too long.
    """
    if (lengths >= width).all():
        return
    lengths = np.minimum(lengths, width)
    usual = lengths[0]
    if np.mean(lengths == usual) < 0.5:
        usual = np.bincount(lengths).argmax()
    odd = int(np.argmax(lengths != usual))
    if lengths[odd] > usual:
        hint = f"quote any cell that holds {separator!r}"
    else:
        hint = "complete that line, or remove it"
    if separator == "\t":
        hint += ", or set sep to 'space' if tabs and spaces are mixed"
    found = "1 cell" if lengths[odd] == 1 else f"{lengths[odd]} cells"
    raise ValueError(f"line {lines[odd]} has {found} where the other rows have {usual}; {hint}")
