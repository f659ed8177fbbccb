"""Which cells are numbers, as people write them: 1234.5, 1.234,5, "1 234", "$5", "20%", 1e-3.

A `mark` is the decimal mark, "." or ",". The other of the two may then separate thousands.
"""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

Cell = str | float  # a float where the file stores a number as such
THOUSANDS = " \u202f'’"  # spaces and apostrophes, which separate thousands under either mark
CURRENCIES = "$€£¥"
UNITS = "%" + CURRENCIES
OTHER_MARK = {".": ",", ",": "."}


def _number_pattern(mark: str) -> re.Pattern[str]:
    """The pattern of a number with this decimal mark, and perhaps a sign and a unit."""
    in_thousands = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[mark]}{THOUSANDS}]\d{{3}})+"
    whole = rf"(?:\d+|{in_thousands})"
    decimal = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)"
    size = rf"(?:{decimal}(?:[eE][-+]?\d+)?|[iI]nf(?:inity)?)"
    currency = rf"[{CURRENCIES}] ?"
    before = rf"(?:[-+−]?(?:{currency})?|{currency}[-+−])"  # as in -$5 or $-5
    after = rf"(?:[{THOUSANDS}]?[{UNITS}])?"
    usual = rf"-?\d++[{mark}]\d++"  # tried first, only for speed
    return re.compile(f"{usual}|{before}{size}{after}", re.ASCII)


PATTERNS = {".": _number_pattern("."), ",": _number_pattern(",")}


def _not_plain_pattern(mark: str) -> re.Pattern[str]:
    """The pattern of a NUL and the cell after it, unless that cell is a plain number."""
    plain = rf"-?+(?:0|[1-9]\d{{0,14}}+)(?:[{mark}]\d++)?+(?:[eE][-+]?\d++)?+"
    return re.compile(rf"\0(?!{plain}(?![^\0]))[^\0]*+", re.ASCII)


NOT_PLAIN = {".": _not_plain_pattern("."), ",": _not_plain_pattern(",")}
CELLS_PER_CHUNK = 50_000


def plain_numbers(cells: list[Cell], mark: str) -> np.ndarray:
    """The value of each cell that is a plain number, and NaN for any other.

    A plain number has no unit, blank, leading zero or thousands separator. For speed, cells are
    joined into one text, so that no Python loop runs over them.
    """
    numbers = np.full(len(cells), np.nan)
    for start in range(0, len(cells), CELLS_PER_CHUNK):
        chunk = cells[start : start + CELLS_PER_CHUNK]
        text = NOT_PLAIN[mark].sub("\0nan", "\0" + "\0".join(map(str, chunk)))
        row = text[1:].replace(mark, ".").replace("\0", ",")
        parsed = np.loadtxt([row], delimiter=",", ndmin=1)
        if len(parsed) == len(chunk):  # or a workbook's cell holds a NUL
            numbers[start : start + len(chunk)] = parsed
    return numbers


def is_number(cell: Cell, marks: str = ".,") -> bool:
    """Whether the cell is stored as a number, or reads as one under any of these decimal marks."""
    return not isinstance(cell, str) or any(PATTERNS[mark].fullmatch(cell) for mark in marks)


def as_text(cell: Cell) -> str:
    """The cell as a name or a category, in which a number reads as a spreadsheet shows it."""
    if isinstance(cell, str):
        return cell
    return f"{cell:.15g}"


def texts_among(cells: Iterable[Cell]) -> list[str]:
    return [cell for cell in cells if isinstance(cell, str)]


def are_codes(texts: list[str]) -> bool:
    """Whether a column's texts are codes, such as 007, which would not survive as numbers.

    They are if one has a leading zero or is too long for a float, and none has a fraction.
    """
    lines = "\n".join(texts)  # one search is faster than one for each text
    if re.search(r"\d[.,]\d", lines):
        return False
    return bool(re.search(r"(?m)^(0\d+|[-+]?\d{16,})$", lines))


def marks_that_fit(texts: list[str]) -> list[str]:
    """The decimal marks under which every text is a number, all in one unit."""
    joined = "".join(texts)
    if sum(unit in joined for unit in UNITS) > 1:
        return []
    return [mark for mark, pattern in PATTERNS.items() if all(map(pattern.fullmatch, texts))]


def to_numbers(cells: np.ndarray, mark: str) -> np.ndarray:
    """Floats for cells that are all numbers under this mark. Units are dropped: 20% is 20."""
    if mark == ".":
        with suppress(ValueError):  # most numbers have no unit or thousands separator to drop
            return cells.astype(float)
    dropped = THOUSANDS + UNITS + OTHER_MARK[mark]
    to_python = str.maketrans(mark + "−", ".-", dropped)
    lines = "\n".join(texts_among(cells))  # one translation is faster than one for each text
    parsed = map(float, lines.translate(to_python).splitlines())
    # Each text takes the next parsed number, and a stored number stays.
    return np.array([next(parsed) if isinstance(cell, str) else cell for cell in cells], float)
