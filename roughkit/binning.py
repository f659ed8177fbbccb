"""Discretisation of numeric columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ._checks import number, one_of
from ._coding import as_numbers, recode
from .kernels import xlogx
from .kernels.binning import count_block_pairs, count_row_pairs, mdl_splits
from .table import DecisionTable, require_decision, require_table


def discretize(
    table: DecisionTable,
    *,
    method: str = "quantile",
    bins: int = 3,
    cuts: Mapping[Any, Sequence[float]] | None = None,
) -> DecisionTable:
    """Replace the values of `table.numeric` by intervals. Missing stays missing; a value on a cut goes below it.

    Parameters
    ----------
    table : DecisionTable
    method : {"quantile", "uniform", "mdl", "discernibility"}
        "quantile" makes equally frequent bins (fewer where quantiles coincide), and "uniform" equally wide ones.
        "mdl" is Fayyad and Irani's (1993) entropy method, which chooses the number of bins itself, possibly one.
        "discernibility" is Nguyen's MD heuristic, which adds cuts until the table has its dependency back.
    bins : int, from 1 to 1,000
        The number of bins, for "quantile" and "uniform".
    cuts : dict of lists of numbers, optional
        Cuts by column name, such as another table's `cuts`. They are applied as they are, and nothing is learnt.

    Examples
    --------
    >>> frame = pd.DataFrame({"x": [0.5, 1.0, 4.0, 9.5], "y": list("aabb")})
    >>> discretize(DecisionTable.from_frame(frame), bins=2).cuts["x"]
    (2.5,)
    """
    require_table(table)
    learn = CUT_FINDERS[one_of("binning method", method, CUT_FINDERS)]
    bins = number("bins", bins, 1, 1000, whole=True)
    columns = table.columns(table.numeric if cuts is None else cuts)
    if not columns:
        return table
    chosen = (
        learn(table, columns, bins)
        if cuts is None
        else [_checked(name, cuts[name]) for name in cuts]
    )
    codes, categories, used = table.codes.copy(order="F"), list(table.categories), dict(table.cuts)
    intervals = cache(
        lambda edges: pd.IntervalIndex.from_breaks([-np.inf, *edges, np.inf])
    )  # slow to build
    for j, points in zip(columns, chosen, strict=True):
        name = table.attributes[j]
        used[name] = edges = tuple(sorted(set(map(float, points))))
        codes[:, j] = recode(
            codes[:, j], np.searchsorted(edges, as_numbers(name, categories[j]).to_numpy(float))
        )
        categories[j] = intervals(edges)
    numeric = tuple(name for name in table.numeric if name not in used)
    binning = (
        "given cuts"
        if cuts is not None
        else f"{method}:{bins}"
        if learn in (_quantile, _uniform)
        else method
    )
    return table._recoded(
        codes=codes, categories=tuple(categories), numeric=numeric, cuts=used, binning=binning
    )


def _checked(name: Any, cuts: Sequence[float]) -> list[float]:
    return [number(f"a cut of {name!r}", cut) for cut in cuts]


def _numbers(table: DecisionTable, column: int) -> np.ndarray:
    """The column's known numbers, row by row. Infinity is brought in, so that a cut can separate it from the rest."""
    codes, values = table.codes[:, column], table.categories[column].to_numpy(float)
    if np.isinf(values).any():
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        values = values.clip(finite.min() - 1, finite.max() + 1)
    return values[codes[codes >= 0]]


def _quantile(table: DecisionTable, columns: list[int], bins: int) -> Iterator[Any]:
    for numbers in (_numbers(table, j) for j in columns):
        yield np.quantile(numbers, np.linspace(0, 1, bins + 1)[1:-1]) if len(numbers) else []


def _uniform(table: DecisionTable, columns: list[int], bins: int) -> Iterator[Any]:
    for numbers in (_numbers(table, j) for j in columns):
        yield np.linspace(numbers.min(), numbers.max(), bins + 1)[1:-1] if len(numbers) else []


def _mdl(table: DecisionTable, columns: list[int], bins: int) -> Iterator[Any]:
    require_decision(table)
    terms = xlogx(np.arange(len(table) + 1))
    for j in columns:
        numbers, labels = _numbers(table, j), table.decision_codes[table.codes[:, j] >= 0]
        order = numbers.argsort()
        numbers = numbers[order]
        splits = mdl_splits(numbers, labels[order], len(table.classes), terms)
        yield [_between(numbers[k - 1], numbers[k]) for k in splits]


def _discernibility(table: DecisionTable, columns: list[int], bins: int) -> list[list[float]]:
    """Complete rows fall into blocks, whose pairs a sweep can count. A row with a gap must meet each other row."""
    complete = (table.codes >= 0).all(axis=1)
    rows, whole = np.argsort(~complete, kind="stable"), int(complete.sum())
    cells, labels = np.ascontiguousarray(table.codes[rows]), table.decision_codes[rows]
    codes = np.asfortranarray(cells[:, columns])
    cells[:, columns] = codes.clip(max=0)  # from here on, each number's bin
    orders, gappy = (
        np.ascontiguousarray(codes[:whole].T.argsort(axis=1)),
        list(range(whole, len(table))),
    )
    blocks = np.unique(cells, axis=0, return_inverse=True)[1].ravel()  # NumPy 2.0.0 gives a column
    cuts: list[list[float]] = [[] for _ in columns]
    while True:
        changes = np.zeros((len(columns), codes.max(initial=0) + 1), np.int64)
        count_block_pairs(
            codes, orders, blocks, pd.factorize(blocks * len(table.classes) + labels)[0], changes
        )
        gappy = [x for x in gappy if count_row_pairs(codes, cells, labels, x, changes)]
        separated = changes.cumsum(axis=1)
        if not separated.any():
            return cuts
        k, code = np.unravel_index(separated.argmax(), separated.shape)
        numbers, known = _numbers(table, columns[k]), table.codes[:, columns[k]]
        below = known[known >= 0] <= code
        cuts[k].append(_between(numbers[below].max(), numbers[~below].min()))
        cells[:, columns[k]] += codes[:, k] > code
        blocks = pd.factorize(2 * blocks + (codes[:, k] > code))[0]


def quantile_cuts(table: DecisionTable, column: int, parts: int) -> list[float]:
    """A cut beside each quantile of a numeric column, midway between two values that its rows have."""
    values, sizes = np.unique(_numbers(table, column), return_counts=True)
    places = np.searchsorted(parts * sizes.cumsum(), np.arange(1, parts) * sizes.sum()).clip(
        max=len(values) - 2
    )
    return [_between(values[k], values[k + 1]) for k in np.unique(places) if k >= 0]


def _between(low: float, high: float) -> float:
    """The midpoint, without the rounding noise that would show in rules."""
    middle = float(f"{low / 2 + high / 2:.12g}")
    return middle if low <= middle < high else low


CUT_FINDERS: dict[str, Callable[[DecisionTable, list[int], int], Iterable[Any]]] = {
    "mdl": _mdl,
    "quantile": _quantile,
    "uniform": _uniform,
    "discernibility": _discernibility,
}
