"""Built-in methods, users' functions and scikit-learn selectors, all called in one way.

A method's *goal* is what its attributes must keep: a relation, and perhaps a `measure`, an
`epsilon` and attributes to `include`. An entry of `methods` has one dict of `options` for the goal
and the function together. Each option goes to whatever names it as an argument: the class or
function that builds the relation, the measure, and the method's own function.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from ..._calling import keywords
from ...measures import MEASURES
from ...preparation import prepare
from ...reducts import check_option, find_within, options_of
from ...relations import (
    Relation,
    Tolerance,
    VariablePrecisionTolerance,
    require_relation,
    wants_numbers,
)
from ...table import DecisionTable
from .answers import answer_in_time, failure_row
from .classifiers import seeded, selector_features
from .entries import is_selector, read_entry

GOAL_OPTIONS = ("measure", "epsilon", "include")

Goal: TypeAlias = dict[str, Any]  # "relation", and any of GOAL_OPTIONS: keywords for a search
Search: TypeAlias = Callable[[], Any]  # returns the names of attributes, or a Reduct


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
        Arguments of the function and of the relation. `measure`, `epsilon` and `include` also set
        the goal.
    relation : relation, class, function or None
        A class or a function builds the relation from the options that it names. None is
        tolerance.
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
        """The method at each point of its grid. Without a grid, that is the method alone."""
        variants = []
        for values in product(*self.grid.values()):
            point = dict(zip(self.grid, values, strict=True))
            variants.append(replace(self, options=self.options | point, grid={}))
        return variants

    def goal(self) -> Goal:
        """The relation, and those of `measure`, `epsilon` and `include` that the entry gives."""
        relation = self.relation
        if relation is None:
            relation = Tolerance()
        elif _takes_options(relation):
            relation = relation(**self._options_named_by(relation))

        goal = {"relation": relation}
        goal |= {name: value for name, value in self.options.items() if name in GOAL_OPTIONS}
        measure: Any = goal.get("measure")
        measure_options = self._options_named_by(measure)
        if measure_options:
            goal["measure"] = partial(measure, **measure_options)
        elif isinstance(measure, str) and (
            measure not in MEASURES or self.function == "whole_table"
        ):
            del goal["measure"]  # the function has a meaning of its own for this option
        return goal

    @property
    def takes_numbers(self) -> bool:
        """Whether its relation or measure works on raw numbers, at every point of its grid."""
        return all(_takes_numbers(variant.goal()) for variant in self.variants())

    def prepare(self, table: DecisionTable, binning: str) -> DecisionTable:
        """The table as the method gets it.

        Parameters
        ----------
        table : DecisionTable
        binning : str
            The notebook's binning, for an entry that needs categories and names none.
        """
        return prepare(table, self._binning_for(self.goal(), binning))

    def select(
        self, table: DecisionTable, binning: str, rng: np.random.Generator, time_limit: float
    ) -> dict[str, Any]:
        """Run the method in a process apart. Whatever it does, the `status` of the row says so.

        "ok" comes with `seconds`, and `attributes` in the method's order. "timed out", "error" and
        "not applicable" come with a `note`. A built-in search adds its `lower_bound` on the cost.

        Parameters
        ----------
        table, binning
            As for `prepare`.
        rng : numpy.random.Generator
            The source of all its random numbers.
        time_limit : float
            Seconds, after which its `status` is "timed out".
        """
        # The seed comes from a child, so that a user's function gets `rng` with no draw made.
        seed = int(rng.spawn(1)[0].integers(2**31))
        built_in = isinstance(self.function, str)
        if is_selector(self.function):
            binning = "none"  # it takes numbers as they are
        try:
            goal = self.goal()
            table = prepare(table, self._binning_for(goal, binning))
            if built_in:
                search = self._built_in_search(table, goal, seed, time_limit)
            elif is_selector(self.function):
                search = self._selector_search(table, goal, seed)
            else:
                search = self._users_search(table, goal, rng)
            return answer_in_time(search, table, seed, time_limit, built_in)
        except Exception as error:
            return failure_row(error)

    def _binning_for(self, goal: Goal, notebooks_binning: str) -> str:
        """The entry's own binning; else none, if the goal takes numbers; else the notebook's."""
        if self.binning:
            return self.binning
        if _takes_numbers(goal):
            return "none"
        return notebooks_binning

    def _options_named_by(self, relation_or_measure: Any) -> dict[str, Any]:
        """The options that are arguments of what builds the relation, or of the measure."""
        if not _takes_options(relation_or_measure):
            return {}
        return keywords(relation_or_measure, self.options, {})

    def _offered(self, goal: Goal) -> dict[str, Any]:
        """The goal, and the options that went into it. The function need not take these."""
        for_relation = self._options_named_by(self.relation)
        for_measure = self._options_named_by(self.options.get("measure"))
        return for_relation | for_measure | goal

    def _own_options(self, goal: Goal) -> dict[str, Any]:
        """The options that the goal does not use, and that the function must therefore take."""
        offered = self._offered(goal)
        return {name: value for name, value in self.options.items() if name not in offered}

    def _built_in_search(
        self, table: DecisionTable, goal: Goal, seed: int, time_limit: float
    ) -> Search:
        if self.function == "all":
            return partial(tuple, table.attributes)
        taken = options_of(self.function)
        options = self._own_options(goal) | goal
        if "seed" in taken:
            options.setdefault("seed", seed)
        if "relation" not in taken:  # it knows only equivalence
            if not table.complete:
                raise NotImplementedError("it needs a complete table")
            if isinstance(goal["relation"], VariablePrecisionTolerance):
                options["relation"] = None  # on a complete table, every α is equivalence
        if self.function == "local_search":
            _require_monotone_alpha(table, goal["relation"])
        return partial(find_within, table, self.function, seconds=time_limit, **options)

    def _selector_search(self, table: DecisionTable, goal: Goal, seed: int) -> Search:
        """A selector gets its own options, and those of the goal that are its parameters too."""
        options = self._own_options(goal)
        selector = self.function
        if isinstance(selector, type):
            selector = selector(**options)
        for name in GOAL_OPTIONS:
            if name in goal and name in selector.get_params():
                options[name] = goal[name]
        selector = seeded(selector, seed, **options)
        return partial(_fit_and_name, selector, selector_features(table), table)

    def _users_search(self, table: DecisionTable, goal: Goal, rng: np.random.Generator) -> Search:
        offered = self._offered(goal) | {"rng": rng}
        arguments = keywords(self.function, offered, self._own_options(goal))
        return partial(self.function, table, **arguments)

    def _check(self) -> None:
        """Refuse fields that do not fit together, before any work. It must have no grid."""
        try:
            goal = self.goal()
        except TypeError as error:
            raise ValueError(
                f"{self.label}: its relation takes its arguments from options, and {error}"
            ) from None
        relation = require_relation(goal["relation"])
        # Only the relation counts here: a measure that takes numbers can work on bins too.
        if wants_numbers(relation) and self.binning not in (None, "none"):
            raise ValueError(
                f"{self.label}: its relation works on raw numbers, so leave binning out"
            )

        own_options = self._own_options(goal)
        if isinstance(self.function, str):
            asked = own_options | goal
            if relation == Tolerance():  # the default asks nothing of a method
                del asked["relation"]
            for name in asked:
                check_option(self.function, name)
        elif not is_selector(self.function):
            keywords(self.function, {}, own_options)  # raises if the function lacks one of them


def _require_monotone_alpha(table: DecisionTable, relation: Relation) -> None:
    """`compare` sets α itself. So an α that a method cannot work with is no error of the user's."""
    if table.complete:  # α then has no effect
        return
    if isinstance(relation, VariablePrecisionTolerance) and not relation.monotone:
        raise NotImplementedError("on a table with missing cells, it needs an α of 0 or 1")


def _takes_numbers(goal: Goal) -> bool:
    return wants_numbers(goal["relation"], goal.get("measure", "dependency"))


def _takes_options(relation_or_measure: object) -> bool:
    """True of a class or a function. False of None, a name, and a ready relation."""
    if isinstance(relation_or_measure, type):
        return True
    return callable(relation_or_measure) and not hasattr(relation_or_measure, "related")


def _fit_and_name(selector: Any, features: np.ndarray, table: DecisionTable) -> list[Any]:
    """Fit a scikit-learn selector, and name the attributes that it keeps."""
    is_kept = selector.fit(features, table.decision_codes).get_support()
    return [table.attributes[column] for column in np.flatnonzero(is_kept)]


def resolve_methods(entries: Sequence[Any]) -> list[Method]:
    """Check the entries of `methods`, and load what they name.

    Parameters
    ----------
    entries : list
        Each is a built-in name, "file.py:name", a function or a selector; or a mapping with one of
        those as its `function`, and any of `label`, `options`, `relation`, `measure`, `grid`,
        `binning` and `size`.
    """
    methods = [Method(**read_entry(entry)) for entry in entries]
    labels = [method.label for method in methods]
    for method in methods:
        if labels.count(method.label) > 1:
            raise ValueError(
                f"two methods are labelled {method.label!r}; "
                "give each {function: ..., label: ...}"
            )
        for variant in method.variants():
            variant._check()
    return methods
