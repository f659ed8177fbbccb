"""What cells have replaced in a run's modules, as by `paper.score = my_score`.

A worker imports each module from its file, and would miss that. So we remember what each module
and each of its classes held at first, and send the workers whatever differs.
"""

import copy
import inspect
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

Owner = ModuleType | type


class Replacement(NamedTuple):
    owner: Owner
    name: str
    value: Any

    def __str__(self) -> str:
        return f"{self.owner.__name__}.{self.name}"


class Original(NamedTuple):
    value: Any
    contents: Any  # a copy, if it is a constant that a cell can change in place; else None


_originals: WeakKeyDictionary[Owner, dict[str, Original]] = WeakKeyDictionary()


def watch(modules: Iterable[ModuleType]) -> None:
    """Remember what these modules hold, unless we know already."""
    for module in modules:
        if module in _originals:
            continue
        rebound = _names_that_it_rebinds(module)
        for owner in _owners_in(module):
            names = {name for name in vars(owner) if not name.startswith("__")} - rebound
            _originals[owner] = {name: _original(name, vars(owner)[name]) for name in names}


def _names_that_it_rebinds(module: ModuleType) -> set[str]:
    """The names in its `global` statements, which change without any cell."""
    with suppress(OSError, TypeError):
        statements = re.findall(r"\bglobal +([\w, ]+)", inspect.getsource(module))
        return set(re.findall(r"\w+", " ".join(statements)))
    return set()


def _owners_in(module: ModuleType) -> list[Owner]:
    return [module, *_classes_of(module)]


def _classes_of(module: ModuleType) -> list[type]:
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    return [value for value in classes if value.__module__ == module.__name__]


def _original(name: str, value: Any) -> Original:
    # An empty one is more likely a store that the module fills by itself.
    if name.isupper() and isinstance(value, dict | list | set) and value:
        return Original(value, copy.copy(value))
    return Original(value, None)


def _is_replaced(value: Any, original: Original) -> bool:
    if inspect.isfunction(value) and value.__module__ == "__main__":
        return True  # from a cell, perhaps even before we first looked
    if value is not original.value:
        return True
    if original.contents is None:
        return False
    try:
        return value != original.contents
    except ValueError:  # arrays among its items are compared only if one was replaced
        return True


def _replaced_in(owner: Owner) -> list[Replacement]:
    now = vars(owner)
    return [
        Replacement(owner, name, now[name])
        for name, original in sorted(_originals.get(owner, {}).items())
        if name in now and _is_replaced(now[name], original)
    ]


def in_force(modules: Iterable[ModuleType]) -> list[Replacement]:
    """All that is replaced in these modules and their classes."""
    found = []
    for module in modules:
        for owner in _owners_in(module):
            found += _replaced_in(owner)
    for replacement in found:
        _refuse_if_only_an_alias(replacement)
    return found


def _refuse_if_only_an_alias(replacement: Replacement) -> None:
    """A package offers its modules' functions, but those modules never look there for them."""
    original = _originals[replacement.owner][replacement.name].value
    home = inspect.getmodule(original) if inspect.isfunction(original) else None
    if not home or not home.__name__.startswith(f"{replacement.owner.__name__}."):
        return
    if getattr(home, replacement.name, None) is original:
        raise ValueError(
            f"a cell has replaced {replacement}, but the code that uses it would not notice; "
            f"replace {home.__name__}.{replacement.name} too"
        )


def apply(replacements: list[Replacement]) -> None:
    for owner, name, value in replacements:
        setattr(owner, name, value)


@contextmanager
def kept_through_reload(module: ModuleType) -> Iterator[None]:
    """An edit of the file leaves a cell's replacements in force."""
    replaced = _replaced_in(module)
    in_classes = [found for owner in _classes_of(module) for found in _replaced_in(owner)]
    yield
    _originals.pop(module, None)
    watch([module])
    apply(replaced)
    for old_class, name, value in in_classes:
        if hasattr(module, old_class.__name__):
            setattr(getattr(module, old_class.__name__), name, value)
