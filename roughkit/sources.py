"""From what a user names to a table and its checksum, for the command line and the notebooks. Private."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from . import datasets
from ._checks import one_of, unknown
from .readers import read_costs, read_table
from .table import DecisionTable

FRAME_OPTIONS, READER_OPTIONS = (
    ["decision", "numeric", "drop", "keep"],
    list(read_table.__kwdefaults__ or {}),
)
CODING = ["codes", "decision_codes", "categories", "classes", "index"]


def is_ready(source: Any) -> bool:
    """Whether it is a bundled table's name or a table, and so takes no options."""
    return (
        source in datasets.names() if isinstance(source, str) else isinstance(source, DecisionTable)
    )


def load_table(source: Any, options: Mapping[str, Any]) -> DecisionTable:
    """The table of a name, a file or a DataFrame. Options that are None do not count."""
    options = {key: value for key, value in options.items() if value is not None}
    if is_ready(source) and options:
        raise ValueError(
            f"{[*options][0]} applies to files, and {source!r} is a table that has been read already"
        )
    if is_ready(source):
        return datasets.load(source) if isinstance(source, str) else source
    if isinstance(source, pd.DataFrame):
        given = {
            one_of("option for a DataFrame", key, FRAME_OPTIONS): options[key] for key in options
        }
        dropped = [
            one_of("column", name, source.columns) for name in pd.Series(given.pop("drop", []))
        ]
        return DecisionTable.from_frame(source.drop(columns=dropped), **given)
    if not ((path := Path(str(source))).suffix or path.expanduser().exists()):
        raise unknown("table", path.as_posix(), datasets.names())
    return read_table(
        path, **{one_of("reader option", key, READER_OPTIONS): options[key] for key in options}
    )


def with_costs(table: DecisionTable, costs: Any, dropped: Any) -> DecisionTable:
    """Costs by name, or their file. They may also price the columns that were dropped on reading."""
    costs = costs if isinstance(costs, Mapping | pd.Series) else read_costs(str(costs))
    gone = {
        str(name).casefold() for name in ([dropped] if isinstance(dropped, str) else dropped or [])
    }
    return table.with_costs(
        {name: cost for name, cost in costs.items() if str(name).casefold() not in gone}
    )


def coded_alike(train: DecisionTable, test: DecisionTable) -> tuple[DecisionTable, DecisionTable]:
    """Two parts of one table, as folds are."""
    both = pd.concat(
        [train.to_frame(), test.select(train.attributes).to_frame()], ignore_index=True
    )
    for (
        name
    ) in both:  # a column that holds 2 and "more" in one file may hold only numbers in the other
        if pd.api.types.infer_dtype(both[name]) == "mixed-integer":
            both[name] = both[name].map(str, na_action="ignore")
    coded = DecisionTable.from_frame(
        both, decision=train.decision, numeric=train.numeric, keep=train.attributes
    )
    whole = replace(train, **{part: getattr(coded, part) for part in CODING})
    return whole.take(slice(len(train))), whole.take(slice(len(train), None))


def digest(table: DecisionTable | pd.DataFrame) -> str:
    """A checksum of a table's names, values and costs."""
    if isinstance(table, pd.DataFrame):
        import joblib  # slow to import, and the command line needs none

        return joblib.hash(table)
    names = (
        table.attributes,
        table.decision,
        table.numeric,
        [v.tolist() for v in (*table.categories, table.classes)],
    )
    arrays = (table.codes.T, table.decision_codes, table.costs)
    return hashlib.sha256(
        repr(names).encode() + b"".join(array.tobytes() for array in arrays)
    ).hexdigest()
