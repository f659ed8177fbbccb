"""Liu and Qin, "An attribute reduction algorithm based on decision table decomposition", and its baseline."""

from typing import Any

import numpy as np

from .._checks import one_of
from ..regions import CompleteRegions, regions_of
from ..table import DecisionTable
from .result import Reduct, result

TIE = 1e-9


def decomposition_reduct(table: DecisionTable, *, prune: bool = True, tie_break: str = "gain") -> Reduct:
    """Choose the attribute that settles most objects, split the sub-tables on it, drop the settled ones, and repeat.

    Ties go to the largest information gain and then the earliest column, or straight to it with `tie_break="first"`.
    The paper does not prune, so with `prune=False` the result keeps dependency but may be no reduct. Stopping at the
    size of the positive region, which serves inconsistent tables, is our reading. Takes O(|C|² |U|) time at worst.

    >>> import roughkit as rk
    >>> rk.decomposition_reduct(rk.datasets.load("decomposition-example"), prune=False).attributes
    ('d', 'b', 'c')
    """
    by_gain = one_of("tie_break", tie_break, ["gain", "first"]) == "gain"
    regions = _complete(table, "decomposition")
    chosen, steps = decompose(regions, by_gain)
    return result(regions, regions.prune(chosen) if prune else chosen, "decomposition", steps)


def decompose(regions: CompleteRegions, by_gain: bool = True) -> tuple[list[int], list[dict[str, Any]]]:
    chosen: list[int] = []
    steps: list[dict[str, Any]] = []
    unused, parts = list(regions.all), regions.whole
    finished = regions.is_trivial()
    while not finished:
        settled, gain = regions.score(parts, unused)
        regions.evaluated += len(unused)
        best = _most_settled(settled, gain if by_gain else np.zeros(len(gain)))
        chosen.append(unused.pop(best))
        parts = regions.split(parts, chosen[-1:])
        steps.append(_step(regions, chosen[-1], settled[best], len(parts.rows), gain[best]))
        finished = regions.is_final(parts)
    return chosen, steps


def whole_table_reduct(table: DecisionTable, *, prune: bool = True, measure: str = "region") -> Reduct:
    """Forward selection that partitions the whole table anew, on all chosen columns, for every candidate.

    `measure="entropy"` takes the least conditional entropy: our reading of the paper's baseline. `measure="region"`
    chooses as `decomposition_reduct` does, so it shows what decomposing alone saves. Takes O(|C|³ |U|) time at worst.

    >>> import roughkit as rk
    >>> rk.whole_table_reduct(rk.datasets.load("weather"), measure="entropy").attributes
    ('outlook', 'humidity', 'wind')
    """
    by_region = one_of("measure", measure, ["region", "entropy"]) == "region"
    regions = _complete(table, "whole_table")
    chosen: list[int] = []
    steps: list[dict[str, Any]] = []
    unused, positive = list(regions.all), 0
    finished = regions.is_trivial()
    while not finished:
        scores = [regions.score(regions.split(regions.whole, chosen, keep_settled=True), [a]) for a in unused]
        regions.evaluated += len(unused)
        counts, gain = (np.concatenate(column) for column in zip(*scores, strict=True))
        gain *= regions.n / (regions.n - positive)  # per unsettled object, as the decomposition measures it
        best = _most_settled(counts if by_region else np.zeros(len(counts)), gain)
        chosen.append(unused.pop(best))
        steps.append(_step(regions, chosen[-1], counts[best] - positive, regions.n - counts[best], gain[best]))
        positive = counts[best]
        finished = positive == regions.target
    return result(regions, regions.prune(chosen) if prune else chosen, "whole_table", steps)


def _most_settled(settled: np.ndarray, gain: np.ndarray) -> int:
    gain = np.where(settled == settled.max(), gain, -np.inf)
    return int((gain >= gain.max() - TIE).argmax())


def _step(regions: CompleteRegions, column: int, settled: int, remaining: int, gain: float) -> dict[str, Any]:
    name = regions.table.attributes[column]
    return {"attribute": name, "settled": int(settled), "remaining": int(remaining), "gain": max(float(gain), 0.0)}


def _complete(table: DecisionTable, method: str) -> CompleteRegions:
    regions = regions_of(table, None)
    if not isinstance(regions, CompleteRegions):
        raise ValueError(
            f"{method} needs a complete table, and this one has {np.count_nonzero(table.codes < 0)} missing cells; "
            "use table.dropna() or table.missing_as_value(), or the greedy, cost_sensitive or optimal method"
        )
    return regions
