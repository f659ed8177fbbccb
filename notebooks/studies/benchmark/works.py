"""The searches that the benchmark times. Each is a *work*, named in the `work` column of a row."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import timed

from studies.benchmark.inputs import measurements
from studies.benchmark.timing import LEAST_SECONDS, require
from studies.synthetic import synthetic


class Work(NamedTuple):
    method: str  # a name for `rk.find_reduct`, or "all" for `rk.all_reducts`
    goal: dict[str, Any]  # the search's keywords: any of relation, measure and epsilon
    numeric: bool = False  # whether it takes measurements, and not categories
    missing: float = 0  # the share of missing cells in a frame that is made for it


def gauss(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The Gaussian kernel with σ = 0.2, so that 2σ² is 0.08."""
    return np.exp(-((x - y) ** 2) / 0.08)


GAUSSIAN = rk.Pairwise(gauss, combine="product")
APPROXIMATE = {
    f"{measure}, ε = {epsilon}": Work("forward", {"measure": measure, "epsilon": epsilon})
    for measure in ("entropy", "gini")
    for epsilon in (0, 0.05)
}
WORKS = {
    "decomposition": Work("decomposition", {}),
    "optimal": Work("optimal", {}),
    "all_reducts": Work("all", {}),
    "greedy, tolerance": Work("greedy", {}, missing=0.02),
    "greedy, alpha 0.5": Work(
        "greedy", {"relation": rk.VariablePrecisionTolerance(0.5)}, missing=0.02
    ),
    **APPROXIMATE,
    "fuzzy": Work("forward", {"relation": rk.FuzzySimilarity()}, numeric=True),
    "neighbourhood": Work("forward", {"relation": rk.Neighbourhood(0.15)}, numeric=True),
    "pairwise": Work("forward", {"relation": GAUSSIAN, "epsilon": 0.05}, numeric=True),
}
# A reader's words for the `work` column. A work that is not here is shown under its own name.
LABELS = {
    "decomposition": "decomposition",
    "optimal": "proven optimum",
    "all_reducts": "all reducts",
    "optimal, alpha 0.5": "proven optimum, α = 0.5",
    "tree": "ID3 tree",
    "greedy, tolerance": "greedy, tolerance",
    "greedy, alpha 0.5": "greedy, α = 0.5",
    **{name: f"forward by {name}".replace("gini", "Gini") for name in APPROXIMATE},
    "fuzzy": "forward, fuzzy",
    "neighbourhood": "forward, neighbourhood",
    "keys": "all reducts, a class for each row",
    "pairwise": "forward, Gaussian kernel",
    "row_loss": "forward, Gaussian kernel, ordered weights",
}


def label_of(work: str) -> str:
    return LABELS.get(work, work)


def frame_for(work: str, rows: int, columns: int, seed: int) -> pd.DataFrame:
    """Made-up data of the kind that the work takes."""
    if WORKS[work].numeric:
        return measurements(rows, columns, seed)
    return synthetic(rows, columns, seed, missing=WORKS[work].missing)


def table_for(work: str, frame: pd.DataFrame) -> rk.DecisionTable:
    """Code the frame as a table. Unless the work takes measurements, numbers are categories."""
    if WORKS[work].numeric:
        return rk.DecisionTable.from_frame(frame)
    return rk.DecisionTable.from_frame(frame, numeric=())


def search(work: str, table: rk.DecisionTable) -> rk.Reduct | list[tuple[Any, ...]]:
    """Do the work once. It gives one reduct, or a list of them all."""
    if WORKS[work].method == "all":
        return list(rk.all_reducts(table))
    return rk.find_reduct(table, WORKS[work].method, **WORKS[work].goal)


def time_work(work: str, frame: pd.DataFrame) -> dict[str, Any]:
    """The median seconds of the search and of coding the frame, and the smallest reduct's size.

    Each call gets a new table, so that none gains from what an earlier call left in it.
    """
    coding_times: list[float] = []
    search_times: list[float] = []
    answers = []
    while sum(coding_times) + sum(search_times) < LEAST_SECONDS:
        seconds, table = timed(partial(table_for, work, frame))
        coding_times.append(seconds)
        seconds, answer = timed(partial(search, work, table))
        search_times.append(seconds)
        answers.append(answer)

    require(all(other == answer for other in answers), f"{work} varies between calls")
    reducts = answer if isinstance(answer, list) else [answer.attributes]
    for reduct in reducts:
        require(rk.is_reduct(table, reduct, **WORKS[work].goal), f"{work} gave no reduct")
    if work == "optimal":
        assert isinstance(answer, rk.Reduct)
        require(answer.optimal, "the optimum is unproven")
    return {
        "seconds": np.median(search_times),
        "coding seconds": np.median(coding_times),
        "size": min(map(len, reducts)),
    }
