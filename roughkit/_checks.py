"""Argument checks and warnings, whose messages name the cause and the remedy."""

import difflib
import math
import sys
import warnings
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any


def listed(names: Iterable[Any], most: int = 8, show: Callable[[Any], str] = repr) -> str:
    """Quote the first few names, for a message."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(show, names[:most])) + more


def name_of(thing: Any) -> str:
    """What a message calls a function, a `functools.partial` of one, or any other object."""
    thing = getattr(thing, "func", thing)
    return getattr(thing, "__name__", type(thing).__name__)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line that called the kit, however deep within it we are."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, level)


def unknown(kind: str, name: Any, valid: Iterable[Any]) -> ValueError:
    """The error for a name that is not valid, suggesting the nearest one that is."""
    valid = list(valid)
    folded = {str(v).casefold(): v for v in valid}
    near = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    hint = (
        f"did you mean {folded[near[0]]!r}?"
        if near
        else f"choose from {listed(valid, 20) or 'none'}"
    )
    return ValueError(f"unknown {kind} {name!r}; {hint}")


def one_of(kind: str, name: Any, valid: Iterable[Any]) -> Any:
    valid = list(valid)
    if name not in valid:
        raise unknown(kind, name, valid)
    return name


def flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, whole: bool = False
) -> Any:
    """Return a finite number in [low, high] as a float, or as an int if it must be whole."""
    plain: Any = value
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if is_number and low <= plain <= high and (not whole or plain == int(plain)):
        return int(plain) if whole else float(plain)
    bounds = f" of at least {low:g}" if low > -math.inf else ""
    if high < math.inf:
        bounds = f" in [{low:g}, {high:g}]" if bounds else f" of at most {high:g}"
    shown = value if isinstance(value, Real) else repr(value)
    raise ValueError(
        f"{name} must be a {'whole' if whole else 'finite'} number{bounds}, not {shown}"
    )
