"""Relations: which rows are alike on a set of attributes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from ._checks import flag, name_of, number, one_of
from .measures import Measure, loss_of
from .table import DecisionTable


class Relation(Protocol):
    """What a relation of your own must offer. A row is always related to itself.

    It may also set `numeric = True`, so that the kit bins nothing under it, and `fuzzy = True` if `related` returns
    memberships in [0, 1].
    """

    @property
    def monotone(self) -> bool:
        """True only if adding an attribute never makes two rows more alike. Exact searches check it, and use it."""

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        """Which rows are related to one row: a boolean, or a degree, for each.

        Parameters
        ----------
        table : DecisionTable
            The data.
        attributes : list of names
            The attributes on which rows are compared. It may be empty.
        row : int
            The row's position, from 0.
        """


class MissingRule(NamedTuple):
    """How much of what is known about row x may be missing from row y, if y is to be related to x."""

    weights: np.ndarray  # of each attribute
    allowance: float  # the share of x's known weight that y may lack


@dataclass(frozen=True)
class Tolerance:
    """Objects are related when they agree wherever both are known. On a complete table, Pawlak's equivalence."""

    monotone: ClassVar[bool] = True
    combine: ClassVar[str] = "min"

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        codes = table.codes[:, table.columns(attributes)]
        return ((codes == codes[row]) | (codes < 0) | (codes[row] < 0)).all(axis=1)

    def degrees(self, table: DecisionTable, column: int, rows: range) -> np.ndarray:
        x, y = table.codes[rows, column, None], table.codes[:, column]
        return ((x == y) | (x < 0) | (y < 0)).astype(float)

    def missing_rule(self, table: DecisionTable) -> MissingRule:
        return MissingRule(np.zeros(len(table.attributes)), 1.0)


@dataclass(frozen=True)
class VariablePrecisionTolerance:
    """y is related to x when they are tolerant, and y is known on at least `alpha` of the weight known for x.

    This is our reconstruction of Ju et al.'s definition, which is on a page that we lack. It is not Ziarko's model:
    alpha has no effect on a complete table.

    Parameters
    ----------
    alpha : float
        From 0, which is tolerance, to 1, which is non-symmetric similarity. In between the relation is not monotone.
    weighted : bool, default True
        Whether the weights are the table's costs. Otherwise each attribute weighs 1.
    """

    alpha: float
    _: KW_ONLY
    weighted: bool = True

    def __post_init__(self) -> None:
        # Rounding makes 0.1 * 3 and a sum of ten 0.1s the values that were meant.
        alpha = round(self.alpha, 12) if isinstance(self.alpha, float) else self.alpha
        object.__setattr__(self, "alpha", number("alpha", alpha, 0, 1))
        flag("weighted", self.weighted)

    @property
    def monotone(self) -> bool:
        return self.alpha in (0, 1)

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        weights, allowance = self.missing_rule(table)
        known = [j for j in table.columns(attributes) if table.codes[row, j] >= 0]
        lacking = (table.codes[:, known] < 0) @ weights[known]
        return Tolerance().related(table, attributes, row) & (
            lacking <= allowance * weights[known].sum()
        )

    def missing_rule(self, table: DecisionTable) -> MissingRule:
        """The weights, and the share of x's known weight that y may lack."""
        if self.alpha == 0:
            return Tolerance().missing_rule(table)
        weights = table.costs.copy() if self.weighted else np.ones(len(table.attributes))
        # Equality counts, to a relative 1e-9. At 1 no sum is compared, and any slack would spoil monotonicity.
        return MissingRule(weights, 0.0 if self.alpha == 1 else 1 - self.alpha * (1 - 1e-9))


@dataclass(frozen=True)
class Neighbourhood:
    """Hu, Yu, Liu and Wu (2008): y is related to x when the p-norm of their gaps is at most `radius`.

    The gap on a numeric attribute is the difference over the column's range. On any other it is 0 or infinite, and
    where a value is missing it is 0.

    Parameters
    ----------
    radius : float
        At least 0, as a share of each column's range. A larger radius makes more rows alike. Try 0.1 to 0.2 first.
    p : {1, 2, math.inf}, default 2
        How gaps add up: their sum, Euclid's distance, or the largest gap.
    """

    radius: float
    p: float = 2
    numeric: ClassVar[bool] = True
    monotone: ClassVar[bool] = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", number("radius", self.radius, 0))
        if isinstance(self.p, bool) or self.p not in (1, 2, math.inf, "inf"):
            raise ValueError(f"p must be 1, 2 or infinity, not {self.p!r}")
        object.__setattr__(self, "p", math.inf if self.p == "inf" else self.p)

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        return _distances(self, table, table.columns(attributes), [row])[0] <= self.radius + 1e-9

    @property
    def combine(self) -> str:
        return "min" if self.p == math.inf else "lukasiewicz"

    def degrees(self, table: DecisionTable, column: int, rows: range) -> np.ndarray:
        """What each gap leaves of the radius. Rows are related while some of it is left."""
        used = np.minimum(
            1, _distances(self, table, [column], rows) / min(self.radius + 1e-9, FAR / 2)
        )
        return 1 - (used**2 if self.p == 2 else used)


@dataclass(frozen=True)
class FuzzySimilarity:
    """Jensen and Shen (2009): y is related to x to the degree 1 − the sum of their gaps, and at least 0.

    Gaps are as for `Neighbourhood`, but in sample standard deviations. Regions and approximations are arrays of
    memberships.

    Parameters
    ----------
    t_norm : {"lukasiewicz", "min"}, default "lukasiewicz"
        With "min", the largest gap stands for the sum.
    """

    t_norm: str = "lukasiewicz"
    numeric: ClassVar[bool] = True
    fuzzy: ClassVar[bool] = True
    monotone: ClassVar[bool] = True

    def __post_init__(self) -> None:
        one_of("t-norm", self.t_norm, ["lukasiewicz", "min"])

    @property
    def p(self) -> float:
        """The norm by which the t-norm joins gaps."""
        return math.inf if self.t_norm == "min" else 1

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        return np.maximum(0, 1 - _distances(self, table, table.columns(attributes), [row])[0])

    @property
    def combine(self) -> str:
        return self.t_norm

    def degrees(self, table: DecisionTable, column: int, rows: range) -> np.ndarray:
        return np.maximum(0, 1 - _distances(self, table, [column], rows))


@dataclass(frozen=True, repr=False)
class Pairwise:
    """A relation of your own, from how alike two numbers are. It is fuzzy, and monotone by construction.

    On a category the degree is 1 where two rows agree, and else 0. It is 1 where a value is missing, and between a
    row and itself.

    Parameters
    ----------
    alike : callable
        `alike(x, y)` gets one attribute's values, scaled to [0, 1]: `x` those of some rows, as a column, and `y` those
        of all rows. It returns a boolean, or a degree in [0, 1], for each pair. It need not be symmetric.
    combine : {"min", "product", "lukasiewicz"}, default "min"
        The t-norm that joins the degrees of several attributes.

    Examples
    --------
    >>> import roughkit as rk
    >>> gauss = rk.Pairwise(lambda x, y: np.exp(-((x - y) ** 2) / 0.08), combine="product")
    >>> len(rk.optimal_reduct(rk.datasets.load("wine"), relation=gauss, epsilon=0.05))
    9
    """

    alike: Callable[[np.ndarray, np.ndarray], Any]
    combine: str = "min"
    numeric: ClassVar[bool] = True
    fuzzy: ClassVar[bool] = True
    monotone: ClassVar[bool] = True

    def __post_init__(self) -> None:
        one_of("t-norm for combine", self.combine, COMBINE)
        if not callable(self.alike):
            raise ValueError(f"Pairwise needs a function alike(x, y), not {self.alike!r}")

    def __repr__(self) -> str:
        return f"Pairwise({name_of(self.alike)}, combine={self.combine!r})"

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        each = (self.degrees(table, j, range(row, row + 1))[0] for j in table.columns(attributes))
        return reduce(COMBINE[self.combine], each, np.ones(len(table)))

    def degrees(self, table: DecisionTable, column: int, rows: range) -> np.ndarray:
        name, y = table.attributes[column], table.scaled[:, column]
        x, missing = y[rows.start : rows.stop, None], np.isnan(y)
        if not table.is_number[column] or missing.all():
            return Tolerance().degrees(table, column, rows)
        degrees = np.require(self.alike(x, y), float, ["C", "W", "O"])
        if degrees.shape != (len(x), len(y)):
            raise ValueError(
                f"{name_of(self.alike)} returned shape {degrees.shape} on the attribute {name!r}; it must return a "
                f"degree for each pair of x and y, in shape {len(x), len(y)}"
            )
        degrees[:, missing] = degrees[missing[rows.start : rows.stop]] = 1
        np.fill_diagonal(degrees[:, rows.start :], 1)
        if not (degrees.min() >= 0 and degrees.max() <= 1):
            i, j = np.argwhere(~((degrees >= 0) & (degrees <= 1)))[0]
            raise ValueError(
                f"{name_of(self.alike)} returned {degrees[i, j]} on the attribute {name!r}, for x = {x[i, 0]:.4g} and "
                f"y = {y[j]:.4g}; a degree must be a number from 0 to 1"
            )
        return degrees


RELATIONS: dict[str, Any] = {
    "tolerance": Tolerance,
    "variable_precision": VariablePrecisionTolerance,
    "neighbourhood": Neighbourhood,
    "fuzzy": FuzzySimilarity,
}
FAR = 1e100  # the gap between two categories, which stands for infinity


def lukasiewicz(a: np.ndarray, b: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    return np.maximum(0, a + b - 1, out=out)


COMBINE: dict[str, Any] = {"min": np.minimum, "product": np.multiply, "lukasiewicz": lukasiewicz}


def require_relation(relation: Any) -> Relation:
    if isinstance(relation, type) or not (
        hasattr(relation, "related") and hasattr(relation, "monotone")
    ):
        raise ValueError(
            f"{relation!r} is no relation; pass Tolerance(), VariablePrecisionTolerance(alpha), Neighbourhood(radius), "
            "FuzzySimilarity(), Pairwise(alike), or an object with `related(table, attributes, row)` and `monotone`"
        )
    return relation


def is_tolerance(relation: Relation) -> bool:
    return type(relation) in (Tolerance, VariablePrecisionTolerance)


def wants_numbers(relation: Relation | None, measure: Measure = "dependency") -> bool:
    """Whether a goal takes numbers as they are, so that nothing is binned for it."""
    return (
        bool(getattr(relation, "numeric", False))
        or callable(measure)
        and loss_of(measure).sees == "subset"
    )


def coordinates(
    relation: Neighbourhood | FuzzySimilarity, table: DecisionTable, columns: Sequence[int]
) -> np.ndarray:
    """The rows as points whose differences are the gaps, with NaN for missing."""
    points, is_number = table.scaled[:, list(columns)], table.is_number[list(columns)]
    points[:, ~is_number] *= FAR
    if isinstance(relation, FuzzySimilarity):
        varied = is_number & (np.fmax.reduce(points) > 0)  # it passes over NaN
        points[:, varied] /= np.nanstd(points[:, varied], axis=0, ddof=1)
    return points


def _distances(
    relation: Any, table: DecisionTable, columns: Sequence[int], rows: Sequence[int]
) -> np.ndarray:
    points = coordinates(relation, table, columns)
    gaps = np.fmax(0, np.abs(points[rows, None] - points))  # 0 for NaN
    return (
        gaps.max(axis=2, initial=0)
        if relation.p == math.inf
        else np.linalg.norm(gaps, relation.p, axis=2)
    )


# The former names, until objectives/ calls the public ones.
for _relation in (Tolerance, Neighbourhood, FuzzySimilarity, Pairwise):
    _relation._degrees = _relation.degrees  # type: ignore
for _relation in (Tolerance, VariablePrecisionTolerance):  # type: ignore
    _relation._rule = _relation.missing_rule  # type: ignore
