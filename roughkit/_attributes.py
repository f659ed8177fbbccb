"""Which columns become attributes and which are measurements, and finding them by name."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from ._checks import listed, unknown, warn
from ._coding import Coded, Name, recoded_as_numbers
from ._guesses import identifiers, looks_numeric

Names = Iterable[Name] | str


class Attributes(NamedTuple):
    coded: dict[Name, Coded]
    numbers: set[Name]  # those that count as numbers
    measured: set[Name]  # those among `numbers` that must be binned
    left_out: tuple[Name, ...]  # the identifiers


def choose_attributes(
    columns: Mapping[Name, Coded],
    numbers: Collection[Name],
    grades: Collection[Name],
    numeric: Names | None,
    keep: Names | None,
) -> Attributes:
    """Follow the user's `numeric` and `keep`, and guess the rest. See `table_of_columns`."""
    all_numbers = _means_all(numeric, columns)
    named = set() if all_numbers else _chosen_names(numeric, columns)
    coded = dict(columns)
    for name, column in columns.items():
        if name in named and (name not in numbers or column.values.dtype == object):
            coded[name] = recoded_as_numbers(name, column)
    left_out = _identifiers_to_leave_out(coded, kept=named | _chosen_names(keep, columns))
    for name in left_out:
        del coded[name]

    numbers = coded.keys() & numbers
    if all_numbers:
        return Attributes(coded, numbers, measured=numbers, left_out=left_out)
    if numeric is not None:
        return Attributes(coded, numbers=named, measured=named, left_out=left_out)
    guessed = {name for name in numbers.difference(grades) if looks_numeric(coded[name].values)}
    return Attributes(coded, numbers, measured=guessed, left_out=left_out)


def _means_all(numeric: Names | None, columns: Collection[Name]) -> bool:
    """Whether the option is the word "all", and no column has that name."""
    is_the_word = isinstance(numeric, str | list) and numeric in ("all", ["all"])
    return is_the_word and "all" not in columns


def _identifiers_to_leave_out(columns: Mapping[Name, Coded], kept: set[Name]) -> tuple[Name, ...]:
    """The columns that look like identifiers and are not `kept`. A warning names them."""
    left_out = tuple(name for name in identifiers(columns) if name not in kept)
    if left_out:
        warn(
            f"left out {listed(left_out)}, which looks like an identifier; "
            "name it in keep if it is an attribute"
        )
    return left_out


def _chosen_names(names: Names | None, columns: Iterable[Name]) -> set[Name]:
    """The columns that an argument names: one, several or none. An unknown name is refused."""
    if names is None:
        return set()
    in_order = list(columns)
    return {in_order[j] for j in find_places(names, numbered(in_order))}


def numbered(attributes: Iterable[Name]) -> dict[Name, int]:
    """Each attribute's place, from 0."""
    return {name: j for j, name in enumerate(attributes)}


def find_places(names: Names, place_of: Mapping[Name, int]) -> list[int]:
    """The place among the attributes of one name or of several, in their order, without repeats."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        names = [names]
    try:
        return list(dict.fromkeys(place_of[name] for name in names))
    except KeyError as error:
        raise _unknown_attribute(error.args[0], place_of) from None


def _unknown_attribute(name: Name, attributes: Collection[Name]) -> ValueError:
    """The error for a wrong name. Where all names are text, a number was meant as a position."""
    if pd.api.types.is_integer(name) and all(isinstance(other, str) for other in attributes):
        return ValueError(f"unknown attribute {name}; give names, such as table.attributes[{name}]")
    return unknown("attribute", name, attributes)
