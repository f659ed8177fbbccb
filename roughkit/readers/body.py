"""A table's cells by column, on their way from a file's grid to a `DecisionTable`.

A column holds each distinct cell once, so most guesses cost little however many rows there are.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._checks import unknown
from .grid import Format, Heading
from .numbers import Cell, as_text


class Column(NamedTuple):
    """Row i holds values[codes[i]].

    The values are in order of first appearance, so the code 0 stands for the first row's cell.
    Missing cells, such as "" and "?", are still among them.
    """

    codes: np.ndarray
    values: np.ndarray
    heading: Heading

    @property
    def name(self) -> str:
        return self.heading.name

    def with_heading(self, **changes: str) -> "Column":
        """The same cells under another `name`, `kind` or `role`."""
        return self._replace(heading=self.heading._replace(**changes))


def make_column(codes: np.ndarray, values: np.ndarray, heading: Heading) -> Column:
    """The column of the cells values[codes], which keeps only the values that occur."""
    codes, used = pd.factorize(codes)
    return Column(codes.astype(np.min_scalar_type(len(used))), values[used], heading)


class Body(NamedTuple):
    """A rectangle of cells."""

    columns: list[Column]
    lines: np.ndarray  # each row's line in the file
    format: Format
    notes: tuple[str, ...] = ()  # on how the file was understood, for `table.describe()`

    def row(self, r: int) -> list[Cell]:
        return [column.values[column.codes[r]] for column in self.columns]

    def take(self, rows: np.ndarray | slice) -> "Body":
        """The body with only these rows."""
        columns = [
            make_column(column.codes[rows], column.values, column.heading)
            for column in self.columns
        ]
        return self._replace(columns=columns, lines=self.lines[rows])

    def with_columns(self, columns: list[Column]) -> "Body":
        return self._replace(columns=columns)

    def with_note(self, note: str) -> "Body":
        return self._replace(notes=(*self.notes, note))

    def first_cell(self, column: Column, among: np.ndarray) -> tuple[int, str]:
        """The line and text of the column's first cell whose value is marked in `among`."""
        row = np.argmax(among[column.codes])
        return self.lines[row], as_text(column.values[column.codes[row]])


def find_names(given: list[str], columns: list[Column], kind: str = "column") -> list[str]:
    """The columns' own names for those that a user gave, perhaps in another letter case.

    A name that fits no column, or several, is refused as an unknown `kind`.
    """
    names = [column.name for column in columns]
    found = []
    for name in given:
        if name in names:
            found.append(name)
            continue
        alike = [other for other in names if other.casefold() == name.casefold()]
        if len(alike) != 1:
            raise unknown(kind, name, names)
        found.append(alike[0])
    return found
