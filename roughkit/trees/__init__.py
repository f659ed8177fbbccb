"""One multiway tree with seven split criteria or your own, after Wang and Liu's variant of ID3."""

from .criteria import CRITERIA, best_attribute, score_counts, split_scores
from .growth import grow_tree
from .tree import Tree

__all__ = ["CRITERIA", "Tree", "best_attribute", "grow_tree", "score_counts", "split_scores"]
