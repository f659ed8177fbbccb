"""What the notebook shows of the user's table and its reducts, in the page's order.

`raw` is the table as read, and `binned` the same with its numbers in bins. `table` is the one of
these that the searches see, and `best` the exact search's reduct. `priced` says whether the user
gave costs; if not, each attribute costs 1.
"""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

import roughkit as rk
from roughkit.experiments import Run, counted, curves, figure_style, say, show

from studies.your_data.goals import Goal, alike_text, keeps_text
from studies.your_data.searches import LABELS, beside_optimum

FIRST_ROWS = 5
BINNINGS = {
    "mdl": "Each cut must tell something about the decision.",
    "quantile": "The bins hold equally many rows.",
    "uniform": "The bins are equally wide.",
    "discernibility": "Cuts are added until the classes are distinguished.",
}


def show_as_read(raw: rk.DecisionTable) -> None:
    """The facts of the table, and its first rows."""
    facts = []
    for line in raw.describe().splitlines():
        heading, _, text = line.partition(": ")
        facts.append(f"{heading.capitalize()}: {text}.")
    say(*facts)
    if raw.left_out:
        say(
            "An identifier only names its row, so no result uses it,",
            "and no file here holds its values.",
            "If it is a real attribute, name it in read_options: {keep: [NAME]}.",
        )
    first_rows = raw.take(slice(FIRST_ROWS)).to_frame()
    first_rows = first_rows.astype(object).fillna("?")
    show(first_rows.reset_index(drop=True))  # the index may hold the identifiers


def show_bins(run: Run, binned: rk.DecisionTable, goal: Goal) -> None:
    """Say how the numbers were binned, and save the cuts of each column."""
    rows = [[attribute, len(cuts) + 1, _cuts_text(cuts)] for attribute, cuts in binned.cuts.items()]
    bins = pd.DataFrame(rows, columns=["attribute", "bins", "cuts"])
    if bins.empty:
        say("No column was binned.")
        run.table("bins", bins, rows=0)
        return
    binning = run.parameters.binning
    sentences = [
        f"We applied {binning} binning to {counted(len(bins), 'numeric column')}.",
        BINNINGS[binning],
    ]
    if goal.takes_numbers:
        sentences.append(
            "The bins serve the tree and the reduct's rules; the search sees the numbers."
        )
    say(*sentences)
    run.table("bins", bins, folded="The cuts of each column")


def _cuts_text(cuts: Sequence[float]) -> str:
    if not cuts:
        return "none"
    return "; ".join(f"{cut:.13g}" for cut in cuts)  # 13 figures hide a float's rounding error


def show_frontier(
    run: Run, frontier: pd.DataFrame, best: rk.Reduct, goal: Goal, priced: bool
) -> None:
    spending = "cost" if priced else "number of attributes"
    halfway = _halfway_text(frontier, priced)
    caption = f"The least loss for each {spending}; lower is better. {halfway}"
    run.figure("frontier", _draw_frontier(frontier, best, goal, priced), caption, main=True)

    points = frontier.rename(columns={"optimal": "proven"})
    points["attributes"] = ["; ".join(map(str, chosen)) for chosen in points["attributes"]]
    run.table("frontier", points, folded="The attributes of each point")


@figure_style()
def _draw_frontier(frontier: pd.DataFrame, best: rk.Reduct, goal: Goal, priced: bool) -> Figure:
    """A staircase of the least loss against cost, with a square round the reduct."""
    figure, ax = plt.subplots(figsize=(7.5, 3.8))
    ax.step(frontier["cost"], frontier["loss"], color="0.4", where="post", linewidth=1.2)
    for proven, points in frontier.groupby("optimal", sort=False):
        if proven:
            ax.plot(points["cost"], points["loss"], "oC0", label="proven best")
        else:
            ax.plot(points["cost"], points["loss"], "oC0", mfc="white", label="best found in time")
    ax.plot(best.cost, best.loss, "sC1", mfc="none", markersize=14, mew=2, label="the reduct")
    ax.set_xlabel("cost of the attributes" if priced else "number of attributes")
    if goal.measure_name == "dependency":
        ax.set_ylabel("share of rows not decided")
    else:
        ax.set_ylabel(f"loss by {goal.measure_name}")
    ax.xaxis.set_major_locator(MaxNLocator(integer=not priced))
    ax.legend(loc="upper right")
    return figure


def _halfway_text(frontier: pd.DataFrame, priced: bool) -> str:
    """Name the first set on the frontier that gains half of what all attributes gain."""
    if len(frontier) == 1:
        return "No attribute lowers the loss."
    losses = frontier["loss"]
    if losses.isna().any():
        return "The time ran out before any loss was measured. Raise time_limit."
    halfway_loss = (losses.iloc[0] + losses.iloc[-1]) / 2
    point = frontier[losses <= halfway_loss].iloc[0]
    if priced:
        return f"Half of the possible gain comes with a cost of {point['cost']:g}."
    return f"Half of the possible gain comes with {counted(len(point['attributes']), 'attribute')}."


def say_core(goal: Goal, dependency: float, core: Sequence[Any], notes: Sequence[str]) -> None:
    """Say what a reduct must keep, and name the core. Each of `notes` gets its own paragraph."""
    if core:
        core_text = f"The core has {counted(len(core), 'attribute')}: {', '.join(map(str, core))}."
    else:
        core_text = "The core is empty."
    say(
        alike_text(goal),
        keeps_text(goal),
        f"With all attributes, dependency is {dependency:.4g}.",
        core_text,
    )
    for note in notes:
        say(note)


def show_reducts(
    run: Run, found: pd.DataFrame, best: rk.Reduct, left_out: dict[str, str], priced: bool
) -> None:
    """Show each method's reduct. `left_out` gives the reason for each method that did not run."""
    run.table("reducts", beside_optimum(found, best))
    sentences = []
    if priced:
        sentences.append("Size counts attributes.")
    else:
        sentences.append("Each attribute costs 1, so cost and size are the same.")
    if best.optimal:
        sentences.append("The least cost is proven.")
    else:
        sentences.append(f"The least cost is not proven, but is at least {best.lower_bound:g}.")
    if left_out:
        reasons = [f"{LABELS.get(name, name)} ({reason})" for name, reason in left_out.items()]
        sentences.append(f"Not run: {'; '.join(reasons)}.")
    say(*sentences)


def say_missing_cells(goal: Goal) -> None:
    """Say how the searches treat a missing cell, and what α changes."""
    if goal.takes_numbers:
        say(
            "A missing cell is at no distance from any value.",
            "The parameter alphas applies only to categories.",
        )
    else:
        say(
            "So far, a missing cell matches any value. A precision α is stricter:",
            "two rows are alike only if they share that much of what is known.",
            "This is our reconstruction of Ju et al.'s model.",
        )


def show_alphas(run: Run, by_alpha: pd.DataFrame, priced: bool) -> None:
    """Draw the rows of `searches.reducts` against α."""
    aim = "cost" if priced else "size"
    figure = curves(
        by_alpha,
        x="alpha",
        y="cost",
        hue="method",
        xlabel="precision α",
        ylabel=f"{aim} of the reduct",
    )
    exact = by_alpha[by_alpha["method"] == "optimal"]
    low = exact["cost"].min()
    high = exact["cost"].max()
    finding = f"{low:g} at every α" if low == high else f"from {low:g} to {high:g}"
    if (exact["lower bound"] != exact["cost"]).any():
        finding += ", but time ran out before some proofs"
    caption = (
        f"The {aim} of each method's reduct as α rises; lower is better. "
        f"The exact search finds {finding}."
    )
    run.figure("cost_against_alpha", figure, caption)
