"""The picture of the first lesson."""

from collections.abc import Collection
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

import roughkit as rk

REGIONS = {
    "lower": ("lower approximation: surely flu", "#9fd8c4"),
    "boundary": ("boundary: cannot say", "#f7d999"),
    "negative": ("negative region: surely no flu", "#d9d9d9"),
}


def draw_regions(
    frame: pd.DataFrame, ill: Collection[Any], across: str, down: str, order: list[str]
) -> Figure:
    """A box for each block of two attributes, coloured by its region. `order` lists the values of `across`."""
    found = rk.approximate(rk.DecisionTable.from_frame(frame), ill, [across, down])
    figure, ax = plt.subplots(figsize=(7.5, 3.3))
    lines = sorted(frame[down].unique())
    for (value, line), block in frame.groupby([across, down]):
        x, y = order.index(value), lines.index(line)
        [colour] = [
            colour
            for name, (_, colour) in REGIONS.items()
            if block.index[0] in getattr(found, name)
        ]
        ax.add_patch(Rectangle((x - 0.48, y - 0.46), 0.96, 0.92, facecolor=colour, edgecolor="0.4"))
        for k, label in enumerate(block.index):
            place = x + 0.36 * (k - (len(block) - 1) / 2)
            fill, ink = ("black", "white") if label in ill else ("white", "black")
            ax.plot(place, y, "o", markersize=30, markerfacecolor=fill, markeredgecolor="black")
            ax.text(place, y, label, color=ink, ha="center", va="center", size=12)
    ax.set_xticks(range(len(order)), order)
    ax.set_yticks(range(len(lines)), lines)
    ax.set(xlim=(-0.5, len(order) - 0.5), ylim=(-0.5, len(lines) - 0.5), xlabel=across, ylabel=down)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    keys = [
        Patch(facecolor=colour, edgecolor="0.4", label=text) for text, colour in REGIONS.values()
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False, columnspacing=1)
    return figure
