"""Reading one entry of the `methods` parameter, as a user wrote it in YAML or in a cell.

An entry is a mapping such as this one, or just its `function`:

    {function: forward, label: Near, relation: neighbourhood, grid: {radius: [0.1, 0.2]}}

A text such as "mine.py:name" or "package.module:name" stands for the object of that name.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._checks import name_of, number, one_of
from ...measures import parse_measure
from ...preparation import BINNINGS
from ...reducts import METHODS
from ...relations import RELATIONS
from .modules import load_object

KEYS = ["function", "label", "options", "relation", "measure", "grid", "binning", "size"]
BUILT_IN = ["all", *METHODS]  # "all" keeps every attribute
MOST_VARIANTS = 10_000  # points of one grid


def read_entry(entry: Any) -> dict[str, Any]:
    """The fields of a `Method`, each checked on its own, and with what it names loaded."""
    if not isinstance(entry, Mapping):
        entry = {"function": entry}
    for key in entry:
        one_of("key in methods", key, KEYS)

    function = _load_function(entry.get("function"))
    options = _given(entry, "options")
    grid = _given(entry, "grid")
    is_method = function in BUILT_IN or callable(function) or is_selector(function)
    if not (is_method and isinstance(options, Mapping) and isinstance(grid, Mapping)):
        raise ValueError(
            "a method is a name, 'mine.py:function' or {function, label, options}, "
            f"not {dict(entry)!r}"
        )
    if "measure" in entry:
        options = {**options, "measure": entry["measure"]}
    _check_grid(grid, options)

    return {
        "label": _label(entry),
        "function": function,
        "options": {name: _read_option(function, name, value) for name, value in options.items()},
        "relation": _load_relation(entry.get("relation")),
        "grid": {
            name: [_read_option(function, name, value) for value in values]
            for name, values in grid.items()
        },
        "binning": _binning(entry),
        "size": _size(entry.get("size")),
    }


def is_selector(function: object) -> bool:
    """Whether it is a scikit-learn selector, or the class of one."""
    return hasattr(function, "get_support")


def _given(entry: Mapping[str, Any], key: str) -> Any:
    """The entry's options or grid. One that is absent, or left blank in YAML, is empty."""
    if not entry.get(key):
        return {}
    return entry[key]


def _names_an_object(text: str) -> bool:
    # "mine.py" lacks the object's name. Loading it gives the message that says so.
    return ":" in text or text.endswith(".py")


def _load_function(function: Any) -> Any:
    """A built-in method stays a name. The name of a user's object becomes that object."""
    if not isinstance(function, str):
        return function
    if _names_an_object(function):
        return load_object(function)
    return one_of("method", function, BUILT_IN)


def _load_relation(relation: Any) -> Any:
    """A built-in relation's name becomes its class, and that of a user's object the object."""
    if not isinstance(relation, str):
        return relation
    if _names_an_object(relation):
        return load_object(relation)
    return RELATIONS[one_of("relation", relation, RELATIONS)]


def _label(entry: Mapping[str, Any]) -> str:
    """The label that was given, or else the function's name without its file."""
    if entry.get("label"):
        return str(entry["label"])
    function = entry["function"]
    if isinstance(function, str):
        return function.rpartition(":")[2]
    return name_of(function)


def _binning(entry: Mapping[str, Any]) -> str | None:
    """The entry's own binning, or None for the notebook's. `binning: null` means no bins."""
    if "binning" not in entry:
        return None
    if not entry["binning"]:
        return "none"
    return one_of("binning", entry["binning"], BINNINGS)


def _size(size: Any) -> int | str | None:
    if size in (None, "match"):
        return size
    return number("size", size, 1, whole=True)


def _check_grid(grid: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    for name, values in grid.items():
        is_list = isinstance(values, list | tuple | range | np.ndarray)
        if not is_list or len(values) == 0 or name in options:
            raise ValueError(
                f"grid needs a list of values for {name}, which options must then leave out"
            )
    points = math.prod(len(values) for values in grid.values())
    number("the count of a grid's settings", points, 1, MOST_VARIANTS)


def _read_option(function: Any, name: str, value: Any) -> Any:
    """An option's value. The kit checks and converts the three that it knows."""
    if name == "epsilon":
        return number("epsilon", value, 0, 1)
    if name == "measure":
        return _read_measure(function, value)
    if name == "include" and isinstance(value, str):
        return [value]
    return value


def _read_measure(function: Any, measure: Any) -> Any:
    """The measure that a text or a number stands for: "gini", "mine.py:loss", or Ziarko's 0.9."""
    if isinstance(measure, str) and ".py:" in measure:
        return load_object(measure)
    if not isinstance(measure, str | int | float):
        return measure
    if function == "whole_table":  # its `measure` has a meaning of its own
        return measure
    try:
        return parse_measure(measure)
    except ValueError:
        if isinstance(function, str):  # a built-in method
            raise
        return measure  # a user's method may have names of its own
