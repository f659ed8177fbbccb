"""The tables that a run's `datasets` name, with their reader options, costs and test rows.

A source is *ready* if it is a bundled table's name or a `DecisionTable`. It then takes no options.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ... import datasets
from ..._columns import is_frame
from ...sources import coded_alike, is_ready, load_table, load_test_table, with_costs
from ...table import DecisionTable
from ..units.modules import locate, without_folders

Entry = Mapping[str, Any]  # one of `datasets`: the keys below, and options of the reader
ENTRY_KEYS = ("table", "test", "name", "costs")


class Inputs(NamedTuple):
    tables: dict[str, DecisionTable]
    test_tables: dict[str, DecisionTable]  # for the tables that have test rows
    priced: set[str]  # the names of the tables that were given costs


def load_tables(parameters: Mapping[str, Any]) -> Inputs:
    entries = [_as_entry(item) for item in parameters.get("datasets") or []]
    inputs = Inputs(tables={}, test_tables={}, priced=set())
    for place, entry in enumerate(entries):
        options = _reader_options(entry, entries, parameters)
        table = load_table(_located(entry.get("table")), options)
        name = _name_of(place, entries)
        if name in inputs.tables:
            raise ValueError(
                f"datasets names {name} twice; give one a name, as {{table: ..., name: ...}}"
            )
        costs = entry.get("costs", parameters.get("costs"))
        if costs is not None:
            try:
                table = with_costs(table, _located(costs), options.get("drop"))
            except ValueError as error:
                message = f"{name}: {error}"
                if len(entries) > 1:
                    message += "; to price one table alone, give costs in its entry"
                raise ValueError(message) from None
        if costs is not None or (table.costs != 1).any():
            inputs.priced.add(name)
        if entry.get("test") is not None:
            test = load_test_table(_located(entry["test"]), table, options)
            table, inputs.test_tables[name] = coded_alike(table, test)
        inputs.tables[name] = table
    return inputs


def _as_entry(item: Any) -> Entry:
    return item if isinstance(item, Mapping) else {"table": item}


def _reader_options(
    entry: Entry, entries: list[Entry], parameters: Mapping[str, Any]
) -> dict[str, Any]:
    """The entry's own options, over those that the run gives for all its files."""
    own = {key: value for key, value in entry.items() if key not in ENTRY_KEYS}
    has_files = not all(is_ready(other.get("table")) for other in entries)
    if has_files and is_ready(entry.get("table")):
        return own
    # With no file in the run, the shared options go to a bundled table, which refuses them.
    shared = parameters.get("read_options") or {}
    return {"decision": parameters.get("decision"), **shared, **own}


def _name_of(place: int, entries: list[Entry]) -> str:
    """A file goes by its stem, unless that is taken, and a table from a cell by its place."""
    entry = entries[place]
    if entry.get("name"):
        return str(entry["name"])
    source = entry.get("table")
    if not isinstance(source, str | os.PathLike):
        return f"table {place + 1}"
    sources = [other.get("table") for other in entries]
    stems = [Path(other).stem for other in sources if isinstance(other, str | os.PathLike)]
    if [*datasets.names(), *stems].count(Path(source).stem) > 1:
        return without_folders(str(source))
    return Path(source).stem


def _located(source: Any) -> Any:
    """A file's name becomes its path: beside the notebook, or else in the project's folder.

    A bundled table's name, a table, a DataFrame or a mapping of costs stays as it is.
    """
    if is_ready(source) or is_frame(source) or isinstance(source, Mapping | pd.Series):
        return source
    return locate(str(source))
