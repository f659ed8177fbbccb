"""The picture and the closing answer of the first lesson.

A *block* holds the patients who agree on some attributes. It lies in the lower approximation if
all of them have flu, in the negative region if none has, and otherwise in the boundary.
"""

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

import roughkit as rk
from roughkit.experiments import figure_style


class Region(NamedTuple):
    label: str
    colour: str


LOWER = Region("lower approximation: surely flu", "#9fd8c4")
BOUNDARY = Region("boundary: cannot say", "#f7d999")
NEGATIVE = Region("negative region: surely no flu", "#d9d9d9")

# Blocks stand on a grid of whole numbers. A box is a little smaller than its cell of that grid.
BOX_WIDTH = 0.96
BOX_HEIGHT = 0.92
PATIENT_SPACING = 0.36
CAPTION = (
    "Each box holds the patients with the same headache and temperature. "
    "Patients with flu are black circles."
)


@figure_style()
def draw_regions(
    patients: pd.DataFrame, ill: Collection[Hashable], across: str, down: str, order: list[str]
) -> Figure:
    """A box for each block of the attributes `across` and `down`, coloured by its region.

    `ill` holds the labels of the rows with flu, and `order` the values of `across` from the left.
    """
    found = rk.approximate(rk.DecisionTable.from_frame(patients), ill, [across, down])
    down_values = sorted(patients[down].unique())
    figure, ax = plt.subplots(figsize=(7.5, 3.3))
    for (across_value, down_value), block in patients.groupby([across, down]):
        x = order.index(across_value)
        y = down_values.index(down_value)
        region = _region_of(block.index[0], found)  # a block is never split between regions
        corner = (x - BOX_WIDTH / 2, y - BOX_HEIGHT / 2)
        box = Rectangle(corner, BOX_WIDTH, BOX_HEIGHT, facecolor=region.colour, edgecolor="0.4")
        ax.add_patch(box)
        _draw_patients(ax, list(block.index), ill, x, y)

    ax.set_xticks(range(len(order)), order)
    ax.set_yticks(range(len(down_values)), down_values)
    ax.set(xlim=(-0.5, len(order) - 0.5), xlabel=across)
    ax.set(ylim=(-0.5, len(down_values) - 0.5), ylabel=down)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    keys = [
        Patch(facecolor=region.colour, edgecolor="0.4", label=region.label)
        for region in (LOWER, BOUNDARY, NEGATIVE)
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False, columnspacing=1)
    return figure


def _region_of(patient: Hashable, found: rk.Approximation) -> Region:
    if patient in found.lower:
        return LOWER
    if patient in found.boundary:
        return BOUNDARY
    return NEGATIVE


def _draw_patients(
    ax: Axes, patients: Sequence[Hashable], ill: Collection[Hashable], x: float, y: float
) -> None:
    """A row of labelled circles, centred on (x, y). Those of the ill are black."""
    middle = (len(patients) - 1) / 2
    for number, patient in enumerate(patients):
        place = x + PATIENT_SPACING * (number - middle)
        if patient in ill:
            fill = "black"
            ink = "white"
        else:
            fill = "white"
            ink = "black"
        ax.plot(place, y, "o", markersize=30, markerfacecolor=fill, markeredgecolor="black")
        ax.text(place, y, str(patient), color=ink, ha="center", va="center", size=12)


def answer(
    table: rk.DecisionTable,
    reducts: Sequence[Sequence[str]],
    best: rk.Reduct,
    flu: rk.Approximation,
) -> str:
    """Which symptoms the doctor needs, and for whom they are not enough."""
    choices = ", or ".join(" and ".join(reduct) for reduct in reducts)
    decided = rk.positive_region(table).sum()
    text = (
        f"The doctor needs only {len(best)} of the {len(table.attributes)} symptoms: {choices}. "
        f"These decide {decided} of the {len(table)} patients for certain."
    )
    if flu.boundary:
        text += f" For {' and '.join(map(str, flu.boundary))}, the symptoms are not enough."
    return text
