"""Tables as CSV, LaTeX and HTML. In each, users' text stays text."""

import re
from collections.abc import Iterable
from html import escape
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from ..._checks import one_of
from .latex import Cell


class Table:
    """A frame as readers and programs get it. `bold` and `deviation` have its rows, and some of its columns."""

    def __init__(self, frame: pd.DataFrame, bold: Any = None, deviation: Any = None) -> None:
        bold, self.deviation = (
            _aligned("bold", bold, frame),
            _aligned("deviation", deviation, frame),
        )
        self.frame = frame.reset_index(
            drop=frame.index.name is None and frame.index.dtype.kind == "i"
        )
        self.head, self.body = _cells(self.frame, bold, self.deviation)

    def names(self, columns: Iterable[Any]) -> list[str]:
        """What the CSV calls these columns, and then their deviations."""
        columns = [one_of("column", column, self.frame.columns) for column in columns]
        return [
            *map(_flat, columns),
            *(f"{_flat(column)} sd" for column in self.deviation if column in columns),
        ]

    def csv(self) -> bytes:
        both = pd.concat([self.frame, self.deviation], axis=1, ignore_index=True)
        return csv_bytes(both.set_axis(self.names(self.frame), axis=1))

    def html(self, rows: int | None = None, total: int = 0) -> str:
        top = "".join(
            f"<tr>{''.join(_cell_html('th', cell) for cell in row)}</tr>" for row in self.head
        )
        rest = "".join(
            f"<tr>{''.join(_cell_html('td', cell) for cell in row)}</tr>"
            for row in self.body[:rows]
        )
        more = (
            paragraph(f"These are the first {rows} of {total} rows.")
            if total > len(self.body[:rows])
            else ""
        )
        return plain(f"<table><thead>{top}</thead><tbody>{rest}</tbody></table>") + more


def say(*sentences: str) -> None:
    """Show computed prose. It is plain text, so that no name in it is taken for markup.

    Parameters
    ----------
    *sentences : str
        They make one paragraph. Empty ones are left out.
    """
    text = " ".join(filter(None, sentences))
    show_html(paragraph(text), text)


def show(frame: pd.DataFrame, *, rows: int = 60) -> None:
    """Show a table without saving it.

    Parameters
    ----------
    frame : DataFrame
        Its index becomes the first column, unless it is only unnamed row numbers.
    rows : int
        The most rows to show.
    """
    show_html(Table(pd.DataFrame(frame).head(rows)).html(rows, len(frame)), f"{len(frame)} rows")


def show_html(markup: str, text: str, files: Iterable[str] = (), folded: str = "") -> None:
    """The page links to the `files` of an output. One that is `folded` away under a title names them inside."""
    if folded:
        inside = markup + paragraph(f"Saved as {' and '.join(files)}.")
        markup, files = (
            plain(f'<details class="folded"><summary>{escape(folded)}</summary>{inside}</details>'),
            [],
        )
    display(
        {"text/html": markup, "text/plain": text},
        metadata={"roughkit": {"files": list(files)}},
        raw=True,
    )


def _flat(column: Any) -> str:
    """A heading of several levels on one line, so that a CSV has one row of names."""
    return " ".join(map(str, column)).strip() if isinstance(column, tuple) else str(column)


def _aligned(role: str, marks: pd.DataFrame | None, frame: pd.DataFrame) -> pd.DataFrame:
    marks = frame.iloc[:, :0] if marks is None else marks.reindex(frame.index)
    return marks[[one_of(f"{role} column", column, frame.columns) for column in marks]].reset_index(
        drop=True
    )


def csv_bytes(frame: pd.DataFrame, marked: bool = True) -> bytes:
    """A spreadsheet would run text that starts with = + - or @, so such a cell gets a leading apostrophe. It would
    also garble UTF-8 without a byte-order mark, so a `marked` file that is not ASCII gets one."""

    def inert(value: Any) -> Any:
        runs = re.match(r"(?s)(?!-([\d.]+(e[+-]?\d+)?|inf)\Z)(\s*[=+\-@].|[\t\r])", str(value))
        return f"'{value}" if runs else value

    safe = frame.apply(
        lambda column: column if column.dtype.kind in "iufb" else column.astype(object).map(inert)
    )
    text = safe.rename(columns=inert).to_csv(index=False, float_format="%.12g", lineterminator="\n")
    return text.encode("utf-8-sig" if marked and not text.isascii() else "utf-8")


def number_text(value: float, digits: int) -> str:
    """So many significant digits, with 3×10⁻⁸ for 3e-08."""
    text, _, power = f"{value + 0:.{digits}g}".partition("e")
    return (
        f"{text}×10{str(int(power)).translate(str.maketrans('-0123456789', '⁻⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
        if power
        else text
    )


def _decimals(frame: pd.DataFrame) -> list[int]:
    """For each column, the decimals that suit its magnitude; fewer if no column of that magnitude needs them."""
    sizes = [
        c.astype(float).abs()[np.isfinite] if c.dtype.kind == "f" else pd.Series([0.0])
        for _, c in frame.items()
    ]
    most = np.array(
        [1 if s.median() >= 100 else 2 if s.max() >= 10 else 3 if s.max() > 1 else 4 for s in sizes]
    )
    needed = np.array(
        [sum(not np.allclose(s, s.round(places), 1e-9, 0) for places in range(4)) for s in sizes]
    )
    return [min(limit, max(needed[most == limit].max(), int(needed.any()))) for limit in most]


def _texts(column: pd.Series, places: int, spreads: pd.Series) -> list[str]:
    """Cells for readers: numbers to one count of decimals, yes or no, and a dash for none.

    A tiny probability keeps its size, but in a column of differences a tiny value is zero.
    """
    places = int(max(places, min(2, *_decimals(spreads.to_frame()))))
    tiny = 0.5 * 10**-places if column.dtype.kind == "f" and not (column < 0).any() else 0

    def text(value: Any, spread: float) -> str:
        if pd.isna(value) is True:
            return "–"
        if column.dtype.kind == "f":
            value = number_text(value, 1) if 0 < value < tiny else f"{value:z.{places}f}"
        shown = ("yes" if value else "no") if isinstance(value, bool | np.bool_) else str(value)
        return shown if np.isnan(spread) else f"{shown} ± {spread:.{places}f}"

    return list(map(text, column.tolist(), spreads))


def _cells(
    frame: pd.DataFrame, bold: pd.DataFrame, deviation: pd.DataFrame
) -> tuple[list[Any], list[Any]]:
    """The rows of the heading and of the body, as a reader sees them."""
    sides, absent = (
        ["right" if t.kind in "iuf" else "left" for t in frame.dtypes],
        pd.Series(np.nan, frame.index),
    )
    levels = (groupby(name[:level] for name in frame) for level in range(1, frame.columns.nlevels))
    head = [
        [Cell(str(name[-1]), "center", span=len(list(under))) for name, under in level]
        for level in levels
    ]
    head.append(list(map(Cell, map(str, frame.columns.get_level_values(-1)), sides)))
    columns = []
    for (name, values), side, places in zip(frame.items(), sides, _decimals(frame), strict=True):
        marks, spreads = (
            given[name].astype(float) if name in list(given) else absent
            for given in (bold, deviation)
        )
        columns.append(map(Cell, _texts(values, places, spreads), [side] * len(frame), marks > 0))
    return head, list(zip(*columns, strict=True))


def _cell_html(tag: str, cell: Cell) -> str:
    kind = (
        "prose"
        if len(cell.text) > 30
        else "words"
        if re.search("[a-zA-Z]", cell.text)
        else "number"
    )
    text = f"<b>{escape(cell.text)}</b>" if cell.bold else escape(cell.text)
    return (
        f'<{tag} class="{kind}" colspan="{cell.span}" style="text-align:{cell.side}">{text}</{tag}>'
    )


def plain(markup: str) -> str:
    """Keep Jupyter from reading $x_1$ as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'.replace("\n", "&#10;")


def paragraph(text: str) -> str:
    return plain(f"<p>{escape(text)}</p>")
