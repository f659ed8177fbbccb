"""Ju et al.'s test-cost-sensitive variable precision reducts, for cost_sensitive.ipynb.

experiment.py has the algorithms and the units of work, summaries.py the means of their rows, and
verdicts.py the claims. variants.py runs a reader's own algorithms. page.py shows the results. It is
not imported here, so that workers start without Matplotlib.
"""

from studies.cost_sensitive.experiment import (
    LABELS,
    Pricing,
    algorithms,
    cases,
    cost_grid,
    rounds,
    settings,
    theta_grid,
    timing_round,
)
from studies.cost_sensitive.summaries import above_zero, labelled
from studies.cost_sensitive.variants import (
    checked_variants,
    try_variants,
    variant_thetas,
    variant_times,
)
from studies.cost_sensitive.verdicts import PUBLISHED, claims

__all__ = [
    "LABELS",
    "PUBLISHED",
    "Pricing",
    "above_zero",
    "algorithms",
    "cases",
    "checked_variants",
    "claims",
    "cost_grid",
    "labelled",
    "rounds",
    "settings",
    "theta_grid",
    "timing_round",
    "try_variants",
    "variant_thetas",
    "variant_times",
]
