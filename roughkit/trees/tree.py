"""A grown tree: its size, text, rules and predictions.

The tree is two arrays with a row for each node. Nodes are numbered breadth-first from the root at
0, and a node's children lie together in order of their codes. `counts[node, label]` training rows
of that class reached the node. These columns of `nodes` are read here:

    ATTRIBUTE               the table's column that the node tests; NO_ATTRIBUTE at a leaf
    FIRST_CHILD, CHILDREN   its first child's number, and how many children it has
    PARENT, CODE            its parent's number, and the value's code on the branch from there
    DEPTH                   how many tests lie between the root and it
"""

from collections.abc import Hashable, Iterator
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._checks import number
from ..kernels.trees import ATTRIBUTE, CHILDREN, CODE, DEPTH, FIRST_CHILD, NO_ATTRIBUTE, PARENT
from ..rules import Rules
from ..rules.conditions import Condition, Conditions, branch_text, condition_text
from ..rules.new_rows import cells_of_table
from ..table import DecisionTable
from .pruning import prune

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ROOT = 0


class Node(NamedTuple):
    number: int
    path: Conditions  # those on the branches from the root to here
    attribute: Hashable | None  # the name of what it tests; None at a leaf


class Tree:
    """From `grow_tree`, or a fitted `RoughTreeClassifier`'s `tree_`.

    `print` gives each leaf's rows and errors. `header` is the training table cut to one row, for
    its names, values and cuts. With class weights, a leaf decides by weighted counts, and still
    prints plain ones.
    """

    def __init__(
        self,
        table: DecisionTable,
        nodes: np.ndarray,
        counts: np.ndarray,
        weights: np.ndarray | None = None,
    ) -> None:
        self.header = table.take([0])
        self._nodes = nodes
        self._counts = counts
        self._weights = weights

    @property
    def n_nodes(self) -> int:
        return len(self._nodes)

    @property
    def n_leaves(self) -> int:
        return int((self._nodes[:, ATTRIBUTE] == NO_ATTRIBUTE).sum())

    @property
    def depth(self) -> int:
        return int(self._nodes[:, DEPTH].max())

    def pruned(self) -> "Tree":
        """A new tree, after C4.5's subtree replacement: what `grow_tree` gives by default."""
        weights = self._weights
        if weights is None:
            weights = np.ones(len(self.header.classes))
        nodes, counts = prune(self._nodes, self._counts, weights)
        return Tree(self.header, nodes, counts, self._weights)

    @property
    def root(self) -> Hashable | None:
        """The attribute tested first, or None if the tree is one leaf."""
        return next(self.walk()).attribute

    def walk(self) -> Iterator[Node]:
        """The nodes, depth-first, as `print` lists them."""
        stack: list[tuple[int, Conditions]] = [(ROOT, ())]
        while stack:
            node, path = stack.pop()
            fields = self._nodes[node].tolist()
            column = fields[ATTRIBUTE]
            if column == NO_ATTRIBUTE:
                yield Node(node, path, None)
                continue
            yield Node(node, path, self.header.attributes[column])
            children = range(fields[FIRST_CHILD], fields[FIRST_CHILD] + fields[CHILDREN])
            for child in reversed(children):  # so that the first child leaves the stack first
                branch = Condition(column, int(self._nodes[child, CODE]))
                stack.append((child, (*path, branch)))

    def predict(self, table: DecisionTable) -> np.ndarray:
        """Each row's class, as its place in the training table's `classes`.

        A value with no branch gets the majority of its node.

        Parameters
        ----------
        table : DecisionTable
            The rows to classify. Attributes are found by name, and a binned one may come as
            numbers.
        """
        cells = cells_of_table(table, self.header, self.tested_columns)
        return self.votes(cells).argmax(axis=1)

    @cached_property
    def tested_columns(self) -> set[int]:
        """The columns of `header` that some node tests."""
        return set(self._nodes[:, ATTRIBUTE].tolist()) - {NO_ATTRIBUTE}

    def votes(self, cells: np.ndarray) -> np.ndarray:
        """For each row, the class counts of the node where it stops, times any class weights.

        That is a leaf, or the first node with no branch for the row's value.

        Parameters
        ----------
        cells : array of int
            Rows in the columns and codes of `header`.
        """
        column_at = self._nodes[:, ATTRIBUTE]
        # Branch b leads to node b + 1. Nodes are in order of parent and code, so the keys rise.
        branches = _branch_keys(self._nodes[1:, PARENT], self._nodes[1:, CODE])
        node_of_row = np.full(len(cells), ROOT, np.int64)
        moving = np.arange(len(cells))
        # In each turn, all rows that can still move go down one level together.
        while len(moving) > 0:
            moving = moving[column_at[node_of_row[moving]] != NO_ATTRIBUTE]
            nodes = node_of_row[moving]
            wanted = _branch_keys(nodes, cells[moving, column_at[nodes]])
            # The search leaves out the last branch, so it never points past the end.
            branch = branches[:-1].searchsorted(wanted)
            exists = branches[branch] == wanted
            moving = moving[exists]
            node_of_row[moving] = branch[exists] + 1
        return self._node_votes[node_of_row]

    @cached_property
    def _node_votes(self) -> np.ndarray:
        if self._weights is None:
            return self._counts
        return self._counts * self._weights

    def rules(self) -> Rules:
        """A rule for each leaf and each decision found there."""
        leaves = [node for node in self.walk() if node.attribute is None]
        paths = [leaf.path for leaf in leaves]
        counts = self._counts[[leaf.number for leaf in leaves]]
        class_sizes = self._counts[ROOT]
        return Rules(self.header, paths, counts, class_sizes, weights=self._weights)

    def plot(self, *, ax: "Axes | None" = None, max_depth: int | None = None) -> "Figure":
        """Draw the tree, and return the figure. As a cell's last line, it shows once.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default in a new figure of the size that the tree needs, whose
            `savefig` embeds TrueType fonts.
        max_depth : int, optional
            How many levels to draw. By default as many as stay legible.
        """
        from .picture import PlainNode, draw_tree  # Matplotlib is slow to import

        if max_depth is not None:
            max_depth = number("max_depth", max_depth, 0, whole=True)
        text_of = cache(partial(branch_text, self.header))  # many branches share a condition
        plain_nodes = [
            PlainNode(
                path=node.path,
                branch=text_of(node.path[-1]) if node.path else "",
                attribute=None if node.attribute is None else str(node.attribute),
                verdict=self._verdict(node),
                majority=int(self._node_votes[node.number].argmax()),
            )
            for node in self.walk()
        ]
        return draw_tree(plain_nodes, ax, max_depth)

    def __str__(self) -> str:
        root, *others = self.walk()
        if not others:
            return self._verdict(root)
        lines = []
        for node in others:
            indent = "|   " * (len(node.path) - 1)
            line = indent + condition_text(self.header, node.path[-1])
            if node.attribute is None:
                line += f": {self._verdict(node)}"
            lines.append(line)
        return "\n".join(lines)

    __repr__ = __str__

    def _verdict(self, node: Node) -> str:
        """The node's decision and its training rows: `yes (4)`, or `yes (5, 1 wrong)`."""
        counts = self._counts[node.number]
        decision = self._node_votes[node.number].argmax()
        label = self.header.classes[decision]
        size = counts.sum()
        wrong = size - counts[decision]
        if wrong:
            return f"{label} ({size}, {wrong} wrong)"
        return f"{label} ({size})"


def _branch_keys(parents: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """One integer for each (parent, code) pair, which sorts as the pairs do."""
    return (parents.astype(np.int64) << 32) + codes
