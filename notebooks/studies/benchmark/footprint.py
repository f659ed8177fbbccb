"""The time and memory of one search, in a new process.

That process imports this module, and its memory is measured. So import nothing here that draws.
A `work` is a name in `works.WORKS`, or "genes".
"""

import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, draw_costs, timed

from studies.benchmark import memory, works
from studies.benchmark.inputs import COST_RANGE, SYNTHETIC_COLUMNS, measurements
from studies.benchmark.processes import in_new_process
from studies.benchmark.timing import require


class Job(NamedTuple):
    """What to measure: `search(prepare(frame))`, whose answer `check` gets with the table."""

    frame: pd.DataFrame
    prepare: Callable[[pd.DataFrame], rk.DecisionTable]
    search: Callable[[rk.DecisionTable], Any]
    check: Callable[[rk.DecisionTable, Any], None]
    warm_up_rows: int = 2000


def footprint(work: str, rows: int, columns: int, seed: int) -> Rows:
    """One search's seconds, its peak memory beyond the input frame, and the whole process's."""
    code = f"from {__name__} import measure; measure({work!r}, {rows}, {columns}, {seed})"
    return [json.loads(in_new_process(code).output)]


def measure(work: str, rows: int, columns: int, seed: int) -> None:
    """The new process's part of `footprint`. It prints the row as JSON."""
    job = _job(work, rows, columns, seed)
    # A corner of the frame, with the decision, compiles the kernels before we measure.
    corner = job.frame.iloc[: job.warm_up_rows, -(SYNTHETIC_COLUMNS + 1) :]
    job.search(job.prepare(corner))
    del corner

    memory.forget_peak()
    before = memory.megabytes_now()
    table = job.prepare(job.frame)
    seconds, found = timed(partial(job.search, table))
    peak = memory.peak_megabytes()

    job.check(table, found)
    row = {"extra megabytes": peak - before, "process megabytes": peak, "seconds": seconds}
    print(json.dumps(row))


def _job(work: str, rows: int, columns: int, seed: int) -> Job:
    """Most works are measured whole. Two differ:

    - "genes" is the exact search for one second, on measurements in MDL bins with random costs.
    - "pairwise" is only the second step of forward selection, which holds as much as any other.
    """
    check_reduct = partial(_check_reduct, work)
    if work == "genes":
        frame = measurements(rows, columns, seed)
        search = partial(rk.optimal_reduct, time_limit=1)
        return Job(frame, partial(_binned_with_costs, seed=seed), search, check_reduct)
    frame = works.frame_for(work, rows, columns, seed)
    prepare = partial(works.table_for, work)
    if work == "pairwise":
        return Job(frame, prepare, _second_step, _check_second_step, warm_up_rows=200)
    return Job(frame, prepare, partial(works.search, work), check_reduct)


def _binned_with_costs(frame: pd.DataFrame, seed: int) -> rk.DecisionTable:
    binned = rk.discretize(rk.DecisionTable.from_frame(frame), method="mdl")
    return draw_costs(binned, "genes", 0, seed, COST_RANGE)


def _check_reduct(work: str, table: rk.DecisionTable, found: rk.Reduct) -> None:
    require(rk.is_reduct(table, found, relation=found.relation), f"{work} gave no reduct")


def _second_step(table: rk.DecisionTable) -> np.ndarray:
    """Under the Gaussian kernel, the loss of column 0 together with each other column."""
    objective = rk.objective(table, **works.WORKS["pairwise"].goal)
    return objective.adding([0], range(1, len(table.attributes)))


def _check_second_step(table: rk.DecisionTable, losses: np.ndarray) -> None:
    expected = rk.loss(table, table.attributes[:2], relation=works.GAUSSIAN)
    require(math.isclose(losses[0], expected), "another loss")
