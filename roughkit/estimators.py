"""scikit-learn estimators. They take DataFrames of text, numbers and missing values as they are, and arrays."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self
from warnings import catch_warnings

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from . import _coding
from ._calling import answer_of, keywords
from ._checks import name_of, one_of, warn
from .measures import Measure
from .objectives import objective
from .preparation import explain, prepare
from .reducts import PLAIN, find_within
from .reducts.result import Reduct, result
from .relations import Relation, Tolerance, wants_numbers
from .rules import Rules, lem2_rules, reduct_rules, short_rules
from .rules.conditions import cells_like
from .table import DecisionTable, Names
from .trees import Tree, grow_tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(kw_only=True, eq=False, repr=False)
class _TableEstimator(BaseEstimator):
    """Turns X and y into a decision table, and later rows into that table's codes."""

    discretize: str | None = "mdl"
    numeric: Names | None = None
    keep: Names | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from these rows alone. If that fails, the estimator is left unfitted.

        Parameters
        ----------
        X : DataFrame or array
            A row for each object: text, numbers and missing values, as they are.
        y : Series or array
            Each row's class.
        """
        try:
            self._learn(self._table(X, y))
        except BaseException:
            for name in [name for name in vars(self) if name.endswith("_") or name == "_model"]:
                delattr(self, name)
            raise
        return self

    def _learn(self, table: DecisionTable) -> None:
        raise NotImplementedError

    def _binned(self, table: DecisionTable) -> DecisionTable:
        table = prepare(table, self.discretize or "none")
        self.cuts_ = dict(table.cuts)
        return table

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            # NumPy would turn the numbers in a list into text if there were any text beside them.
            mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U"
            X = check_array(
                np.array(X, dtype=object) if mixed else X, dtype=None, ensure_all_finite=False
            )
        validate_data(self, X, reset=reset, skip_check_array=True)
        as_in_fit = not reset and isinstance(X, pd.DataFrame) and set(X.columns) == set(self._names)
        if as_in_fit and not X.columns.equals(
            self._names
        ):  # scikit-learn checks this only for names that are text
            raise ValueError("the columns of X must be in the same order as they were in fit")
        return (
            X
            if isinstance(X, pd.DataFrame)
            else pd.DataFrame(X, columns=[f"x{j}" for j in range(X.shape[1])])
        )

    def _table(self, X: Any, y: Any) -> DecisionTable:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        frame, name = self._frame(X, reset=True), getattr(y, "name", None) or "class"
        labels = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
        check_consistent_length(frame, labels)
        codes, classes = _coding.encode(pd.Series(labels, dtype=labels.dtype))
        if (codes < 0).any():
            raise ValueError(
                f"y is missing (NaN) in {(codes < 0).sum()} rows; leave those rows out"
            )
        if labels.dtype.kind == "f":
            check_classification_targets(labels)
        self.classes_ = classes.to_numpy(dtype=None if labels.dtype == object else labels.dtype)
        while name in frame.columns:
            name = f"{name}_"
        self._names, frame = frame.columns, frame.copy(deep=False)
        with catch_warnings(
            action="ignore", category=pd.errors.PerformanceWarning
        ):  # its remedy, concat, is slower
            frame[name] = pd.Categorical.from_codes(codes, classes)
        numeric, keep = _named(self.numeric, self._names), _named(self.keep, self._names)
        table = DecisionTable.from_frame(frame, numeric=numeric, keep=keep)
        self._numbers, self.left_out_ = set(table.with_numbers().numeric), table.left_out
        self.cuts_ = {}
        return table


def _named(columns: Any, names: Iterable[Any]) -> Any:
    """Columns given by name or by position, as names. A number that names a column is a name."""
    if columns is None:
        return None
    names = list(names)
    meant = {**dict(enumerate(names)), **{name: name for name in names}}
    return [
        meant.get(column, column) for column in (columns if is_list_like(columns) else [columns])
    ]


class _VotingClassifier(ClassifierMixin, _TableEstimator):
    _model: Any

    def _cells(self, X: Any) -> np.ndarray:
        """The codes of X in the model's terms, for the columns that it tests."""
        check_is_fitted(self)
        frame, header = self._frame(X, reset=False), self._model._header
        if not len(frame):
            raise ValueError("X has no rows to predict")
        places = self._names.get_indexer(list(header.attributes))
        columns = {j: _coding.encode(frame.iloc[:, places[j]]) for j in self._model._tested}
        return cells_like(header, len(frame), columns, self._numbers)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares among the training rows that decide each row, in the order of `classes_`.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        """
        cells = self._cells(X)
        votes = self._model._votes(cells)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class; on a tie, the first in `classes_`.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def rules_(self) -> pd.DataFrame:
        """The rules, with conditions, decision, support, confidence, coverage and length."""
        check_is_fitted(self)
        return (self._model.rules() if isinstance(self._model, Tree) else self._model).to_frame()

    def __str__(self) -> str:
        return str(self._model) if hasattr(self, "_model") else repr(self)


class _RuleClassifier(_VotingClassifier):
    _model: Rules

    def deciding_rule(self, X: Any) -> np.ndarray:
        """For each row, the place in `rules_` of the rule that did most for its class; -1 if no rule had a say.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        """
        cells = self._cells(X)
        return self._model._deciding(cells)

    def rows(self, X: Any, rule: int) -> np.ndarray:
        """The positions of the rows of X that the rule at this place in `rules_` applies to.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        rule : int
            The rule's place in `rules_`, from 0.
        """
        cells = self._cells(X)
        return self._model._rows(cells, rule)


@dataclass(eq=False, repr=False)
class CoveringRuleClassifier(_RuleClassifier):
    """Classify by a few rules. `print` shows them, and `rules_` is their DataFrame.

    Parameters
    ----------
    method : {"short", "lem2"}
        "short" is `short_rules`, an ordered list that ignores stray labels and makes its own cuts in numbers.
        "lem2" is `lem2_rules`, which fit every training row, and vote as `ReductRuleClassifier`'s do.
    max_length : int, optional
        The most conditions in one short rule. By default 6.
    discretize : {"mdl", "quantile", "uniform", "discernibility"} or None
        How measurements are binned for LEM2. None takes each distinct number as a category.
    numeric : list of names or positions, optional
        The measurements; all other columns are then categories. By default, as in `DecisionTable.from_frame`.
    keep : list of names or positions, optional
        Columns that stay, even if they look like identifiers. `left_out_` names those that did not.
    """

    method: str = "short"
    _: KW_ONLY
    max_length: int | None = None

    def _learn(self, table: DecisionTable) -> None:
        if one_of("method", self.method, ["short", "lem2"]) == "lem2":
            if self.max_length is not None:
                raise ValueError(
                    "lem2 does not support max_length, as its rules must be exact; use method='short'"
                )
            self._model = lem2_rules(self._binned(table))
            return
        self._model = short_rules(table.with_numbers(), max_length=self.max_length)
        self.cuts_ = dict(self._model._header.cuts)


@dataclass(kw_only=True, eq=False, repr=False)
class RoughTreeClassifier(_VotingClassifier):
    """A multiway decision tree with rough-set and entropy criteria. `print` shows a fitted one, and `plot` draws it.

    Missing is a branch of its own. A value without a branch gets the class shares of the node that it stops at.

    Parameters
    ----------
    criterion : str
        "compatibility" or "compatibility_peak" (our two reconstructions of Wang and Liu), "coordination",
        "information_gain", "gain_ratio", "roughness" or "significance". `rk.trees.grow_tree` explains each.
    prune : bool
        Whether to apply C4.5's error-based subtree replacement.
    max_depth : int, optional
        The most tests between the root and a leaf. By default no limit.
    discretize : {"mdl", "quantile", "uniform", "discernibility"} or None
        How measurements are binned. None takes each distinct number as a category.
    numeric : list of names or positions, optional
        The measurements; all other columns are then categories. By default, as in `DecisionTable.from_frame`.
    keep : list of names or positions, optional
        Columns that stay, even if they look like identifiers. `left_out_` names those that did not.
    """

    criterion: str = "compatibility"
    prune: bool = True
    max_depth: int | None = None

    def _learn(self, table: DecisionTable) -> None:
        self._model = self.tree_ = grow_tree(
            self._binned(table), self.criterion, self.prune, self.max_depth
        )

    def plot(self, *, ax: "Axes | None" = None, max_depth: int | None = None) -> "Figure":
        """Draw the tree, and return the figure.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default in a new figure.
        max_depth : int, optional
            How many levels to draw. By default as many as stay legible.
        """
        check_is_fitted(self)
        return self.tree_.plot(ax=ax, max_depth=max_depth)


@dataclass(kw_only=True, eq=False, repr=False)
class _ReductEstimator(_TableEstimator):
    method: str | Callable[..., Names] = "optimal"
    costs: Any = None
    relation: Relation | None = None
    time_limit: float | None = 10
    measure: Measure = "dependency"
    epsilon: float = 0
    include: Names = ()

    def _reduce(self, raw: DecisionTable) -> DecisionTable:
        """Find `reduct_`, and return the table that the search saw."""
        if (
            np.ndim(costs := self.costs) == 1
            and not isinstance(costs, pd.Series)
            and len(costs) == len(self._names)
        ):
            costs = dict(
                zip(self._names, costs, strict=True)
            )  # for the identifiers have left the table
        raw = raw if costs is None else raw.with_costs(costs)
        table = raw if wants_numbers(self.relation, self.measure) else self._binned(raw)
        goal = {
            "measure": self.measure,
            "epsilon": self.epsilon,
            "include": _named(self.include, self._names),
        }
        if callable(self.method):
            self.reduct_ = _chosen_by(
                self.method, table, self.relation or Tolerance(), self.time_limit, goal
            )
        else:
            self.reduct_ = find_within(table, self.method, self.relation, self.time_limit, **goal)
        if not self.reduct_.attributes:
            why = (
                "The method returned none."
                if callable(self.method)
                else explain(raw, table, self.reduct_)[-1]
            )
            warn(f"{type(self).__name__} chose no attribute. {why}")
        return table


def _chosen_by(
    method: Callable[..., Any],
    table: DecisionTable,
    relation: Relation,
    seconds: float | None,
    goal: dict[str, Any],
) -> Reduct:
    """A user's function may return a `Reduct` or names. They need not meet the goal, so their loss is measured."""
    asked = {
        key: value
        for key, value in {"relation": relation, **goal}.items()
        if value not in PLAIN[key]
    }
    offered = {"relation": relation, "time_limit": seconds, "rng": np.random.default_rng(0)}
    found = answer_of(partial(method, table, **keywords(method, offered, asked)))
    columns = table.columns(found)
    if isinstance(found, Reduct):
        return found
    lenient = objective(
        table, relation=relation, measure=goal["measure"], epsilon=1
    )  # it assumes nothing of the set
    return replace(result(lenient, columns, name_of(method)), epsilon=goal["epsilon"])


class ReductSelector(SelectorMixin, _ReductEstimator):
    """Keep the columns of a reduct, with their values as they were given. `reduct_` is the `Reduct` found.

    Bins serve the search alone. Under a numeric relation or a `subset_loss`, nothing is binned.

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
        The measurements; all other columns are then categories. By default, as in `DecisionTable.from_frame`.
    keep : list of names or positions, optional
        Columns that stay, even if they look like identifiers. `left_out_` names those that did not.
    """

    def _learn(self, table: DecisionTable) -> None:
        self._reduce(table)

    def transform(self, X: Any) -> Any:
        """The selected columns. A DataFrame stays one, so that the next step sees its names and types.

        Parameters
        ----------
        X : DataFrame or array
            Rows with the same columns as in `fit`.
        """
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        support = self.get_support()
        return self._frame(X, reset=False).loc[:, support]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.array([name in self.reduct_.attributes for name in self._names], dtype=bool)


class ReductRuleClassifier(_RuleClassifier, _ReductEstimator):
    """Classify by the shortened rules of a reduct. `print` shows the rules.

    The rules that match a row vote with their supports, and certain rules silence uncertain ones. If none matches,
    those with the largest share of their conditions met vote; if no condition is met, the training classes do.
    Under a numeric relation or a `subset_loss`, the search sees the numbers, and only the rules use bins.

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
        The measurements; all other columns are then categories. By default, as in `DecisionTable.from_frame`.
    keep : list of names or positions, optional
        Columns that stay, even if they look like identifiers. `left_out_` names those that did not.
    """

    def _learn(self, table: DecisionTable) -> None:
        table = self._reduce(table)
        if wants_numbers(self.relation, self.measure):
            table = self._binned(table.select(self.reduct_))
        self._model = reduct_rules(table, self.reduct_.attributes)
