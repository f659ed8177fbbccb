"""The figures of `evaluate`, drawn at the size at which a journal prints them."""

import math
import textwrap
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from roughkit.experiments import RankTest, bars, curves, rank_diagram, scatter

from studies.evaluate.experiment import Experiment
from studies.evaluate.units import METRICS

PAGE, COLUMN = (
    6.6,
    4.8,
)  # inches. Text stays over 6 points on a one-column page, and in one column of two
PANELS = 12  # that fit a page


def against_size(experiment: Experiment, means: pd.DataFrame) -> Figure:
    rows = experiment.base.of(means)
    figure = scatter(
        _titled(experiment, rows), x="size", xlabel="attributes kept", **_axes(experiment)
    )
    if (
        0 < 3 * rows["size"].min() < rows["size"].max()
    ):  # or all attributes would push the others against zero
        for ax in figure.axes:
            _logarithmic(ax)
    return _for_print(_one_scale(figure), 2.6, markers=0.85)


def against_noise(experiment: Experiment, means: pd.DataFrame, kind: str) -> Figure:
    other = "attribute_noise" if kind == "label_noise" else "label_noise"
    rows = _titled(experiment, means[means[other] == getattr(experiment.base, other)])
    rows = rows.assign(percent=(100 * rows[kind]).round(9))
    figure = curves(rows, x="percent", xlabel=f"{kind.replace('_', ' ')} (%)", **_axes(experiment))
    return _for_print(_one_scale(figure), 2.6, markers=0.8)


def against_count(experiment: Experiment, counts: pd.DataFrame) -> list[Figure]:
    """A figure for each page of data sets."""
    means = (
        counts.groupby(["dataset", "method", "count"], sort=False)[experiment.metric]
        .mean()
        .reset_index()
    )
    names, figures = [name for name in experiment.run.tables if name in set(means["dataset"])], []
    for start in range(0, len(names), PANELS):
        rows = means.set_index("dataset").loc[names[start : start + PANELS]].reset_index()
        figure = curves(rows, x="count", xlabel="", **_axes(experiment) | {"panel": "dataset"})
        for ax in figure.axes:
            if ax.get_xlim()[1] > 40:
                _logarithmic(ax)
                ax.set_xlabel("")
        figure.supxlabel("number of first attributes", size=9)
        figures.append(_for_print(figure, 1.5 if len(figure.axes) > 3 else 2.4, markers=0.55))
    return figures


def diagram(experiment: Experiment, test: RankTest) -> Figure:
    xlabel = f"mean rank by {METRICS[experiment.metric]} (1 is best)"
    figure = rank_diagram(
        test.ranks, test.alike, xlabel=xlabel, critical_difference=test.critical_difference
    )
    figure.set_figwidth(COLUMN)
    if not test.critical_difference:  # with many methods, the means fill only a part of the axis
        figure.axes[0].set_xlim(
            math.floor(min(test.ranks.values())) - 0.1, math.ceil(max(test.ranks.values())) + 0.1
        )
    return figure


def along_option(rounds: pd.DataFrame, values: pd.Series, metric: str) -> Figure:
    """Size beside score, with a curve for each data set. Other tuned options are averaged over."""
    labels = {"size": "attributes kept", metric: f"{METRICS[metric]} (%)"}
    rounds = rounds.assign(
        value=rounds["setting"].map(values if values.dtype.kind in "if" else values.map(str))
    )
    means = rounds.groupby(["dataset", "value"], sort=False)[[*labels]].mean().reset_index()
    long = means.melt(["dataset", "value"], [*labels], "score", "mean")
    figure = _for_print(
        curves(long, x="value", y="mean", hue="dataset", panel="score", xlabel="", ylabel=""),
        2.4,
        0.7,
    )
    for ax, label in zip(figure.axes, labels.values(), strict=True):
        ax.set(title="", xlabel=values.name, ylabel=label)
    return figure


def heat_map(rounds: pd.DataFrame, options: pd.DataFrame, metric: str) -> Figure:
    """Means over the data sets, for a grid of two options. A setting that failed somewhere stays empty."""
    by_setting = rounds.groupby("setting")
    means = (
        by_setting[["size", metric]]
        .mean()[by_setting.size() == by_setting.size().max()]
        .reindex(options.index)
    )
    means.index = pd.MultiIndex.from_frame(options.map(str))
    down, across = (means.index.unique(level) for level in (0, 1))
    beside = len(across) <= 5
    height = (1 + 0.3 * len(down)) * (1 if beside else 2)
    figure, axes = plt.subplots(*((1, 2) if beside else (2, 1)), figsize=(PAGE, height))
    for ax, (column, title) in zip(
        axes, {"size": "attributes kept", metric: f"{METRICS[metric]} (%)"}.items(), strict=True
    ):
        cells = means[column].unstack().loc[down, across]
        sns.heatmap(
            cells, annot=True, fmt=".1f", cmap="Blues", cbar=False, annot_kws={"size": 10}, ax=ax
        )
        ax.set_title(title)
        ax.tick_params(axis="y", labelrotation=0)
    return figure


def runtimes(timed: pd.DataFrame) -> Figure:
    figure = bars(
        timed.assign(bar=timed["method"].iloc[0]), x="ms", y="method", hue="bar", xlabel="time (ms)"
    )
    figure.set_size_inches(COLUMN, 0.9 + 0.25 * timed["method"].nunique())
    figure.axes[0].xaxis.set_major_locator(LogLocator(numticks=5))
    return figure


def _axes(experiment: Experiment) -> dict[str, Any]:
    ylabel = f"{METRICS[experiment.metric]} (%)"
    return {"y": experiment.metric, "ylabel": ylabel, "hue": "method", "panel": "classifier"}


def _titled(experiment: Experiment, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(classifier=rows["classifier"].map(experiment.titles))


def _one_scale(figure: Figure) -> Figure:
    """Panels of one score, side by side, share its axis."""
    limits = [limit for ax in figure.axes for limit in ax.get_ylim()]
    for ax in figure.axes:
        ax.set_ylim(min(limits), max(limits))
    return figure


def _logarithmic(ax: Any) -> None:
    ax.set(xscale="log", xlabel=f"{ax.get_xlabel()} (log)")
    ax.autoscale(axis="x")
    low, high = ax.get_xlim()
    ax.xaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5) if high < 15 * low else (1,)),
        minor_formatter=NullFormatter(),
    )
    ax.xaxis.set_major_formatter("{x:g}")


def _for_print(figure: Figure, height: float, markers: float = 1) -> Figure:
    """Make a figure for the screen as narrow as a column, with panels of this height that share their labels."""
    if len(figure.axes) == 3:
        for ax, place in zip(figure.axes, figure.add_gridspec(1, 3), strict=True):  # type: ignore[call-overload]
            ax.set_subplotspec(place)
    down, across = figure.axes[0].get_gridspec().get_geometry()  # type: ignore[union-attr]
    lines = 0
    for place, ax in enumerate(figure.axes):
        ax.set(ylabel="" if place % across else ax.get_ylabel())
        ax.set(xlabel=ax.get_xlabel() if place + across >= len(figure.axes) else "")
        ax.set_title(
            textwrap.fill(ax.get_title(), 54 // across - 2, break_long_words=False), size=9
        )
        ax.tick_params(labelsize=9, pad=0)
        for label in (ax.xaxis.label, ax.yaxis.label):
            label.set_fontsize(9)
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        for line in ax.lines:
            line.set(
                markersize=markers * line.get_markersize(),
                linewidth=1.1,
                clip_on=False,
                in_layout=False,
            )
    if figure.legends:
        legend = figure.legends.pop()
        labels = [text.get_text() for text in legend.get_texts()]
        columns = max(1, int(COLUMN / (0.45 + 0.065 * max(map(len, labels)))))
        lines = math.ceil(len(labels) / columns)
        handles: Any = legend.legend_handles
        look: Any = {"frameon": False, "columnspacing": 1, "fontsize": 9}
        figure.legend(handles, labels, loc="outside upper center", ncols=columns, **look)
    figure.set_size_inches(COLUMN, height * down + 0.22 * lines + 0.1)
    return figure
