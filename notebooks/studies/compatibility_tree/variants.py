"""A reader's own criteria, beside the built-in ones. `studies/variants.py` explains the words."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

import roughkit as rk
from roughkit.experiments import load_object
from roughkit.trees import CRITERIA, grow_tree

from studies.compatibility_tree.experiment import FORMULA_1, PAPER_TABLES, Criteria
from studies.variants import label, with_listing

if TYPE_CHECKING:  # workers import this file, and start faster without `Run`
    from roughkit.experiments import Run

Formula = Callable[[np.ndarray], Any]


def agreement(listing: Formula) -> dict[str, bool]:
    """For each table, whether the listing gives formula 1's first scores and its whole tree."""
    agrees = {}
    for name in ["weather", *PAPER_TABLES]:
        table = rk.datasets.load(name)
        same_scores = np.allclose(
            rk.split_scores(table, listing), rk.split_scores(table, FORMULA_1)
        )
        listings_tree = grow_tree(table, listing, prune=False)
        kits_tree = grow_tree(table, FORMULA_1, prune=False)
        agrees[name] = same_scores and list(listings_tree.walk()) == list(kits_tree.walk())
    return agrees


def checked_criteria(run: Run, listing: Formula) -> Criteria:
    """Check the listing against the kit. Return the built-in criteria and the variants, by name."""
    criteria: dict[str, str | Formula] = {name: name for name in CRITERIA}
    for entry in with_listing(run.parameters.variants, listing, agreement(listing)):
        name, formula = _read_entry(entry)
        if name in criteria:
            raise ValueError(
                f"two criteria are labelled {name!r}; give each {{function: ..., label: ...}}"
            )
        grow_tree(rk.datasets.load("weather"), formula)  # so that a fault shows before any work
        criteria[name] = formula
    return criteria


def _read_entry(entry: object) -> tuple[str, Formula]:
    """The label and the function of an entry of `variants`."""
    fields = entry if isinstance(entry, Mapping) else {"function": entry}
    function = fields.get("function")
    if isinstance(function, str) and (":" in function or function.endswith(".py")):
        function = load_object(function)
    if not callable(function) or set(fields) - {"function", "label"}:
        raise ValueError(
            "a variant is a function of counts, 'mine.py:function' or {function, label}, "
            f"not {entry!r}"
        )
    own_name = getattr(function, "__name__", "criterion")
    return label(str(fields.get("label", own_name))), function
