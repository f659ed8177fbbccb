"""Liu and Qin, "An attribute reduction algorithm based on decision table decomposition", and its baseline."""

from functools import reduce
from typing import cast

import numpy as np

from .._checks import flag, one_of
from ..kernels.blocks import GAIN, choose
from ..objectives import Objective
from ..objectives.partitions import Blocks, Partitions
from ..table import DecisionTable, require_table
from .forward import Choice, Steps, forward
from .result import Reduct, begin, result


def decomposition_reduct(
    table: DecisionTable, *, prune: bool = True, tie_break: str = "gain", batched: bool = True
) -> Reduct:
    """Liu and Qin: choose the attribute that settles most objects, split the sub-tables on it, drop the settled ones,
    and repeat.

    The paper does not prune, so with `prune=False` the result keeps dependency but may be no reduct. Stopping at the
    size of the positive region, which serves inconsistent tables, is our reconstruction.
    It takes O(|C|² |U|) time at worst.

    Parameters
    ----------
    table : DecisionTable
        The data, with its measurements binned and no missing cells.
    prune : bool, default True
        Whether to drop, at the end, each chosen attribute that is not needed.
    tie_break : {"gain", "first"}, default "gain"
        Ties go to the largest information gain and then the earliest column, or straight to the earliest column.
    batched : bool, default True
        False scores each candidate in a call of its own, as `whole_table_reduct` must. That makes a race fair.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.decomposition_reduct(rk.datasets.load("decomposition-example"), prune=False).attributes
    ('d', 'b', 'c')
    """
    by_gain = one_of("tie_break", tie_break, ["gain", "first"]) == "gain"
    objective, _ = complete(table, "decomposition")
    chosen, steps = decompose(objective, by_gain, flag("batched", batched))
    return result(
        objective,
        objective.prune(chosen) if flag("prune", prune) else chosen,
        "decomposition",
        steps,
    )


def decompose(
    objective: Objective, by_gain: bool = True, batched: bool = True
) -> tuple[list[int], Steps]:
    scorer = cast(Partitions, objective.scorer)
    parts = scorer.sub_tables(objective.include)

    def most_settled(chosen: list[int], unused: list[int]) -> Choice:
        nonlocal parts
        scores = (
            scorer.score(parts, unused)
            if batched
            else np.hstack([scorer.score(parts, [a]) for a in unused])
        )
        objective.evaluated += len(unused)
        best, settled, gain = choose(scores, True, by_gain)
        parts = scorer.sub_tables([*chosen, unused[best]])
        record = {"settled": settled, "remaining": len(parts.rows), "gain": gain}
        return Choice(unused[best], scorer.is_final(parts), record)

    return forward(objective, most_settled)


def whole_table_reduct(
    table: DecisionTable, *, prune: bool = True, measure: str = "region"
) -> Reduct:
    """Forward selection that partitions the whole table anew, on all chosen columns, for every candidate.

    Takes O(|C|³ |U|) time at worst.

    Parameters
    ----------
    table : DecisionTable
        The data, with its measurements binned and no missing cells.
    prune : bool, default True
        Whether to drop, at the end, each chosen attribute that is not needed.
    measure : {"region", "entropy"}, default "region"
        "entropy" takes the least conditional entropy, which is our reconstruction of Liu and Qin's baseline. "region"
        chooses as `decomposition_reduct` does, so it shows what decomposing alone saves.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.whole_table_reduct(rk.datasets.load("weather"), measure="entropy").attributes
    ('outlook', 'humidity', 'wind')
    """
    by_region = one_of("measure", measure, ["region", "entropy"]) == "region"
    objective, scorer = complete(table, "whole_table")
    remaining = len(table)

    def rebuilt(chosen: list[int]) -> Blocks:
        """An attribute at a time, by the very step that the decomposition takes."""
        return reduce(
            lambda parts, a: scorer.split(parts, [a], keep_settled=True), chosen, scorer.whole
        )

    def best_on_whole_table(chosen: list[int], unused: list[int]) -> Choice:
        nonlocal remaining
        scores = np.hstack([scorer.score(rebuilt(chosen), [a]) for a in unused])
        scores[GAIN] *= (
            len(table) / remaining
        )  # per unsettled object, as the decomposition measures it
        objective.evaluated += len(unused)
        best, positive, gain = choose(scores, by_region, True)
        before, remaining = remaining, len(table) - positive
        record = {"settled": before - remaining, "remaining": remaining, "gain": gain}
        return Choice(unused[best], objective.accepts(remaining / len(table)), record)

    chosen, steps = forward(objective, best_on_whole_table)
    return result(
        objective, objective.prune(chosen) if flag("prune", prune) else chosen, "whole_table", steps
    )


def complete(table: DecisionTable, method: str) -> tuple[Objective, Partitions]:
    require_table(table)
    if not table.complete:
        raise ValueError(
            f"{method} needs a complete table, and this one has {np.count_nonzero(table.codes < 0)} missing cells; "
            "use table.dropna() or table.missing_as_value(), or the forward, greedy, cost_sensitive or optimal method"
        )
    objective = begin(table)
    return objective, cast(Partitions, objective.scorer)
