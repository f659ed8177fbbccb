"""Which cells are numbers, under either decimal mark."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

Cell = str | float  # a float where the file stores a number as such
NO_NUMBER = {
    "na",
    "n/a",
    "nan",
    "null",
    "#n/a",
    "#div/0!",
    "#value!",
    "#num!",
    "#ref!",
    "#name?",
    ".",
}
NO_MEASUREMENT = {
    "none",
    "-",
    "--",
    "–",
    "—",
}  # missing among measurements, but a category beside 1 and 2
SPACES = " \u202f'’"  # as thousands separators
UNITS = "%$€£¥"


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{SPACES}]\d{{3}})+)"
    digits = rf"(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|[iI]nf(?:inity)?)"
    anyhow = rf"(?:[-+−]?(?:[$€£¥] ?)?|[$€£¥] ?[-+−]){digits}(?:[{SPACES}]?[{UNITS}])?"
    return re.compile(rf"-?\d++[{mark}]\d++|{anyhow}", re.ASCII)  # the usual form first, for speed


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def is_number(cell: Cell, marks: str = ".,") -> bool:
    return not isinstance(cell, str) or any(PATTERNS[mark].fullmatch(cell) for mark in marks)


def as_text(cell: Cell) -> str:
    """For a name or a category, in which a number reads as a spreadsheet shows it."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def texts_among(cells: Iterable[Cell]) -> list[str]:
    return [cell for cell in cells if isinstance(cell, str)]


def are_codes(texts: list[str]) -> bool:
    """Whole numbers with a leading zero, or too long to be exact, are codes, unless fractions stand among them."""
    joined = "\n".join(texts)
    return not re.search(r"\d[.,]\d", joined) and bool(
        re.search(r"(?m)^(0\d+|[-+]?\d{16,})$", joined)
    )


def marks_that_fit(texts: list[str]) -> list[str]:
    """The decimal marks under which every text is a number, all in one unit."""
    joined = "".join(texts)
    if sum(unit in joined for unit in UNITS) > 1:
        return []
    return [mark for mark, pattern in PATTERNS.items() if all(map(pattern.fullmatch, texts))]


def to_numbers(cells: np.ndarray, mark: str) -> np.ndarray:
    if mark == ".":
        with suppress(ValueError):  # most numbers have no unit or thousands separator to drop
            return cells.astype(float)
    dropped = dict.fromkeys(SPACES + UNITS + ".,".replace(mark, ""))
    plain = "\n".join(texts_among(cells)).translate(str.maketrans({**dropped, mark: ".", "−": "-"}))
    parsed = map(float, plain.splitlines())
    return np.array(
        [next(parsed) if isinstance(cell, str) else cell for cell in cells], dtype=float
    )
