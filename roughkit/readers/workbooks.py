"""Workbooks: xlsx, xls and ods. calamine reads the values.

It takes a formula that was never computed for an empty cell, and knows no merges in ods. Those we seek in the XML.
"""

import io
import re
import zipfile
from typing import Any
from xml.etree.ElementTree import fromstring, iterparse

from .._checks import listed, unknown, warn
from . import grid
from .grid import Format, Grid, Rows, collect, within
from .isolated import parse
from .numbers import Cell

ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def read_workbook(raw: bytes, sheet: str | int | None) -> Grid:
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw)) if raw.startswith(b"PK") else None
        size = sum(part.file_size for part in archive.infolist()) if archive else len(raw)
        within(size, grid.MOST_UNPACKED_BYTES, "bytes once unpacked")
        names, pages = parse(
            "workbook", raw, sheet, min(grid.MOST_MEMORY, grid.LEAST_MEMORY + 40 * size)
        )
        name = _choose(names, pages, sheet)
        rows, merges = pages[name]
        # An earlier sheet may lack only its formulas' values to be the table.
        checked = [*pages][: [*pages].index(name) + 1]
        if archive and "content.xml" in archive.namelist():
            merges = _ods_merges(archive.open("content.xml"), checked)
        elif archive:
            for page in checked:
                _check_formulas(archive, page)
    except MemoryError:
        raise ValueError(
            "one of its sheets has too many cells between A1 and the farthest value, which Ctrl+End goes to; delete "
            "its stray cells, or name your table's sheet in sheet (--sheet)"
        ) from None
    except (OSError, EOFError, LookupError, SyntaxError, RuntimeError, zipfile.BadZipFile) as error:
        causes = "damaged or locked, or have stray cells far from the table"  # calamine does not always say which
        raise ValueError(
            f"not a readable workbook ({error}); it may be {causes}. Save the table alone"
        ) from None
    return collect(Format(f"sheet {name!r}"), _rows(rows, merges))


def _choose(names: list[str], pages: dict[str, Any], sheet: str | int | None) -> str:
    """The first of the pages that holds a table: two rows of several cells."""
    if not pages:
        raise (
            unknown("sheet", sheet, names) if names else ValueError("the workbook has no worksheet")
        )
    tables = [
        name
        for name, (rows, _) in pages.items()
        if sum(len(row) - row.count("") > 1 for row in rows) > 1
    ]
    name, *others = tables or list(pages)[:1]
    if others:
        warn(f"read sheet {name!r}; the workbook also has {listed(others)}, which sheet selects")
    return name


def _rows(rows: list[list[Any]], merges: list[Any]) -> Rows:
    """A cell merged downwards holds for all its rows, and a row ends at its last cell."""
    for (top, left), (bottom, right) in merges:
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row) and row.count("") < len(row):
                row[left] = rows[top][left]
    for line, row in enumerate(rows, 1):
        while row and row[-1] == "":
            row.pop()
        if row:
            yield line, [_cell(value) for value in row]


def _cell(value: Any) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    return float(value) if isinstance(value, int | float) else str(value)


def _unsaved(sheet: str, place: str) -> ValueError:
    return ValueError(f"{place} has no saved value, in sheet {sheet!r}; open and save the workbook")


def _check_formulas(archive: zipfile.ZipFile, name: str) -> None:
    links = {
        link.get("Id"): link.get("Target", "")
        for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    pages = {
        page.get("name"): page
        for page in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    }
    link = [links[value] for key, value in pages[name].items() if key.endswith("}id")][0]
    xml = archive.read("xl/" + re.sub("^/?xl/", "", link))
    if re.search(rb"[<:]f[\s/>]", xml):  # without a formula, no slow walk is needed
        for row in (
            element for _, element in iterparse(io.BytesIO(xml)) if element.tag.endswith("}row")
        ):
            for cell in row.iterfind("*[{*}f]"):
                if cell.get("t", "n") == "n" and not cell.findtext("{*}v"):
                    raise _unsaved(
                        name, f"line {row.get('r', '?')}: the formula in {cell.get('r', '?')}"
                    )
            row.clear()


def _ods_merges(xml: Any, checked: list[str]) -> list[Any]:
    """Check these sheets' formulas. Returns the last one's merges, as calamine gives others: two corners, from 0."""
    merges, line, name = [], 0, ""
    for event, element in iterparse(xml, ["start", "end"]):
        if element.tag == ODS + "table":
            name, line = element.get(ODS + "name", "") if event == "start" else "", 0
        elif element.tag == ODS + "table-row" and event == "end":
            column = 0
            for cell in element if name in checked else ():
                if cell.get(ODS + "formula") and not (len(cell) or cell.get(ODS_TYPE)):
                    raise _unsaved(name, f"line {line + 1}: the formula in column {column + 1}")
                if name == checked[-1] and (
                    down := int(cell.get(ODS + "number-rows-spanned", 1)) - 1
                ):
                    across = int(cell.get(ODS + "number-columns-spanned", 1)) - 1
                    merges.append(((line, column), (line + down, column + across)))
                column += int(cell.get(ODS + "number-columns-repeated", 1))
            line += int(element.get(ODS + "number-rows-repeated", 1))
            element.clear()
    return merges
