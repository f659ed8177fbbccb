"""Tables and costs from users' files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import number, one_of, unknown
from .._coding import has_fraction, looks_continuous, looks_numeric
from ..table import DecisionTable, Names, Source, warn_undecided
from .files import read_grid
from .layout import find_body, split_header
from .numbers import is_number
from .values import interpret, warn_of_footer, warn_of_slips


def read_table(
    path: str | PathLike[str],
    *,
    decision: str | None = None,
    header: bool | None = None,
    sep: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    missing: Iterable[Any] | str | None = None,
    numeric: Names | None = None,
    drop: Names | None = None,
    decimal: str | None = None,
) -> DecisionTable:
    """Read CSV, TSV, UCI's `.data`, ARFF or xlsx; any other suffix is delimited text.

    The encoding, separator, decimal mark and header are found unless given; `table.describe()` says what was
    understood. The decision is the last column unless named, in any letter case. Without a header the columns are
    a1, a2, … and class. `?` and empty cells are missing, as are the texts in `missing`, and NA in a column of numbers.
    """
    path = Path(path).expanduser()
    with _naming(path):
        one_of("value of header", header, [None, True, False])
        one_of("decimal mark", decimal, [None, ".", ","])
        grid = read_grid(path, sep, sheet, encoding)
        names, body = split_header(find_body(grid), grid, header, usually=path.suffix.lower() != ".data")
        notes, separator, textual = grid.notes, grid.separator, grid.nominal
        del grid  # its cells are the largest thing in memory
        gaps = {"", "?", *(str(text).strip() for text in _several(missing))}
        dropped = {_match("column", name, names) for name in _several(drop)}
        # A last column with a name but no values, such as "Notes", is no decision.
        kept = [name for name in names if name not in dropped]
        filled = [name for name, column in zip(names, body.columns, strict=True) if name in kept and any(column.texts)]
        if len(kept) < 2 or not filled:
            raise ValueError("a table needs a decision and at least one other column")
        decision = filled[-1] if decision is None else _match("decision column", decision, kept)
        named = None if numeric is None else [_match("column", name, kept) for name in _several(numeric)]
        decided = body.columns[names.index(decision)]
        # Totals and remarks have no decision, and must not count against a column of numbers.
        undecided = np.array([text in gaps for text in decided.texts])[decided.codes]
        if undecided.any() and not undecided.all():
            body = body.take(~undecided)
            warn_undecided(undecided, decision)
        columns = {name: column for name, column in zip(names, body.columns, strict=True) if name in kept}
        lenient = [decision, *(() if named is None else set(kept) - set(named))]
        values, counted = interpret(columns, body.lines, gaps, decimal, separator, textual - {*(named or ())}, lenient)
        if decision in counted and looks_continuous(values[decision].categories, len(body.lines)):
            raise ValueError(
                f"the decision {decision!r} (column {names.index(decision) + 1}, from line {body.lines[0]}) is "
                "continuous, "
                f"with {len(values[decision].categories)} distinct numbers; name the column of classes as the decision"
            )
        if decision in counted and has_fraction(values[decision].categories):  # classes 1.1 and 1.10 are two
            values |= interpret({decision: columns[decision]}, body.lines, gaps | {"NA"}, None, None, [decision])[0]
        warn_of_footer(values[decision], body.lines)
        for name, column in values.items():
            warn_of_slips(name, column, name == decision)
        if named is None:
            named = [name for name in counted if name != decision and looks_numeric(values[name].categories)]
        table = DecisionTable.from_frame(pd.DataFrame(values), decision=decision, numeric=named)
    return replace(table, _source=Source(", ".join([path.name, *notes]), body.lines))


def read_costs(path: str | PathLike[str]) -> dict[str, float]:
    """Read a file of two columns, attribute and cost, with or without a header, for `table.with_costs`."""
    path = Path(path).expanduser()
    with _naming(path):
        grid = read_grid(path)
        if (version := re.fullmatch(r"# *format: *(\d+)", grid.row(0)[0])) and version[1] != "1":
            raise ValueError(f"this cost file has format {version[1]}, from a newer roughkit; upgrade to read it")
        body = find_body(grid)
        if len(body.columns) != 2:
            raise ValueError(f"a cost file has two columns, attribute and cost, not {len(body.columns)}")
        if len(body.lines) > 1 and body.row(0)[1][:1].isalpha():
            body = body.take(slice(1, None))
        rows = [(line, *body.row(r)) for r, line in enumerate(body.lines)]
        for line, name, text in rows:
            if not is_number(text):
                raise ValueError(f"line {line}: the cost of {name!r} must be a number, not {text!r}")
        values, counted = interpret({"cost": body.columns[1]}, body.lines, (), None, grid.separator)
        if not counted:
            raise ValueError("the costs mix decimal points and decimal commas; use one of them")
        costs: dict[str, float] = {}
        for (line, name, _), cost in zip(rows, values["cost"], strict=True):
            if name in costs:
                raise ValueError(f"line {line}: {name!r} is given a second cost")
            costs[name] = number(f"line {line}: the cost of {name!r}", cost, 0)
    return costs


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _several(given: Any) -> list[Any]:
    return (
        [] if given is None else list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )


def _match(kind: str, name: Any, names: list[str]) -> str:
    """The column of this name, or the only one that differs from it in case alone."""
    name = str(name).strip()
    alike = [name] if name in names else [other for other in names if other.casefold() == name.casefold()]
    if len(alike) != 1:
        raise unknown(kind, name, names)
    return alike[0]
