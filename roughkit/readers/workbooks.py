"""Workbooks: xlsx, xls and ods. The library calamine reads the values.

It takes a formula that was never computed for an empty cell, and knows no merged cells in ods.
Those we seek ourselves: xlsx and ods files are zip archives of XML.
"""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import BadZipFile, ZipFile

from .._checks import listed, unknown, warn
from . import grid
from .grid import Format, Grid, Rows, check_limit, collect
from .isolated import parse
from .numbers import Cell

MEMORY_PER_BYTE = 40  # what calamine may use for each byte of the unpacked file
TOP_ROWS = 10  # among which a sheet's header is sought
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"  # the namespace of its tags
ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
XLSX_FORMULA_TAG = re.compile(rb"[<:]f[\s/>]")

Corner = tuple[int, int]  # a row and a column, counted from 0
Merge = tuple[Corner, Corner]  # the top left and bottom right of merged cells, as calamine has them


class Sheet(NamedTuple):
    """A worksheet as calamine gives it: a rectangle from A1 on, with "" for an empty cell."""

    rows: list[list[object]]
    merges: list[Merge]


def read_workbook(raw: bytes, sheet: str | int | None) -> Grid:
    """The cells of the sheet with this name or place, or else of the first that holds a table.

    Places count from 0, as in pandas, and hidden sheets count too. The result is the grid that
    `collect` makes: the rows that are not empty, with clean cells and their lines in the sheet.
    """
    try:
        name, sheets = _read_sheets(raw, sheet)
    except MemoryError:
        raise ValueError(
            "one of its sheets has too many cells between A1 and the farthest value, which "
            "Ctrl+End goes to; delete its stray cells, or name your table's sheet in sheet "
            "(--sheet)"
        ) from None
    except (OSError, EOFError, LookupError, SyntaxError, RuntimeError, BadZipFile) as error:
        # calamine does not always say which of these it is.
        raise ValueError(
            f"not a readable workbook ({error}); it may be damaged or locked, or have stray cells "
            "far from the table. Save the table alone"
        ) from None
    others = [other for other in sheets if other != name and _holds_table(sheets[other])]
    advice = ""
    if others:
        choice = f"the workbook also has {listed(others)}, which sheet selects"
        warn(f"read sheet {name!r}; {choice}")
        advice = f"This is sheet {name!r}; {choice}"
    _fill_merged_cells(sheets[name])
    return collect(Format(f"sheet {name!r}", advice=advice), _filled_rows(sheets[name]))


def _read_sheets(raw: bytes, wanted: str | int | None) -> tuple[str, dict[str, Sheet]]:
    """The chosen sheet's name, and all that were read. A formula with no saved value is refused."""
    if not raw.startswith(b"PK"):  # xls, which is no zip archive
        sheets = _parse_sheets(raw, wanted, unpacked_bytes=len(raw))
        return _choose_sheet(sheets), sheets

    archive = ZipFile(io.BytesIO(raw))
    sheets = _parse_sheets(raw, wanted, sum(part.file_size for part in archive.infolist()))
    name = _choose_sheet(sheets)
    # An earlier sheet may lack only its formulas' values to be the table, so it is checked too.
    names = list(sheets)
    to_check = names[: names.index(name) + 1]
    if "content.xml" in archive.namelist():  # ods
        sheets[name] = Sheet(sheets[name].rows, _scan_ods(archive, to_check, name))
    else:
        for other in to_check:
            _check_xlsx_formulas(archive, other)
    return name, sheets


def _parse_sheets(raw: bytes, wanted: str | int | None, unpacked_bytes: int) -> dict[str, Sheet]:
    """The wanted sheet, or else each visible one, by name."""
    check_limit(unpacked_bytes, grid.MOST_UNPACKED_BYTES, "bytes once unpacked")
    memory = min(grid.MOST_MEMORY, grid.LEAST_MEMORY + MEMORY_PER_BYTE * unpacked_bytes)
    names, contents = parse("workbook", raw, wanted, memory)
    if not names:
        raise ValueError("the workbook has no worksheet")
    if not contents:
        raise unknown("sheet", wanted, names)
    return {name: Sheet(**content) for name, content in contents.items()}


def _choose_sheet(sheets: dict[str, Sheet]) -> str:
    """The name of the first sheet that holds a table and describes no later one; or the first."""
    tables = [name for name, sheet in sheets.items() if _holds_table(sheet)]
    for place, name in enumerate(tables):
        if not any(_describes(sheets[name], sheets[later]) for later in tables[place + 1 :]):
            return name
    return next(iter(sheets))


def _describes(notes: Sheet, table: Sheet) -> bool:
    """Whether one column of a short sheet lists most of the names in the table's header."""
    if len(notes.rows) >= len(table.rows) + len(table.rows[0]):
        return False
    header = max(table.rows[:TOP_ROWS], key=_filled_cells)
    names = {cell for cell in header if isinstance(cell, str) and cell}
    listed_names = max(len(names.intersection(column)) for column in zip(*notes.rows, strict=True))
    return listed_names >= 2 and listed_names > len(names) / 2


def _holds_table(sheet: Sheet) -> bool:
    """Whether at least two rows have at least two cells each."""
    return sum(_filled_cells(row) >= 2 for row in sheet.rows) >= 2


def _filled_cells(row: list[object]) -> int:
    return len(row) - row.count("")


def _fill_merged_cells(sheet: Sheet) -> None:
    """Copy a cell that is merged downwards, in one column, into its rows that are not empty."""
    for (top, left), (bottom, right) in sheet.merges:
        if left != right:
            continue
        for row in sheet.rows[top + 1 : bottom + 1]:
            if left < len(row) and _filled_cells(row):
                row[left] = sheet.rows[top][left]


def _filled_rows(sheet: Sheet) -> Rows:
    """Each row that is not empty, with its line. It ends at its last filled cell."""
    for line, row in enumerate(sheet.rows, 1):
        while row and row[-1] == "":
            row.pop()
        if row:
            yield line, [_as_cell(value) for value in row]


def _as_cell(value: object) -> Cell:
    """A number as a float, and all else as text: TRUE, a date, a time."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return float(value)
    return str(value)


def _unsaved(sheet: str, line: int | str, cell: str) -> ValueError:
    return ValueError(
        f"line {line}: the formula in {cell} has no saved value, in sheet {sheet!r}; "
        "open and save the workbook"
    )


def _check_xlsx_formulas(archive: ZipFile, sheet: str) -> None:
    """Refuse a formula with no saved value.

    In the XML, a cell holds its formula in <f> and its value in <v>. Its attribute r is its
    address, and t is its type, by default "n" for a number. A text may rightly be empty.
    """
    xml = archive.read(_xlsx_sheet_path(archive, sheet))
    if not XLSX_FORMULA_TAG.search(xml):  # without a formula, no slow walk is needed
        return
    for _, element in iterparse(io.BytesIO(xml)):
        if not element.tag.endswith("}row"):
            continue
        for cell in element.iterfind("*[{*}f]"):
            if cell.get("t", "n") == "n" and not cell.findtext("{*}v"):
                raise _unsaved(sheet, element.get("r", "?"), cell.get("r", "?"))
        element.clear()  # or the whole sheet would pile up in memory


def _xlsx_sheet_path(archive: ZipFile, sheet: str) -> str:
    """Where a sheet lies in the archive. One file gives its link's id, and another the link."""
    workbook = fromstring(archive.read("xl/workbook.xml"))
    entries = {entry.get("name"): entry for entry in workbook.iterfind("{*}sheets/*")}
    link_ids = [value for key, value in entries[sheet].items() if key.endswith("}id")]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    return "xl/" + re.sub("^/?xl/", "", targets[link_ids[0]])  # a target may start with xl/ or not


def _scan_ods(archive: ZipFile, to_check: list[str], chosen: str) -> list[Merge]:
    """Refuse a formula with no saved value in the sheets `to_check`; find the `chosen`'s merges.

    Both are done in one pass, because the walk over the XML is slow.
    """
    merges = []
    for sheet, row, element in _ods_rows(archive):
        if sheet not in to_check:
            continue
        column = 0
        for cell in element:
            if cell.get(ODS + "formula") and not len(cell) and not cell.get(ODS_VALUE_TYPE):
                raise _unsaved(sheet, row + 1, f"column {column + 1}")
            height = int(cell.get(ODS + "number-rows-spanned", 1))
            if sheet == chosen and height != 1:
                width = int(cell.get(ODS + "number-columns-spanned", 1))
                merges.append(((row, column), (row + height - 1, column + width - 1)))
            column += int(cell.get(ODS + "number-columns-repeated", 1))
    return merges


def _ods_rows(archive: ZipFile) -> Iterator[tuple[str, int, Element]]:
    """Each row's sheet, its place from 0, and its XML. Equal rows in a run are written once."""
    sheet = ""
    row = 0
    for event, element in iterparse(archive.open("content.xml"), ["start", "end"]):
        if element.tag == ODS + "table":
            sheet = element.get(ODS + "name", "") if event == "start" else ""
            row = 0
        elif element.tag == ODS + "table-row" and event == "end":
            yield sheet, row, element
            row += int(element.get(ODS + "number-rows-repeated", 1))
            element.clear()  # or the whole workbook would pile up in memory
