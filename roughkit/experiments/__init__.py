"""What the notebooks are made of: a `Run`, sweeps, figures, and a module of work units and claims for each notebook."""

from importlib import import_module
from typing import Any

# Each loads on first use, so that workers, which draw nothing, start without Matplotlib and IPython.
_HOMES = {"run": ["Run", "say", "show"], "figures": ["bars", "curves", "dots", "rank_diagram"], "sweeps": ["grid"]}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
