"""A table's cells by column, on their way from a file's grid to a `DecisionTable`.

A column lists each distinct cell once, so most guesses cost little however many rows there are. It
does so only when asked, so that a column which no guess looks at costs next to nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import unknown
from .grid import Format, Heading, Store
from .numbers import Cell, as_text

SAMPLED_COLUMNS = 100  # at each end of a wide table


@dataclass(eq=False)
class Column:
    """Row i holds stored[cells[i]], which is also values[codes[i]].

    The `values` are distinct and in order of first appearance, so the code 0 stands for the first
    row's cell. Missing cells, such as "" and "?", are still among them.
    """

    cells: np.ndarray
    stored: np.ndarray  # the values of the whole file's store
    heading: Heading

    @property
    def name(self) -> str:
        return self.heading.name

    @property
    def codes(self) -> np.ndarray:
        codes, _ = self._codes_and_values
        return codes

    @property
    def values(self) -> np.ndarray:
        _, values = self._codes_and_values
        return values

    @cached_property
    def _codes_and_values(self) -> tuple[np.ndarray, np.ndarray]:
        codes, used = pd.factorize(self.cells)
        shared, values = pd.factorize(self.stored[used])  # the store may hold a value twice
        return shared.astype(np.min_scalar_type(len(values)))[codes], values

    def with_heading(self, **changes: Any) -> "Column":
        """The same cells under a heading with these changes, such as another `name`."""
        return Column(self.cells, self.stored, self.heading._replace(**changes))


class Body(NamedTuple):
    """A rectangle of cells."""

    columns: list[Column]
    lines: np.ndarray  # each row's line in the file
    format: Format
    store: Store
    notes: tuple[str, ...] = ()  # on how the file was understood, for `table.describe()`

    def row(self, r: int) -> list[Cell]:
        return [column.stored[column.cells[r]] for column in self.columns]

    def take(self, rows: np.ndarray | slice) -> "Body":
        """The body with only these rows."""
        columns = [
            Column(column.cells[rows], column.stored, column.heading) for column in self.columns
        ]
        return self._replace(columns=columns, lines=self.lines[rows])

    def with_columns(self, columns: list[Column]) -> "Body":
        return self._replace(columns=columns)

    def without_empty_columns(self) -> "Body":
        """A column stays if the file declares it."""
        if self.format.headings:
            return self
        return self.with_columns([c for c in self.columns if np.count_nonzero(c.cells)])

    def sampled_columns(self) -> list[Column]:
        """All columns, or those at both ends of a wide table, which are enough for a guess."""
        if len(self.columns) <= 2 * SAMPLED_COLUMNS:
            return self.columns
        return self.columns[:SAMPLED_COLUMNS] + self.columns[-SAMPLED_COLUMNS:]

    def with_note(self, note: str) -> "Body":
        return self._replace(notes=(*self.notes, note))

    def first_cell(self, column: Column, among: np.ndarray) -> tuple[int, str]:
        """The line and text of the column's first cell whose value is marked in `among`."""
        row = np.argmax(among[column.codes])
        return self.lines[row], as_text(column.values[column.codes[row]])


def find_names(given: Sequence[str], columns: list[Column], kind: str = "column") -> list[str]:
    """The columns' own names for those that a user gave, perhaps in another letter case.

    A name that fits no column, or several, is refused as an unknown `kind`.
    """
    names = dict.fromkeys(column.name for column in columns)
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
