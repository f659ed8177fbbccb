"""`roughkit run`: check the parameters, execute each notebook, and publish its folder."""

import os
import shutil
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..._checks import one_of
from . import folders
from .notebook import UNKNOWN, find_notebook, papers, read_notebook
from .plans import Plan, make_plan, results_folder
from .settings import Settings


class Job(NamedTuple):
    """One notebook, ready to run."""

    settings: Settings
    plan: Plan
    injected: dict[str, Any]  # the checked values that replace its defaults


def run(
    names: Sequence[str], out: Path | None, given: Mapping[str, Any], fresh: bool = False
) -> Iterator[str]:
    """Run the notebooks, and give a report after each.

    Raises ValueError for bad input, and ChildProcessError if a notebook fails in any other way.
    """
    if not names:
        names = papers()
    notebooks = list(dict.fromkeys(map(find_notebook, names)))
    known = dict.fromkeys(name for path in notebooks for name in read_notebook(path).defaults)
    for name in given:
        one_of("parameter", name, known)
    if given.get("output_dir") and (out or len(notebooks) > 1):
        raise ValueError("output_dir is the folder of one notebook's run; use --out alone instead")
    jobs = [_prepare(path, out, given, fresh) for path in notebooks]  # all checks before any work
    for job in jobs:
        name = job.settings.notebook.stem
        print(f"{name}: running", file=sys.stderr)
        began = time.monotonic()
        folder = _carry_out(job, out)
        seconds = time.monotonic() - began
        summary = folders.read_record(folder)["summary"] or "done"
        yield f"{name}: {summary}\n{name}: took {seconds:.0f} s; open {folder / name}.html"


def _prepare(path: Path, out: Path | None, given: Mapping[str, Any], fresh: bool) -> Job:
    folder = out / path.stem if out else None
    settings = Settings(path, folder=folder, fresh=fresh)
    defaults = read_notebook(path).defaults
    values = {name: given.get(name, default) for name, default in defaults.items()}
    values = {name: value for name, value in values.items() if value is not UNKNOWN}
    with warnings.catch_warnings(action="ignore"):  # the notebook will give them
        plan = make_plan(path.stem, settings, values, defaults)
    folders.check_writable(plan.folder, [path.name, f"{path.stem}.html"])
    injected = {name: plan.parameters[name] for name in given if name in defaults}
    return Job(settings, plan, injected)


def _carry_out(job: Job, out: Path | None) -> Path:
    """Execute the notebook, write its page, and publish both. Returns their folder."""
    # An old ipykernel loads a debugger, here and in the kernel, which warns unless it is told this.
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    # Jupyter's libraries take seconds to import, which bad input need not wait for.
    import nbformat
    from papermill import PapermillExecutionError

    from ..report import pages
    from .execution import execute

    path = job.settings.notebook
    with tempfile.TemporaryDirectory(prefix="roughkit-") as scratch:
        executed = Path(scratch, path.name)
        stage = Path(scratch, "stage")
        stage.mkdir()
        folders.write_record(stage, job.plan.record)  # a user's notebook need not use Run
        try:
            notebook = execute(job.settings._replace(stage=stage), executed, job.injected)
        except (PapermillExecutionError, RuntimeError) as error:
            raise _failure(error, executed) from None
        pages.link_runs(notebook, out)
        nbformat.write(notebook, stage / path.name)
        pages.write_page(notebook, stage, path.stem, indexed=bool(out))
        # Only the kernel's hash covers the tables and functions that cells have made.
        hash = folders.read_record(stage)["hash"]
        output_dir = job.plan.parameters.get("output_dir")
        folder = results_folder(job.settings, output_dir, path.stem, hash)
        folders.publish(stage, folder)
    if out:
        with folders.locked(out):
            pages.write_index(out, folders.records_in(out))
    return folder


def _failure(error: Exception, executed: Path) -> Exception:
    """Keep the notebook so far, and tell bad input from other failures."""
    kind = getattr(error, "ename", type(error).__name__)
    message = getattr(error, "evalue", str(error))
    kept = Path("runs", "failed", f"{executed.stem}-{os.getpid()}.ipynb")
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(executed, kept)
        message += f"; see {kept}"
    if kind == "ValueError":
        return ValueError(f"{executed.stem}: {message}")
    return ChildProcessError(f"{executed.stem} failed with {kind}: {message}")
