"""Preparing a user's table for a search, and explaining a result that would surprise."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ._checks import listed, one_of
from ._coding import Name
from .approximations import dependency, positive_region
from .binning import BINNING_METHODS, discretize
from .measures import TIE
from .objectives import Tolerances, objective
from .reducts.result import Reduct
from .relations import Relation
from .table import DecisionTable, require_table

BINNINGS = [*BINNING_METHODS, "none"]
ON_MISSING = ["tolerance", "value", "drop"]
CONFLICTS_PER_ROW = 32  # how many of a row's conflicts are looked at, to find the rows to blame


def prepare(table: DecisionTable, binning: str, on_missing: str = "tolerance") -> DecisionTable:
    """Make a table ready for a search, a tree or rules.

    Parameters
    ----------
    table : DecisionTable
    binning : {"mdl", "quantile", "uniform", "discernibility", "none"}
        A method of `discretize` for the measurements. "none" leaves them as they are, and says
        that each distinct number may count as a category.
    on_missing : {"tolerance", "value", "drop"}
        A missing cell matches any value, is a value of its own, or takes its row out of the table.
    """
    require_table(table)
    one_of("binning", binning, BINNINGS)
    one_of("treatment of missing cells", on_missing, ON_MISSING)
    if on_missing == "drop":
        table = table.dropna()
    if table.numeric and binning == "none":
        table = replace(table, binning="none")
    elif table.numeric:
        table = discretize(table, method=binning)
    if on_missing == "value":
        table = table.missing_as_value()
    return table


def explain(
    raw: DecisionTable, table: DecisionTable, found: Reduct, on_missing: str = "tolerance"
) -> list[str]:
    """Sentences on what binning and missing cells did, and on an empty or unproven reduct.

    Parameters
    ----------
    raw, table : DecisionTable
        The table before and after `prepare`.
    found : Reduct
        The result of a search on `table`.
    on_missing : {"tolerance", "value", "drop"}
        What `prepare` was given.
    """
    notes = []
    if len(table) < len(raw):
        notes.append(
            f"Left out {len(raw) - len(table)} of {len(raw)} rows for their missing cells."
        )
    if table.cuts:
        before = dependency(prepare(raw, "none", on_missing), relation=found.relation)
        after = dependency(table, relation=found.relation)
        notes.append(f"Dependency is {before:.4g} before binning and {after:.4g} after.")
        in_one_bin = _columns_in_one_bin(table)
        if in_one_bin:
            notes.append(
                "These fell into one bin, so their numbers tell no rows apart: "
                f"{listed(in_one_bin, 15, str)}."
            )
    notes += _notes_on_missing_cells(table, found.relation)
    if not found.attributes:
        notes.append(f"The reduct is empty because {_why_empty(raw, table, found, on_missing)}")
    elif not found.optimal and found.method in ("optimal", "backtracking"):
        notes.append(
            f"Time ran out before a proof. No reduct costs less than {found.lower_bound:g}."
        )
    return notes


def _columns_in_one_bin(table: DecisionTable) -> list[Name]:
    """The binned attributes whose known cells are all equal."""
    names = []
    for j in table.columns(table.cuts):
        codes = table.codes[:, j]
        known = codes[codes >= 0]
        if (known == codes.max()).all():
            names.append(table.attributes[j])
    return names


def _why_empty(raw: DecisionTable, table: DecisionTable, found: Reduct, on_missing: str) -> str:
    """The end of the sentence "The reduct is empty because", with a remedy if there is one."""
    if len(np.unique(table.decision_codes)) == 1:
        return f"all rows have one decision. Is {table.decision!r} the decision?"
    if found.method == "budget" and not found.optimal:
        return "time ran out before any set within the budget was found to lower the loss."
    if not found.optimal:  # an empty set that keeps the objective is always optimal
        return "the method chose no attribute."
    if found.method == "budget":
        return "nothing within the budget lowers the loss."
    if found.epsilon == 1:
        return "an epsilon of 1 lets it lose all that the attributes know."
    if found.measure == "dependency":
        reason = "even all attributes together decide no row for certain."
    else:
        reason = "even all attributes together lose as much as none by this measure."
    return f"{reason} {_remedy(raw, table, found, on_missing)}".rstrip()


def _remedy(raw: DecisionTable, table: DecisionTable, found: Reduct, on_missing: str) -> str:
    """What would make the attributes tell something. Bins and missing cells are tried out first."""

    def tells_something(other: DecisionTable) -> bool:
        goal = objective(other, relation=found.relation, measure=found.measure)
        return goal.full < goal.initial - TIE

    if table.cuts and tells_something(prepare(raw, "quantile", on_missing)):
        return "Try quantile binning."
    if table.cuts and tells_something(prepare(raw, "none", on_missing)):
        return "Try discernibility binning, which keeps the rows apart."
    if on_missing == "tolerance" and _missing_cells_hide_rows(raw):
        return (
            "A missing cell matches any value. Remove the rows that have most of them, "
            "or treat missing as a value."
        )
    if hasattr(found.relation, "radius"):
        return "Try a smaller radius."
    return ""


def _missing_cells_hide_rows(raw: DecisionTable) -> bool:
    """Whether no row is certain only because of missing cells, however fine the bins."""
    if raw.complete or positive_region(raw).any():
        return False
    return bool(positive_region(raw.missing_as_value()).any())


def _notes_on_missing_cells(table: DecisionTable, relation: Relation) -> list[str]:
    """A note if rows leave the positive region only because a missing cell matches any value.

    The positive region holds the rows with no conflict: no matching row of another class. Each
    conflict of a lost row is blamed on the one of its two rows that has more missing cells.
    """
    scorer = objective(table, relation=relation).scorer
    if not isinstance(scorer, Tolerances):  # only there does a missing cell match any value
        return []
    positive_as_value = positive_region(table.missing_as_value())
    lost = np.flatnonzero(positive_as_value & ~scorer.positive).astype(np.uint32)
    if not len(lost):
        return []
    missing_cells = (table.codes < 0).sum(axis=1)
    rows, partners = scorer.pairs(scorer.all, CONFLICTS_PER_ROW, lost)
    blamed = np.where(missing_cells[partners] >= missing_cells[rows], partners, rows)
    worst = [
        f"{_row_name(table, row)} ({missing_cells[row]} of {len(table.attributes)} cells missing)"
        for row, _ in Counter(blamed.tolist()).most_common()
    ]
    return [
        "A missing cell matches any value, so the positive region has "
        f"{scorer.positive.sum()} rows. With missing as a value of its own it would have "
        f"{positive_as_value.sum()}. The rows most to blame: {listed(worst, 5, str)}. "
        "Remove them, treat missing as a value, or raise alpha."
    ]


def _row_name(table: DecisionTable, row: int) -> str:
    """How a user finds the row at this position: by its line in the file, or else by its label."""
    label = table.index[row]
    if table.source:
        return f"line {table.source.lines[label]}"
    return f"row {label}"
