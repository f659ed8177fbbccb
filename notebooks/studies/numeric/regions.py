"""A picture of the positive region under neighbourhoods, and under fuzzy similarity.

The table has two numeric attributes, in cm, so each row is a point. Both panels also outline the
rows that are like one *centre*: the row with the lowest fuzzy degree in the positive region.
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import figure_style

MARKERS = "os^"
CAPTION = (
    "Left: filled points are in the positive region, "
    "and the ellipse holds the neighbours of the flower at the cross. "
    "Right: a larger point has a higher degree. "
    "Similarity to the cross is one half at the dashed line, and ends at the solid one."
)


@figure_style()
def draw(table: rk.DecisionTable, radius: float) -> Figure:
    """Neighbourhoods on the left, and fuzzy similarity on the right."""
    frame = table.to_frame()
    points = frame[list(table.attributes)].to_numpy(float)
    classes = frame[table.decision]
    inside = rk.positive_region(table, relation=rk.Neighbourhood(radius))
    degrees = rk.positive_region(table, relation=rk.FuzzySimilarity())

    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 4), sharex=True, sharey=True)
    for number, name in enumerate(classes.unique()):
        rows = (classes == name).to_numpy()
        colour = f"C{number}"
        look = {"marker": MARKERS[number % len(MARKERS)], "edgecolors": colour}
        left.scatter(*points[rows & inside].T, color=colour, label=name, **look)
        left.scatter(*points[rows & ~inside].T, color="none", **look)
        areas = 3 + 60 * degrees[rows]  # a degree of 0 still shows
        right.scatter(*points[rows].T, s=areas, color=(colour, 0.4), **look)

    centre = points[degrees.argmin()]
    _outline_neighbourhood(left, points, centre, radius)
    _outline_similarity(right, points, centre)
    left.set_title(f"neighbourhoods of radius {radius:g}")
    right.set_title("fuzzy similarity")
    across, up = table.attributes
    for ax in (left, right):
        ax.plot(*centre, "k+", markersize=12)
        ax.set(xlabel=f"{across} (cm)", ylabel=f"{up} (cm)")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def _unit_circle() -> np.ndarray:
    """Points round the circle, with a row of x and y for each."""
    angles = np.linspace(0, 2 * np.pi, 101)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _outline_neighbourhood(ax: Axes, points: np.ndarray, centre: np.ndarray, radius: float) -> None:
    """The radius is a share of each column's range, so in cm the circle is an ellipse."""
    ellipse = centre + radius * np.ptp(points, axis=0) * _unit_circle()
    ax.plot(*ellipse.T, color="black", linewidth=1)


def _outline_similarity(ax: Axes, points: np.ndarray, centre: np.ndarray) -> None:
    """Similarity is 1 - |x| - |y|, in standard deviations, so each level of it is a diamond."""
    circle = _unit_circle()
    diamond = circle / np.abs(circle).sum(axis=1, keepdims=True)
    deviations = points.std(axis=0, ddof=1)
    for similarity, style in [(0, "-"), (0.5, "--")]:
        outline = centre + (1 - similarity) * deviations * diamond
        ax.plot(*outline.T, color="black", linestyle=style, linewidth=1)
