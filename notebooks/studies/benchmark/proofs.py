"""How long does it take to prove that a reduct is the smallest, or the cheapest?"""

import math
from functools import partial
from typing import Any

import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, Run, say, timed

from studies.benchmark.inputs import first_columns, with_fixed_costs
from studies.benchmark.timing import require

Case = dict[str, Any]  # the arguments of `proofs`, but for its time limit


def _noisy(dataset: str, measure: str, epsilon: float) -> Case:
    options = {"measure": rk.measures.parse_measure(measure), "epsilon": epsilon}
    goal = f"{measure}, ε = {epsilon:g}"
    return {"dataset": dataset, "kind": "noisy", "goal": goal, "options": options}


def _neighbourhood(dataset: str, radius: float, p: float = 2) -> Case:
    options = {"relation": rk.Neighbourhood(radius, p)}
    goal = f"radius {radius}, p = {p:g}"
    return {"dataset": dataset, "kind": "neighbourhood", "goal": goal, "options": options}


def _fuzzy(dataset: str, t_norm: str = "lukasiewicz") -> Case:
    options = {"relation": rk.FuzzySimilarity(t_norm)}
    return {"dataset": dataset, "kind": "fuzzy", "goal": t_norm, "options": options}


EVERY_MEASURE = [*rk.measures.MEASURES, "ziarko:0.9"]
# The goals whose optimum an independent implementation has found, and harder ones on kr-vs-kp.
CASES = [
    *(_noisy("zoo", measure, 0.05) for measure in EVERY_MEASURE),
    *(_noisy("tic-tac-toe", measure, 0.1) for measure in EVERY_MEASURE),
    _noisy("tic-tac-toe", "entropy", 0.0),
    *(_noisy("breast-cancer-wisconsin", measure, 0.05) for measure in EVERY_MEASURE),
    _noisy("house-votes-84", "gini", 0.1),
    _noisy("house-votes-84", "majority", 0.1),
    _noisy("house-votes-84", "pairs", 0.01),
    *(_noisy("kr-vs-kp", "entropy", epsilon) for epsilon in (0.2, 0.1, 0.05)),
    *(_neighbourhood(name, 0.15) for name in ("iris", "wine", "glass", "sonar", "ionosphere")),
    _neighbourhood("wine", 0.02),
    _neighbourhood("wine", 0.15, p=1),
    _neighbourhood("wine", 0.15, p=math.inf),
    _neighbourhood("wdbc", 0.08),
    *(_fuzzy(name) for name in ("iris", "wine", "glass", "wdbc", "sonar", "ionosphere")),
    _fuzzy("iris", "min"),
    _fuzzy("wine", "min"),
]
HARD_CASES = [{"dataset": "splice"}]


def proofs(dataset: str, kind: str, goal: str, options: dict[str, Any], time_limit: float) -> Rows:
    """Prove the smallest reduct, and then the cheapest.

    The sweep puts `kind` and `goal` in front of the rows, as it does each text of a unit.
    """
    table = rk.prepare(rk.datasets.load(dataset), "none")
    rk.optimal_reduct(first_columns(table), **options)
    tables = {"smallest": table, "cheapest": with_fixed_costs(table)}
    rows = []
    for wanted, searched in tables.items():
        search = partial(rk.optimal_reduct, searched, time_limit=time_limit, **options)
        seconds, found = timed(search)
        require(rk.is_reduct(table, found, **options), "optimal gave no reduct")
        rows.append({"wanted": wanted, "seconds": seconds, "proven": found.optimal})
    return rows


def hard_case(dataset: str, time_limit: float) -> Rows:
    """The bounds on the smallest reduct's size that the exact search reaches in the time."""
    table = rk.datasets.load(dataset)
    seconds, found = timed(partial(rk.optimal_reduct, table, time_limit=time_limit))
    require(rk.is_reduct(table, found), "optimal gave no reduct")
    row = {
        "seconds": seconds,
        "lower bound": found.lower_bound,
        "size": len(found),
        "proven": found.optimal,
    }
    return [row]


def show(run: Run, searches: pd.DataFrame) -> None:
    """Save each row of `proofs`, and show the slowest on each table."""
    searches = searches.drop(columns="cached")
    searches = searches.rename(columns={"dataset": "table", "seconds": "time (s)"})
    each = _side_by_side(searches.groupby(["table", "kind", "goal", "wanted"], sort=False).first())
    run.table("proofs", each, timings=each.columns, rows=0)

    slowest = searches.loc[searches["time (s)"].idxmax()]
    say(
        f"{searches['proven'].sum()} of these {len(searches)} searches end in a proof.",
        f"The slowest, on {slowest['table']}, takes {slowest['time (s)']:.1f} s.",
    )

    groups = searches.groupby(["kind", "table", "wanted"], sort=False)
    columns = {
        "goals": groups.size(),
        "proven": groups["proven"].sum(),
        "longest time (s)": groups["time (s)"].max(),
    }
    longest = _side_by_side(pd.DataFrame(columns))
    # Both searches have the same goals, so one count will do.
    longest = longest.drop(columns="cheapest: goals").rename(columns={"smallest: goals": "goals"})
    timings = longest.columns.drop("goals")
    run.table("longest_proofs", longest, timings=timings, folded="The slowest proof on each table")


def _side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """Move `wanted` from the index into the headings, such as "smallest: proven"."""
    wide = table.unstack("wanted")
    wide.columns = [f"{wanted}: {column}" for column, wanted in wide.columns]
    return wide


def show_bounds(run: Run, searches: pd.DataFrame) -> None:
    """Show the one row of `hard_case`."""
    headings = {
        "dataset": "table",
        "seconds": "time (s)",
        "lower bound": "lower bound (attributes)",
        "size": "best found (attributes)",
    }
    table = searches.drop(columns="cached").rename(columns=headings)
    run.table("hard_case", table, timings=table.columns.drop("table"), folded="The bounds")

    [search] = searches.to_dict("records")
    if search["proven"]:
        size = f"{search['size']}"
    else:
        size = f"from {search['lower bound']:g} to {search['size']}"
    say(f"After {search['seconds']:.0f} s, the smallest reduct is known to have {size} attributes.")
