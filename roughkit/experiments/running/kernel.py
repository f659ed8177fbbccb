"""What a run learns from the IPython kernel in which it finds itself."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from IPython import get_ipython

from .edits import reload_edited
from .notebook import read_notebook


class Declared(NamedTuple):
    values: dict[str, Any]
    defaults: dict[str, Any]  # which say what types the values have


def is_interactive() -> bool:
    """Whether a person runs the cells. Only then may a cell ask for input."""
    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent()["content"].get("allow_stdin"))


def declared_parameters(notebook: Path, given: dict[str, Any]) -> Declared:
    """The parameters that were given to `Run`, and any others of the notebook's first cell."""
    shell = get_ipython()
    # For a person at the keyboard, the cell may be newer than the saved file.
    if not shell or is_interactive() or not notebook.is_file():
        return Declared(given, defaults={})
    defaults = read_notebook(notebook).defaults
    # A parameter that the notebook keeps to itself still tells this run from others.
    values = {name: shell.user_ns.get(name) for name in defaults}
    return Declared(values | given, defaults)


@contextmanager
def short_refusals() -> Iterator[None]:
    """Bad input shows as one line. The kit's own frames would only hide the message."""
    try:
        yield
    except ValueError as error:
        line = f"ValueError: {error}"
        if error.__cause__ is None:  # else a user's file has failed, and its frames help
            error._render_traceback_ = partial(list, [line])  # type: ignore[attr-defined]
        raise


def reload_before_each_cell() -> None:
    events = get_ipython().events
    if _reload_quietly not in events.callbacks["pre_run_cell"]:
        events.register("pre_run_cell", _reload_quietly)


def _reload_quietly(_cell: object = None) -> None:
    with suppress(ValueError):  # a file may be half edited; the next sweep will refuse it
        reload_edited()
