"""The one rule for calling a user's method: `f(table, **the keywords that it names)`."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from ._checks import name_of, one_of


def keywords(
    function: Callable[..., Any], offered: Mapping[str, Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    """Those of the `offered` keywords that the function names, and all the `options`, which it must take."""
    taken = inspect.signature(function).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values()):
        for name in options:
            one_of(f"option of {name_of(function)}", name, taken)
    return {name: value for name, value in offered.items() if name in taken} | dict(options)


def answer_of(call: Callable[[], Any]) -> Any:
    """What a method returns, if that can be attribute names or a Reduct."""
    if (answer := call()) is None or isinstance(answer, int | float):
        raise ValueError(
            f"{name_of(call)} returned {answer!r}; a method must return the names of its attributes"
        )
    return answer
