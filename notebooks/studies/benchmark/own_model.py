"""A user's own model: is it as fast in `rk.Pairwise` as in the user's own NumPy?

The model is a Gaussian kernel. The work "pairwise" measures it by dependency, and the work
"row_loss" by ordered weights.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, say, timed

from models import ordered_weights
from studies.benchmark.inputs import MEASURED_COLUMNS, first_columns, frame_named, measurements_name
from studies.benchmark.races import Side, race_row
from studies.benchmark.timing import LEAST_SECONDS, require, rounds
from studies.benchmark.works import WORKS, gauss

GOAL = WORKS["pairwise"].goal
MEASURES: dict[str, Any] = {"pairwise": "dependency", "row_loss": ordered_weights}
OPTIMUM_CASES = [{"dataset": "wine"}]
ROUNDING = 1e-9  # losses this close count as equal
WARM_UP_ROWS = 100
BYTES_PER_DEGREE = 8


def race_cases(smallest_rows: int) -> list[dict[str, Any]]:
    datasets = ["wdbc", measurements_name(smallest_rows)]
    return [{"dataset": dataset, "work": work} for work in MEASURES for dataset in datasets]


def memory_cases(largest_rows: int) -> list[dict[str, Any]]:
    """The one table on which we measure the time and peak memory of a step under `Pairwise`.

    That visits every pair of rows, so it gets a hundredth of the benchmark's largest table.
    """
    rows = max(largest_rows // 100, 100)
    return [{"work": "pairwise", "rows": rows, "columns": MEASURED_COLUMNS}]


def numpy_forward(values: np.ndarray, classes: np.ndarray, work: str) -> list[int]:
    """The rival: forward selection as a careful user would write it. It gives column numbers.

    Each attribute has a matrix of degrees, with a cell for each pair of rows. All are held. The
    matrix of a set of attributes is the product of theirs, which is made in place.
    """
    scaled = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    matrices = [gauss(column[:, None], column) for column in scaled.T]
    scratch = np.empty((len(values), len(values)))
    if work == "pairwise":
        # Dependency looks only at pairs of different classes, so the others start at zero.
        related = (classes[:, None] != classes).astype(float)
    else:
        related = np.ones_like(scratch)

    def loss(matrix: np.ndarray) -> float:
        if work == "pairwise":
            return float(matrix.max(axis=1).mean())
        return float(ordered_weights(matrix, classes[:, None], classes).mean())

    current_loss = loss(related)
    of_all = related
    for matrix in matrices:
        of_all = np.multiply(of_all, matrix, out=scratch)
    full_loss = loss(of_all)
    allowed = full_loss + GOAL["epsilon"] * (current_loss - full_loss) + ROUNDING

    chosen: list[int] = []
    while current_loss > allowed:
        losses = {
            column: loss(np.multiply(related, matrix, out=scratch))
            for column, matrix in enumerate(matrices)
            if column not in chosen
        }
        best = min(losses, key=lambda column: losses[column])
        current_loss = losses[best]
        related *= matrices[best]
        chosen.append(best)
    return chosen


def against_numpy(dataset: str, work: str, repeats: int, seed: int) -> Rows:
    """Unpruned forward selection from the raw numbers. Both sides must choose alike."""
    frame = frame_named(dataset, seed)
    values = frame.iloc[:, :-1].to_numpy(float)
    classes = frame.iloc[:, -1].to_numpy()

    def our_forward(frame: pd.DataFrame) -> list[int]:
        table = rk.DecisionTable.from_frame(frame)
        reduct = rk.forward_reduct(table, prune=False, measure=MEASURES[work], **GOAL)
        return table.columns(reduct)

    our_forward(frame[:WARM_UP_ROWS])
    rows = []
    for repeat in rounds(repeats):
        their_seconds, theirs = timed(partial(numpy_forward, values, classes, work), LEAST_SECONDS)
        our_seconds, ours = timed(partial(our_forward, frame), LEAST_SECONDS)
        require(ours == theirs, "NumPy chose other attributes")
        our_side = Side(our_seconds, len(ours))
        their_side = Side(their_seconds, len(theirs))
        rows.append(race_row(work, repeat, our_side, their_side))
    return rows


def model_optimum(dataset: str, repeats: int) -> Rows:
    """Proving the smallest reduct under the Gaussian kernel."""
    table = rk.datasets.load(dataset)
    quick = rk.forward_reduct(table, **GOAL)
    rk.optimal_reduct(first_columns(table), **GOAL)
    rows = []
    for repeat in rounds(repeats):
        new_table = rk.datasets.load(dataset)
        seconds, found = timed(partial(rk.optimal_reduct, new_table, **GOAL))
        require(found.optimal, "the optimum is unproven")
        require(len(found) <= len(quick), "forward selection beat the optimum")
        require(rk.is_reduct(table, found, **GOAL), "optimal gave no reduct")
        rows.append({"repeat": repeat, "seconds": seconds, "size": len(found)})
    return rows


def say_limits(optimum: pd.DataFrame, footprints: pd.DataFrame) -> None:
    """Tell the time of a proof, and the memory of one step beside that of the rival's matrices."""
    [step] = footprints.to_dict("records")
    matrix_megabytes = BYTES_PER_DEGREE * step["columns"] * step["rows"] ** 2 / 1e6
    say(
        "On wine, proving the smallest reduct under this model takes",
        f"{optimum['seconds'].median():.2f} s.",
        f"On {step['rows']:,} rows by {step['columns']} columns, one step of forward selection",
        f"takes {step['seconds']:.1f} s and {step['process megabytes']:,.0f} MB.",
        f"The matrices alone would take {matrix_megabytes:,.0f} MB.",
    )
