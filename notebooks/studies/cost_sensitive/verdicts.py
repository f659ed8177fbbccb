"""Claims C1 to C5 of Ju et al., each with the rule that gives its verdict.

Their Algorithm 1 (GREEDY) ignores costs, and Algorithm 2 (BACKTRACKING) is exact. Algorithm 3
(WEIGHTED) is their own, and is the "it" of the claims. OPTIMAL is the kit's exact search. A
*setting* is a table (`dataset`) under one `binning`. The claims read three frames:

- `runs` has a row for each setting, draw of costs, α and `algorithm`: the reduct's `cost`, its
  `excess` in per cent over the cheapest, the subsets `evaluated`, and whether it is `proven`.
- `by_theta` has Algorithm 3 with each single exponent `theta` on cost: its number of `choices`,
  and how many of them took the `highest` significance.
- `times` has the `seconds` of each algorithm in each setting and round.
"""

from typing import NamedTuple

import pandas as pd

import roughkit as rk
from roughkit.experiments import Claim, Finding, claim, judged_on, need

from studies.cost_sensitive.experiment import BACKTRACKING, GREEDY, OPTIMAL, WEIGHTED, Tables
from studies.cost_sensitive.summaries import above_zero, binning_name, clock_sentence, tally
from studies.wording import from_to


class Size(NamedTuple):
    rows: int
    attributes: int
    classes: int


# The paper's Table 1.
PUBLISHED = {
    "bridges": Size(108, 12, 7),
    "credit-approval": Size(263, 15, 3),
    "heart-disease": Size(303, 14, 5),
    "hepatitis": Size(155, 19, 2),
}
MOST = 0.75  # the share of the tables on which a weaker rule must hold
CLOSE = 5  # per cent above the least cost
ROUNDING_ERROR = 1e-9  # per cent; a smaller saving is none


def claims(
    tables: Tables, runs: pd.DataFrame, by_theta: pd.DataFrame, times: pd.DataFrame
) -> list[Claim]:
    """The verdicts, from the frames of `cost_grid`, `theta_grid` and `timing_round`."""
    runs = above_zero(runs)
    return [
        same_tables(tables),
        cheaper_than_greedy(runs),
        close_to_minimum(runs),
        less_work_than_backtracking(tables, runs, times),
        cost_weighs_less(by_theta),
    ]


@claim(
    "C1", "The four tables have the sizes that the paper gives", published="Its Table 1 lists them."
)
def same_tables(tables: Tables) -> Finding:
    need(PUBLISHED, tables)
    disagreements = []
    for name, published in PUBLISHED.items():
        ours = size_of(tables[name])
        if ours != published:
            disagreements.append(f"In {name} we count {differences(ours, published)}.")
    agreeing = len(PUBLISHED) - len(disagreements)
    return Finding(
        " ".join([f"The sizes agree for {agreeing} of {len(PUBLISHED)} tables.", *disagreements]),
        holds=not disagreements,
        note="Two rows of Bridges have no decision. The paper seems to count the decision as an "
        "attribute of Bridges and Heart Disease, but not of Hepatitis. "
        "We cannot explain its figures for Credit Approval.",
    )


@claim(
    "C2",
    "Algorithm 3 costs less than Algorithm 1",
    basis="reading",
    published="This is its aim. Its figures are lost.",
)
def cheaper_than_greedy(runs: pd.DataFrame) -> Finding:
    cost = means(runs, "cost")
    saving = 100 * (1 - cost[WEIGHTED] / cost[GREEDY])
    saving = saving.fillna(0)  # where both cost nothing
    cheaper = saving > ROUNDING_ERROR
    return Finding(
        f"It is cheaper {tally(cheaper)}. It saves {from_to(saving, '{:.1f}%')}.",
        holds=cheaper.all(),
        weaker_holds=on_most(cheaper),
        note="It cannot be more expensive while it tries θ = 0, which is Algorithm 1. "
        + note_on_tables(runs),
    )


@claim(
    "C3",
    "Algorithm 3 comes close to the least cost",
    basis="reading",
    published="This is its aim. Its figures are lost.",
)
def close_to_minimum(runs: pd.DataFrame) -> Finding:
    excess = means(runs, "excess")[WEIGHTED]
    close = excess <= CLOSE
    note = note_on_tables(runs)
    if not always_proven(runs, OPTIMAL):
        note += " Some optima are unproven, so these are upper bounds."
    return Finding(
        f"It is within {CLOSE}% of the least cost {tally(close)}. "
        f"It pays {from_to(excess, '{:.1f}%')} more.",
        holds=close.all(),
        weaker_holds=on_most(close),
        note=note,
    )


# The verdict rests on counts alone. It is marked as timed for its sentence on the clock.
@claim(
    "C4",
    "Algorithm 3 avoids Algorithm 2's exponential work",
    basis="reading",
    published="Algorithm 2 tries up to 2^|C| subsets.",
    timed=True,
)
def less_work_than_backtracking(tables: Tables, runs: pd.DataFrame, times: pd.DataFrame) -> Finding:
    subsets = means(runs, "evaluated")
    fewer = subsets[WEIGHTED] < subsets[BACKTRACKING]
    widest = max(subsets.index.unique("dataset"), key=lambda name: len(tables[name].attributes))

    counts = [
        f"{tried[WEIGHTED]:,.0f} against {tried[BACKTRACKING]:,.0f} ({binning_name(binning)})"
        for binning, tried in subsets.xs(widest, level="dataset").iterrows()
    ]
    notes = [
        f"On the widest table, {widest}, it tries {' and '.join(counts)}.",
        "Its subsets are counted once for each θ, though we evaluate a repeated one only once.",
    ]
    if not always_proven(runs, BACKTRACKING):
        notes.append("The time limit cut Algorithm 2's counts short.")
    notes.append(note_on_tables(runs))
    return Finding(
        f"It tries fewer subsets {tally(fewer)}. {clock_sentence(judged(times))}",
        holds=fewer.all(),
        weaker_holds=fewer.xs(widest, level="dataset").all(),
        note=" ".join(notes),
    )


@claim("C5", "Cost matters less as θ falls", basis="reading", published="It says so in words.")
def cost_weighs_less(by_theta: pd.DataFrame) -> Finding:
    need([-0.5, -5], by_theta["theta"], "thetas")
    sums = judged(by_theta).groupby(["binning", "dataset", "theta"])[["highest", "choices"]].sum()
    share = 100 * sums["highest"] / sums["choices"]
    share = share.fillna(0)  # where no choice was needed
    near_zero = share.xs(-0.5, level="theta")
    far_below = share.xs(-5, level="theta")
    rises = far_below > near_zero
    return Finding(
        f"It chooses the most significant attribute {near_zero.mean():.0f}% of the time at "
        f"θ = −0.5, and {far_below.mean():.0f}% at θ = −5. The share rises {tally(rises)}.",
        holds=rises.all(),
        weaker_holds=on_most(rises),
        note="This holds almost by arithmetic: for a cost above 1, cost^θ goes to 0 as θ falls. "
        + note_on_tables(by_theta),
    )


def size_of(table: rk.DecisionTable) -> Size:
    return Size(len(table), len(table.attributes), len(table.classes))


def differences(ours: Size, published: Size) -> str:
    """In words, such as "106 rows (not 108) and 11 attributes (not 12)"."""
    phrases = []
    for what, found, stated in zip(Size._fields, ours, published, strict=True):
        if found != stated:
            phrases.append(f"{found} {what} (not {stated})")
    return " and ".join(phrases)


def judged(runs: pd.DataFrame) -> pd.DataFrame:
    """The rows on the paper's four tables, or all rows if one of those tables is absent."""
    names, _ = judged_on(PUBLISHED, runs["dataset"])
    return runs[runs["dataset"].isin(names)]


def note_on_tables(runs: pd.DataFrame) -> str:
    """A sentence to say so if the `judged` tables are not the paper's, and else nothing."""
    _, note = judged_on(PUBLISHED, runs["dataset"])
    return note


def means(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """The column's means, with a row for each `judged` setting and a column for each algorithm."""
    return judged(runs).pivot_table(column, ["binning", "dataset"], "algorithm")


def always_proven(runs: pd.DataFrame, algorithm: str) -> bool:
    """Whether this exact search finished in time on all the `judged` tables."""
    runs = judged(runs)
    return bool(runs.loc[runs["algorithm"] == algorithm, "proven"].all())


def on_most(holds: pd.Series) -> bool:
    """Whether a rule, with a truth value for each setting, holds on MOST tables of each binning."""
    share_of_tables = holds.groupby("binning").mean()
    return bool((share_of_tables >= MOST).all())
