"""Cost files: two columns, with an attribute's name and its test cost in each row."""

import re
from os import PathLike
from pathlib import Path

import pandas as pd

from .._checks import number
from .body import Body
from .files import errors_naming, read_grid
from .grid import Grid
from .layout import find_body
from .numbers import as_text
from .values import interpret


def read_costs(path: str | PathLike[str]) -> dict[str, float]:
    """Read the attributes' test costs, for `table.with_costs`.

    Parameters
    ----------
    path : str or Path
        A file of two columns, attribute and cost, with or without a header.
    """
    path = Path(path).expanduser()
    with errors_naming(path):
        grid = read_grid(path)
        _check_version(grid)
        body = find_body(grid)
        if len(body.columns) != 2:
            raise ValueError(
                f"a cost file has two columns, attribute and cost, not {len(body.columns)}"
            )
        if _has_header(body):
            body = body.take(slice(1, None))
        return _costs_by_name(body)


def _check_version(grid: Grid) -> None:
    """A cost file may open with "# format: 1". A later format is refused."""
    first_line = " ".join(as_text(cell) for cell in grid.row(0))
    version = re.match(r"# *format: *(\d+)", first_line)
    if version and version[1] != "1":
        raise ValueError(
            f"this cost file has format {version[1]}, from a newer roughkit; upgrade to read it"
        )


def _has_header(body: Body) -> bool:
    """Whether the first of several rows has a word in place of a cost."""
    _, cost = body.row(0)
    return len(body.lines) > 1 and as_text(cost)[:1].isalpha()


def _costs_by_name(body: Body) -> dict[str, float]:
    """Read the second column as a table's measurements are, with units and decimal commas."""
    cost_column = body.columns[1].with_heading(name="cost", kind="numeric")
    coded = interpret(body.with_columns([cost_column])).columns["cost"]
    amounts = pd.Categorical.from_codes(*coded)
    costs: dict[str, float] = {}
    for r, line in enumerate(body.lines):
        name_cell, cost_cell = body.row(r)
        name = as_text(name_cell)
        if name in costs:
            raise ValueError(f"line {line}: {name!r} is given a second cost")
        amount = amounts[r]
        if pd.isna(amount):
            amount = cost_cell  # so that the refusal below quotes what the file has
        costs[name] = number(f"line {line}: the cost of {name!r}", amount, low=0)
    return costs
