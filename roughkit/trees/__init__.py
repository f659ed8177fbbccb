"""One multiway tree with seven split criteria, after Wang and Liu's variant of ID3."""

from .growth import CRITERIA, grow_tree, split_scores
from .tree import Tree

__all__ = ["CRITERIA", "Tree", "grow_tree", "split_scores"]
