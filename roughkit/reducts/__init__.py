"""Reduct methods by name. To add one, write its function and give it a line in METHODS.

A method is a function of a table, with keyword arguments as its *options*. What it supports is read
from its signature.
"""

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
from .local_search import local_search_reduct
from .result import Reduct
from .stochastic import ant_colony_reduct, genetic_reduct

_signature = cache(inspect.signature)  # reading one takes a sixth as long as a search of mushroom


class BuiltInMethod(NamedTuple):
    """An entry of `METHODS`."""

    function: Callable[..., Reduct]

    @property
    def honours(self) -> frozenset[str]:
        """What it supports, of "relation", "measure" (and with it ε), "include", "time_limit" and
        "missing" (cells)."""
        parameters = _signature(self.function).parameters
        supported = {name for name in ("include", "time_limit") if name in parameters}
        if "relation" in parameters:
            supported |= {"relation", "missing"}
        # A parameter called `measure` proves nothing: that of whole_table is its way of choosing.
        if "epsilon" in parameters:
            supported.add("measure")
        return frozenset(supported)


METHODS = {
    "decomposition": BuiltInMethod(decomposition_reduct),
    "whole_table": BuiltInMethod(whole_table_reduct),
    "greedy": BuiltInMethod(greedy_reduct),
    "backtracking": BuiltInMethod(backtracking_reduct),
    "cost_sensitive": BuiltInMethod(cost_sensitive_reduct),
    "forward": BuiltInMethod(forward_reduct),
    "genetic": BuiltInMethod(genetic_reduct),
    "ant_colony": BuiltInMethod(ant_colony_reduct),
    "local_search": BuiltInMethod(local_search_reduct),
    "optimal": BuiltInMethod(optimal_reduct),
}

# The values of shared options that mean the default. They ask nothing of a method, so any method
# may be given them, even one without that option.
PLAIN: dict[str, list[Any]] = {
    "relation": [None, Tolerance(), VariablePrecisionTolerance(0)],
    "measure": ["dependency"],
    "epsilon": [0],
    "include": [None, (), []],
    "time_limit": [None],
}


def options_of(method: str) -> list[str]:
    """The keyword arguments that a method takes."""
    one_of("method", method, METHODS)
    _table, *options = _signature(METHODS[method].function).parameters
    return options


def check_option(method: str, name: str) -> None:
    """Refuse an option that the method does not take, and name the methods that do take it.

    `method` may also be a name outside `METHODS`, which then takes no option.
    """
    options = options_of(method) if method in METHODS else []
    if name in options:
        return
    others = [other for other in METHODS if name in options_of(other)]
    if others:
        raise ValueError(
            f"{method} does not support {name}; leave it out, or use one of {', '.join(others)}"
        )
    raise unknown(f"option of {method}", name, options)


def _means_default(name: str, value: Any) -> bool:
    is_array = getattr(value, "ndim", 0) > 0  # `in` would compare it item by item, and fail
    return not is_array and value in PLAIN.get(name, ())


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
        "forward", "greedy", "cost_sensitive", "decomposition", "whole_table", "genetic",
        "ant_colony", "local_search", "optimal" or "backtracking".
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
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
    one_of("method", method, METHODS)
    options |= {"relation": relation, "time_limit": time_limit}
    asked = {name: value for name, value in options.items() if not _means_default(name, value)}
    for name in asked:
        check_option(method, name)
    return METHODS[method].function(table, **asked)


def find_within(
    table: DecisionTable,
    method: str,
    relation: Relation | None,
    seconds: float | None,
    **options: Any,
) -> Reduct:
    """`find_reduct` for a time limit that is a default, and so binds only the methods that support
    one.

    Parameters
    ----------
    table : DecisionTable
        The data. Bin its measurements first, unless the relation takes numbers.
    method : str
        "forward", "greedy", "cost_sensitive", "decomposition", "whole_table", "genetic",
        "ant_colony", "local_search", "optimal" or "backtracking".
    relation : Relation, optional
        Which rows count as alike: `Tolerance()` by default, `VariablePrecisionTolerance(alpha)`,
        `Neighbourhood(radius)`, `FuzzySimilarity()`, `Dominance(orders)`, `Pairwise(alike)`, or
        your own.
    seconds : float or None
        The time limit, for a method that takes one.
    **options
        Further arguments of that method, such as `measure`, `epsilon` and `include`.
    """
    if "time_limit" in options_of(method):
        options.setdefault("time_limit", seconds)
    return find_reduct(table, method, relation=relation, **options)
