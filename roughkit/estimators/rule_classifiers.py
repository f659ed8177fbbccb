"""The classifiers whose model is a set of rules.

Each one's `_learn` takes the training table, not yet binned, and keeps its `Rules` in `_model`.
`_cells` puts new rows into the codes that those rules test.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._checks import one_of
from .._weights import ClassWeight
from ..preparation import prepare
from ..relations import Dominance, wants_numbers
from ..rules import Rules, lem2_rules, reduct_rules, short_rules
from ..rules.dominance import dominance_rules
from ..table import DecisionTable
from .classifier import VotingClassifier
from .reduct_search import ReductEstimator


class RuleClassifier(VotingClassifier):
    """The base of the rule classifiers, which can say which rule is behind a prediction."""

    _model: Rules

    def deciding_rule(self, X: ArrayLike) -> np.ndarray:
        """For each row, the place in `rules_` of the rule that did most for its class.

        It is -1 if no rule had a say.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        """
        cells = self._cells(X)
        return self._model.poll(cells).deciding_rules

    def rows(self, X: ArrayLike, rule: int) -> np.ndarray:
        """The positions of the rows of X that the rule at this place in `rules_` applies to.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        rule : int
            The rule's place in `rules_`, from 0.
        """
        cells = self._cells(X)
        return self._model.rows_in_cells(cells, rule)


@dataclass(eq=False, repr=False)
class CoveringRuleClassifier(RuleClassifier):
    """Classify by a few rules. `print` shows them, and `rules_` is their DataFrame.

    Parameters
    ----------
    method : {"short", "lem2"}
        "short" is `short_rules`, an ordered list that ignores stray labels and makes its own cuts
        in numbers. "lem2" is `lem2_rules`, which fit every training row, and vote as
        `ReductRuleClassifier`'s do.
    max_length : int, optional
        The most conditions in one short rule. By default 6.
    class_weight : "balanced" or dict of numbers, optional
        What a row of each class counts for. "balanced" gives every class the same total, so that a
        rare one is predicted more often. LEM2's rules stay the same, and only their votes change.
    discretize : {"mdl", "quantile", "uniform", "discernibility"} or None
        How measurements are binned for LEM2. None takes each distinct number as a category.
    numeric : list of names or positions, optional
        The measurements; all other columns are then categories. By default, as in
        `DecisionTable.from_frame`.
    keep : list of names or positions, optional
        Columns that stay, even if they look like identifiers. `left_out_` names those that did not.
    """

    method: str = "short"
    _: KW_ONLY
    max_length: int | None = None
    class_weight: ClassWeight = None

    def _learn(self, table: DecisionTable) -> None:
        method = one_of("method", self.method, ["short", "lem2"])
        if method == "short":
            self._model = short_rules(
                table.with_numbers(), max_length=self.max_length, class_weight=self.class_weight
            )
            self.cuts_ = dict(self._model.header.cuts)
            return
        if self.max_length is not None:
            raise ValueError(
                "lem2 does not support max_length, as its rules must be exact; use method='short'"
            )
        self._model = lem2_rules(self._binned(table), class_weight=self.class_weight)


class ReductRuleClassifier(RuleClassifier, ReductEstimator):
    """Classify by the shortened rules of a reduct. `print` shows the rules.

    The rules that match a row vote with their supports, and certain rules silence uncertain ones.
    If none matches, those with the largest share of their conditions met vote; if no condition is
    met, the training classes do. Under a numeric relation or a `subset_loss`, the search sees the
    numbers, and only the rules use bins; if "mdl" then makes no cut, "discernibility" does. Under
    `Dominance` nothing is binned, and the rules are the `dominance_rules` of the reduct.

    Parameters
    ----------
    method : str or function
        A name in `rk.METHODS`, or your own function that returns attribute names.
    costs : dict or list of numbers, optional
        Test costs, by column name or in column order. By default 1 each.
    relation : Relation, optional
        When two rows are alike. By default `Tolerance()`.
    time_limit : float or None
        Seconds, for the methods that support a limit.
    measure : str or measure
        The loss: "dependency", "pairs", "gini", "entropy", "majority", `Ziarko(beta)`, or your own.
    epsilon : float, from 0 to 1
        The share of what all attributes know that may be lost.
    include : list of names or positions
        Columns that are in every answer.
    discretize : {"mdl", "quantile", "uniform", "discernibility"} or None
        How measurements are binned. None takes each distinct number as a category.
    numeric : list of names or positions, optional
        The measurements; all other columns are then categories. By default, as in
        `DecisionTable.from_frame`.
    keep : list of names or positions, optional
        Columns that stay, even if they look like identifiers. `left_out_` names those that did not.
    """

    def _learn(self, table: DecisionTable) -> None:
        table = self._find_reduct(table)
        if isinstance(self.relation, Dominance):
            self._model = dominance_rules(table, self.relation, self.reduct_.attributes)
            return
        if wants_numbers(self.relation, self.measure):  # the search binned nothing, but rules must
            table = self._binned_for_rules(table.select(self.reduct_))
        self._model = reduct_rules(table, self.reduct_.attributes)

    def _binned_for_rules(self, chosen: DecisionTable) -> DecisionTable:
        """MDL makes no cut in a few rows, and the rules would then lose all that the search saw."""
        binned = self._binned(chosen)
        if self.discretize == "mdl" and not any(binned.cuts.values()):
            binned = prepare(chosen, "discernibility")
            self.cuts_ = dict(binned.cuts)
        return binned
