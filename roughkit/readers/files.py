"""From a file to rows of text cells. What the rows mean is decided in `layout`."""

import csv
import io
import re
import struct
import unicodedata
import warnings
import zipfile
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import reduce
from itertools import count, islice
from operator import iadd, itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from .._checks import listed, unknown
from .numbers import is_number

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 5_000_000, 20_000, 250_000_000
MOST_BYTES = 2 * 10**9
MOST_UNPACKED_BYTES = 5 * 10**8
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]
Rows = Iterator[tuple[int, Sequence[str]]]  # those with any text, each with its line in the file, from 1


@dataclass
class Grid:
    """A file's rows that are not empty. Row r is cells[starts[r]:starts[r + 1]]; a cell is a place in `texts`, and 0
    is the empty one. So each distinct text is stored and cleaned once."""

    cells: np.ndarray
    starts: np.ndarray
    lines: np.ndarray
    texts: np.ndarray
    notes: list[str] = field(default_factory=list)
    separator: str | None = None
    names: list[str] | None = None  # where the format declares them,
    nominal: set[str] = field(default_factory=set)  # and those that are categories even if they look like numbers

    def row(self, r: int) -> list[str]:
        return self.texts[self.cells[self.starts[r] : self.starts[r + 1]]].tolist()


def read_grid(path: Path, sep: str | None = None, sheet: str | int | None = None, encoding: str | None = None) -> Grid:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise ValueError("is a folder, not a file" if path.is_dir() else "no such file")
    _within(path.stat().st_size, MOST_BYTES, "bytes")
    if suffix in (".xlsx", ".xlsm"):
        return _workbook(path, sheet)
    if sheet is not None:
        raise ValueError("only an xlsx workbook has sheets; leave out sheet")
    raw = path.read_bytes()
    if not raw:
        raise ValueError("the file is empty")
    _within(raw.count(b"\n") - 1, MOST_ROWS, "rows")
    encoding = encoding or _encoding(raw)
    try:
        sep = sep or ("\t" if suffix == ".tsv" and b"\t" in raw else None)
        text = io.TextIOWrapper(io.BytesIO(raw), encoding)
        grid = _arff(text.read()) if suffix == ".arff" else _delimited(text, sep)
    except LookupError:
        raise unknown("encoding", encoding, [*ENCODINGS, "gbk"]) from None
    except UnicodeError:
        line = raw.decode(encoding, "replace").partition("\ufffd")[0].count("\n") + 1
        raise ValueError(f"line {line} is not valid {encoding}; name the right encoding, or save as UTF-8") from None
    grid.notes.insert(0, f"encoding {'ascii' if raw.isascii() and 0 not in raw else encoding.lower()}")
    return grid


def _encoding(raw: bytes) -> str:
    import chardet

    encoding = chardet.detect(raw, include_encodings=ENCODINGS, max_bytes=len(raw))["encoding"]
    if encoding is None:
        raise ValueError("this is not a text file; save it as CSV or xlsx, or name its encoding")
    return encoding


def _delimited(text: io.TextIOWrapper, sep: str | None) -> Grid:
    from clevercsv import Sniffer

    if sep is None:
        dialect = Sniffer().sniff(text.read(20_000).replace("\0", ""), delimiters=[",", ";", "\t"])
        sep = (dialect and dialect.delimiter) or ","
        text.seek(0)
    sep = {"\\t": "\t", "tab": "\t"}.get(sep, sep)
    if len(sep) != 1:
        raise ValueError(f"sep must be one character, not {sep!r}")
    reader = csv.reader(text, delimiter=sep, skipinitialspace=True)

    def rows() -> Iterator[tuple[int, list[str]]]:
        line = 1
        try:
            for cells in reader:
                if reader.line_num > line and any(cell.count(sep) >= len(cells) and "\n" in cell for cell in cells):
                    raise csv.Error("a quoted cell swallows the rows below")
                if any(cells):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise ValueError(f"line {line}: {error}; is a quotation mark left open?") from None

    grid = _collect(rows())
    grid.separator = sep
    grid.notes.append(f"separator {sep!r}")
    return grid


def _arff(text: str) -> Grid:
    import arff

    # liac-arff truncates 1.7 in a column declared integer, and knows no dates.
    declared = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
    text = re.sub(declared + r"integer\b.*", r"\1numeric", re.sub(declared + r"date\b.*", r"\1string", text))
    try:
        content = arff.loads(text)
    except arff.ArffException as error:
        raise ValueError(f"not valid ARFF: {' '.join(str(error).split())}") from None
    filled = [k for k, line in enumerate(text.split("\n"), 1) if line.strip() and not line.strip().startswith("%")]
    lines = filled[len(filled) - len(content["data"]) :]
    grid = _collect(
        (line, [_text(cell) or "?" for cell in row]) for line, row in zip(lines, content["data"], strict=True)
    )
    grid.names = [name for name, _ in content["attributes"]]
    grid.nominal = {name for name, kind in content["attributes"] if isinstance(kind, list) or kind == "STRING"}
    return grid


def _workbook(path: Path, sheet: str | int | None) -> Grid:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            _within(sum(part.file_size for part in archive.infolist()), MOST_UNPACKED_BYTES, "bytes once unpacked")
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles that it does not keep
            content = path.read_bytes()
            typed, saved = (
                load_workbook(io.BytesIO(content), read_only=True, data_only=only) for only in (False, True)
            )
            name, others = _choose_sheet(typed, sheet)
            formulas: list[tuple[int, int]] = []
            grid = _collect(_sheet_rows(typed[name], formulas))
            if formulas:
                grid = _collect(_sheet_rows(saved[name], [], set(formulas)))
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise ValueError(f"not a readable xlsx workbook ({error}); save it again as xlsx or CSV") from None
    if others:
        warnings.warn(f"read sheet {name!r}; the workbook also has {listed(others)}, which sheet selects", stacklevel=4)
    grid.notes.append(f"sheet {name!r}")
    return grid


def _choose_sheet(book: Any, sheet: str | int | None) -> tuple[str, list[str]]:
    """The sheet asked for; or else the first visible one that holds a table, and the others that do."""
    names = [page.title for page in book.worksheets]
    for page in book.worksheets:
        page.reset_dimensions()  # many programs record them wrongly
    if sheet is None:
        tables = [page.title for page in book.worksheets if page.sheet_state == "visible" and _holds_table(page)]
        return (tables or names)[0], tables[1:]
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet], []
    if str(sheet) not in names:
        raise unknown("sheet", sheet, names)
    return str(sheet), []


def _holds_table(page: Any) -> bool:
    rows = page.iter_rows(max_row=200, values_only=True)
    return sum(sum(cell is not None for cell in row) > 1 for row in rows) > 1


def _sheet_rows(page: Any, formulas: list[tuple[int, int]], computed: Any = ()) -> Iterator[tuple[int, list[str]]]:
    """The rows as text. Notes the places of formulas, and insists on a saved value at those in `computed`."""
    page.reset_dimensions()
    merges = _merges(page)
    carried: dict[int, tuple[int, str]] = {}
    for line, row in enumerate(page.iter_rows(), 1):
        for k, cell in enumerate(row):
            if cell.data_type == "f":
                formulas.append((line, k))
            elif cell.value is None and cell.data_type == "n" and (line, k) in computed:
                raise ValueError(
                    f"line {line}: the formula in {cell.coordinate} has no saved value; open and save the workbook"
                )
        if any(cells := ["" if cell.data_type == "e" else _text(cell.value) for cell in row]):
            carried |= {k: (bottom, cells[k]) for k, bottom in merges.get(line, ()) if k < len(cells)}
            for k, (bottom, text) in carried.items():
                if line <= bottom:
                    cells += [""] * (k + 1 - len(cells))
                    cells[k] = text
            yield line, cells


def _merges(page: Any) -> dict[int, list[tuple[int, int]]]:
    """By top line, the column and bottom line of each cell merged downwards, whose value is that of all its rows."""
    from openpyxl.utils import range_boundaries

    with page._get_source() as source:  # a read-only sheet has no other way to its merges
        spans = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', source.read())
    merges = defaultdict(list)
    for left, top, right, bottom in (range_boundaries(span.decode()) for span in spans):
        if left == right:
            merges[top].append((left - 1, bottom))
    return merges


def _text(value: Any) -> str:
    """A typed cell as a spreadsheet would export it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _collect(rows: Rows) -> Grid:
    pool: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    cells, lengths, lines = array("i"), array("q", [0]), array("q")
    while batch := list(islice(rows, 64)):
        places, contents = zip(*batch, strict=True)
        lines.extend(places)
        lengths.extend(map(len, contents))
        _within(max(lengths[-len(batch) :]), MOST_COLUMNS, "columns")
        _within(len(lines) - 1, MOST_ROWS, "rows")
        _within(len(cells), MOST_CELLS, "cells")
        # One call for all lookups and one to pack them. The spare first cell keeps the result a tuple.
        numbers = itemgetter(*reduce(iadd, contents, [""]))(pool)
        cells.frombytes(struct.Struct(f"{len(numbers)}i").pack(*numbers)[cells.itemsize :])
    texts = np.array([_clean(text) for text in pool], dtype=object)
    grid = Grid(np.asarray(cells).astype(np.min_scalar_type(len(texts))), np.cumsum(lengths), np.asarray(lines), texts)
    if damaged := [k for k, text in enumerate(texts) if "\0" in text]:
        line = grid.lines[np.searchsorted(grid.starts, np.argmax(grid.cells == damaged[0]), "right") - 1]
        raise ValueError(f"line {line} holds a NUL character, so the file is damaged or no text; save it again")
    if (blank := texts == "")[1:].any():
        grid.cells[blank[grid.cells]] = 0
        kept, widths = np.maximum.reduceat(grid.cells, grid.starts[:-1]) > 0, np.diff(grid.starts)
        grid.cells, grid.lines = grid.cells[kept.repeat(widths)], grid.lines[kept]
        grid.starts = np.append(0, widths[kept].cumsum())
    if not len(grid.lines):
        raise ValueError("the file is empty")
    return grid


def _clean(text: str) -> str:
    text = text.strip().strip("\ufeff\u200b\x1a")
    if text.isascii():
        return text
    plain = unicodedata.normalize("NFKC", text)  # Chinese input methods type full-width digits and question marks
    return (
        plain
        if plain == "?" or (is_number(plain) and re.search("[０-９]", text))
        else unicodedata.normalize("NFC", text)
    )


def _within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ValueError(f"it has more than {limit:,} {what}, the most that the reader takes; split or sample it")
