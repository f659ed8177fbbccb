"""Reading saved rules back. A file that does not hold together is refused."""

import json
import math
from collections.abc import Hashable, Iterable
from functools import cache, partial
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..table import DecisionTable
from .conditions import MISSING, Condition, Conditions
from .model import RuleList, Rules
from .saving import FORMAT, Json, written_operands
from .union_rules import UnionRules

if TYPE_CHECKING:
    from .schema import Attribute, SavedRules, Value


def load_rules(path: str | PathLike[str]) -> Rules:
    """The rules that `Rules.save` or `roughkit rules --save` wrote. They decide as they did then.

    Parameters
    ----------
    path : str or Path
        The JSON file.
    """
    path = Path(path).expanduser()
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is damaged, or holds no saved rules: it is not JSON ({error})"
        ) from None
    if not isinstance(document, dict) or "format" not in document:
        raise ValueError(f"{path} holds no saved rules; make them with roughkit rules --save")
    if isinstance(document["format"], int) and document["format"] > FORMAT:
        raise ValueError(
            f"{path} is in format {document['format']}, which is newer than this roughkit's "
            f"format {FORMAT}; upgrade roughkit"
        )
    try:
        return _rules(_validated(document))
    except ValueError as error:
        raise ValueError(f"{path} is damaged, or holds no saved rules: {error}") from None


def _validated(document: dict[str, Json]) -> "SavedRules":
    # pydantic is slow to import, and most programs load no rules.
    from pydantic import ValidationError

    from .schema import SavedRules

    try:
        return SavedRules.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:3]))
        raise ValueError(f"{place}: {first['msg']}") from None


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def _rules(saved: "SavedRules") -> Rules:
    _require(saved.format == FORMAT, f"there is no format {saved.format}")
    _check_counts(saved)
    header = _header(saved)
    premises = _premises(saved, header)
    counts = np.array([rule.rows for rule in saved.rules], np.int64).reshape(-1, len(saved.classes))
    class_sizes = np.array(saved.class_sizes)
    label_of = {value: label for label, value in enumerate(saved.classes)}
    for place, rule in enumerate(saved.rules):
        _require(rule.then in label_of, f"rule {place} has the unknown class {rule.then!r}")
    labels = np.array([label_of[rule.then] for rule in saved.rules], np.int64)

    if saved.kind == "dominance":
        bounds = [rule.bound for rule in saved.rules if rule.bound]
        _require(len(bounds) == len(premises), "a dominance rule lacks its bound")
        for value, size in zip(saved.classes, class_sizes, strict=True):
            times = (saved.class_order or []).count(value)
            _require(times == 1 or size == 0, f"class_order must hold {value!r} once")
        return UnionRules(header, premises, counts, class_sizes, labels, bounds)

    _require(premises, "it has no rule")
    weights = None
    votes = counts
    if saved.class_weights is not None:
        weights = np.array(saved.class_weights)
        votes = counts * weights
    for place, label in enumerate(votes.argmax(axis=1)):
        _require(label == labels[place], f"the class of rule {place} does not fit its rows")
    if saved.kind == "list":
        _require(not premises[-1], "the last rule of a list must have no conditions")
        return RuleList(header, premises, counts, class_sizes, weights)
    signs = {condition.sign for conditions in premises for condition in conditions}
    _require(signs <= {"="}, "voting rules have only the sign =")
    _require(len(set(map(frozenset, premises))) == len(premises), "a rule is repeated")
    return Rules(header, premises, counts, class_sizes, weights)


def _check_counts(saved: "SavedRules") -> None:
    n_classes = len(saved.classes)
    each_class = f"must have a number for each of the {n_classes} classes"
    _require(len(saved.class_sizes) == n_classes, f"class_sizes {each_class}")
    _require(any(saved.class_sizes), "class_sizes are all 0")
    if saved.class_weights is not None:
        _require(len(saved.class_weights) == n_classes, f"class_weights {each_class}")
    for place, rule in enumerate(saved.rules):
        _require(len(rule.rows) == n_classes, f"the rows of rule {place} {each_class}")
        _require(any(rule.rows), f"rule {place} has no rows")


def _header(saved: "SavedRules") -> DecisionTable:
    """A table of one empty row, with the names, values and cuts of the saved attributes."""
    names = tuple(attribute.name for attribute in saved.attributes)
    _require(len({*names, saved.decision}) == len(names) + 1, "a column's name is repeated")
    classes = _index(map(_value, saved.classes), "classes")
    cuts = {}
    spellings = {saved.decision: saved.class_spellings}
    for attribute in saved.attributes:
        spellings[attribute.name] = attribute.spellings
        if attribute.cuts is not None:
            cuts[attribute.name] = tuple(attribute.cuts)
    orders = {}
    if saved.class_order is not None:
        orders[saved.decision] = tuple(map(_value, saved.class_order))
    return DecisionTable(
        attributes=names,
        decision=saved.decision,
        codes=np.full((1, len(names)), MISSING),
        decision_codes=np.zeros(1),
        categories=tuple(map(_categories, saved.attributes)),
        classes=classes,
        numeric=tuple(attribute.name for attribute in saved.attributes if attribute.numeric),
        costs=np.ones(len(names)),
        index=pd.RangeIndex(1),
        cuts=cuts,
        orders=orders,
        spellings={name: merged for name, merged in spellings.items() if merged},
        notation=saved.notation.model_dump(exclude_unset=True),
    )


def _categories(attribute: "Attribute") -> pd.Index:
    """The attribute's bins, if it has cuts, and then its values."""
    name = repr(attribute.name)
    bins = []
    if attribute.cuts is not None:
        for low, high in pairwise([-math.inf, *attribute.cuts, math.inf]):
            _require(low < high, f"the cuts of {name} must rise")
            bins.append(pd.Interval(low, high))
    values = _index([*bins, *map(_value, attribute.values)], f"values of {name}")
    if attribute.numeric:
        are_sorted_numbers = values.dtype.kind in "iuf" and values.is_monotonic_increasing
        _require(are_sorted_numbers, f"the values of {name} must be rising numbers")
    return values


def _index(values: Iterable[Hashable], what: str) -> pd.Index:
    index = pd.Index(list(values))
    _require(index.is_unique, f"one of the {what} is repeated")
    return index


def _value(value: "Value") -> Hashable:
    if isinstance(value, str | int | float):
        return value
    low = -math.inf if value.low is None else value.low
    high = math.inf if value.high is None else value.high
    return pd.Interval(low, high, value.closed)


def _premises(saved: "SavedRules", header: DecisionTable) -> list[Conditions]:
    column_of = {name: column for column, name in enumerate(header.attributes)}
    codes = cache(partial(_codes_by_operand, header))
    premises = []
    for place, rule in enumerate(saved.rules):
        conditions = []
        for name, sign, operand in rule.conditions:
            _require(name in column_of, f"rule {place} tests the unknown attribute {name!r}")
            code = codes(column_of[name], sign).get(operand)
            if code is None:
                raise ValueError(f"rule {place} has {operand!r}, no value or cut of {name!r}")
            conditions.append(Condition(column_of[name], code, sign))
        premises.append(tuple(conditions))
    return premises


def _codes_by_operand(header: DecisionTable, column: int, sign: str) -> dict["Value | None", int]:
    """The reverse of `written_operands`."""
    from .schema import Interval

    codes = {}
    for code, operand in written_operands(header, column, sign).items():
        if isinstance(operand, dict):
            operand = Interval(**operand)
        codes[operand] = code
    return codes
