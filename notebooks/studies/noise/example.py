"""A tiny invented table that shows what one wrong label does, and how ε ignores it.

The *loss* of a set of attributes is what it does not know about the decision. An approximate
reduct may lose a share ε of the way from the loss of all attributes to that of none.
"""

import itertools
from collections.abc import Sequence

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import Run, figure_style, say
from roughkit.measures import Measure

ATTRIBUTES = ["fever", "cough", "tall", "left-handed"]
MEASURES: dict[str, Measure] = {
    "1 − dependency (share of rows in doubt)": "dependency",
    "pairs (conflicts per row)": "pairs",
    "Gini impurity": "gini",
    "entropy (bits)": "entropy",
    "majority (share of rows outvoted)": "majority",
    "Ziarko, β = 0.75 (share of rows in doubt)": rk.Ziarko(0.75),
}
FITTING_EPSILON = 0.25  # ignores the wrong label, and nothing else
TOO_LARGE_EPSILON = 0.9
ROUNDING = 1e-9  # losses this close count as equal


def patients(wrong: bool) -> rk.DecisionTable:
    """A patient for each combination of the attributes. Flu means both fever and a cough.

    With `wrong`, the first patient, who has neither, is said to have flu too.
    """
    combinations = itertools.product(["no", "yes"], repeat=len(ATTRIBUTES))
    frame = pd.DataFrame(combinations, columns=ATTRIBUTES)
    has_flu = (frame["fever"] == "yes") & (frame["cough"] == "yes")
    if wrong:
        has_flu.iloc[0] = True
    frame["flu"] = has_flu.map({False: "no", True: "yes"})
    return rk.DecisionTable.from_frame(frame)


def say_harm(true_reduct: rk.Reduct, exact_reduct: rk.Reduct) -> None:
    say(
        f"With true labels, the smallest reduct is {' and '.join(true_reduct)}.",
        f"With the wrong label it needs {len(exact_reduct)} attributes,",
        "only to single out that patient.",
    )


def losses(table: rk.DecisionTable, subsets: Sequence[Sequence[str]]) -> pd.DataFrame:
    """The loss of each subset (a column) by each measure (a row)."""
    columns = {}
    for subset in subsets:
        columns[_heading(table, subset)] = [
            rk.loss(table, subset, measure=measure) for measure in MEASURES.values()
        ]
    return pd.DataFrame(columns, index=pd.Index(MEASURES, name="measure"))


def _heading(table: rk.DecisionTable, subset: Sequence[str]) -> str:
    if not subset:
        return "no attribute"
    if len(subset) == len(table.attributes):
        return "all attributes"
    return ", ".join(subset)


def show_frontier(run: Run, table: rk.DecisionTable) -> None:
    """Show which attributes three values of ε choose."""
    fitting = rk.optimal_reduct(table, measure="entropy", epsilon=FITTING_EPSILON)
    too_few = rk.optimal_reduct(table, measure="entropy", epsilon=TOO_LARGE_EPSILON)
    caption = (
        "Each ε takes the first point on or below its line. ε = 0 needs every attribute, "
        f"ε = {FITTING_EPSILON} finds {' and '.join(fitting)}, "
        f"and ε = {TOO_LARGE_EPSILON} keeps only {' and '.join(too_few)}."
    )
    figure = draw_frontier(table, [0, FITTING_EPSILON, TOO_LARGE_EPSILON])
    run.figure("frontier", figure, caption)


@figure_style()
def draw_frontier(table: rk.DecisionTable, epsilons: Sequence[float]) -> Figure:
    """The least entropy for each number of attributes.

    Each ε is a line at the loss that it allows, with a ring round the first point that meets it.
    """
    frontier = rk.frontier(table, measure="entropy")
    empty_loss = frontier["loss"].iloc[0]
    full_loss = frontier["loss"].iloc[-1]
    figure, ax = plt.subplots(figsize=(7, 3.6))
    ax.plot(frontier["cost"], frontier["loss"], "ko-", linewidth=1)
    for number, epsilon in enumerate(epsilons):
        colour = f"C{number}"
        allowed = full_loss + epsilon * (empty_loss - full_loss)
        first = frontier[frontier["loss"] <= allowed + ROUNDING].iloc[0]
        ax.axhline(allowed, color=colour, linestyle="--", linewidth=1.2)
        ax.annotate(
            f"ε = {epsilon:g}",
            (1.01, allowed),  # just right of the frame, at the line's height
            xycoords=ax.get_yaxis_transform(),
            va="center",
            color=colour,
        )
        ax.plot(first["cost"], first["loss"], "o", markersize=14, mfc="none", mew=2, color=colour)
    ax.set(xlabel="attributes", ylabel="least possible loss (bits)", xticks=frontier["cost"])
    return figure
