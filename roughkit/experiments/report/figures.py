"""The kit's figures. A method keeps its colour and marker throughout a run, and nothing in them is random."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Image, display
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import offset_copy

from ...drawing import PALETTE, TRUE_TYPE, font_family, shorten
from .export import number_text, paragraph, say, show_html

COLOURS = [*PALETTE, "#332288", "#882255", "#000000", "#8C510A", *sns.color_palette("tab20b")[1::2]]
MARKERS = "os^Dvp*X<>Phd"
DPI, PIXELS_PER_INCH = 130, 90  # as saved, and as shown

_labels: dict[Any, str] = {}  # a name's place here gives it its colour and marker
_numbers: dict[str, int] = {}


def set_style() -> None:
    """Begin a run: no name has a label or a colour yet, and no figure a number."""
    _labels.clear()
    _numbers.clear()
    details = {
        "grid.color": "0.92",
        "axes.formatter.limits": (-9, 9),
        "axes.formatter.useoffset": False,
    }  # no 1e-5
    sns.set_theme(style="whitegrid", palette=PALETTE, font_scale=0.9, rc=details)
    plt.rcParams.update(
        {"font.family": font_family(), "figure.constrained_layout.use": True, **TRUE_TYPE}
    )


def label_methods(labels: Mapping[Any, str]) -> None:
    """Show each name by its label in every later figure, and hand out colours and markers in this order.

    Parameters
    ----------
    labels : mapping
        From a name in the runs, such as a method's, to the text that readers see.
    """
    _labels.update(labels)


def bars(runs: pd.DataFrame, *, x: str, y: str, hue: str, xlabel: str, log: bool = True) -> Figure:
    """Horizontal bars at the median of `x`, grouped by `y`, with whiskers from its least to its greatest value.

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
    groups, names = list(runs[y].unique()), runs[hue].unique()
    figure, ax = plt.subplots(figsize=(8.5, 1.3 + len(groups) * (0.12 + 0.17 * len(names))))
    step = 0.84 / len(names)
    for k, name in enumerate(names):
        spread = runs[runs[hue] == name].groupby(y)[x].agg(["min", "median", "max"]).reindex(groups)
        places, middle = np.arange(len(groups)) - 0.42 + (k + 0.5) * step, spread["median"]
        whiskers, ink = [middle - spread["min"], spread["max"] - middle], _look(name)["color"]
        ax.barh(
            places,
            middle,
            0.8 * step,
            xerr=whiskers,
            fc=ink,
            ec=ink,
            label=_text(name),
            error_kw={"lw": 0.9},
        )
        for place, value in zip(places, middle, strict=True):
            ax.text(
                1.01, place, _tick(value), size=8.5, va="center", transform=ax.get_yaxis_transform()
            )
    _rows(ax, groups, f"{xlabel}, log scale" if log else xlabel)
    ax.text(1.01, 1.005, "median", size=8.5, transform=ax.transAxes)
    if log and (runs[x] > 0).any():
        _log(ax, "x")
        ax.set_xlim(left=10 ** np.floor(np.log10(runs.loc[runs[x] > 0, x].min() / 1.5)))
    return _with_legend(figure, hue)


def dots(runs: pd.DataFrame, *, x: str, y: str, hue: str, panel: str, xlabel: str) -> Figure:
    """The mean of `x` with one standard deviation either side, a line for each `y` and a panel for each `panel`.

    Parameters
    ----------
    runs : DataFrame
        A row for each measurement.
    x, y, hue, panel : str
        The columns of the numbers, of the line, of the dot within its line, and of the panel.
    xlabel : str
        The axis's label, with its unit.
    """
    groups, variants = list(runs[y].unique()), list(runs[hue].unique())
    figure, panels = _panels(runs, panel, 3, 1.1 + 0.36 * len(groups))
    fills: Any = [
        {"fillstyle": fill}
        for fill in ["full", "none", "left", "right", "top", "bottom"] * len(variants)
    ]
    for ax, part in panels:
        for (group, variant), values in part.groupby([y, hue], sort=False)[x]:
            k = variants.index(variant)
            place = groups.index(group) + 0.6 * (k + 0.5) / len(variants) - 0.3
            ax.errorbar(
                values.mean(), place, xerr=values.std(), linewidth=1, **_look(group), **fills[k]
            )
        _rows(ax, groups, xlabel)
    for k, variant in enumerate(variants):
        ax.plot([], [], "o", color="0.3", label=_text(variant), **fills[k])
    return _with_legend(figure, hue)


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

    So that equal curves all show, later ones have smaller markers, and the whiskers stand side by side.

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
    figure, panels = _panels(runs, panel, 2 if panel and runs[panel].nunique() <= 4 else 3, 3.0)
    for ax, part in panels:
        for k, name in enumerate(names):
            values, look = part[part[hue] == name].groupby(x)[y], _look(name)
            middle = values.median() if timings else values.mean()
            low, high = (
                (values.min(), values.max())
                if timings
                else (middle - values.sem(), middle + values.sem())
            )
            size = 10 - 6.5 * k / (len(names) - 1) if len(names) > 1 else 6
            ax.plot(
                middle,
                ls=["-", "--", ":", "-."][k % 4],
                ms=size,
                mfc="none",
                mew=1.2,
                label=_text(name),
                **look,
            )
            whiskers = ax.vlines(
                middle.index, low, high, color=look["color"], linewidth=1, alpha=0.7
            )
            whiskers.set_transform(
                offset_copy(ax.transData, figure, 1.8 * (k - (len(names) - 1) / 2), units="points")
            )
        ax.set(xlabel=xlabel, ylabel=ylabel)
        for axis in log:
            _log(ax, axis)
        if "x" not in log and part[x].dtype.kind == "i":
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6))
    return _with_legend(figure, hue)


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
    figure, panels = _panels(runs, panel, 3, 3.0)
    for ax, part in panels:
        for name, values in part.groupby(hue, sort=False):
            point = values[x].mean(), values[y].mean()
            ax.errorbar(
                *point,
                values[y].sem(),
                values[x].sem(),
                color=_look(name)["color"],
                lw=1,
                alpha=0.5,
            )
            ax.plot(*point, ls="", ms=9, mfc="none", mew=1.6, label=_text(name), **_look(name))
        ax.set(xlabel=xlabel, ylabel=ylabel)
    return _with_legend(figure, hue)


def rank_diagram(
    ranks: Mapping[str, float],
    alike: Sequence[Sequence[str]],
    *,
    xlabel: str = "mean rank (1 is best)",
    critical_difference: float | None = None,
) -> Figure:
    """Mean ranks, a line to a method. A bar joins a group that does not differ significantly, with a dot for each.

    Parameters
    ----------
    ranks, alike
        As `rank_methods` gives them: each method's mean rank, and the groups.
    xlabel : str
        The axis's label.
    critical_difference : float, optional
        Nemenyi's critical difference, to draw as a scale if his test made the groups.
    """
    order = sorted(ranks, key=ranks.__getitem__)
    top = 0.6 + 0.5 * len(alike) + (1.2 if critical_difference else 0)
    figure, ax = plt.subplots(figsize=(6, 0.7 + 0.22 * (top + len(order))))
    for place, name in enumerate(order):
        ax.plot(
            [ranks[name], ranks[name], 0.9],
            [-top, place, place],
            lw=1.2,
            markevery=[1],
            **_look(name),
        )
    for place, group in enumerate(alike):
        ax.plot(
            [ranks[name] for name in group],
            [-0.8 - 0.5 * place] * len(group),
            "ko-",
            lw=2.5,
            ms=5,
            mfc="white",
        )
    if critical_difference:
        ax.plot(
            [1, 1 + critical_difference],
            [1 - top] * 2,
            color="0.3",
            marker="|",
            markersize=9,
            mew=1.5,
        )
        ax.text(
            1.05,
            0.75 - top,
            f"critical difference {critical_difference:.2f}",
            size=9,
            bbox={"fc": "w", "pad": 0},
        )
    ax.set_yticks(range(len(order)), [f"{_text(name, 24)} ({ranks[name]:.2f})" for name in order])
    ax.set(
        xlim=(0.9, max(len(order), 1 + (critical_difference or 0)) + 0.1),
        ylim=(len(order) - 0.5, -top),
    )
    ax.xaxis.set(
        ticks_position="top",
        label_position="top",
        label_text=xlabel,
        major_locator=MaxNLocator(integer=True),
    )
    ax.grid(False)
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    return figure


def save_figure(pdf: Path, png: Path, figure: Figure, caption: str, folded: str = "") -> None:
    """Write both files; show the figure above its numbered caption, and close it."""
    figure.savefig(pdf, bbox_inches="tight", metadata={"CreationDate": None})
    figure.savefig(png, dpi=DPI, bbox_inches="tight")
    plt.close(figure)
    files, data, width = (
        [pdf.name, png.name],
        png.read_bytes(),
        int(figure.get_figwidth() * PIXELS_PER_INCH),
    )
    number = f"Figure {_numbers.setdefault(png.stem, len(_numbers) + 1)}."  # by name, as a cell may run twice
    if folded:
        image = f'<img src="data:image/png;base64,{b64encode(data).decode()}" width="{width}" alt="{escape(caption)}">'
        show_html(image + paragraph(caption), caption, files, f"{number} {folded}")
    else:
        display(Image(data, width=width, alt=caption), metadata={"roughkit": {"files": files}})
        say(number, caption)


def _look(name: Any) -> dict[str, Any]:
    """A name's colour and marker, from when it is first seen."""
    _labels.setdefault(name, name)
    slot = list(_labels).index(name)
    return {"color": COLOURS[slot % len(COLOURS)], "marker": MARKERS[slot % len(MARKERS)]}


def _text(name: Any, width: int = 44) -> str:
    text = shorten(_labels.get(name, name), width, 3).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text  # legends hide labels that start so


def _tick(value: float, _: Any = None) -> str:
    return (
        "–" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 100 else number_text(value, 3)
    )


def _log(ax: plt.Axes, which: str) -> None:
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    low, high = axis.get_view_interval()
    ticks = LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,))
    axis.set(
        major_locator=ticks, major_formatter=FuncFormatter(_tick), minor_formatter=NullFormatter()
    )


def _rows(ax: Any, groups: Sequence[Any], xlabel: str) -> None:
    ax.set_yticks(range(len(groups)), [_text(group, 30) for group in groups])
    ax.set(ylim=(len(groups) - 0.5, -0.5), xlabel=xlabel)
    ax.tick_params(labelleft=ax.get_subplotspec().is_first_col())
    ax.grid(False, axis="y")


def _panels(
    runs: pd.DataFrame, panel: str | None, across: int, height: float
) -> tuple[Figure, list[Any]]:
    parts = dict(iter(runs.groupby(panel, sort=False))) if panel else {"": runs}
    across = min(across, len(parts))
    down = (len(parts) - 1) // across + 1
    figure = plt.figure(figsize=(7, 4) if across == 1 else (9.5, 0.4 + height * down))
    axes = [
        figure.add_subplot(down, across, k, title=_text(name, 30))
        for k, name in enumerate(parts, 1)
    ]
    return figure, list(zip(axes, parts.values(), strict=True))


def _with_legend(figure: Figure, hue: str) -> Figure:
    """Numbers mean nothing alone, so a legend of them is headed by their column's name."""
    entries = {
        label: mark
        for ax in figure.axes
        for mark, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    if len(entries) > 1:
        longest = max(len(line) for label in entries for line in label.splitlines() or [""])
        across = max(1, min(len(entries), int(figure.get_figwidth() / (0.7 + 0.075 * longest))))
        title = (
            _text(hue)
            if all(label.lstrip("-").replace(".", "").isdigit() for label in entries)
            else None
        )
        figure.legend(
            entries.values(),
            entries,
            title=title,
            loc="outside upper center",
            ncols=across,
            frameon=False,
        )
        figure.set_figheight(figure.get_figheight() + 0.2 * ((len(entries) - 1) // across))
    return figure
