"""The methods that decomposition.ipynb compares, and its units of work.

A row is *decided* when all rows with its values on the chosen attributes have its decision. The
paper's *decomposition* drops the decided rows after each choice. Its *baseline* reads the whole
table at every step. Neither *prunes*, that is, drops an attribute that later choices made needless.

A *unit of work* is one call that `run.sweep` makes. It returns rows for runs.csv, and the sweep
puts the unit's own texts and numbers, such as `dataset`, in front of them. A *round* times each
method once on each table, and `repeat` is its number.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, resample, timed

from studies.synthetic import DECIDING, synthetic

Tables = Mapping[str, rk.DecisionTable]
Methods = Mapping[str, Callable[[rk.DecisionTable], rk.Reduct]]

BASELINE = "baseline"
DECOMPOSITION = "decomposition"
METHODS: Methods = {
    BASELINE: partial(rk.whole_table_reduct, prune=False, measure="entropy"),
    "control": partial(rk.whole_table_reduct, prune=False, measure="region"),
    # It scores one candidate a call, as the two above must, so that their times compare algorithms.
    DECOMPOSITION: partial(rk.decomposition_reduct, prune=False, batched=False),
    "decomposition, batched": partial(rk.decomposition_reduct, prune=False),
}
# The two that the paper compares. The others only explain their times.
COMPARED: Methods = {name: METHODS[name] for name in (BASELINE, DECOMPOSITION)}
LABELS = {
    DECOMPOSITION: "Decomposition: the paper's method",
    BASELINE: "Baseline: whole table, by entropy",
    "control": "Control: whole table, by rows decided",
    "decomposition, batched": "Decomposition, batched: candidates together",
}
SHORTEST_TIMING = 0.01  # seconds; a quicker call is repeated for so long, and its median counts


# Tables


def complete_rows(tables: Tables, binning: str) -> dict[str, rk.DecisionTable]:
    """Each table as the paper takes it: its complete rows, binned, with every value a category.

    The paper counts attributes, so each costs 1.
    """
    complete = {}
    for name, table in tables.items():
        is_missing = table.codes < 0
        if is_missing.any(axis=1).all():
            raise ValueError(
                f"{name} has no complete row, and this paper needs them; drop its emptiest columns"
            )
        binned = rk.prepare(table, binning, on_missing="drop")
        complete[name] = replace(binned, numeric=(), costs=np.ones(len(table.attributes)))
    return complete


def growth_designs(rows: Sequence[int], redundant: Sequence[int]) -> Rows:
    """Sizes of synthetic tables, as counts of rows and of redundant attributes.

    The size named in `varied` takes each of its values, while the other stays at its middle one.
    """
    designs = []
    for count in sorted(rows):
        designs.append({"varied": "rows", "rows": count, "redundant": median_low(redundant)})
    for count in sorted(redundant):
        designs.append({"varied": "redundant", "rows": median_low(rows), "redundant": count})
    return designs


def with_table(design: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """One of `growth_designs`, with a synthetic table of its size."""
    frame = synthetic(design["rows"], DECIDING + design["redundant"], seed)
    return {**design, "table": rk.DecisionTable.from_frame(frame)}


# Units of work


def reduct_sizes(
    dataset: str, table: rk.DecisionTable, methods: Methods, time_limit: float
) -> Rows:
    """One row: how many attributes each method chooses, and the fewest that are possible.

    It also has the decomposition's size when ties go to the first column, and after pruning.
    """
    unpruned = rk.decomposition_reduct(table, prune=False)
    ties_to_first = rk.decomposition_reduct(table, prune=False, tie_break="first")
    smallest = rk.optimal_reduct(table, time_limit=time_limit)
    sizes = {name: len(method(table)) for name, method in methods.items()}
    row = {
        **sizes,
        "ties to first": len(ties_to_first),
        "is a reduct": rk.is_reduct(table, unpruned.attributes),
        "pruned": len(rk.decomposition_reduct(table)),
        "optimum": len(smallest),
        "proven": smallest.optimal,
        "cacheable": smallest.optimal,  # a search that ran out of time may do better next time
    }
    return [row]


def traces(dataset: str, table: rk.DecisionTable) -> Rows:
    """For each step of the decomposition, the rows that it decides (`settled`) and leaves.

    Iteration 0 is the start, before any choice.
    """
    start = {"attribute": None, "settled": 0, "remaining": len(table)}
    steps = rk.decomposition_reduct(table, prune=False).steps.to_dict("records")
    return [{"iteration": number, **step} for number, step in enumerate([start, *steps])]


def steps_of(table: rk.DecisionTable, order: Sequence[Hashable]) -> Rows:
    """The rows of `traces`, for any method that takes the attributes in this order."""
    steps: Rows = [{"iteration": 0, "attribute": None, "settled": 0, "remaining": len(table)}]
    entropy_before = rk.loss(table, [], measure="entropy")
    for number, attribute in enumerate(order, 1):
        rows_before = steps[-1]["remaining"]
        remaining = int((~rk.positive_region(table, order[:number])).sum())
        entropy = rk.loss(table, order[:number], measure="entropy")
        bits_gained = (entropy_before - entropy) * len(table)
        step = {
            "iteration": number,
            "attribute": attribute,
            "settled": rows_before - remaining,
            "remaining": remaining,
            "gain": bits_gained / max(rows_before, 1),  # for each row that was undecided
        }
        steps.append(step)
        entropy_before = entropy
    return steps


def timing_round(dataset: str, table: rk.DecisionTable, repeat: int, methods: Methods) -> Rows:
    """One timing of each method, on one thread."""
    if repeat == 0:
        for method in methods.values():
            method(table)  # loads the compiled code before the clock runs
    rows = []
    with rk.one_thread():
        for name, method in methods.items():
            seconds, _ = timed(partial(method, table), SHORTEST_TIMING)
            rows.append({"repeat": repeat, "method": name, "seconds": seconds})
    return rows


def growth_round(table: rk.DecisionTable, repeat: int, methods: Methods, **design: object) -> Rows:
    """`timing_round` on a new copy, so that no lucky place in memory lasts for all the rounds."""
    copy = replace(
        table, codes=table.codes.copy(order="F"), decision_codes=table.decision_codes.copy()
    )
    return timing_round("synthetic", copy, repeat, methods)


# Summaries of the timings. The speed-up is the baseline's median time over the decomposition's.


def median_seconds(times: pd.DataFrame, by: str) -> pd.DataFrame:
    """A row for each value of the column `by`, and a column for each method."""
    medians = times.pivot_table("seconds", by, "method", aggfunc="median", sort=False)
    return medians.rename_axis(columns=None)


def speed_ups(times: pd.DataFrame, by: str) -> pd.Series:
    """The speed-up for each value of the column `by`."""
    medians = median_seconds(times, by)
    return medians[BASELINE] / medians[DECOMPOSITION]


def resampled_speed_ups(times: pd.DataFrame, by: str) -> pd.DataFrame:
    """The speed-up, with a column for each value of `by`.

    The first row is as measured. Each further row is from one resample of the rounds.
    """
    medians = resample(times[times["method"].isin(METHODS)], ["method", by])
    return medians[BASELINE] / medians[DECOMPOSITION]
