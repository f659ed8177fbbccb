"""Which texts are numbers, under either decimal mark."""

import re

import numpy as np

NO_NUMBER = {"na", "n/a", "nan", "null", "#n/a", "#div/0!", "#value!", "#num!", "."}
NO_MEASUREMENT = {"none", "-", "--", "–", "—"}  # missing among measurements, but a category beside 1 and 2
SPACES = " \u00a0\u202f'’"  # as thousands separators
UNITS = "%$€£¥"


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    # A whole number with a leading zero, or too long to be exact, is a code: it stays text.
    whole = rf"(?:0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}(?:[{group}{SPACES}]\d{{3}})+)"
    digits = rf"(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|[iI]nf)"
    return re.compile(rf"(?:[-+−]?(?:[$€£¥] ?)?|[$€£¥] ?[-+−]){digits}(?:[{SPACES}]?[{UNITS}])?", re.ASCII)


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in PATTERNS.values())


def marks_that_fit(texts: list[str]) -> list[str]:
    """The decimal marks under which every text is a number, all in one unit."""
    joined = "".join(texts)
    if sum(unit in joined for unit in UNITS) > 1:
        return []
    return [mark for mark, pattern in PATTERNS.items() if all(map(pattern.fullmatch, texts))]


def to_numbers(texts: list[str], mark: str) -> np.ndarray:
    dropped = dict.fromkeys(SPACES + UNITS + ".,".replace(mark, ""))
    plain = "\n".join(texts).translate(str.maketrans({**dropped, mark: ".", "−": "-"}))
    return np.array(plain.splitlines(), dtype=float)
