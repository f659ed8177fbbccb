"""The units of work and the claims of NAME.ipynb."""

import pandas as pd

import roughkit as rk
from roughkit.experiments import Finding, NotRun, Rows, claim, rng_for


def reduct_sizes(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    *,
    share: float,
    binning: str,
    time_limit: float,
    seed: int,
) -> Rows:
    """One unit of work: a row for each method, on one sample of one table."""
    rows = rng_for(seed, dataset, repeat).permutation(len(table))[: round(share * len(table))]
    sample = rk.prepare(table.take(rows), binning)
    found = {
        "greedy": rk.greedy_reduct(sample),
        "optimal": rk.optimal_reduct(sample, time_limit=time_limit),
    }
    cacheable = found[
        "optimal"
    ].optimal  # a search that ran out of time may do better on another day
    return [
        {"method": name, "size": len(reduct), "proven": reduct.optimal, "cacheable": cacheable}
        for name, reduct in found.items()
    ]


@claim("M1", "Greedy finds a smallest reduct", basis="paper", published="on every table")
def greedy_is_smallest(runs: pd.DataFrame) -> Finding:
    """Holds if greedy never exceeds the optimum; its weaker form allows one attribute more."""
    if not runs.loc[runs["method"] == "optimal", "proven"].all():
        raise NotRun("a time_limit long enough to prove every optimum")
    sizes = runs.pivot(index=["dataset", "repeat"], columns="method", values="size")
    extra = sizes["greedy"] - sizes["optimal"]
    measured = f"Greedy is smallest on {(extra == 0).sum()} of {len(extra)} samples, and at most {extra.max()} larger."
    return Finding(measured, holds=extra.max() == 0, weaker_holds=extra.max() <= 1)
