"""Wang and Liu's ID3 with attribute compatibility, for compatibility_tree.ipynb.

experiment.py has the criteria and the units of work, variants.py adds a reader's own, and
verdicts.py has the claims. page.py shows the results. It is not imported here, so that workers
start without Matplotlib.
"""

from studies.compatibility_tree.experiment import (
    FORMULA_1,
    FORMULA_2,
    ID3,
    LABELS,
    against_id3,
    bias_designs,
    cross_validation,
    root_choices,
    scoring_round,
)
from studies.compatibility_tree.variants import checked_criteria
from studies.compatibility_tree.verdicts import claims

__all__ = [
    "FORMULA_1",
    "FORMULA_2",
    "ID3",
    "LABELS",
    "against_id3",
    "bias_designs",
    "checked_criteria",
    "claims",
    "cross_validation",
    "root_choices",
    "scoring_round",
]
