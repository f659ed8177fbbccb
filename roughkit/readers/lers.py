"""LERS's format: each column's role, then their names, and then a row on each line.

< a a d >
[ degrees wind play ]
21.5 weak yes

The line of roles may be absent. The last column is then assumed to be the decision.
"""

import re
from typing import TextIO

from .declared import declared_format, split_row, statements
from .grid import Format, Heading, Rows

HEADER = re.compile(r"(?:<(?P<letters>[adxn\s]+)>)?\s*\[(?P<names>.*)\]")
ROLES = {"d": "decision", "x": "ignored"}  # any other letter marks an attribute


def read_lers(text: TextIO) -> tuple[Format, Rows]:
    """The declarations, and the rows of data."""
    lines = statements(text, comment="!")
    header_lines = []
    for _, content in lines:
        header_lines.append(content)
        if "]" in content:
            break
    headings = _headings(" ".join(header_lines))
    rows = ((line, split_row(content, line, len(headings))) for line, content in lines)
    return declared_format("LERS", headings, missing=["-", "*"]), rows


def _headings(header: str) -> list[Heading]:
    """Pair the letters between < and > with the names between [ and ]."""
    found = HEADER.fullmatch(header)
    if found and not found["letters"]:
        return [Heading(name) for name in found["names"].split()]
    if not found or len(found["letters"].split()) != len(found["names"].split()):
        raise ValueError(
            "a LERS file starts with a role for each column, as < a a d >, "
            "and then their names in [ ]"
        )
    pairs = zip(found["names"].split(), found["letters"].split(), strict=True)
    return [Heading(name, role=ROLES.get(letter, "")) for name, letter in pairs]
