"""Rules as a result: their figures, their text and their predictions.

A learner hands over *premises*, each the conditions of one "if", and `counts[premise, label]`: how
many training rows of each class meet it. A *rule*, as users see it, is a premise with one decision.
So a premise that rows of two classes meet is listed as two rules. In an ordered list, each premise
is one rule, which decides for its largest class. With `weights`, a row of each class counts for so
much in a decision. The figures that users see stay plain counts.

Predictions work on *cells*: new rows as an integer array, in the columns and codes of the training
table. `new_rows.py` makes them.
"""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import number
from .._columns import as_pandas
from ..kernels.voting import BATCH, Tally, Voters, prefix_tree, vote
from ..readers import read_new_rows
from ..table import DecisionTable, html_block
from . import new_rows
from .conditions import Conditions, condition_text, rows_meeting
from .saving import Contents, write_rules

NO_RULE = -1
# The rules with the largest share of their conditions met vote on a row. They are sought down to
# each of these shares in turn, and only for the rows that have no voter yet, because a lower floor
# means reading far more rules. The last admits any rule of which one condition is met.
FLOORS = (1.0, 15 / 16, 7 / 8, 5 / 6, 3 / 4, 2 / 3, 1 / 2, 1e-9)
NODES_PER_CALL = 1_000_000  # the kernel returns after about so many, so that Ctrl-C is heard
MINORITY_LIFT = 2  # a class is worth a remark where it is so many times as frequent as in all rows


class Listing(NamedTuple):
    """The rules in the order in which users see them: the premise and the class of each."""

    premises: np.ndarray
    labels: np.ndarray


class Poll(NamedTuple):
    """What the rules say about some rows."""

    votes: np.ndarray  # votes[row, label]
    deciding_rules: np.ndarray  # for each row, a rule's number or NO_RULE
    confidence: np.ndarray  # for each row, in the class that has most votes


class Rules:
    """Rules in the user's own names and intervals. `print` gives text, and `to_frame` a DataFrame.

    Support counts the rows that meet a rule's conditions and have its decision. Confidence is their
    share of the rows that meet the conditions, and coverage their share of the rows with that
    decision. A rule's number is its place in `to_frame()`, from 0.

    `header` is the training table cut to one row, for its names, values and cuts.
    """

    _kind = "voting"  # its name in a saved file
    _how_to_read = "Each rule holds by itself."

    def __init__(
        self,
        table: DecisionTable,
        premises: Sequence[Conditions],
        counts: np.ndarray,
        class_sizes: np.ndarray,
        weights: np.ndarray | None = None,
    ) -> None:
        self.header = table.take([0])
        self._premises = premises
        self._counts = counts
        self._class_sizes = class_sizes
        self._weights = weights

    def __len__(self) -> int:
        return len(self._listing.premises)

    @cached_property
    def _listing(self) -> Listing:
        """A rule for each premise and each class that meets it, the best supported first."""
        premises, labels = np.nonzero(self._counts)
        order = np.argsort(-self._counts[premises, labels], kind="stable")
        return Listing(premises[order], labels[order])

    def _weighted(self, counts: np.ndarray) -> np.ndarray:
        if self._weights is None:
            return counts
        return counts * self._weights

    # Showing the rules

    def to_frame(self) -> pd.DataFrame:
        """A row per rule: the best supported first."""
        premises, labels = self._listing
        support, class_sizes = self._support_and_class_sizes()
        listed = [self._premises[premise] for premise in premises.tolist()]
        return pd.DataFrame(
            {
                "conditions": self._texts(listed),
                "decision": self.header.classes[labels],
                "support": support,
                "confidence": support / self._counts.sum(axis=1)[premises],
                "coverage": support / class_sizes,
                "length": [len(conditions) for conditions in listed],
            }
        )

    def _support_and_class_sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each rule, the rows with its decision: among those that meet it, and among all."""
        premises, labels = self._listing
        return self._counts[premises, labels], self._class_sizes[labels]

    def _texts(self, premises: Sequence[Conditions]) -> list[str]:
        """Each premise in words. One with no conditions reads "always" or "otherwise"."""
        text_of = cache(partial(condition_text, self.header))  # many rules share a condition
        texts = []
        for conditions in premises:
            if conditions:
                texts.append(" and ".join(map(text_of, conditions)))
            elif len(self._premises) == 1:
                texts.append("always")
            else:
                texts.append("otherwise")
        return texts

    def __str__(self) -> str:
        return "\n".join(self.lines())

    __repr__ = __str__

    def lines(self) -> list[str]:
        """Each row of `to_frame()` as text."""
        return [self._sentence(rule) for rule in self.to_frame().to_dict("records")]

    def _sentence(
        self, rule: dict[str, Any], clause: str = "if", among: str = "", remark: str = ""
    ) -> str:
        """The rule with `clause` first, `among` after its confidence, and `remark` last."""
        opening = rule["conditions"]
        if rule["length"] > 0:
            opening = f"{clause} {opening} then"
        return (
            f"{opening} {self.header.decision} {self._verb(rule)} {rule['decision']}  "
            f"(support {rule['support']}, confidence {rule['confidence']:.3g}{among}, "
            f"coverage {rule['coverage']:.3g}{remark})"
        )

    def _verb(self, rule: dict[str, Any]) -> str:
        """What stands between the decision's name and the rule's class."""
        return "="

    def _repr_html_(self) -> str:
        count = "1 rule" if len(self) == 1 else f"{len(self)} rules"
        summary = f"{count} for {self.header.decision}. {self._how_to_read}"
        return html_block(summary, self.to_frame().round(3))

    # Saving them

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rules as JSON, for `load_rules` and `roughkit predict`.

        Parameters
        ----------
        path : str or Path
            A file that is there already is replaced.
        """
        write_rules(path, self._contents())

    def _contents(self) -> Contents:
        return Contents(
            kind=self._kind,
            header=self.header,
            premises=self._premises,
            labels=self._weighted(self._counts).argmax(axis=1),
            counts=self._counts,
            class_sizes=self._class_sizes,
            weights=self._weights,
        )

    # Applying them to a table

    def apply(self, frame: pd.DataFrame | DecisionTable | str | PathLike[str]) -> pd.DataFrame:
        """Decide each row. The result has the rows' index, and four columns.

        `predicted` is the class. `confidence` is its share of the training rows behind the
        decision, in plain counts. `rule` is the deciding rule's place in `to_frame()`, or -1 if
        none had a say. `unknown` names the tested attributes that the row lacks, as "age, sex".

        Parameters
        ----------
        frame : DataFrame, DecisionTable or a file's path
            The columns that the rules test are found by name, and the others are ignored. A file
            is read in the terms of the table learnt from, as by `roughkit predict`.

        Examples
        --------
        >>> import roughkit as rk
        >>> rules = rk.lem2_rules(rk.datasets.load("weather"), ["outlook"])
        >>> rules.apply(pd.DataFrame({"outlook": ["overcast", None]}))["unknown"].tolist()
        ['', 'outlook']
        """
        tested = sorted(self.tested_columns)
        if isinstance(frame, str | PathLike):
            names = [self.header.attributes[column] for column in tested]
            frame = read_new_rows(frame, self.header, names).values
        rows = as_pandas(frame)
        if isinstance(rows, DecisionTable):
            columns = new_rows.columns_of_table(rows, self.header, tested)
        elif isinstance(rows, pd.DataFrame):
            columns = new_rows.columns_of_frame(rows, self.header, tested)
        else:
            raise ValueError(
                f"expected a DataFrame, a DecisionTable or a path, not {type(rows).__name__}; "
                "wrap it in pd.DataFrame(...)"
            )
        cells = new_rows.cells_of_columns(columns, len(rows), self.header, self.header.numeric)
        poll = self.poll(cells)
        new_rows.warn_unseen(columns, cells, self.header)
        decided = {
            "predicted": self.header.classes[poll.votes.argmax(axis=1)].array,
            "confidence": poll.confidence,
            "rule": poll.deciding_rules,
            "unknown": new_rows.unknown_names(columns, len(rows), self.header),
        }
        return pd.DataFrame(decided, index=rows.index)

    def predict(self, table: DecisionTable) -> np.ndarray:
        """Each row's class, as its place in the training table's `classes`.

        Parameters
        ----------
        table : DecisionTable
            The rows to classify. Attributes are found by name, and a binned one may come as
            numbers.
        """
        return self.votes(self._cells(table)).argmax(axis=1)

    def deciding_rule(self, table: DecisionTable) -> np.ndarray:
        """For each row, the number of the rule that did most for its class; -1 if none had a say.

        Parameters
        ----------
        table : DecisionTable
            The rows to classify.
        """
        return self.poll(self._cells(table)).deciding_rules

    def rows(self, table: DecisionTable, rule: int) -> np.ndarray:
        """The positions of the rows that this rule applies to, whatever their class.

        Parameters
        ----------
        table : DecisionTable
            The rows to look among.
        rule : int
            The rule's place in `to_frame()`, from 0.
        """
        return self.rows_in_cells(self._cells(table), rule)

    def _cells(self, table: DecisionTable) -> np.ndarray:
        return new_rows.cells_of_table(table, self.header, self.tested_columns)

    # Applying them to cells. The estimators, which make their own cells, call these too.

    @cached_property
    def tested_columns(self) -> set[int]:
        """The columns of `header` that some rule tests."""
        return {condition.column for conditions in self._premises for condition in conditions}

    def votes(self, cells: np.ndarray) -> np.ndarray:
        """For each row and class, the training rows that speak for it, times any class weight.

        Parameters
        ----------
        cells : array of int
            Rows in the columns and codes of `header`.
        """
        return self.poll(cells).votes

    def poll(self, cells: np.ndarray) -> Poll:
        """Each row's votes for the classes, and its deciding rule.

        The rules that fit a row best vote with their supports. The best supported of those for the
        winning class decides. Where no rule fits at all, the training classes vote.

        Parameters
        ----------
        cells : array of int
            Rows in the columns and codes of `header`.
        """
        voters = self._voters
        shape = (len(cells), len(self._class_sizes))
        tally = Tally(votes=np.zeros(shape), leading_rules=np.full(shape, NO_RULE))
        # At worst, each batch of rows visits the whole prefix tree.
        rows_per_call = BATCH * (NODES_PER_CALL // len(voters.tree) + 1)
        # The kernel is quickest on batches of like rows, so sort them by the tested columns.
        all_rows = np.arange(len(cells))
        undecided = np.lexsort([all_rows, *cells.T[sorted(self.tested_columns)]])
        for floor in FLOORS:
            for low in range(0, len(undecided), rows_per_call):
                vote(voters, cells, undecided[low : low + rows_per_call], floor, tally)
            # A voter writes a number for every class, so it is enough to look at the first.
            undecided = undecided[tally.leading_rules[undecided, 0] == NO_RULE]
        tally.votes[undecided] = self._class_sizes
        votes = self._weighted(tally.votes)
        winners = votes.argmax(axis=1)
        confidence = tally.votes[all_rows, winners] / tally.votes.sum(axis=1)
        return Poll(votes, tally.leading_rules[all_rows, winners], confidence)

    def rows_in_cells(self, cells: np.ndarray, rule: int) -> np.ndarray:
        """The same as `rows`, for rows that are coded already.

        Parameters
        ----------
        cells : array of int
            Rows in the columns and codes of `header`.
        rule : int
            The rule's place in `to_frame()`, from 0.
        """
        return self._rows_of(cells, number("rule", rule, 0, len(self) - 1, whole=True))

    def _rows_of(self, cells: np.ndarray, rule: int) -> np.ndarray:
        """The rows that meet the rule's conditions."""
        conditions = self._premises[self._listing.premises[rule]]
        return rows_meeting(cells, conditions, np.arange(len(cells)))

    @cached_property
    def _voters(self) -> Voters:
        """The rules as the voting kernel takes them. It knows only `=` conditions."""
        pairs = [[(column, code) for column, code, _ in premise] for premise in self._premises]
        # A premise and a class that make no rule get a number after all the rules', so never lead.
        numbers = np.full(self._counts.shape, len(self))
        numbers[self._listing.premises, self._listing.labels] = np.arange(len(self))
        return Voters(prefix_tree(pairs), self._counts, numbers)


class RuleList(Rules):
    """Ordered rules, the last of which has no conditions. A row belongs to the first it meets."""

    _kind = "list"
    _how_to_read = (
        "Read them in order. "
        "Each rule's figures count only the rows that the rules above it have left."
    )

    @cached_property
    def _listing(self) -> Listing:
        """The premises in their own order, each with its largest class."""
        return Listing(np.arange(len(self._counts)), self._weighted(self._counts).argmax(axis=1))

    def to_frame(self) -> pd.DataFrame:
        """A row per rule, in order.

        `clause` is if, else if or else. The figures are among the `rows_left`.
        """
        frame = super().to_frame()
        clauses = [""]
        if len(self) > 1:
            clauses = ["if"] + ["else if"] * (len(self) - 2) + ["else"]
        frame.insert(0, "clause", clauses)
        taken = self._counts.sum(axis=1)
        taken_earlier = taken.cumsum() - taken
        frame["rows_left"] = taken.sum() - taken_earlier
        return frame

    def lines(self) -> list[str]:
        """Each row of `to_frame()` as text. After the first, it says how many rows are left."""
        lines = []
        for place, rule in enumerate(self.to_frame().to_dict("records")):
            among = ""
            if place > 0:
                among = f" among the {rule['rows_left']} rows left"
            lines.append(self._sentence(rule, rule["clause"], among, self._remark(place)))
        return lines

    def _remark(self, rule: int) -> str:
        """Such as "; fault 0.3", for a rule that finds where a class lives as a minority.

        It decides as the next rule or the last does, and would look pointless without this.
        """
        labels = self._listing.labels
        if rule == len(self) - 1 or labels[rule] not in (labels[rule + 1], labels[-1]):
            return ""
        shares = self._counts[rule] / self._counts[rule].sum()
        is_frequent = shares > MINORITY_LIFT * self._class_sizes / self._class_sizes.sum()
        is_frequent[labels[rule]] = False
        if not is_frequent.any():
            return ""
        label = (shares * is_frequent).argmax()
        return f"; {self.header.classes[label]} {shares[label]:.3g}"

    def poll(self, cells: np.ndarray) -> Poll:
        """The first rule that a row meets decides it, and that rule's class counts are its votes.

        Parameters
        ----------
        cells : array of int
            Rows in the columns and codes of `header`.
        """
        deciding = np.full(len(cells), NO_RULE)
        for rule, conditions in enumerate(self._premises):
            undecided = np.flatnonzero(deciding == NO_RULE)
            deciding[rows_meeting(cells, conditions, undecided)] = rule
        confidence = self._counts[self._listing] / self._counts.sum(axis=1)
        return Poll(self._weighted(self._counts)[deciding], deciding, confidence[deciding])

    def _rows_of(self, cells: np.ndarray, rule: int) -> np.ndarray:
        """The rows that meet this rule and none before it."""
        return np.flatnonzero(self.poll(cells).deciding_rules == rule)
