"""Rules as a result: their figures, their text and their predictions."""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from .._checks import number
from ..kernels.rules import BATCH, rule_tree, vote
from ..table import DecisionTable, html_block
from .conditions import Conditions, cells_of, condition_text, meeting

# A row that no rule fits to one of these shares of its conditions tries the next, at which far more rules must be read.
FLOORS = (1.0, 15 / 16, 7 / 8, 5 / 6, 3 / 4, 2 / 3, 1 / 2, 1e-9)


class Rules:
    """Rules in the user's own names and intervals. `print` gives them as text, and `to_frame` as a DataFrame.

    Support counts the rows that meet a rule's conditions and have its decision. Confidence is their share of the rows
    that meet the conditions, and coverage their share of the rows with that decision. A rule's number is its place in
    `to_frame()`, from 0.
    """

    _reading = "Each rule holds by itself."

    def __init__(
        self,
        table: DecisionTable,
        conditions: Sequence[Conditions],
        counts: np.ndarray,
        class_sizes: np.ndarray,
    ) -> None:
        self._header, self._conditions, self._counts = table.take([0]), conditions, counts
        self._class_sizes = class_sizes

    def __len__(self) -> int:
        return len(self._listed[0])

    def to_frame(self) -> pd.DataFrame:
        """A row per rule: the best supported first."""
        which, label = self._listed
        support, text = self._counts[which, label], cache(partial(condition_text, self._header))
        rules = [self._conditions[r] for r in which.tolist()]
        empty = "always" if len(self._conditions) == 1 else "otherwise"
        return pd.DataFrame(
            {
                "conditions": [
                    " and ".join(text(*test) for test in rule) or empty for rule in rules
                ],
                "decision": self._header.classes[label],
                "support": support,
                "confidence": support / self._counts.sum(axis=1)[which],
                "coverage": support / self._class_sizes[label],
                "length": [len(rule) for rule in rules],
            }
        )

    def predict(self, table: DecisionTable) -> np.ndarray:
        """Each row's class, as its place in the training table's `classes`. Attributes are found by name.

        Parameters
        ----------
        table : DecisionTable
            The rows to classify. A binned attribute may come as numbers.
        """
        return self._votes(cells_of(table, self._header, self._tested)).argmax(axis=1)

    def deciding_rule(self, table: DecisionTable) -> np.ndarray:
        """For each row, the number of the rule that did most for its predicted class; -1 if no rule had a say.

        Parameters
        ----------
        table : DecisionTable
            The rows to classify.
        """
        return self._deciding(cells_of(table, self._header, self._tested))

    def rows(self, table: DecisionTable, rule: int) -> np.ndarray:
        """The positions of the rows that this rule applies to, whatever their class.

        Parameters
        ----------
        table : DecisionTable
            The rows to look among.
        rule : int
            The rule's place in `to_frame()`, from 0.
        """
        return self._rows(cells_of(table, self._header, self._tested), rule)

    def __str__(self) -> str:
        return "\n".join(map(self._line, self.to_frame().itertuples()))

    __repr__ = __str__

    def _line(self, rule: Any, clause: str = "if", among: str = "") -> str:
        return (
            f"{f'{clause} {rule.conditions} then' if rule.length else rule.conditions} "
            f"{self._header.decision} = {rule.decision}  "
            f"(support {rule.support}, confidence {rule.confidence:.3g}{among}, coverage {rule.coverage:.3g})"
        )

    def _repr_html_(self) -> str:
        count = "1 rule" if len(self) == 1 else f"{len(self)} rules"
        return html_block(
            f"{count} for {self._header.decision}. {self._reading}", self.to_frame().round(3)
        )

    @cached_property
    def _listed(self) -> tuple[np.ndarray, np.ndarray]:
        """Each numbered rule's place in `_conditions`, and its class."""
        which, label = np.nonzero(self._counts)
        order = np.argsort(-self._counts[which, label], kind="stable")
        return which[order], label[order]

    @cached_property
    def _tested(self) -> set[int]:
        return {test[0] for rule in self._conditions for test in rule}

    def _rows(self, cells: np.ndarray, rule: int) -> np.ndarray:
        which = self._listed[0][number("rule", rule, 0, len(self) - 1, whole=True)]
        return meeting(cells, self._conditions[which], np.arange(len(cells)))

    def _votes(self, cells: np.ndarray) -> np.ndarray:
        return self._poll(cells)[0]

    def _deciding(self, cells: np.ndarray) -> np.ndarray:
        return self._poll(cells)[1]

    @cached_property
    def _tree(self) -> np.ndarray:
        return rule_tree(self._conditions)

    def _poll(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's votes for the classes, and its deciding rule."""
        numbers = np.full(self._counts.shape, len(self))
        numbers[self._listed] = np.arange(len(self))
        shape = len(cells), len(self._class_sizes)
        votes, leads = np.zeros(shape), np.full(shape, -1)
        step = BATCH * (1_000_000 // len(self._tree) + 1)  # in stretches, so that Ctrl-C is heard
        rows = np.lexsort([np.arange(len(cells)), *cells.T[sorted(self._tested)]])
        for floor in FLOORS:
            for low in range(0, len(rows), step):
                vote(
                    (self._tree, self._counts, numbers),
                    cells,
                    rows[low : low + step],
                    floor,
                    votes,
                    leads,
                )
            rows = rows[leads[rows, 0] < 0]
        votes[rows] = self._class_sizes
        return votes, leads[np.arange(len(cells)), votes.argmax(axis=1)]


class RuleList(Rules):
    """Ordered rules, the last of which has no conditions. A row belongs to the first rule that it meets."""

    _reading = "Read them in order. Each rule's figures count only the rows that the rules above it have left."

    def to_frame(self) -> pd.DataFrame:
        """A row per rule, in order. `clause` is if, else if or else. The figures are among the `rows_left`."""
        frame = super().to_frame().assign(rows_left=self._counts.sum(axis=1)[::-1].cumsum()[::-1])
        frame.insert(
            0, "clause", ["if", *["else if"] * (len(self) - 2), "else"] if len(self) > 1 else ""
        )
        return frame

    def _line(self, rule: Any, clause: str = "if", among: str = "") -> str:
        return super()._line(
            rule, rule.clause, f" among the {rule.rows_left} rows left" if rule.Index else ""
        )

    @cached_property
    def _listed(self) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(len(self._counts)), self._counts.argmax(axis=1)

    def _rows(self, cells: np.ndarray, rule: int) -> np.ndarray:
        return np.flatnonzero(
            self._deciding(cells) == number("rule", rule, 0, len(self) - 1, whole=True)
        )

    def _poll(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        deciding = np.full(len(cells), -1)
        for rule, conditions in enumerate(self._conditions):
            deciding[meeting(cells, conditions, np.flatnonzero(deciding < 0))] = rule
        return self._counts[deciding], deciding
