"""The figures of `evaluate`, drawn at the size at which a journal prints them.

The kit draws each figure for the screen, with a *panel* for each classifier or data set, and
`_for_print` then makes it as narrow as a column. `means` has a row for each method, classifier,
noise and round, with the scores and the `size` averaged over the data sets.
"""

import math
import textwrap

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from roughkit.experiments import (
    RankTest,
    bars,
    curves,
    figure_style,
    label_of,
    look_of,
    rank_diagram,
)

from studies.evaluate.design import Design
from studies.evaluate.tables import SIZE_HEADING, metric_heading

# At these widths, text stays over 6 points on a page of one column, and in one column of two.
PAGE_INCHES = 6.6
COLUMN_INCHES = 4.8
FONT_POINTS = 9
TITLE_LETTERS = 54  # that fit across a column, in that font
PAGE_TITLE_LETTERS = 60  # that fit across a page, beside the methods' labels
LABEL_LETTERS = 20  # in a line of a method's label
PANELS_PER_PAGE = 12
LONGEST_LINEAR_AXIS = 40  # attributes; a longer axis is logarithmic
MOST_CELLS_BESIDE = 5  # two heat maps that are wider than this go one above the other
# The room that a legend takes.
LEGEND_MARKER_INCHES = 0.45
LEGEND_LETTER_INCHES = 0.065
LEGEND_LINE_INCHES = 0.22


@figure_style()
def against_size(design: Design, means: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    """A line for each method: a bar for its size, and its score in a panel for each classifier.

    Many methods keep about equally many attributes, so a plot of score against size would pile
    their markers on one spot.
    """
    rows = design.base_noise.select(means)
    sizes = summary[SIZE_HEADING].sort_values(kind="stable")
    figure, axes = plt.subplots(1, 1 + len(design.classifiers), sharey=True)
    size_ax, *score_axes = axes
    for place, (method, size) in enumerate(sizes.items()):
        bar = size_ax.barh(place, size, height=0.6, color=look_of(method).colour)
        size_ax.bar_label(bar, fmt="%.1f", padding=2, size=FONT_POINTS)
    size_ax.set_xlim(0, 1.45 * max(sizes.max(), 1))  # with room for the numbers
    size_ax.set_xlabel(SIZE_HEADING)

    for ax, (classifier, title) in zip(score_axes, design.classifier_titles.items(), strict=True):
        scores = rows[rows["classifier"] == classifier].groupby("method")[design.metric]
        for place, method in enumerate(sizes.index):
            look = look_of(method)
            own = scores.get_group(method)
            ax.errorbar(own.mean(), place, xerr=own.sem(), color=look.colour, marker=look.marker)
        ax.set(title=title, xlabel=metric_heading(design.metric))
        ax.margins(x=0.12)
    limits = [limit for ax in score_axes for limit in ax.get_xlim()]
    for ax in score_axes:
        ax.set_xlim(min(limits), max(limits))

    for ax in axes:
        _shrink_panel(ax, PAGE_TITLE_LETTERS // len(axes), marker_scale=1)
        ax.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    labels = [label_of(method, LABEL_LETTERS) for method in sizes.index]
    size_ax.set_yticks(range(len(sizes)), labels)
    size_ax.set_ylim(len(sizes) - 0.5, -0.5)
    label_lines = 1 + max(label.count("\n") for label in labels)
    figure.set_size_inches(PAGE_INCHES, 1 + len(sizes) * (0.1 + 0.14 * label_lines))
    return figure


@figure_style()
def against_noise(design: Design, means: pd.DataFrame, kind: str) -> Figure:
    """Each method's score along the shares of "label_noise" or of "attribute_noise"."""
    other_kind = "attribute_noise" if kind == "label_noise" else "label_noise"
    rows = means[means[other_kind] == getattr(design.base_noise, other_kind)]
    rows = _with_classifier_titles(design, rows)
    rows = rows.assign(percent=(100 * rows[kind]).round(9))  # 100 * 0.07 is not exactly 7
    figure = curves(
        rows,
        x="percent",
        y=design.metric,
        hue="method",
        panel="classifier",
        xlabel=f"{kind.replace('_', ' ')} (%)",
        ylabel=metric_heading(design.metric),
    )
    _share_y_limits(figure)
    for ax in figure.axes:
        # Each method's whiskers already stand apart from the others'. Its curve joins them there.
        for line, whiskers in zip(ax.lines, ax.collections, strict=True):
            line.set(transform=whiskers.get_transform(), markersize=4.5)
        shares = rows["percent"].unique()
        ax.set_xticks(shares)
        ax.margins(x=0.12)
    return _for_print(figure, panel_inches=3.2, marker_scale=1, inches=PAGE_INCHES)


@figure_style()
def against_count(design: Design, scores: pd.DataFrame) -> list[Figure]:
    """The score against the `count` of first attributes, in a panel for each data set.

    There are as many figures as the panels need pages.
    """
    if scores.empty:
        return []
    means = scores.groupby(["dataset", "method", "count"], sort=False)[design.metric].mean()
    means = means.reset_index(["method", "count"])
    datasets = [name for name in design.run.tables if name in means.index]
    figures = []
    for start in range(0, len(datasets), PANELS_PER_PAGE):
        rows = means.loc[datasets[start : start + PANELS_PER_PAGE]].reset_index()
        figures.append(_page_of_counts(rows, design.metric))
    return figures


def _page_of_counts(rows: pd.DataFrame, metric: str) -> Figure:
    """One figure of `against_count`. All its panels share one label for the x axis."""
    figure = curves(
        rows,
        x="count",
        y=metric,
        hue="method",
        panel="dataset",
        xlabel="",
        ylabel=metric_heading(metric),
    )
    for ax in figure.axes:
        _, highest_count = ax.get_xlim()
        if highest_count > LONGEST_LINEAR_AXIS:
            _make_x_logarithmic(ax)
            ax.set_xlabel("")
    figure.supxlabel("number of first attributes", size=FONT_POINTS)
    several_rows = len(figure.axes) > 3
    return _for_print(figure, panel_inches=1.5 if several_rows else 2.4, marker_scale=0.55)


@figure_style()
def mean_ranks(design: Design, test: RankTest) -> Figure:
    """The methods on an axis of mean rank, with a bar over each group that does not differ."""
    figure = rank_diagram(
        test.ranks,
        test.alike,
        xlabel=f"mean rank by {design.metric_title} (1 is best)",
        critical_difference=test.critical_difference,
    )
    figure.set_figwidth(COLUMN_INCHES)
    # With many methods, the means fill only a part of the axis. The rest is cut off, unless the
    # ruler for a critical difference needs it.
    if not test.critical_difference:
        lowest = math.floor(min(test.ranks.values()))
        highest = math.ceil(max(test.ranks.values()))
        figure.axes[0].set_xlim(lowest - 0.1, highest + 0.1)
    return figure


@figure_style()
def along_option(rounds: pd.DataFrame, values: pd.Series, metric: str) -> Figure:
    """Size beside score, along one option of a grid, with a curve for each data set.

    `values` is named for the option, and has its value in each `setting` of `rounds`. The other
    options of the grid are averaged over.
    """
    if values.dtype.kind not in "if":  # neither integers nor floats
        values = values.map(str)
    labels = {"size": SIZE_HEADING, metric: metric_heading(metric)}
    rounds = rounds.assign(value=rounds["setting"].map(values))
    means = rounds.groupby(["dataset", "value"], sort=False)[list(labels)].mean().reset_index()
    rows = means.melt(["dataset", "value"], var_name="quantity", value_name="mean")
    figure = curves(
        rows, x="value", y="mean", hue="dataset", panel="quantity", xlabel="", ylabel=""
    )
    _for_print(figure, panel_inches=2.4, marker_scale=0.7)
    for ax, label in zip(figure.axes, labels.values(), strict=True):
        ax.set(title="", xlabel=values.name, ylabel=label)
    return figure


@figure_style()
def heat_map(rounds: pd.DataFrame, settings: pd.DataFrame, metric: str) -> Figure:
    """The mean size and score over the data sets, for a grid of two options.

    `settings` has a row for each `setting` of `rounds`, and a column for each option. A setting
    that lacks some rounds, because it failed there, stays empty.
    """
    by_setting = rounds.groupby("setting")
    complete = by_setting.size() == by_setting.size().max()
    means = by_setting[["size", metric]].mean()[complete].reindex(settings.index)
    means.index = pd.MultiIndex.from_frame(settings.map(str))
    row_values = means.index.unique(0)
    column_values = means.index.unique(1)

    map_inches = 1 + 0.3 * len(row_values)
    if len(column_values) <= MOST_CELLS_BESIDE:
        figure, axes = plt.subplots(1, 2, figsize=(PAGE_INCHES, map_inches))
    else:
        figure, axes = plt.subplots(2, 1, figsize=(PAGE_INCHES, 2 * map_inches))
    titles = {"size": SIZE_HEADING, metric: metric_heading(metric)}
    for ax, column in zip(axes, titles, strict=True):
        cells = means[column].unstack().loc[row_values, column_values]
        sns.heatmap(
            cells, annot=True, fmt=".1f", cmap="Blues", cbar=False, annot_kws={"size": 10}, ax=ax
        )
        ax.set_title(titles[column])
        ax.tick_params(axis="y", labelrotation=0)
    return figure


@figure_style()
def runtimes(timed: pd.DataFrame) -> Figure:
    """A bar for each method, at the median of its `ms`."""
    # The axis names the methods, so all bars get one colour: that of the first.
    rows = timed.assign(colour=timed["method"].iloc[0])
    figure = bars(rows, x="ms", y="method", hue="colour", xlabel="time (ms)")
    figure.set_size_inches(COLUMN_INCHES, 0.9 + 0.25 * timed["method"].nunique())
    figure.axes[0].xaxis.set_major_locator(LogLocator(numticks=5))
    return figure


def _with_classifier_titles(design: Design, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(classifier=rows["classifier"].map(design.classifier_titles))


def _share_y_limits(figure: Figure) -> None:
    """Give all panels one range of scores, so that heights can be compared across them."""
    limits = [limit for ax in figure.axes for limit in ax.get_ylim()]
    for ax in figure.axes:
        ax.set_ylim(min(limits), max(limits))


def _make_x_logarithmic(ax: Axes) -> None:
    """A logarithmic axis with plain numbers: 1, 2, 5, 10 if it is short, and else 1, 10, 100."""
    ax.set(xscale="log", xlabel=f"{ax.get_xlabel()} (log)")
    ax.autoscale(axis="x")
    low, high = ax.get_xlim()
    ticks_in_decade = (1, 2, 5) if high < 15 * low else (1,)
    ax.xaxis.set_major_locator(LogLocator(subs=ticks_in_decade))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())


def _for_print(
    figure: Figure, panel_inches: float, marker_scale: float, inches: float = COLUMN_INCHES
) -> Figure:
    """Make a figure `inches` wide, with panels of this height that share their labels."""
    if len(figure.axes) == 3:  # in one row, they leave no empty place
        one_row = figure.add_gridspec(1, 3)
        for place, ax in enumerate(figure.axes):
            ax.set_subplotspec(one_row[place])
    layout = figure.axes[0].get_gridspec()
    assert layout is not None
    rows, columns = layout.get_geometry()

    for place, ax in enumerate(figure.axes):
        has_panel_to_left = place % columns > 0
        if has_panel_to_left:
            ax.set_ylabel("")
        has_panel_below = place + columns < len(figure.axes)
        if has_panel_below:
            ax.set_xlabel("")
        _shrink_panel(ax, TITLE_LETTERS // columns - 2, marker_scale)

    legend_inches = LEGEND_LINE_INCHES * _rewrap_legend(figure, inches)
    figure.set_size_inches(inches, panel_inches * rows + legend_inches + 0.1)
    return figure


def _shrink_panel(ax: Axes, title_letters: int, marker_scale: float) -> None:
    """Smaller text, fewer ticks and thinner curves, and a title in lines of so many letters."""
    title = textwrap.fill(ax.get_title(), title_letters, break_long_words=False)
    ax.set_title(title, size=FONT_POINTS)
    ax.tick_params(labelsize=FONT_POINTS, pad=0)
    ax.xaxis.label.set_fontsize(FONT_POINTS)
    ax.yaxis.label.set_fontsize(FONT_POINTS)
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    for line in ax.lines:
        line.set(markersize=marker_scale * line.get_markersize(), linewidth=1.1)
        line.set(clip_on=False, in_layout=False)  # a marker on the frame is drawn whole


def _rewrap_legend(figure: Figure, inches: float) -> int:
    """Set the legend anew above the panels, within this width. Gives its number of lines."""
    if not figure.legends:
        return 0
    legend = figure.legends.pop()
    labels = [text.get_text() for text in legend.get_texts()]
    entry_inches = LEGEND_MARKER_INCHES + LEGEND_LETTER_INCHES * max(map(len, labels))
    columns = max(1, int(inches / entry_inches))
    figure.legend(
        [handle for handle in legend.legend_handles if handle is not None],
        labels,
        loc="outside upper center",
        ncols=columns,
        frameon=False,
        columnspacing=1,
        fontsize=FONT_POINTS,
    )
    return math.ceil(len(labels) / columns)
