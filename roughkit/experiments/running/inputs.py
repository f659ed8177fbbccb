"""The tables that a run's `datasets` name, with their reader options, costs and test rows."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ... import datasets
from ...sources import coded_alike, is_ready, load_table, with_costs
from ...table import DecisionTable
from ..units.modules import locate, without_folders

Tables = dict[str, DecisionTable]


def load_tables(parameters: Mapping[str, Any]) -> tuple[Tables, Tables, set[str]]:
    """The tables by name, the test rows of those that have some, and the names of those that were given costs."""
    shared = {"decision": parameters.get("decision"), **(parameters.get("read_options") or {})}
    entries = [
        entry if isinstance(entry, Mapping) else {"table": entry}
        for entry in parameters.get("datasets") or []
    ]
    sources = [entry.get("table") for entry in entries]
    tables, tests, priced = {}, {}, set()
    for place, entry in enumerate(entries):
        own = {
            key: value
            for key, value in entry.items()
            if key not in ("table", "test", "name", "costs")
        }
        # The shared options are meant for the files, if there are any.
        options = (
            own if is_ready(sources[place]) and not all(map(is_ready, sources)) else shared | own
        )
        table, name = (
            load_table(_located(sources[place]), options),
            str(entry.get("name") or _name(place, sources)),
        )
        if name in tables:
            raise ValueError(
                f"datasets names {name} twice; give one a name, as {{table: ..., name: ...}}"
            )
        if (costs := entry.get("costs", parameters.get("costs"))) is not None:
            try:
                table = with_costs(table, _located(costs), options.get("drop"))
            except ValueError as error:
                hint = (
                    "; to price one table alone, give costs in its entry"
                    if len(entries) > 1
                    else ""
                )
                raise ValueError(f"{name}: {error}{hint}") from None
        if costs is not None or (table.costs != 1).any():
            priced.add(name)
        if entry.get("test") is not None:
            alike = {"decision": table.decision, "numeric": table.numeric, "keep": table.attributes}
            test = load_table(
                _located(entry["test"]), {} if is_ready(entry["test"]) else options | alike
            )
            table, tests[name] = coded_alike(table, test)
        tables[name] = table
    return tables, tests, priced


def _name(place: int, sources: list[Any]) -> str:
    """A file goes by its stem, unless that is taken, and a table from a cell by its place in the list."""
    if not isinstance(source := sources[place], str | os.PathLike):
        return f"table {place + 1}"
    stems = [
        *datasets.names(),
        *(Path(other).stem for other in sources if isinstance(other, str | os.PathLike)),
    ]
    return without_folders(str(source)) if stems.count(Path(source).stem) > 1 else Path(source).stem


def _located(source: Any) -> Any:
    """The path that a parameter means, unless it holds the table or the costs themselves."""
    return source if is_ready(source) or hasattr(source, "items") else locate(str(source))
