"""Writing rules as JSON that a person can read. `schema.py` declares the file's fields.

The file speaks in names and values, never in codes. Of the training table it holds only the classes
and the attributes that the rules test.
"""

import json
import math
from collections.abc import Sequence
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..table import DecisionTable
from .conditions import MISSING, ORDER_SIGNS, Conditions, least_in_bin

FORMAT = 1
LISTS_OF_RECORDS = ("rules", "attributes")  # each record gets a line of its own

Json = Any


class Contents(NamedTuple):
    """All that makes a `Rules`. `labels`, `counts` and `bounds` have an entry for each premise."""

    kind: str
    header: DecisionTable
    premises: Sequence[Conditions]
    labels: np.ndarray
    counts: np.ndarray
    class_sizes: np.ndarray
    weights: np.ndarray | None = None
    bounds: Sequence[str] | None = None  # "at least" or "at most", in dominance rules


def write_rules(path: str | PathLike[str], contents: Contents) -> None:
    text = _laid_out(_document(contents))  # first, so that a refusal leaves an old file whole
    Path(path).expanduser().write_bytes(text.encode())


def _document(contents: Contents) -> dict[str, Json]:
    header = contents.header
    classes = [_written(label) for label in header.classes]
    document = {
        "format": FORMAT,
        "kind": contents.kind,
        "decision": _written(header.decision),
        "classes": classes,
        "class_sizes": contents.class_sizes.tolist(),
    }
    if contents.weights is not None:
        document["class_weights"] = contents.weights.tolist()
    if contents.bounds is not None:
        document["class_order"] = [_written(label) for label in header.orders[header.decision]]
    if header.decision in header.spellings:
        document["class_spellings"] = dict(header.spellings[header.decision])
    tested = {condition.column for conditions in contents.premises for condition in conditions}
    document["rules"] = _rules(contents, classes)
    document["attributes"] = [_attribute(header, column) for column in sorted(tested)]
    document["notation"] = dict(header.notation)
    return document


def _rules(contents: Contents, classes: list[Json]) -> list[dict[str, Json]]:
    header = contents.header
    operands = cache(partial(written_operands, header))  # many rules test one column
    records = []
    for place, conditions in enumerate(contents.premises):
        tests = [
            [_written(header.attributes[column]), sign, operands(column, sign)[code]]
            for column, code, sign in conditions
        ]
        record: dict[str, Json] = {"if": tests}
        if contents.bounds is not None:
            record["bound"] = contents.bounds[place]
        record["then"] = classes[contents.labels[place]]
        record["rows"] = contents.counts[place].tolist()
        records.append(record)
    return records


def written_operands(header: DecisionTable, column: int, sign: str) -> dict[int, Json]:
    """What stands after this sign in the file, for each code of the column."""
    name = header.attributes[column]
    operands: dict[int, Json] = {}
    if sign == "=":
        operands[MISSING] = None
    for code, value in enumerate(header.categories[column]):
        is_cut = name in header.cuts and sign in ORDER_SIGNS and isinstance(value, pd.Interval)
        if not is_cut:
            operands[code] = _written(value)
        elif sign == "≥":
            operands[code] = least_in_bin(value)
        else:
            operands[code] = _end(value.right)
    return operands


def _attribute(header: DecisionTable, column: int) -> dict[str, Json]:
    name = header.attributes[column]
    values = header.categories[column]
    record = {"name": _written(name)}
    if name in header.cuts:
        record["cuts"] = [_written(cut) for cut in header.cuts[name]]
        values = values[len(header.cuts[name]) + 1 :]  # after the bins, "?" may follow
    if len(values) > 0:
        record["values"] = [_written(value) for value in values]
    if name in header.numeric:
        record["numeric"] = True
    if name in header.spellings:
        record["spellings"] = dict(header.spellings[name])
    return record


def _written(value: object) -> Json:
    """A name or a value as JSON. What JSON would not give back as it was is refused."""
    if isinstance(value, pd.Interval):
        return {"low": _end(value.left), "high": _end(value.right), "closed": value.closed}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise ValueError(
        f"cannot save {value!r}: names and values must be text, finite numbers, True, False or "
        "intervals; turn it into text before you learn the rules"
    )


def _end(end: object) -> Json:
    """An interval's end. JSON has no infinity, so that is null."""
    if end in (-math.inf, math.inf):
        return None
    return _written(end)


def _laid_out(document: dict[str, Json]) -> str:
    """JSON with a line for each field, each rule and each attribute."""
    as_json = partial(json.dumps, ensure_ascii=False)
    fields = []
    for key, value in document.items():
        if key in LISTS_OF_RECORDS and value:
            records = ",\n".join(f"    {as_json(record)}" for record in value)
            fields.append(f'  "{key}": [\n{records}\n  ]')
        else:
            fields.append(f'  "{key}": {as_json(value)}')
    return "{\n" + ",\n".join(fields) + "\n}\n"
