"""If-then rules, with their support, confidence and coverage."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import accumulate
from numbers import Real
from operator import and_
from typing import Any

import numpy as np
import pandas as pd

from .approximations import partition
from .kernels.rules import vote
from .table import DecisionTable, Names, html_block, require_table

Conditions = tuple[tuple[int, int], ...]  # (column, code) pairs


class Rules:
    """Rules in the user's own names and intervals. `print` gives them as text, and `to_frame` as a DataFrame.

    Support counts the rows that meet a rule's conditions and have its decision. Confidence is their share of the rows
    that meet the conditions, and coverage their share of the rows with that decision.
    """

    def __init__(
        self, table: DecisionTable, conditions: Sequence[Conditions], counts: np.ndarray, class_sizes: np.ndarray
    ) -> None:
        self._header, self._conditions, self._counts = table.take([0]), conditions, counts
        self._class_sizes = class_sizes

    def __len__(self) -> int:
        return int(np.count_nonzero(self._counts))

    def to_frame(self) -> pd.DataFrame:
        """A row per rule, the best supported first."""
        which, label = np.nonzero(self._counts)
        support = self._counts[which, label]
        texts = [" and ".join(condition_text(self._header, *test) for test in rule) for rule in self._conditions]
        frame = pd.DataFrame(
            {
                "conditions": [texts[r] or "always" for r in which],
                "decision": self._header.classes[label],
                "support": support,
                "confidence": support / self._counts.sum(axis=1)[which],
                "coverage": support / self._class_sizes[label],
                "length": [len(self._conditions[r]) for r in which.tolist()],
            }
        )
        return frame.sort_values("support", ascending=False, kind="stable", ignore_index=True)

    def __str__(self) -> str:
        return "\n".join(
            f"{f'if {rule.conditions} then' if rule.length else 'always'} {self._header.decision} = {rule.decision}  "
            f"(support {rule.support}, confidence {rule.confidence:.3g}, coverage {rule.coverage:.3g})"
            for rule in self.to_frame().itertuples()
        )

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return html_block(f"{len(self)} rules for {self._header.decision}", self.to_frame().round(3))

    def _tested(self) -> set[int]:
        return {column for rule in self._conditions for column, _ in rule}

    def _votes(self, cells: np.ndarray) -> np.ndarray:
        tests = np.array([test for rule in self._conditions for test in rule], dtype=np.int64).reshape(-1, 2)
        starts = np.cumsum([0, *map(len, self._conditions)])
        certain = np.count_nonzero(self._counts, axis=1) == 1
        step = 10_000_000 // (len(tests) + 1) + 1  # in stretches, so that Ctrl-C is heard
        stretches = (cells[low : low + step] for low in range(0, len(cells), step))
        votes = np.vstack([vote(tests, starts, self._counts, certain, some) for some in stretches])
        votes[~votes.any(axis=1)] = self._class_sizes
        return votes


def reduct_rules(table: DecisionTable, attributes: Names) -> Rules:
    """Rules from the blocks of these attributes (a `Reduct` will do), each shortened to the conditions that it needs.

    Blocks are taken largest first, skipping those that a certain rule already covers. A condition goes, in column
    order, if the rule stays certain without it; or, where the block is inconsistent, if it still matches the same rows.
    Such a block gives a rule for each decision, with confidence below 1. A missing cell gives no condition, and
    meets none.

    >>> import roughkit as rk
    >>> print(str(rk.reduct_rules(rk.datasets.load("weather"), ["outlook", "humidity", "wind"])).splitlines()[0])
    if humidity = normal and wind = weak then play = yes  (support 4, confidence 1, coverage 0.444)
    """
    require_table(table)
    columns = sorted(table.columns(attributes))
    _, firsts, sizes = np.unique(
        partition(table, [table.attributes[a] for a in columns]), return_index=True, return_counts=True
    )
    # Sets of rows are Python integers, a bit a row, which intersect at memory speed.
    having = lru_cache(4096)(lambda a, code: _bits(table.codes[:, a] == code))
    classes = [_bits(table.decision_codes == label) for label in range(len(table.classes))]
    everyone, covered = (1 << len(table)) - 1, 0
    found: dict[Conditions, list[int]] = {}
    for row in firsts[np.argsort(-sizes, kind="stable")].tolist():
        if covered >> row & 1:
            continue
        tests = [(a, code) for a, code in zip(columns, table.codes[row, columns].tolist(), strict=True) if code >= 0]
        block, own_class = reduce(and_, (having(*test) for test in tests), everyone), classes[table.decision_codes[row]]
        certain = block & own_class == block
        forbidden = everyone ^ (own_class if certain else block)
        later = [*accumulate((having(*test) for test in reversed(tests)), and_, initial=forbidden)]
        kept, matched = [], everyone
        for test, rest in zip(tests, later[-2::-1], strict=False):
            if matched & rest:
                kept.append(test)
                matched &= having(*test)
        found[tuple(kept)] = [(matched & members).bit_count() for members in classes]
        covered |= matched if certain else 0
    return Rules(table, list(found), np.array(list(found.values())), np.array([c.bit_count() for c in classes]))


def _bits(mask: np.ndarray) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def condition_text(table: DecisionTable, column: int, code: int, name: Any = None) -> str:
    """One test, such as `outlook = sunny` or `2.5 < width ≤ 4`."""
    name = table.attributes[column] if name is None else name
    if code < 0:
        return f"{name} is missing"
    value = table.categories[column][code]
    if not (isinstance(value, pd.Interval) and value.closed == "right" and isinstance(value.left, Real)):
        return f"{name} = {value}"
    low, high = f"{value.left:.10g}", f"{value.right:.10g}"
    if value.left == -np.inf:
        return f"{name} is known" if value.right == np.inf else f"{name} ≤ {high}"
    return f"{name} > {low}" if value.right == np.inf else f"{low} < {name} ≤ {high}"
