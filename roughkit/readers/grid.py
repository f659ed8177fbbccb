"""The grid of typed cells that every format gives, and the limits on its size."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from .numbers import Cell, is_number

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 5_000_000, 20_000, 250_000_000
MOST_BYTES, MOST_UNPACKED_BYTES = 2 * 10**9, 5 * 10**8
LEAST_MEMORY, MOST_MEMORY = (
    2 * 10**8,
    4 * 10**9,
)  # bytes that a parser is allowed, by the size of its file
Rows = Iterable[
    tuple[int, Sequence[Cell]]
]  # each has a cell at least, and comes with its line in the file


MISSING: frozenset[Cell] = frozenset({"", "?"})


class Heading(NamedTuple):
    """What is declared of one column."""

    name: str = ""
    kind: str = ""  # "numeric" or "nominal"; if empty, its cells decide
    role: str = ""  # "decision" or "ignored"; if empty, it is an attribute
    allowed: Sequence[str] = ()  # a nominal column's values, where they are listed


class Format(NamedTuple):
    """What a file says of itself, besides its cells."""

    description: str
    headings: Sequence[
        Heading
    ] = ()  # if it declares its columns, every row is data: there is no title or header
    separator: str | None = None
    decimal: str | None = None
    missing: frozenset[Cell] = MISSING


@dataclass
class Grid:
    """A file's rows that are not empty. Row r is the lengths[r] codes from starts[r] on. A code is a place in
    `values`, so that each distinct cell is stored and cleaned once; code 0 is the empty cell."""

    codes: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    lines: np.ndarray
    values: np.ndarray
    format: Format

    def row(self, r: int) -> list[Cell]:
        return self.values[self.codes[self.starts[r] :][: self.lengths[r]]].tolist()


def collect(form: Format, rows: Rows) -> Grid:
    code_of: dict[Cell, int] = defaultdict(
        count(1).__next__, {"": 0}
    )  # a new cell gets the next code
    found, widths, places = array("I"), array("q"), array("q")
    rows = iter(rows)
    while batch := list(
        islice(rows, 64)
    ):  # most of the time goes here, and batches save a third of it
        numbers, contents = zip(*batch, strict=True)
        places.extend(numbers)
        widths.extend(map(len, contents))
        check_size(len(places) - 1, max(widths[-len(batch) :]), len(found))
        cells = list(chain.from_iterable(contents))
        found.fromlist(list(itemgetter(*cells)(code_of)) if len(cells) > 1 else [code_of[cells[0]]])
    lengths, lines = np.asarray(widths), np.asarray(places)
    values = np.array(
        [clean(cell) if isinstance(cell, str) else cell for cell in code_of], dtype=object
    )
    del code_of
    # A cell of blanks is empty too. The smallest type that holds the codes saves most of their memory.
    final = np.where(values == "", 0, np.arange(len(values))).astype(
        np.min_scalar_type(len(values))
    )
    codes = final[np.asarray(found)]
    del found
    if not codes.any():
        raise ValueError("the file has no rows of data" if form.headings else "the file is empty")
    starts = lengths.cumsum() - lengths
    filled = np.maximum.reduceat(codes, starts) > 0
    return Grid(codes, starts[filled], lengths[filled], lines[filled], values, form)


def from_matrix(description: str, matrix: Any, labels: np.ndarray | None) -> Grid:
    """The grid of a dense or sparse matrix of numbers, with the labels, if there are any, as its decision."""
    height, width = matrix.shape
    check_size(height, width, height * width)
    matrix, headings = (
        matrix if isinstance(matrix, np.ndarray) else matrix.toarray(),
        [Heading()] * width,
    )
    rows = (row.tolist() for row in matrix)
    if labels is not None:
        rows = ([*row, label] for row, label in zip(rows, labels.tolist(), strict=True))
        headings.append(Heading(role="decision"))
    cells = (
        [v if isinstance(v, str) else float(v) if v == v else "?" for v in row] for row in rows
    )
    return collect(Format(description, headings), enumerate(cells, 1))


def clean(text: str) -> str:
    """Without the blanks and single quotes around it, and with one spelling for characters that look the same."""
    text = text.strip().strip("\ufeff\u200b\x1a")
    if "'" in text and len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1].strip()
    if text.isascii():
        return text
    plain = unicodedata.normalize(
        "NFKC", text
    )  # Chinese input methods type full-width digits and question marks
    if plain == "?" or (is_number(plain) and re.search("[０-９]", text)):
        return plain
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def check_size(rows: int, columns: int, cells: int) -> None:
    within(rows, MOST_ROWS, "rows")
    within(columns, MOST_COLUMNS, "columns")
    within(cells, MOST_CELLS, "cells")


def within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ValueError(
            f"it has more than {limit:,} {what}, the most that the reader takes; split or sample it"
        )
