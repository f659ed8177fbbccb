"""The units of work of `compare`: one method, or the exact search, on one case.

A *case* is a table, a value of α, and a numbered `draw` of random test costs from `cost_range`.
A table that came with costs keeps them, and its `cost_range` is None. In each unit, `code` is the
method to run. `method` and `goal` only name the unit's row.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import roughkit as rk
from roughkit.experiments import Fold, Method, Rows, cross_validate, draw_costs, rng_for
from roughkit.trees import grow_tree

from studies.compare.goals import check

# What a trial's row says. What does not apply stays empty.
COLUMNS = [
    "status",
    "note",
    "attributes",
    "size",
    "cost",
    "keeps dependency",
    "same region",
    "minimal",
    "accuracy",
    "seconds",
]
UNBINNED_NOTE = (
    "no accuracy: the tree would take each number for a category; choose a binning, or use evaluate"
)

# Calls the method on a table. Further arguments are numbers that give the call its own seed.
Select = Callable[..., dict[str, Any]]


class FoldFailed(Exception):
    """The method gave no attributes in a fold. The message is the note for its row."""


def optimum(
    dataset: str,
    table: rk.DecisionTable,
    alpha: float,
    draw: int,
    goal: int,
    code: Method,
    *,
    cost_range: Sequence[int] | None,
    binning: str,
    time_limit: float,
    seed: int,
    distribution: str = "uniform",
) -> Rows:
    """The least cost where it is proven in time, and otherwise a lower bound on it."""
    if cost_range is not None:
        table = draw_costs(table, dataset, draw, seed, cost_range, distribution)
    answer = _under_alpha(code, alpha).select(table, binning, rng_for(seed), time_limit)
    proven = answer["status"] == "ok"
    row = {
        "optimum": answer.get("lower_bound", 0.0),  # once proven, the bound is the least cost
        "optimum is": "proven" if proven else "a lower bound",
        "cacheable": proven,  # a later run may get further
    }
    return [row]


def trial(
    dataset: str,
    table: rk.DecisionTable,
    alpha: float,
    draw: int,
    method: str,
    code: Method,
    *,
    cost_range: Sequence[int] | None,
    binning: str,
    folds: int | None,
    time_limit: float,
    seed: int,
    distribution: str = "uniform",
) -> Rows:
    """One row with `COLUMNS`: the method's answer, its check and, with `folds`, its accuracy.

    Whatever the method does, the row's `status` and `note` say so, and nothing is raised.
    """
    if cost_range is not None:
        table = draw_costs(table, dataset, draw, seed, cost_range, distribution)
    code = _under_alpha(code, alpha)

    def select(rows: rk.DecisionTable, *fold_number: int) -> dict[str, Any]:
        rng = rng_for(seed, "method", dataset, alpha, draw, *fold_number)
        return code.select(rows, binning, rng, time_limit)

    answer = select(table)
    row = {column: answer.get(column, np.nan) for column in COLUMNS}
    if row["status"] == "ok":
        row |= check(code, code.prepare(table, binning), answer["attributes"])
    if row["status"] != "ok" or not folds:
        return [row]
    if binning == "none" and table.numeric:
        return [row | {"note": UNBINNED_NOTE}]

    score = partial(_tree_accuracy, select)
    try:
        scores = cross_validate(
            score, table, dataset, folds=folds, repeat=draw, seed=seed, binning=binning
        )
    except FoldFailed as failure:
        return [row | {"note": str(failure), "cacheable": False}]
    return [row | {"accuracy": np.mean([fold["accuracy"] for fold in scores])}]


def _under_alpha(method: Method, alpha: float) -> Method:
    """The method under variable precision tolerance at this α, unless it names a relation."""
    if method.relation is not None:
        return method
    return replace(method, relation=rk.VariablePrecisionTolerance(alpha))


def _tree_accuracy(select: Select, fold: Fold) -> Rows:
    """Choose attributes on the training rows, grow a tree from them, and test it."""
    answer = select(fold.raw_train, fold.number)
    if answer["status"] != "ok":
        raise FoldFailed(f"no accuracy: {answer['status']} in a fold ({answer['note']})")
    # In the table's order, so that equal sets give equal trees: a tree breaks ties by column.
    chosen = [name for name in fold.train.attributes if name in answer["attributes"]]
    tree = grow_tree(fold.train.select(chosen), "gain_ratio")
    return [{"accuracy": fold.accuracy(tree.predict(fold.test))}]
