"""Positive regions of one table under one relation: the questions that every search asks. Private."""

from ..relations import Relation, Tolerance, VariablePrecisionTolerance
from ..table import DecisionTable, require_table
from .base import Regions
from .complete import CompleteRegions
from .incomplete import IncompleteRegions


def regions_of(table: DecisionTable, relation: Relation | None) -> Regions:
    """The fastest way that is right for this table and relation."""
    require_table(table)
    relation = Tolerance() if relation is None else relation
    if type(relation) in (Tolerance, VariablePrecisionTolerance):  # a subclass may have its own `related`
        return CompleteRegions(table, relation) if table.complete else IncompleteRegions(table, relation)
    if isinstance(relation, type) or not (hasattr(relation, "related") and hasattr(relation, "monotone")):
        raise ValueError(
            f"{relation!r} is no relation; pass Tolerance(), VariablePrecisionTolerance(alpha), "
            "or an object with `related(table, attributes, row)` and `monotone`"
        )
    return Regions(table, relation)
