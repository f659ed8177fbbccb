"""`roughkit predict`: saved rules decide each row of a file."""

import argparse
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from .._checks import listed, warn
from ..readers import read_new_rows
from ..rules import Rules, load_rules
from . import inputs, outputs

SEPARATORS = (",", ";", "\t")  # a file that came with one of these keeps it
NOT_TEXT = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".mat", ".parquet", ".json")

# A spreadsheet runs a cell that begins with = + - or @ and goes on, or with a tab or a return. A
# number with a sign is harmless, in any country's notation, and must stay a number.
RUNS_AS_FORMULA = re.compile(
    r"(?!\s*[-+]([\d.,' \u00a0\u202f]+(e[-+]?\d+)?%?|inf)\s*\Z)(\s*[=+\-@].|[\t\r])",
    re.DOTALL | re.IGNORECASE,
)


def add_options(add: inputs.AddArgument) -> None:
    """Declare the command's arguments, in the order in which `--help` lists them."""
    add("rules", type=Path, metavar="RULES", help="the JSON file of roughkit rules --save")
    add("file", type=Path, metavar="FILE", help="the rows to decide; they need no decision")
    add("--out", type=Path, metavar="FILE", help="a new CSV file (default: standard output)")
    outputs.add_overwrite(add)
    inputs.add_file_options(add)


def predict(options: argparse.Namespace) -> None:
    """Write every row of the file, with its own cells and then the columns of `Rules.apply`."""
    path = None
    if options.out:
        if options.out.suffix.lower() in NOT_TEXT:
            raise ValueError(f"predict writes CSV; give {options.out} the ending .csv")
        sources = [options.rules, options.file]
        path = outputs.checked_output(options.out, sources, options.overwrite)
    rules = load_rules(options.rules)
    names = [rules.header.attributes[column] for column in sorted(rules.tested_columns)]
    file_options = {name: getattr(options, name) for name in inputs.FILE_OPTIONS}
    rows = read_new_rows(options.file, rules.header, names, **file_options)
    decided = rules.apply(rows.values)

    separator = _separator(rows.separator, path)
    decimal = _decimal_mark(rules, separator, options.decimal)
    text = _csv_text(rows.cells, _as_texts(decided, decimal), separator)
    if path:
        # A spreadsheet garbles UTF-8 that has no byte-order mark.
        path.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))
        print(f"Wrote {options.out}.")
        print(_summary(decided))
    else:
        sys.stdout.buffer.write(text.encode())
        print(_summary(decided), file=sys.stderr)


def _separator(of_input: str | None, path: Path | None) -> str:
    if path and path.suffix.lower() == ".tsv":
        return "\t"
    if of_input in SEPARATORS:
        return of_input
    return ","


def _decimal_mark(rules: Rules, separator: str, given: str | None) -> str:
    """The mark for `confidence`: the user's, or that of a training file with this separator."""
    if given:
        return given
    notation = rules.header.notation
    if notation.get("separator") == separator and notation.get("decimal"):
        return notation["decimal"]
    return "."


def _as_texts(decided: pd.DataFrame, decimal: str) -> dict[str, np.ndarray]:
    """Each column as text. It has few distinct values, so each is written only once."""
    columns = {}
    for name, column in decided.items():
        codes, values = pd.factorize(column)
        if name == "confidence":
            texts = [f"{value:.4g}".replace(".", decimal) for value in values]
        else:
            texts = [str(value) for value in values]
        columns[name] = np.array(texts, object)[codes]
    return columns


def _csv_text(cells: pd.DataFrame, added: dict[str, np.ndarray], separator: str) -> str:
    """The whole file. Joining texts is three times as fast as the `csv` module."""
    names = [*cells.columns, *(_free_name(name, cells.columns) for name in added)]
    columns = [*cells.to_numpy().T, *added.values()]
    fields = [
        _as_fields([name, *column.tolist()], separator)
        for name, column in zip(names, columns, strict=True)
    ]
    return "\n".join(map(separator.join, zip(*fields, strict=True))) + "\n"


def _free_name(name: str, taken: pd.Index) -> str:
    """The name of an added column. The file's own columns keep theirs."""
    free = name
    while free in taken:
        free = f"new_{free}"
    if free != name:
        warn(f"the file has a column {name!r}, so the added one is called {free!r}")
    return free


def _as_fields(texts: list[str], separator: str) -> list[str]:
    """A column's name and cells, as they must stand in a CSV file to be read back as text."""
    all_text = "".join(texts)
    if any(mark in all_text for mark in "=+-@\t\r"):
        texts = _without_formulas(texts)
    needs_quotes = re.compile(f'[{separator}"\r\n]').search
    if not needs_quotes(all_text):
        return texts
    return [_quoted(text) if needs_quotes(text) else text for text in texts]


def _quoted(text: str) -> str:
    doubled = text.replace('"', '""')
    return f'"{doubled}"'


def _without_formulas(texts: list[str]) -> list[str]:
    """Put an apostrophe before each text that a spreadsheet would run. It is then text there."""
    formulas = set(filter(RUNS_AS_FORMULA.match, set(texts)))
    if not formulas:
        return texts
    warn(
        f"in {texts[0]!r}, put an apostrophe before {listed(sorted(formulas), 3)}, "
        "which a spreadsheet would run as a formula"
    )
    return [f"'{text}" if text in formulas else text for text in texts]


def _summary(decided: pd.DataFrame) -> str:
    counts = [f"{label} ({count})" for label, count in decided["predicted"].value_counts().items()]
    lines = [f"rows: {len(decided)}, predicted: {listed(counts, 10, str)}"]
    lacking = (decided["unknown"] != "").sum()
    if lacking:
        lines.append(f"rows that lack a tested value, named in the column unknown: {lacking}")
    return "\n".join(lines)
