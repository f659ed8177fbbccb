"""Reduct methods by name. To add one, write its function and give it a line in METHODS."""

import inspect
from collections.abc import Callable
from typing import Any

from .._checks import one_of, unknown
from ..relations import Relation, Tolerance, VariablePrecisionTolerance
from ..table import DecisionTable
from .cost_sensitive import backtracking_reduct, cost_sensitive_reduct, greedy_reduct
from .decomposition import decomposition_reduct, whole_table_reduct
from .exact import optimal_reduct
from .result import Reduct

METHODS: dict[str, Callable[..., Reduct]] = {
    "decomposition": decomposition_reduct,
    "whole_table": whole_table_reduct,
    "greedy": greedy_reduct,
    "backtracking": backtracking_reduct,
    "cost_sensitive": cost_sensitive_reduct,
    "optimal": optimal_reduct,
}


def options_of(method: str) -> list[str]:
    """The keyword arguments that a method takes."""
    return list(inspect.signature(METHODS[one_of("method", method, METHODS)]).parameters)[1:]


def find_reduct(
    table: DecisionTable,
    method: str,
    *,
    relation: Relation | None = None,
    time_limit: float | None = None,
    **options: Any,
) -> Reduct:
    """Run a method by name. A relation, time limit or option that it cannot honour is refused, never ignored.

    >>> import roughkit as rk
    >>> rk.find_reduct(rk.datasets.load("weather"), "decomposition", prune=False).attributes
    ('outlook', 'humidity', 'wind')
    """
    taken = options_of(method)
    for name in options:
        if name not in taken:
            raise unknown(f"option of {method}", name, taken)
    if "relation" not in taken and relation in (Tolerance(), VariablePrecisionTolerance(0)):
        relation = None
    for name, value in [("relation", relation), ("time_limit", time_limit)]:
        if value is not None:
            if name not in taken:
                able = ", ".join(other for other in METHODS if name in options_of(other))
                raise ValueError(f"{method} cannot honour {name}={value!r}; leave it out, or use one of {able}")
            options[name] = value
    return METHODS[method](table, **options)


def find_within(table: DecisionTable, method: str, relation: Relation | None, seconds: float | None) -> Reduct:
    """`find_reduct` for callers whose time limit is a default, and so binds only the methods that take one."""
    return find_reduct(
        table, method, relation=relation, time_limit=seconds if "time_limit" in options_of(method) else None
    )
