"""Tables and prose, as HTML for the notebook and as CSV. In each, users' text stays text."""

import re
from base64 import b64encode
from collections.abc import Hashable, Iterable
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display

from ..._checks import one_of
from .cells import Cell, body_cells, heading_cells

PROSE_LENGTH = 30  # a cell with more letters may wrap

# A spreadsheet runs a cell that begins with = + - or @ and goes on, or with a tab or a return.
FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)
NEGATIVE_NUMBER = re.compile(r"-([\d.]+(e[+-]?\d+)?|inf)")


class Table:
    """A frame as readers and programs get it.

    `bold` marks cells, and `deviation` shows them as "mean ± deviation". Each has the frame's rows
    and some of its columns. `head` and `body` are the rows of cells that a reader sees.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        bold: pd.DataFrame | None = None,
        deviation: pd.DataFrame | None = None,
    ) -> None:
        bold = _aligned("bold", bold, frame)
        self.deviation = _aligned("deviation", deviation, frame)
        only_row_numbers = frame.index.name is None and frame.index.dtype.kind == "i"
        self.frame = frame.reset_index(drop=only_row_numbers)
        self.head = heading_cells(self.frame)
        self.body = body_cells(self.frame, bold, self.deviation)

    def names(self, columns: Iterable[Hashable]) -> list[str]:
        """What the CSV calls these columns, and then their deviations."""
        columns = [one_of("column", column, self.frame.columns) for column in columns]
        names = [_one_line(column) for column in columns]
        deviations = [f"{_one_line(column)} sd" for column in self.deviation if column in columns]
        return names + deviations

    def csv(self) -> bytes:
        """The table for programs: plain numbers, with each deviation in a column of its own."""
        both = pd.concat([self.frame, self.deviation], axis=1, ignore_index=True)
        both.columns = self.names(self.frame.columns)
        return csv_bytes(both)

    def html(self, rows: int | None = None, total: int = 0) -> str:
        """The first `rows` rows, or all. If they are fewer than `total`, a sentence says so."""
        shown = self.body[:rows]
        head = "".join(_row_html("th", row) for row in self.head)
        body = "".join(_row_html("td", row) for row in shown)
        markup = plain(f"<table><thead>{head}</thead><tbody>{body}</tbody></table>")
        if total > len(shown):
            markup += paragraph(f"These are the first {len(shown)} of {total} rows.")
        return markup


def _aligned(role: str, given: pd.DataFrame | None, frame: pd.DataFrame) -> pd.DataFrame:
    """The `given` bold marks or deviations in the order of the frame's rows, numbered from 0."""
    if given is None:
        return pd.DataFrame(index=range(len(frame)))
    for column in given.columns:
        one_of(f"{role} column", column, frame.columns)
    return given.reindex(frame.index).reset_index(drop=True)


def _one_line(column: Hashable) -> str:
    """A heading of several levels on one line, so that a CSV has one row of names."""
    if isinstance(column, tuple):
        return " ".join(map(str, column)).strip()
    return str(column)


def csv_bytes(frame: pd.DataFrame, marked: bool = True) -> bytes:
    """The frame, without its index, as a CSV file that is safe to open in a spreadsheet.

    A spreadsheet garbles UTF-8 that has no byte-order mark, so a `marked` file gets one unless it
    is all ASCII.
    """
    safe = frame.apply(_column_without_formulas).rename(columns=_without_formula)
    text = safe.to_csv(index=False, float_format="%.12g", lineterminator="\n")
    if marked and not text.isascii():
        return text.encode("utf-8-sig")
    return text.encode("utf-8")


def _column_without_formulas(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iufb":  # integers, floats and booleans
        return column
    return column.astype(object).map(_without_formula)


def _without_formula(value: Any) -> Any:
    """Put an apostrophe before a value that a spreadsheet would run. It is then text there."""
    text = str(value)
    if FORMULA.match(text) and not NEGATIVE_NUMBER.fullmatch(text):
        return f"'{value}"
    return value


def say(*sentences: str) -> None:
    """Show computed prose. It is plain text, so that no name in it is taken for markup.

    Parameters
    ----------
    *sentences : str
        They make one paragraph. Empty ones are left out.
    """
    text = " ".join(sentence for sentence in sentences if sentence)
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
    table = Table(pd.DataFrame(frame).head(rows))
    show_html(table.html(rows, total=len(frame)), f"{len(frame)} rows")


def show_html(markup: str, text: str, files: Iterable[str] = (), folded: str = "") -> None:
    """Show HTML in the notebook, or `text` where HTML cannot be shown.

    `files` are those in which this output is saved, and the web page links to them below it. An
    output that is `folded` away under a title names them inside the fold, and the page's links
    take that sentence's place.
    """
    if folded:
        inside = f'{markup}<p class="saved">Saved as {escape(" and ".join(files))}.</p>'
        title = f"<summary>{escape(folded)}</summary>"
        markup = plain(f'<details class="folded">{title}{inside}</details>')
    forms = {"text/html": markup, "text/plain": text}
    display(forms, metadata={"roughkit": {"files": list(files)}}, raw=True)


def _row_html(tag: str, row: list[Cell]) -> str:
    cells = "".join(_cell_html(tag, cell) for cell in row)
    return f"<tr>{cells}</tr>"


def _cell_html(tag: str, cell: Cell) -> str:
    """A "th" or "td" element. Its class tells the page's style sheet whether it may wrap."""
    if len(cell.text) > PROSE_LENGTH:
        kind = "prose"
    elif re.search("[a-zA-Z]", cell.text):
        kind = "words"
    else:
        kind = "number"
    text = escape(cell.text)
    if cell.bold:
        text = f"<b>{text}</b>"
    attributes = f'class="{kind}" colspan="{cell.span}" style="text-align:{cell.side}"'
    return f"<{tag} {attributes}>{text}</{tag}>"


def plain(markup: str) -> str:
    """Wrap HTML, on one line, so that Jupyter does not read $x_1$ in it as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'.replace("\n", "&#10;")


def paragraph(text: str) -> str:
    """Plain text as a paragraph of HTML."""
    return plain(f"<p>{escape(text)}</p>")


def data_url(png: Path) -> str:
    """An address that holds the image itself, for the `src` of an `<img>`."""
    return f"data:image/png;base64,{b64encode(png.read_bytes()).decode()}"
