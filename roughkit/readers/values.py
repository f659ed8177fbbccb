"""What a file's cells mean: missing, number or category."""

import warnings
from collections.abc import Collection

import numpy as np
import pandas as pd

from .._coding import MOST_CODED_LEVELS, looks_numeric, recode
from .layout import Column
from .numbers import NO_MEASUREMENT, NO_NUMBER, PATTERNS, is_number, marks_that_fit, to_numbers


def interpret(
    columns: dict[str, Column],
    lines: np.ndarray,
    missing: Collection[str],
    mark: str | None,
    separator: str | None,
    textual: Collection[str] = (),
    lenient: Collection[str] = (),
) -> tuple[dict[str, pd.Categorical], list[str]]:
    """Each column's values, and the names of those that hold numbers.

    `textual` columns are never numbers, and `lenient` ones may mix numbers with words.
    """
    known = {name: np.array([t not in missing for t in column.texts], bool) for name, column in columns.items()}
    figures = {name: _figures(column.texts, known[name]) for name, column in columns.items()}
    fits = {
        name: marks_that_fit(column.texts[figures[name]].tolist())
        if figures[name].any() and name not in textual
        else []
        for name, column in columns.items()
    }
    evidence = {marks[0] for marks in fits.values() if len(marks) == 1}
    mark = mark or (evidence.pop() if len(evidence) == 1 else None)
    coded = [
        to_numbers([text], "." if PATTERNS["."].fullmatch(text) else ",")[0] for text in missing if is_number(text)
    ]
    result = {}
    for name, column in columns.items():
        mapping = np.full(len(column.texts), -1)
        if fits[name]:
            own = fits[name][0] if len(fits[name]) == 1 else mark or _guess_mark(name, column, lines, separator)
            numbers = to_numbers(column.texts[figures[name]].tolist(), own)
            mapping[figures[name]], values = pd.factorize(np.where(np.isin(numbers, coded), np.nan, numbers), sort=True)
            if (np.abs(values) < 2**53).all() and (values == np.floor(values)).all():
                values = values.astype(np.int64)
        else:
            if name not in textual and name not in lenient:
                _refuse_stray_text(name, column, figures[name], lines)
            mapping[known[name]], values = pd.factorize(column.texts[known[name]], sort=True)
        result[name] = pd.Categorical.from_codes(recode(column.codes, mapping), values)
    return result, [name for name in columns if fits[name]]


def _figures(texts: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The texts that must be numbers if the column is one of numbers."""
    lowered = [text.lower() for text in texts]
    figures = known & np.array([text not in NO_NUMBER for text in lowered], bool)
    strict = figures & np.array([text not in NO_MEASUREMENT for text in lowered], bool)
    measured = strict.sum() > MOST_CODED_LEVELS or any("." in text or "," in text for text in texts[strict])
    return strict if measured else figures


def _place(column: Column, which: np.ndarray, lines: np.ndarray) -> tuple[int, str]:
    """The line and text of the first cell among these texts."""
    row = np.argmax(which[column.codes])
    return lines[row], column.texts[column.codes[row]]


def _guess_mark(name: str, column: Column, lines: np.ndarray, separator: str | None) -> str:
    """For numbers such as 1,234 that read both ways, in a file with no others to tell."""
    commas = np.array(["," in text for text in column.texts])
    if not commas.any() or separator == ",":
        return "."
    if separator == ";":
        return ","
    line, text = _place(column, commas, lines)
    raise ValueError(f"line {line}: {text!r} in column {name!r} is ambiguous; set decimal to ',' or '.'")


def _refuse_stray_text(name: str, column: Column, figures: np.ndarray, lines: np.ndarray) -> None:
    """One typing slip would silently turn a measurement into hundreds of categories."""
    counts = np.bincount(column.codes, minlength=len(column.texts))
    if not any(map(is_number, column.texts[figures][:20])) or any(
        t[:1] == "0" and t[1:].isdigit() for t in column.texts
    ):
        return
    for mark, pattern in PATTERNS.items():
        numbers = figures & np.array([bool(pattern.fullmatch(text)) for text in column.texts])
        share = counts[numbers].sum() / counts[figures].sum()
        if 0.3 < share < 1 and looks_numeric(pd.Index(to_numbers(column.texts[numbers].tolist(), mark))):
            line, text = _place(column, figures & ~numbers, lines)
            fault = f"line {line}: column {name!r} holds numbers, but {text!r} is none"
            if share >= 0.8:
                raise ValueError(f"{fault}; correct it, list it in missing, or name the numeric columns in numeric")
            warnings.warn(f"{fault}, so the column is read as categories and is not binned", stacklevel=4)
            return


def warn_of_footer(classes: pd.Categorical, lines: np.ndarray) -> None:
    """A total or a note as wide as the table cannot be told from data, but it brings a class of its own."""
    gaps = np.flatnonzero(np.diff(lines) > 1) + 1
    if 0 < len(gaps) <= 3 and len(lines) <= 2 * gaps[-1] and classes.codes[gaps[-1]] not in classes.codes[: gaps[-1]]:
        warnings.warn(
            f"line {lines[gaps[-1]]} follows a gap and has a new class, {str(classes[gaps[-1]])!r}; it is read as "
            "data, so remove it if it is a total or a note",
            stacklevel=3,
        )


def warn_of_slips(name: str, values: pd.Categorical, is_decision: bool) -> None:
    distinct = values.categories
    if distinct.dtype.kind not in "iuf":
        spellings: dict[str, str] = {}
        for text in distinct:
            if (other := spellings.setdefault(text.casefold(), text)) != text:
                warnings.warn(
                    f"column {name!r} has both {other!r} and {text!r}, which differ only in case and count as two "
                    "values",
                    stacklevel=3,
                )
                break
    if len(distinct) == len(values) >= 5 and distinct.dtype.kind != "f" and not is_decision:
        counted = distinct.dtype.kind == "i"
        if not counted or len(values) >= 50 or distinct[-1] - distinct[0] < 2 * len(values):
            warnings.warn(
                f"column {name!r} looks like an identifier: each row has its own value, so it alone is a reduct; "
                "leave it out with --drop NAME, DROP=NAME for make, or drop= in read_table and read_options",
                stacklevel=3,
            )
