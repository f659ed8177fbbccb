"""Units of work and claims C1 to C5, for Ju et al.'s test-cost-sensitive variable precision reducts.

A setting is a table under one binning, and a case is a setting with one draw of costs. A unit of work gets a case's
table, ready to search. Its `labels` (the table's name, the binning and the draw) only lead its rows in runs.csv.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import (
    Claim,
    Finding,
    Rows,
    claim,
    counted,
    curves,
    draw_costs,
    excess,
    judged_on,
    need,
    resample,
    timed,
)

Tables = Mapping[str, rk.DecisionTable]

PUBLISHED = {
    "bridges": (108, 12, 7),
    "credit-approval": (263, 15, 3),
    "heart-disease": (303, 14, 5),
    "hepatitis": (155, 19, 2),
}
GREEDY, BACKTRACKING, WEIGHTED, OPTIMAL = "Algorithm 1", "Algorithm 2", "Algorithm 3", "optimal"
ALGORITHMS = (GREEDY, BACKTRACKING, WEIGHTED, OPTIMAL)
LABELS = {
    WEIGHTED: "Algorithm 3: greedy, uses costs",
    GREEDY: "Algorithm 1: greedy, ignores costs",
    BACKTRACKING: "Algorithm 2: exact, by backtracking",
    OPTIMAL: "Our exact search",
}
BINS = {"none": "unbinned", "mdl": "MDL bins", "uniform": "equal-width bins"}
BARELY = 5  # per cent; a cost that moves by less barely moves


# Tables and their costs


def settings(tables: Tables, binnings: Sequence[str]) -> Rows:
    """Each table under each binning, after which every value is a category. A table without numbers needs only one."""
    return [
        {
            "dataset": name,
            "binning": binning,
            "table": replace(rk.prepare(table, binning), numeric=()),
        }
        for name, table in tables.items()
        for binning in (binnings if table.numeric else ["none"])
    ]


def cases(
    settings: Rows, draws: int, *, own: Collection[str], seed: int, cost_range: Sequence[int]
) -> Rows:
    """Each setting with each draw of random costs. A table that has its `own` costs keeps them, and is one case."""
    found = []
    for setting in settings:
        name, table = setting["dataset"], setting["table"]
        tables = (
            [table]
            if name in own
            else [draw_costs(table, name, draw, seed, cost_range) for draw in range(draws)]
        )
        found += [setting | {"draw": draw, "table": priced} for draw, priced in enumerate(tables)]
    return found


def rounds(settings: Rows, count: int, alphas: Sequence[float], **pricing: Any) -> Rows:
    """Units for timing. Every round has each setting once, with the next draw of costs and the next α."""
    drawn = [cases([setting], count, **pricing) for setting in settings]
    return [
        draws[repeat % len(draws)] | {"repeat": repeat, "alpha": alphas[repeat % len(alphas)]}
        for repeat in range(count)
        for draws in drawn
    ]


def shape(table: rk.DecisionTable) -> tuple[int, int, int]:
    return len(table), len(table.attributes), len(table.classes)


def table_1(tables: Tables) -> pd.DataFrame:
    """Each table as we load it, beside the paper's figures if it has any."""
    sizes = ["rows", "attributes", "classes"]
    ours = pd.DataFrame(
        [(*shape(t), (t.codes < 0).sum()) for t in tables.values()],
        tables,
        [*sizes, "missing cells"],
    )
    theirs = pd.DataFrame(
        PUBLISHED.values(), PUBLISHED, [f"{size} in the paper" for size in sizes], "Int64"
    )
    return ours.join(theirs).dropna(axis=1, how="all").rename_axis("table")


# Units of work


def solve(
    table: rk.DecisionTable,
    algorithm: str,
    alpha: float,
    thetas: Sequence[float],
    time_limit: float | None = None,
) -> rk.Reduct:
    relation = rk.VariablePrecisionTolerance(alpha)
    if algorithm == GREEDY:
        return rk.greedy_reduct(table, relation=relation)
    if algorithm == WEIGHTED:
        return rk.cost_sensitive_reduct(table, relation=relation, thetas=thetas)
    search = rk.backtracking_reduct if algorithm == BACKTRACKING else rk.optimal_reduct
    return search(table, relation=relation, time_limit=time_limit)


def described(found: Mapping[str, rk.Reduct], alpha: float) -> Rows:
    """A row for each algorithm's reduct, with its excess over the best lower bound."""
    least = max(reduct.lower_bound for reduct in found.values())
    return [
        {
            "alpha": alpha,
            "algorithm": algorithm,
            "cost": reduct.cost,
            "size": len(reduct),
            "excess": excess(reduct.cost, least),
            "proven": reduct.optimal,
            "cacheable": reduct.optimal or algorithm in (GREEDY, WEIGHTED),
            "evaluated": reduct.evaluated,
            "dependency": reduct.dependency,
        }
        for algorithm, reduct in found.items()
    ]


def cost_grid(
    table: rk.DecisionTable, alphas: Sequence[float], search: Mapping[str, Any], **labels: Any
) -> Rows:
    """Every algorithm at every α. `search` holds the `thetas` and `time_limit` of `solve`."""
    rows = []
    for alpha in alphas:
        rows += described({name: solve(table, name, alpha, **search) for name in ALGORITHMS}, alpha)
    return rows


def theta_grid(
    table: rk.DecisionTable, alphas: Sequence[float], thetas: Sequence[float], **labels: Any
) -> Rows:
    """Each single θ of Algorithm 3: its mean cost over the alphas, its choices, and those of highest significance."""
    rows = []
    for theta in thetas:
        found = [solve(table, WEIGHTED, alpha, [theta]) for alpha in alphas]
        steps = pd.concat(reduct.steps for reduct in found)
        highest = (
            (steps["significance"] == steps["highest_significance"]).sum() if len(steps) else 0
        )
        cost = sum(reduct.cost for reduct in found) / len(found)
        rows.append({"theta": theta, "cost": cost, "choices": len(steps), "highest": highest})
    return rows


def timing_round(
    table: rk.DecisionTable, repeat: int, alpha: float, search: Mapping[str, Any], **labels: Any
) -> Rows:
    """One timing of each algorithm. The first round begins with untimed calls."""
    rows = []
    for algorithm in ALGORITHMS:
        call = partial(solve, table, algorithm, alpha, **search)
        if repeat == 0:
            call()
        with rk.one_thread():
            rows.append({"algorithm": algorithm, "seconds": timed(call, 0.01)[0]})
    return rows


# Summaries of their rows


def binning_name(binning: str) -> str:
    return BINS.get(binning, f"{binning} bins")


def labelled(runs: pd.DataFrame) -> pd.DataFrame:
    """With a reader's names: `numbers` for the binning, and `setting` for a table under it."""
    names, numbers = runs["dataset"], runs["binning"].map(binning_name)
    ever_binned = names.isin(names[runs["binning"] != "none"])
    return runs.assign(numbers=numbers, setting=(names + ", " + numbers).where(ever_binned, names))


def above_zero(runs: pd.DataFrame) -> pd.DataFrame:
    """The paper's values of α begin at 0.1, so its means leave out 0, unless there is no other."""
    return runs[runs["alpha"] > 0] if runs["alpha"].max() > 0 else runs


def factors(excesses: Any) -> pd.DataFrame:
    """The three scores of Fan Min's group, for each group of a grouped column of excesses."""
    columns = {
        "optimal (% of runs)": excesses.agg(lambda values: 100 * (values == 0).mean()),
        "mean excess (%)": excesses.mean(),
        "worst excess (%)": excesses.max(),
    }
    return pd.DataFrame(columns)


def score_heuristics(runs: pd.DataFrame) -> pd.DataFrame:
    """Each heuristic's mean cost and `factors` in each setting, beside the mean cost of the optimum."""
    exact = runs[runs["algorithm"] == OPTIMAL].groupby("setting")
    own = runs[runs["algorithm"].isin([GREEDY, WEIGHTED])].groupby(
        ["setting", "algorithm"], sort=False
    )
    least = pd.DataFrame(
        {"mean cost of optimum": exact["cost"].mean(), "optima proven": exact["proven"].all()}
    )
    return own["cost"].mean().to_frame("mean cost").join(factors(own["excess"])).join(least)


def movement(runs: pd.DataFrame, by: str = "setting") -> pd.DataFrame:
    """How far α moves the mean dependency, and the cheapest reduct's mean cost in per cent of its least."""
    means = (
        runs[runs["algorithm"] == OPTIMAL]
        .groupby([by, "alpha"], sort=False)[["dependency", "cost"]]
        .mean()
    )
    low, high = means.groupby(by, sort=False).min(), means.groupby(by, sort=False).max()
    return pd.DataFrame(
        {
            "dependency": high["dependency"] - low["dependency"],
            "cost": high["cost"].combine(low["cost"], excess),
        }
    )


def clock_ratios(times: pd.DataFrame) -> pd.DataFrame:
    """Algorithm 3's time over Algorithm 2's in each resample of the rounds, with a column for each setting."""
    medians = resample(labelled(times), ["algorithm", "setting"])
    return medians[WEIGHTED] / medians[BACKTRACKING]


# Figures and sentences


def paired(runs: pd.DataFrame) -> pd.DataFrame:
    """Take out of each cost the luck of its draw, which all algorithms share. The means stay as they are.

    The standard error of what is left is that of the distance to the optimum.
    """
    optimum = runs["cost"].where(runs["algorithm"] == OPTIMAL)
    of_draw = optimum.groupby([runs["setting"], runs["alpha"], runs["draw"]]).transform("mean")
    of_all = optimum.groupby([runs["setting"], runs["alpha"]]).transform("mean")
    return runs.assign(cost=runs["cost"] - of_draw + of_all)


def draw_costs_against_alpha(runs: pd.DataFrame) -> Figure:
    """The paper's Figure 1. Each panel spans the same share of its own cost, so that a small change looks small."""
    shown = paired(runs)[runs["algorithm"] != OPTIMAL]
    figure = curves(
        shown,
        x="alpha",
        y="cost",
        hue="algorithm",
        panel="setting",
        xlabel="precision α",
        ylabel="cost",
    )
    levels = shown.groupby("setting", sort=False)["cost"].mean()
    spans = [(ax.get_ylim(), level) for ax, level in zip(figure.axes, levels, strict=True)]
    half = max([0.1, *((high - low) / 2 / level for (low, high), level in spans if level)])
    for ax, ((low, high), level) in zip(figure.axes, spans, strict=True):
        if level:
            ax.set_ylim((low + high) / 2 - half * level, (low + high) / 2 + half * level)
    return figure


def alpha_caption(runs: pd.DataFrame) -> str:
    moved = movement(runs, "dataset")["cost"]
    much = ", ".join(moved.index[moved >= BARELY])
    if runs["alpha"].nunique() == 1:
        effect = "This run has one value of α"
    elif not much:
        effect = "α barely moves the least cost"
    elif moved.min() < BARELY:
        effect = f"α barely moves the least cost, except on {much} (by up to {moved.max():.0f}%)"
    else:
        effect = f"α moves the least cost by up to {moved.max():.0f}%"
    return (
        f"The reduct's mean cost; lower is better. {effect}. "
        "Each vertical bar shows the standard error of the extra cost over the cheapest reduct."
    )


def clock_verdicts(ratios: pd.DataFrame) -> pd.Series:
    """In each setting Algorithm 3 is faster or slower by the rule of every timed claim, or it is unclear."""
    words = {"reproduced": "faster", "not reproduced": "slower", "inconclusive": "unclear"}
    return pd.Series(
        {setting: words[Finding("", ratios[setting] < 1).verdict] for setting in ratios}
    )


def clock_sentence(ratios: pd.DataFrame) -> str:
    found = clock_verdicts(ratios)
    slower, faster = found == "slower", found == "faster"
    if slower.mean() > 0.5:
        return f"By the clock, Algorithm 3 is mostly slower than Algorithm 2: {tally(slower)}."
    return f"By the clock, Algorithm 3 is clearly faster than Algorithm 2 {tally(faster)}, and slower in {slower.sum()}."


def answer(runs: pd.DataFrame, times: pd.DataFrame) -> str:
    """The page's three opening sentences."""
    excesses = judged(above_zero(runs)).groupby("algorithm")["excess"]
    return (
        f"On average, the paper's Algorithm 3 pays {excesses.mean()[WEIGHTED]:.1f}% more than the cheapest reduct. "
        f"A search that ignores costs pays {excesses.mean()[GREEDY]:.1f}% more. "
        f"{clock_sentence(clock_ratios(judged(times)))}"
    )


# Claims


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


def judged(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs on the paper's four tables, or all if one of those is absent."""
    return runs[runs["dataset"].isin(judged_on(PUBLISHED, runs["dataset"])[0])]


def means(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row for each setting, and a column for each algorithm."""
    return judged(runs).pivot_table(column, ["binning", "dataset"], "algorithm")


def on_most(holds: pd.Series) -> bool:
    """On three quarters of the tables, under each binning."""
    return bool((holds.groupby("binning").mean() >= 0.75).all())


def tally(holds: pd.Series) -> str:
    return f"in {holds.sum()} of {counted(len(holds), 'setting')}"


def scope(runs: pd.DataFrame) -> str:
    return judged_on(PUBLISHED, runs["dataset"])[1]


def differences(ours: Sequence[int], theirs: Sequence[int]) -> str:
    sizes = zip(ours, theirs, ["rows", "attributes", "classes"], strict=True)
    return " and ".join(
        f"{found} {what} (not {stated})" for found, stated, what in sizes if found != stated
    )


@claim(
    "C1", "The four tables have the sizes that the paper gives", published="Its Table 1 lists them."
)
def same_tables(tables: Tables) -> Finding:
    need(PUBLISHED, tables)
    unlike = {
        name: text
        for name, sizes in PUBLISHED.items()
        if (text := differences(shape(tables[name]), sizes))
    }
    details = [f"In {name} we count {text}." for name, text in unlike.items()]
    return Finding(
        " ".join(
            [
                f"The sizes agree for {len(PUBLISHED) - len(unlike)} of {len(PUBLISHED)} tables.",
                *details,
            ]
        ),
        holds=not unlike,
        note="Two rows of Bridges have no decision. The paper seems to count the decision as an attribute of "
        "Bridges and Heart Disease, but not of Hepatitis. We cannot explain its figures for Credit Approval.",
    )


@claim(
    "C2",
    "Algorithm 3 costs less than Algorithm 1",
    basis="reading",
    published="This is its aim. Its figures are lost.",
)
def cheaper_than_greedy(runs: pd.DataFrame) -> Finding:
    mean = means(runs, "cost")
    saving = (100 * (1 - mean[WEIGHTED] / mean[GREEDY])).fillna(0)
    lower = saving > 1e-9
    return Finding(
        f"It is cheaper {tally(lower)}. It saves from {saving.min():.1f}% to {saving.max():.1f}%.",
        holds=lower.all(),
        weaker_holds=on_most(lower),
        note=f"It cannot be more expensive while it tries θ = 0, which is Algorithm 1. {scope(runs)}",
    )


@claim(
    "C3",
    "Algorithm 3 comes close to the least cost",
    basis="reading",
    published="This is its aim. Its figures are lost.",
)
def close_to_minimum(runs: pd.DataFrame) -> Finding:
    above = means(runs, "excess")[WEIGHTED]
    proven = (means(runs, "proven")[OPTIMAL] == 1).all()
    return Finding(
        f"It is within 5% of the least cost {tally(above <= 5)}. It pays from {above.min():.1f}% to "
        f"{above.max():.1f}% more.",
        holds=(above <= 5).all(),
        weaker_holds=on_most(above <= 5),
        note=f"{scope(runs)} {'' if proven else 'Some optima are unproven, so these are upper bounds.'}",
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
    mean = means(runs, "evaluated")
    fewer = mean[WEIGHTED] < mean[BACKTRACKING]
    widest = max(mean.index.unique("dataset"), key=lambda name: len(tables[name].attributes))
    on_widest = mean.xs(widest, level="dataset")
    counts = [
        f"{n[WEIGHTED]:,.0f} against {n[BACKTRACKING]:,.0f} ({binning_name(b)})"
        for b, n in on_widest.iterrows()
    ]
    notes = [
        f"On the widest table, {widest}, it tries {' and '.join(counts)}.",
        "Its subsets are counted once for each θ, though we evaluate a repeated one only once.",
        ""
        if (means(runs, "proven")[BACKTRACKING] == 1).all()
        else "The time limit cut Algorithm 2's counts short.",
        scope(runs),
    ]
    return Finding(
        f"It tries fewer subsets {tally(fewer)}. {clock_sentence(clock_ratios(judged(times)))}",
        holds=fewer.all(),
        weaker_holds=fewer.xs(widest, level="dataset").all(),
        note=" ".join(filter(None, notes)),
    )


@claim("C5", "Cost matters less as θ falls", basis="reading", published="It says so in words.")
def cost_weighs_less(by_theta: pd.DataFrame) -> Finding:
    need([-0.5, -5], by_theta["theta"], "thetas")
    sums = judged(by_theta).groupby(["binning", "dataset", "theta"])[["highest", "choices"]].sum()
    share = (100 * sums["highest"] / sums["choices"]).fillna(0).unstack()
    greater = share[-5] > share[-0.5]
    return Finding(
        f"It chooses the most significant attribute {share[-0.5].mean():.0f}% of the time at θ = −0.5, and "
        f"{share[-5].mean():.0f}% at θ = −5. The share rises {tally(greater)}.",
        holds=greater.all(),
        weaker_holds=on_most(greater),
        note=f"This holds almost by arithmetic: for a cost above 1, cost^θ goes to 0 as θ falls. {scope(by_theta)}",
    )
