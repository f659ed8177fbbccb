r"""Rseslib's format, with the header inside the file.

\beginheader
missing_value MISSING
degrees numeric
play decision, nominal
\endheader
21.5, yes.
"""

from collections.abc import Iterator
from typing import TextIO

from .declared import Statement, declared_format, split_at_blanks, split_row, statements
from .grid import Format, Heading, Rows

KEYWORDS = ["numeric", "nominal", "decision", "text", "skip"]


def read_rseslib(text: TextIO) -> tuple[Format, Rows]:
    """The declarations, and the rows of data."""
    lines = statements(text, comment="#")
    next(lines)  # \beginheader
    headings = []
    missing = []
    for line, content in lines:
        if content.startswith("\\endheader"):
            break
        words = split_at_blanks(content.partition("{")[0])  # a list of values is not needed
        if words and words[0].lower() == "missing_value":
            missing += words[1:]
        else:
            headings.append(_heading(words, line))
    return declared_format("Rseslib", headings, missing), _read_rows(lines, len(headings))


def _heading(words: list[str], line: int) -> Heading:
    """A column's heading, from its name and the keywords after it, which may be cut short."""
    said: set[str] = set()
    for word in words[1:]:
        said.update(keyword for keyword in KEYWORDS if keyword.startswith(word.lower()))
    if not said - {"decision"}:
        raise ValueError(
            f"line {line}: expected \\endheader, or a name and numeric, nominal, text or skip"
        )
    kind = "numeric" if "numeric" in said else "nominal"
    role = ""
    if "text" in said or "skip" in said:
        role = "ignored"
    elif "decision" in said:
        role = "decision"
    return Heading(words[0], kind, role)


def _read_rows(lines: Iterator[Statement], width: int) -> Rows:
    for line, content in lines:
        if "," in content:  # such a row may end in a full stop
            content = content.removesuffix(".")
        yield line, split_row(content, line, width)
