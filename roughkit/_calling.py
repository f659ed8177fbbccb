"""The one rule for calling a user's method: `f(table, **the keywords that it names)`."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from ._checks import name_of, one_of


def keywords(
    function: Callable[..., Any], offered: Mapping[str, Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    """The keyword arguments with which to call a function.

    The kit has `offered` some, such as the relation, and the function gets those that it names.
    The user gave the `options`, so it gets them all, and one that it cannot take is an error.
    """
    parameters = inspect.signature(function).parameters
    takes_any_keyword = any(
        parameter.kind is inspect.Parameter.VAR_KEYWORD for parameter in parameters.values()
    )
    if not takes_any_keyword:
        for name in options:
            one_of(f"option of {name_of(function)}", name, parameters)
    named = {name: value for name, value in offered.items() if name in parameters}
    return {**named, **options}


def answer_of(call: Callable[[], Any]) -> Any:
    """Call a method, and return its answer: the names of attributes, or a Reduct.

    None and a number are refused. They come from a forgotten `return`, or from returning a score.
    """
    answer = call()
    if answer is None or isinstance(answer, int | float):
        raise ValueError(
            f"{name_of(call)} returned {answer!r}; a method must return the names of its attributes"
        )
    return answer
