"""A method's goal: its words, the exact search for it, and the check of an answer against it.

A *goal* is what the chosen attributes must keep: a measure under a relation, to within ε, with any
attributes that must be included. `Method.goal()` gives it as arguments for `rk.objective`.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import roughkit as rk
from roughkit.experiments import Method


def exact_search(method: Method) -> Method:
    """The search for the cheapest attributes that meet this method's goal."""
    options = method.goal()
    relation = options.pop("relation")
    if method.relation is None:  # each case then sets the relation, from its α
        relation = None
    return Method("optimum", "optimal", options, relation, binning=method.binning)


def describe(method: Method) -> str:
    """A method's goal in words, such as "entropy within ε = 0.05 with binning mdl"."""
    goal = method.goal()
    parts = [_name(goal.get("measure", "dependency"))]
    if goal.get("epsilon"):
        parts.append(f"within ε = {goal['epsilon']:g}")
    if method.relation is not None:
        parts.append(f"under {_name(goal['relation'])}")
    included = _included(goal)
    if included:
        parts.append(f"including {', '.join(map(str, included))}")
    if method.binning:
        parts.append(f"with binning {method.binning}")
    return " ".join(parts)


def _included(goal: dict[str, Any]) -> list[Hashable]:
    """The attributes that every answer must hold."""
    if goal.get("include") is None:
        return []
    return list(goal["include"])


def _name(value: object) -> str:
    """A measure or relation for a reader: a function's name, or a class's name and settings."""
    if isinstance(value, str):
        return value
    if isinstance(value, rk.Pairwise):
        return repr(value)
    named = getattr(value, "func", value)  # of a partial, its function
    if hasattr(named, "__name__"):
        return named.__name__
    fields = getattr(value, "__dict__", {})
    settings = [f"{name} {setting!s}" for name, setting in fields.items() if np.isscalar(setting)]
    if not settings:
        return type(named).__name__
    return f"{type(named).__name__} ({', '.join(settings)})"


def check(method: Method, table: rk.DecisionTable, answer: Sequence[Hashable]) -> dict[str, Any]:
    """Judge an answer by the kit's own objective, trusting nothing that the method says of itself.

    Gives columns for the answer's row. It has a `status` and a `note` only if something is wrong.
    """
    goal = method.goal()
    columns = sorted(table.columns(answer))
    names = tuple(table.attributes[column] for column in columns)
    try:
        keeps = rk.objective(table, **goal).keeps(columns)
        meets_goal = keeps and set(table.columns(_included(goal))) <= set(columns)
        full_region = rk.positive_region(table, relation=goal["relation"])
        region = rk.positive_region(table, names, relation=goal["relation"])
        minimal = rk.is_reduct(table, names, **goal)
    except Exception as error:  # the relation or the measure may be the user's
        # The whole text of an OSError would show the user's folders.
        reason = error.strerror if isinstance(error, OSError) else error
        note = f"its goal cannot be checked: {reason}"
        return {"status": "error", "note": note, "attributes": np.nan}

    row = {
        "attributes": "; ".join(map(str, names)),
        "size": len(names),
        "cost": math.fsum(table.costs[columns]),
        "keeps dependency": keeps,
        "same region": bool(np.allclose(region, full_region)),
        "minimal": minimal,
    }
    if not meets_goal:
        # Without the case's α in the note, the failures of all cases count as one cause.
        short_goal = replace(exact_search(method), relation=None, binning=None)
        row["status"] = "invalid"
        row["note"] = f"its attributes do not keep {describe(short_goal)}"
    return row
