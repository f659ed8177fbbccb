"""The model of parameters. A shared name means the same in every notebook; any other is typed by its default."""

import os
import re
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal, Union, get_origin

import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from ..._checks import one_of
from ...preparation import BINNINGS
from ...sources import digest
from ...table import DecisionTable
from ..units.modules import locate, without_folders
from .yaml_values import NAMES, Word, is_null, read_yaml, settle

# These say where and how a run goes, and change none of its numbers.
PLACEMENT = ("output_dir", "n_jobs", "scheduler", "resume")


def _items(value: Any) -> Any:
    """A list from a sequence, from one value, or from values between commas."""
    if isinstance(value, str) and "," in value and not os.path.exists(locate(value)):  # noqa: PTH110
        return [part.strip() for part in value.split(",")]
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if isinstance(value, list | tuple | range) else [value]


def _several(kind: Any) -> Any:
    """One or more values, without repeats."""
    distinct = AfterValidator(
        lambda items: [*{repr(v) if is_plain(v) else id(v): v for v in items}.values()]
    )
    return Annotated[
        list[kind], Field(min_length=1, max_length=10_000), BeforeValidator(_items), distinct
    ]


Number = Annotated[float, Field(allow_inf_nan=False), AfterValidator(partial(round, ndigits=12))]
Share, Size = Annotated[Number, Field(ge=0, le=1)], Annotated[Number, Field(ge=0)]
Pair = Annotated[list[Annotated[int, Field(ge=0, le=10**12)]], Field(min_length=2, max_length=2)]
Text = Annotated[
    str, BeforeValidator(lambda value: str(value) if isinstance(value, os.PathLike) else value)
]
SHARED: dict[str, Any] = {
    **dict.fromkeys(["datasets", "methods"], _several(Any)),
    **dict.fromkeys(["decision", "output_dir", "scheduler"], Text),
    "read_options": dict[str, Any],
    "costs": Any,
    "seed": Annotated[int, Field(ge=0)],
    "repeats": Annotated[int, Field(ge=1, le=10_000)],
    "folds": Annotated[int, Field(ge=2, le=10_000)] | Literal["loo"],
    "alphas": _several(Share),
    "thetas": _several(Annotated[Number, Field(le=0)]),
    "cost_range": Annotated[Pair, BeforeValidator(_items), AfterValidator(sorted)],
    "cost_distribution": Literal["uniform", "normal", "pareto"],
    "time_limit": Annotated[Number, Field(ge=0.001)],
    "rows": _several(Annotated[int, Field(ge=10, le=5_000_000)]),
    "redundant": _several(Annotated[int, Field(ge=0, le=20_000)]),
    "n_jobs": Annotated[int, Field(ge=-256, le=256)],
    "resume": bool,
}
# These take one value or a list, as their default does.
SHAPED: dict[str, Any] = {
    "binning": Annotated[
        Any, AfterValidator(lambda name: one_of("binning", name or "none", BINNINGS))
    ],
    **dict.fromkeys(["label_noise", "attribute_noise", "epsilon", "epsilons"], Share),
    **dict.fromkeys(["radius", "radii"], Size),
    **dict.fromkeys(["classifiers", "measure", "relation"], Any),
}


def check(name: str, value: Any, default: Any = ...) -> Any:
    """The value in its plain form, as the shared name or the default asks."""
    kind = SHARED.get(name) or SHAPED.get(name) or _type_of(default)
    if name in SHAPED and isinstance(value if default is ... else default, list | tuple):
        kind = _several(kind)
    text = value.text if isinstance(value, Word) else value
    if isinstance(text, str) and text.strip()[:1] in ("[", "{") and kind not in (str, Text):
        value = read_yaml(text, name)  # a list or a mapping reaches us as text from a command line
    value = None if is_null(value) else settle(value, name in NAMES or kind in (str, list[str]))
    if (
        value is None
        and name != "binning"
        and (default in (None, ...) or name not in SHARED | SHAPED)
    ):
        return None
    try:
        adapter = TypeAdapter(kind, config={"coerce_numbers_to_str": True})
        return adapter.validate_python(_items(value) if get_origin(kind) is list else value)
    except ValidationError as errors:
        error = errors.errors()[0]
        reason = re.sub(r"^\w+ should |(, [a-z]| after validation).*", "", error["msg"])
        raise ValueError(
            error.get("ctx", {}).get("error") or f"{name} must {reason}, not {error['input']!r}"
        ) from None


def _type_of(default: Any) -> Any:
    if isinstance(default, list | tuple):
        return list[Union[*map(_type_of, default or [None])]]  # type: ignore[misc]
    return type(default) if type(default) in (bool, int, float, str, dict) else Any


def is_plain(value: Any) -> bool:
    """Whether a parameter file could hold it."""
    if isinstance(value, list | tuple | dict):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | None)


def public(value: Any) -> Any:
    """The value as run.json and the page show it: without the user's folders, and an object by its name."""
    if isinstance(value, Mapping | pd.Series):
        return {str(key): public(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(public, value)]
    if isinstance(value, pd.DataFrame | DecisionTable):
        return f"<table {digest(value)[:10]}>"
    return (
        value
        if isinstance(value, int | float | None)
        else without_folders(re.sub(r" at 0x\w+", "", str(value)))
    )
