"""What the text formats that declare their columns share: ARFF, ISF, Rseslib, LERS and Orange."""

import re
from collections.abc import Iterable, Iterator

from .grid import MISSING, Format, Heading

Statement = tuple[int, str]  # the number of a line that says something, and its text

# A value in single or double quotes. Within it, a backslash escapes the next character.
SINGLE_QUOTED = r"'(?:[^'\\]|\\.|'')*+'"
DOUBLE_QUOTED = r'"(?:[^"\\]|\\.)*+"'
QUOTED = f"{SINGLE_QUOTED}|{DOUBLE_QUOTED}"
# Quotes count only around a whole value, so that O'Brien needs none.
BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*+((?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")
BETWEEN_BLANKS = re.compile(rf"{QUOTED}|[^\s,]+")
ESCAPE = re.compile(r"\\.|''")
ESCAPED = {r"\n": "\n", r"\t": "\t", r"\r": "\r"}


def declared_format(
    name: str, headings: list[Heading], missing: list[str], decimal: str | None = "."
) -> Format:
    """The format with these columns, in which `missing` adds to the usual missing cells."""
    if not headings:
        raise ValueError(f"its {name} header declares no attribute")
    return Format(name, headings, decimal=decimal, missing=MISSING.union(missing))


def statements(lines: Iterable[str], comment: str) -> Iterator[Statement]:
    """The lines that are not empty and do not start with the `comment` character."""
    for line, content in enumerate(lines, 1):
        content = content.strip().strip("\ufeff\x1a")  # a byte order mark, and DOS's end of file
        if content and content[0] != comment:
            yield line, content


def split_row(content: str, line: int, width: int) -> list[str]:
    """A row's `width` values: between commas or, if that gives another number, between blanks."""
    has_quotes = "'" in content or '"' in content
    cells = split_at_commas(content) if has_quotes else content.split(",")  # the second is faster
    if len(cells) != width:
        cells = split_at_blanks(content)
    if len(cells) != width:
        raise ValueError(f"line {line} has {len(cells)} values where {width} columns are declared")
    return cells


def split_at_commas(content: str) -> list[str]:
    """The values between commas, without their quotes."""
    return [unquote(value) for value in BETWEEN_COMMAS.findall(content)]


def split_at_blanks(content: str) -> list[str]:
    """The values between runs of blanks and commas, without their quotes."""
    return [unquote(value) for value in BETWEEN_BLANKS.findall(content)]


def unquote(value: str) -> str:
    """The text within a quoted value, with its escapes undone. Any other value stays as it is."""
    is_quoted = len(value) >= 2 and value[0] in "'\"" and value[-1] == value[0]
    if not is_quoted:
        return value
    return ESCAPE.sub(_unescape, value[1:-1])


def _unescape(found: re.Match[str]) -> str:
    """What an escape of two characters stands for: its second, unless it is in ESCAPED."""
    escape = found[0]
    return ESCAPED.get(escape, escape[1])
