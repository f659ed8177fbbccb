"""`roughkit run`: check the parameters, execute each notebook, and publish its folder."""

import json
import os
import shutil
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..._checks import one_of
from . import folders
from .notebook import find_notebook, papers, read_notebook
from .plans import Plan
from .settings import Settings
from .yaml_values import Word, meaning_of, read_yaml, settle


def gather(file: Path | None, pairs: Sequence[Sequence[str]]) -> dict[str, Any]:
    """The parameters of a YAML file, overruled by those of -p."""
    raw = file.read_bytes() if file else b""
    words = read_yaml(raw.decode(json.detect_encoding(raw)), file, comments=True)
    if not isinstance(words, dict):
        raise ValueError(f"{file} must hold lines of the form `name: value`")
    given = {
        settle(key, True): None if settle(word) is None else word for key, word in words.items()
    }
    if settle(given.pop("format", 1)) != 1:
        raise ValueError(f"{file} is not in format 1, the one that this roughkit reads; upgrade it")
    return given | {name: Word(text, meaning_of(text)) for name, text in pairs}


def run(
    names: Sequence[str], out: Path | None, given: Mapping[str, Any], fresh: bool = False
) -> Iterator[str]:
    """Run the notebooks, and give a report after each.

    Raises ValueError for bad input, and ChildProcessError if a notebook fails in any other way.
    """
    notebooks = {path: read_notebook(path)[0] for path in map(find_notebook, names or papers())}
    for name in given:
        one_of(
            "parameter",
            name,
            dict.fromkeys(known for defaults in notebooks.values() for known in defaults),
        )
    if given.get("output_dir") and (out or len(notebooks) > 1):
        raise ValueError("output_dir is the folder of one notebook's run; use --out alone instead")
    plans = {}
    for path, defaults in notebooks.items():  # every check comes before any work
        values = {
            key: value for key in defaults if (value := given.get(key, defaults[key])) is not ...
        }
        with warnings.catch_warnings(action="ignore"):  # the notebook will give them
            plans[path] = Plan(
                path.stem, Settings(path, folder=out and out / path.stem), values, defaults
            )
        folders.check_writable(plans[path].folder, [path.name, f"{path.stem}.html"])
    for path, plan in plans.items():
        print(f"{path.stem}: running", file=sys.stderr)
        began, page = time.monotonic(), plan.folder / f"{path.stem}.html"
        _carry_out(
            path,
            plan,
            {key: plan.parameters[key] for key in given if key in plan.parameters},
            fresh,
            out,
        )
        summary = folders.read_record(plan.folder)["summary"] or "done"
        yield f"{path.stem}: {summary}\n{path.stem}: took {time.monotonic() - began:.0f} s; open {page}"


def _carry_out(
    path: Path, plan: Plan, injected: dict[str, Any], fresh: bool, out: Path | None
) -> None:
    # Jupyter's libraries take seconds to import, which bad input need not wait for.
    import nbformat
    from papermill import PapermillExecutionError

    from ..report import pages
    from .execution import execute

    with tempfile.TemporaryDirectory(prefix="roughkit-") as scratch:
        (stage := Path(scratch, "stage")).mkdir()
        folders.write_record(stage, plan.record)  # a user's notebook need not use Run
        try:
            notebook = execute(
                Settings(path, Path(), plan.folder, stage, fresh),
                Path(scratch, path.name),
                injected,
            )
        except (PapermillExecutionError, RuntimeError) as error:
            raise _failure(error, Path(scratch, path.name)) from None
        pages.link_runs(notebook, out)
        nbformat.write(notebook, stage / path.name)
        pages.write_page(notebook, stage, path.stem, indexed=bool(out))
        folders.publish(stage, plan.folder)
    if out:
        pages.write_index(out, folders.records_in(out))


def _failure(error: Exception, executed: Path) -> Exception:
    """Keep the notebook so far, and tell bad input from other failures."""
    kind, message = (
        getattr(error, "ename", type(error).__name__),
        getattr(error, "evalue", str(error)),
    )
    kept = Path("runs", "failed", f"{executed.stem}-{os.getpid()}.ipynb")
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        message += f"; see {shutil.copyfile(executed, kept)}"
    if kind == "ValueError":
        return ValueError(f"{executed.stem}: {message}")
    return ChildProcessError(f"{executed.stem} failed with {kind}: {message}")
