"""Weka's ARFF, dense or sparse, and KEEL's dialect of it.

@relation weather
@attribute degrees real            % KEEL may add a range, as in real [0, 40]
@attribute play {no, yes}
@inputs degrees                    % only in KEEL, like @outputs
@data
21.5, yes
{0 18}                             % a sparse row: pairs of a column and its value
"""

import re
from collections.abc import Iterator
from typing import TextIO

from .declared import (
    QUOTED,
    Statement,
    declared_format,
    split_at_blanks,
    split_at_commas,
    split_row,
    statements,
    unquote,
)
from .grid import Format, Heading, Rows, check_size, clean

# A line up to the first % outside quotes. A quote counts only at the start of a value.
BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{QUOTED})|[^%])*+")
KEYWORD = re.compile(r"(?i)(@relation|@attribute|@inputs?|@outputs?|@data)\s*(.*)")
ATTRIBUTE = re.compile(
    rf"(?P<name>{QUOTED}|[^\s{{]+)\s*"
    r"(?:\{(?P<values>.*)\}|(?P<type>numeric|real|integer|string|date)\b.*)",
    re.IGNORECASE,
)
NUMERIC_TYPES = ("numeric", "real", "integer")
ROW_WEIGHT = re.compile(r"[\s,}]\{[^{}]*\}$")  # as in: 21.5, yes, {2}


def read_arff(text: TextIO) -> tuple[Format, Rows]:
    """The declarations, and the rows of data."""
    lines = statements(map(_without_comment, text), comment="%")
    form = _read_header(lines)
    data = list(lines)
    width = len(form.headings)
    check_size(rows=len(data), columns=width, cells=len(data) * width)  # before sparse rows expand
    zeros = [_zero(heading) for heading in form.headings]
    return form, ((line, _read_row(content, line, zeros)) for line, content in data)


def _without_comment(line: str) -> str:
    if "%" not in line:
        return line
    before = BEFORE_COMMENT.match(line)
    return before[0] if before else line


def _read_header(lines: Iterator[Statement]) -> Format:
    """Read the declarations up to @data, so that only the rows are left in `lines`."""
    headings = []
    names_by_role = {}  # what KEEL lists under "@input" and "@output"
    for line, content in lines:
        statement = KEYWORD.match(content)
        if not statement:
            raise _unexpected(content, line)
        keyword = statement[1].lower().removesuffix("s")
        rest = statement[2]
        if keyword == "@data":
            break
        if keyword == "@attribute":
            attribute = ATTRIBUTE.fullmatch(rest)
            if not attribute:
                raise _unexpected(content, line)
            headings.append(_heading(attribute))
        elif keyword in ("@input", "@output"):
            names_by_role[keyword] = _declared_names(rest, line, headings)
    if names_by_role:
        headings = _with_keel_roles(headings, names_by_role)
        return declared_format("KEEL", headings, missing=["<null>", "unlabeled"])
    return declared_format("ARFF", headings, missing=["<null>"])


def _unexpected(content: str, line: int) -> ValueError:
    return ValueError(
        f"line {line}: expected @data, or @attribute with a name and numeric, string, date or "
        f"{{values}}, not {content[:60]!r}"
    )


def _heading(attribute: re.Match[str]) -> Heading:
    """The heading of a match of ATTRIBUTE: a name, and either a type or its values in braces."""
    parts = attribute.groupdict(default="")
    kind = "numeric" if parts["type"].lower() in NUMERIC_TYPES else "nominal"
    name = clean(unquote(parts["name"]))
    values = parts["values"]
    allowed = split_at_commas(values) if "," in values else split_at_blanks(values)
    return Heading(name, kind, allowed=[clean(value) for value in allowed])


def _declared_names(content: str, line: int, headings: list[Heading]) -> set[str]:
    """The names after @inputs or @outputs, which must be those of attributes."""
    names = {clean(name) for name in split_at_blanks(content)}
    undeclared = names - {heading.name for heading in headings}
    if undeclared:
        raise ValueError(f"line {line}: {min(undeclared)!r} is not a declared attribute")
    return names


def _with_keel_roles(headings: list[Heading], names_by_role: dict[str, set[str]]) -> list[Heading]:
    """Outputs are decisions, and what is neither input nor output is ignored.

    If only one of the two is listed, all other attributes belong to the other.
    """
    names = {heading.name for heading in headings}
    inputs = names_by_role.get("@input", names)
    outputs = names_by_role.get("@output", names - inputs)
    with_roles = []
    for heading in headings:
        if heading.name in outputs:
            heading = heading._replace(role="decision")
        elif heading.name not in inputs:
            heading = heading._replace(role="ignored")
        with_roles.append(heading)
    return with_roles


def _zero(heading: Heading) -> str:
    """The value that a sparse row leaves out: the first that is declared, or else 0."""
    return heading.allowed[0] if heading.allowed else "0"


def _read_row(content: str, line: int, zeros: list[str]) -> list[str]:
    """The cells of a dense or sparse row. `zeros` has what a sparse row holds by default."""
    if content[-1] == "}" and ROW_WEIGHT.search(content):
        raise ValueError(
            f"line {line} ends in a row weight, and weights are not supported; remove them"
        )
    if content[0] == "{":
        return _read_sparse_row(content, line, zeros)
    return split_row(content, line, len(zeros))


def _read_sparse_row(content: str, line: int, zeros: list[str]) -> list[str]:
    """The row of `zeros`, with the cells that a text such as {0 18, 3 yes} sets."""
    words = split_at_blanks(content[1:-1])
    columns = words[::2]
    values = words[1::2]
    columns_exist = all(column.isdecimal() and int(column) < len(zeros) for column in columns)
    if content[-1] != "}" or len(columns) != len(values) or not columns_exist:
        raise ValueError(
            f"line {line}: a sparse row is {{column value, ...}}, "
            f"with columns from 0 to {len(zeros) - 1}"
        )
    row = zeros.copy()
    for column, value in zip(columns, values, strict=True):
        row[int(column)] = value
    return row
