"""Which column is the decision: the one that the user names, or the file declares, or the last.

A file declares a column's role as "decision" or "ignored". An ordinary attribute has no role.
"""

import numpy as np

from .._checks import listed
from .._coding import meet
from ..table import warn_undecided
from .body import Body, Column, find_names
from .missing import known_values
from .numbers import as_text

USUAL_NAMES = ("class", "decision", "label", "target")
MOST_CLASSES_IN_FIRST = 30
LEAST_ROWS_FOR_RUNS = 10


def choose_decision(body: Body, given: str | None, headerless: bool) -> tuple[Body, str]:
    """The body that is left for the table, and the name of its decision.

    Left out are the rows with no decision, and the columns that the file says are no attributes.
    """
    decision = _named_decision(body, given)
    assumed = decision is None
    if assumed:
        decision = _last_filled_column(body)
    attributes = [
        column for column in body.columns if not column.heading.role and column is not decision
    ]
    if decision is None or not attributes:
        raise ValueError("a table needs a decision and at least one other column")
    body = _without_other_roles(body, decision)
    if assumed:
        _check_assumed_decision(body, decision, headerless)
        body = body.with_note("the last column is assumed to be the decision")
    chosen = decision.with_heading(role="decision")
    body = body.with_columns([chosen if column is decision else column for column in body.columns])
    return without_undecided_rows(body, chosen), decision.name


def _named_decision(body: Body, given: str | None) -> Column | None:
    """The column that the user names, or else the one that the file declares, if any."""
    if given is not None:
        [name] = find_names([str(given).strip()], body.columns, "decision column")
        return next(column for column in body.columns if column.name == name)
    declared = [column for column in body.columns if column.heading.role == "decision"]
    if len(declared) > 1:
        names = listed(column.name for column in declared)
        raise ValueError(f"the file declares several outputs, {names}; name one as the decision")
    return declared[0] if declared else None


def _last_filled_column(body: Body) -> Column | None:
    """A last column with a name but no values, such as "Notes", is no decision."""
    for column in reversed(body.columns):
        if not column.heading.role and known_values(column, body.format).any():
            return column
    return None


def _without_other_roles(body: Body, decision: Column) -> Body:
    """Leave out the columns that the file ignores, and any declared output that was not chosen."""
    kept = []
    left_out = []
    for column in body.columns:
        if column is decision or not column.heading.role:
            kept.append(column)
        else:
            left_out.append(column.name)
    if not left_out:
        return body
    note = f"left out {listed(left_out)}, which the file does not declare as input"
    return body.with_columns(kept).with_note(note)


def without_undecided_rows(body: Body, decision: Column) -> Body:
    """These rows go early, so that totals and remarks do not count against a column of numbers."""
    decided = known_values(decision, body.format)[decision.codes]
    if decided.all() or not decided.any():  # the table refuses a decision that no row has
        return body
    warn_undecided(~decided, decision.name)
    return body.take(decided)


def _check_assumed_decision(body: Body, last: Column, headerless: bool) -> None:
    """Nobody named the decision. Refuse to take the last column if anything speaks against it."""
    doubts = [
        _other_is_named_as_decision(body, last),
        _has_odd_number_of_classes(body, last),
        _is_often_missing(body, last, headerless),
    ]
    if headerless:
        doubts.append(_class_comes_first(body))
    for doubt in doubts:
        if doubt:
            raise ValueError(
                f"the last column, {last.name!r}, may not be the decision: {doubt}; "
                "set decision (--decision)"
            )


def _other_is_named_as_decision(body: Body, last: Column) -> str | None:
    """A reason to doubt the last column, if another is called "class" or the like."""
    likely = [column.name for column in body.columns if column.name.casefold() in USUAL_NAMES]
    if likely and last.name not in likely:
        return f"another column is named {likely[0]!r}"
    return None


def _has_odd_number_of_classes(body: Body, last: Column) -> str | None:
    """A reason to doubt the last column, if it has one value, or nearly one for each row."""
    rows = len(body.lines)
    classes = last.values[known_values(last, body.format)]
    example = as_text(classes[0])
    if len(classes) == 1 and rows > 2:
        return f"its only value is {example!r}"
    if len(classes) > max(3, 2 * rows / 3):
        return f"it has {len(classes)} values in {rows} rows, such as {example!r}"
    return None


def _is_often_missing(body: Body, last: Column, headerless: bool) -> str | None:
    """A reason to doubt the last column, if most rows lack it; or any row, where it has no name."""
    rows = len(body.lines)
    undecided = np.count_nonzero(~known_values(last, body.format)[last.codes])
    allowed = 0 if headerless else rows / 2
    if undecided > allowed:
        return f"it is missing in {undecided} of {rows} rows"
    return None


def _class_comes_first(body: Body) -> str | None:
    """A reason to doubt the last column, if it looks like an attribute and the first like a class.

    The first must have few values. Then either half the columns between them have just the last
    one's set of values, while the first has its own; or the rows are sorted by the first alone, and
    the last has no value of its own.
    """
    columns = body.sampled_columns()
    first, *middle, last = [set(column.values) - body.format.missing for column in columns]
    if not middle or not 1 < len(first) <= min(MOST_CLASSES_IN_FIRST, len(body.lines) / 2):
        return None
    last_is_like_middle = middle.count(last) >= len(middle) / 2 and first not in middle
    last_is_among_middle = sum(last <= values for values in middle) >= len(middle) / 2
    if last_is_like_middle or (last_is_among_middle and _is_sorted_by_first_alone(columns)):
        name = columns[0].name
        return f"its values are those of the other columns, while {name!r} looks like a class"
    return None


def _is_sorted_by_first_alone(columns: list[Column]) -> bool:
    """A list of all combinations of values is sorted by its first column, but then by the next."""
    first, second, *_, last = [column.codes.astype(int) for column in columns]
    if len(first) < LEAST_ROWS_FOR_RUNS or not _comes_in_runs(first):
        return False
    return not _comes_in_runs(meet(first, second)) and not _comes_in_runs(last)


def _comes_in_runs(codes: np.ndarray) -> bool:
    """Whether equal codes stand together. They are in order of first appearance."""
    return bool((np.diff(codes) >= 0).all())
