"""Refusals of a file that can be read, but probably not as its author meant.

`values` holds each column as it was understood.
"""

import math
import re
from collections.abc import Callable, Collection, Mapping

import numpy as np

from .._coding import Coded, meet
from .body import Body
from .numbers import as_text, is_number
from .values import is_of_numbers

TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|suma|razem|итого|всего|合计|总计):?")
AVERAGE = re.compile(r"(?i)(grand )?(mean|average|平均):?")
MOST_EMPTY_GAPS = 3  # with more, empty lines are the file's style, and are no sign of anything
LEAST_ROWS_FOR_COPY = 20  # in fewer rows, two columns can be equal by chance
LEAST_ARRANGEMENTS = 1e9  # of the classes over the rows, so that no column matches them by chance


def check_footer(
    body: Body, values: Mapping[str, Coded], decision: str, filled_lines: np.ndarray
) -> None:
    """Refuse a total, or the header of a second table, which can be as wide as the data.

    Such a row brings a class of its own. `filled_lines` are the lines of the body's rows, and also
    those of the rows that were left out for lack of a decision.
    """
    labels = values[decision].codes + 1  # from 0, for missing
    alone_in_class = np.bincount(labels)[labels] == 1
    suspects = _lone_rows_after_empty_lines(body.lines, filled_lines, alone_in_class)
    if _last_row_sums_up(body, values, alone_in_class[-1]):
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


def _last_row_sums_up(body: Body, values: Mapping[str, Coded], alone_in_class: bool) -> bool:
    """Whether it is a row of totals or means. Its name is not enough: "Average" is also a grade."""
    if not any(map(is_number, body.row(-1))):
        return False
    if _last_row_is_called(body, TOTAL):
        return True
    sampled = [values[column.name] for column in body.sampled_columns()]
    if _last_row_is_called(body, AVERAGE):
        return alone_in_class or _many_end_in(sampled, np.mean, tolerance=0.01)
    return alone_in_class and _many_end_in(sampled, np.sum, tolerance=1e-5)


def _last_row_is_called(body: Body, word: re.Pattern[str]) -> bool:
    """Whether it starts with a word such as "Total", and no other row starts with that."""
    first = body.columns[0]
    code = first.codes[-1]
    return bool(word.fullmatch(as_text(first.values[code]))) and code not in first.codes[:-1]


def _many_end_in(
    columns: list[Coded], statistic: Callable[[np.ndarray], float], tolerance: float
) -> bool:
    """Whether the last number is that statistic of those above it, in a third of the columns.

    One column of many can be so by chance. Those with up to 3 positive numbers do not count.
    """
    matches = []
    for column in columns:
        if not is_of_numbers(column) or column.codes[-1] < 0:
            continue
        numbers = column.values.to_numpy(float)[column.codes[column.codes >= 0]]
        above = numbers[:-1]
        if np.count_nonzero(above > 0) > 3:
            matches.append(np.isclose(statistic(above), numbers[-1], rtol=tolerance))
    return any(matches) and sum(matches) >= len(matches) / 3


def check_copies(values: Mapping[str, Coded], decision: str, keep: Collection[str]) -> None:
    """Refuse a column that is the decision again, unless the user asked to keep it."""
    labels = values[decision]
    if len(labels.codes) < LEAST_ROWS_FOR_COPY:
        return
    for name, column in values.items():
        if len(column.values) != len(labels.values) or name == decision or name in keep:
            continue
        if _is_copy(column, labels):
            raise ValueError(
                f"column {name!r} repeats the decision, with one value for each class, so it alone "
                "is a reduct; name it in drop, or in keep if it is known before the decision"
            )


def _is_copy(column: Coded, labels: Coded) -> bool:
    """Whether it equals the decision, or gives its classes other names, as 0 and 1 for no and yes.

    The two have equally many values.
    """
    if np.array_equal(column.codes, labels.codes) and column.values.equals(labels.values):
        return True
    decided = labels.codes >= 0
    codes = column.codes[decided]
    classes = labels.codes[decided]
    sizes = np.bincount(classes)
    log_arrangements = math.lgamma(len(classes) + 1) - sum(map(math.lgamma, sizes + 1))
    if log_arrangements < math.log(LEAST_ARRANGEMENTS) or len(labels.values) > len(classes) / 2:
        return False
    pairs = meet(codes, classes).max() + 1
    return bool(codes.min() >= 0 and pairs == len(labels.values) == len(np.unique(codes)))
