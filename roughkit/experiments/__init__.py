"""What the notebooks are made of: a `Run`, sweeps, figures, and a module of work units and claims for each notebook."""

from .figures import bars, curves, dots, rank_diagram
from .run import Run, say, show
from .sweeps import grid

__all__ = ["Run", "bars", "curves", "dots", "grid", "rank_diagram", "say", "show"]
