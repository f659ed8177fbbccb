"""The protocol: an account of the experiment for a paper, written from what was run.

This file gathers the facts. The words are in templates/protocol.jinja, and those about a single
method are in templates/method.jinja.
"""

import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Method

import baselines
from studies.evaluate import prose
from studies.evaluate.design import Design
from studies.evaluate.entries import BASELINES, function_name, known_name, readable
from studies.evaluate.tables import Tests
from studies.evaluate.units import INNER_FOLDS

UCI_SOURCE = re.compile(r"uci\.edu|10\.24432")  # the repository's address, or its DOIs' prefix
# Arguments of a search that the protocol gives elsewhere, or that say nothing about the method.
UNLISTED_ARGUMENTS = ["table", "relation", "seed", "time_limit"]
# These keep each of their arguments in an attribute of that name, so the protocol can list them.
RELATIONS_WITH_OPTIONS = (rk.Neighbourhood, rk.FuzzySimilarity, rk.VariablePrecisionTolerance)


class Scheme(NamedTuple):
    """How a data set's rows were split."""

    kind: str  # "test set", "hold-out", "leave one out" or "folds"
    folds: int = 0
    test_share: float = 0


class RelationFacts(NamedTuple):
    kind: str  # the name of its class
    name: str  # that name in lower-case words; for a `Pairwise`, the name of its function
    combine: str = ""  # how a `Pairwise` joins the attributes


class Option(NamedTuple):
    name: str
    value: Any
    text: str  # the value for a reader
    has_arguments: bool  # whether the value is a function with some arguments fixed


def protocol(design: Design, splits: pd.DataFrame, tests: Tests) -> list[str]:
    """Paragraphs on the data, the methods, the scores and, if there were any, the tests.

    `splits` has the number of `folds` and the per cent of `twins` for each data set.
    """
    paragraphs = [_data(design, splits), _methods(design), _scores(design)]
    tested_methods = max((len(test.ranks) for test in tests.values()), default=0)
    if tested_methods:
        paragraphs.append(_words("statistics", design=design, methods=tested_methods))
    return paragraphs


def _words(macro: str, /, **facts: Any) -> str:
    return prose.paragraph("protocol", macro, **facts)


def _data(design: Design, splits: pd.DataFrame) -> str:
    """The paragraph on where the data came from, and how its rows were split."""
    tables = design.run.tables
    schemes = defaultdict(list)
    for name in tables:
        schemes[_scheme(design, name, splits["folds"][name])].append(name)
    return _words(
        "data",
        parameters=design.parameters,
        datasets=list(tables),
        from_uci=[entry for entry in design.parameters.datasets if _is_from_uci(entry)],
        identifiers={name: table.left_out for name, table in tables.items() if table.left_out},
        schemes=schemes,
        binned=[name for name, table in tables.items() if table.cuts],
        twins=splits["twins"][splits["twins"] > 0].to_dict(),
    )


def _is_from_uci(entry: Any) -> bool:
    """Whether an entry of `datasets` names a bundled table from the UCI repository."""
    if not isinstance(entry, str) or entry not in rk.datasets.names():
        return False
    return bool(UCI_SOURCE.search(rk.datasets.info(entry)["source"]))


def _scheme(design: Design, dataset: str, folds: int) -> Scheme:
    """`folds` is how many really ran, which is fewer than asked if all classes are small."""
    if dataset in design.run.test_tables:
        return Scheme("test set")
    if design.parameters.test_share is not None:
        return Scheme("hold-out", test_share=design.parameters.test_share)
    if design.parameters.folds == "loo":
        return Scheme("leave one out")
    return Scheme("folds", folds)


def _methods(design: Design) -> str:
    """The paragraph on each method, and on what holds for them all."""
    methods = design.methods
    return _words(
        "methods",
        design=design,
        descriptions=[describe(design, method) for method in methods],
        has_epsilon=any("epsilon" in _all_options(method) | method.grid for method in methods),
        has_numbers=any(table.numeric for table in design.run.tables.values()),
        has_grid=any(method.grid for method in methods),
        inner_folds=INNER_FOLDS,
        roughkit_version=rk.__version__,
        sklearn_version=version("scikit-learn"),
    )


def _scores(design: Design) -> str:
    """The paragraph on the classifiers, the metrics and the noise."""
    own_classifiers = {
        name: readable(classifier)
        for name, classifier in design.classifiers.items()
        if not isinstance(classifier, str)
    }
    return _words("scores", design=design, own_classifiers=own_classifiers)


def describe(design: Design, method: Method) -> str:
    """What a method runs, with its settings. A user's own function goes by its label alone."""
    from_sklearn = getattr(method.function, "__module__", "").startswith("sklearn.")
    options = [
        Option(name, value, _value_text(value), has_arguments=isinstance(value, partial))
        for name, value in _all_options(method).items()
        if name not in method.grid
    ]
    grid = {name: [_value_text(value) for value in values] for name, values in method.grid.items()}
    return prose.paragraph(
        "method",
        "description",
        label=method.label,
        search=known_name(method),
        selector=function_name(method) if from_sklearn else "",
        relation=_relation_facts(method),
        options=options,
        own_binning=None if method.binning == design.parameters.binning else method.binning,
        size=method.size,
        first=design.first_method,
        grid=grid,
    )


def _all_options(method: Method) -> dict[str, Any]:
    """The options that the method ran with, defaults included, in the order of the sentence.

    That is: the search's, the relation's, the measure, the measure's, and then any others.
    """
    options = _search_defaults(known_name(method))
    relation = _built_relation(method)
    if type(relation) in RELATIONS_WITH_OPTIONS:
        for name in inspect.signature(type(relation)).parameters:
            options[name] = getattr(relation, name)
    if isinstance(relation, rk.Dominance) and relation.orders:
        options["orders"] = relation.orders
    if "measure" in method.options:
        measure = method.options["measure"]
        options["measure"] = measure
        if inspect.isfunction(measure):  # a partial shows its arguments itself
            options |= _defaults_of(measure)
    return options | method.options


def _search_defaults(name: str) -> dict[str, Any]:
    """The defaults of a built-in search or a baseline, except those that mean "not set"."""
    if name in BASELINES:
        defaults = _defaults_of(getattr(baselines, name))
    elif name in rk.METHODS:
        defaults = _defaults_of(rk.METHODS[name].function)
    else:
        return {}
    return {
        argument: value
        for argument, value in defaults.items()
        if argument not in UNLISTED_ARGUMENTS and value not in (None, ())
    }


def _defaults_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The function's arguments that have a default, with that default."""
    arguments = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in arguments if each.default is not each.empty}


def _built_relation(method: Method) -> object:
    """The relation that the entry names, or None. With a grid, it is the first setting's."""
    if method.relation is None:
        return None
    return method.variants()[0].goal()["relation"]


def _relation_facts(method: Method) -> RelationFacts | None:
    """How to name the entry's relation, if it has one."""
    relation = _built_relation(method)
    if relation is None:
        return None
    kind = type(relation).__name__
    if type(relation) is not rk.Pairwise:
        words = re.sub("(?<=[a-z])(?=[A-Z])", " ", kind).lower()  # CloseRanks: "close ranks"
        return RelationFacts(kind, words)
    # An entry gives either the relation, or a function that builds it and has the telling name.
    function = relation.alike if method.relation is relation else method.relation
    name = readable(function).replace("<lambda>", "")
    return RelationFacts(kind, name, str(relation.combine))


def _value_text(value: Any) -> str:
    """An option's value in a sentence: 0.5 for a float, (1, 2) for a list, a function's name."""
    if isinstance(value, list | tuple | np.ndarray):
        return f"({', '.join(map(_value_text, value))})"
    if isinstance(value, Mapping):
        items = [f"{key}: {_value_text(item)}" for key, item in value.items()]
        return f"({'; '.join(items)})"
    if isinstance(value, float):
        return f"{value:g}"
    return str(readable(value))
