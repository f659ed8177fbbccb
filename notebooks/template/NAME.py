"""The units of work and the claims of NAME.ipynb.

A unit of work is one call that `run.sweep` makes. It returns a list of rows, each a dict, and the
sweep stacks them in a DataFrame. A claim turns that DataFrame into a verdict, by a fixed rule.
"""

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
    """One unit of work: a row for each method, on one random sample of one table's rows."""
    shuffled = rng_for(seed, dataset, repeat).permutation(len(table))
    sample_size = round(share * len(table))
    sample = rk.prepare(table.take(shuffled[:sample_size]), binning)
    reducts = {
        "greedy": rk.greedy_reduct(sample),
        "optimal": rk.optimal_reduct(sample, time_limit=time_limit),
    }
    # A search that ran out of time may do better on another day, so the cache must not keep it.
    cacheable = reducts["optimal"].optimal
    return [
        {"method": name, "size": len(reduct), "proven": reduct.optimal, "cacheable": cacheable}
        for name, reduct in reducts.items()
    ]


@claim("M1", "Greedy finds a smallest reduct", basis="paper", published="on every table")
def greedy_is_smallest(runs: pd.DataFrame) -> Finding:
    """Holds if greedy never exceeds the optimum; its weaker form allows one attribute more."""
    if not runs.loc[runs["method"] == "optimal", "proven"].all():
        raise NotRun("a time_limit long enough to prove every optimum")
    sizes = runs.pivot(index=["dataset", "repeat"], columns="method", values="size")
    extra = sizes["greedy"] - sizes["optimal"]
    measured = (
        f"Greedy is smallest on {(extra == 0).sum()} of {len(extra)} samples, "
        f"and at most {extra.max()} larger."
    )
    return Finding(measured, holds=extra.max() == 0, weaker_holds=extra.max() <= 1)
