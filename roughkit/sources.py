"""From what a user names to a table and its checksum, for the command line and the notebooks.

A source is the name of a bundled table, a file's path, a DataFrame, or a table. Private.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from . import datasets
from ._checks import one_of, unknown
from ._coding import Name, find_values
from ._columns import as_pandas, is_frame
from .readers import read_costs, read_table, read_test_table
from .table import DecisionTable

FRAME_OPTIONS = ["decision", "numeric", "drop", "keep"]
READER_OPTIONS = list(read_table.__kwdefaults__ or {})  # its keyword arguments


def is_ready(source: object) -> bool:
    """Whether it is a bundled table's name or a table, and so takes no options."""
    if isinstance(source, str):
        return source in datasets.names()
    return isinstance(source, DecisionTable)


def load_table(source: object, options: Mapping[str, Any]) -> DecisionTable:
    """The table of a source, read with these options. Options that are None do not count."""
    options = {key: value for key, value in options.items() if value is not None}
    if is_ready(source) and options:
        first = next(iter(options))
        raise ValueError(
            f"{first} applies to files, and {source!r} is a table that has been read already"
        )
    if isinstance(source, DecisionTable):
        return source
    if is_frame(source):
        return _load_frame(as_pandas(source), options)
    if is_ready(source):
        return datasets.load(str(source))
    path = _file_path(source)
    for key in options:
        one_of("reader option", key, READER_OPTIONS)
    return read_table(path, **options)


def load_test_table(
    source: object, train: DecisionTable, options: Mapping[str, Any]
) -> DecisionTable:
    """The test rows of a source, read in the terms of the training table."""
    if is_ready(source):
        return load_table(source, {})
    if not is_frame(source):
        return read_test_table(_file_path(source), train, **options)
    as_in_training = {
        "decision": train.decision,
        "numeric": train.numeric,
        "keep": train.attributes,
        "drop": options.get("drop"),
    }
    return load_table(source, as_in_training)


def _load_frame(frame: pd.DataFrame, options: Mapping[str, Any]) -> DecisionTable:
    """`from_frame`, with the option `drop` that files have too."""
    for key in options:
        one_of("option for a DataFrame", key, FRAME_OPTIONS)
    others = dict(options)
    dropped = pd.Series(others.pop("drop", [])).tolist()  # a Series takes one name or several
    for name in dropped:
        one_of("column", name, frame.columns)
    return DecisionTable.from_frame(frame.drop(columns=dropped), **others)


def _file_path(source: object) -> Path:
    path = Path(str(source))
    if not path.suffix and not path.expanduser().exists():  # probably a bundled table, misspelt
        raise unknown("table", path.as_posix(), datasets.names())
    return path


def with_costs(
    table: DecisionTable,
    costs: Mapping[Name, float] | pd.Series | str | Path,
    dropped: Iterable[Name] | str | None,
) -> DecisionTable:
    """The table with costs, given by name or as a file.

    They may also price the columns that were `dropped` on reading, which go by any letter case.
    """
    if not isinstance(costs, Mapping | pd.Series):
        costs = read_costs(str(costs))
    if dropped is None:
        dropped = []
    elif isinstance(dropped, str):
        dropped = [dropped]
    gone = {str(name).casefold() for name in dropped}
    needed = {name: cost for name, cost in costs.items() if str(name).casefold() not in gone}
    return table.with_costs(needed)


def coded_alike(train: DecisionTable, test: DecisionTable) -> tuple[DecisionTable, DecisionTable]:
    """Two tables recoded so that a value has the same code in both, as in the parts of a fold.

    Their rows are joined into one table, which is coded and then cut in two again.
    """
    if test.decision != train.decision:
        raise ValueError(
            f"the test rows have the decision {test.decision!r}, and the training rows "
            f"{train.decision!r}; give both the same"
        )
    test_frame = test.select(train.attributes).to_frame()
    for name in train.spellings.keys() & set(test_frame):
        merged = train.spellings[name]
        test_frame[name] = [merged.get(cell, cell) for cell in test_frame[name]]
    both = pd.concat([train.to_frame(), test_frame], ignore_index=True)
    for name in both.columns[both.dtypes.eq(object)]:
        # A column that holds 2.5 and "more" in one file may hold only numbers in the other.
        is_text = {isinstance(value, str) for value in both[name].dropna().unique()}
        if is_text == {True, False}:
            both[name] = _all_as_text(both[name])
    coded = DecisionTable.from_frame(
        both, decision=train.decision, numeric=train.numeric, keep=train.attributes
    )
    whole = replace(
        train,
        codes=coded.codes,
        decision_codes=coded.decision_codes,
        categories=coded.categories,
        classes=coded.classes,
        index=coded.index,
    )
    return whole.take(slice(len(train))), whole.take(slice(len(train), None))


def _all_as_text(column: pd.Series) -> pd.Series:
    """Turn a column's numbers into text, spelt as the column's own texts spell them."""
    values = pd.Index(column.dropna().unique())
    texts = pd.Index([value for value in values if isinstance(value, str)])
    text_of = {}
    for value, place in zip(values, find_values(values, texts), strict=True):
        text_of[value] = texts[place] if place >= 0 else str(value)
    return column.map(text_of)


def digest(table: DecisionTable | pd.DataFrame) -> str:
    """A checksum of a table's names, values, orders and costs."""
    if isinstance(table, pd.DataFrame):
        import joblib  # slow to import, and the command line needs none

        return joblib.hash(table)
    values = [column.tolist() for column in (*table.categories, table.classes)]
    description = (table.attributes, table.decision, table.numeric, values)
    checksum = hashlib.sha256(repr(description).encode())
    # Stored runs on a bundled table have its checksum without the catalog's orders.
    if table.orders and not datasets.has_orders(table.orders):
        checksum.update(repr(dict(table.orders)).encode())
    for array in (table.codes.T, table.decision_codes, table.costs):
        checksum.update(array.tobytes())
    return checksum.hexdigest()
