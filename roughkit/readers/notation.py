"""How a file writes its cells: its marks for missing, its decimal mark, and its unnamed columns.

A table remembers this in `table.notation`, so that later files can be read in the same terms.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .._checks import one_of
from .body import Body
from .numbers import Cell, is_number, to_numbers


class Notation(NamedTuple):
    """Saved rules hold these fields as JSON, so their names and meanings must stay."""

    missing: Sequence[str] = ()  # the user's own marks
    decimal: str | None = None
    separator: str | None = None  # another separator may come with another decimal mark
    width: int | None = None  # the number of columns, if the file gives them no names
    first_index: int | None = None  # of a LIBSVM file's features: 0 or 1


def with_notation(body: Body, decimal: str | None, missing: Iterable[str]) -> Body:
    """The body with this decimal mark and these marks for missing in its format."""
    one_of("decimal mark", decimal, [None, ".", ","])
    form = body.format._replace(missing=body.format.missing | _missing_cells(missing))
    if decimal:
        form = form._replace(decimal=decimal)
    return body._replace(format=form)


def _missing_cells(texts: Iterable[str]) -> set[Cell]:
    """A number is also added as a float, so that -9 matches -9.0."""
    cells: set[Cell] = set()
    for text in texts:
        cells.add(text)
        if is_number(text):
            mark = "." if is_number(text, ".") else ","
            cells.add(to_numbers(np.array([text], object), mark).item())
    return cells


def as_texts(option: object) -> list[str]:
    """An option that is None, one item or several, as a list of texts."""
    if option is None:
        return []
    if isinstance(option, Iterable) and not isinstance(option, str):
        return [str(item).strip() for item in option]
    return [str(option).strip()]
