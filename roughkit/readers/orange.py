"""Orange's format: delimited text, whose header gives each column a name, a type and flags.

A type is "continuous", "discrete", "string" or "time", or its first letter, or a list of values.
A flag is "class", "ignore", "meta" or "weight", or its first letter. The header has three forms:

- in words: a row of names, a row of types, and usually a row of flags;
- in letters: a row of names, and a row such as C, D, cD, with types in capitals and flags not;
- in prefixes: one row, with such letters before the names, as in cD#iris.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from .declared import declared_format
from .grid import Format, Heading, Rows, TextRow, clean

# The whole of one cell in each kind of row. Any of them may be empty.
TYPE = re.compile(r"c|continuous|numeric|n|d|discrete|categorical|s|string|text|t|time|\S+( \S+)+|")
FLAGS = re.compile(r"((c|class|i|ignore|m|meta|w|weight|-dc \S+|[^\s=]+=(\\ |\S)*+)( +|$))*")
LETTERS = re.compile(r"[cmi][CDST]?|[CDST][cmi]?|")
PREFIX = re.compile(rf"(?!#)({LETTERS.pattern})#(?=\w)")
SETTING = re.compile(r"-dc \S+|\S+=(\\ |\S)*")  # among the flags, and of no use to us: unit=m

NUMERIC_TYPES = ("c", "continuous", "n", "numeric")
TEXT_TYPES = ("s", "string", "text")


class Header(NamedTuple):
    """How many rows a header takes, and what it says of each column. The lists may stop short."""

    height: int
    names: list[str]
    types: list[str]
    flags: list[str]


def read_orange(
    top: Sequence[TextRow], rest: Iterable[TextRow], suffix: str
) -> tuple[Format, Rows] | None:
    """The declarations and the rows of data; or None if the `top` three rows show no header."""
    header = _find_header([[clean(cell) for cell in cells] for _, cells in top], suffix)
    if header is None:
        return None
    width = max((j + 1 for j, name in enumerate(header.names) if name), default=1)
    names = _resized(header.names, width)
    types = _resized(header.types, width)
    flags = _resized(header.flags, width)
    headings = list(map(_heading, names, types, flags))
    form = declared_format("Orange", headings, missing=["~", "NA", "nan", "."], decimal=None)
    return form, _rows_of_width(chain(top[header.height :], rest), width)


def _find_header(rows: list[list[str]], suffix: str) -> Header | None:
    """The header in the first of the three forms that fits the file's top rows, if one does."""
    names, second, third = [*rows, [], [], []][:3]  # the file may have fewer rows
    if all(map(TYPE.fullmatch, second)):
        if len(rows) == 3 and all(map(FLAGS.fullmatch, third)):
            if _are_surely_types_and_flags(second + third, suffix):
                return Header(3, names, second, third)
        elif _is_surely_types(second, third):
            return Header(2, names, second, [])
    if _is_surely_letters(second):
        return _header_from_letters(2, names, second)
    return _header_in_prefixes(names)


def _are_surely_types_and_flags(cells: list[str], suffix: str) -> bool:
    """Single letters could be data, so we want a whole word; except in Orange's own .tab files."""
    signs = {"continuous", "discrete", "class"}
    if suffix == ".tab":
        signs |= {"c", "d"}
    return not signs.isdisjoint(cells)


def _is_surely_types(row: list[str], below: list[str]) -> bool:
    """Whether the row names a type in full, and shares no cell with the row below, as data may."""
    return ("continuous" in row or "discrete" in row) and set(row).isdisjoint(below)


def _is_surely_letters(row: list[str]) -> bool:
    """Whether the row has only Orange's letters, and among them those of a discrete class."""
    return all(map(LETTERS.fullmatch, row)) and ("cD" in row or "Dc" in row)


def _header_in_prefixes(cells: list[str]) -> Header | None:
    """The header of one row, if any of its cells has a prefix, as in cD#iris."""
    names = []
    letters = []
    for cell in cells:
        prefix = PREFIX.match(cell)
        if prefix:
            letters.append(prefix[1])
            names.append(cell[prefix.end() :])
        else:
            letters.append("")
            names.append(cell)
    if not any(letters):
        return None
    return _header_from_letters(1, names, letters)


def _header_from_letters(height: int, names: list[str], letters: list[str]) -> Header:
    """Part each column's letters, such as cD, into its type, "d", and its flag, "c"."""
    types = [pair.strip("cmi").lower() for pair in letters]
    flags = [pair.strip("CDST") for pair in letters]
    return Header(height, names, types, flags)


def _heading(name: str, column_type: str, flags: str) -> Heading:
    """A column's type and flags in the reader's terms. Free text and meta columns are ignored."""
    initials = {flag[0] for flag in SETTING.sub("", flags).split()}
    if "w" in initials:
        raise ValueError(
            f"column {name!r} holds row weights, which are not supported; flag it as ignore"
        )
    role = ""
    if "i" in initials or "m" in initials or column_type in TEXT_TYPES:
        role = "ignored"
    elif "c" in initials:
        role = "decision"
    kind = ""
    if column_type in NUMERIC_TYPES:
        kind = "numeric"
    elif column_type:
        kind = "nominal"
    return Heading(name, kind, role)


def _rows_of_width(rows: Iterable[TextRow], width: int) -> Rows:
    """A row may stop short of its last, empty cells. It may have no value beyond them."""
    for line, cells in rows:
        if any(map(clean, cells[width:])):
            raise ValueError(
                f"line {line} has {len(cells)} cells where {width} columns are declared"
            )
        yield line, _resized(cells, width)


def _resized(cells: list[str], width: int) -> list[str]:
    """The cells, cut or filled up with empty ones to this width."""
    return cells[:width] + [""] * (width - len(cells))
