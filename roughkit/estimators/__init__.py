"""scikit-learn estimators. They take arrays, and DataFrames of text, numbers and missing values.

inputs.py             what all share: X and y become a decision table
classifier.py         what the classifiers share: a model's votes become predictions
reduct_search.py      the options and the search of those that find a reduct
selector.py           ReductSelector
rule_classifiers.py   CoveringRuleClassifier and ReductRuleClassifier
tree_classifier.py    RoughTreeClassifier
"""

from .rule_classifiers import CoveringRuleClassifier, ReductRuleClassifier
from .selector import ReductSelector
from .tree_classifier import RoughTreeClassifier

__all__ = [
    "CoveringRuleClassifier",
    "ReductRuleClassifier",
    "ReductSelector",
    "RoughTreeClassifier",
]
