"""Growing a tree, breadth-first, in three arrays.

- `nodes` has a row for each node, and columns with names such as ATTRIBUTE and FIRST_CHILD.
- `counts[node, label]` is the number of training rows of that class that reach the node.
- `rows` has the numbers of all training rows. A node's rows are the slice `rows[LOW:HIGH]`, where
  LOW and HIGH are two of its columns in `nodes`. A split sorts that slice by the chosen attribute,
  and gives each child the part that has its value.

`nodes` is also the queue of work. Its first `size` rows are in use. Those before `next_node` are
done, and the others wait. A split adds its children at the end, so `size` grows; the tree is
finished when `next_node` catches up. For the weather table, once the root is split on outlook:

    node   LOW  HIGH
    0      0    14      done
    1      0    4       overcast   <- next_node = 1
    2      4    9       rain
    3      9    14      sunny         size = 4

The compiled loop is `grow` in `kernels/trees.py`. `_grow_by_formula` below is its twin in Python.
"""

import numpy as np

from .._checks import flag, number
from .._weights import ClassWeight
from ..kernels import trees as kernels
from ..kernels.trees import ATTRIBUTE, CHILDREN, DEPTH, FIRST_CHILD, HIGH, LOW, NO_ATTRIBUTE
from ..table import DecisionTable
from .criteria import Criterion, Formula, formula_scores, problem_of
from .tree import ROOT, Tree


def grow_tree(
    table: DecisionTable,
    criterion: Criterion,
    prune: bool = True,
    max_depth: int | None = None,
    *,
    class_weight: ClassWeight = None,
) -> Tree:
    """Quinlan's ID3 (1986) under any criterion.

    A node is split until it is pure, or no attribute has two values there. Missing is a value.

    The highest score wins, and scores within 1e-9 of it tie. A tie goes to the criterion's second
    score, if it has one, and then to the earliest column. A leaf decides for its largest class, or
    on a tie for the first of those in `table.classes`.

    Parameters
    ----------
    table : DecisionTable
        A table of categories. Bin its measurements first.
    criterion : str or function
        How a node chooses its attribute:

        - "information_gain": the largest fall in entropy, as in ID3.
        - "gain_ratio": that gain over the entropy of the split itself, as in C4.5.
        - "compatibility": over all branches, the largest class should outweigh the second largest.
        - "compatibility_peak": the same, but only in the branch with the largest class. These two
          are our reconstructions of Wang and Liu's criterion. Ties go by that class alone.
        - "coordination": the share of pairs of rows in one branch that also have one class.
        - "roughness": lower over upper approximation, averaged over the classes by their size.
          Ties go by information gain.
        - "significance": the fall in dependency when the attribute is left out. Ties go by
          information gain.
        - A function of `counts`, an array with a row for each value at the node and a column for
          each class. It returns a number, or a tuple whose later items break ties.
    prune : bool
        Whether to apply C4.5's subtree replacement (Quinlan, 1993).
    max_depth : int, optional
        The most tests between the root and a leaf. By default no limit.
    class_weight : "balanced" or mapping, optional
        What a row of each class counts for in the scores, the pruning and the decisions.
        "balanced" gives every class the same total, which helps to find a rare one.

    Examples
    --------
    >>> import roughkit as rk
    >>> def rows_right(counts):
    ...     return counts.max(axis=1).sum()
    >>> grow_tree(rk.datasets.load("weather"), rows_right).root
    'outlook'
    """
    problem = problem_of(table, criterion, class_weight)
    if max_depth is None:
        max_depth = len(table.attributes)  # no path tests an attribute twice
    depth = number("max_depth", max_depth, 0, whole=True)

    # Every split has two branches or more, so there are fewer than twice as many nodes as rows.
    most_nodes = 2 * len(table)
    nodes = np.zeros((most_nodes, kernels.NODE_FIELDS), np.int32)
    counts = np.zeros((most_nodes, len(table.classes)), np.int32)
    rows = np.arange(len(table), dtype=np.uint32)
    nodes[ROOT, HIGH] = len(table)  # and its LOW is 0, so the root's slice is all of `rows`
    if callable(criterion):
        size = _grow_by_formula(criterion, problem, depth, rows, nodes, counts)
    else:
        next_node = ROOT
        size = 1
        while next_node < size:  # the kernel returns now and then, so that Ctrl-C is heard
            next_node, size = kernels.grow(problem, depth, rows, nodes, counts, next_node, size)

    weights = problem.weights if problem.is_weighted else None
    # Copies, so that the unused room is freed.
    tree = Tree(table, nodes[:size].copy(), counts[:size].copy(), weights)
    if flag("prune", prune):
        return tree.pruned()
    return tree


def _grow_by_formula(
    formula: Formula,
    problem: kernels.Problem,
    max_depth: int,
    rows: np.ndarray,
    nodes: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Fill in `nodes` and `counts` by a user's criterion, and return the number of nodes."""
    slot_sizes = np.zeros_like(problem.block_of_slot)  # room for `add_children` to work in
    node = ROOT
    size = 1
    while node < size:
        node_rows = rows[nodes[node, LOW] : nodes[node, HIGH]]
        counts[node] = np.bincount(problem.labels[node_rows], minlength=counts.shape[1])
        is_pure = counts[node].max() == len(node_rows)

        attribute = NO_ATTRIBUTE
        if not is_pure and nodes[node, DEPTH] < max_depth:
            attribute = kernels.best_split(formula_scores(formula, problem, node_rows))
        nodes[node, ATTRIBUTE] = attribute
        nodes[node, FIRST_CHILD] = size
        if attribute != NO_ATTRIBUTE:
            kernels.add_children(problem.codes[attribute], rows, nodes, node, slot_sizes)
            size += int(nodes[node, CHILDREN])
        node += 1
    return size
