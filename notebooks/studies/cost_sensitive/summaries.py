"""Means and comparisons of the rows that experiment.py makes. The costs notebook uses them too.

A *setting* is a table (`dataset`) under one `binning`. `runs` has a row for each setting, `draw` of
costs, `alpha` and `algorithm`, with the reduct's `cost` and `dependency`. Its `excess` is the per
cent by which it costs more than the cheapest reduct, which the algorithm OPTIMAL finds. `times` has
the `seconds` of each algorithm in each setting and round.
"""

import pandas as pd

from roughkit.experiments import Finding, excess, resample

from studies.cost_sensitive.experiment import BACKTRACKING, EXACT, OPTIMAL, WEIGHTED
from studies.wording import how_many

BINNING_NAMES = {"none": "unbinned", "mdl": "MDL bins", "uniform": "equal-width bins"}


def binning_name(binning: str) -> str:
    return BINNING_NAMES.get(binning, f"{binning} bins")


def labelled(runs: pd.DataFrame) -> pd.DataFrame:
    """The rows with two columns for readers: `numbers` names the binning, and `setting` both.

    A setting reads "hepatitis, quantile bins", or just "zoo" for a table that is never binned.
    """
    names = runs["dataset"]
    numbers = runs["binning"].map(binning_name)
    binned_tables = names[runs["binning"] != "none"]
    setting = names.mask(names.isin(binned_tables), names + ", " + numbers)
    return runs.assign(numbers=numbers, setting=setting)


def above_zero(runs: pd.DataFrame) -> pd.DataFrame:
    """The paper's values of α begin at 0.1, so its means leave out 0, unless there is no other."""
    if runs["alpha"].max() == 0:
        return runs
    return runs[runs["alpha"] > 0]


def optima(runs: pd.DataFrame) -> pd.DataFrame:
    """The rows of the cheapest reducts."""
    return runs[runs["algorithm"] == OPTIMAL]


def heuristics(runs: pd.DataFrame) -> pd.DataFrame:
    """The rows of the algorithms that prove nothing."""
    return runs[~runs["algorithm"].isin(EXACT)]


def excess_scores(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The three scores by which Fan Min's group judges a heuristic, for each group of rows."""
    excesses = runs.groupby(by, sort=False)["excess"]
    columns = {
        "optimal (% of runs)": excesses.agg(lambda group: 100 * (group == 0).mean()),
        "mean excess (%)": excesses.mean(),
        "worst excess (%)": excesses.max(),
    }
    return pd.DataFrame(columns)


def score_heuristics(runs: pd.DataFrame) -> pd.DataFrame:
    """Each heuristic's mean cost and `excess_scores` in each setting, beside the optimum's cost."""
    keys = ["setting", "algorithm"]
    mean_cost = heuristics(runs).groupby(keys, sort=False)["cost"].mean().to_frame("mean cost")
    scores = excess_scores(heuristics(runs), keys)
    cheapest = optima(runs).groupby("setting")
    optimum = {
        "mean cost of optimum": cheapest["cost"].mean(),
        "optima proven": cheapest["proven"].all(),
    }
    return mean_cost.join(scores).join(pd.DataFrame(optimum))


def movement(runs: pd.DataFrame, by: str = "setting") -> pd.DataFrame:
    """How far α moves the cheapest reduct's means over the draws, for each value of `by`.

    `dependency` is the highest mean less the lowest. `cost` is that gap in per cent of the lowest.
    """
    at_each_alpha = optima(runs).groupby([by, "alpha"], sort=False)[["dependency", "cost"]].mean()
    lowest = at_each_alpha.groupby(by, sort=False).min()
    highest = at_each_alpha.groupby(by, sort=False).max()
    columns = {
        "dependency": highest["dependency"] - lowest["dependency"],
        "cost": highest["cost"].combine(lowest["cost"], excess),
    }
    return pd.DataFrame(columns)


def tally(holds: pd.Series) -> str:
    """A truth value for each setting, in words: "in 3 of 8 settings"."""
    return f"in {how_many(holds, 'setting')}"


def clock_ratios(times: pd.DataFrame) -> pd.DataFrame:
    """Algorithm 3's median time over Algorithm 2's, with a column for each setting.

    The first row is as measured. Each further row is from one resample of the rounds.
    """
    medians = resample(labelled(times), ["algorithm", "setting"])
    return medians[WEIGHTED] / medians[BACKTRACKING]


def clock_sentence(times: pd.DataFrame) -> str:
    """In how many settings Algorithm 3 is faster than Algorithm 2, or slower.

    We judge "it is faster" like any timed claim, so a setting with unsteady times is neither.
    """
    ratios = clock_ratios(times)
    verdicts = pd.Series([Finding("", holds=ratios[setting] < 1).verdict for setting in ratios])
    faster = verdicts == "reproduced"
    slower = verdicts == "not reproduced"
    if slower.all():
        return f"By the clock, Algorithm 3 is slower than Algorithm 2 {tally(slower)}."
    if faster.all():
        return f"By the clock, Algorithm 3 is clearly faster than Algorithm 2 {tally(faster)}."
    if not (faster | slower).any():
        return "By the clock, neither Algorithm 3 nor Algorithm 2 is clearly faster."
    if slower.mean() > 0.5:
        return f"By the clock, Algorithm 3 is mostly slower than Algorithm 2: {tally(slower)}."
    return (
        f"By the clock, Algorithm 3 is clearly faster than Algorithm 2 {tally(faster)}, "
        f"and slower in {slower.sum()}."
    )
