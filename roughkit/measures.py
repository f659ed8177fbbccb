"""Measures of what a set of attributes fails to know. Less is better.

Most give each row's loss from two arrays, and a set's loss is the mean of those. `counts[i, j]` is how many rows of
class j are related to row i, and `own[i]` is that count for row i's own class. Under a fuzzy relation, both are sums
of degrees. `row_loss` and `subset_loss` mark measures that need to see more.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial, wraps
from numbers import Real
from typing import Any, Literal

import numpy as np

from ._checks import flag, listed, name_of, one_of
from .kernels import xlogx

__all__ = ["MEASURES", "Ziarko", "parse_measure"]

Measure = str | Callable[..., Any]
TIE = 1e-9  # real-valued scores this close count as equal


@dataclass(frozen=True)
class Loss:
    """A measure, with what it `sees` and where adding an attribute never raises it."""

    name: str
    function: Callable[..., Any]
    sees: Literal["counts", "relation", "subset"] = "counts"
    monotone: bool = False
    monotone_on_partitions: bool = False

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def checked(
        self, losses: Any, rows: int, attributes: Iterable[Any] | None = None
    ) -> np.ndarray:
        """What the function returned for so many rows, if it is a loss for each."""
        losses = np.asarray(losses, float)
        if losses.shape != (rows,) or not np.isfinite(losses).all():
            fault = (
                "NaN or infinity"
                if losses.shape == (rows,)
                else f"shape {losses.shape} for {rows} rows"
            )
            place = "" if attributes is None else f", on [{listed(attributes)}]"
            raise ValueError(
                f"the measure {self.name} must return one finite loss for each row, not {fault}{place}"
            )
        return losses

    def of_counts(
        self, counts: np.ndarray, labels: np.ndarray, attributes: Iterable[Any] | None = None
    ) -> np.ndarray:
        try:
            losses = self.function(counts[np.arange(len(labels)), labels], counts)
        except (TypeError, AttributeError) as error:
            raise ValueError(
                f"the measure {self.name} failed as a function of (own, counts): {error}. If it takes other "
                "arguments, mark it with rk.row_loss or rk.subset_loss"
            ) from error
        return self.checked(losses, len(labels), attributes)


def dependency(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Pawlak's: whether the row lies outside the positive region."""
    return own < counts.sum(axis=1)


def pairs(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The row's conflicts. Forward selection by these is Johnson's heuristic."""
    return counts.sum(axis=1) - own


def gini(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return 1 - own / counts.sum(axis=1)


def entropy(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.log2(counts.sum(axis=1) / own)


def majority(own: np.ndarray, counts: np.ndarray) -> np.ndarray:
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
    """Ziarko's (1993) variable precision model: a row is lost unless one class holds `beta` of its block.

    Ziarko asks a reduct for exactly the dependency of all attributes; we also accept a set that does better.

    Parameters
    ----------
    beta : float
        The share of a block that its largest class must hold: above 0.5, and at most 1.
    """

    beta: float

    def __post_init__(self) -> None:
        if (
            isinstance(self.beta, bool)
            or not isinstance(self.beta, Real)
            or not 0.5 < self.beta <= 1
        ):
            raise ValueError(f"beta must be a number above 0.5 and at most 1, not {self.beta!r}")

    def __call__(self, own: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return counts.max(axis=1) / counts.sum(axis=1) < self.beta - TIE


def row_loss(
    function: Callable[..., Any] | None = None, /, *, monotone: bool = False
) -> Callable[..., Any]:
    """Mark `f(related, own, labels)` as a measure that sees the relation itself. It works under every relation.

    `related` has a line for each of some rows: its degrees to all rows, as floats. `own` has the class codes of those
    rows, as a column, and `labels` those of all rows. `f` returns a loss for each line; a set's loss is their mean.

    Parameters
    ----------
    function : callable, optional
        The measure, when the decorator is written without brackets.
    monotone : bool, default False
        True says that lowering a degree never raises a loss. Exact searches are then much faster. The kit checks it.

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
    """Mark `f(table, attributes)` as a measure that returns the loss of a whole set: one number, less is better.

    `attributes` is a list of names, and may be empty. One search never asks about a set twice. Nothing is binned for
    it unless you ask, and `table.scaled` has the numbers.

    Parameters
    ----------
    function : callable, optional
        The measure, when the decorator is written without brackets.
    monotone : bool, default False
        True says that adding an attribute never raises the loss. Exact searches are then much faster. The kit checks
        it.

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


def _marked(sees: str, monotone: bool, function: Callable[..., Any] | None) -> Callable[..., Any]:
    if function is None:
        return partial(_marked, sees, monotone)

    @wraps(function)  # it stays a plain function, which other processes can import by name
    def marked(*arguments: Any, **options: Any) -> Any:
        return function(*arguments, **options)

    vars(marked).update(sees=sees, monotone=flag("monotone", monotone))
    return marked


def loss_of(measure: Measure) -> Loss:
    """What a name or a function stands for. A `functools.partial` is of the same kind as its function."""
    if isinstance(measure, str):
        return MEASURES[one_of("measure", measure, MEASURES)]
    if isinstance(measure, Loss):
        return measure
    if isinstance(measure, type) or not callable(measure):
        raise ValueError(
            f"{measure!r} is no measure; pass {', '.join(MEASURES)}, Ziarko(beta), a function of (own, counts), or one "
            "marked by rk.row_loss or rk.subset_loss"
        )
    inner = getattr(measure, "func", measure)
    monotone = getattr(measure, "monotone", getattr(inner, "monotone", False))
    return Loss(name_of(measure), measure, getattr(inner, "sees", "counts"), bool(monotone))


def parse_measure(text: str) -> Measure:
    """A measure as typed on a command line.

    Parameters
    ----------
    text : str
        A name in `MEASURES`, or Ziarko's beta as `ziarko:0.9` or just `0.9`.
    """
    try:
        beta = float(text.lower().removeprefix("ziarko").strip(":() "))
    except ValueError:
        return one_of("measure", text, [*MEASURES, "ziarko:BETA"])
    return Ziarko(beta)


def entropy_bits(counts: np.ndarray) -> np.ndarray:
    """The entropy of each row of counts, times its total."""
    return xlogx(counts.sum(axis=-1)) - xlogx(counts).sum(axis=-1)
