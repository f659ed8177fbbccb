"""Liu and Qin, "An attribute reduction algorithm based on decision table decomposition", and its baseline."""

from typing import Any

import numpy as np

from .._checks import flag, one_of
from ..kernels.blocks import choose
from ..regions import CompleteRegions, regions_of
from ..table import DecisionTable
from .result import Reduct, result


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
    return result(regions, regions.prune(chosen) if flag("prune", prune) else chosen, "decomposition", steps)


def decompose(regions: CompleteRegions, by_gain: bool = True) -> tuple[list[int], list[dict[str, Any]]]:
    chosen: list[int] = []
    steps: list[dict[str, Any]] = []
    unused, parts = list(regions.all), regions.whole
    finished = regions.is_trivial()
    while not finished:
        best, settled, gain = choose(regions.score(parts, unused), True, by_gain)
        regions.evaluated += len(unused)
        chosen.append(unused.pop(best))
        if 3 * len(parts.rows) < regions.n:  # any pair that this choice alone parts is among these few rows
            regions.hard_rows[chosen[-1]] = parts.rows
        parts = regions.split(parts, chosen[-1:])
        steps.append(_step(regions, chosen[-1], settled, len(parts.rows), gain))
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
        rebuilt = (regions.split(regions.whole, chosen, keep_settled=True) for _ in unused)
        scores = np.hstack([regions.score(parts, [a]) for parts, a in zip(rebuilt, unused, strict=True)])
        scores[1] *= regions.n / (regions.n - positive)  # gain per unsettled object, as the decomposition measures it
        best, count, gain = choose(scores, by_region, True)
        regions.evaluated += len(unused)
        chosen.append(unused.pop(best))
        steps.append(_step(regions, chosen[-1], count - positive, regions.n - count, gain))
        positive = count
        finished = positive == regions.target
    return result(regions, regions.prune(chosen) if flag("prune", prune) else chosen, "whole_table", steps)


def _step(regions: CompleteRegions, column: int, settled: int, remaining: int, gain: float) -> dict[str, Any]:
    name = regions.table.attributes[column]
    return {"attribute": name, "settled": settled, "remaining": remaining, "gain": gain}


def _complete(table: DecisionTable, method: str) -> CompleteRegions:
    regions = regions_of(table, None)
    if not isinstance(regions, CompleteRegions):
        raise ValueError(
            f"{method} needs a complete table, and this one has {np.count_nonzero(table.codes < 0)} missing cells; "
            "use table.dropna() or table.missing_as_value(), or the greedy, cost_sensitive or optimal method"
        )
    return regions
