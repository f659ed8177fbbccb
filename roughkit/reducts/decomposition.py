"""Liu and Qin, "An attribute reduction algorithm based on decision table decomposition", and its
baseline.

The chosen attributes split the rows into *blocks* of equal values. The rows of a block with one
decision are *settled*. The paper's *sub-tables* are the blocks that are not. Both methods are
forward selection on column numbers. They ask the scorer for a matrix of scores, with a column for
each candidate: how many rows it settles, and its information gain. `choose` picks the best column.
"""

from typing import cast

import numpy as np

from .._checks import flag, one_of
from ..kernels.blocks import GAIN, choose
from ..objectives import Objective
from ..objectives.partitions import Blocks, Partitions
from ..table import DecisionTable, require_table
from .forward import Choice, Selection, forward
from .result import Reduct, begin, result


def decomposition_reduct(
    table: DecisionTable, *, prune: bool = True, tie_break: str = "gain", batched: bool = True
) -> Reduct:
    """Liu and Qin: choose the attribute that settles most objects, split the sub-tables on it, drop
    the settled ones, and repeat.

    The paper does not prune, so with `prune=False` the result keeps dependency but may be no
    reduct. Stopping at the size of the positive region, which serves inconsistent tables, is our
    reconstruction. It takes O(|C|² |U|) time at worst.

    Parameters
    ----------
    table : DecisionTable
        The data, with its measurements binned and no missing cells.
    prune : bool, default True
        Whether to drop, at the end, each chosen attribute that is not needed.
    tie_break : {"gain", "first"}, default "gain"
        Ties go to the largest information gain and then the earliest column, or straight to the
        earliest column.
    batched : bool, default True
        False scores each candidate in a call of its own, as `whole_table_reduct` must. That makes a
        race fair.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.decomposition_reduct(rk.datasets.load("decomposition-example"), prune=False).attributes
    ('d', 'b', 'c')
    """
    by_gain = one_of("tie_break", tie_break, ["gain", "first"]) == "gain"
    objective = begin_complete(table, "decomposition")
    chosen, steps = decompose(objective, by_gain, flag("batched", batched))
    if flag("prune", prune):
        chosen = objective.prune(chosen)
    return result(objective, chosen, "decomposition", steps)


def decompose(objective: Objective, by_gain: bool = True, batched: bool = True) -> Selection:
    """Keep choosing the attribute that settles most rows of the sub-tables. It does not prune.

    The objective must be dependency at ε = 0 on a complete table. `by_gain` breaks ties by gain,
    and `batched` scores all candidates in one call.
    """
    scorer = cast(Partitions, objective.scorer)
    sub_tables = scorer.sub_tables(objective.include)

    def most_settled(chosen: list[int], unused: list[int]) -> Choice:
        nonlocal sub_tables
        if batched:
            scores = scorer.score(sub_tables, unused)
        else:
            scores = np.hstack([scorer.score(sub_tables, [a]) for a in unused])
        objective.evaluated += len(unused)
        best, settled, gain = choose(scores, True, by_gain)  # True: first by the rows settled
        sub_tables = scorer.sub_tables([*chosen, unused[best]])
        record = {"settled": settled, "remaining": len(sub_tables.rows), "gain": gain}
        return Choice(unused[best], scorer.is_final(sub_tables), record)

    return forward(objective, most_settled)


def whole_table_reduct(
    table: DecisionTable, *, prune: bool = True, measure: str = "region"
) -> Reduct:
    """Forward selection that partitions the whole table anew, on all chosen columns, for every
    candidate.

    Takes O(|C|³ |U|) time at worst.

    Parameters
    ----------
    table : DecisionTable
        The data, with its measurements binned and no missing cells.
    prune : bool, default True
        Whether to drop, at the end, each chosen attribute that is not needed.
    measure : {"region", "entropy"}, default "region"
        "entropy" takes the least conditional entropy, which is our reconstruction of Liu and Qin's
        baseline. "region" chooses as `decomposition_reduct` does, so it shows what decomposing
        alone saves.

    Examples
    --------
    >>> import roughkit as rk
    >>> rk.whole_table_reduct(rk.datasets.load("weather"), measure="entropy").attributes
    ('outlook', 'humidity', 'wind')
    """
    by_settled = one_of("measure", measure, ["region", "entropy"]) == "region"
    objective = begin_complete(table, "whole_table")
    scorer = cast(Partitions, objective.scorer)
    remaining = len(table)  # the rows not yet settled

    def best_on_whole_table(chosen: list[int], unused: list[int]) -> Choice:
        nonlocal remaining
        # Partitioning anew for each candidate is the waste that this baseline is meant to show.
        scores = np.hstack([scorer.score(_partition(scorer, chosen), [a]) for a in unused])
        scores[GAIN] *= len(table) / remaining  # per unsettled row, as in the decomposition
        objective.evaluated += len(unused)
        best, all_settled, gain = choose(scores, by_settled, True)  # True: then by gain
        remaining_before = remaining
        remaining = len(table) - all_settled
        record = {"settled": remaining_before - remaining, "remaining": remaining, "gain": gain}
        return Choice(unused[best], objective.accepts(remaining / len(table)), record)

    chosen, steps = forward(objective, best_on_whole_table)
    if flag("prune", prune):
        chosen = objective.prune(chosen)
    return result(objective, chosen, "whole_table", steps)


def _partition(scorer: Partitions, columns: list[int]) -> Blocks:
    """All blocks of the whole table, settled or not.

    It splits on one attribute at a time, as the decomposition does, so that their race is fair.
    """
    blocks = scorer.whole
    for a in columns:
        blocks = scorer.split(blocks, [a], keep_settled=True)
    return blocks


def begin_complete(table: DecisionTable, method: str) -> Objective:
    """The objective of keeping dependency, for a method that must refuse missing cells."""
    require_table(table)
    if not table.complete:
        missing = np.count_nonzero(table.codes < 0)
        raise ValueError(
            f"{method} needs a complete table, and this one has {missing} missing cells; "
            "use table.dropna() or table.missing_as_value(), "
            "or the forward, greedy, cost_sensitive or optimal method"
        )
    return begin(table)
