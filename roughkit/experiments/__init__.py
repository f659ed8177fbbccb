"""What a notebook and its module are made of: a `Run`, sweeps, claims, statistics and figures."""

import sys
from importlib import import_module
from typing import Any

from .._bundle import NOTEBOOKS

# The kit's notebooks import `studies`, wherever they are run. A copy beside a notebook comes first.
sys.path.append(str(NOTEBOOKS))

# The public names, by their module. Each is imported on first use, so that workers, which draw nothing, start without
# Matplotlib and IPython.
_PUBLIC = {
    "running.run": "Run",
    "running.batches": "collect",
    "units.sweeps": "Rows draw_costs every_second excess grid rng_for timed",
    "units.folds": "Fold cross_validate",
    "units.methods": "Method load_object resolve_methods",
    "report.claims": "LEAST_ROUNDS Claim Finding NotRun claim counted in_rounds interval judged_on need resample",
    "report.ranks": "RankTest rank_methods",
    "report.export": "say show",
    "report.latex": "latex_text",
    "report.figures": "bars curves dots label_methods rank_diagram scatter",
}
_HOMES = {name: home for home, names in _PUBLIC.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
