"""What the entries of `methods` and `classifiers` mean to `evaluate`."""

import inspect
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from roughkit.experiments import Method, load_object, resolve_methods

BASELINES = ["relieff", "mrmr", "fcbf"]
RANKERS = [
    "relieff",
    "mrmr",
]  # these rank every attribute, unless they are told how many are wanted
UNORDERED = ["all", "optimal", "backtracking", "genetic"]  # their answers are in column order
SELECTOR_SIZES = ["k", "n_features_to_select", "max_features"]
CLASSIFIERS = {
    "knn": "3 nearest neighbours",
    "svm": "RBF support vector machine",
    "cart": "CART decision tree",
    "naive_bayes": "Gaussian naive Bayes",
    "rules": "short rule list",
}


class Entry(NamedTuple):
    method: Method
    known_as: str  # the name of a built-in search or a baseline, or else empty
    name: str  # of its function
    ordered: bool  # whether its first attributes may be its best
    size_option: str  # its own option for how many attributes are wanted, if it has one


def entries_of(given: Sequence[Any]) -> list[Entry]:
    entries = [_entry(method) for method in resolve_methods(given)]
    matching = [entry.method.label for entry in entries if entry.method.size == "match"]
    if matching and (entries[0].method.size == "match" or entries[0].known_as == "all"):
        raise ValueError(
            f"{matching[0]} takes as many attributes as the first method chooses; "
            "put a method that chooses first, or give this one a number, such as size: 10"
        )
    return entries


def _entry(method: Method) -> Entry:
    function = method.function
    name = (
        function
        if isinstance(function, str)
        else getattr(function, "__name__", type(function).__name__)
    )
    baseline = name in BASELINES and getattr(function, "__module__", "").strip("<>") == "baselines"
    known_as = name if baseline or isinstance(function, str) else ""
    if known_as == "relieff":
        method = replace(method, binning=method.binning or "none")
    if known_as in RANKERS and "size" not in method.options | method.grid:
        return Entry(replace(method, size=method.size or "match"), known_as, name, True, "size")
    if hasattr(function, "get_support"):
        taken = inspect.signature(
            function if isinstance(function, type) else type(function)
        ).parameters
        entry = Entry(
            method,
            "",
            name,
            False,
            next((option for option in SELECTOR_SIZES if option in taken), ""),
        )
    else:
        entry = Entry(method, known_as, name, known_as not in UNORDERED, "")
    if method.size and not (entry.ordered or entry.size_option):
        raise ValueError(
            f"{method.label} gives its attributes in column order, so it cannot take a size"
        )
    return entry


def classifiers_of(given: Sequence[Any]) -> dict[str, Any]:
    """The classifiers by the name that their files get."""
    found: dict[str, Any] = {}
    for entry in given:
        model = load_object(entry) if isinstance(entry, str) and ":" in entry else entry
        model = model() if isinstance(model, type) else model
        if not (model in CLASSIFIERS if isinstance(model, str) else hasattr(model, "get_params")):
            raise ValueError(
                f"unknown classifier {entry!r}; choose from {', '.join(CLASSIFIERS)}, or give a scikit-learn "
                "classifier, or its place such as mine.py:forest"
            )
        name = first = entry.rpartition(":")[2] if isinstance(entry, str) else type(model).__name__
        for copy in range(2, len(found) + 2):
            name = f"{first}_{copy}" if name in found else name
        found[name] = model
    return found


def setting(variant: Method, options: Iterable[str]) -> str:
    return ", ".join(f"{option} = {shown(variant.options[option])}" for option in options)


def shown(value: Any) -> Any:
    """An option's value for a reader: a function or class by its name."""
    if np.isscalar(value):
        return value
    if isinstance(value, partial):
        given = [
            *map(shown, value.args),
            *(f"{key} = {shown(item)}" for key, item in value.keywords.items()),
        ]
        return f"{shown(value.func)} ({', '.join(map(str, given))})"
    name = getattr(value, "__name__", None) or getattr(value, "name", None)
    return name or " ".join(re.sub(r" at 0x\w+", "", repr(value)).split())


def listed(items: Iterable[Any]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
