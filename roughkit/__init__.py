"""Rough sets: decision tables, relations, reducts, trees and rules."""

from . import datasets
from .approximations import (
    dependency,
    is_reduct,
    lower_approximation,
    partition,
    positive_region,
    prune,
    upper_approximation,
)
from .binning import discretize
from .reducts import find_reduct
from .reducts.cost_sensitive import backtracking_reduct, cost_sensitive_reduct, greedy_reduct
from .reducts.decomposition import decomposition_reduct, whole_table_reduct
from .reducts.exact import all_reducts, core, optimal_reduct
from .reducts.result import Reduct
from .relations import Relation, Tolerance, VariablePrecisionTolerance
from .table import DecisionTable
