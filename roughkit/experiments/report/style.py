"""How figures look: Matplotlib's settings, and each method's label, colour and marker.

A *name* is a value in a column of the runs, such as "greedy". It keeps its label, colour and
marker throughout a run, so that a reader knows it from one figure to the next.
"""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import seaborn as sns

from ...drawing import PALETTE, TRUE_TYPE, font_family, shorten

COLOURS = [*PALETTE, "#332288", "#882255", "#000000", "#8C510A", *sns.color_palette("tab20b")[1::2]]
MARKERS = "os^Dvp*X<>Phd"
LABEL_LINES = 3  # a longer label loses its middle

# The label of each name that this run has seen. Its place here gives a name its colour and marker.
_labels: dict[Hashable, Any] = {}


class Look(NamedTuple):
    """How one name is drawn."""

    colour: Any  # in any form that Matplotlib takes
    marker: str


@contextmanager
def figure_style() -> Iterator[None]:
    """Draw in the kit's style. Matplotlib's own settings come back afterwards.

    Write `with figure_style():` around your drawing, or `@figure_style()` above its function.
    """
    style = _settings()
    before = {name: plt.rcParams[name] for name in style}
    plt.rcParams.update(style)
    try:
        yield
    finally:
        # `plt.rc_context` would also undo what Jupyter sets at the first figure, and Jupyter would
        # then show no later figure by itself.
        plt.rcParams.update(before)


def _settings() -> dict[Any, Any]:
    """The kit's style, as entries of Matplotlib's `rcParams`."""
    return {
        **sns.plotting_context("notebook", font_scale=0.9),
        **sns.axes_style("whitegrid"),
        **TRUE_TYPE,
        "axes.prop_cycle": plt.cycler(color=PALETTE),
        "axes.formatter.limits": (-9, 9),  # an axis shows 0.00001, not 1e-5
        "axes.formatter.useoffset": False,
        "figure.constrained_layout.use": True,
        "font.family": font_family(),
        "grid.color": "0.92",
    }


def label_methods(labels: Mapping[Any, str]) -> None:
    """Show each name by its label in every later figure. Colours and markers go in this order.

    Parameters
    ----------
    labels : mapping
        From a name in the runs, such as a method's, to the text that readers see.
    """
    _labels.update(labels)


def forget_labels() -> None:
    """Begin again with no name known, and so with the first colour."""
    _labels.clear()


def look_of(name: Hashable) -> Look:
    """A name's colour and marker. A name that is new gets the next ones.

    Parameters
    ----------
    name : hashable
        A name in the runs, such as a method's.
    """
    _labels.setdefault(name, name)
    place = list(_labels).index(name)
    return Look(COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)])


def label_of(name: Hashable, width: int = 44) -> str:
    """A name's label, in a form that Matplotlib prints as it is.

    Parameters
    ----------
    name : hashable
        A name in the runs, such as a method's.
    width : int
        The most letters in a line.
    """
    label = shorten(_labels.get(name, name), width, LABEL_LINES)
    label = label.replace("$", r"\$")  # or it would begin a formula
    if label.startswith("_"):  # a legend would hide it
        return f" {label}"
    return label
