"""Entries of `methods`: built-in names, users' functions and scikit-learn selectors, all called in one way."""

import math
import random
import time
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from cloudpickle import dumps

from ... import FuzzySimilarity, Neighbourhood, Pairwise, datasets
from ..._calling import answer_of, keywords
from ..._checks import name_of, number, one_of
from ...measures import MEASURES, parse_measure
from ...preparation import BINNINGS, prepare
from ...reducts import METHODS, check_option, find_reduct, find_within
from ...relations import (
    RELATIONS,
    Tolerance,
    VariablePrecisionTolerance,
    require_relation,
    wants_numbers,
)
from ...table import DecisionTable
from .cache import is_users
from .folds import seeded, selector_features
from .modules import load_object, without_folders
from .workers import ask

KEYS = ["function", "label", "options", "relation", "measure", "grid", "binning", "size"]
GOAL = {"measure", "epsilon", "include"}
GRACE = (
    3.0  # seconds for a built-in search to stop by itself, which saves its bound and its process
)
MOST_VARIANTS = 10_000


@dataclass(frozen=True)
class Method:
    """One checked entry of `methods`, as `resolve_methods` gives it.

    Parameters
    ----------
    label : str
        Its name in tables and figures.
    function : str, function or selector
        "all", a name in `METHODS`, a function of a table, or a scikit-learn selector or its class.
    options : dict
        Arguments of the function and of the relation. `measure`, `epsilon` and `include` also set the goal.
    relation : relation, class, function or None
        A class or a function builds the relation from the options that it names. None is tolerance.
    grid : dict of lists
        The options to tune, with their values.
    binning : str or None
        A binning in place of the notebook's.
    size : int, "match" or None
        How many of the returned attributes `evaluate` takes.
    """

    label: str
    function: Any
    options: dict[str, Any] = field(default_factory=dict)
    relation: Any = None
    grid: dict[str, list[Any]] = field(default_factory=dict)
    binning: str | None = None
    size: int | str | None = None

    def variants(self) -> list["Method"]:
        """The method at each point of its grid."""
        points = (
            dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())
        )
        return [replace(self, options=self.options | point, grid={}) for point in points]

    def goal(self) -> dict[str, Any]:
        """The relation, and those of `measure`, `epsilon` and `include` that the entry gives."""
        relation = (
            self.relation(**self._taken_by(self.relation))
            if _builds(self.relation)
            else self.relation
        )
        given = {name: value for name, value in self.options.items() if name in GOAL}
        measure: Any = given.get("measure")
        if isinstance(measure, str) and (measure not in MEASURES or self.function == "whole_table"):
            del given["measure"]  # an option with a meaning of the method's own
        elif own := self._taken_by(measure):
            given["measure"] = partial(measure, **own)
        return {"relation": relation or Tolerance(), **given}

    @property
    def takes_numbers(self) -> bool:
        """Whether its relation or measure works on raw numbers, so that it needs no bins."""
        goal = self.goal()
        return wants_numbers(goal["relation"], goal.get("measure", "dependency"))

    def prepare(self, table: DecisionTable, binning: str) -> DecisionTable:
        """The table as the method gets it.

        Parameters
        ----------
        table : DecisionTable
        binning : str
            The notebook's binning, for an entry that needs categories and names none.
        """
        return prepare(table, self.binning or ("none" if self.takes_numbers else binning))

    def select(
        self, table: DecisionTable, binning: str, rng: np.random.Generator, time_limit: float
    ) -> dict[str, Any]:
        """Run the method in a process apart. Whatever it does, `status` and `note` say so.

        "ok" comes with `seconds`, and `attributes` in the method's order. An exact search adds its `lower_bound`.

        Parameters
        ----------
        table, binning
            As for `prepare`.
        rng : numpy.random.Generator
            The source of all its random numbers.
        time_limit : float
            Seconds, after which its `status` is "timed out".
        """
        late = {"status": "timed out", "note": f"not finished after {time_limit:g} s"}
        seed = int(rng.spawn(1)[0].integers(2**31))
        try:
            table = self.prepare(
                table, "none" if hasattr(self.function, "get_support") else binning
            )
            request = dumps(
                partial(_answer, self._search(table, rng, seed, time_limit), table, seed)
            )
            ask(dumps(_warm_up))  # the same worker is then the first idle one
            row = ask(request, time_limit + GRACE if isinstance(self.function, str) else time_limit)
        except TimeoutError:
            return late
        except Exception as error:
            return _failure(error)
        if not row.pop("proven", False) and row.get("seconds", 0) >= time_limit:
            return late | {"lower_bound": row["lower_bound"]}
        return row

    def _taken_by(self, part: Any) -> dict[str, Any]:
        """The options that a relation's builder, or a measure, names."""
        return keywords(part, self.options, {}) if _builds(part) else {}

    def _sorted_options(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What is offered to the function, since the relation or the goal takes it; and what it must take."""
        offered = (
            self._taken_by(self.relation)
            | self._taken_by(self.options.get("measure"))
            | self.goal()
        )
        return offered, {name: value for name, value in self.options.items() if name not in offered}

    def _search(
        self, table: DecisionTable, rng: Any, seed: int, time_limit: float
    ) -> Callable[[], Any]:
        """The call that is timed."""
        function, goal, (offered, own) = self.function, self.goal(), self._sorted_options()
        if hasattr(function, "get_support"):
            selector = function(**own) if isinstance(function, type) else function
            own |= {name: goal[name] for name in GOAL & goal.keys() & selector.get_params().keys()}
            return partial(_fitted, seeded(selector, seed, **own), selector_features(table), table)
        if function == "all":
            return partial(tuple, table.attributes)
        if not isinstance(function, str):
            return partial(function, table, **keywords(function, offered | {"rng": rng}, own))
        if "missing" not in METHODS[function].honours and not table.complete:
            raise NotImplementedError("it needs a complete table")
        # On a complete table every α means the same.
        plain = table.complete and isinstance(goal["relation"], VariablePrecisionTolerance)
        goal |= {"relation": None} if plain and "relation" not in METHODS[function].honours else {}
        options = keywords(METHODS[function].function, {"seed": seed}, own) | goal
        return partial(find_within, table, function, seconds=time_limit, **options)


def _builds(relation: Any) -> bool:
    return isinstance(relation, type) or (callable(relation) and not hasattr(relation, "related"))


def _fitted(selector: Any, features: np.ndarray, table: DecisionTable) -> list[Any]:
    return [
        table.attributes[j]
        for j in np.flatnonzero(selector.fit(features, table.decision_codes).get_support())
    ]


def _answer(search: Callable[[], Any], table: DecisionTable, seed: int) -> dict[str, Any]:
    """In the worker: time the search, and make a row of whatever comes of it."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002, for code that draws from the global generators
    try:
        began = time.perf_counter()
        answer = answer_of(search)
        columns = table.columns(getattr(answer, "attributes", answer))
    except (Exception, SystemExit) as error:
        return _failure(error)
    names = tuple(
        table.attributes[j] for j in (sorted(columns) if isinstance(answer, set) else columns)
    )
    proof = {
        "proven": getattr(answer, "optimal", False),
        "lower_bound": getattr(answer, "lower_bound", None),
    }
    return {"status": "ok", "seconds": time.perf_counter() - began, "attributes": names, **proof}


def _failure(error: BaseException) -> dict[str, Any]:
    if isinstance(error, NotImplementedError):
        return {"status": "not applicable", "note": without_folders(str(error))}
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if is_users(frame.f_globals.get("__name__", "")):
            place = f" ({Path(frame.f_globals.get('__file__', frame.f_code.co_name)).name}, line {line})"
    return {"status": "error", "note": without_folders(f"{type(error).__name__}: {error}{place}")}


@cache
def _warm_up() -> None:
    """Load or compile the reduct kernels, so that no timing includes that."""
    warnings.filterwarnings(
        "ignore", module=r"(sklearn|scipy|numpy|pandas)\."
    )  # they would repeat in every fold
    weather, gappy, numbers = (
        prepare(datasets.load(name), "none") for name in ("weather", "bridges", "iris")
    )
    for name in METHODS:
        find_reduct(weather, name)
    relations: list[Any] = [
        Tolerance(),
        VariablePrecisionTolerance(0.5),
        Neighbourhood(0.1),
        FuzzySimilarity(),
    ]
    for name, relation, measure in product(
        ["forward", "greedy", "optimal"], relations, ["dependency", "gini"]
    ):
        table = numbers if wants_numbers(relation) else gappy.select(gappy.attributes[:7])
        find_reduct(table, name, relation=relation, measure=measure)
    find_reduct(numbers, "forward", relation=Pairwise(np.equal))
    find_reduct(weather, "optimal", measure="entropy", epsilon=0.1)


def resolve_methods(entries: Sequence[Any]) -> list[Method]:
    """Check the entries of `methods`, and load what they name.

    Parameters
    ----------
    entries : list
        Each is a built-in name, "file.py:name", a function or a selector; or a mapping with one of those as its
        `function`, and any of `label`, `options`, `relation`, `measure`, `grid`, `binning` and `size`.
    """
    methods = [
        _resolve(entry if isinstance(entry, Mapping) else {"function": entry}) for entry in entries
    ]
    labels = [method.label for method in methods]
    for method in methods:
        if labels.count(method.label) > 1:
            raise ValueError(
                f"two methods are labelled {method.label!r}; give each {{function: ..., label: ...}}"
            )
        for variant in method.variants():
            _check(variant)
    return methods


def _resolve(entry: Mapping[str, Any]) -> Method:
    entry = {one_of("key in methods", key, KEYS): value for key, value in entry.items()}
    named, relation, size = entry.get("function"), entry.get("relation"), entry.get("size")
    options, grid = entry.get("options") or {}, entry.get("grid") or {}
    function = _named("method", named, {name: name for name in ["all", *METHODS]})
    usable = function in ["all", *METHODS] or callable(function) or hasattr(function, "get_support")
    if not (usable and isinstance(options, Mapping) and isinstance(grid, Mapping)):
        raise ValueError(
            f"a method is a name, 'mine.py:function' or {{function, label, options}}, not {entry!r}"
        )
    options = {**options, "measure": entry["measure"]} if "measure" in entry else options
    for key, values in grid.items():
        if (
            not isinstance(values, list | tuple | range | np.ndarray)
            or not len(values)
            or key in options
        ):
            raise ValueError(
                f"grid needs a list of values for {key}, which options must then leave out"
            )
    number("the count of a grid's settings", math.prod(map(len, grid.values())), 1, MOST_VARIANTS)
    return Method(
        str(
            entry.get("label")
            or (named.rpartition(":")[2] if isinstance(named, str) else name_of(named))
        ),
        function,
        {key: _option(function, key, value) for key, value in options.items()},
        _named("relation", relation, RELATIONS),
        {key: [_option(function, key, value) for value in values] for key, values in grid.items()},
        one_of("binning", entry["binning"] or "none", BINNINGS) if "binning" in entry else None,
        size if size in (None, "match") else number("size", size, 1, whole=True),
    )


def _named(kind: str, value: Any, built_in: Mapping[str, Any]) -> Any:
    if not isinstance(value, str):
        return value
    return (
        load_object(value)
        if ":" in value or value.endswith(".py")
        else built_in[one_of(kind, value, built_in)]
    )


def _option(function: Any, key: str, value: Any) -> Any:
    if key == "epsilon":
        return number(key, value, 0, 1)
    if key == "measure" and isinstance(value, str) and ".py:" in value:
        return load_object(value)
    if key == "measure" and isinstance(value, str | int | float) and function != "whole_table":
        tolerated = (
            () if isinstance(function, str) else (ValueError,)
        )  # a user's method may have names of its own
        with suppress(*tolerated):
            return parse_measure(str(value))
    return [value] if key == "include" and isinstance(value, str) else value


def _check(method: Method) -> None:
    try:
        relation = method.goal()["relation"]
    except TypeError as error:
        raise ValueError(
            f"{method.label}: its relation takes its arguments from options, and {error}"
        ) from None
    if wants_numbers(require_relation(relation)) and method.binning not in (None, "none"):
        raise ValueError(f"{method.label}: its relation works on raw numbers, so leave binning out")
    own = method._sorted_options()[1]
    if isinstance(method.function, str):
        for name in {*own, *method.goal()} - ({"relation"} if relation == Tolerance() else set()):
            check_option(method.function, name)
    elif not hasattr(method.function, "get_support"):
        keywords(method.function, {}, own)
