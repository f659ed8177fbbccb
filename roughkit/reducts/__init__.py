"""Reduct methods by name. To add one, write its function and give it a line in METHODS."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from .._checks import one_of, unknown
from ..relations import Relation, Tolerance, VariablePrecisionTolerance
from ..table import DecisionTable
from .cost_sensitive import cost_sensitive_reduct, greedy_reduct
from .decomposition import decomposition_reduct, whole_table_reduct
from .exact import backtracking_reduct, optimal_reduct
from .forward import forward_reduct
from .result import Reduct
from .stochastic import ant_colony_reduct, genetic_reduct

_signature = cache(inspect.signature)  # reading one takes a sixth as long as a search of mushroom


class Method(NamedTuple):
    function: Callable[..., Reduct]

    @property
    def honours(self) -> frozenset[str]:
        """What it supports, of "relation", "measure" (and with it ε), "include", "time_limit" and "missing" (cells)."""
        taken = _signature(self.function).parameters
        goal = {"relation", "measure", "missing"} if "relation" in taken else set()
        return frozenset(goal | taken.keys() & {"include", "time_limit"})


METHODS = {
    "decomposition": Method(decomposition_reduct),
    "whole_table": Method(whole_table_reduct),
    "greedy": Method(greedy_reduct),
    "backtracking": Method(backtracking_reduct),
    "cost_sensitive": Method(cost_sensitive_reduct),
    "forward": Method(forward_reduct),
    "genetic": Method(genetic_reduct),
    "ant_colony": Method(ant_colony_reduct),
    "optimal": Method(optimal_reduct),
}
# The values of shared options that ask nothing of a method.
PLAIN: dict[str, list[Any]] = {
    "relation": [None, Tolerance(), VariablePrecisionTolerance(0)],
    "measure": ["dependency"],
    "epsilon": [0],
    "include": [None, (), []],
    "time_limit": [None],
}


def options_of(method: str) -> list[str]:
    """The keyword arguments that a method takes."""
    return list(_signature(METHODS[one_of("method", method, METHODS)].function).parameters)[1:]


def check_option(method: str, name: str) -> None:
    """`method` may also be a name outside `METHODS`, which then takes no option."""
    if name not in (taken := options_of(method) if method in METHODS else []):
        if able := ", ".join(other for other in METHODS if name in options_of(other)):
            raise ValueError(
                f"{method} does not support {name}; leave it out, or use one of {able}"
            )
        raise unknown(f"option of {method}", name, taken)


def find_reduct(
    table: DecisionTable,
    method: str,
    *,
    relation: Relation | None = None,
    time_limit: float | None = None,
    **options: Any,
) -> Reduct:
    """Run a method by name. An option that it does not support is refused, never ignored.

    Parameters
    ----------
    table : DecisionTable
        The data. Bin its measurements first, unless the relation takes numbers.
    method : str
        "forward", "greedy", "cost_sensitive", "decomposition", "whole_table", "genetic", "ant_colony", "optimal" or
        "backtracking".
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
    time_limit : float, optional
        Seconds for the search. By default there is no limit.
    **options
        Further arguments of that method, such as `measure`, `epsilon` and `include`.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.find_reduct(rk.datasets.load("weather"), "decomposition", prune=False).attributes
    ('outlook', 'humidity', 'wind')
    """
    function = METHODS[one_of("method", method, METHODS)].function
    options |= {"relation": relation, "time_limit": time_limit}
    for name, value in list(options.items()):
        if getattr(value, "ndim", 0) or value not in PLAIN.get(name, ()):
            check_option(method, name)
        else:
            del options[name]
    return function(table, **options)


def find_within(
    table: DecisionTable,
    method: str,
    relation: Relation | None,
    seconds: float | None,
    **options: Any,
) -> Reduct:
    """`find_reduct` for a time limit that is a default, and so binds only the methods that support one.

    Parameters
    ----------
    table : DecisionTable
        The data. Bin its measurements first, unless the relation takes numbers.
    method : str
        "forward", "greedy", "cost_sensitive", "decomposition", "whole_table", "genetic", "ant_colony", "optimal" or
        "backtracking".
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Pairwise(alike)`, or your own.
    seconds : float or None
        The time limit, for a method that takes one.
    **options
        Further arguments of that method, such as `measure`, `epsilon` and `include`.
    """
    limited = "time_limit" in options_of(method)
    return find_reduct(
        table, method, relation=relation, **{"time_limit": seconds if limited else None} | options
    )
