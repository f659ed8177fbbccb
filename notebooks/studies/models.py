"""The experiment of the models notebook: forward selection beside the optimum, under each model.

The models themselves are in `models.py`, beside the notebook. Here a model is its *goal*: the
keywords `relation` and `measure` that a search takes. `runs` holds the rows of `searches`.
"""

import inspect
import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd
from IPython.display import Code

import roughkit as rk
from roughkit.experiments import Rows, Run, dots, load_object, show

Goal = Mapping[str, Any]

FORWARD = "forward selection"
OPTIMUM = "optimum"
MODELS_FILE = Path(__file__).parents[1] / "models.py"


def load_models() -> ModuleType:
    """The module in `MODELS_FILE`. `import models` could find a user's file of so common a name."""
    gaussian = load_object(f"{MODELS_FILE}:gaussian")
    return sys.modules[gaussian.__module__]


def units(
    tables: Mapping[str, rk.DecisionTable], goals: Mapping[str, Goal], ordered: Collection[str]
) -> list[dict[str, Any]]:
    """Each model on each table, and dominance on the tables named in `ordered`."""
    all_units = []
    for dataset, table in tables.items():
        own_goals = dict(goals)
        if dataset in ordered:
            own_goals["dominance"] = {"relation": _dominance_for(table)}
        for model, goal in own_goals.items():
            all_units.append({"dataset": dataset, "table": table, "model": model, "goal": goal})
    return all_units


def _dominance_for(table: rk.DecisionTable) -> rk.Dominance:
    """Where the table knows no order, numbers go up, text has none, and classes go by name."""
    numbers = table.with_numbers().numeric
    orders: dict[str, Any] = {name: "none" for name in table.attributes if name not in numbers}
    orders[table.decision] = table.classes.tolist()
    return rk.Dominance(orders | dict(table.orders))


def searches(
    dataset: str,
    table: rk.DecisionTable,
    model: str,
    goal: Goal,
    *,
    epsilon: float,
    time_limit: float,
) -> Rows:
    """Forward selection and the exact search.

    The sweep puts `dataset` and `model` in front of the rows, as it does each text of a unit.
    """
    reducts = {
        FORWARD: rk.forward_reduct(table, epsilon=epsilon, **goal),
        OPTIMUM: rk.optimal_reduct(table, epsilon=epsilon, time_limit=time_limit, **goal),
    }
    return [
        {
            "search": search,
            "size": len(found),
            "loss": found.loss,
            "proven": found.optimal,
            "attributes": "; ".join(map(str, found)),
            "cacheable": reducts[OPTIMUM].optimal,  # a rerun may reach the proof
        }
        for search, found in reducts.items()
    ]


def show_sizes(run: Run, runs: pd.DataFrame) -> None:
    figure = dots(
        runs, x="size", y="model", hue="search", panel="dataset", xlabel="attributes in the reduct"
    )
    caption = (
        f"The size of each model's reduct, at ε = {run.parameters.epsilon:g}. "
        "Where the two marks differ, forward selection missed the optimum."
    )
    run.figure("sizes", figure, caption, main=True)


def source(*functions: Callable[..., Any]) -> Code:
    """The functions' code, to be shown as a cell's result."""
    return Code("\n\n".join(map(inspect.getsource, functions)), language="python")


def show_reducts(runs: pd.DataFrame, model: str) -> None:
    """The attributes that each search chose under one model."""
    rows = runs[runs["model"] == model]
    show(rows[["dataset", "search", "size", "proven", "attributes"]])


def summary(runs: pd.DataFrame, epsilon: float) -> str:
    """How often the optimum was proven, and how often forward selection missed it."""
    sizes = runs.pivot(index=["dataset", "model"], columns="search", values="size")
    extra = sizes[FORWARD] - sizes[OPTIMUM]
    proven = runs.loc[runs["search"] == OPTIMUM, "proven"]
    text = (
        "A model of your own is one or two short functions. "
        f"At ε = {epsilon:g}, the exact search proved the optimum in {proven.sum()} of "
        f"{len(proven)} cases. "
        f"In {(extra > 0).sum()} of them, forward selection chose a larger set"
    )
    if extra.any():
        text += f" (largest difference: {extra.max()})"
    return f"{text}."
