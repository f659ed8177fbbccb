"""Why the cheapest reduct's cost moves with Ju et al.'s precision α.

Two rows are neighbours if they agree wherever both are known, and share enough known cells; α says
how much is enough. A row is *decided* if all its neighbours have its decision, and *dependency* is
the share of such rows. A reduct must decide as many rows as all attributes do. If it decides other
rows than they do, we call that a *swap*.

A *setting* is a table under one binning. A *case* is a setting with one draw of costs: a dict of
`dataset`, `binning`, `draw` and `table`. `runs` holds the rows of `alpha_grid`, one for each
`setting`, `draw`, `alpha` and `algorithm`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, rng_for

from studies.cost_sensitive.experiment import BACKTRACKING, WEIGHTED, Algorithms, describe, solve
from studies.cost_sensitive.summaries import above_zero, heuristics, movement, optima

STEADY = 0.02  # a dependency that moves by less is nearly flat
MISSING = -1  # the code of a missing cell


def alpha_grid(
    table: rk.DecisionTable, alphas: Sequence[float], algorithms: Algorithms, **labels: object
) -> Rows:
    """A unit of work, on one case: a row for each heuristic and for the optimum, at every α.

    `swapped` counts the rows that all attributes decide and the reduct does not. `by_missing`
    counts those that the reduct decides only because α parts them from rows with missing cells.
    """
    # Backtracking would only find the optimum a second time.
    algorithms = {name: search for name, search in algorithms.items() if name != BACKTRACKING}
    all_rows: Rows = []
    for alpha in alphas:
        relation = rk.VariablePrecisionTolerance(alpha)
        decided_by_all = rk.positive_region(table, relation=relation)
        reducts = solve(table, algorithms, alpha)
        rows = describe(reducts, alpha)
        for name, reduct in reducts.items():
            decided = rk.positive_region(table, reduct, relation=relation)
            decided_without_alpha = rk.positive_region(table, reduct)
            rows[name]["swapped"] = int((decided_by_all & ~decided).sum())
            rows[name]["by_missing"] = int((decided & ~decided_without_alpha).sum())
        all_rows.extend(rows.values())
    return all_rows


def steady_but_moving(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of the setting whose cost moves most while its dependency stays nearly flat.

    The frame is empty if there is no such setting.
    """
    moved = movement(runs)
    candidates = moved[(moved["dependency"] < STEADY) & (moved["cost"] > 0)]
    chosen = candidates.nlargest(1, "cost").index
    return runs[runs["setting"].isin(chosen)]


def on_decided_rows(cases: Rows, runs: pd.DataFrame) -> Rows:
    """The cases behind these runs, each cut down to the rows that all attributes decide at α = 0.

    No swap is then possible, since there is no other row to decide.
    """
    wanted = set(zip(runs["dataset"], runs["binning"], strict=True))
    cut_down = []
    for case in cases:
        if (case["dataset"], case["binning"]) not in wanted:
            continue
        decided = rk.positive_region(case["table"])
        if decided.any():
            cut_down.append({**case, "table": case["table"].take(decided)})
    return cut_down


def cause_table(on_all_rows: pd.DataFrame, on_decided: pd.DataFrame) -> pd.DataFrame:
    """One setting's cheapest reduct at each α, beside its cost on the decided rows alone.

    The figures are means over the draws.
    """
    cheapest = optima(on_all_rows).groupby("alpha")
    cheapest_on_decided = optima(on_decided).groupby("alpha")
    columns = {
        "dependency": cheapest["dependency"].mean(),
        "attributes chosen": cheapest["size"].mean(),
        "cost, all rows": cheapest["cost"].mean(),
        "cost, decided rows": cheapest_on_decided["cost"].mean(),
        "rows decided by missing cells": cheapest["by_missing"].mean(),
        "draws with a swap (%)": cheapest["swapped"].agg(lambda rows: 100 * (rows > 0).mean()),
    }
    return pd.DataFrame(columns).rename_axis("α")


def swaps(runs: pd.DataFrame) -> pd.DataFrame:
    """The draws whose cheapest reduct has a swap, by setting and α, beside Algorithm 3's cost."""
    keys = ["setting", "alpha", "draw"]
    cheapest = optima(runs).set_index(keys)
    cheapest["weighted_cost"] = runs[runs["algorithm"] == WEIGHTED].set_index(keys)["cost"]
    draws = cheapest[cheapest["swapped"] > 0].groupby(["setting", "alpha"])
    columns = {
        "draws with a swap": draws.size(),
        "mean rows swapped": draws["swapped"].mean(),
        "mean cost, cheapest": draws["cost"].mean(),
        "mean cost, Algorithm 3": draws["weighted_cost"].mean(),
    }
    return pd.DataFrame(columns).rename_axis(["setting", "α"])


# With more missing cells


def blank(case: Mapping[str, Any], share: float, seed: int) -> dict[str, Any]:
    """The case with this share of all its cells made missing, and the share as `blanked`.

    Each draw puts the cells in one random order, and blanks the first ones. So a greater share
    blanks the same cells and more.
    """
    table = case["table"]
    rng = rng_for(seed, "blanked", case["dataset"], case["draw"])
    place_in_order = rng.permutation(table.codes.size).reshape(table.codes.shape)
    count = round(share * table.codes.size)
    codes = np.where(place_in_order < count, MISSING, table.codes)
    return {**case, "blanked": share, "table": replace(table, codes=codes)}


def blanking_table(runs: pd.DataFrame) -> pd.DataFrame:
    """By setting and share `blanked`: dependency at both ends of α, and each heuristic's mean
    excess, in per cent over the least cost."""
    keys = ["setting", "blanked"]
    dependency = runs.pivot_table("dependency", keys, "alpha")
    excess = heuristics(above_zero(runs)).pivot_table("excess", keys, "algorithm")
    columns = {}
    for alpha in (runs["alpha"].min(), runs["alpha"].max()):
        columns[f"dependency at α = {alpha:g}"] = dependency[alpha]
    for name in excess:
        columns[f"mean excess, {name} (%)"] = excess[name]
    # Rounding hides that 100 × 0.07 is 7.000000000000001.
    table = pd.DataFrame(columns).rename(index=lambda share: round(100 * share, 9), level="blanked")
    return table.rename_axis(["setting", "cells blanked (%)"])
