"""Timing one search in a worker process, and making a row of whatever comes of it.

A *search* is a call without arguments that returns the names of attributes, or a `Reduct`. A *row*
is a dict with a `status`, as `Method.select` describes it.
"""

import random
import time
import traceback
import warnings
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from cloudpickle import dumps

from ... import datasets
from ..._calling import answer_of
from ...preparation import prepare
from ...reducts import METHODS, Reduct, find_reduct
from ...relations import (
    FuzzySimilarity,
    Neighbourhood,
    Pairwise,
    Relation,
    Tolerance,
    VariablePrecisionTolerance,
)
from ...table import DecisionTable
from .cache import is_users
from .modules import without_folders
from .workers import ask

# Further seconds for a built-in search to stop by itself, which saves its bound and its process.
GRACE = 3.0


def answer_in_time(
    search: Callable[[], Any], table: DecisionTable, seed: int, time_limit: float, built_in: bool
) -> dict[str, Any]:
    """The row of a search, which is "timed out" unless it is in time or proves its answer optimal.

    Only a `built_in` search can prove anything. A user's method may return a `Reduct` too, but of
    any goal or table, so nothing is taken from it but the names.
    """
    timed_out = {"status": "timed out", "note": f"not finished after {time_limit:g} s"}
    request = dumps(partial(_timed_answer, search, table, seed, built_in))
    ask(dumps(_warm_up))  # that worker is then the first idle one, and so gets the request too
    try:
        row = ask(request, time_limit + GRACE if built_in else time_limit)
    except TimeoutError:
        return timed_out
    if row["status"] != "ok":
        return row
    proven = row.pop("proven")
    if row["seconds"] >= time_limit and not proven:
        return timed_out | {"lower_bound": row["lower_bound"]}
    return row


def failure_row(error: BaseException) -> dict[str, Any]:
    """The row of a search that raised an error. NotImplementedError means "not applicable"."""
    if isinstance(error, NotImplementedError):
        return {"status": "not applicable", "note": without_folders(str(error))}
    note = f"{type(error).__name__}: {error}{_place_in_users_code(error)}"
    return {"status": "error", "note": without_folders(note)}


def _place_in_users_code(error: BaseException) -> str:
    """The user's line that is nearest to the error, as " (mine.py, line 5)"; or nothing."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if is_users(frame.f_globals.get("__name__", "")):
            file = frame.f_globals.get("__file__", frame.f_code.co_name)  # a cell has no file
            place = f" ({Path(file).name}, line {line})"
    return place


def _timed_answer(
    search: Callable[[], Any], table: DecisionTable, seed: int, built_in: bool
) -> dict[str, Any]:
    """In the worker: run and time the search. An "ok" row also says whether it is `proven`."""
    # Users' code may draw from the global generators.
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    began = time.perf_counter()
    try:
        answer = answer_of(search)
        # Looking up the names checks them. It is timed, since a generator does its work only now.
        columns = table.columns(getattr(answer, "attributes", answer))
    except (Exception, SystemExit) as error:
        return failure_row(error)
    seconds = time.perf_counter() - began

    if isinstance(answer, set):  # its order differs from one process to the next
        columns = sorted(columns)
    row = {
        "status": "ok",
        "seconds": seconds,
        "attributes": tuple(table.attributes[column] for column in columns),
        "proven": False,
        "lower_bound": None,
    }
    if built_in and isinstance(answer, Reduct):
        row.update(proven=answer.optimal, lower_bound=answer.lower_bound)
    return row


@cache
def _warm_up() -> None:
    """Once in each worker, run small searches of every kind, so that no timing includes loading."""
    # These libraries' warnings would repeat in every fold.
    warnings.filterwarnings("ignore", module=r"(sklearn|scipy|numpy|pandas)\.")
    complete = prepare(datasets.load("weather"), "none")
    numeric = prepare(datasets.load("iris"), "none")
    incomplete = prepare(datasets.load("bridges"), "none")
    incomplete = incomplete.select(incomplete.attributes[:7])  # few, so that exact search is quick

    for name in METHODS:
        find_reduct(complete, name)
    models: list[tuple[DecisionTable, Relation]] = [
        (incomplete, Tolerance()),
        (incomplete, VariablePrecisionTolerance(0.5)),
        (numeric, Neighbourhood(0.1)),
        (numeric, FuzzySimilarity()),
    ]
    for table, relation in models:
        for name, measure in product(["forward", "greedy", "optimal"], ["dependency", "gini"]):
            find_reduct(table, name, relation=relation, measure=measure)
    find_reduct(numeric, "forward", relation=Pairwise(np.equal))
    find_reduct(complete, "optimal", measure="entropy", epsilon=0.1)
