"""What the commands on tables share: how a file is read, and the orders of its values."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from ..relations import Dominance
from ..sources import READER_OPTIONS, load_table
from ..table import DecisionTable

AddArgument = Callable[..., argparse.Action]  # a parser's `add_argument`
SEVERAL = {"action": "extend", "nargs": "+"}  # takes several values, and may be repeated
FILE_OPTIONS = ["header", "sep", "decimal", "sheet", "encoding", "missing"]


def add_table(add: AddArgument) -> None:
    add(
        "file",
        metavar="FILE",
        help="CSV or other text, ARFF, a workbook, .mat, or a bundled table's name",
    )
    add("--decision", metavar="NAME", help="the decision column (default: the last)")


def add_file_options(add: AddArgument) -> None:
    """FILE_OPTIONS, which say how to find a file's cells."""
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns",
    )
    add("--sep", metavar="CHAR", help="the separator; also 'tab' or 'space'")
    add("--decimal", metavar="CHAR", help="the decimal mark")
    add(
        "--sheet",
        metavar="NAME",
        help="a worksheet's name, or its place from 0; or a .mat file's arrays, as X,Y",
    )
    add("--encoding", metavar="NAME", help="the text encoding")
    add("--missing", **SEVERAL, metavar="TEXT", help="also means missing")


def add_reader_options(add: AddArgument) -> None:
    """The options that say how to read the file, and what its columns are."""
    add_file_options(add)
    add(
        "--numeric",
        **SEVERAL,
        metavar="COLUMN",
        help="take only these as measurements; 'all' for all numbers",
    )
    add("--drop", **SEVERAL, metavar="COLUMN", help="leave these out")
    add("--keep", **SEVERAL, metavar="COLUMN", help="keep these, though they look like identifiers")


def read_table(options: argparse.Namespace) -> DecisionTable:
    source = options.file
    if Path(source).is_file():
        source = Path(source)  # so that it wins over a bundled table of the same name
    return load_table(source, {name: getattr(options, name) for name in READER_OPTIONS})


def add_dominance_options(add: AddArgument) -> None:
    add("--dominance", action="store_true", help="values and classes are ordered; numbers go up")
    add(
        "--order",
        type=Path,
        metavar="FILE",
        help="for dominance, YAML lines such as 'price: down' and 'safety: [low, med, high]'",
    )


def dominance(options: argparse.Namespace) -> Dominance | None:
    """The relation, if it is asked for. An order file alone asks for it too."""
    if options.order:
        return Dominance(_read_orders(options.order)).without(options.drop or [])
    if options.dominance:
        return Dominance()
    return None


def _read_orders(file: Path) -> dict[str, str | list[str]]:
    """Every name and value stays the text that was typed, even No and 007."""
    from ..experiments.running.yaml_values import read_yaml, settle  # slow to import

    content = file.expanduser().read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise ValueError(f"{file} is not UTF-8 text; save it in that encoding") from None
    words = read_yaml(text, file, comments=True)
    if not isinstance(words, dict):
        raise ValueError(f"{file} must hold lines such as `price: down` and `size: [small, big]`")
    return {settle(name, is_name=True): settle(words[name], is_name=True) for name in words}
