"""Argument checks and warnings, whose messages name the cause and the remedy."""

import difflib
import math
import sys
import warnings
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any


def listed(names: Iterable[Any], most: int = 8, show: Callable[[Any], str] = repr) -> str:
    """The first few names for a message, as in: 'a', 'b' and 3 more."""
    names = list(names)
    text = ", ".join(show(name) for name in names[:most])
    if len(names) > most:
        text += f" and {len(names) - most} more"
    return text


def name_of(thing: object) -> str:
    """What a message calls a function, a `functools.partial` of one, or any other object."""
    thing = getattr(thing, "func", thing)  # a partial keeps its function there
    return getattr(thing, "__name__", type(thing).__name__)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line that called the kit, however deep within it we are."""
    # Go up the stack of calls, and count its frames, until one is outside this package.
    frame = sys._getframe()
    stack_level = 1
    while frame.f_back is not None:
        module = frame.f_globals.get("__name__", "")
        if module.partition(".")[0] != __package__:
            break
        frame = frame.f_back
        stack_level += 1
    warnings.warn(message, category, stacklevel=stack_level)


def unknown(kind: str, name: object, valid: Iterable[Any]) -> ValueError:
    """The error for a name that is not valid. It suggests a similar one, or else lists them."""
    valid = list(valid)
    by_lower_case = {str(choice).casefold(): choice for choice in valid}
    similar = difflib.get_close_matches(str(name).casefold(), by_lower_case, n=1)
    if similar:
        hint = f"did you mean {by_lower_case[similar[0]]!r}?"
    elif valid:
        hint = f"choose from {listed(valid, most=20)}"
    else:
        hint = "choose from none"
    return ValueError(f"unknown {kind} {name!r}; {hint}")


def one_of(kind: str, name: Any, valid: Iterable[Any]) -> Any:
    """Return the name if it is valid. `kind` is what the error calls it, such as "method"."""
    valid = list(valid)
    if name not in valid:
        raise unknown(kind, name, valid)
    return name


def flag(name: str, value: object) -> bool:
    """Return the argument `name` as a bool. A text is refused, since "no" would count as true."""
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, whole: bool = False
) -> Any:
    """Return a finite number in [low, high] as a float, or as an int if it must be `whole`."""
    if _is_finite_number(value) and low <= value <= high:
        if not whole:
            return float(value)
        if value == int(value):
            return int(value)
    kind = "whole" if whole else "finite"
    shown = value if isinstance(value, Real) else repr(value)  # repr would print np.float64(2.0)
    raise ValueError(f"{name} must be a {kind} number{_range_text(low, high)}, not {shown}")


def _is_finite_number(value: object) -> bool:
    """To Python, True and False are numbers too. Here they are not."""
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _range_text(low: float, high: float) -> str:
    """The words that follow "a number" in a message."""
    if low > -math.inf and high < math.inf:
        return f" in [{low:g}, {high:g}]"
    if low > -math.inf:
        return f" of at least {low:g}"
    if high < math.inf:
        return f" of at most {high:g}"
    return ""
