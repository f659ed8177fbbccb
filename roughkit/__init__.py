"""Rough sets: decision tables, relations, reducts, trees and rules."""

from typing import TYPE_CHECKING, Any

from . import datasets, measures, trees
from ._version import __version__ as __version__
from .approximations import (
    dependency,
    is_reduct,
    loss,
    lower_approximation,
    partition,
    positive_region,
    prune,
    upper_approximation,
)
from .binning import discretize
from .kernels import one_thread
from .measures import Ziarko, row_loss, subset_loss
from .objectives import objective
from .preparation import explain, prepare
from .readers import read_costs, read_table
from .reducts import METHODS, find_reduct, find_within
from .reducts.bireducts import Bireduct, bireduct_ranking, bireducts
from .reducts.cost_sensitive import cost_sensitive_reduct, greedy_reduct, reducts_by_theta
from .reducts.decomposition import decomposition_reduct, whole_table_reduct
from .reducts.enumeration import all_reducts, core
from .reducts.exact import backtracking_reduct, optimal_reduct
from .reducts.forward import forward_reduct
from .reducts.frontier import budget_reduct, frontier
from .reducts.local_search import local_search_reduct
from .reducts.result import Reduct
from .reducts.stochastic import ant_colony_reduct, genetic_reduct
from .relations import (
    RELATIONS,
    Dominance,
    FuzzySimilarity,
    Neighbourhood,
    Pairwise,
    Relation,
    Tolerance,
    VariablePrecisionTolerance,
    wants_numbers,
)
from .rules import Rules, lem2_rules, load_rules, reduct_rules, short_rules
from .rules.dominance import dominance_rules
from .table import DecisionTable
from .textbook import (
    Approximation,
    approximate,
    blocks,
    discernibility_matrix,
    significance,
    unions,
)
from .trees import Tree, split_scores

if TYPE_CHECKING:
    from .estimators import (
        CoveringRuleClassifier,
        ReductRuleClassifier,
        ReductSelector,
        RoughTreeClassifier,
    )

__all__ = [
    "Approximation",
    "Bireduct",
    "CoveringRuleClassifier",
    "DecisionTable",
    "Dominance",
    "FuzzySimilarity",
    "METHODS",
    "Neighbourhood",
    "Pairwise",
    "RELATIONS",
    "Reduct",
    "ReductRuleClassifier",
    "ReductSelector",
    "Relation",
    "RoughTreeClassifier",
    "Rules",
    "Tolerance",
    "Tree",
    "VariablePrecisionTolerance",
    "Ziarko",
    "all_reducts",
    "ant_colony_reduct",
    "approximate",
    "backtracking_reduct",
    "bireduct_ranking",
    "bireducts",
    "blocks",
    "budget_reduct",
    "core",
    "cost_sensitive_reduct",
    "datasets",
    "decomposition_reduct",
    "dependency",
    "discernibility_matrix",
    "discretize",
    "dominance_rules",
    "explain",
    "find_reduct",
    "find_within",
    "forward_reduct",
    "frontier",
    "genetic_reduct",
    "greedy_reduct",
    "is_reduct",
    "lem2_rules",
    "load_rules",
    "local_search_reduct",
    "loss",
    "lower_approximation",
    "measures",
    "objective",
    "one_thread",
    "optimal_reduct",
    "partition",
    "positive_region",
    "prepare",
    "prune",
    "read_costs",
    "read_table",
    "reduct_rules",
    "reducts_by_theta",
    "row_loss",
    "short_rules",
    "significance",
    "split_scores",
    "subset_loss",
    "trees",
    "unions",
    "upper_approximation",
    "wants_numbers",
    "whole_table_reduct",
]


def __getattr__(name: str) -> Any:
    """The estimators load on first use, because scikit-learn takes a second to import."""
    if name not in __all__:
        raise AttributeError(f"module 'roughkit' has no attribute {name!r}")
    from . import estimators

    return getattr(estimators, name)


def __dir__() -> list[str]:
    return __all__
