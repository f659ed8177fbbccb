"""Checksums of values and of the code in them, which are the same in every kernel.

A pickle will not do: it holds a cell's file name, which changes with each kernel.
"""

import copyreg
import dis
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import numpy as np
import pandas as pd

from ...sources import digest
from ...table import DecisionTable


def fingerprint(value: Any, *, with_bodies: bool = True) -> str:
    """A checksum of the value. A module's functions and classes count by their names.

    A cell's count by their code, and by the variables that they use. Without `with_bodies` they
    too count by name, if they have one that tells them from others.
    """
    return _checksum(_Describer(with_bodies).describe(value))


def cell_code(value: Any) -> dict[str, str]:
    """A checksum of each function and class in the value that a cell has defined, by name."""
    describer = _Describer(with_bodies=True)
    describer.describe(value)
    found: dict[str, list[Any]] = {}  # lambdas share a name
    for item, description in describer.described.values():
        if isinstance(item, FunctionType | type) and item.__module__ == "__main__":
            found.setdefault(item.__qualname__, []).append(description)
    return {name: _checksum(descriptions) for name, descriptions in found.items()}


def _checksum(description: Any) -> str:
    return hashlib.sha256(repr(description).encode()).hexdigest()[:16]


class _Describer:
    """Turns a value into nested lists of texts."""

    def __init__(self, with_bodies: bool) -> None:
        self.with_bodies = with_bodies
        # Each object is described once, which also ends cycles. It is held so that its id lasts.
        self.described: dict[int, tuple[Any, Any]] = {}

    def describe(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str | bytes | int | float | complex | None):
            return repr(value)
        if id(value) not in self.described:
            self.described[id(value)] = (value, "itself")
            self.described[id(value)] = (value, self.parts_of(value))
        return self.described[id(value)][1]

    def parts_of(self, value: Any) -> Any:
        if isinstance(value, DecisionTable | pd.DataFrame):
            return digest(value)
        if isinstance(value, np.ndarray | pd.Series | pd.Index):
            return joblib.hash(value)
        if isinstance(value, list | tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, dict):
            return [[self.describe(key), self.describe(item)] for key, item in value.items()]
        if isinstance(value, set | frozenset):
            return sorted(repr(self.describe(item)) for item in value)
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, CodeType):
            return self.describe([value.co_code, value.co_consts, value.co_names])
        if isinstance(value, FunctionType | type):
            return self.definition_of(value)
        return self.state_of(value)

    def definition_of(self, value: FunctionType | type) -> Any:
        name = f"{value.__module__}.{value.__qualname__}"
        has_own_name = "<" not in name  # unlike a lambda, or what another function has made
        is_from_cell = value.__module__ == "__main__"
        if has_own_name and not (is_from_cell and self.with_bodies):
            return name
        if isinstance(value, type):
            members = {key: item for key, item in vars(value).items() if key != "__firstlineno__"}
            return self.describe([name, value.__bases__, members])
        defaults = [value.__defaults__, value.__kwdefaults__]
        return self.describe([name, value.__code__, defaults, vars(value), _variables_of(value)])

    def state_of(self, value: Any) -> Any:
        """Any other object: the function that it wraps, or else what a pickle would hold."""
        if isinstance(value, property):
            return self.describe(value.fget)
        if isinstance(value, cached_property):
            return self.describe(value.func)
        if isinstance(getattr(value, "__wrapped__", None), FunctionType):  # as a staticmethod
            return self.describe([type(value), value.__wrapped__])
        with suppress(Exception):
            if type(value) in copyreg.dispatch_table:
                return self.describe(copyreg.dispatch_table[type(value)](value))
            recipe = value.__reduce_ex__(4)
            if isinstance(recipe, str):
                return recipe
            return self.describe([_drained(part) for part in recipe])
        return self.describe(type(value))


def _drained(part: Any) -> Any:
    return list(part) if isinstance(part, Iterator) else part


def _variables_of(function: FunctionType) -> dict[str, Any]:
    """The values of the global and the enclosing variables that the function uses."""
    names = sorted(_names_in(function.__code__) & set(function.__globals__))
    variables = {name: function.__globals__[name] for name in names}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            variables[name] = cell.cell_contents
    return variables


def _names_in(code: CodeType) -> set[str]:
    """The global names that the code loads, also in the functions inside it."""
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= _names_in(constant)
    return names
