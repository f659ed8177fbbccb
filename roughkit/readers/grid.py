"""The grid of typed cells that every format gives, and the limits on its size."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ..table import Order
from .numbers import Cell, is_number, plain_numbers

if TYPE_CHECKING:
    from scipy.sparse import spmatrix

MOST_ROWS = 5_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 250_000_000
MOST_BYTES = 2 * 10**9
MOST_UNPACKED_BYTES = 5 * 10**8
# The bytes that a parser's process may use lie between these, by the size of its file.
LEAST_MEMORY = 2 * 10**8
MOST_MEMORY = 4 * 10**9

ROWS_PER_BATCH = 64
LEAST_WIDE = 1000  # columns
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
    learnt: Sequence[str] = ()  # its values in the rows learnt from, where these are new rows


class Format(NamedTuple):
    """What a file says of itself, besides its cells."""

    description: str
    # If a file declares its columns, every row is data: there is no title or header.
    headings: Sequence[Heading] = ()
    separator: str | None = None  # of delimited text
    decimal: str | None = None  # the decimal mark, where the format or the user fixes it
    missing: frozenset[Cell] = MISSING  # the cells that mean missing
    first_index: int | None = None  # the number that a LIBSVM file gives its first feature
    advice: str = ""  # what to add to any refusal of the table

    @property
    def usual_mark(self) -> str:
        """The likeliest decimal mark. Spreadsheets write semicolons where it is the comma."""
        return "," if self.separator == ";" else "."


class Store(NamedTuple):
    """The cells of a file, in three forms. The first of each is the empty cell."""

    written: np.ndarray
    values: np.ndarray  # once cleaned
    numbers: np.ndarray  # the value of a plain number under the usual mark, and else NaN


@dataclass
class Grid:
    """A file's rows that are not empty. They may differ in length.

    `codes` has the cells of all rows, end to end. Row r is the lengths[r] codes from starts[r] on,
    and is on the file's line lines[r]. A code is a place in the `store`. Equal cells mostly share
    one, so that they are stored and cleaned once. Every empty cell has the code 0.
    """

    codes: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    lines: np.ndarray
    store: Store
    format: Format
    empty_lines: tuple[int, ...] = ()  # of the rows that have all their cells, and all empty

    def with_empty_rows(self, below: int) -> "Grid":
        """The grid with its empty rows put back, as far as they are below this line."""
        lines = [line for line in self.empty_lines if line > below]
        width = self.lengths.max()
        places = self.lines.searchsorted(lines)
        return replace(
            self,
            codes=np.pad(self.codes, (0, width)),  # they all share these empty cells
            starts=np.insert(self.starts, places, len(self.codes)),
            lengths=np.insert(self.lengths, places, width),
            lines=np.insert(self.lines, places, lines),
            empty_lines=(),
        )

    def row_codes(self, r: int) -> np.ndarray:
        start = self.starts[r]
        return self.codes[start : start + self.lengths[r]]

    def row(self, r: int) -> list[Cell]:
        return self.store.values[self.row_codes(r)].tolist()


class CodedRows(NamedTuple):
    """All rows of a file. The code of a cell is its place in `cells`."""

    codes: np.ndarray
    cells: list[Cell]
    lengths: np.ndarray
    lines: np.ndarray


def collect(form: Format, rows: Rows) -> Grid:
    """The grid of these rows, with clean cells and without the rows that are empty."""
    codes, cells, lengths, lines = _code_cells(iter(rows))
    written = np.fromiter(cells, object, len(cells))
    numbers = plain_numbers(cells, form.usual_mark)
    others = np.flatnonzero(np.isnan(numbers))  # a plain number is clean already
    values = written.copy()
    values[others] = [clean(cell) if isinstance(cell, str) else cell for cell in written[others]]

    # A cell of blanks is empty too. The smallest type that holds the codes saves most memory.
    new_codes = np.arange(len(values), dtype=np.min_scalar_type(len(values)))
    new_codes[others[values[others] == ""]] = 0
    codes = new_codes[codes]
    if not codes.any():
        raise ValueError("the file has no rows of data" if form.headings else "the file is empty")
    starts = np.cumsum(lengths) - lengths
    filled = np.maximum.reduceat(codes, starts) > 0  # by each row's greatest code
    store = Store(written, values, numbers)
    empty_lines = tuple(lines[~filled & (lengths >= lengths[filled].max())].tolist())
    return Grid(codes, starts[filled], lengths[filled], lines[filled], store, form, empty_lines)


def _code_cells(rows: Iterator[Row]) -> CodedRows:
    """A code for each cell as it is written.

    Most of the reader's time goes here. So no Python loop runs over the cells, and rows are taken
    in batches, which saves a third of it.
    """
    next_code = count(1).__next__
    code_of: dict[Cell, int] = defaultdict(next_code, {"": 0})  # looking up a new cell adds it
    unshared: list[Cell] = [""]
    codes = array("I")
    lengths = array("q")
    lines = array("q")
    batch = list(islice(rows, ROWS_PER_BATCH))
    share_codes = not batch or _cells_may_repeat(batch[-1][1])
    while batch:
        batch_lines, batch_rows = zip(*batch, strict=True)
        lines.extend(batch_lines)
        lengths.extend(map(len, batch_rows))
        widest = max(lengths[-len(batch) :])
        so_far = len(codes) + len(unshared) - 1
        check_size(rows=len(lines) - 1, columns=widest, cells=so_far)  # one row may be a header
        cells = list(chain.from_iterable(batch_rows))
        if not share_codes:
            unshared += cells
        elif len(cells) > 1:
            codes.fromlist(list(itemgetter(*cells)(code_of)))  # looks all up in one call
        else:
            codes.append(code_of[cells[0]])
        batch = list(islice(rows, ROWS_PER_BATCH))
    if share_codes:
        return CodedRows(np.asarray(codes), list(code_of), np.asarray(lengths), np.asarray(lines))
    return CodedRows(np.arange(1, len(unshared)), unshared, np.asarray(lengths), np.asarray(lines))


def _cells_may_repeat(row: Sequence[Cell]) -> bool:
    """In a wide table of measurements few do, and seeking them would take a third of the time."""
    return len(row) < LEAST_WIDE or len(set(row[:LEAST_WIDE])) < 0.9 * LEAST_WIDE


def from_matrix(form: Format, matrix: Array, labels: np.ndarray | None) -> Grid:
    """The grid of a dense or sparse matrix of numbers. Any labels become its decision."""
    height, width = matrix.shape
    if not height or not width:
        raise ValueError("the file has no rows of data")
    check_size(rows=height, columns=width, cells=height * width)
    if not isinstance(matrix, np.ndarray):
        matrix = matrix.toarray()
    codes, numbers = _code_numbers(matrix)
    # Before the matrix's numbers come the empty cell, the zero that a sparse file omits, and NaN.
    codes += 3
    numbers = np.concatenate([[np.nan, 0, np.nan], numbers])
    values = numbers.astype(object)
    values[:3] = ["", 0.0, "?"]
    headings = [Heading()] * width
    if labels is not None:
        headings.append(Heading(role="decision"))
        label_codes, classes = pd.factorize(np.array(list(map(_as_cell, labels.tolist())), object))
        codes = np.column_stack([codes, len(values) + label_codes])
        values = np.concatenate([values, classes])
        numbers = np.concatenate([numbers, np.full(len(classes), np.nan)])
    return Grid(
        codes=codes.astype(np.min_scalar_type(len(values))).ravel(),
        starts=np.arange(height) * len(headings),
        lengths=np.full(height, len(headings)),
        lines=np.arange(height) + 1,
        store=Store(values, values, numbers),
        format=form._replace(headings=headings),
    )


def _code_numbers(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A matrix of codes, and the numbers at those places. NaN gets the code -1."""
    numbers = matrix.ravel()
    if _cells_may_repeat(matrix[-1].tolist()):
        codes, numbers = pd.factorize(numbers)
    else:
        codes = np.where(np.isnan(numbers), -1, np.arange(len(numbers)))
    return codes.reshape(matrix.shape), numbers


def _as_cell(label: str | float) -> Cell:
    if isinstance(label, str):
        return clean(label)
    return "?" if np.isnan(label) else float(label)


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
