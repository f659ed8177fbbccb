"""The definitions, written slowly and literally on Python lists, and the random tables that the kernels must match."""

import math
import statistics
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import roughkit as rk

ALPHAS = [0, 0.1, 0.3, 0.5, 0.6, 0.9, 1]


def typed(text, costs=None):
    """A table from words such as '1?>0': a character for each attribute a, b, …, and then the decision."""
    cells = [[None if c == "?" else c for c in word.replace(">", "")] for word in text.split()]
    table = rk.DecisionTable.from_frame(
        pd.DataFrame(cells, columns=[*"abcdefg"[: len(cells[0]) - 1], "z"])
    )
    return table if costs is None else table.with_costs(costs)


@st.composite
def tables(draw, complete=False):
    """Small tables, often inconsistent; some with one row, one class, constant columns or free attributes."""
    n, m = draw(st.integers(1, 24)), draw(st.integers(1, 6))
    columns = {}
    for j in range(m):
        values = list(range(draw(st.integers(1, 4)))) + [None] * (
            0 if complete else draw(st.integers(0, 2))
        )
        columns[f"a{j}"] = pd.Series(
            draw(st.lists(st.sampled_from(values), min_size=n, max_size=n)), dtype=object
        )
    columns["d"] = draw(
        st.lists(st.integers(0, draw(st.sampled_from([0, 1, 1, 1, 2, 5]))), min_size=n, max_size=n)
    )
    costs = draw(
        st.lists(
            st.sampled_from([0, 0.1, 0.2, 0.3, 1, 1, 2.5, 7.27, 10, 40]), min_size=m, max_size=m
        )
    )
    return rk.DecisionTable.from_frame(pd.DataFrame(columns)).with_costs(costs)


class Literal:
    include = ()

    def __init__(self, table, alpha=0, weighted=True):
        self.rows, self.labels = table.codes.tolist(), table.decision_codes.tolist()
        self.costs, self.alpha = table.costs.tolist(), Fraction(str(alpha))
        self.weights = [int(Fraction(str(c)) * 100) if weighted else 1 for c in self.costs]
        self.names, self.all, self.n, self.counts = (
            table.attributes,
            range(len(self.costs)),
            len(table),
            {},
        )
        self.target = self.count(self.all)

    def related(self, x, y, subset):
        known = [a for a in subset if self.rows[x][a] >= 0]
        shared = [a for a in known if self.rows[y][a] >= 0]
        if any(self.rows[x][a] != self.rows[y][a] for a in shared):
            return False
        return sum(self.weights[a] for a in shared) >= self.alpha * sum(
            self.weights[a] for a in known
        )

    def members(self, x, subset):
        return [y for y in range(self.n) if self.related(x, y, subset)]

    def positive(self, subset):
        def conflict(x, y):
            return self.labels[x] != self.labels[y] and self.related(x, y, subset)

        return [not any(conflict(x, y) for y in range(self.n)) for x in range(self.n)]

    def count(self, subset):
        if frozenset(subset) not in self.counts:
            self.counts[frozenset(subset)] = sum(self.positive(subset))
        return self.counts[frozenset(subset)]

    def keeps(self, subset):
        return self.count(subset) == self.target

    def is_reduct(self, subset):
        return self.keeps(subset) and not any(self.keeps(set(subset) - {a}) for a in subset)

    def reducts(self):
        return [
            s
            for k in range(len(self.all) + 1)
            for s in combinations(self.all, k)
            if self.is_reduct(s)
        ]

    def cost(self, subset):
        return math.fsum(self.costs[a] for a in subset)

    def named(self, subset):
        return tuple(self.names[a] for a in subset)

    def prune(self, chosen):
        before = None
        while before != chosen:
            before = list(chosen)
            for a in sorted(before):
                if a not in self.include and self.keeps(set(chosen) - {a}):
                    chosen = [b for b in chosen if b != a]
        return chosen

    def fused(self, theta):
        def score(a, gain):
            return 0.1 * gain / self.n + 0.9 * (
                math.inf if theta and not self.costs[a] else self.costs[a] ** theta
            )

        if self.keeps([]):
            return []
        chosen = [
            max(self.all, key=lambda a: score(a, self.target - self.count(set(self.all) - {a})))
        ]
        while not self.keeps(chosen):
            unused = [a for a in self.all if a not in chosen]
            chosen.append(
                max(unused, key=lambda a: score(a, self.count([*chosen, a]) - self.count(chosen)))
            )
        return self.prune(chosen)

    def blocks(self, subset, rows=None):
        found = defaultdict(list)
        for x in range(self.n) if rows is None else rows:
            found[tuple(self.rows[x][a] for a in subset)].append(x)
        return list(found.values())

    def pure(self, block):
        return len({self.labels[x] for x in block}) == 1

    def entropy(self, blocks):
        sizes = [
            (k, len(block))
            for block in blocks
            for k in Counter(self.labels[x] for x in block).values()
        ]
        return -sum(k * math.log2(k / size) for k, size in sizes) / sum(map(len, blocks))

    def forward(self, by_settled=True, by_gain=True):
        """The choices of the decomposition or, without `by_settled`, of the entropy baseline."""
        chosen = []
        while sum(len(b) for b in self.blocks(chosen) if self.pure(b)) != self.target:
            left = [x for block in self.blocks(chosen) if not self.pure(block) for x in block]
            splits = {a: self.blocks([*chosen, a], left) for a in self.all if a not in chosen}
            settled = {
                a: by_settled * sum(len(b) for b in blocks if self.pure(b))
                for a, blocks in splits.items()
            }
            bits = {
                a: by_gain * self.entropy(splits[a])
                for a in splits
                if settled[a] == max(settled.values())
            }
            chosen.append(next(a for a in bits if bits[a] <= min(bits.values()) + 1e-9))
        return chosen

    def scores(self, criterion, a, rows, active):
        blocks, n = self.blocks([a], rows), len(rows)
        counts = [
            sorted(Counter(self.labels[x] for x in block).values(), reverse=True) + [0]
            for block in blocks
        ]
        pairs, gain = sum(len(b) ** 2 for b in blocks), self.entropy([rows]) - self.entropy(blocks)
        peak = min(counts, key=lambda c: (-c[0], c[1]))

        def gamma(subset):
            return sum(len(b) for b in self.blocks(subset, rows) if self.pure(b)) / n

        def precision(label):
            upper = [b for b in blocks if label in [self.labels[x] for x in b]]
            return sum(len(b) for b in upper if self.pure(b)) / sum(map(len, upper))

        return {
            "compatibility": (
                sum(c[0] ** 2 - c[1] ** 2 for c in counts) / pairs,
                sum(c[0] ** 2 for c in counts) / pairs,
            ),
            "compatibility_peak": ((peak[0] - peak[1]) / n, peak[0] / n),
            "coordination": (sum(k**2 for c in counts for k in c) / pairs, 0),
            "information_gain": (gain, 0),
            "gain_ratio": (gain / -sum(len(b) / n * math.log2(len(b) / n) for b in blocks), 0),
            "roughness": (sum(precision(self.labels[x]) for x in rows) / n, gain),
            "significance": (gamma(active) - gamma([b for b in active if b != a]), gain),
        }[criterion]

    def tree(self, criterion, rows, active, path=()):
        """The paths of an unpruned tree's leaves."""
        scores = {
            a: self.scores(criterion, a, rows, active)
            for a in active
            if len(self.blocks([a], rows)) > 1
        }
        if self.pure(rows) or not scores:
            return {path}
        for k in (0, 1):
            scores = {
                a: s for a, s in scores.items() if s[k] >= max(t[k] for t in scores.values()) - 1e-9
            }
        a = min(scores)
        rest = [b for b in active if b != a]
        return {
            leaf
            for block in self.blocks([a], rows)
            for leaf in self.tree(criterion, block, rest, (*path, (a, self.rows[block[0]][a])))
        }


@st.composite
def mixed_tables(draw):
    """`tables` in which some columns are numbers, on a grid coarse enough for gaps to equal a radius."""
    table, cells = (
        draw(tables() | tables(complete=True)),
        st.sampled_from([0, 0.5, 1, 1.25, 2, 3, 4, 10]),
    )
    frame, numeric = (
        table.to_frame(),
        [name for name in table.attributes if draw(st.integers(0, 3))],
    )
    for name in numeric:
        values = draw(st.lists(cells, min_size=len(table), max_size=len(table)))
        frame[name] = pd.Series(values, dtype=float).where(frame[name].notna())
    return rk.DecisionTable.from_frame(frame, numeric=numeric).with_costs(table.costs)


class Goal(Literal):
    """Any built-in relation, measure and ε, or a model of a user's."""

    def __init__(self, table, relation, measure="dependency", epsilon=0, include=()):
        super().__init__(table, getattr(relation, "alpha", 0))
        self.relation, self.measure, self.include = relation, measure, table.columns(include)
        self.fuzzy, self.classes = isinstance(relation, rk.FuzzySimilarity | rk.Pairwise), {}
        self.table, self.sees, self.degrees = table, getattr(measure, "sees", None), {}
        self.values = {
            a: [None if row[a] < 0 else float(table.categories[a][row[a]]) for row in self.rows]
            for a in table.columns(table.numeric)
        }
        self.scales = {
            a: self.scale([v for v in values if v is not None]) for a, values in self.values.items()
        }
        self.strict = measure == "dependency" and epsilon == 0 and not self.fuzzy
        self.full = self.loss(self.all)
        self.allowed = self.full + epsilon * max(0, self.loss([]) - self.full) + 1e-9

    def scale(self, known):
        return (
            0
            if len(set(known)) < 2
            else statistics.stdev(known)
            if self.fuzzy
            else max(known) - min(known)
        )

    def gap(self, x, y, a):
        if self.rows[x][a] < 0 or self.rows[y][a] < 0 or self.rows[x][a] == self.rows[y][a]:
            return 0
        return (
            abs(self.values[a][x] - self.values[a][y]) / self.scales[a]
            if a in self.values
            else math.inf
        )

    def degree(self, x, y, a):
        if x == y or self.rows[x][a] < 0 or self.rows[y][a] < 0:
            return 1
        if a not in self.values:
            return int(self.rows[x][a] == self.rows[y][a])
        if (x, a) not in self.degrees:
            known = [v for v in self.values[a] if v is not None]
            low, span = min(known), max(known) - min(known) or 1
            scaled = np.array([math.nan if v is None else (v - low) / span for v in self.values[a]])
            self.degrees[x, a] = self.relation.alike(np.array([[scaled[x]]]), scaled)[0].tolist()
        return float(self.degrees[x, a][y])

    def membership(self, x, y, subset):
        if isinstance(self.relation, rk.Pairwise):
            degrees = [1, *(self.degree(x, y, a) for a in subset)]
            lukasiewicz = max(0, 1 - sum(1 - degree for degree in degrees))
            return {"min": min(degrees), "product": math.prod(degrees)}.get(
                self.relation.combine, lukasiewicz
            )
        gaps = [0, *(self.gap(x, y, a) for a in subset)]
        if self.fuzzy:
            return max(0, 1 - (max if self.relation.t_norm == "min" else sum)(gaps))
        if isinstance(self.relation, rk.Neighbourhood):
            norm = {1: sum(gaps), 2: math.hypot(*gaps), math.inf: max(gaps)}[self.relation.p]
            return int(norm <= self.relation.radius + 1e-9)
        return int(self.related(x, y, subset))

    def matrix(self, subset):
        if frozenset(subset) not in self.classes:
            rows = range(self.n)
            self.classes[frozenset(subset)] = [
                [self.membership(x, y, subset) for y in rows] for x in rows
            ]
        return self.classes[frozenset(subset)]

    def row_loss(self, x, members, measure):
        if getattr(measure, "sees", None) == "relation":
            return measure(
                np.array([members], float), np.array([[self.labels[x]]]), np.array(self.labels)
            )[0]
        counts = Counter()
        for label, membership in zip(self.labels, members, strict=True):
            counts[label] += membership
        own, size, largest = counts[self.labels[x]], sum(counts.values()), max(counts.values())
        if isinstance(measure, rk.Ziarko):
            return largest / size < measure.beta - 1e-9
        return {
            "dependency": max(
                [
                    0,
                    *(
                        m
                        for m, label in zip(members, self.labels, strict=True)
                        if label != self.labels[x]
                    ),
                ]
            ),
            "pairs": size - own,
            "gini": 1 - own / size,
            "entropy": -math.log2(own / size),
            "majority": 1 - largest / size,
        }[measure]

    def loss(self, subset, measure=None):
        if self.sees == "subset" and not measure:
            return self.measure(self.table, list(self.named(sorted(subset))))
        matrix = self.matrix(subset)
        return (
            sum(self.row_loss(x, matrix[x], measure or self.measure) for x in range(self.n))
            / self.n
        )

    def keeps(self, subset):
        return self.loss(subset) == self.full if self.strict else self.loss(subset) <= self.allowed

    def is_reduct(self, subset):
        spare = (self.keeps(set(subset) - {a}) for a in subset if a not in self.include)
        return set(self.include) <= set(subset) and self.keeps(subset) and not any(spare)

    def forward_selection(self):
        chosen = list(self.include)
        while not self.keeps(chosen):
            losses = {a: self.loss([*chosen, a]) for a in self.all if a not in chosen}
            if min(losses.values()) >= self.loss(chosen) - 1e-9 and self.sees != "subset":
                losses = {a: self.loss([*chosen, a], "pairs") for a in losses}
            chosen.append(next(a for a in losses if losses[a] <= min(losses.values()) + 1e-9))
        return chosen
