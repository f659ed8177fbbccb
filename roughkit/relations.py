"""Relations: which rows are alike on a set of attributes.

A *crisp* relation says yes or no of two rows, and a *fuzzy* one gives a *degree* from 0 to 1. A
*t-norm* joins the degrees on several attributes into one, as "and" joins truths.

A table offers its cells in two arrays, with a line for each row and a column for each attribute:

- `table.codes` has a whole number for each value, and -1 where it is missing;
- `table.scaled` has numbers scaled to [0, 1], categories as their codes, and NaN where missing.

`related` is each relation's definition, for one row at a time. Searches take faster ways, for
which the built-in relations offer more:

- `degrees(table, column, rows)` gives the degree of each of `rows` to every row, on one attribute.
  `combine` names the t-norm that joins them. A crisp relation holds where the result is above 0.
- `missing_rule(table)` says how the two tolerance relations treat missing cells.
- `ranked(table)` puts the values in the orders of a `Dominance`.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ._checks import flag, name_of, number, one_of
from ._orders import Ranked, checked_order, ranked
from .measures import Measure, loss_of
from .table import DecisionTable, Names

FAR = 1e100  # the gap between two categories, which stands for infinity
ROUNDING = 1e-9  # a sum this close to its limit counts as equal to it


class Relation(Protocol):
    """What a relation of your own must offer. A row is always related to itself.

    It may also set `numeric = True`, so that the kit bins nothing under it, and `fuzzy = True` if
    `related` returns memberships in [0, 1].
    """

    @property
    def monotone(self) -> bool:
        """True only if adding an attribute never makes two rows more alike.

        Exact searches check it, and use it.
        """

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
    """How much of what is known about row x may be missing from a row y that is related to it."""

    weights: np.ndarray  # of each attribute
    allowance: float  # the share of x's known weight that y may lack


@dataclass(frozen=True)
class Tolerance:
    """Rows are related when they agree wherever both are known.

    On a complete table, this is Pawlak's equivalence.
    """

    monotone: ClassVar[bool] = True
    combine: ClassVar[str] = "min"

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        codes = table.codes[:, table.columns(attributes)]
        return np.all(_equal_or_missing(codes[row], codes), axis=1)

    def degrees(self, table: DecisionTable, column: int, rows: range) -> np.ndarray:
        """1 where two rows agree or one is missing, and else 0.

        Parameters
        ----------
        table, column, rows
            The table, and the positions of one attribute and of consecutive rows.
        """
        codes = table.codes[:, column]
        return _equal_or_missing(codes[rows, None], codes).astype(float)

    def missing_rule(self, table: DecisionTable) -> MissingRule:
        """Any of the cells may be missing, so their weights do not matter.

        Parameters
        ----------
        table : DecisionTable
        """
        return MissingRule(weights=np.zeros(len(table.attributes)), allowance=1.0)


def _equal_or_missing(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Compare two arrays of codes, cell by cell."""
    return (x == y) | (x < 0) | (y < 0)


@dataclass(frozen=True)
class VariablePrecisionTolerance:
    """y is related to x when they are tolerant, and y is known on enough of what is known for x.

    Enough is at least `alpha` of the weight of x's known attributes. This is our reconstruction of
    Ju et al.'s definition, which is on a page that we lack. It is not Ziarko's model: alpha has no
    effect on a complete table.

    Parameters
    ----------
    alpha : float
        From 0, which is tolerance, to 1, which is non-symmetric similarity. In between the
        relation is not monotone.
    weighted : bool, default True
        Whether the weights are the table's costs. Otherwise each attribute weighs 1.
    """

    alpha: float
    _: KW_ONLY
    weighted: bool = True

    def __post_init__(self) -> None:
        alpha = self.alpha
        if isinstance(alpha, float):
            alpha = round(alpha, 12)  # so that 0.1 * 3 is 0.3, and a sum of ten 0.1s is 1
        object.__setattr__(self, "alpha", number("alpha", alpha, 0, 1))  # the class is frozen
        flag("weighted", self.weighted)

    @property
    def monotone(self) -> bool:
        return self.alpha in (0, 1)

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        weights, allowance = self.missing_rule(table)
        known = [column for column in table.columns(attributes) if table.codes[row, column] >= 0]
        weight_lacking = (table.codes[:, known] < 0) @ weights[known]  # for each other row
        lacks_little = weight_lacking <= allowance * weights[known].sum()
        return Tolerance().related(table, attributes, row) & lacks_little

    def missing_rule(self, table: DecisionTable) -> MissingRule:
        """The weights, and the share of x's known weight that y may lack, which is 1 − alpha.

        Parameters
        ----------
        table : DecisionTable
        """
        if self.alpha == 0:
            return Tolerance().missing_rule(table)
        weights = table.costs.copy() if self.weighted else np.ones(len(table.attributes))
        if self.alpha == 1:
            # Nothing may be lacking. Any room for rounding would spoil monotonicity.
            return MissingRule(weights, allowance=0.0)
        return MissingRule(weights, allowance=1 - self.alpha * (1 - ROUNDING))


@dataclass(frozen=True)
class Neighbourhood:
    """y is related to x when the p-norm of their gaps is at most `radius`.

    This is the model of Hu, Yu, Liu and Wu (2008). The gap on a numeric attribute is the
    difference over the column's range. On any other it is 0 or infinite, and where a value is
    missing it is 0.

    Parameters
    ----------
    radius : float
        At least 0, as a share of each column's range. A larger radius makes more rows alike. Try
        0.1 to 0.2 first.
    p : {1, 2, math.inf}, default 2
        How gaps add up: their sum, Euclid's distance, or the largest gap.
    """

    radius: float
    p: float = 2
    numeric: ClassVar[bool] = True
    monotone: ClassVar[bool] = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", number("radius", self.radius, 0))  # the class is frozen
        if isinstance(self.p, bool) or self.p not in (1, 2, math.inf, "inf"):
            raise ValueError(f"p must be 1, 2 or infinity, not {self.p!r}")
        if self.p == "inf":  # as typed in a parameter file
            object.__setattr__(self, "p", math.inf)

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        [distances] = _distances(self, table, table.columns(attributes), [row])
        return distances <= self.radius + ROUNDING

    @property
    def combine(self) -> str:
        """Łukasiewicz's t-norm adds up the shares of the radius used; "min" takes the largest."""
        return "min" if self.p == math.inf else "lukasiewicz"

    def degrees(self, table: DecisionTable, column: int, rows: range) -> np.ndarray:
        """The share of the radius that a gap leaves. Rows are related while some of it is left.

        Parameters
        ----------
        table, column, rows
            The table, and the positions of one attribute and of consecutive rows.
        """
        radius = min(self.radius + ROUNDING, FAR / 2)  # no radius joins two categories
        used = np.minimum(1, _distances(self, table, [column], rows) / radius)
        if self.p == 2:
            used = used**2  # in Euclid's distance, it is squares that add up
        return 1 - used


@dataclass(frozen=True)
class FuzzySimilarity:
    """y is related to x to the degree 1 − the sum of their gaps, and at least 0.

    This is the model of Jensen and Shen (2009). Gaps are as for `Neighbourhood`, but in sample
    standard deviations. Regions and approximations are arrays of memberships.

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
        [distances] = _distances(self, table, table.columns(attributes), [row])
        return np.maximum(0, 1 - distances)

    @property
    def combine(self) -> str:
        return self.t_norm

    def degrees(self, table: DecisionTable, column: int, rows: range) -> np.ndarray:
        """1 − the gap, and at least 0.

        Parameters
        ----------
        table, column, rows
            The table, and the positions of one attribute and of consecutive rows.
        """
        return np.maximum(0, 1 - _distances(self, table, [column], rows))


@dataclass(frozen=True, repr=False)
class Pairwise:
    """A relation of your own, from how alike two numbers are. It is fuzzy, and always monotone.

    On a category the degree is 1 where two rows agree, and else 0. It is 1 where a value is
    missing, and between a row and itself.

    Parameters
    ----------
    alike : callable
        `alike(x, y)` gets one attribute's values, scaled to [0, 1]: `x` those of some rows, as a
        column, and `y` those of all rows. It returns a boolean, or a degree in [0, 1], for each
        pair. It need not be symmetric.
    combine : {"min", "product", "lukasiewicz"}, default "min"
        The t-norm that joins the degrees of several attributes.

    Examples
    --------
    >>> import roughkit as rk
    >>> gauss = rk.Pairwise(lambda x, y: np.exp(-((x - y) ** 2) / 0.08), combine="product")
    >>> len(rk.optimal_reduct(rk.datasets.load("wine"), relation=gauss, epsilon=0.05))
    9
    """

    alike: Callable[[np.ndarray, np.ndarray], ArrayLike]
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
        t_norm = COMBINE[self.combine]
        joined = np.ones(len(table))
        for column in table.columns(attributes):
            [degrees] = self.degrees(table, column, range(row, row + 1))
            joined = t_norm(joined, degrees)
        return joined

    def degrees(self, table: DecisionTable, column: int, rows: range) -> np.ndarray:
        """What `alike` gives, once checked, with 1 for a missing value and for a row with itself.

        Parameters
        ----------
        table, column, rows
            The table, and the positions of one attribute and of consecutive rows.
        """
        y = table.scaled[:, column]
        missing = np.isnan(y)
        if not table.is_number[column] or missing.all():
            return Tolerance().degrees(table, column, rows)
        x = y[rows.start : rows.stop, None]
        name = table.attributes[column]

        # This copies the answer only if it is not yet an array of floats that we can write into.
        degrees = np.require(self.alike(x, y), float, ["C_CONTIGUOUS", "WRITEABLE", "OWNDATA"])
        if degrees.shape != (len(x), len(y)):
            raise ValueError(
                f"{name_of(self.alike)} returned shape {degrees.shape} on the attribute {name!r}; "
                f"it must return a degree for each pair of x and y, in shape {len(x), len(y)}"
            )
        degrees[:, missing] = 1
        degrees[missing[rows.start : rows.stop], :] = 1
        np.fill_diagonal(degrees[:, rows.start :], 1)  # line i is that of row `rows.start + i`

        if not (degrees.min() >= 0 and degrees.max() <= 1):  # NaN fails both comparisons
            is_valid = (degrees >= 0) & (degrees <= 1)
            i, j = np.argwhere(~is_valid)[0]
            raise ValueError(
                f"{name_of(self.alike)} returned {degrees[i, j]} on the attribute {name!r}, "
                f"for x = {x[i, 0]:.4g} and y = {y[j]:.4g}; a degree must be a number from 0 to 1"
            )
        return degrees


@dataclass(frozen=True)
class Dominance:
    """For ordered data: y is related to x when it is at least as good on every attribute.

    This is the model of Greco, Matarazzo and Słowiński (2001). The classes are ordered too. Two
    rows *clash* when one dominates the other and has a worse class, and the positive region holds
    the rows in no clash. A missing value is as good as any other, in both directions. The measures
    are "dependency" and "pairs". See also `unions` and `dominance_rules`.

    Parameters
    ----------
    orders : dict, optional
        For an attribute or the decision: "up" if more is better, "down" if less is, the list of its
        values from worst to best, or "none" if its values must be equal. Any other column has the
        order in `table.orders`, or else goes up if it holds numbers. Text with no order is refused.

    Examples
    --------
    >>> import roughkit as rk
    >>> better = rk.Dominance({"class": ["benign", "malignant"]})
    >>> len(rk.optimal_reduct(rk.datasets.load("wdbc"), relation=better))
    5
    """

    orders: Mapping[Any, Any] = field(default_factory=dict)
    numeric: ClassVar[bool] = True
    monotone: ClassVar[bool] = True

    def __post_init__(self) -> None:
        given = {} if self.orders is None else self.orders
        if not isinstance(given, Mapping):
            raise ValueError(
                "Dominance takes an order for each column by name, such as "
                f"{{'price': 'down', 'class': ['bad', 'good']}}, not {given!r}"
            )
        orders = {name: checked_order(name, order) for name, order in given.items()}
        object.__setattr__(self, "orders", orders)  # the class is frozen

    def __hash__(self) -> int:
        return hash(frozenset(self.orders.items()))

    def related(self, table: DecisionTable, attributes: Sequence[Any], row: int) -> np.ndarray:
        columns = self.ranked(table, attributes)
        others = columns.ranks.T
        own = others[row]
        is_better = (others > own) & columns.is_criterion
        return np.all(is_better | _equal_or_missing(own, others), axis=1)

    def without(self, names: Collection[Any]) -> "Dominance":
        """The relation for a table from which some columns were dropped.

        Parameters
        ----------
        names : collection of names
        """
        return Dominance({name: order for name, order in self.orders.items() if name not in names})

    def ranked(self, table: DecisionTable, attributes: Names | None = None) -> Ranked:
        """The values and the classes, numbered from worst to best.

        Parameters
        ----------
        table : DecisionTable
        attributes : list of names, optional
            By default all.
        """
        return ranked(table, self.orders, table.columns(attributes))


# The relations that a parameter file or a command line can name.
RELATIONS: dict[str, Callable[..., Relation]] = {
    "tolerance": Tolerance,
    "variable_precision": VariablePrecisionTolerance,
    "neighbourhood": Neighbourhood,
    "fuzzy": FuzzySimilarity,
    "dominance": Dominance,
}


def lukasiewicz(a: np.ndarray, b: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Łukasiewicz's t-norm: what a and b each lack of 1 adds up. `out` is as in NumPy."""
    return np.maximum(0, a + b - 1, out=out)


# The t-norms, by the names that `combine` may have.
COMBINE: dict[str, Callable[..., np.ndarray]] = {
    "min": np.minimum,
    "product": np.multiply,
    "lukasiewicz": lukasiewicz,
}


def require_relation(relation: Any) -> Relation:
    """Return what a user gave, if it is a relation. A class without its brackets is not."""
    has_members = hasattr(relation, "related") and hasattr(relation, "monotone")
    if isinstance(relation, type) or not has_members:
        raise ValueError(
            f"{relation!r} is no relation; pass Tolerance(), VariablePrecisionTolerance(alpha), "
            "Neighbourhood(radius), FuzzySimilarity(), Dominance(orders), Pairwise(alike), "
            "or an object with `related(table, attributes, row)` and `monotone`"
        )
    return relation


def require_dominance(relation: object) -> Dominance:
    """Return what a user gave, if it is a `Dominance`. None stands for the table's own orders."""
    if relation is None:
        return Dominance()
    if not isinstance(relation, Dominance):
        raise ValueError(f"the relation must be a Dominance(orders), not {relation!r}")
    return relation


def refuse_dominance(relation: Relation | None) -> None:
    """For functions that approximate one class, or any set of rows."""
    if isinstance(relation, Dominance):
        raise ValueError(
            'under Dominance, what is approximated is a union of classes, such as "at least good"; '
            "use rk.unions(table, relation)"
        )


def is_tolerance(relation: Relation) -> bool:
    """Whether it is one of our two tolerance relations. A subclass is not: it may mean another."""
    return type(relation) in (Tolerance, VariablePrecisionTolerance)


def wants_numbers(relation: Relation | None, measure: Measure = "dependency") -> bool:
    """Whether the relation or the measure takes numbers as they are, so that nothing is binned.

    Parameters
    ----------
    relation : Relation or None
    measure : str or function
    """
    if getattr(relation, "numeric", False):
        return True
    return callable(measure) and loss_of(measure).sees == "subset"


def coordinates(
    relation: Neighbourhood | FuzzySimilarity, table: DecisionTable, columns: Sequence[int]
) -> np.ndarray:
    """The rows as points whose differences are the relation's gaps, with NaN for missing."""
    points = table.scaled[:, list(columns)]  # a copy
    is_number = table.is_number[list(columns)]
    points[:, ~is_number] *= FAR
    if isinstance(relation, FuzzySimilarity):
        # A constant column is scaled to 0, and has no deviation to divide by. fmax skips NaN.
        varies = is_number & (np.fmax.reduce(points, axis=0) > 0)
        points[:, varies] /= np.nanstd(points[:, varies], axis=0, ddof=1)
    return points


def _distances(
    relation: Neighbourhood | FuzzySimilarity,
    table: DecisionTable,
    columns: Sequence[int],
    rows: Sequence[int],
) -> np.ndarray:
    """The p-norm of the gaps on these columns, from each of `rows` to every row of the table."""
    points = coordinates(relation, table, columns)
    gaps = np.abs(points[rows, None] - points)  # one of `rows`, any row, column
    gaps = np.fmax(0, gaps)  # turns NaN, where a value is missing, into 0
    if relation.p == math.inf:
        return gaps.max(axis=2, initial=0)  # unlike `norm`, this allows for no column at all
    return np.linalg.norm(gaps, relation.p, axis=2)
