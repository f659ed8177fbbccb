"""The bundled tables. `data/catalog.toml` records where each came from and whom to credit."""

import tomllib
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from ._bundle import DATA
from ._checks import listed, one_of
from .readers import read_costs
from .table import DecisionTable

__all__ = ["costs", "info", "load", "names"]


@cache
def _catalog() -> dict[str, dict[str, Any]]:
    """Each table's entry, by its name."""
    text = (DATA / "catalog.toml").read_text(encoding="utf-8")
    return tomllib.loads(text)["tables"]


def names() -> list[str]:
    """The names that `load` takes."""
    return sorted(_catalog())


def info(name: str) -> dict[str, Any]:
    """A table's catalog entry: credit, licence, source, checksum, and the changes that we made.

    Parameters
    ----------
    name : str
        One of `names()`.
    """
    one_of("table", name, names())
    return deepcopy(_catalog()[name])  # so that a caller cannot change the cached catalog


def load(name: str) -> DecisionTable:
    """A bundled table, with unit costs and its values as they stand.

    Parameters
    ----------
    name : str
        One of `names()`.

    Examples
    --------
    >>> load("weather").attributes
    ('outlook', 'temperature', 'humidity', 'wind')
    """
    entry = info(name)
    frame = pd.read_csv(DATA / entry["file"], dtype=str, keep_default_na=False, na_values=["?"])
    # The catalog documents the rows without a decision, so no warning is due.
    frame = frame.dropna(subset=entry["decision"])
    # Ordinal columns are read as numbers too, but they are no measurements, and are not binned.
    numbers = entry["numeric"] + entry.get("ordinal", [])
    table = DecisionTable.from_frame(frame, decision=entry["decision"], numeric=numbers)
    return replace(table, numeric=tuple(entry["numeric"]), orders=_orders_of(entry))


def _orders_of(entry: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    return {column: tuple(values) for column, values in entry.get("orders", {}).items()}


def has_orders(orders: Mapping[Any, Any]) -> bool:
    """Whether the catalog gives exactly these orders to one of its tables."""
    return any(_orders_of(entry) == dict(orders) for entry in _catalog().values())


def costs(name: str) -> dict[str, float]:
    """A table's real test costs, for `table.with_costs`.

    `info(name)["costs"]` gives their unit and credit.

    Parameters
    ----------
    name : {"heart-disease"}
        A bundled table that has costs.

    Examples
    --------
    >>> costs("heart-disease")["chol"]
    7.27
    """
    entry = info(name)
    if "costs" not in entry:
        priced = [other for other in names() if "costs" in info(other)]
        raise ValueError(f"no test costs are bundled for {name!r}, only for {listed(priced)}")
    return read_costs(DATA / entry["costs"]["file"])
