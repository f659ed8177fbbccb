"""scikit-learn estimators. They take DataFrames of text, numbers and missing values as they are, and arrays."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from . import _coding
from .binning import discretize
from .reducts import find_within
from .reducts.result import Reduct
from .relations import Relation
from .rules import reduct_rules
from .table import DecisionTable
from .trees import Tree, grow_tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

UNSEEN = -2


class _TableEstimator(BaseEstimator):
    """Turns X and y into a binned decision table, and later rows into that table's codes."""

    discretize: str | None
    classes_: np.ndarray
    cuts_: dict[Any, tuple[float, ...]]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            # NumPy would turn the numbers in a list into text if there were any text beside them.
            mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U"
            X = check_array(np.array(X, dtype=object) if mixed else X, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        if not reset and isinstance(X, pd.DataFrame):  # scikit-learn checks the order only of names that are text
            fitted = self._header.attributes
            if set(X.columns) == set(fitted) and tuple(X.columns) != fitted:
                raise ValueError("the columns of X must be in the same order as they were in fit")
        return X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, columns=[f"x{j}" for j in range(X.shape[1])])

    def _table(self, X: Any, y: Any) -> DecisionTable:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        frame, name = self._frame(X, reset=True), getattr(y, "name", None) or "class"
        labels = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
        check_consistent_length(frame, labels)
        codes, classes = _coding.encode(pd.Series(labels, dtype=labels.dtype))
        if (codes < 0).any():
            raise ValueError(f"y is missing (NaN) in {(codes < 0).sum()} rows; leave those rows out")
        if labels.dtype.kind == "f":
            check_classification_targets(labels)
        self.classes_ = classes.to_numpy(dtype=None if labels.dtype == object else labels.dtype)
        while name in frame.columns:
            name = f"{name}_"
        frame = frame.copy(deep=False)
        frame[name] = pd.Categorical.from_codes(codes, classes)
        table = DecisionTable.from_frame(frame)
        if self.discretize not in (None, "none"):
            table = discretize(table, method=self.discretize)
        self._header, self.cuts_ = table.take([0]), dict(table.cuts)
        return table

    def _cells(self, X: Any, columns: Any) -> np.ndarray:
        """The codes of X in the training table's terms, for the columns that the model tests."""
        frame = self._frame(X, reset=False)
        if not len(frame):
            raise ValueError("X has no rows to predict")
        cells = np.full(frame.shape, UNSEEN, np.int32)
        for j in columns:
            name, (codes, values) = self._header.attributes[j], _coding.encode(frame.iloc[:, j])
            if name in self.cuts_:
                mapping = np.searchsorted(self.cuts_[name], _coding.as_numbers(name, values).to_numpy(dtype=float))
            else:
                mapping = self._header.categories[j].astype(object).get_indexer(values.astype(object))
            cells[:, j] = _coding.recode(codes, np.where(mapping < 0, UNSEEN, mapping))
        return cells


class _VotingClassifier(ClassifierMixin, _TableEstimator):
    _model: Any

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares among the training rows that decide each row, in the order of `classes_`."""
        check_is_fitted(self)
        votes = self._model._votes(self._cells(X, self._model._tested()))
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class; on a tie, the first in `classes_`."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def rules_(self) -> pd.DataFrame:
        """The rules, with conditions, decision, support, confidence, coverage and length."""
        check_is_fitted(self)
        return self._model.to_frame()

    def __str__(self) -> str:
        return str(self._model) if hasattr(self, "_model") else repr(self)


class RoughTreeClassifier(_VotingClassifier):
    """A multiway decision tree with rough-set and entropy criteria. `print` shows a fitted one, and `plot` draws it.

    `criterion` is "compatibility" or "compatibility_peak" (our two readings of Wang and Liu), "coordination",
    "information_gain", "gain_ratio", "roughness" or "significance". `prune` applies C4.5's error-based subtree
    replacement. `discretize` ("mdl", "quantile", "uniform" or None) bins numeric columns from the training rows.
    Missing is a branch of its own; a value without a branch gets the class shares of the node that it stops at.
    """

    tree_: Tree

    def __init__(
        self,
        *,
        criterion: str = "compatibility",
        prune: bool = True,
        max_depth: int | None = None,
        discretize: str | None = "mdl",
    ) -> None:
        self.criterion, self.prune, self.max_depth, self.discretize = criterion, prune, max_depth, discretize

    def fit(self, X: Any, y: Any) -> Self:
        self._model = self.tree_ = grow_tree(self._table(X, y), self.criterion, self.prune, self.max_depth)
        return self

    @property
    def rules_(self) -> pd.DataFrame:
        """The rules of the leaves, with conditions, decision, support, confidence, coverage and length."""
        check_is_fitted(self)
        return self.tree_.rules().to_frame()

    def plot(self, *, ax: "Axes | None" = None, max_depth: int | None = None) -> "Figure":
        """Draw the tree; by default as deep as stays legible."""
        from .drawing import draw_tree

        check_is_fitted(self)
        return draw_tree(self.tree_, ax, max_depth)


class _ReductEstimator(_TableEstimator):
    reduct_: Reduct

    def __init__(
        self,
        *,
        method: str = "optimal",
        costs: Any = None,
        relation: Relation | None = None,
        time_limit: float | None = 10,
        discretize: str | None = "mdl",
    ) -> None:
        self.method, self.costs, self.relation = method, costs, relation
        self.time_limit, self.discretize = time_limit, discretize

    def _reduce(self, X: Any, y: Any) -> DecisionTable:
        table = self._table(X, y)
        table = table if self.costs is None else table.with_costs(self.costs)
        self.reduct_ = find_within(table, self.method, self.relation, self.time_limit)
        return table


class ReductSelector(SelectorMixin, _ReductEstimator):
    """Keep the columns of a reduct, with their values as they were given. `reduct_` is the `Reduct` found.

    `method` is a name that `find_reduct` takes, and `time_limit` binds the methods that have one. `costs` are by
    column name or in column order. `discretize` bins numeric columns from the training rows, for the search alone.
    """

    def fit(self, X: Any, y: Any) -> Self:
        self._reduce(X, y)
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns. A DataFrame stays one, so that the next step sees its names and types."""
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        support = self.get_support()
        return self._frame(X, reset=False).loc[:, support]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.array([name in self.reduct_.attributes for name in self._header.attributes], dtype=bool)


class ReductRuleClassifier(_VotingClassifier, _ReductEstimator):
    """Classify by the shortened rules of a reduct. Takes `ReductSelector`'s arguments; `print` shows the rules.

    The rules that match a row vote with their supports, and certain rules silence uncertain ones. If none matches,
    those with the largest share of their conditions met vote; if no condition is met, the training classes do.
    """

    def fit(self, X: Any, y: Any) -> Self:
        table = self._reduce(X, y)
        self._model = reduct_rules(table, self.reduct_.attributes)
        return self
