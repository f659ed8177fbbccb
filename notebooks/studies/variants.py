"""What the three papers share for a reader's variants.

A paper's notebook holds its algorithm as a *listing*: a plain function in a cell. A *variant* is a
reader's own function, which runs beside the paper's method and has no part in the verdicts. A
listing that was edited, so that it no longer agrees with the kit's fast version, is one too.

In the two papers on reducts a variant is a method, called and checked as in `compare`. Each try
gives a row with a `status`, which is "ok" or the kind of failure, and a `note` with the cause.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit import experiments
from roughkit.experiments import Method, resolve_methods

from studies.compare.goals import check
from studies.trials import count_failures

if TYPE_CHECKING:  # workers import this file, and start faster without `Run`
    from roughkit.experiments import Run

LISTING = "listing"  # in `variants`, this word stands for the notebook's listing
ON_TIME = (
    "A variant's time in Python does not compare with that of the kit's compiled code. "
    "To time the unchanged listing too, see “Your own variant” at the end of the page."
)


def label(name: str) -> str:
    """A variant's name in figures and tables. No method of a paper can have it."""
    return f"{name} (yours)"


def with_listing(
    given: object, listing: Callable[..., Any], agrees: Mapping[str, bool]
) -> list[Any]:
    """The entries of `variants`, and the listing if it is asked for or no longer agrees.

    `agrees` says, for each table, whether the listing gives what the kit's fast version gives. The
    page is told.
    """
    if given is None:
        given = []
    asked = list(given) if isinstance(given, list | tuple) else [given]
    entries = [entry for entry in asked if entry != LISTING]
    differing = [name for name, same in agrees.items() if not same]
    experiments.say(f"The check has its own tables, whatever datasets holds: {', '.join(agrees)}.")
    if differing:
        experiments.say(
            f"The listing differs from the kit's fast version on {', '.join(differing)}.",
            "That is no error: it is now your variant.",
            f"Run the cells below, and it appears as “{label(LISTING)}” beside the paper's method.",
        )
    else:
        experiments.say("The listing agrees with the kit's fast version on all of them.")
    if differing or LISTING in asked:
        entries.append({"function": listing, "label": LISTING})
    return entries


def as_methods(entries: Sequence[Any]) -> list[Method]:
    """The variants of a paper on reducts. They must keep what the paper's method keeps."""
    methods = resolve_methods(entries)
    for method in methods:
        has_own_goal = method.relation is not None or set(method.goal()) != {"relation"}
        if has_own_goal or method.grid or method.size or method.binning:
            raise ValueError(
                f"{method.label}: a variant has the paper's goal and tables, so it takes only "
                "function, label and its own options; use compare or evaluate for the rest"
            )
    return [replace(method, label=label(method.label)) for method in methods]


def attempt(
    variant: Method, table: rk.DecisionTable, rng: np.random.Generator, time_limit: float
) -> dict[str, Any]:
    """One call of a variant, in a process apart, and the kit's check of its answer.

    `order` has the attributes as the variant gave them. What does not apply stays empty.
    """
    answer = variant.select(table, "none", rng, time_limit)
    if answer["status"] == "ok":
        answer["order"] = answer["attributes"]
        answer |= check(variant, table, answer["order"])
    columns = ["status", "note", "order", "attributes", "size", "cost", "minimal", "seconds"]
    return {column: answer.get(column, np.nan) for column in columns}


def without_failures(tries: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The groups of rows in which every try is "ok". A mean over only some would not be fair."""
    if tries.empty:
        return tries
    is_ok = tries["status"] == "ok"
    return tries[is_ok.groupby([tries[key] for key in keys]).transform("all")]


def beside(papers: pd.DataFrame, variants: pd.DataFrame) -> pd.DataFrame:
    """The rows of the paper's methods, and then those of the variants, if there are any."""
    if variants.empty:
        return papers
    shared_columns = variants.columns.intersection(papers.columns)
    return pd.concat([papers, variants[shared_columns]], ignore_index=True)


def show_failures(run: Run, name: str, tries: pd.DataFrame) -> None:
    """A table of the variants' failures, if any. `tries` names each `dataset` and `method`."""
    if tries.empty or (tries["status"] == "ok").all():
        return
    experiments.say("A variant is left out wherever it failed:")
    run.table(name, count_failures(tries[tries["status"] != "ok"], "tries", "tables"))
