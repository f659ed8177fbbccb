"""The tables of `compare`.

`runs` has a row for each method and case: a table, a value of α and a draw of costs. A run is
*valid* if its `status` is "ok". Its `optimum` is the least cost for the method's `goal`, and the
column `optimum is` says "proven", or "a lower bound" if the exact search ran out of time.
"""

import pandas as pd

from studies import trials


def valid_runs(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["status"] == "ok"]


def optima(runs: pd.DataFrame) -> pd.DataFrame:
    """One row for each case and goal. Methods with the same goal have the same optimum."""
    return runs.drop_duplicates(["dataset", "alpha", "draw", "goal"])


def failures(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that gave no valid answer, or no accuracy, by method and cause."""
    failed = runs[(runs["status"] != "ok") | runs["note"].notna()]
    return trials.count_failures(failed, "runs", "datasets")


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, over its valid runs.

    Against a mere bound, the excess is too high and the share optimal too low. A last column then
    counts such runs.
    """
    valid = valid_runs(runs).astype({"same region": float, "minimal": float})
    valid = valid.assign(optimal=valid["excess"] == 0, unproven=valid["optimum is"] != "proven")
    by_method = valid.groupby("method")
    columns = {
        "size": by_method["size"].mean(),
        "cost": by_method["cost"].mean(),
        "optimal (%)": 100 * by_method["optimal"].mean(),
        "mean excess (%)": by_method["excess"].mean(),
        "worst excess (%)": by_method["excess"].max(),
        "minimal (%)": 100 * by_method["minimal"].mean(),
        "same region (%)": 100 * by_method["same region"].mean(),
    }
    if valid["accuracy"].notna().any():
        columns["accuracy (%)"] = by_method["accuracy"].mean()
    columns["median ms"] = 1000 * by_method["seconds"].median()
    if valid["unproven"].any():
        columns["runs against a bound"] = by_method["unproven"].sum()

    # These counts have a row also for a method that has no valid run.
    statuses = runs.groupby("method", sort=False)["status"]
    counts = statuses.agg(lambda status: f"{(status == 'ok').sum()} of {len(status)}")
    return counts.to_frame("valid runs").join(pd.DataFrame(columns))


def by_dataset(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """A column's mean by data set and method. It is empty where any run was not valid."""
    valid_values = runs[column].where(runs["status"] == "ok")
    return trials.by_dataset(runs.assign(value=valid_values), "value")


def costs_and_optima(runs: pd.DataFrame) -> pd.DataFrame:
    """Mean costs by data set and method, then each goal's mean optimum and whether it is proven."""
    table = by_dataset(runs, "cost")
    goals = runs.groupby("goal", sort=False)
    for goal, rows in goals:
        heading = "optimum" if goals.ngroups == 1 else f"optimum for {goal}"
        table[heading] = rows.groupby("dataset")["optimum"].mean()
        all_proven = (rows["optimum is"] == "proven").groupby(rows["dataset"]).all()
        table[f"{heading} is"] = all_proven.map({True: "proven", False: "a lower bound"})
    return table
