"""Liu and Qin's reduction by table decomposition, for decomposition.ipynb.

experiment.py has the methods and the units of work, and verdicts.py the claims. page.py shows the
results. It is not imported here, so that workers start without Matplotlib.
"""

from studies.decomposition.experiment import (
    COMPARED,
    LABELS,
    METHODS,
    complete_rows,
    growth_designs,
    growth_round,
    reduct_sizes,
    timing_round,
    traces,
    with_table,
)
from studies.decomposition.verdicts import claims

__all__ = [
    "COMPARED",
    "LABELS",
    "METHODS",
    "claims",
    "complete_rows",
    "growth_designs",
    "growth_round",
    "reduct_sizes",
    "timing_round",
    "traces",
    "with_table",
]
