"""The definitions, written slowly and literally on lists, and random tables to test kernels on.

Rows x and y, and attributes a and b, are numbers. A subset is any collection of attributes. A cell
holds the code of its value, which is negative if the value is missing.

The three papers' own algorithms are not here: `listing` reads them from their notebooks.
"""

import json
import math
import statistics
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import roughkit as rk

ALPHAS = [0, 0.1, 0.3, 0.5, 0.6, 0.9, 1]
COSTS = [0, 0.1, 0.2, 0.3, 1, 1, 2.5, 7.27, 10, 40]
TIE = 1e-9  # scores this close count as equal


@cache
def listing(notebook, name):
    """The function of this name, from the notebook's cell that is tagged `listing`."""
    path = Path(__file__).parents[1] / "notebooks" / f"{notebook}.ipynb"
    cells = json.loads(path.read_bytes())["cells"]
    [cell] = [cell for cell in cells if "listing" in cell["metadata"].get("tags", [])]
    namespace = {"np": np, "pd": pd, "rk": rk}
    exec("".join(cell["source"]), namespace)
    return namespace[name]


def typed(text, costs=None):
    """A table from words such as '1?>0': a character for each attribute a, b, …, then the decision.

    A question mark is a missing value.
    """
    words = text.replace(">", "").split()
    cells = [[None if character == "?" else character for character in word] for word in words]
    names = [*"abcdefg"[: len(cells[0]) - 1], "z"]
    table = rk.DecisionTable.from_frame(pd.DataFrame(cells, columns=names))
    if costs is None:
        return table
    return table.with_costs(costs)


def exactly(size, items):
    return st.lists(items, min_size=size, max_size=size)


@st.composite
def tables(draw, complete=False):
    """Small tables, often inconsistent.

    Some have one row, one class, constant columns or attributes that cost nothing.
    """
    rows = draw(st.integers(1, 24))
    attributes = draw(st.integers(1, 6))
    columns = {}
    for a in range(attributes):
        values = list(range(draw(st.integers(1, 4))))
        if not complete:
            values += [None] * draw(st.integers(0, 2))
        columns[f"a{a}"] = pd.Series(draw(exactly(rows, st.sampled_from(values))), dtype=object)
    last_class = draw(st.sampled_from([0, 1, 1, 1, 2, 5]))
    columns["d"] = draw(exactly(rows, st.integers(0, last_class)))
    costs = draw(exactly(attributes, st.sampled_from(COSTS)))
    return rk.DecisionTable.from_frame(pd.DataFrame(columns)).with_costs(costs)


@st.composite
def mixed_tables(draw):
    """`tables` in which some columns are numbers, on a grid so coarse that gaps equal a radius."""
    table = draw(tables() | tables(complete=True))
    cells = st.sampled_from([0, 0.5, 1, 1.25, 2, 3, 4, 10])
    frame = table.to_frame()
    numeric = [name for name in table.attributes if draw(st.integers(0, 3))]
    for name in numeric:
        values = draw(exactly(len(table), cells))
        frame[name] = pd.Series(values, dtype=float).where(frame[name].notna())
    return rk.DecisionTable.from_frame(frame, numeric=numeric).with_costs(table.costs)


def least(scores):
    """The keys whose score is the least, to within TIE, in their order."""
    lowest = min(scores.values())
    return [key for key, score in scores.items() if score <= lowest + TIE]


class Literal:
    """Dependency under variable precision tolerance, the searches for its reducts, and trees."""

    include = ()

    def __init__(self, table, alpha=0, weighted=True):
        self.rows = table.codes.tolist()
        self.labels = table.decision_codes.tolist()
        self.costs = table.costs.tolist()
        self.names = table.attributes
        self.all = range(len(self.costs))
        self.n = len(table)
        # A fraction and whole hundredths, so that no comparison of weights is rounded.
        self.alpha = Fraction(str(alpha))
        self.weights = [1] * len(self.costs)
        if weighted:
            self.weights = [int(Fraction(str(cost)) * 100) for cost in self.costs]
        self.counts = {}
        self.target = self.count(self.all)

    def related(self, x, y, subset):
        """Whether y agrees with x where both are known, and has alpha of x's known weight."""
        known = [a for a in subset if self.rows[x][a] >= 0]
        shared = [a for a in known if self.rows[y][a] >= 0]
        if any(self.rows[x][a] != self.rows[y][a] for a in shared):
            return False
        known_weight = sum(self.weights[a] for a in known)
        shared_weight = sum(self.weights[a] for a in shared)
        return shared_weight >= self.alpha * known_weight

    def members(self, x, subset):
        return [y for y in range(self.n) if self.related(x, y, subset)]

    def positive(self, subset):
        """For each row, whether no row with another decision is related to it."""

        def conflict(x, y):
            return self.labels[x] != self.labels[y] and self.related(x, y, subset)

        return [not any(conflict(x, y) for y in range(self.n)) for x in range(self.n)]

    def count(self, subset):
        """The number of positive rows."""
        if frozenset(subset) not in self.counts:
            self.counts[frozenset(subset)] = sum(self.positive(subset))
        return self.counts[frozenset(subset)]

    def keeps(self, subset):
        return self.count(subset) == self.target

    def is_reduct(self, subset):
        if not set(self.include) <= set(subset) or not self.keeps(subset):
            return False
        return not any(self.keeps(set(subset) - {a}) for a in subset if a not in self.include)

    def reducts(self):
        found = []
        for size in range(len(self.all) + 1):
            found += filter(self.is_reduct, combinations(self.all, size))
        return found

    def cost(self, subset):
        return math.fsum(self.costs[a] for a in subset)

    def named(self, subset):
        return tuple(self.names[a] for a in subset)

    def prune(self, chosen):
        """Drop what can go, in column order, until a sweep drops nothing."""
        before = None
        while before != chosen:
            before = list(chosen)
            for a in sorted(before):
                if a not in self.include and self.keeps(set(chosen) - {a}):
                    chosen = [b for b in chosen if b != a]
        return chosen

    def blocks(self, subset, rows=None):
        """The rows, by default all, in groups that have equal codes on the subset."""
        if rows is None:
            rows = range(self.n)
        found = defaultdict(list)
        for x in rows:
            found[tuple(self.rows[x][a] for a in subset)].append(x)
        return list(found.values())

    def pure(self, block):
        return len({self.labels[x] for x in block}) == 1

    def settled(self, blocks):
        """The number of rows in pure blocks."""
        return sum(len(block) for block in blocks if self.pure(block))

    def class_sizes(self, block):
        """From the largest down."""
        return sorted(Counter(self.labels[x] for x in block).values(), reverse=True)

    def entropy(self, blocks):
        """The conditional entropy of the decision, given the block."""
        bits = 0
        for block in blocks:
            for size in self.class_sizes(block):
                bits -= size * math.log2(size / len(block))
        return bits / sum(map(len, blocks))

    def forward(self, by):
        """The choices of the decomposition's rivals, by rows "settled" or by "entropy" alone."""
        chosen = []
        while self.settled(self.blocks(chosen)) != self.target:
            left = [x for block in self.blocks(chosen) if not self.pure(block) for x in block]
            splits = {a: self.blocks([*chosen, a], left) for a in self.all if a not in chosen}
            if by == "settled":
                scores = {a: -self.settled(blocks) for a, blocks in splits.items()}
            else:
                scores = {a: self.entropy(blocks) for a, blocks in splits.items()}
            chosen.append(least(scores)[0])
        return chosen

    def scores(self, criterion, a, rows, active):
        """A tree's score for splitting the rows on attribute a, and its score for breaking ties.

        `active` has the attributes that are still unused at this node.
        """
        blocks = self.blocks([a], rows)
        n = len(rows)
        # A 0 at the end gives a pure block a second largest class.
        counts = [[*self.class_sizes(block), 0] for block in blocks]
        by_class = [[sum(self.labels[x] == c for x in b) for c in set(self.labels)] for b in blocks]
        pairs = sum(len(block) ** 2 for block in blocks)
        gain = self.entropy([rows]) - self.entropy(blocks)
        split_entropy = -sum(len(block) / n * math.log2(len(block) / n) for block in blocks)
        peak = min(counts, key=lambda sizes: (-sizes[0], sizes[1]))

        def gamma(subset):
            return self.settled(self.blocks(subset, rows)) / n

        def precision(label):
            upper = [block for block in blocks if label in [self.labels[x] for x in block]]
            return self.settled(upper) / sum(map(len, upper))

        return {
            "compatibility": listing("compatibility_tree", "compatibility")(np.array(by_class)),
            "compatibility_peak": ((peak[0] - peak[1]) / n, peak[0] / n),
            "coordination": (sum(size**2 for sizes in counts for size in sizes) / pairs, 0),
            "information_gain": (gain, 0),
            "gain_ratio": (gain / split_entropy, 0),
            "roughness": (sum(precision(self.labels[x]) for x in rows) / n, gain),
            "significance": (gamma(active) - gamma([b for b in active if b != a]), gain),
        }[criterion]

    def tree(self, criterion, rows, active, path=()):
        """The paths to an unpruned tree's leaves. A path is a tuple of (attribute, code)."""
        varied = [a for a in active if len(self.blocks([a], rows)) > 1]
        if self.pure(rows) or not varied:
            return {path}
        scores = {a: self.scores(criterion, a, rows, active) for a in varied}
        best = least({a: -scores[a][0] for a in varied})
        best = least({a: -scores[a][1] for a in best})
        chosen = min(best)
        rest = [a for a in active if a != chosen]
        leaves = set()
        for block in self.blocks([chosen], rows):
            condition = (chosen, self.rows[block[0]][chosen])
            leaves |= self.tree(criterion, block, rest, (*path, condition))
        return leaves


class Goal(Literal):
    """Any built-in relation, measure and ε, or a model of a user's."""

    def __init__(self, table, relation, measure="dependency", epsilon=0, include=()):
        super().__init__(table, getattr(relation, "alpha", 0))
        self.table = table
        self.relation = relation
        self.measure = measure
        self.include = table.columns(include)
        self.fuzzy = isinstance(relation, rk.FuzzySimilarity | rk.Pairwise)
        self.sees = getattr(measure, "sees", None)
        self.matrices = {}  # by subset
        self.degrees = {}  # by row and attribute
        self.values = {}  # of each numeric attribute, with None for missing
        self.scales = {}
        for a in table.columns(table.numeric):
            numbers = table.categories[a]
            self.values[a] = [None if row[a] < 0 else float(numbers[row[a]]) for row in self.rows]
            self.scales[a] = self.scale(self.known_values(a))
        self.strict = measure == "dependency" and epsilon == 0 and not self.fuzzy
        self.full = self.loss(self.all)
        self.allowed = self.full + epsilon * max(0, self.loss([]) - self.full) + TIE

    def known_values(self, a):
        return [value for value in self.values[a] if value is not None]

    def scale(self, known):
        """The unit in which an attribute's gaps are measured."""
        if len(set(known)) < 2:
            return 0
        if self.fuzzy:
            return statistics.stdev(known)
        return max(known) - min(known)

    def gap(self, x, y, a):
        if self.rows[x][a] < 0 or self.rows[y][a] < 0 or self.rows[x][a] == self.rows[y][a]:
            return 0
        if a not in self.values:  # two categories
            return math.inf
        return abs(self.values[a][x] - self.values[a][y]) / self.scales[a]

    def scaled(self, a):
        """An attribute's values, from 0 to 1, with NaN for missing."""
        known = self.known_values(a)
        span = max(known) - min(known)
        if span == 0:
            span = 1
        return (np.array(self.values[a], float) - min(known)) / span

    def degree(self, x, y, a):
        """How alike two rows are on one attribute, under `Pairwise`."""
        if x == y or self.rows[x][a] < 0 or self.rows[y][a] < 0:
            return 1
        if a not in self.values:
            return int(self.rows[x][a] == self.rows[y][a])
        if (x, a) not in self.degrees:
            scaled = self.scaled(a)
            self.degrees[x, a] = self.relation.alike(np.array([[scaled[x]]]), scaled)[0].tolist()
        return float(self.degrees[x, a][y])

    def membership(self, x, y, subset):
        """The degree, from 0 to 1, to which y is related to x."""
        if isinstance(self.relation, rk.Pairwise):
            degrees = [1, *(self.degree(x, y, a) for a in subset)]
            return {
                "min": min(degrees),
                "product": math.prod(degrees),
                "lukasiewicz": max(0, 1 - sum(1 - degree for degree in degrees)),
            }[self.relation.combine]
        gaps = [0, *(self.gap(x, y, a) for a in subset)]
        if isinstance(self.relation, rk.FuzzySimilarity):
            distance = {"min": max(gaps), "lukasiewicz": sum(gaps)}[self.relation.t_norm]
            return max(0, 1 - distance)
        if isinstance(self.relation, rk.Neighbourhood):
            distance = {1: sum(gaps), 2: math.hypot(*gaps), math.inf: max(gaps)}[self.relation.p]
            return int(distance <= self.relation.radius + TIE)
        return int(self.related(x, y, subset))

    def matrix(self, subset):
        if frozenset(subset) not in self.matrices:
            rows = range(self.n)
            matrix = [[self.membership(x, y, subset) for y in rows] for x in rows]
            self.matrices[frozenset(subset)] = matrix
        return self.matrices[frozenset(subset)]

    def row_loss(self, x, members, measure):
        """The loss of row x, to which each row is related by its degree in `members`."""
        if getattr(measure, "sees", None) == "relation":
            related = np.array([members], float)
            return measure(related, np.array([[self.labels[x]]]), np.array(self.labels))[0]
        counts = Counter()
        to_enemy = 0  # the greatest degree of a row with another decision
        for label, membership in zip(self.labels, members, strict=True):
            counts[label] += membership
            if label != self.labels[x]:
                to_enemy = max(to_enemy, membership)
        own = counts[self.labels[x]]
        size = sum(counts.values())
        largest = max(counts.values())
        if isinstance(measure, rk.Ziarko):
            return largest / size < measure.beta - TIE
        return {
            "dependency": to_enemy,
            "pairs": size - own,
            "gini": 1 - own / size,
            "entropy": -math.log2(own / size),
            "majority": 1 - largest / size,
        }[measure]

    def loss(self, subset, measure=None):
        """By the goal's own measure, unless another is given."""
        if measure is None:
            measure = self.measure
        if getattr(measure, "sees", None) == "subset":
            return measure(self.table, list(self.named(sorted(subset))))
        matrix = self.matrix(subset)
        return sum(self.row_loss(x, matrix[x], measure) for x in range(self.n)) / self.n

    def keeps(self, subset):
        if self.strict:
            return self.loss(subset) == self.full
        return self.loss(subset) <= self.allowed

    def forward_selection(self):
        """Take the attribute with the least loss. If none helps, that with the fewest conflicts."""
        chosen = list(self.include)
        while not self.keeps(chosen):
            losses = {a: self.loss([*chosen, a]) for a in self.all if a not in chosen}
            if min(losses.values()) >= self.loss(chosen) - TIE and self.sees != "subset":
                losses = {a: self.loss([*chosen, a], "pairs") for a in losses}
            chosen.append(least(losses)[0])
        return chosen
