"""Liu and Qin's reduction by table decomposition, for decomposition.ipynb.

experiment.py has the methods and the units of work, variants.py runs a reader's own, and
verdicts.py has the claims. page.py shows the results. It is not imported here, so that workers
start without Matplotlib.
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
from studies.decomposition.variants import checked_variants, try_variants, variant_traces
from studies.decomposition.verdicts import claims

__all__ = [
    "COMPARED",
    "LABELS",
    "METHODS",
    "checked_variants",
    "claims",
    "complete_rows",
    "growth_designs",
    "growth_round",
    "reduct_sizes",
    "timing_round",
    "traces",
    "try_variants",
    "variant_traces",
    "with_table",
]
