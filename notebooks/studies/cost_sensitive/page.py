"""The figures, tables and sentences of cost_sensitive.ipynb, in the page's order.

Each `show_` function puts its part on the page. Those that take the `run` also save it there. They
read the frames of experiment.py, and follow the algorithms that those hold. A *setting* is a table
(`dataset`) under one `binning`.

- `runs` has a row for each `setting`, `draw` of costs, `alpha` and `algorithm`: the reduct's
  `cost`, its `excess` in per cent over the cheapest, and the number of subsets `evaluated`.
- `by_theta` has the `cost` when Algorithm 3 (WEIGHTED) tries one exponent `theta` alone.
- `times` has the `seconds` of each algorithm in each setting and round.
- `tries` has the answers of a reader's variants, from variants.py. It may be empty.

GREEDY is the paper's Algorithm 1, and OPTIMAL is the kit's exact search.
"""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import Run, bars, counted, curves, interval, say, show

from studies.cost_sensitive.experiment import BACKTRACKING, EXACT, GREEDY, OPTIMAL, WEIGHTED
from studies.cost_sensitive.summaries import (
    above_zero,
    clock_ratios,
    clock_sentence,
    labelled,
    movement,
    score_heuristics,
    tally,
)
from studies.cost_sensitive.variants import how_variants_fared, show_failed, valid
from studies.cost_sensitive.verdicts import PUBLISHED, Size, judged, size_of
from studies.variants import ON_TIME, beside

BARELY = 5  # per cent; a cost that moves by less barely moves
LEAST_PANEL_SPAN = 0.2  # of the mean cost in the panel


def figure_groups(run: Run, runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each figure of cost against α: one for each binning of the tables with numbers,
    and one for the other tables. A figure without rows is left out."""
    with_numbers = [name for name, table in run.tables.items() if table.numeric]
    has_numbers = runs["dataset"].isin(with_numbers)
    groups = {}
    for binning in run.parameters.binning:
        groups[binning] = runs[has_numbers & (runs["binning"] == binning)]
    groups["categorical"] = runs[~has_numbers]
    return {name: rows for name, rows in groups.items() if len(rows)}


def show_main_figure(run: Run, runs: pd.DataFrame, tries: pd.DataFrame) -> None:
    """The first figure of cost against α."""
    name, rows = next(iter(figure_groups(run, beside(runs, valid(tries))).items()))
    run.figure(f"cost_against_alpha_{name}", draw_costs(rows), alpha_caption(rows), main=True)
    for sentence in how_variants_fared(runs, tries):
        say(sentence)
    show_failed(run, "variant_failures", tries)


def show_other_figures(run: Run, runs: pd.DataFrame, tries: pd.DataFrame) -> None:
    """The figures of cost against α after the first."""
    for name, rows in list(figure_groups(run, beside(runs, valid(tries))).items())[1:]:
        run.figure(f"cost_against_alpha_{name}", draw_costs(rows), alpha_caption(rows))


def draw_costs(runs: pd.DataFrame) -> Figure:
    """The paper's Figure 1. The kit's exact search is left out, as Algorithm 2 has its curve."""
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
    mean_costs = shown.groupby("setting", sort=False)["cost"].mean()
    give_equal_spans(figure, mean_costs.tolist())
    return figure


def paired(runs: pd.DataFrame) -> pd.DataFrame:
    """Take out of each cost the luck of its draw, which all algorithms share.

    The luck is how far the draw's optimum lies from the mean optimum. The mean costs stay as they
    are, and their standard error becomes that of the distance to the optimum.
    """
    rows = runs.assign(optimum=runs["cost"].where(runs["algorithm"] == OPTIMAL))
    optimum_of_draw = rows.groupby(["setting", "alpha", "draw"])["optimum"].transform("mean")
    mean_optimum = rows.groupby(["setting", "alpha"])["optimum"].transform("mean")
    return runs.assign(cost=runs["cost"] - optimum_of_draw + mean_optimum)


def give_equal_spans(figure: Figure, mean_costs: Sequence[float]) -> None:
    """Let each panel span the same share of its own mean cost, so that a small change looks small.

    The share is the greatest that any panel needs. A panel whose cost is 0 stays as it is.
    """
    panels = {ax: cost for ax, cost in zip(figure.axes, mean_costs, strict=True) if cost}
    share = LEAST_PANEL_SPAN
    for ax, cost in panels.items():
        low, high = ax.get_ylim()
        share = max(share, (high - low) / cost)
    for ax, cost in panels.items():
        middle = sum(ax.get_ylim()) / 2
        half_span = share * cost / 2
        ax.set_ylim(middle - half_span, middle + half_span)


def alpha_caption(runs: pd.DataFrame) -> str:
    moved = movement(runs, "dataset")["cost"]  # in per cent, for each table
    moving = moved.index[moved >= BARELY]
    if runs["alpha"].nunique() == 1:
        effect = "This run has one value of α"
    elif moving.empty:
        effect = "α barely moves the least cost"
    elif moved.min() < BARELY:
        effect = (
            f"α barely moves the least cost, except on {', '.join(moving)} "
            f"(by up to {moved.max():.0f}%)"
        )
    else:
        effect = f"α moves the least cost by up to {moved.max():.0f}%"
    caption = f"The reduct's mean cost; lower is better. {effect}."
    if has_error_bars(runs):
        caption += (
            " Each vertical bar shows the standard error "
            "of the extra cost over the cheapest reduct."
        )
    return caption


def has_error_bars(runs: pd.DataFrame) -> bool:
    """A standard error needs two draws of costs or more."""
    return runs["draw"].nunique() > 1


def show_neighbours(table: rk.DecisionTable, alphas: Sequence[float]) -> None:
    """At each α, the neighbours of the table's first row, and the dependency."""
    rows = []
    for alpha in alphas:
        relation = rk.VariablePrecisionTolerance(alpha)
        neighbours = table.index[relation.related(table, table.attributes, 0)]
        rows.append(
            {
                "α": relation.alpha,
                f"neighbours of {table.index[0]}": ", ".join(neighbours),
                "dependency": rk.dependency(table, relation=relation),
            }
        )
    show(pd.DataFrame(rows))


def show_datasets(run: Run) -> None:
    """Each table as we load it, beside the paper's figures if it has any; and its costs' source."""
    tables = run.tables
    ours = pd.DataFrame([size_of(table) for table in tables.values()], index=list(tables))
    ours["missing cells"] = [(table.codes < 0).sum() for table in tables.values()]
    # "Int64" keeps the numbers whole beside the gaps of a table that is not the paper's.
    theirs = pd.DataFrame(
        PUBLISHED.values(), index=list(PUBLISHED), columns=Size._fields, dtype="Int64"
    )
    both = ours.join(theirs.add_suffix(" in the paper")).dropna(axis=1, how="all")
    run.table("table_1", both.rename_axis("table"))

    if run.priced:
        say(f"The costs of {', '.join(sorted(run.priced))} are those given, with no random draws.")
    if len(run.priced) < len(tables):
        low, high = run.parameters.cost_range
        say(f"Random costs run from {low} to {high}, in {counted(run.parameters.repeats, 'draw')}.")


def show_heuristics(run: Run, runs: pd.DataFrame, tries: pd.DataFrame) -> None:
    scores = score_heuristics(above_zero(beside(runs, valid(tries))))
    run.table("heuristics", scores.loc[runs["setting"].unique()])  # each setting's rows together
    proven = runs.loc[runs["algorithm"].isin(EXACT), "proven"]
    say(
        "The kit's own exact search checks Algorithm 2.",
        f"The two proved their answer in {proven.sum():,} of {len(proven):,} runs.",
    )


def show_cost_against_theta(run: Run, by_theta: pd.DataFrame, of_variants: pd.DataFrame) -> None:
    by_theta = labelled(by_theta)
    shown = by_theta
    if len(of_variants):
        shown = labelled(beside(by_theta.assign(algorithm=WEIGHTED), of_variants))
        shown["numbers"] = shown["algorithm"] + ", " + shown["numbers"]
    figure = curves(
        shown,
        x="theta",
        y="cost",
        hue="numbers",
        panel="dataset",
        xlabel="exponent θ",
        ylabel="cost",
    )
    cost = by_theta.groupby("theta")["cost"].mean()
    if len(cost) == 1:
        finding = f"θ = {cost.index[0]:g} costs {cost.iloc[0]:.1f}"
    elif cost.max() > cost.min():
        finding = f"θ = {cost.idxmin():g} is cheapest and θ = {cost.idxmax():g} is most expensive"
    else:
        finding = "every θ gives the same cost"
    caption = "The reduct's mean cost when Algorithm 3 tries only one θ"
    if has_error_bars(by_theta):
        caption += ", with the standard error over the draws"
    caption += f". On average, {finding}."
    if len(of_variants):
        caption += " A variant that takes no thetas has a level line."
    run.figure("cost_against_theta", figure, caption)


def show_runtime_bars(run: Run, times: pd.DataFrame, of_variants: pd.DataFrame) -> None:
    shown = labelled(beside(times, of_variants))
    in_milliseconds = shown.assign(ms=1000 * shown["seconds"])
    figure = bars(in_milliseconds, x="ms", y="setting", hue="algorithm", xlabel="time (ms)")
    rounds = times["repeat"].nunique()
    caption = f"Median time and range over {rounds} rounds. {clock_sentence(times)}"
    if len(of_variants):
        caption += f" {ON_TIME}"
    run.figure("runtime_bars", figure, caption)


def show_subsets_tried(
    run: Run, runs: pd.DataFrame, times: pd.DataFrame, of_variants: pd.DataFrame
) -> None:
    """The kit cannot count the subsets that a variant tries, so that has only its time."""
    subsets = above_zero(runs).pivot_table("evaluated", "setting", "algorithm", sort=False)
    table = subsets.round().rename(columns={OPTIMAL: "our exact search"})
    table = table.add_suffix(" (mean subsets)")
    clock = "time of Algorithm 3 ÷ time of Algorithm 2"
    table[clock] = clock_ratios(times).apply(interval, form="{:.2f}×")
    timings = [clock]
    shown = labelled(beside(times, of_variants))
    seconds = shown.pivot_table("seconds", "setting", "algorithm", aggfunc="median")
    for name in seconds.columns.difference(times["algorithm"]):
        timings.append(f"time of {name} ÷ time of Algorithm 2")
        ratios = seconds[name] / seconds[BACKTRACKING]
        table[timings[-1]] = ratios.dropna().map("{:.2f}×".format)
    title = "Subsets tried, and time, in each setting"
    run.table("subsets_evaluated", table, timings=timings, folded=title)


def summary(runs: pd.DataFrame, times: pd.DataFrame, tries: pd.DataFrame) -> str:
    """Three opening sentences, on the tables that the claims judge, and one for each variant."""
    excess = judged(above_zero(runs)).groupby("algorithm")["excess"].mean()
    findings = (
        f"On average, the paper's Algorithm 3 pays {excess[WEIGHTED]:.1f}% more than the cheapest "
        f"reduct. A search that ignores costs pays {excess[GREEDY]:.1f}% more. "
        + clock_sentence(judged(times))
    )
    return " ".join([findings, *how_variants_fared(runs, tries)])


def show_conclusion(runs: pd.DataFrame, times: pd.DataFrame) -> None:
    runs = above_zero(runs)
    is_cheapest = runs.loc[runs["algorithm"] == WEIGHTED, "excess"] == 0
    seconds = labelled(times).pivot_table("seconds", "setting", "algorithm", aggfunc="median")
    exact_is_faster = seconds[OPTIMAL] < seconds[WEIGHTED]
    say(
        f"Algorithm 3 finds a cheapest reduct in {is_cheapest.mean():.0%} of its runs.",
        "The kit's exact search also proves its answer,",
        f"and its median time is below Algorithm 3's {tally(exact_is_faster)}.",
    )
