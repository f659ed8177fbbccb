"""Values as they were typed, on a command line or in a parameter file.

YAML would turn the column No into false, and 007 into 7. So we take only its syntax, and keep each
unquoted value as a `Word` until we know whether a name is wanted there.
"""

import ast
import json
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml

# What stands under these keys is a name, whatever it looks like.
KEYS_OF_NAMES = frozenset(
    {
        "class_weight",
        "costs",
        "decision",
        "drop",
        "include",
        "keep",
        "label",
        "missing",
        "name",
        "numeric",
        "output_dir",
        "sep",
    }
)
FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
MOST_VALUES = 100_000
DEEPEST = 20

_PLAIN_HASH = "\ue000"  # stands for a # that starts no comment, while YAML reads the text
# The # of a name such as Sample #1: only digits lie between it and the end of the value.
_HASH_IN_A_NAME = re.compile(r"(?m)(?<=\w )#(?=\d+ *([,\]}:]|\r?$| #))")


class Word(NamedTuple):
    """An unquoted value: its `text` where a name is wanted, and its `meaning` anywhere else."""

    text: str
    meaning: bool | int | float | str | None


def gather(file: Path | None, pairs: Sequence[Sequence[str]]) -> dict[str, Any]:
    """The parameters of a YAML file, overruled by the names and values of -p."""
    given = _read_parameter_file(file) if file else {}
    return given | {name: Word(text, _meaning_of(text)) for name, text in pairs}


def _read_parameter_file(file: Path) -> dict[str, Any]:
    content = file.read_bytes()
    words = read_yaml(content.decode(json.detect_encoding(content)), file, comments=True)
    if not isinstance(words, dict):
        raise ValueError(f"{file} must hold lines of the form `name: value`")
    given = {}
    for name, value in words.items():
        is_none = settle(value) is None  # in a file, even NULL is
        given[settle(name, is_name=True)] = None if is_none else value
    if settle(given.pop("format", 1)) != 1:
        raise ValueError(f"{file} is not in format 1, the one that this roughkit reads; upgrade it")
    return given


def _meaning_of(text: str) -> bool | int | float | str | None:
    """Numbers are written as in Python, where -1e-3 is one and 007 is not."""
    if text in ("", "None", "~") or text.lower() == "null":
        return None
    if re.fullmatch(r"[-+.\w]{1,99}", text):
        with suppress(ValueError, SyntaxError):
            value = ast.literal_eval(text)
            if isinstance(value, int | float):
                return value
    return FLAGS.get(text.lower(), text)


def read_yaml(text: str, source: str | Path, comments: bool = False) -> Any:
    """Lists and mappings of words. A # starts a comment only if `comments` are allowed."""
    if comments:
        text = _HASH_IN_A_NAME.sub(_PLAIN_HASH, text)
    else:
        text = text.replace("#", _PLAIN_HASH)
    try:
        root = yaml.compose(text, yaml.BaseLoader)
        return _words(root, tickets=iter(range(MOST_VALUES)), depth=DEEPEST)
    except (yaml.YAMLError, TypeError) as error:
        reason = " ".join(str(error).split())
        raise ValueError(f"{source} is not valid YAML: {reason}") from None
    except RecursionError:
        raise ValueError(
            f"{source} may hold {MOST_VALUES:,} values, nested {DEEPEST} deep, and no more"
        ) from None


def _words(node: yaml.Node | None, tickets: Iterator[int], depth: int) -> Any:
    """The node's value. Each value takes a ticket, so that aliases cannot multiply without end."""
    if next(tickets, None) is None or depth < 0:
        raise RecursionError
    if node is None:  # an empty file
        return {}
    if isinstance(node, yaml.ScalarNode):
        text = node.value.replace(_PLAIN_HASH, "#")
        if node.style:  # it was quoted
            return text
        before_comment = node.value.partition(f" {_PLAIN_HASH}")[0]
        return Word(text, _meaning_of(before_comment))
    if isinstance(node, yaml.SequenceNode):
        return [_words(item, tickets, depth - 1) for item in node.value]
    items = {_words(key, tickets, 0): _words(item, tickets, depth - 1) for key, item in node.value}
    inherited = items.pop(Word("<<", "<<"), [])  # YAML's way of merging in other mappings
    if not isinstance(inherited, list):
        inherited = [inherited]
    return dict(ChainMap(items, *inherited))


def is_null(value: Any) -> bool:
    """Whether a word means none even where a name is wanted. NULL often marks missing cells."""
    return isinstance(value, Word) and value.text in ("", "~", "null", "None")


def settle(value: Any, is_name: bool = False, keys_of_names: frozenset[str] = KEYS_OF_NAMES) -> Any:
    """Replace each word by its text if it is a name, and else by its meaning.

    A mapping of names, such as costs, has the names as its keys.
    """
    if isinstance(value, Word):
        return value.text if is_name else value.meaning
    if isinstance(value, list):
        return [settle(item, is_name, keys_of_names) for item in value]
    if not isinstance(value, Mapping):
        return value
    settled: dict[Any, Any] = {}
    for word, item in value.items():
        key = settle(word, is_name)
        holds_names = key in keys_of_names and not is_name
        if is_null(item):
            settled[key] = None
        elif key == "orders" and isinstance(item, Mapping):  # columns, and lists of their values
            settled[key] = {settle(name, True): settle(item[name], True) for name in item}
        elif key in ("options", "grid"):  # of a method, whose other options may mean anything
            settled[key] = settle(item, holds_names, frozenset({"include"}))
        else:
            settled[key] = settle(item, holds_names, keys_of_names)
    return settled
