"""Drawing a tree from a plain list of its nodes.

The tree runs from left to right. A *tip* is a node at which the picture ends: a leaf, or a subtree
that is cut off. Each tip has a line to itself, so that labels of any length stay apart. In the
axes' coordinates, x is a node's depth, and y counts those lines from the top.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, cast

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine

from ..drawing import PALETTE, TRUE_TYPE, font_family, shorten

# By default, as many levels are drawn as stay within both of these limits.
LEGIBLE_DEPTH = 5
LEGIBLE_TIPS = 28
MOST_TIPS = 3 * LEGIBLE_TIPS  # further ones are left out, whatever depth is asked for

# The longest labels, in letters.
ATTRIBUTE_LETTERS = 16
BRANCH_LETTERS = 20
VERDICT_LETTERS = 44

FONT_POINTS = 9
LETTER_INCHES = 0.08
LINE_INCHES = 0.4  # in a figure of our own
LEAST_LINE_INCHES = 0.28  # in lower lines than this, the font shrinks
MARGIN_INCHES = 0.4  # above the lines, and below them for the note

# How far before a node's x its branch bends, its branch's label starts, and a tip's box starts.
BEND = 0.72
BRANCH_LABEL = 0.7
TIP_BOX = 0.15

# How far the axes reach before the root's x, and after the last level's.
BEFORE_ROOT = 0.3
AFTER_TIPS = 0.5

Path = tuple[Hashable, ...]  # the branches from the root to a node, which identify it


class PlainNode(NamedTuple):
    """All that the picture needs to know of a node."""

    path: Path
    branch: str  # the label of the branch that leads to it
    attribute: str | None  # what it tests; None at a leaf
    verdict: str  # its largest class, with its counts
    majority: int  # the number of that class, which chooses a colour


class Layout(NamedTuple):
    """What is drawn, and where."""

    nodes: list[PlainNode]
    y: dict[Path, float]
    tips: set[Path]
    depth: int


class TrueTypeFigure(Figure):
    """A figure that is saved with TrueType fonts, whatever Matplotlib's global settings say.

    Matplotlib reads the font type only while it saves, so it cannot be set while drawing.
    """

    def savefig(self, fname: Any, **options: Any) -> None:
        # A PDF of many pages embeds its fonts later, when it is closed. A page that was written
        # for another font type than that would be garbled.
        settings = {} if isinstance(fname, PdfPages) else TRUE_TYPE
        with plt.rc_context(settings):
            super().savefig(fname, **options)


def draw_tree(nodes: Sequence[PlainNode], ax: Axes | None, max_depth: int | None) -> Figure:
    """Draw the top of a tree, given all its nodes depth-first. Without axes, make a new figure."""
    if max_depth is None:
        max_depth = _legible_depth(nodes)
    layout = _lay_out(nodes, max_depth)
    note = _note(nodes, layout)
    if ax is None:
        ax = _new_axes(layout, note)
    style = _text_style(ax, len(layout.tips))
    for node in layout.nodes:
        if node.path:
            _draw_branch(ax, node, layout, style)
        _draw_box(ax, node, layout, style)

    if note:
        ax.text(0.01, 0, note, transform=ax.transAxes, va="top", color="0.3", **style)
    ax.set_xlim(-BEFORE_ROOT, layout.depth + AFTER_TIPS)
    ax.set_ylim(len(layout.tips) - 0.4, -0.6)  # y runs downwards
    ax.set_axis_off()
    return cast(Figure, ax.figure)


def _note(nodes: Sequence[PlainNode], layout: Layout) -> str:
    """The line under a picture that is cut off. It is empty under a whole tree."""
    leaves = [node.path for node in nodes if node.attribute is None]
    if layout.tips.issuperset(leaves):
        return ""
    return f"The top of a tree of {len(leaves)} leaves; … marks a subtree, named by its majority."


def _tips(nodes: Sequence[PlainNode], depth: int) -> list[Path]:
    """The tips of a picture that goes to this depth: the nodes there, and the leaves before it."""
    return [
        node.path
        for node in nodes
        if len(node.path) == depth or (len(node.path) < depth and node.attribute is None)
    ]


def _legible_depth(nodes: Sequence[PlainNode]) -> int:
    """The greatest depth at which the picture has few enough tips, but at least 1."""
    for depth in range(LEGIBLE_DEPTH, 1, -1):
        if len(_tips(nodes, depth)) <= LEGIBLE_TIPS:
            return depth
    return 1


def _lay_out(nodes: Sequence[PlainNode], max_depth: int) -> Layout:
    """Give each tip a line, and put each node midway between the first and last tip below it."""
    tips = _tips(nodes, max_depth)[:MOST_TIPS]
    lines_below: dict[Path, list[int]] = {}
    for line, tip in enumerate(tips):
        for depth in range(len(tip) + 1):
            lines_below.setdefault(tip[:depth], []).append(line)
    y = {path: (lines[0] + lines[-1]) / 2 for path, lines in lines_below.items()}
    shown = [node for node in nodes if node.path in y]
    return Layout(shown, y, set(tips), depth=max(len(tip) for tip in tips))


def _level_inches(layout: Layout) -> float:
    """The width that one level needs for its names and labels."""
    # A leaf counts with the four letters of "None", which does no harm.
    longest_name = max(len(str(node.attribute)) for node in layout.nodes)
    name_letters = min(longest_name, ATTRIBUTE_LETTERS)
    branch_letters = max(len(_branch_label(node)) for node in layout.nodes)
    # A name is centred on its level, and must end before the branches bend. A branch's label has
    # only part of a level, which it shares with half of the next name.
    room_for_names = 2 * name_letters + 2
    room_for_branches = 1.6 * branch_letters + 0.5 * name_letters
    return LETTER_INCHES * max(ATTRIBUTE_LETTERS, room_for_names, room_for_branches)


def _new_axes(layout: Layout, note: str) -> Axes:
    """Axes in a new figure of the size that the layout and its note need.

    We place them ourselves. A layout engine would narrow the levels to fit a long verdict or note.
    """
    level_inches = _level_inches(layout)
    axes_width = level_inches * (BEFORE_ROOT + layout.depth + AFTER_TIPS)
    axes_height = LINE_INCHES * len(layout.tips)

    tips = [node for node in layout.nodes if node.path in layout.tips]
    verdict_letters = max(len(_tip_label(node)) for node in tips)
    verdicts_end = level_inches * (BEFORE_ROOT + layout.depth) + LETTER_INCHES * verdict_letters
    width = max(axes_width, verdicts_end, LETTER_INCHES * len(note))
    height = axes_height + 2 * MARGIN_INCHES

    # With layout="none", saving would bring in the engine of the global settings.
    no_engine = PlaceHolderLayoutEngine(adjust_compatible=True, colorbar_gridspec=True)
    figure = plt.figure(figsize=(width, height), layout=no_engine, FigureClass=TrueTypeFigure)
    if "inline" in plt.get_backend():
        plt.close(figure)  # or a notebook would show both pyplot's figure and the returned one
    return figure.add_axes((0, MARGIN_INCHES / height, axes_width / width, axes_height / height))


def _text_style(ax: Axes, n_lines: int) -> dict[str, Any]:
    """Options for `ax.text`: a size that fits the lines, and no reading of a `$` as maths."""
    line_inches = ax.bbox.height / ax.figure.dpi / n_lines
    size = FONT_POINTS * min(1, line_inches / LEAST_LINE_INCHES)
    return {"family": font_family(), "parse_math": False, "size": size}


def _branch_label(node: PlainNode) -> str:
    return shorten(node.branch.strip(), BRANCH_LETTERS, lines=1)


def _tip_label(node: PlainNode) -> str:
    verdict = shorten(node.verdict, VERDICT_LETTERS, lines=1)
    if node.attribute is None:
        return verdict
    return f"{verdict} …"


def _draw_branch(ax: Axes, node: PlainNode, layout: Layout, style: dict[str, Any]) -> None:
    """A line with two bends from the node's parent to the node, and its label just above it."""
    x = len(node.path)
    y = layout.y[node.path]
    parent_y = layout.y[node.path[:-1]]
    end = x - TIP_BOX if node.path in layout.tips else x
    ax.plot([x - 1, x - BEND, x - BEND, end], [parent_y, parent_y, y, y], color="0.55", linewidth=1)
    ax.text(x - BRANCH_LABEL, y - 0.04, _branch_label(node), va="bottom", **style)


def _draw_box(ax: Axes, node: PlainNode, layout: Layout, style: dict[str, Any]) -> None:
    """A tip's verdict in the colour of its class, or another node's attribute on white."""
    x = len(node.path)
    y = layout.y[node.path]
    box: dict[str, Any] = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": "0.4"}
    if node.path not in layout.tips:
        label = shorten(node.attribute, ATTRIBUTE_LETTERS)
        ax.text(x, y, label, ha="center", va="center", bbox=box, **style)
        return
    box["facecolor"] = _pale(PALETTE[node.majority % len(PALETTE)])
    ax.text(x - TIP_BOX, y, _tip_label(node), ha="left", va="center", bbox=box, **style)


def _pale(colour: str) -> list[float]:
    """Three parts of the colour with seven of white, on which black text is legible."""
    return [0.7 + 0.3 * channel for channel in to_rgb(colour)]
