"""Values as they were typed. YAML would turn the column No into false and 007 into 7, so we read only its syntax."""

import ast
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

# What stands under these keys is a name, whatever it looks like.
NAMES = {
    "decision",
    "drop",
    "keep",
    "missing",
    "numeric",
    "include",
    "costs",
    "label",
    "name",
    "sep",
    "output_dir",
}
FLAGS = {
    "true": True,
    "yes": True,
    "on": True,
    "false": False,
    "no": False,
    "off": False,
    "null": None,
    "~": None,
}
MOST_VALUES, DEEPEST = 100_000, 20
_HASH = "\ue000"  # stands for a # that starts no comment


class Word(NamedTuple):
    """An unquoted value: its `text` where a name is wanted, and its `meaning` anywhere else."""

    text: str
    meaning: Any


def meaning_of(text: str) -> Any:
    """Numbers are written as in Python, where -1e-3 is one and 007 is not."""
    with suppress(ValueError, SyntaxError):
        if re.fullmatch(r"[-+.\w]{1,99}", text) and isinstance(
            value := ast.literal_eval(text), int | float
        ):
            return value
    return None if text in ("", "None") else FLAGS.get(text.lower(), text)


def read_yaml(text: str, source: Any, comments: bool = False) -> Any:
    """Lists and mappings of words. Even among `comments`, a final #1 stays part of a name such as Sample #1."""
    text = re.sub(r"(?m)(?<=\w )#(?=\d+ *([,\]}:]|\r?$| #))" if comments else "#", _HASH, text)
    try:
        return _words(yaml.compose(text, yaml.BaseLoader), iter(range(MOST_VALUES)), DEEPEST)
    except (yaml.YAMLError, TypeError) as error:
        raise ValueError(f"{source} is not valid YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise ValueError(
            f"{source} may hold {MOST_VALUES:,} values, nested {DEEPEST} deep, and no more"
        ) from None


def _words(node: Any, budget: Iterator[int], depth: int) -> Any:
    """Each use of an alias counts against the budget."""
    if next(budget, None) is None or depth < 0:
        raise RecursionError
    if isinstance(node, yaml.ScalarNode):
        text = node.value.replace(_HASH, "#")
        return text if node.style else Word(text, meaning_of(node.value.partition(f" {_HASH}")[0]))
    if not isinstance(node, yaml.MappingNode):
        return [_words(item, budget, depth - 1) for item in node.value] if node else {}
    own = {_words(key, budget, 0): _words(value, budget, depth - 1) for key, value in node.value}
    merged = own.pop(Word("<<", "<<"), [])
    return dict(ChainMap(own, *(merged if isinstance(merged, list) else [merged])))


def is_null(value: Any) -> bool:
    """Whether a word means none even where a name is wanted. NULL is a common mark for missing cells."""
    return isinstance(value, Word) and value.text in ("", "~", "null", "None")


def settle(value: Any, is_name: bool = False, names: set[str] = NAMES) -> Any:
    """Replace each word by its text or its meaning. Among a method's options, only `include` holds names."""
    if isinstance(value, Word):
        return value.text if is_name else value.meaning
    if isinstance(value, list):
        return [settle(item, is_name, names) for item in value]
    if not isinstance(value, Mapping):
        return value
    items = {settle(key, is_name): None if is_null(item) else item for key, item in value.items()}
    inner = {"options": {"include"}, "grid": {"include"}}
    return {
        key: settle(item, key in names and not is_name, inner.get(key, names))
        for key, item in items.items()
    }
