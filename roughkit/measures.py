"""Measures of *loss*: what a set of attributes fails to know about the class. Less is better.

A relation says which rows are *related* to a row: alike on those attributes. Every row is related
to itself. A related row of another class is a *conflict*.

Most measures give each row's loss from two arrays, and a set's loss is the mean of those:

- `counts[i, j]` is how many rows of class j are related to row i;
- `own[i]` is that count for row i's own class.

Under a fuzzy relation, both are sums of degrees. `row_loss` and `subset_loss` mark measures that
need to see more than counts.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial, wraps
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._checks import flag, listed, name_of, one_of
from .kernels import xlogx

__all__ = ["MEASURES", "Measure", "Ziarko", "parse_measure"]

Measure = str | Callable[..., Any]  # as a user gives it: a name in MEASURES, or a function
Sees = Literal["counts", "relation", "subset"]
TIE = 1e-9  # real-valued scores this close count as equal
TIE_DIGITS = 9  # to which scores are rounded before sorting, for the same reason


@dataclass(frozen=True)
class Loss:
    """A measure's function, with what a search must know about it.

    Attributes
    ----------
    sees : str
        What the function takes. "counts" is `(own, counts)`, "relation" is as for `row_loss`, and
        "subset" is as for `subset_loss`.
    monotone : bool
        Whether adding an attribute never raises the loss, under any monotone relation.
    monotone_on_partitions : bool
        Whether that holds at least where the relation splits the rows into separate blocks.
    """

    name: str
    function: Callable[..., Any]
    sees: Sees = "counts"
    monotone: bool = False
    monotone_on_partitions: bool = False

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def checked(
        self, losses: ArrayLike, rows: int, attributes: Iterable[Any] | None = None
    ) -> np.ndarray:
        """What the function returned, as an array, if it is a finite loss for each of the rows.

        `attributes` are the names of the set that was measured, for the error.
        """
        losses = np.asarray(losses, float)
        if losses.shape != (rows,):
            fault = f"shape {losses.shape} for {rows} rows"
        elif not np.isfinite(losses).all():
            fault = "NaN or infinity"
        else:
            return losses
        if attributes is not None:
            fault += f", on [{listed(attributes)}]"
        raise ValueError(
            f"the measure {self.name} must return one finite loss for each row, not {fault}"
        )

    def of_counts(
        self, counts: np.ndarray, labels: np.ndarray, attributes: Iterable[Any] | None = None
    ) -> np.ndarray:
        """Each row's loss, by a measure that sees counts. `labels` has each row's class code."""
        own = counts[np.arange(len(labels)), labels]
        try:
            losses = self.function(own, counts)
        except (TypeError, AttributeError) as error:
            raise ValueError(
                f"the measure {self.name} failed as a function of (own, counts): {error}. "
                "If it takes other arguments, mark it with rk.row_loss or rk.subset_loss"
            ) from error
        return self.checked(losses, len(labels), attributes)


def dependency(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Pawlak's: whether the row has a conflict, and so lies outside the positive region."""
    return own < counts.sum(axis=1)


def pairs(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How many conflicts the row has. Forward selection by these is Johnson's heuristic."""
    return counts.sum(axis=1) - own


def gini(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The share of related rows that are conflicts. Its mean over a block is Gini's impurity."""
    return 1 - own / counts.sum(axis=1)


def entropy(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The surprise at the row's class, in bits. Its mean is the conditional entropy."""
    return np.log2(counts.sum(axis=1) / own)


def majority(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The share of related rows that are outside the largest class among them."""
    return 1 - counts.max(axis=1) / counts.sum(axis=1)


MEASURES = {
    "dependency": Loss("dependency", dependency, monotone=True),
    "pairs": Loss("pairs", pairs, monotone=True),
    "gini": Loss("gini", gini, monotone_on_partitions=True),
    "entropy": Loss("entropy", entropy, monotone_on_partitions=True),
    "majority": Loss("majority", majority, monotone_on_partitions=True),
}


@dataclass(frozen=True)
class Ziarko:
    """Ziarko's (1993) variable precision: a row is lost unless one class holds `beta` of its block.

    A row's block is the rows related to it. Ziarko asks a reduct for exactly the dependency of all
    attributes; we also accept a set that does better.

    Parameters
    ----------
    beta : float
        The share of a block that its largest class must hold: above 0.5, and at most 1.
    """

    beta: float

    def __post_init__(self) -> None:
        is_number = isinstance(self.beta, Real) and not isinstance(self.beta, bool)
        if not (is_number and 0.5 < self.beta <= 1):
            raise ValueError(f"beta must be a number above 0.5 and at most 1, not {self.beta!r}")

    def __call__(self, own: np.ndarray, counts: np.ndarray) -> np.ndarray:
        largest_share = counts.max(axis=1) / counts.sum(axis=1)
        return largest_share < self.beta - TIE


def row_loss(
    function: Callable[..., Any] | None = None, /, *, monotone: bool = False
) -> Callable[..., Any]:
    """Mark `f(related, own, labels)` as a measure that sees the relation itself.

    It works under every relation. `related` has a line for each of some rows: its degrees to all
    rows, as floats. `own` has the class codes of those rows, as a column, and `labels` those of
    all rows. `f` returns a loss for each line, and a set's loss is their mean.

    Parameters
    ----------
    function : callable, optional
        The measure, when the decorator is written without brackets.
    monotone : bool, default False
        True says that lowering a degree never raises a loss. Exact searches are then much faster.
        The kit checks it.

    Examples
    --------
    >>> import roughkit as rk
    >>> @rk.row_loss(monotone=True)
    ... def nearest_enemy(related, own, labels):
    ...     return (related * (own != labels)).max(axis=1)
    >>> len(rk.optimal_reduct(rk.datasets.load("zoo"), measure=nearest_enemy))
    5
    """
    return _marked("relation", monotone, function)


def subset_loss(
    function: Callable[..., Any] | None = None, /, *, monotone: bool = False
) -> Callable[..., Any]:
    """Mark `f(table, attributes)` as a measure that returns the loss of a whole set.

    That is one number, and less is better. `attributes` is a list of names, and may be empty. One
    search never asks about a set twice. Nothing is binned for it unless you ask, and
    `table.scaled` has the numbers.

    Parameters
    ----------
    function : callable, optional
        The measure, when the decorator is written without brackets.
    monotone : bool, default False
        True says that adding an attribute never raises the loss. Exact searches are then much
        faster. The kit checks it.

    Examples
    --------
    >>> import roughkit as rk
    >>> @rk.subset_loss(monotone=True)
    ... def undecided(table, attributes):
    ...     return 1 - rk.dependency(table, attributes)
    >>> len(rk.optimal_reduct(rk.datasets.load("zoo"), measure=undecided))
    5
    """
    return _marked("subset", monotone, function)


def _marked(sees: Sees, monotone: bool, function: Callable[..., Any] | None) -> Callable[..., Any]:
    """A function like this one, with the attributes `sees` and `monotone` that `loss_of` reads."""
    if function is None:  # the decorator was written with brackets, so its function comes next
        return partial(_marked, sees, monotone)

    @wraps(function)  # it stays a plain function, which other processes can import by name
    def marked(*arguments: Any, **options: Any) -> Any:
        return function(*arguments, **options)

    vars(marked).update(sees=sees, monotone=flag("monotone", monotone))
    return marked


def loss_of(measure: Measure) -> Loss:
    """The `Loss` that a name or a function stands for. An unmarked function sees counts."""
    if isinstance(measure, str):
        return MEASURES[one_of("measure", measure, MEASURES)]
    if isinstance(measure, Loss):
        return measure
    if isinstance(measure, type) or not callable(measure):
        raise ValueError(
            f"{measure!r} is no measure; pass {', '.join(MEASURES)}, Ziarko(beta), "
            "a function of (own, counts), or one marked by rk.row_loss or rk.subset_loss"
        )
    function = getattr(measure, "func", measure)  # a `partial` has the marks of its function
    sees: Sees = getattr(function, "sees", "counts")
    monotone = getattr(function, "monotone", False)
    monotone = getattr(measure, "monotone", monotone)  # unless it was given one of its own
    return Loss(name_of(measure), measure, sees, bool(monotone))


def parse_measure(text: Measure | float) -> Measure:
    """A measure as typed on a command line, or given as a notebook's parameter.

    Parameters
    ----------
    text : str, float or callable
        A name in `MEASURES`, or Ziarko's beta as `ziarko:0.9` or just `0.9`. A function is
        returned as it is.
    """
    if callable(text):
        return text
    text = str(text)
    beta_text = text.lower().removeprefix("ziarko").strip(":() ")
    try:
        beta = float(beta_text)
    except ValueError:  # so it is a name; the last choice is there for the error to offer
        return one_of("measure", text, [*MEASURES, "ziarko:BETA"])
    return Ziarko(beta)


def entropy_bits(counts: np.ndarray) -> np.ndarray:
    """The entropy in bits of each row of counts, times the row's total n.

    That is −Σ c log₂(c / n) = n log₂ n − Σ c log₂ c, which needs no division.
    """
    return xlogx(counts.sum(axis=-1)) - xlogx(counts).sum(axis=-1)
