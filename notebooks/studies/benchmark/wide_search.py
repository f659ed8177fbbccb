"""How cheap a reduct is found on a wide table, where a proof may never end?"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, Run, rng_for, say, timed

from studies.benchmark.inputs import with_fixed_costs
from studies.benchmark.timing import require

CLASSES = 10
FACTORS = 20  # hidden causes, which all columns share
CLASS_SPREAD = 0.7  # of the classes' centres, in standard deviations of a factor
NOISE = 0.4
SHORT_SHARE = 1 / 5  # of the time limit, for the shorter of the two exact searches
WARM_UP_SECONDS = 1

GREEDY = "best greedy method"
LOCAL = "local search"
SHORT = "exact search, short limit"
FULL = "exact search, full limit"


class Shape(NamedTuple):
    rows: int
    columns: int
    levels: int  # the values of each attribute


SHAPES = {"genes": Shape(80, 5000, 3), "images": Shape(160, 1500, 2)}
CASES = [{"dataset": name, "costs": costs} for name in SHAPES for costs in ("unit", "fixed")]


def wide_table(dataset: str, seed: int) -> rk.DecisionTable:
    """Noisy mixtures of a few factors that depend on the class, cut at their quantiles."""
    rows, columns, levels = SHAPES[dataset]
    rng = rng_for(seed, "wide", dataset)
    classes = np.arange(rows) % CLASSES
    centres = rng.normal(scale=CLASS_SPREAD, size=(CLASSES, FACTORS))
    factors = centres[classes] + rng.normal(size=(rows, FACTORS))
    strengths = 1 / np.arange(1, FACTORS + 1)
    values = (factors * strengths) @ rng.normal(size=(FACTORS, columns))
    values += rng.normal(scale=NOISE, size=values.shape)
    ranks = values.argsort(axis=0).argsort(axis=0)
    frame = pd.DataFrame(ranks * levels // rows).add_prefix("a").assign(d=classes)
    return rk.DecisionTable.from_frame(frame, numeric=())


def _best_greedy(table: rk.DecisionTable) -> rk.Reduct:
    answers = [
        rk.forward_reduct(table),
        rk.forward_reduct(table, measure="pairs"),
        rk.decomposition_reduct(table),
        rk.cost_sensitive_reduct(table),
    ]
    return min(answers, key=lambda found: found.cost)


def searches(dataset: str, costs: str, time_limit: float, seed: int) -> Rows:
    """A row for each search: the cost that it reaches, its lower bound and its time."""
    table = wide_table(dataset, seed)
    if costs == "fixed":
        table = with_fixed_costs(table)
    # These compile the kernels.
    _best_greedy(table)
    rk.optimal_reduct(table, time_limit=min(WARM_UP_SECONDS, time_limit))
    rk.local_search_reduct(table, steps=0)

    calls = {
        GREEDY: partial(_best_greedy, table),
        LOCAL: partial(rk.local_search_reduct, table, seed=seed),
        SHORT: partial(rk.optimal_reduct, table, time_limit=SHORT_SHARE * time_limit),
        FULL: partial(rk.optimal_reduct, table, time_limit=time_limit),
    }
    rows: list[dict[str, Any]] = []
    for search, call in calls.items():
        seconds, found = timed(call)
        require(rk.is_reduct(table, found), f"the {search} gave no reduct")
        rows.append(
            {"search": search, "cost": found.cost, "bound": found.lower_bound, "seconds": seconds}
        )
    least_cost = min(row["cost"] for row in rows)
    require(all(row["bound"] <= least_cost for row in rows), "a lower bound is too high")
    return rows


def show(run: Run, rows: pd.DataFrame, time_limit: float) -> None:
    """One line for each table and kind of costs."""
    by_search = rows.pivot(index=["dataset", "costs"], columns="search")
    cost = by_search["cost"]
    bound = by_search["bound"][FULL]
    short_limit = SHORT_SHARE * time_limit
    columns = {
        "greedy: cost": cost[GREEDY],
        "local search: cost": cost[LOCAL],
        "local search: time (s)": by_search["seconds"][LOCAL],
        f"exact, {short_limit:.2g} s: cost": cost[SHORT],
        f"exact, {time_limit:.2g} s: cost": cost[FULL],
        "lower bound": bound,
    }
    table = pd.DataFrame(columns).rename_axis(["table", "costs"])
    # Under a time limit, the costs and the bound rest on the clock too.
    run.table("wide_search", table, timings=table.columns[2:])

    savings = 100 * (1 - cost[SHORT] / cost[GREEDY])
    say(
        f"Within {short_limit:.2g} s, the exact search finds reducts that cost",
        f"{savings.min():.0f}% to {savings.max():.0f}% less than the best greedy ones.",
        f"Within {time_limit:.2g} s, it proves {(bound == cost[FULL]).sum()} of the {len(table)}.",
    )
