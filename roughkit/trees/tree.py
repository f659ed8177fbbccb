"""A grown tree: its size, text and rules."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..kernels.trees import ATTRIBUTE, CHILDREN, FIRST_CHILD, PARENT, VALUE
from ..rules import Rules
from ..rules.conditions import Conditions, cells_of, condition_text
from ..table import DecisionTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Node(NamedTuple):
    number: int
    path: Conditions
    attribute: Any  # None at a leaf


class Tree:
    """From `grow_tree`, or a fitted `RoughTreeClassifier`'s `tree_`. `print` gives each leaf's rows and errors."""

    def __init__(self, table: DecisionTable, nodes: np.ndarray, counts: np.ndarray) -> None:
        self._header, self._nodes, self._counts = table.take([0]), nodes, counts

    @property
    def n_nodes(self) -> int:
        return sum(1 for _ in self._walk())

    @property
    def n_leaves(self) -> int:
        return sum(node.attribute is None for node in self._walk())

    @property
    def depth(self) -> int:
        return max(len(node.path) for node in self._walk())

    @property
    def root(self) -> Any:
        """The attribute tested first, or None if the tree is one leaf."""
        return next(self._walk()).attribute

    def predict(self, table: DecisionTable) -> np.ndarray:
        """Each row's class, as its place in the training table's `classes`.

        A value with no branch gets the majority of its node.

        Parameters
        ----------
        table : DecisionTable
            The rows to classify. Attributes are found by name, and a binned one may come as numbers.
        """
        return self._votes(cells_of(table, self._header, self._tested)).argmax(axis=1)

    def rules(self) -> Rules:
        """A rule for each leaf and each decision found there."""
        leaves = [node for node in self._walk() if node.attribute is None]
        counts = self._counts[[leaf.number for leaf in leaves]]
        return Rules(self._header, [leaf.path for leaf in leaves], counts, self._counts[0])

    def plot(self, *, ax: "Axes | None" = None, max_depth: int | None = None) -> "Figure":
        """Draw the tree, and return the figure. As a cell's last line, it shows once.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default in a new figure of the size that the tree needs.
        max_depth : int, optional
            How many levels to draw. By default as many as stay legible.
        """
        from ..drawing import draw_tree

        return draw_tree(self, ax, max_depth)

    def __str__(self) -> str:
        lines = []
        for node in self._walk():
            test = (
                ["|   " * (len(node.path) - 1) + condition_text(self._header, *node.path[-1])]
                if node.path
                else []
            )
            lines.append(
                ": ".join([*test, self._verdict(node)] if node.attribute is None else test)
            )
        return "\n".join(filter(None, lines))

    __repr__ = __str__

    def _verdict(self, node: Node) -> str:
        counts = self._counts[node.number]
        wrong = counts.sum() - counts.max()
        return f"{self._header.classes[counts.argmax()]} ({counts.sum()}{f', {wrong} wrong' if wrong else ''})"

    def walk(self) -> Iterator[Node]:
        """The nodes, depth-first."""
        return self._walk()

    def _walk(self, max_depth: float = np.inf) -> Iterator[Node]:
        """The nodes, depth-first."""
        stack: list[tuple[int, Conditions]] = [(0, ())]
        while stack:
            number, path = stack.pop()
            column, first, children = self._nodes[
                number, [ATTRIBUTE, FIRST_CHILD, CHILDREN]
            ].tolist()
            yield Node(number, path, self._header.attributes[column] if column >= 0 else None)
            if len(path) < max_depth:
                below = range(first + children - 1, first - 1, -1)
                stack += [
                    (child, (*path, (column, int(self._nodes[child, VALUE])))) for child in below
                ]

    @cached_property
    def _tested(self) -> set[int]:
        return set(self._nodes[:, ATTRIBUTE].tolist()) - {-1}

    def _votes(self, cells: np.ndarray) -> np.ndarray:
        """The counts at the node where each row stops: a leaf, or the first with no branch for its value."""
        attributes, parents, values = self._nodes[:, [ATTRIBUTE, PARENT, VALUE]].astype(np.int64).T
        branches = (parents[1:] << 32) + values[
            1:
        ]  # in rising order, as nodes are numbered breadth-first
        stops, moving = np.zeros(len(cells), np.int64), np.arange(len(cells))
        while len(moving := moving[attributes[stops[moving]] >= 0]):
            wanted = (stops[moving] << 32) + cells[moving, attributes[stops[moving]]]
            found = branches[:-1].searchsorted(wanted)
            has_branch = branches[found] == wanted
            moving = moving[has_branch]
            stops[moving] = 1 + found[has_branch]
        return self._counts[stops]
