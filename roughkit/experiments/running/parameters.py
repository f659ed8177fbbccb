"""The declared types of parameters, and the one function that checks values against them.

A shared name means the same in every notebook. Any other is typed by its default.
"""

import os
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal, Union, get_origin

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from ..._checks import one_of
from ...preparation import BINNINGS
from ..units.modules import locate
from .notebook import UNKNOWN
from .yaml_values import KEYS_OF_NAMES, Word, is_null, read_yaml, settle

# These say where and how a run goes, and change none of its numbers.
PLACEMENT = ("output_dir", "n_jobs", "scheduler", "resume")


def is_plain(value: Any) -> bool:
    """Whether a parameter file could hold it."""
    if isinstance(value, dict):
        return all(map(is_plain, value.values()))
    if isinstance(value, list | tuple):
        return all(map(is_plain, value))
    return isinstance(value, str | int | float | None)


def _as_list(value: Any) -> Any:
    """The items of a sequence, one value alone, or the values between commas."""
    if isinstance(value, str) and "," in value:
        is_a_file = os.path.exists(locate(value))  # noqa: PTH110, as Path raises for a long text
        if not is_a_file:
            return [part.strip() for part in value.split(",")]
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return value
    return [value]


def _without_repeats(items: list[Any]) -> list[Any]:
    distinct = {}
    for item in items:
        key = repr(item) if is_plain(item) else id(item)
        distinct[key] = item
    return list(distinct.values())


def _several(kind: Any) -> Any:
    """The type of a list with one or more values of this kind."""
    return Annotated[
        list[kind],
        Field(min_length=1, max_length=10_000),
        BeforeValidator(_as_list),
        AfterValidator(_without_repeats),
    ]


def _path_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, os.PathLike) else value


def _binning(name: str | None) -> str:
    return one_of("binning", name or "none", BINNINGS)


# Rounding makes 0.1 * 3 the 0.3 that was meant.
Number = Annotated[float, Field(allow_inf_nan=False), AfterValidator(partial(round, ndigits=12))]
Share = Annotated[Number, Field(ge=0, le=1)]
Radius = Annotated[Number, Field(ge=0)]
Text = Annotated[str, BeforeValidator(_path_as_text)]
TwoCosts = Annotated[
    list[Annotated[int, Field(ge=0, le=10**12)]], Field(min_length=2, max_length=2)
]

SHARED: dict[str, Any] = {
    "datasets": _several(Any),
    "decision": Text,
    "read_options": dict[str, Any],
    "costs": Any,
    "methods": _several(Any),
    "seed": Annotated[int, Field(ge=0)],
    "repeats": Annotated[int, Field(ge=1, le=10_000)],
    "folds": Annotated[int, Field(ge=2, le=10_000)] | Literal["loo"],
    "alphas": _several(Share),
    "thetas": _several(Annotated[Number, Field(le=0)]),
    "cost_range": Annotated[TwoCosts, BeforeValidator(_as_list), AfterValidator(sorted)],
    "cost_distribution": Literal["uniform", "normal", "pareto"],
    "time_limit": Annotated[Number, Field(ge=0.001)],
    "rows": _several(Annotated[int, Field(ge=10, le=5_000_000)]),
    "redundant": _several(Annotated[int, Field(ge=0, le=20_000)]),
    "output_dir": Text,
    "n_jobs": Annotated[int, Field(ge=-256, le=256)],
    "scheduler": Text,
    "resume": bool,
}
# These shared names take one value or a list of them, as their default does.
ONE_OR_SEVERAL: dict[str, Any] = {
    "binning": Annotated[Any, AfterValidator(_binning)],
    "label_noise": Share,
    "attribute_noise": Share,
    "epsilon": Share,
    "epsilons": Share,
    "radius": Radius,
    "radii": Radius,
    "classifiers": Any,
    "measure": Any,
    "relation": Any,
}
# What a value must do, by the start of pydantic's name for its fault.
DEMANDS = {
    "less_than_equal": "be less than or equal to {le:.15g}",
    "greater_than_equal": "be greater than or equal to {ge:.15g}",
    "too_short": "have at least {min_length} item(s)",
    "too_long": "have at most {max_length} items",
    "finite_number": "be a finite number",
    "literal_error": "be {expected}",
    "int_": "be a valid integer",
    "float_": "be a valid number",
    "bool_": "be a valid boolean",
    "string_": "be text",
    "dict_": "be a mapping",
    "list_": "be a list",
}


def check_parameters(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The values in their plain forms. Checking those again changes nothing."""
    return {name: _check(name, value, defaults.get(name, UNKNOWN)) for name, value in given.items()}


def _check(name: str, value: Any, default: Any) -> Any:
    kind = _declared_type(name, value, default)
    value = _as_python(name, value, kind)
    if value is None and _may_be_none(name, default):
        return None
    if get_origin(kind) is list:
        value = _as_list(value)
    try:
        return TypeAdapter(kind, config={"coerce_numbers_to_str": True}).validate_python(value)
    except ValidationError as error:
        raise ValueError(_complaint(name, error)) from None


def _declared_type(name: str, value: Any, default: Any) -> Any:
    if name in SHARED:
        return SHARED[name]
    if name not in ONE_OR_SEVERAL:
        return _type_of(default)
    example = value if default is UNKNOWN else default
    if isinstance(example, list | tuple):
        return _several(ONE_OR_SEVERAL[name])
    return ONE_OR_SEVERAL[name]


def _type_of(default: Any) -> Any:
    if type(default) in (bool, int, float, str, dict):
        return type(default)
    if not isinstance(default, list | tuple):
        return Any
    if not default:
        return list[Any]
    return list[Union[*map(_type_of, default)]]  # type: ignore[misc]


def _as_python(name: str, value: Any, kind: Any) -> Any:
    """Read what was typed. From a command line, a list or a mapping reaches us as text."""
    text = value.text if isinstance(value, Word) else value
    is_bracketed = isinstance(text, str) and text.strip().startswith(("[", "{"))
    if is_bracketed and kind not in (str, Text):
        value = read_yaml(text, name)
    if is_null(value):
        return None
    return settle(value, is_name=name in KEYS_OF_NAMES or kind in (str, list[str]))


def _may_be_none(name: str, default: Any) -> bool:
    if name == "binning":  # which calls it "none"
        return False
    is_shared = name in SHARED or name in ONE_OR_SEVERAL
    return default is None or default is UNKNOWN or not is_shared


def _complaint(name: str, error: ValidationError) -> str:
    fault = error.errors()[0]
    details = fault.get("ctx", {})
    if "error" in details:  # raised by a check of ours
        return str(details["error"])
    for start, demand in DEMANDS.items():
        if fault["type"].startswith(start):
            return f"{name} must {demand.format(**details)}, not {fault['input']!r}"
    return f"{name} cannot be {fault['input']!r}: {fault['msg']}"
