"""The figures and sentences of `compare`.

`runs` has a row for each method and case: a table, a value of α and a draw of costs. A run is
*valid* if its answer meets the method's `goal`, and its `excess` is the per cent by which it costs
more than the optimum. `summary` has a row for each method. A figure with nothing to show is left
out.
"""

import numpy as np
import pandas as pd

from roughkit.experiments import RankTest, Run, bars, curves, rank_diagram, say

from studies.compare import tables


def show_excess(run: Run, runs: pd.DataFrame) -> None:
    """Bars of each method's excess on each table."""
    measured = runs[np.isfinite(runs["excess"])]  # over an optimum of 0, it is infinite
    if measured.empty:
        return
    xlabel = "excess over the optimum (%)"
    figure = bars(measured, x="excess", y="dataset", hue="method", xlabel=xlabel, log=False)
    ax = figure.axes[0]
    _, right = ax.get_xlim()
    ax.set_xlim(left=-0.01 * right)  # so that a bar of 0 shows its colour

    worst = measured.loc[measured["excess"].idxmax()]
    seen = f"The worst case is {worst['excess']:.0f}%, by {worst['method']} on {worst['dataset']}."
    if worst["excess"] == 0:
        seen = "Every answer is optimal."
    caption = f"Excess cost, as the median and range over the cases. {seen}"
    run.figure("excess", figure, caption, main=True)


def goals(runs: pd.DataFrame) -> str:
    """A sentence for each goal, which names its methods."""
    sentences = []
    for goal, methods in runs.groupby("goal", sort=False)["method"]:
        sentences.append(f"The goal of {', '.join(methods.unique())} is to keep {goal}.")
    return " ".join(sentences)


def proofs(runs: pd.DataFrame) -> str:
    """How often the optimum is proven."""
    proven = tables.optima(runs)["optimum is"] == "proven"
    text = f"The optimum is proven in {proven.sum()} of {len(proven)} cases."
    if not proven.all():
        text += " In the rest it is only a lower bound, so the true excess may be smaller."
    return text


def origin_of_costs(run: Run) -> str:
    """Which tables came with costs, and how the others got theirs."""
    given = f"The costs of {', '.join(sorted(run.priced))} are those given."
    if len(run.priced) == len(run.tables):
        return given
    low, high = run.parameters.cost_range
    drawn = f"were drawn from {low} to {high} ({run.parameters.cost_distribution} distribution)"
    if low == high:
        drawn = f"are all {low}"
    if run.priced:
        return f"{given} The other costs {drawn}."
    return f"The costs {drawn}."


def show_test(run: Run, runs: pd.DataFrame, test: RankTest) -> None:
    """The test's answer and, if there was enough to test, its diagram and its table."""
    sentences = [test.text, test.advice]
    if runs["goal"].nunique() > 1:
        sentences.append("These methods have different goals, and an easier goal costs less.")
    say(*sentences)
    if not test.ranks:
        return
    figure = rank_diagram(
        test.ranks,
        test.alike,
        xlabel="mean rank by test cost (1 is cheapest)",
        critical_difference=test.critical_difference,
    )
    caption = "Mean ranks by cost. A black bar joins methods that do not differ significantly."
    run.figure("critical_difference", figure, caption, main=True)
    run.table("rank_test", test.pairs, folded="The test of each pair, with Holm's correction")


def show_accuracy(run: Run, runs: pd.DataFrame) -> None:
    """The table of accuracy, which only a run with `folds` has."""
    if runs["accuracy"].isna().all():
        return
    say(
        "Mean accuracy on new rows, in per cent, of a decision tree.",
        "Each method sees only the training rows.",
    )
    run.table("accuracy", tables.by_dataset(runs, "accuracy"))


def show_cost_against_alpha(run: Run, runs: pd.DataFrame, summary: pd.DataFrame) -> None:
    """A curve for each method, in a panel for each table.

    The optimum gets a curve too, if there is one goal and no method's curve already lies on it.
    """
    rows = tables.valid_runs(runs)
    if rows.empty:
        return
    always_reached = (summary["optimal (%)"] == 100).any()
    if runs["goal"].nunique() == 1 and not always_reached:
        optima = tables.optima(runs)
        all_proven = (optima["optimum is"] == "proven").all()
        label = "Optimum" if all_proven else "Optimum, or its bound"
        rows = pd.concat([rows, optima.assign(cost=optima["optimum"], method=label)])
    figure = curves(
        rows, x="alpha", y="cost", hue="method", panel="dataset", xlabel="α", ylabel="test cost"
    )
    caption = (
        "Mean cost and its standard error over the draws. "
        "α matters only where a table has missing cells."
    )
    run.figure("cost_against_alpha", figure, caption)


def show_times(run: Run, runs: pd.DataFrame, summary: pd.DataFrame) -> None:
    """Bars of each method's time on each table, and how many of those times are old."""
    valid = tables.valid_runs(runs)
    if valid.empty:
        return
    cached = valid["cached"].sum()
    if cached:
        say(f"{cached} of these {len(valid)} timings were measured in an earlier run.")
    valid = valid.assign(ms=1000 * valid["seconds"])
    figure = bars(valid, x="ms", y="dataset", hue="method", xlabel="time (ms)")
    fastest = summary["median ms"].idxmin()
    caption = f"Time for one call, as the median and range over the cases. {fastest} is fastest."
    run.figure("runtime_bars", figure, caption)


def findings(runs: pd.DataFrame, summary: pd.DataFrame) -> str:
    """The methods by their mean excess, and the first failure of each."""
    mean_excess = summary["mean excess (%)"].dropna().sort_values(kind="stable")
    sentences = []

    optimal = mean_excess[mean_excess == 0]
    if len(optimal):
        sentences.append(f"Every valid answer of {' and '.join(optimal.index)} is optimal.")

    dearer = mean_excess[mean_excess > 0]
    if len(dearer):
        against = "the optimum"
        if (runs["optimum is"] != "proven").any():
            against += " or its lower bound"
        amounts = ", ".join(f"{value:.1f}% with {method}" for method, value in dearer.items())
        sentences.append(f"On average an answer costs more than {against}: by {amounts}.")

    first_failures = runs[runs["status"] != "ok"].drop_duplicates("method")
    for row in first_failures.itertuples():
        valid = summary.loc[row.method, "valid runs"]
        cause = f"on {row.dataset}: {row.status} ({row.note})"
        sentences.append(f"{row.method} gave {valid} valid answers; {cause}.")
    return " ".join(sentences)
