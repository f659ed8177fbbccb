"""Refusals of a file that can be read, but probably not as its author meant.

`values` holds each column as it was understood: an ordered categorical if it is one of numbers.
"""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from .body import Body
from .numbers import as_text

TOTAL = re.compile(
    r"(?i)(grand )?(totals?|sum|mean|average|suma|razem|итого|всего|合计|总计|平均):?"
)
MOST_EMPTY_GAPS = 3  # with more, empty lines are the file's style, and are no sign of anything
LEAST_ROWS_FOR_COPY = 20  # in fewer rows, two columns can be equal by chance


def check_footer(
    body: Body, values: Mapping[str, pd.Categorical], decision: str, filled_lines: np.ndarray
) -> None:
    """Refuse a total, or the header of a second table, which can be as wide as the data.

    Such a row brings a class of its own. `filled_lines` are the lines of the body's rows, and also
    those of the rows that were left out for lack of a decision.
    """
    labels = values[decision].codes + 1  # from 0, for missing
    alone_in_class = np.bincount(labels)[labels] == 1
    suspects = _lone_rows_after_empty_lines(body.lines, filled_lines, alone_in_class)
    if _last_row_is_called_total(body) or (alone_in_class[-1] and _last_row_has_a_sum(values)):
        suspects.append(len(body.lines) - 1)
    if suspects:
        raise ValueError(
            f"line {body.lines[suspects[0]]} looks like a total, or the start of a second table; "
            "delete it and all below it. If it is data, move it among the other rows"
        )


def _lone_rows_after_empty_lines(
    lines: np.ndarray, filled_lines: np.ndarray, alone_in_class: np.ndarray
) -> list[int]:
    """The rows that follow an empty line and are alone in their class, where both are rare."""
    # A row's line, less the filled lines above it, grows only across an empty line.
    empty_above = lines - filled_lines.searchsorted(lines)
    after_gap = np.flatnonzero(np.diff(empty_above)) + 1
    if len(after_gap) > MOST_EMPTY_GAPS or alone_in_class.mean() >= 0.5:
        return []
    return after_gap[alone_in_class[after_gap]].tolist()


def _last_row_is_called_total(body: Body) -> bool:
    """Whether it starts with a word such as "Total", and no other row starts with that."""
    first = body.columns[0]
    code = first.codes[-1]
    return bool(TOTAL.fullmatch(as_text(first.values[code]))) and code not in first.codes[:-1]


def _last_row_has_a_sum(values: Mapping[str, pd.Categorical]) -> bool:
    """Whether some column ends in the sum of its other numbers, of which over 3 are positive."""
    for column in values.values():
        if not column.ordered:
            continue
        numbers = np.asarray(column, float)
        above = numbers[:-1]
        if np.count_nonzero(above > 0) > 3 and np.isclose(np.nansum(above), numbers[-1]):
            return True
    return False


def check_copies(
    values: Mapping[str, pd.Categorical], decision: str, keep: Collection[str]
) -> None:
    """Refuse a column that equals the decision, unless the user asked to keep it."""
    if len(values[decision]) < LEAST_ROWS_FOR_COPY:
        return
    for name, column in values.items():
        if name != decision and name not in keep and column.equals(values[decision]):
            raise ValueError(
                f"column {name!r} repeats the decision, so it alone is a reduct; "
                "name it in drop or keep"
            )
