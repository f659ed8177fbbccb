"""CSV and its kin: text with one character, `sep`, between the cells of a row.

The separator " " stands for any run of spaces and tabs. A `sample` is the start of the text. Each
function that reads from the text to make a guess rewinds it afterwards.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple, TextIO

from .grid import Format, Rows, TextRow
from .numbers import is_number
from .orange import read_orange

SEPARATOR_NAMES = {"\\t": "\t", "tab": "\t", "space": " "}
SAMPLED_LINES = 100
CHUNK_LENGTH = 20_000  # characters


class LongRow(NamedTuple):
    """A row that runs over several lines, because a quoted cell holds a line break."""

    first_line: int
    last_line: int
    cells: int


def read_delimited(text: TextIO, sample: str, suffix: str, sep: str | None) -> tuple[Format, Rows]:
    """The text's format and rows. Orange's files are delimited too, and show by their top rows."""
    if not sep:
        sep = _guess_separator(text, sample, suffix)
    sep = SEPARATOR_NAMES.get(sep, sep)
    if len(sep) != 1:
        raise ValueError(f"sep must be one character, 'tab' or 'space', not {sep!r}")
    from_r = _is_written_by_r(sample)
    rows = _parse(text, sep, from_r)
    top = list(islice(rows, 3))
    orange = read_orange(top, rows, suffix)
    if orange:
        return orange
    if _header_lacks_first_cell(top, sep, from_r):
        line, names = top[0]
        top[0] = (line, ["", *names])
    description = "separated by spaces" if sep == " " else f"separator {sep!r}"
    return Format(description, separator=sep), chain(top, rows)


# The separator and the quotation mark


def _guess_separator(text: TextIO, sample: str, suffix: str) -> str:
    """A comma, semicolon or tab; or else a bar or blanks, if the lines speak for those."""
    uncommented = (line.rstrip("\n") for line in text if line.strip() and line[0] not in "#%")
    lines = list(islice(uncommented, SAMPLED_LINES))
    text.seek(0)
    likely = _comma_semicolon_or_tab(sample, suffix)
    if _is_separated_by_blanks(lines, likely):
        return " "
    for sep in (likely, "|", " "):
        # A third of the lines is enough, since the rest may be titles and notes.
        if sum(sep in line.strip() for line in lines) > len(lines) / 3:
            return sep
    return likely


def _comma_semicolon_or_tab(sample: str, suffix: str) -> str:
    from clevercsv import Sniffer

    if suffix in (".tsv", ".tab") and "\t" in sample:
        return "\t"
    dialect = Sniffer().sniff(sample, delimiters=[",", ";", "\t"])
    if dialect and dialect.delimiter:
        return dialect.delimiter
    return ","


def _is_separated_by_blanks(lines: list[str], rival: str) -> bool:
    """Whether blanks cut the lines into a rectangle, and the `rival` separator does worse."""
    by_blanks = [line.split() for line in lines]
    if not _is_rectangle(by_blanks) or len(by_blanks[0]) < 2:
        return False
    for word in chain.from_iterable(by_blanks):
        # Within a word, the rival must be a decimal comma. Otherwise it does separate cells.
        if rival in word and (word.endswith(rival) or not is_number(word)):
            return False
    by_rival = [line.split(rival) for line in lines]
    if not _is_rectangle(by_rival):
        return True
    return any(_holds_two_numbers(cell) for cell in chain.from_iterable(by_rival))


def _is_rectangle(rows: list[list[str]]) -> bool:
    return len({len(row) for row in rows}) == 1


def _holds_two_numbers(cell: str) -> bool:
    """Whether two numbers stand side by side in it, as in "1.5 2"."""
    return any(is_number(left) and is_number(right) for left, right in pairwise(cell.split()))


def _guess_quote(text: TextIO, sep: str) -> str:
    """The quotation mark: ' only if it guards a separator, and no cell starts with ".

    Parsing single quotes endangers apostrophes. Where they guard nothing, they are stripped later.
    """
    ends = r" \t\n" if sep == " " else re.escape(sep) + r"\n"  # the characters that end a cell
    cell_start = rf"(?<![^{ends}]) ?"
    cell_end = rf"(?![^{ends}])"
    guarded = re.compile(rf"{cell_start}'[^'{ends}]*[{ends}][^'\n]*'{cell_end}")  # as in 'a,b'
    if _occurs(text, "'", guarded) and not _occurs(text, '"', re.compile(f'{cell_start}"')):
        return "'"
    return '"'


def _occurs(text: TextIO, quote: str, pattern: re.Pattern[str]) -> bool:
    """Whether the pattern is in the text. For speed, we search only chunks that have its quote."""
    found = False
    while not found:
        chunk = text.read(CHUNK_LENGTH) + text.readline()  # whole lines
        if not chunk:
            break
        found = quote in chunk and pattern.search(chunk) is not None
    text.seek(0)
    return found


# Files from R's write.table


def _is_written_by_r(sample: str) -> bool:
    """R quotes every name and every text, and puts blanks between them."""
    return bool(re.match(r'".*"\s+.*"', sample))


def _header_lacks_first_cell(top: list[TextRow], sep: str, from_r: bool) -> bool:
    """R gives its column of row names no heading, so the next two rows have one cell more."""
    if len(top) < 3:
        return False
    header, second, third = [cells for _, cells in top]
    if not all(len(row) == len(header) + 1 and row[-1] for row in (second, third)):
        return False
    if from_r or (second[0] == "1" and third[0] == "2"):
        return True
    # With quote=FALSE. A header of one cell may be a title, and fractions are no names of rows.
    are_names = all(row[0].isdecimal() or not is_number(row[0]) for row in (second, third))
    return sep == "\t" and len(header) > 1 and are_names and second[0] != third[0]


def _with_na_as_missing(lines: Iterable[str], sep: str) -> Iterator[str]:
    """R writes a missing cell as NA, and the text NA in quotes. Turn only the first into "?"."""
    sep = re.escape(sep)
    quoted_or_bare_na = re.compile(rf'(?P<quoted>"[^"]*")|(?<![^{sep}])NA(?![^{sep}\n])')

    def replacement(found: re.Match[str]) -> str:
        return found["quoted"] if found["quoted"] else "?"

    for line in lines:
        if "NA" in line:
            line = quoted_or_bare_na.sub(replacement, line)
        yield line


# Rows


def _parse(text: TextIO, sep: str, from_r: bool) -> Iterator[TextRow]:
    """Each row's first line and its cells. An empty line gives one empty cell."""
    quote = _guess_quote(text, sep)
    skip_spaces = sep == " " or _spaces_follow_separators(text, sep, quote)
    lines: Iterable[str] = text
    if sep == " ":
        lines = (content.replace("\t", " ").strip() + "\n" for content in lines)
    if from_r:
        lines = _with_na_as_missing(lines, sep)
    reader = csv.reader(lines, delimiter=sep, quotechar=quote, skipinitialspace=skip_spaces)
    long_rows = []
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                long_rows.append(LongRow(line, reader.line_num, len(cells)))
            if not cells:
                cells = [""]
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _open_quote(line, error) from None
    if long_rows:
        text.seek(0)
        all_lines = text.readlines()
        for row in long_rows:
            _check_long_row(row, all_lines, sep, quote)


def _spaces_follow_separators(text: TextIO, sep: str, quote: str) -> bool:
    """Whether the file is written as `a, b` or `a, "b"`. In any other, a space is its cell's own.

    Values are trimmed either way, but `roughkit predict` writes each cell back as it was.
    """
    first_line = text.readline()
    text.seek(0)
    spaces_before_quote = re.compile(rf"(?m)(^|{re.escape(sep)}) +{quote}")
    return f"{sep} " in first_line or _occurs(text, f" {quote}", spaces_before_quote)


def _check_long_row(row: LongRow, all_lines: list[str], sep: str, quote: str) -> None:
    """A stray quotation mark swallows the rows below it, and so also makes a row of several lines.

    So such a row must be valid CSV to the letter, and its lines must not each be a full row.
    """
    lines = all_lines[row.first_line - 1 : row.last_line]
    try:
        list(csv.reader(lines, delimiter=sep, quotechar=quote, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise _open_quote(row.first_line, error) from None
    if all(line.count(sep) == row.cells - 1 for line in lines):
        raise ValueError(
            f"quotation marks make one row of lines {row.first_line} to {row.last_line}; "
            "remove the stray ones"
        )


def _open_quote(line: int, error: csv.Error) -> ValueError:
    return ValueError(f"line {line}: {error}; is a quotation mark left open?")
