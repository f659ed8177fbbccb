"""The kit's figures, and how one is saved and shown.

Most take `runs`, a frame with a row for each measurement, and the names of its columns to draw.
Sizes of figures are in inches, and those of text and markers in points. Nothing here is random or
dated, so the same figure gives the same bytes, and git stores it once.
"""

from collections.abc import Hashable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Image, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from .axes import add_legend, label_rows, make_panels, short_number, use_log_scale
from .export import data_url, paragraph, say, show_html
from .style import figure_style, forget_labels, label_of, look_of

SAVED_PIXELS_PER_INCH = 130
SHOWN_PIXELS_PER_INCH = 90
PANEL_HEIGHT = 3.0

# The shares of the space between two groups that one group's bars, or its dots, take up.
BARS_SHARE = 0.84
DOTS_SHARE = 0.6

DOT_FILLS: list[Any] = ["full", "none", "left", "right", "top", "bottom"]
LINE_STYLES = ["-", "--", ":", "-."]
WHISKER_GAP = 1.8  # points between the whiskers of neighbouring curves

_figure_numbers: dict[str, int] = {}  # by the figure's name, since a cell may run twice


def begin_figures() -> None:
    """Begin a run: no name has a label or a colour yet, and no figure a number."""
    forget_labels()
    _figure_numbers.clear()


@figure_style()
def bars(runs: pd.DataFrame, *, x: str, y: str, hue: str, xlabel: str, log: bool = True) -> Figure:
    """Horizontal bars at the median of `x`, with whiskers from its least to its greatest value.

    Parameters
    ----------
    runs : DataFrame
        A row for each measurement.
    x, y, hue : str
        The columns of the numbers, of the group of bars, and of the bar within its group.
    xlabel : str
        The axis's label, with its unit.
    log : bool
        Whether the axis is logarithmic.
    """
    groups = list(runs[y].unique())
    names = runs[hue].unique()
    group_height = 0.12 + 0.17 * len(names)
    figure, ax = plt.subplots(figsize=(8.5, 1.3 + len(groups) * group_height))

    # The groups are centred at 0, 1, 2 and so on, and each is cut into a slot for each name.
    group_tops = np.arange(len(groups)) - BARS_SHARE / 2
    slot = BARS_SHARE / len(names)
    for k, name in enumerate(names):
        values = runs[runs[hue] == name].groupby(y)[x]
        summary = values.agg(["min", "median", "max"]).reindex(groups)
        _draw_bars(ax, name, summary, places=group_tops + (k + 0.5) * slot, thickness=0.8 * slot)

    label_rows(ax, groups, f"{xlabel}, log scale" if log else xlabel)
    ax.text(1.01, 1.005, "median", size=8.5, transform=ax.transAxes)  # heads the printed numbers
    positive = runs.loc[runs[x] > 0, x]
    if log and len(positive):
        use_log_scale(ax, "x")
        # Begin at a power of ten that is well below the shortest bar, so that this bar shows.
        ax.set_xlim(left=10 ** np.floor(np.log10(positive.min() / 1.5)))
    add_legend(figure, hue)
    return figure


def _draw_bars(
    ax: Axes, name: Hashable, summary: pd.DataFrame, places: np.ndarray, thickness: float
) -> None:
    """One name's bar in each group, with its median printed to the right of the plot.

    `summary` has the "min", "median" and "max" of each group, and `places` its height on the axis.
    """
    lows, medians, highs = summary[["min", "median", "max"]].to_numpy().T
    colour = look_of(name).colour
    ax.barh(
        places,
        medians,
        thickness,
        xerr=[medians - lows, highs - medians],
        facecolor=colour,
        edgecolor=colour,
        label=label_of(name),
        error_kw={"linewidth": 0.9},
    )
    beside = ax.get_yaxis_transform()  # x as a share of the plot's width, and y as data
    for place, median in zip(places, medians, strict=True):
        ax.text(1.01, place, short_number(median), size=8.5, va="center", transform=beside)


@figure_style()
def dots(runs: pd.DataFrame, *, x: str, y: str, hue: str, panel: str, xlabel: str) -> Figure:
    """The mean of `x` with one standard deviation either side, in a line for each `y`.

    Parameters
    ----------
    runs : DataFrame
        A row for each measurement.
    x, y, hue, panel : str
        The columns of the numbers, of the line, of the dot within its line, and of the panel.
    xlabel : str
        The axis's label, with its unit.
    """
    groups = list(runs[y].unique())
    variants = list(runs[hue].unique())
    # Colour and marker tell the groups apart, and the marker's filling tells the variants.
    fills = [DOT_FILLS[k % len(DOT_FILLS)] for k in range(len(variants))]
    figure, panels = make_panels(runs, panel, most_across=3, row_height=1.1 + 0.36 * len(groups))
    for ax, part in panels:
        for (group, variant), values in part.groupby([y, hue], sort=False)[x]:
            k = variants.index(variant)
            place = groups.index(group) + DOTS_SHARE * (k + 0.5) / len(variants) - DOTS_SHARE / 2
            look = look_of(group)
            ax.errorbar(
                values.mean(),
                place,
                xerr=values.std(),
                linewidth=1,
                color=look.colour,
                marker=look.marker,
                fillstyle=fills[k],
            )
        label_rows(ax, groups, xlabel)
    for variant, fill in zip(variants, fills, strict=True):
        # A grey dot that is drawn nowhere but in the legend.
        panels[-1].ax.plot([], [], "o", color="0.3", label=label_of(variant), fillstyle=fill)
    add_legend(figure, hue)
    return figure


@figure_style()
def curves(
    runs: pd.DataFrame,
    *,
    x: str,
    y: str,
    hue: str,
    xlabel: str,
    ylabel: str,
    panel: str | None = None,
    log: str = "",
    timings: bool = False,
) -> Figure:
    """The mean of `y` against `x`, with whiskers of one standard error.

    So that equal curves all show, later ones have smaller markers, and whiskers stand side by side.

    Parameters
    ----------
    runs : DataFrame
        A row for each measurement.
    x, y, hue : str
        The columns of the two axes, and of the curve.
    xlabel, ylabel : str
        The axes' labels, with their units.
    panel : str, optional
        A column. Each of its values gets a panel.
    log : {"", "x", "y", "xy"}
        The logarithmic axes.
    timings : bool
        Whether to draw the median within its range instead.
    """
    names = runs[hue].unique()
    few_panels = panel and runs[panel].nunique() <= 4
    most_across = 2 if few_panels else 3
    figure, panels = make_panels(runs, panel, most_across, PANEL_HEIGHT)
    for ax, part in panels:
        for k, name in enumerate(names):
            points = _curve_points(part[part[hue] == name], x, y, timings)
            _draw_curve(ax, name, points, k, len(names))
        ax.set(xlabel=xlabel, ylabel=ylabel)
        for axis in log:
            use_log_scale(ax, axis)
        if "x" not in log and part[x].dtype.kind == "i":
            # By default it wants two ticks, and takes fractions if there is only one value.
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6, min_n_ticks=1))
    add_legend(figure, hue)
    return figure


def _curve_points(runs: pd.DataFrame, x: str, y: str, timings: bool) -> pd.DataFrame:
    """For each value of `x`: the "middle" of `y`, and the "low" and "high" ends of its whisker."""
    values = runs.groupby(x)[y]
    if timings:
        return pd.DataFrame({"middle": values.median(), "low": values.min(), "high": values.max()})
    mean = values.mean()
    error = values.sem()
    return pd.DataFrame({"middle": mean, "low": mean - error, "high": mean + error})


def _draw_curve(ax: Axes, name: Hashable, points: pd.DataFrame, k: int, count: int) -> None:
    """Curve number `k` of `count`, from 0, drawn so that it hides no equal curve before it."""
    look = look_of(name)
    marker_size = 6.0
    if count > 1:
        marker_size = 10 - 6.5 * k / (count - 1)  # from 10 for the first to 3.5 for the last
    ax.plot(
        points["middle"],
        color=look.colour,
        linestyle=LINE_STYLES[k % len(LINE_STYLES)],
        marker=look.marker,
        markersize=marker_size,
        markerfacecolor="none",
        markeredgewidth=1.2,
        label=label_of(name),
    )
    whiskers = ax.vlines(
        points.index, points["low"], points["high"], color=look.colour, linewidth=1, alpha=0.7
    )
    shift = WHISKER_GAP * (k - (count - 1) / 2)
    figure = cast(Figure, ax.figure)
    whiskers.set_transform(offset_copy(ax.transData, figure, shift, units="points"))


@figure_style()
def scatter(
    runs: pd.DataFrame,
    *,
    x: str,
    y: str,
    hue: str,
    xlabel: str,
    ylabel: str,
    panel: str | None = None,
) -> Figure:
    """A point for each `hue` at its mean `x` and `y`, with whiskers of one standard error.

    Parameters
    ----------
    runs : DataFrame
        A row for each measurement.
    x, y, hue : str
        The columns of the two axes, and of the point.
    xlabel, ylabel : str
        The axes' labels, with their units.
    panel : str, optional
        A column. Each of its values gets a panel.
    """
    figure, panels = make_panels(runs, panel, most_across=3, row_height=PANEL_HEIGHT)
    for ax, part in panels:
        for name, values in part.groupby(hue, sort=False):
            look = look_of(name)
            mean_x = values[x].mean()
            mean_y = values[y].mean()
            ax.errorbar(
                mean_x,
                mean_y,
                xerr=values[x].sem(),
                yerr=values[y].sem(),
                color=look.colour,
                linewidth=1,
                alpha=0.5,
            )
            ax.plot(
                mean_x,
                mean_y,
                color=look.colour,
                linestyle="",
                marker=look.marker,
                markersize=9,
                markerfacecolor="none",
                markeredgewidth=1.6,
                label=label_of(name),
            )
        ax.set(xlabel=xlabel, ylabel=ylabel)
    add_legend(figure, hue)
    return figure


@figure_style()
def rank_diagram(
    ranks: Mapping[str, float],
    alike: Sequence[Sequence[str]],
    *,
    xlabel: str = "mean rank (1 is best)",
    critical_difference: float | None = None,
) -> Figure:
    """Mean ranks, a line to a method. A bar joins a group that does not differ significantly.

    Parameters
    ----------
    ranks, alike
        As `rank_methods` gives them: each method's mean rank, and the groups. A group's bar has a
        dot for each of its methods.
    xlabel : str
        The axis's label.
    critical_difference : float, optional
        Nemenyi's critical difference, to draw as a scale if his test made the groups.
    """
    # y grows downwards. The methods' labels are at 0, 1, 2 and so on. Above them, at negative y,
    # come the groups' bars, then the critical difference, and at the top the axis of ranks.
    order = sorted(ranks, key=lambda name: ranks[name])
    bar_gap = 0.5
    headroom = 0.6 + bar_gap * len(alike)
    left = 0.9
    last_rank: float = len(order)
    if critical_difference:
        headroom += 1.2
        last_rank = max(last_rank, 1 + critical_difference)
    figure, ax = plt.subplots(figsize=(6, 0.7 + 0.22 * (headroom + len(order))))

    for place, name in enumerate(order):
        # Down from the axis, and then left to the label, with a marker at the corner.
        xs = [ranks[name], ranks[name], left]
        ys = [-headroom, place, place]
        look = look_of(name)
        ax.plot(xs, ys, linewidth=1.2, color=look.colour, marker=look.marker, markevery=[1])
    for place, group in enumerate(alike):
        xs = [ranks[name] for name in group]
        ys = [-0.8 - bar_gap * place] * len(group)
        ax.plot(xs, ys, "ko-", linewidth=2.5, markersize=5, markerfacecolor="white")
    if critical_difference:
        _draw_critical_difference(ax, critical_difference, y=1 - headroom)

    labels = [f"{label_of(name, 24)} ({ranks[name]:.2f})" for name in order]
    ax.set_yticks(range(len(order)), labels)
    ax.set(xlim=(left, last_rank + 0.1), ylim=(len(order) - 0.5, -headroom))
    ax.xaxis.set(
        ticks_position="top",
        label_position="top",
        label_text=xlabel,
        major_locator=MaxNLocator(integer=True),
    )
    ax.grid(False)
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    return figure


def _draw_critical_difference(ax: Axes, difference: float, y: float) -> None:
    """A line of that length from rank 1, with its value just above it."""
    ax.plot([1, 1 + difference], [y, y], color="0.3", marker="|", markersize=9, markeredgewidth=1.5)
    backing = {"facecolor": "white", "pad": 0}  # hides the methods' lines behind the words
    ax.text(1.05, y - 0.25, f"critical difference {difference:.2f}", size=9, bbox=backing)


def save_figure(pdf: Path, png: Path, figure: Figure, caption: str, folded: str = "") -> None:
    """Write both files, close the figure, and show it above its numbered caption.

    `folded` is a title under which to fold it away. The notebook holds the image itself, so that
    it shows wherever the notebook is opened. The web page links to `png` instead.
    """
    with figure_style():  # ticks are made, and the PDF's kind of font is read, only on saving
        figure.savefig(pdf, bbox_inches="tight", metadata={"CreationDate": None})
        figure.savefig(png, dpi=SAVED_PIXELS_PER_INCH, bbox_inches="tight")
    plt.close(figure)

    number = _figure_numbers.setdefault(png.stem, len(_figure_numbers) + 1)
    files = [pdf.name, png.name]
    width = int(figure.get_figwidth() * SHOWN_PIXELS_PER_INCH)
    if folded:
        image = f'<img src="{data_url(png)}" width="{width}" alt="{escape(caption)}">'
        show_html(image + paragraph(caption), caption, files, f"Figure {number}. {folded}")
    else:
        # IPython 7, which Colab has, knows no `alt=`.
        picture = Image(png.read_bytes(), width=width, metadata={"alt": caption})
        display(picture, metadata={"roughkit": {"files": files}})
        say(f"Figure {number}.", caption)
