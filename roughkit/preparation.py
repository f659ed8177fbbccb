"""Preparing a user's table for a search, and explaining a result that would surprise."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ._checks import listed, one_of
from .approximations import dependency, positive_region
from .binning import CUT_FINDERS, discretize
from .objectives import Tolerances, objective
from .reducts.result import Reduct
from .relations import Relation
from .table import DecisionTable, require_table

BINNINGS = [*CUT_FINDERS, "none"]
ON_MISSING = ["tolerance", "value", "drop"]


def prepare(table: DecisionTable, binning: str, on_missing: str = "tolerance") -> DecisionTable:
    """Make a table ready for a search, a tree or rules.

    Parameters
    ----------
    table : DecisionTable
    binning : {"mdl", "quantile", "uniform", "discernibility", "none"}
        A method of `discretize` for the measurements. "none" leaves them as they are, and says that each distinct
        number may count as a category.
    on_missing : {"tolerance", "value", "drop"}
        A missing cell matches any value, is a value of its own, or takes its row out of the table.
    """
    require_table(table)
    one_of("binning", binning, BINNINGS)
    if one_of("treatment of missing cells", on_missing, ON_MISSING) == "drop":
        table = table.dropna()
    if table.numeric:
        table = (
            replace(table, binning="none")
            if binning == "none"
            else discretize(table, method=binning)
        )
    return table.missing_as_value() if on_missing == "value" else table


def explain(
    raw: DecisionTable, table: DecisionTable, found: Reduct, on_missing: str = "tolerance"
) -> list[str]:
    """Sentences on what binning and missing cells did to the table, and on an empty or unproven reduct.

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
        binned = zip(table.cuts, table.select(table.cuts).codes.T, strict=True)
        if flat := [name for name, codes in binned if (codes[codes >= 0] == codes.max()).all()]:
            notes.append(
                f"These fell into one bin, so their numbers tell no rows apart: {listed(flat, 15, str)}."
            )
    notes += _blame_missing(table, found.relation)
    if not found.attributes:
        notes.append(f"The reduct is empty because {_why_empty(table, found)}")
    elif not found.optimal and found.method in ("optimal", "backtracking"):
        notes.append(
            f"Time ran out before a proof. No reduct costs less than {found.lower_bound:g}."
        )
    return notes


def _why_empty(table: DecisionTable, found: Reduct) -> str:
    if len(np.unique(table.decision_codes)) == 1:
        return f"all rows have one decision. Is {table.decision!r} the decision?"
    if found.method == "budget":
        return "nothing within the budget lowers the loss."
    if found.epsilon == 1:
        return "an epsilon of 1 lets it lose all that the attributes know."
    fault = (
        "decide no row for certain"
        if found.measure == "dependency"
        else "lose as much as none by this measure"
    )
    remedy = " Try a smaller radius." if hasattr(found.relation, "radius") else ""
    return (
        f"even all attributes together {fault}.{' Try quantile binning.' if table.cuts else remedy}"
    )


def _blame_missing(table: DecisionTable, relation: Relation) -> list[str]:
    goal = objective(table, relation=relation).scorer
    if not isinstance(goal, Tolerances):
        return []
    distinct = positive_region(table.missing_as_value())
    lost = np.flatnonzero(distinct & ~goal.positive).astype(np.uint32)
    if not len(lost):
        return []
    gaps = (table.codes < 0).sum(axis=1)
    xs, ys = goal.pairs(goal.all, 32, lost)
    blamed = Counter(np.where(gaps[ys] >= gaps[xs], ys, xs).tolist())

    def place(row: int) -> str:
        return (
            f"line {table._source.lines[table.index[row]]}"
            if table._source
            else f"row {table.index[row]}"
        )

    worst = [
        f"{place(row)} ({gaps[row]} of {len(goal.all)} cells missing)"
        for row, _ in blamed.most_common()
    ]
    return [
        f"A missing cell matches any value, so the positive region has {goal.positive.sum()} rows. With missing as a "
        f"value of its own it would have {distinct.sum()}. The rows most to blame: {listed(worst, 5, str)}. "
        "Remove them, treat missing as a value, or raise alpha."
    ]
