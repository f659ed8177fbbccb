"""jMAF's ISF format, which also says in which direction each column gets better.

**ATTRIBUTES
+ price: (continuous)
+ safety: [low, high]
- colour: (nominal)         a minus marks a column that is not in use
+ grade: [bad, good]
decision: grade
**PREFERENCES
price: cost                 or gain, or none
**EXAMPLES
21.5 high red good
**END
"""

import re
from collections import defaultdict
from typing import TextIO

from ..table import Order
from .declared import Statement, declared_format, split_at_blanks, split_row, statements
from .grid import Format, Heading, Rows, clean

SECTION = re.compile(r"\*\*([A-Z]{3,})", re.IGNORECASE)
DECISION = re.compile(r"(?i)decision\s*:\s*([^\s(\[].*)")
ATTRIBUTE = re.compile(
    r"(?P<sign>[-+]?)(?P<name>[^:]+):\s*"
    r"(?:\[(?P<values>.*)\]|\((?P<type>continuous|integer|numbercoded|nominal)\))"
    r"(?:[\s,]+(?P<role>decision|description))?",
    re.IGNORECASE,
)
PREFERENCE = re.compile(r"(?i)(?P<name>[^:]+):\s*(?P<direction>gain|cost|none)")
KINDS = {"continuous": "numeric", "integer": "numeric", "numbercoded": ""}  # all else is nominal
ORDERS = {"gain": "up", "cost": "down", "none": "none"}


def read_isf(text: TextIO) -> tuple[Format, Rows]:
    """The declarations, and the rows of data."""
    sections = _sections(text)
    headings = _with_preferences(_headings(sections["ATTRIBUTES"]), sections["PREFERENCES"])
    width = len(headings)
    rows = ((line, split_row(content, line, width)) for line, content in sections["EXAMPLES"])
    return declared_format("ISF", headings, missing=[]), rows


def _sections(text: TextIO) -> dict[str, list[Statement]]:
    """The lines below each title, such as **EXAMPLES."""
    sections: dict[str, list[Statement]] = defaultdict(list)
    title = ""
    for line, content in statements(text, comment=""):
        found = SECTION.fullmatch(content)
        if found:
            title = found[1].upper()
        else:
            sections[title].append((line, content))
    return sections


def _headings(lines: list[Statement]) -> list[Heading]:
    headings: list[Heading] = []
    for line, content in lines:
        decision = DECISION.fullmatch(content)
        attribute = ATTRIBUTE.fullmatch(content)
        if decision:
            place = _place_of(decision[1], headings, line)
            headings[place] = headings[place]._replace(role="decision")
        elif attribute:
            headings.append(_heading(attribute))
        else:
            raise ValueError(
                f"line {line}: expected 'decision: NAME', or a name, a colon and (continuous), "
                f"(integer), (nominal) or [values], not {content[:60]!r}"
            )
    return headings


def _heading(attribute: re.Match[str]) -> Heading:
    """The heading of a match of ATTRIBUTE."""
    parts = attribute.groupdict(default="")
    role = parts["role"].lower()
    if parts["sign"] == "-" or role == "description":
        role = "ignored"
    kind = KINDS.get(parts["type"].lower(), "nominal")
    allowed = [clean(value) for value in split_at_blanks(parts["values"])]
    return Heading(clean(parts["name"]), kind, role, allowed)


def _with_preferences(headings: list[Heading], lines: list[Statement]) -> list[Heading]:
    ordered = headings.copy()
    for line, content in lines:
        preference = PREFERENCE.fullmatch(content)
        if not preference:
            raise ValueError(
                f"line {line}: expected a name, a colon and gain, cost or none, "
                f"not {content[:60]!r}"
            )
        place = _place_of(preference["name"], headings, line)
        order = _order(headings[place], preference["direction"].lower())
        ordered[place] = headings[place]._replace(order=order)
    return ordered


def _order(heading: Heading, direction: str) -> Order:
    """A list of values runs from worst to best under gain, and from best to worst under cost."""
    if not heading.allowed or direction == "none":
        return ORDERS[direction]
    if direction == "cost":
        return tuple(reversed(heading.allowed))
    return tuple(heading.allowed)


def _place_of(name: str, headings: list[Heading], line: int) -> int:
    name = clean(name)
    for place, heading in enumerate(headings):
        if heading.name == name:
            return place
    raise ValueError(f"line {line}: {name!r} is not a declared attribute")
