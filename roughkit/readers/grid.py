"""The grid of typed cells that every format gives, and the limits on its size."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from ..table import Order
from .numbers import Cell, is_number

if TYPE_CHECKING:
    from scipy.sparse import spmatrix

MOST_ROWS = 5_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 250_000_000
MOST_BYTES = 2 * 10**9
MOST_UNPACKED_BYTES = 5 * 10**8
# The bytes that a parser's process may use lie between these, by the size of its file.
LEAST_MEMORY = 2 * 10**8
MOST_MEMORY = 4 * 10**9

ROWS_PER_BATCH = 64
MISSING: frozenset[Cell] = frozenset({"", "?"})
INVISIBLE = "\ufeff\u200b\x1a"  # a byte order mark, a space of no width, and DOS's end of file

# A row's line in the file, and its cells, of which it has at least one. There are millions of
# rows, and a named tuple is slower to make.
Row = tuple[int, Sequence[Cell]]
Rows = Iterable[Row]
TextRow = tuple[int, list[str]]  # the same, from a text file
Array: TypeAlias = "np.ndarray | spmatrix"


class Heading(NamedTuple):
    """What is declared of one column."""

    name: str = ""
    kind: str = ""  # "numeric" or "nominal"; if empty, its cells decide
    role: str = ""  # "decision" or "ignored"; if empty, it is an attribute
    allowed: Sequence[str] = ()  # a nominal column's values, where they are listed
    order: Order | None = None  # which of its values are better


class Format(NamedTuple):
    """What a file says of itself, besides its cells."""

    description: str
    # If a file declares its columns, every row is data: there is no title or header.
    headings: Sequence[Heading] = ()
    separator: str | None = None  # of delimited text
    decimal: str | None = None  # the decimal mark, where the format or the user fixes it
    missing: frozenset[Cell] = MISSING  # the cells that mean missing


@dataclass
class Grid:
    """A file's rows that are not empty. They may differ in length.

    `codes` has the cells of all rows, end to end. Row r is the lengths[r] codes from starts[r] on,
    and is on the file's line lines[r]. A code is a place in `values`, so that each distinct cell is
    stored and cleaned once. The code 0 is the empty cell.
    """

    codes: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    lines: np.ndarray
    values: np.ndarray
    format: Format

    def row(self, r: int) -> list[Cell]:
        start = self.starts[r]
        codes = self.codes[start : start + self.lengths[r]]
        return self.values[codes].tolist()


def collect(form: Format, rows: Rows) -> Grid:
    """The grid of these rows, with clean cells and without the rows that are empty."""
    grid = _code_cells(form, iter(rows))
    # A cell of blanks is empty too. The smallest type that holds the codes saves most memory.
    new_codes = np.where(grid.values == "", 0, np.arange(len(grid.values)))
    grid.codes = new_codes.astype(np.min_scalar_type(len(grid.values)))[grid.codes]
    if not grid.codes.any():
        raise ValueError("the file has no rows of data" if form.headings else "the file is empty")
    filled = np.maximum.reduceat(grid.codes, grid.starts) > 0  # by each row's greatest code
    grid.starts = grid.starts[filled]
    grid.lengths = grid.lengths[filled]
    grid.lines = grid.lines[filled]
    return grid


def _code_cells(form: Format, rows: Iterator[Row]) -> Grid:
    """A first grid, with a code for each distinct cell as it is written, and with all rows.

    Most of the reader's time goes here. So no Python loop runs over the cells, and rows are taken
    in batches, which saves a third of it.
    """
    next_code = count(1).__next__
    code_of: dict[Cell, int] = defaultdict(next_code, {"": 0})  # looking up a new cell adds it
    codes = array("I")
    lengths = array("q")
    lines = array("q")
    while batch := list(islice(rows, ROWS_PER_BATCH)):
        batch_lines, batch_rows = zip(*batch, strict=True)
        lines.extend(batch_lines)
        lengths.extend(map(len, batch_rows))
        widest = max(lengths[-len(batch) :])
        check_size(rows=len(lines) - 1, columns=widest, cells=len(codes))  # one may be a header
        cells = list(chain.from_iterable(batch_rows))
        if len(cells) > 1:
            codes.fromlist(list(itemgetter(*cells)(code_of)))  # looks all up in one call
        else:
            codes.append(code_of[cells[0]])
    values = np.array([clean(cell) if isinstance(cell, str) else cell for cell in code_of], object)
    del code_of  # it can be larger than all the rest
    starts = np.cumsum(lengths) - lengths
    return Grid(np.asarray(codes), starts, np.asarray(lengths), np.asarray(lines), values, form)


def from_matrix(description: str, matrix: Array, labels: np.ndarray | None) -> Grid:
    """The grid of a dense or sparse matrix of numbers. Any labels become its decision."""
    height, width = matrix.shape
    check_size(rows=height, columns=width, cells=height * width)
    if not isinstance(matrix, np.ndarray):
        matrix = matrix.toarray()
    headings = [Heading()] * width
    if labels is not None:
        headings.append(Heading(role="decision"))
    return collect(Format(description, headings), _matrix_rows(matrix, labels))


def _matrix_rows(matrix: np.ndarray, labels: np.ndarray | None) -> Rows:
    """Each row's numbers as floats, and then its label. NaN becomes the missing cell "?"."""
    for r, numbers in enumerate(matrix):
        cells = numbers.astype(float).tolist()
        if labels is not None:
            label = labels.item(r)
            cells.append(label if isinstance(label, str) else float(label))
        yield r + 1, ["?" if cell != cell else cell for cell in cells]  # only NaN is unlike itself


def clean(text: str) -> str:
    """The text without blanks and single quotes around it.

    Characters that look the same get one spelling, such as é and an e followed by an accent.
    """
    text = text.strip().strip(INVISIBLE)
    if "'" in text and len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1].strip()
    if text.isascii():
        return text
    # Chinese input methods type digits and question marks in full width, which NFKC undoes.
    narrow = unicodedata.normalize("NFKC", text)
    if narrow == "?" or (is_number(narrow) and re.search("[０-９]", text)):
        return narrow
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def check_size(*, rows: int, columns: int, cells: int) -> None:
    check_limit(rows, MOST_ROWS, "rows")
    check_limit(columns, MOST_COLUMNS, "columns")
    check_limit(cells, MOST_CELLS, "cells")


def check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ValueError(
            f"it has more than {limit:,} {what}, the most that the reader takes; split or sample it"
        )
