"""Drawing a tree, and the text settings that keep users' names readable in any figure. Private."""

import re
import textwrap
from functools import cache
from typing import Any, cast

import matplotlib.pyplot as plt
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from .rules.conditions import condition_text
from .trees import Tree

# Okabe and Ito's colour-blind-safe palette.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#555555", "#B8A400"]
CJK_FONTS = ["Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei",
             "Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "Arial Unicode MS"]  # fmt: skip
MOST_TIPS = 28  # leaves that fit one figure
TRUE_TYPE: Any = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
}  # publishers refuse Matplotlib's default, Type 3


@cache
def font_family() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *[name for name in CJK_FONTS if name in installed][:1]]


def shorten(text: Any, width: int = 24, lines: int = 2) -> str:
    """Wrap a name, cutting out its middle if it is too long: long names usually differ at an end."""
    text, room = str(text), width * lines - 2
    text = text if len(text) <= room + 1 else f"{text[: room // 2]}…{text[-(room // 2) :]}"
    return "\n".join(textwrap.wrap(text, width, break_on_hyphens=False))


def draw_tree(tree: Tree, ax: Axes | None = None, max_depth: int | None = None) -> Figure:
    """Draw left to right, a leaf to a line, so that labels of any length stay apart."""
    plt.rcParams.update(TRUE_TYPE)  # read only when the caller saves the figure
    if max_depth is None:
        max_depth = max(
            [1, *(d for d in range(1, min(tree.depth, 5) + 1) if len(_tips(tree, d)) <= MOST_TIPS)]
        )
    line = {path: k for k, path in enumerate(_tips(tree, max_depth)[: 3 * MOST_TIPS])}
    below = {
        node: [k for tip, k in line.items() if tip[: len(node.path)] == node.path]
        for node in tree._walk(max_depth)
    }
    nodes, depth = [node for node in below if below[node]], max(map(len, line))
    place = {node.path: (below[node][0] + below[node][-1]) / 2 for node in nodes}
    tests = {node.path: _test_text(tree, node.path) for node in nodes if node.path}
    if ax is None:
        # A level is as wide as the longest test needs, or the longest name; a letter takes about 0.08 inches.
        names = [min(len(str(node.attribute)), 16) for node in nodes]
        level = 0.08 * max(
            16, 2 * max(names) + 2, *(1.6 * len(test) + 0.5 * max(names) for test in tests.values())
        )
        _, ax = plt.subplots(
            figsize=(2.4 + level * depth, 0.8 + 0.4 * len(line)), layout="constrained"
        )
        if "inline" in plt.get_backend():
            plt.close()  # or a notebook would show both pyplot's figure and the one that is returned
    size = 9 * min(
        1, ax.bbox.height / ax.figure.dpi / len(line) / 0.28
    )  # smaller in given axes that are too low
    style: dict[str, Any] = {"family": font_family(), "parse_math": False, "size": size}
    for node in nodes:
        x, y, tip = len(node.path), place[node.path], node.path in line
        end = x - 0.15 if tip else x
        if node.path:
            ax.plot(
                [x - 1, x - 0.72, x - 0.72, end],
                [place[node.path[:-1]]] * 2 + [y] * 2,
                color="0.55",
                linewidth=1,
            )
            ax.text(x - 0.7, y - 0.04, tests[node.path], va="bottom", **style)
        label, colour = shorten(node.attribute, 16), [1.0] * 3
        if tip:
            label = shorten(tree._verdict(node), 44, 1) + ("" if node.attribute is None else " …")
            colour = [
                0.7 + 0.3 * part
                for part in to_rgb(PALETTE[tree._counts[node.number].argmax() % len(PALETTE)])
            ]
        box = {"boxstyle": "round,pad=0.3", "facecolor": colour, "edgecolor": "0.4"}
        ax.text(end, y, label, ha="left" if tip else "center", va="center", bbox=box, **style)
    if len(line) < tree.n_leaves or max_depth < tree.depth:
        note = f"The top of a tree of {tree.n_leaves} leaves; … marks a subtree, named by its majority."
        ax.text(0, 0, note, transform=ax.transAxes, va="top", color="0.3", **style)
    ax.set(xlim=(-0.3, depth + 0.5), ylim=(len(line) - 0.4, -0.6))
    ax.set_axis_off()
    return cast(Figure, ax.figure)


def _test_text(tree: Tree, path: Any) -> str:
    test = condition_text(tree._header, *path[-1], name="").strip()
    return shorten(re.sub(r"^(\S+) <  ≤", r"> \1, ≤", test).removeprefix("= "), 20, 1)


def _tips(tree: Tree, depth: int) -> list[Any]:
    return [
        node.path for node in tree._walk(depth) if node.attribute is None or len(node.path) == depth
    ]
