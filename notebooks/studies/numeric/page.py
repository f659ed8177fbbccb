"""The figures, tables and sentences of the numeric notebook, in the page's order.

`folded` holds the rows of `experiment.held_out`, one for each fold, model and search. From them:

    by_radius    the rows of neighbourhoods, at every radius
    by_model     the rows of the three models, at the run's one radius
    unreduced    the rows that keep all attributes
    means        the smallest reduct's mean size and accuracy, for each radius in rising order
"""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from roughkit.experiments import Run, counted, curves, figure_style, say, scatter

from studies.numeric.experiment import ALL, CLOSE, FORWARD, SMALLEST, where_to_start

ACCURACY = "accuracy on new rows (%)"
DIGITS = 9  # accuracies that agree this far tie


def _against_radius(rows: pd.DataFrame, column: str, ylabel: str) -> Figure:
    return curves(
        rows, x="radius", y=column, hue="search", panel="dataset", xlabel="radius", ylabel=ylabel
    )


def _beside(rows: pd.DataFrame, unreduced: pd.DataFrame, column: str) -> pd.DataFrame:
    """The rows, and then a copy of `unreduced` for each value that they have in the column."""
    values = rows[[column]].drop_duplicates()
    copies = unreduced.drop(columns=column).merge(values, how="cross")
    return pd.concat([rows, copies])


def _proof_text(rows: pd.DataFrame) -> str:
    """How many of the exact searches among these rows ended in a proof."""
    proven = rows.loc[rows["search"] == SMALLEST, "proven"].astype(bool)
    text = f"The exact search proved its answer in {proven.sum():,} of {len(proven):,} cases."
    if not proven.all():
        text += " The others ran out of time, and count with their best answer so far."
    return text


def _forward_accuracy(by_model: pd.DataFrame) -> pd.Series:
    """The mean accuracy of forward selection under each model."""
    forward = by_model[by_model["search"] == FORWARD]
    return forward.groupby("model", sort=False)["accuracy"].mean()


def show_size(run: Run, by_radius: pd.DataFrame, means: pd.DataFrame) -> None:
    size = means["size"]
    caption = (
        f"The size of the reduct. On average the smallest has {size.iloc[0]:.1f} attributes "
        f"at the smallest radius, and {size.iloc[-1]:.1f} at the largest."
    )
    figure = _against_radius(by_radius, "size", "attributes")
    run.figure("size_against_radius", figure, caption, main=True)


def show_accuracy(
    run: Run, by_radius: pd.DataFrame, unreduced: pd.DataFrame, means: pd.DataFrame
) -> None:
    """Accuracy against the radius, with that of all attributes as a level line."""
    accuracy = means["accuracy"]
    caption = (
        f"Higher is better. On average the smallest reduct scores {accuracy.iloc[0]:.1f}% "
        f"at the smallest radius and {accuracy.iloc[-1]:.1f}% at the largest. "
        f"All attributes together score {unreduced['accuracy'].mean():.1f}%."
    )
    figure = _against_radius(_beside(by_radius, unreduced, "radius"), "accuracy", ACCURACY)
    run.figure("accuracy_against_radius", figure, caption)


def show_means(run: Run, by_radius: pd.DataFrame, means: pd.DataFrame) -> None:
    """Show `means`, say how they were measured, and recommend a radius."""
    run.table("by_radius", means.rename(columns={"size": "attributes", "accuracy": ACCURACY}))
    say(
        f"These are means for the smallest reduct, over {counted(len(run.tables), 'table')} and",
        f"{counted(run.parameters.repeats, 'round')} of {by_radius['fold'].nunique()} folds.",
        _proof_text(by_radius),
        f"We recommend radius {where_to_start(means['accuracy']):g}:",
        f"it is the smallest whose accuracy is within {counted(CLOSE, 'point')} of the best.",
    )


@figure_style()
def show_models(run: Run, by_model: pd.DataFrame, unreduced: pd.DataFrame) -> None:
    """Accuracy against size, with a point for each model and search, and a panel for each table."""
    figure = scatter(
        by_model.assign(method=by_model["model"] + ", " + by_model["search"]),
        x="size",
        y="accuracy",
        hue="method",
        panel="dataset",
        xlabel="attributes",
        ylabel=ACCURACY,
    )
    levels = unreduced.groupby("dataset", sort=False)["accuracy"].mean()
    for ax, level in zip(figure.axes, levels, strict=True):
        ax.axhline(level, color="0.5", linewidth=1)
    accuracy = _forward_accuracy(by_model)
    caption = (
        "Higher and further left is better; the grey line is the accuracy of all attributes. "
        f"With forward selection, bins score {accuracy['bins']:.1f}% on average, "
        f"neighbourhoods {accuracy['neighbourhood']:.1f}% "
        f"and fuzzy similarity {accuracy['fuzzy']:.1f}%."
    )
    run.figure("accuracy_against_size", figure, caption)


def show_accuracy_table(run: Run, by_model: pd.DataFrame, unreduced: pd.DataFrame) -> None:
    """A row for each table and search, and a column for each model and for all attributes."""
    scores = _beside(by_model, unreduced, "search")
    layout = {"values": "accuracy", "index": ["dataset", "search"], "columns": "model"}
    mean = scores.pivot_table(**layout, aggfunc="mean", sort=False)
    deviation = scores.pivot_table(**layout, aggfunc="std", sort=False)
    rounded = mean.round(DIGITS)
    is_highest = rounded.eq(rounded.max(axis="columns"), axis="index")
    say(
        f"Accuracy in per cent at radius {run.parameters.radius:g},",
        "as the mean ± the standard deviation. Each row's highest is bold.",
    )
    run.table("accuracy", mean, deviation=deviation, bold=is_highest)


def show_sizes(run: Run, whole: pd.DataFrame, by_model: pd.DataFrame) -> None:
    """Set forward selection beside the optimum: in size on whole tables, and in accuracy.

    `whole` holds the rows of `experiment.reducts`.
    """
    case = ["dataset", "model"]
    sizes = whole.pivot_table(values="size", index=case, columns="search", sort=False).astype(int)
    sizes.insert(0, "dependency", whole.groupby(case)["dependency"].first())
    sizes.insert(1, ALL, [len(run.tables[dataset].attributes) for dataset, _ in sizes.index])
    spare = sizes[FORWARD] - sizes[SMALLEST]
    is_larger = spare > 0
    run.table("sizes", sizes, bold=is_larger.to_frame(SMALLEST))

    accuracy = by_model.pivot_table(values="accuracy", index=case, columns="search").round(DIGITS)
    lead = accuracy[SMALLEST] - accuracy[FORWARD]
    how_many = f", by up to {spare.max()}" if spare.any() else ""
    say(
        "Forward selection keeps more attributes than needed",
        f"in {is_larger.sum()} of {len(spare)} cases{how_many}.",
        f"On new rows, the smallest reduct is more accurate in {(lead > 0).sum()} cases",
        f"and less accurate in {(lead < 0).sum()}.",
        _proof_text(pd.concat([whole, by_model])),
    )


def trend_text(means: pd.DataFrame) -> str:
    size = means["size"]
    accuracy = means["accuracy"]
    return (
        f"Raising the radius from {means.index[0]:g} to {means.index[-1]:g} takes the average "
        f"reduct from {size.iloc[0]:.1f} to {size.iloc[-1]:.1f} attributes, "
        f"and its accuracy from {accuracy.iloc[0]:.1f}% to {accuracy.iloc[-1]:.1f}%."
    )


def advice_text(means: pd.DataFrame, unreduced: pd.DataFrame) -> str:
    radius = where_to_start(means["accuracy"])
    chosen = means.loc[radius]
    return (
        f"Start with radius {radius:g}, which is right {chosen['accuracy']:.1f}% of the time "
        f"with {chosen['size']:.1f} attributes, against {unreduced['accuracy'].mean():.1f}% "
        f"with all ({unreduced['size'].mean():.0f} on average)."
    )


def spread_text(by_model: pd.DataFrame) -> str:
    spread = np.ptp(_forward_accuracy(by_model))
    return (
        "With forward selection, the mean accuracies of bins, neighbourhoods and fuzzy similarity "
        f"lie within {spread:.1f} points."
    )
