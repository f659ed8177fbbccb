"""What the entries of `methods` and `classifiers` mean to `evaluate`.

A method's `size` is how many of its attributes are taken: a number, None for all that it returns,
or "match" for as many as the first method chose in the same fold. A *selector* is one of
scikit-learn's, or its class. A *baseline* is a function of baselines.py.
"""

import inspect
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator

from roughkit.experiments import Method, load_object, resolve_methods

BASELINES = ["relieff", "mrmr", "fcbf"]
# These baselines rank every attribute, unless they are told how many are wanted.
RANKERS = ["relieff", "mrmr"]
# These methods give a set of attributes, whose first are not the best.
UNORDERED = ["all", "optimal", "backtracking", "genetic", "local_search"]
# What selectors call their option for the number of attributes.
SELECTOR_SIZE_OPTIONS = ["k", "n_features_to_select", "max_features"]
CLASSIFIER_TITLES = {
    "knn": "3 nearest neighbours",
    "svm": "RBF support vector machine",
    "cart": "CART decision tree",
    "naive_bayes": "Gaussian naive Bayes",
    "rules": "short rule list",
}

Classifier: TypeAlias = str | BaseEstimator  # a text is a key of CLASSIFIER_TITLES


def checked_methods(entries: Sequence[Any]) -> list[Method]:
    """The entries of `methods`, with the baselines' defaults. An impossible size is refused."""
    methods = [_with_defaults(method) for method in resolve_methods(entries)]
    for method in methods:
        if method.size and not is_ordered(method) and not size_option(method):
            raise ValueError(
                f"{method.label} gives its attributes in column order, so it cannot take a size"
            )

    matching = [method.label for method in methods if method.size == "match"]
    first_chooses = methods[0].size != "match" and known_name(methods[0]) != "all"
    if matching and not first_chooses:
        raise ValueError(
            f"{matching[0]} takes as many attributes as the first method chooses; "
            "put a method that chooses first, or give this one a number, such as size: 10"
        )
    return methods


def _with_defaults(method: Method) -> Method:
    """Unless the entry says otherwise, ReliefF sees unbinned numbers, and a ranker matches."""
    if known_name(method) == "relieff" and method.binning is None:
        method = replace(method, binning="none")
    if _ranks_all(method) and method.size is None:
        method = replace(method, size="match")
    return method


def function_name(method: Method) -> str:
    """The name of the method's function, or of its selector's class."""
    if isinstance(method.function, str):
        return method.function
    return getattr(method.function, "__name__", type(method.function).__name__)


def known_name(method: Method) -> str:
    """The name of a built-in search or of a baseline. It is empty for any other method."""
    if isinstance(method.function, str):
        return method.function
    # A file that was loaded by its path may have a module name in angle brackets.
    module = getattr(method.function, "__module__", "").strip("<>")
    if module == "baselines" and function_name(method) in BASELINES:
        return function_name(method)
    return ""


def is_ordered(method: Method) -> bool:
    """Whether the method returns its best attributes first. A user's function is asked to."""
    return not _is_selector(method) and known_name(method) not in UNORDERED


def size_option(method: Method) -> str:
    """The option through which the method can be told its size. It is empty if there is none."""
    if _ranks_all(method):
        return "size"
    if not _is_selector(method):
        return ""
    selector_class = method.function
    if not isinstance(selector_class, type):
        selector_class = type(selector_class)
    arguments = inspect.signature(selector_class).parameters
    for option in SELECTOR_SIZE_OPTIONS:
        if option in arguments:
            return option
    return ""


def _is_selector(method: Method) -> bool:
    return hasattr(method.function, "get_support")


def _ranks_all(method: Method) -> bool:
    """Whether it is a ranker whose own options do not say how many attributes are wanted."""
    has_own_size = "size" in method.options or "size" in method.grid
    return known_name(method) in RANKERS and not has_own_size


def checked_classifiers(entries: Sequence[Any]) -> dict[str, Classifier]:
    """The classifiers, by the name that their files get. A second of one name is NAME_2."""
    classifiers: dict[str, Classifier] = {}
    for entry in entries:
        classifier = _load_classifier(entry)
        stem = type(classifier).__name__
        if isinstance(entry, str):
            stem = entry.rpartition(":")[2]  # "forest" of "mine.py:forest"
        name = stem
        copy = 1
        while name in classifiers:
            copy += 1
            name = f"{stem}_{copy}"
        classifiers[name] = classifier
    return classifiers


def _load_classifier(entry: Any) -> Classifier:
    """An entry is a built-in name, a scikit-learn classifier or its class, or the place of one."""
    classifier = entry
    if isinstance(entry, str) and ":" in entry:
        classifier = load_object(entry)
    if isinstance(classifier, type):
        classifier = classifier()
    built_in = isinstance(classifier, str) and classifier in CLASSIFIER_TITLES
    if not built_in and not hasattr(classifier, "get_params"):
        raise ValueError(
            f"unknown classifier {entry!r}; choose from {', '.join(CLASSIFIER_TITLES)}, "
            "or give a scikit-learn classifier, or its place such as mine.py:forest"
        )
    return classifier


def setting_text(method: Method, options: Iterable[str]) -> str:
    """The method's values for these options, such as "k = 2, radius = 0.1"."""
    return ", ".join(f"{option} = {readable(method.options[option])}" for option in options)


def readable(value: Any) -> Any:
    """An option's value for a reader: a number or text as it is, a function or class by name."""
    if np.isscalar(value):
        return value
    if isinstance(value, partial):
        arguments = [str(readable(item)) for item in value.args]
        arguments += [f"{key} = {readable(item)}" for key, item in value.keywords.items()]
        return f"{readable(value.func)} ({', '.join(arguments)})"
    for attribute in ("__name__", "name"):
        if getattr(value, attribute, None):
            return getattr(value, attribute)
    without_address = re.sub(r" at 0x\w+", "", repr(value))  # it differs from run to run
    return " ".join(without_address.split())
