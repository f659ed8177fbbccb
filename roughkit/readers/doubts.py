"""Refusals of a file that can be read, but probably not as its author meant."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from .layout import Body, Column
from .numbers import as_text

USUAL_DECISIONS = ("class", "decision", "label", "target")
TOTAL = re.compile(
    r"(?i)(grand )?(totals?|sum|mean|average|suma|razem|итого|всего|合计|总计|平均):?"
)


def check_assumed_decision(body: Body, last: Column, present: np.ndarray, headless: bool) -> None:
    """Nobody named the decision, so the last column is assumed. `present` marks its values that are not missing."""
    rows, classes, undecided = (
        len(body.lines),
        present.sum(),
        np.count_nonzero(~present[last.codes]),
    )
    likely = [column.name for column in body.columns if column.name.casefold() in USUAL_DECISIONS]
    example = as_text(last.values[present][0])
    if likely and last.name not in likely:
        doubt = f"another column is named {likely[0]!r}"
    elif classes == 1 and rows > 2:
        doubt = f"its only value is {example!r}"
    elif classes > max(3, 2 * rows / 3):
        doubt = f"it has {classes} values in {rows} rows, such as {example!r}"
    elif undecided > (0 if headless else rows / 2):
        doubt = f"it is missing in {undecided} of {rows} rows"
    elif headless and _class_comes_first(body):
        doubt = f"its values are those of the other columns, while {body.columns[0].name!r} looks like a class"
    else:
        return
    raise ValueError(
        f"the last column, {last.name!r}, may not be the decision: {doubt}; set decision (--decision)"
    )


def _class_comes_first(body: Body) -> bool:
    first, *middle, last = (set(column.values) - body.format.missing for column in body.columns)
    few = 1 < len(first) <= min(30, len(body.lines) / 2)
    return few and first not in middle and 0 < len(middle) <= 2 * middle.count(last)


def check_footer(
    body: Body, values: dict[str, pd.Categorical], decision: str, filled: np.ndarray
) -> None:
    """A total, or the header of a second table, can be as wide as the data. It brings a class of its own, and often
    follows an empty line. `filled` has the other lines, with those of the rows that were left out."""
    labels, empty_above = values[decision].codes + 1, body.lines - filled.searchsorted(body.lines)
    alone, gaps = np.bincount(labels)[labels] == 1, np.flatnonzero(np.diff(empty_above)) + 1
    odd = gaps[alone[gaps]].tolist() if len(gaps) <= 3 and alone.mean() < 0.5 else []
    named = (
        TOTAL.fullmatch(as_text(body.row(-1)[0]))
        and body.columns[0].codes[-1] not in body.columns[0].codes[:-1]
    )
    numbers = (np.asarray(column, float) for column in values.values() if column.ordered)
    if named or (alone[-1] and any(_ends_in_its_sum(column) for column in numbers)):
        odd.append(-1)
    if odd:
        raise ValueError(
            f"line {body.lines[odd[0]]} looks like a total, or the start of a second table; delete it and all below "
            "it. If it is data, move it among the other rows"
        )


def _ends_in_its_sum(numbers: np.ndarray) -> bool:
    return bool(
        np.count_nonzero(numbers[:-1] > 0) > 3 and np.isclose(np.nansum(numbers[:-1]), numbers[-1])
    )


def check_copies(values: dict[str, pd.Categorical], decision: str, keep: Collection[str]) -> None:
    for name, column in values.items():
        if (
            name != decision
            and name not in keep
            and len(column) >= 20
            and column.equals(values[decision])
        ):
            raise ValueError(
                f"column {name!r} repeats the decision, so it alone is a reduct; name it in drop or keep"
            )
