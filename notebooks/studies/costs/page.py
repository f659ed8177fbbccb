"""The figures, tables and sentences of costs.ipynb, in the page's order.

Each `show_` function puts its part on the page. Those that take the `run` also save it there. They
read these frames:

- `frontier` has the sets of tests (`attributes`) that no other set beats on both `cost` and `loss`,
  the share of wrong diagnoses. It starts with the cheapest. `answers` has each heuristic's sets.
- `totals` has the best tests for each price of an error, and their errors on new patients.
- `gains` has the `excess`, in per cent over the least cost, of the search by gain × cost^λ. A row
  whose `lambda` is NaN has the cheapest reduct over all λ.
- `runs` has the `cost` for each `setting` (a table under one binning), `draw` of costs, `alpha` and
  `algorithm`. `swapped` counts the rows that all attributes decide and the reduct does not.
"""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import Run, counted, curves, figure_style, say

from studies.cost_sensitive.experiment import BACKTRACKING
from studies.cost_sensitive.summaries import binning_name, movement, optima
from studies.costs.alpha import blanking_table, cause_table, swaps
from studies.costs.budgets import EPSILONS, HEURISTICS, listed, on_frontier
from studies.costs.gain import EVERY_LAMBDA, gain_scores

# The markers are open and each is smaller than the one before, so that equal answers all show.
MARKERS = {
    "forward": {"marker": "^", "color": "C2", "markersize": 12},
    "greedy": {"marker": "s", "color": "C1", "markersize": 10},
    "cost_sensitive": {"marker": "o", "color": "C0", "markersize": 8},
}
DOLLAR_TICKS = [0, 1, 3, 10, 30, 100, 300]


# What a budget buys


def show_frontier(run: Run, frontier: pd.DataFrame, answers: pd.DataFrame) -> None:
    hits = on_frontier(answers, frontier).groupby(answers["method"]).sum()
    caption = (
        "Lower and further left is better. Each open marker is an answer of a quick search. "
        f"Of its {len(EPSILONS)} answers, Algorithm 3 has {hits['cost_sensitive']} on the "
        f"frontier, and forward selection has {hits['forward']}."
    )
    run.figure("frontier", draw_frontier(frontier, answers), caption, main=True)


@figure_style()
def draw_frontier(frontier: pd.DataFrame, answers: pd.DataFrame) -> Figure:
    """The frontier as a staircase, with a marker for each answer of a heuristic."""
    figure, ax = plt.subplots(figsize=(8.5, 4.4))
    label = "Frontier, proven" if frontier["optimal"].all() else "Frontier, as far as time allowed"
    errors = 100 * frontier["loss"]
    ax.step(frontier["cost"], errors, "k.-", where="post", linewidth=1.2, label=label)
    for method, name in HEURISTICS.items():
        own = answers[answers["method"] == method]
        [points] = ax.plot(own["cost"], 100 * own["loss"], linestyle="", label=name)
        points.set(markerfacecolor="none", markeredgewidth=1.5, **MARKERS[method])
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)  # linear below one dollar, to show 0
    ax.set_xticks(DOLLAR_TICKS, [str(dollars) for dollars in DOLLAR_TICKS])
    ax.set_xlabel("cost of the tests for one patient (dollars, log scale)")
    ax.set_ylabel("patients judged wrongly (%)")
    ax.set_xlim(left=-0.2)
    ax.legend(loc="upper right")
    return figure


def show_prices(patients: rk.DecisionTable, binning: str) -> None:
    prices = [
        f"{test} ${price:.2f}"
        for test, price in zip(patients.attributes, patients.costs, strict=True)
    ]
    say(
        f"Prices: {', '.join(prices)}.",
        f"Numbers: {binning_name(binning)}. A missing cell counts as a value.",
    )


def show_frontier_table(run: Run, frontier: pd.DataFrame) -> None:
    table = frontier.assign(
        attributes=frontier["attributes"].map(listed), loss=100 * frontier["loss"]
    )
    headings = {
        "cost": "cost (dollars)",
        "loss": "errors (%)",
        "attributes": "tests",
        "optimal": "proven",
    }
    table = table.rename(columns=headings)
    run.table("frontier", table, rows=200, folded="Every set on the frontier")


def show_totals(run: Run, totals: pd.DataFrame) -> None:
    run.table("least_total", totals)
    highest_price = totals.index[-1]
    promised = totals["errors (%)"].iloc[-1]
    made = totals["errors on new patients (%)"].iloc[-1]
    say(
        f"Costs are dollars for one patient. When an error costs ${highest_price:,g},",
        f"the frontier promises {promised:.1f}% errors,",
        f"and the tree makes {made:.1f}% on new patients.",
        "Another classifier may use the same tests better.",
    )


def show_real_costs(run: Run, reducts: pd.DataFrame) -> None:
    """The reduct of each of Ju et al.'s algorithms, for each treatment of `numbers`."""
    headings = {"cost": "cost (dollars)", "excess": "excess (%)", "tests": "tests chosen"}
    table = reducts.set_index(["numbers", "algorithm"])[list(headings)]
    run.table("real_costs", table.rename(columns=headings))
    if not reducts.loc[reducts["algorithm"] == BACKTRACKING, "proven"].all():
        say("Time ran out before the least cost was proven, so the true excess may be lower.")


# λ-weighted gain


def with_optimal(gains: pd.DataFrame) -> pd.DataFrame:
    """`optimal` is 100 for a cheapest reduct and else 0, so that its mean is in per cent."""
    return gains.assign(optimal=100.0 * (gains["excess"] == 0))


def show_optimal_against_lambda(run: Run, gains: pd.DataFrame) -> None:
    single = with_optimal(gains).dropna(subset="lambda")
    figure = curves(
        single,
        x="lambda",
        y="optimal",
        hue="costs",
        panel="dataset",
        xlabel="λ",
        ylabel="optimal (% of draws)",
    )
    for ax in figure.axes:
        ax.set_ylim(-5, 105)
    optimal = single.groupby("lambda")["optimal"].mean()
    caption = (
        "How often one λ finds a cheapest reduct, with its standard error; higher is better. "
        f"On average λ = {optimal.idxmax():g} does best, with {optimal.max():.0f}%."
    )
    run.figure("optimal_against_lambda", figure, caption)


def show_gain_scores(run: Run, gains: pd.DataFrame) -> None:
    """The scores of the cheapest reduct over all λ; then, folded, a column for each single λ."""
    scores = gain_scores(gains, ["dataset", "costs"]).rename_axis(["table", "costs", "λ"])
    run.table("every_lambda", scores.xs(EVERY_LAMBDA, level="λ"))
    by_lambda = scores.rename_axis(columns="score").stack().unstack("λ", sort=False)
    run.table("lambda_factors", by_lambda, rows=200, folded="The scores of each single λ")
    if not gains["proven"].all():
        say("Time ran out before some optima were proven. There, the true excess may be lower.")


# What α does


def show_movement(run: Run, runs: pd.DataFrame) -> None:
    headings = {"dependency": "α moves dependency by", "cost": "α moves the least cost by (%)"}
    run.table("movement", movement(runs).rename(columns=headings))


def draw_least_cost(cheapest: pd.DataFrame, hue: str, panel: str | None = None) -> Figure:
    """The `cost` of the cheapest reducts against α, with a curve for each value of `hue`."""
    return curves(
        cheapest,
        x="alpha",
        y="cost",
        hue=hue,
        panel=panel,
        xlabel="precision α",
        ylabel="cost of the cheapest reduct",
    )


def show_cause(run: Run, on_all_rows: pd.DataFrame, on_decided: pd.DataFrame) -> None:
    """One setting's runs on all its rows, beside those on its decided rows, where none can swap."""
    both = pd.concat(
        [on_all_rows.assign(rows="all rows"), on_decided.assign(rows="decided rows alone")]
    )
    mean_costs = optima(both).groupby(["rows", "alpha"], as_index=False)["cost"].mean()
    table = cause_table(on_all_rows, on_decided)
    saved_by_swaps = table["cost, decided rows"] - table["cost, all rows"]

    setting = on_all_rows["setting"].iloc[0]
    caption = f"Mean cost on {setting}; on the decided rows, only the first effect acts."
    if saved_by_swaps.max() > 0:
        caption += (
            f" Where “all rows” is the lower curve, as at α = {saved_by_swaps.idxmax():g}, "
            "swaps are the cause."
        )
    run.figure("cause_of_movement", draw_least_cost(mean_costs, hue="rows"), caption)
    run.table("cause_of_movement", table, folded="The numbers behind this figure")


def show_swaps(run: Run, runs: pd.DataFrame) -> None:
    has_swap = optima(runs)["swapped"] > 0
    say(
        "Over all tables, draws and α, the cheapest reduct decides other rows than all attributes",
        f"do (a swap) in {has_swap.sum()} of {counted(len(has_swap), 'case')}.",
    )
    if has_swap.any():
        run.table("other_region", swaps(runs), folded="Where the swaps are")


def show_blanking(run: Run, runs: pd.DataFrame, blanked_runs: pd.DataFrame) -> None:
    """The runs with a share of cells `blanked`, beside the same settings' `runs` with none."""
    blanked_settings = blanked_runs[["dataset", "binning"]].drop_duplicates()
    untouched = runs.merge(blanked_settings).assign(blanked=0.0)
    both = pd.concat([untouched, blanked_runs], ignore_index=True)

    cheapest = optima(both)
    labels = [f"{100 * share:g}% blanked" for share in cheapest["blanked"]]
    figure = draw_least_cost(cheapest.assign(share=labels), hue="share", panel="setting")

    greatest_share = both["blanked"].max()
    moved_with_none = movement(untouched)["cost"].median()
    moved_with_most = movement(both[both["blanked"] == greatest_share])["cost"].median()
    caption = (
        "Mean cost and standard error. "
        f"On the median table, α moves the cost by {moved_with_none:.0f}% with no cell blanked, "
        f"and by {moved_with_most:.0f}% with {100 * greatest_share:g}% blanked."
    )
    run.figure("blanked_cost", figure, caption)
    run.table("blanked", blanking_table(both), folded="Dependency and excess with blanked cells")


# The findings


def halfway_point(frontier: pd.DataFrame) -> pd.Series:
    """The cheapest set that removes at least half of the errors that tests can remove."""
    halfway = (frontier["loss"].iloc[0] + frontier["loss"].iloc[-1]) / 2
    return frontier[frontier["loss"] <= halfway].iloc[0]


def summary(frontier: pd.DataFrame, totals: pd.DataFrame) -> str:
    """The page's three opening sentences."""
    no_test = frontier.iloc[0]
    half = halfway_point(frontier)
    best = frontier.iloc[-1]
    new_errors = totals["errors on new patients (%)"]
    return (
        f"With no test, {no_test['loss']:.0%} of these patients get the wrong diagnosis. "
        f"Tests for ${half['cost']:.2f} a patient bring that down to {half['loss']:.0%}, "
        f"and reaching {best['loss']:.0%} costs ${best['cost']:.2f}. "
        "New patients gain less: at any price that we tried, "
        f"a decision tree is wrong for {new_errors.min():.0f}% to {new_errors.max():.0f}% of them."
    )


def show_conclusion(frontier: pd.DataFrame, gains: pd.DataFrame) -> None:
    gains = with_optimal(gains)
    with_every_lambda = gains.loc[gains["lambda"].isna(), "optimal"].mean()
    with_best_lambda = gains.groupby("lambda")["optimal"].mean().max()
    say(
        f"The first ${halfway_point(frontier)['cost']:.2f} removes at least half of the errors",
        "that tests can remove on known patients.",
        "Check any larger budget on new patients before you trust it.",
        "If you use a quick search, try several λ and keep the cheapest:",
        f"that was optimal in {with_every_lambda:.0f}% of our runs,",
        f"against {with_best_lambda:.0f}% for the best single λ.",
    )
