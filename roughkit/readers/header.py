"""Whether a table's first row is its header, and the names of its columns.

A column lists its distinct `values` in order of first appearance. So `values[0]` is its first
cell, and the rows with the code 0 are those that repeat that cell.
"""

from collections import Counter

import numpy as np

from .._checks import listed, warn
from .body import Body, Column
from .numbers import as_text, is_number

MOST_WIDE_TITLES = 4
ROWS_COMPARED = 2000  # with a row that may be the header below a title
ONE_ROW = "The header must be one row: delete any row of roles above the names"


def split_header(body: Body, header: bool | None, expected: bool) -> Body:
    """The rows of data, in columns that have their names if the file gives any.

    `header` is the user's word on whether there is one. If it is None, we take what is `expected`
    of this type of file, unless the first row looks otherwise.
    """
    if body.format.headings:
        if has_names(body):
            _check_names(body, "the header")
        return body
    if header is not False:
        body = below_wide_titles(body)
    if header is None:
        header = _has_header(_without_repeated_header(body), expected)
    if not header:
        return body.with_note("no header")

    data = below_header(body)
    if _starts_with_row_labels(data):
        data = data.with_columns(data.columns[1:])
        data = data.with_note("unnamed first column of row labels skipped")
    _check_names(data, f"line {body.lines[0]}")
    return data


def below_header(body: Body) -> Body:
    """The rows of data, in columns that are named by the first row."""
    unrepeated = _without_repeated_header(body)
    if len(unrepeated.lines) == 1:
        raise ValueError(f"there are no rows below the header on line {body.lines[0]}")
    data = unrepeated.take(slice(1, None))
    header_lines = listed(np.setdiff1d(body.lines, data.lines, assume_unique=True), show=str)
    names = [" ".join(as_text(cell).splitlines()) for cell in body.row(0)]
    return with_names(data, names).with_note(f"header on line {header_lines}")


def has_names(body: Body) -> bool:
    return any(column.name for column in body.columns)


def numbered_names(count: int, decision: str | None) -> list[str]:
    """The names a1, a2, …. The last is "class", unless the user names another decision."""
    names = [f"a{j + 1}" for j in range(count)]
    if decision is None or str(decision).strip().casefold() == "class":
        names[-1] = "class"
    return names


def with_names(body: Body, names: list[str]) -> Body:
    named = zip(body.columns, names, strict=True)
    return body.with_columns([column.with_heading(name=name) for column, name in named])


def below_wide_titles(body: Body) -> Body:
    """Skip titles that are as wide as the table, and so were taken for rows of it.

    They show by an empty line near the top, followed by a row that is unlike the data below it.
    """
    line_steps = np.diff(body.lines[: MOST_WIDE_TITLES + 1])
    after_empty_line = np.flatnonzero(line_steps > 1) + 1
    for r in reversed(after_empty_line.tolist()):
        below = body.take(slice(r, r + ROWS_COMPARED))
        if len(below.lines) > 5 and not any(map(_first_is_like_rest, below.sampled_columns())):
            note = f"titles skipped on line {listed(body.lines[:r].tolist())}"
            return body.take(slice(r, None)).with_note(note)
    return body


def _without_repeated_header(body: Body) -> Body:
    """Drop later rows that equal the first, as where files were joined. Not if it has a number."""
    repeats = np.arange(1, len(body.lines))
    for column in body.columns:
        first = column.stored[column.cells[0]]
        repeats = repeats[column.stored[column.cells[repeats]] == first]
        if is_number(first) or not len(repeats):
            return body
    return body.take(np.delete(np.arange(len(body.lines)), repeats))


def _has_header(body: Body, expected: bool) -> bool:
    """Guess from the first row. It takes strong signs to overrule what is `expected`."""
    if expected and not _first_is_like_rest(body.columns[-1]):
        return True
    like_data = [_first_is_like_rest(column) for column in body.sampled_columns()]
    if not expected:
        return len(body.lines) > 10 and not any(like_data)
    # One column may be unlike the rest, for it may hold identifiers; but not the decision.
    looks_like_data = sum(like_data) >= max(2, len(like_data) - 1)
    if not looks_like_data or _first_row_numbers_the_columns(body):
        return True
    warn(
        f"line {body.lines[0]} looks like data, so no header is assumed; "
        "pass header=True (--header) if it is one"
    )
    return False


def _first_row_numbers_the_columns(body: Body) -> bool:
    """Whether it reads 0, 1, 2, … or 1, 2, 3, …, as pandas writes for columns with no names."""
    first = [as_text(cell) for cell in body.row(0)]
    count = [str(j) for j in range(len(first) + 1)]
    return first in (count[:-1], count[1:])


def _first_is_like_rest(column: Column) -> bool:
    """Whether the first cell looks like data: it is missing, recurs, or is one of the numbers."""
    if len(column.codes) < 2:
        return False
    first = column.values[0]
    if first in ("", "?") or (column.codes[1:] == 0).any():
        return True
    return is_number(first) and any(map(is_number, column.values[1:20]))


def _starts_with_row_labels(body: Body) -> bool:
    """Whether the first column has no name and no value twice, as pandas and R write an index."""
    first = body.columns[0]
    return not first.name and len(first.values) == len(body.lines)


def _check_names(body: Body, where: str) -> None:
    """Each column needs a name of its own. `where` tells the user where the names are."""
    for j, column in enumerate(body.columns):
        if body.format.separator:
            _refuse_second_separator(column, body.format.separator, where)
        if not column.name:
            line, text = body.first_cell(column, among=column.values != "")
            raise ValueError(
                f"{where}: column {j + 1} has no name, yet line {line} has {text!r} in it. "
                f"{ONE_ROW}"
            )
    counts = Counter(column.name for column in body.columns)
    repeated = [name for name, count in counts.items() if count > 1]
    if repeated:
        raise ValueError(
            f"{where}: duplicate column name {listed(repeated)}. {ONE_ROW}, or rename the column"
        )


def _refuse_second_separator(column: Column, separator: str, where: str) -> None:
    """A semicolon or tab in a column's name and in all its cells may be the true separator."""
    for other in (";", "\t"):
        if other == separator or other not in column.name:
            continue
        if all(other in text for text in column.values):
            raise ValueError(
                f"{where}: both {separator!r} and {other!r} could be the separator; set sep"
            )
