"""Parts that several figures share: panels, axes and the legend. Sizes are in inches."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from .cells import number_text
from .style import label_of

ONE_PANEL_SIZE = (7, 4)
FULL_WIDTH = 9.5  # of a figure with panels side by side
LEGEND_MARK_WIDTH = 0.7  # the sample of a line, with the space around it
LEGEND_LETTER_WIDTH = 0.075
LEGEND_ROW_HEIGHT = 0.2


class Panel(NamedTuple):
    """One plot of a figure, and the rows that it shows."""

    ax: Axes
    runs: pd.DataFrame


def make_panels(
    runs: pd.DataFrame, column: str | None, most_across: int, row_height: float
) -> tuple[Figure, list[Panel]]:
    """An empty figure with a titled panel for each value of `column`, or else with one panel."""
    parts = {"": runs}
    if column:
        parts = dict(list(runs.groupby(column, sort=False)))
    across = min(most_across, len(parts))
    down = math.ceil(len(parts) / across)
    if across == 1:
        figure = plt.figure(figsize=ONE_PANEL_SIZE)
    else:
        figure = plt.figure(figsize=(FULL_WIDTH, 0.4 + row_height * down))
    panels = []
    for number, (name, part) in enumerate(parts.items(), start=1):
        ax = figure.add_subplot(down, across, number, title=label_of(name, 30))
        panels.append(Panel(ax, part))
    return figure, panels


def label_rows(ax: Axes, groups: Sequence[Hashable], xlabel: str) -> None:
    """Put the groups down the y axis, at 0, 1, 2 and so on. Only panels on the left name them."""
    ax.set_yticks(range(len(groups)), [label_of(group, 30) for group in groups])
    ax.set(ylim=(len(groups) - 0.5, -0.5), xlabel=xlabel)
    place = ax.get_subplotspec()
    ax.tick_params(labelleft=place is None or place.is_first_col())
    ax.grid(False, axis="y")


def short_number(value: float) -> str:
    """A number for a figure: 12,345 or 0.123, and a dash for none."""
    if math.isnan(value):
        return "–"
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return number_text(value, digits=3)


def use_log_scale(ax: Axes, which: str) -> None:
    """Make the "x" or the "y" axis logarithmic, with ticks that read as plain numbers."""
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    low, high = axis.get_view_interval()
    # Over less than two powers of ten, ticks at those powers alone would be too few.
    multiples = [1, 2, 5] if high < 100 * low else [1]
    axis.set_major_locator(LogLocator(subs=multiples))
    axis.set_major_formatter(FuncFormatter(lambda value, position: short_number(value)))
    axis.set_minor_formatter(NullFormatter())


def add_legend(figure: Figure, column: str) -> None:
    """Put one legend above all panels, if they show more than one value of `column`."""
    marks: dict[str, Artist] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        marks.update(zip(labels, handles, strict=True))
    if len(marks) < 2:
        return

    longest_line = max(len(line) for label in marks for line in label.split("\n"))
    entry_width = LEGEND_MARK_WIDTH + LEGEND_LETTER_WIDTH * longest_line
    fitting = int(figure.get_figwidth() / entry_width)
    across = max(1, min(len(marks), fitting))

    title = None
    if all(label.lstrip("-").replace(".", "").isdigit() for label in marks):
        title = label_of(column)  # numbers mean nothing alone
    figure.legend(
        marks.values(), marks, title=title, loc="outside upper center", ncols=across, frameon=False
    )
    further_rows = math.ceil(len(marks) / across) - 1
    figure.set_figheight(figure.get_figheight() + LEGEND_ROW_HEIGHT * further_rows)
