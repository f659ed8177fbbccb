"""What a notebook and its module are made of: a `Run`, sweeps, claims, statistics and figures."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .._bundle import NOTEBOOKS

if TYPE_CHECKING:  # for editors and mypy; a test keeps these equal to the table below
    from .report.claims import (
        LEAST_ROUNDS,
        Claim,
        Finding,
        NotRun,
        claim,
        counted,
        in_rounds,
        interval,
        judged_on,
        need,
        resample,
    )
    from .report.export import say, show
    from .report.figures import bars, curves, dots, rank_diagram, scatter
    from .report.latex import latex_text
    from .report.ranks import RankTest, check_rank_test, rank_methods
    from .report.style import figure_style, label_methods, label_of, look_of
    from .running.batches import collect
    from .running.run import Run
    from .units.cache import Rows
    from .units.folds import Fold, cross_validate
    from .units.measuring import excess, timed
    from .units.methods import Method, resolve_methods
    from .units.modules import load_object
    from .units.progress import every_second, progress
    from .units.randomness import draw_costs, rng_for
    from .units.sweeps import grid

# The public names, by their module. Each is imported on first use, so that workers, which draw
# nothing, start without Matplotlib and IPython.
_PUBLIC = {
    "report.claims": "LEAST_ROUNDS Claim Finding NotRun claim counted in_rounds "
    "interval judged_on need resample",
    "report.export": "say show",
    "report.figures": "bars curves dots rank_diagram scatter",
    "report.latex": "latex_text",
    "report.ranks": "RankTest check_rank_test rank_methods",
    "report.style": "figure_style label_methods label_of look_of",
    "running.batches": "collect",
    "running.run": "Run",
    "units.cache": "Rows",
    "units.folds": "Fold cross_validate",
    "units.measuring": "excess timed",
    "units.methods": "Method resolve_methods",
    "units.modules": "load_object",
    "units.progress": "every_second progress",
    "units.randomness": "draw_costs rng_for",
    "units.sweeps": "grid",
}
_HOMES = {name: home for home, names in _PUBLIC.items() for name in names.split()}
__all__ = sorted(_HOMES)

# The kit's notebooks import `studies`, wherever they run. A copy beside a notebook comes first.
if str(NOTEBOOKS) not in sys.path:
    sys.path.append(str(NOTEBOOKS))


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
