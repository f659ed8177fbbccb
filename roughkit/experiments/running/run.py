"""One run of a notebook: its checked parameters, and all that it shows and writes."""

import importlib.util
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from html import escape
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from ..._bundle import NOTEBOOKS
from ..._checks import name_of
from ..report.claims import VERDICTS, Claim, for_readers, verdict_table
from ..report.export import Table, csv_bytes, plain, say, show, show_html
from ..report.figures import save_figure, set_style
from ..report.latex import tabular
from ..units import modules
from ..units.cache import Cache
from ..units.sweeps import Rows, Units, sweep
from ..units.workers import end_workers
from . import folders
from .notebook import read_notebook
from .plans import Plan
from .settings import Settings


class Run:
    """Checks a notebook's parameters, loads its tables, and collects its files until `finish` publishes them.

    A run that fails or is stopped publishes nothing. The place where it is created shows the findings at the end.

    Parameters
    ----------
    notebook : str
        The notebook's name, without .ipynb. It also names the module beside it, and the folder of its runs.
    **parameters
        Each variable of the parameters cell, under its own name.

    Attributes
    ----------
    parameters : namespace
        The checked parameters.
    tables, test_tables : dict of DecisionTables
        The tables of `datasets` by name, and the test rows of those whose entry gives some.
    priced : set of str
        The names of the tables that came with costs.
    """

    def __init__(self, notebook: str, /, **parameters: Any) -> None:
        warnings.formatwarning = lambda message, *_, **__: (
            f"warning: {message}\n"
        )  # without this machine's paths
        end_workers()  # they hold an earlier run's code
        self._name, self._settings = notebook, Settings.of_kernel(notebook)
        with warnings.catch_warnings():  # so that a rerun in one kernel repeats them
            plan = Plan(notebook, self._settings, *_declared(self._settings.notebook, parameters))
        self.parameters, self._folder, self._record = (
            SimpleNamespace(**plan.parameters),
            plan.folder,
            plan.record,
        )
        self.tables, self.test_tables, self.priced = plan.tables, plan.test_tables, plan.priced

        cache = Path(os.environ.get("ROUGHKIT_CACHE") or self._settings.home / "runs" / ".cache")
        self._cache = Cache(cache, self._settings.fresh, plan.parameters.get("resume") or False)
        self._where = {
            name: value for name in ("n_jobs", "scheduler") if (value := plan.parameters.get(name))
        }
        self._scratch = (
            None if self._settings.stage else tempfile.TemporaryDirectory(prefix="roughkit-")
        )
        self._stage = Path(self._scratch.name if self._scratch else str(self._settings.stage))
        self._sweeps: dict[str, pd.DataFrame] = {}
        self._timings = {"cached", "seconds"}

        set_style()
        self._opening = display(
            {"text/plain": "The findings appear here at the end."}, raw=True, display_id=True
        )

    @cached_property
    def module(self) -> Any:
        """The notebook's own module, NAME.py, which holds its units of work and its claims."""
        for folder in (self._settings.notebook.parent, NOTEBOOKS):
            if (folder / f"{self._name}.py").is_file():
                return modules.load_module(folder / f"{self._name}.py")
        if importlib.util.find_spec(f"studies.{self._name}"):
            return importlib.import_module(f"studies.{self._name}")
        raise ValueError(
            f"there is no {self._name}.py here; under plain papermill, give its folder as --cwd"
        )

    def locate(self, name: str | os.PathLike[str]) -> Path:
        """The file that a parameter names: beside the notebook, or else in the project's folder.

        Parameters
        ----------
        name : str or Path
        """
        return modules.locate(name)

    def sweep(
        self,
        function: Callable[..., Rows],
        units: Units,
        *,
        timed: bool = False,
        record: bool = True,
        **shared: Any,
    ) -> pd.DataFrame:
        """Call `function(**unit, **shared)` for each unit, by `n_jobs` or `scheduler`, and stack the rows.

        Parameters
        ----------
        function : callable
            It returns a list of rows, each a dict.
        units : list of dicts
            Each unit's own arguments, as `grid` makes them. Its texts and numbers also lead its rows.
        timed : bool
            True runs the units here, one at a time, and never caches them.
        record : bool
            Whether the rows go into runs.csv, under the function's name. A second sweep of it is "NAME 2".
        **shared
            Arguments for every unit.
        """
        work = partial(function, **shared)
        frame = sweep(work, units) if timed else sweep(work, units, self._cache, **self._where)
        if record:
            name = name_of(function)
            earlier = sum(known.partition(" ")[0] == name for known in self._sweeps)
            self.record(f"{name} {earlier + 1}" if earlier else name, frame)
        return frame

    def record(self, experiment: str, rows: pd.DataFrame, *, timings: Iterable[str] = ()) -> None:
        """Put rows into runs.csv.

        Parameters
        ----------
        experiment : str
            Their name there. They replace any earlier rows of this name.
        rows : DataFrame
        timings : list of column names
            Further columns that differ from run to run, which `roughkit verify` skips.
        """
        self._timings.update(timings)
        self._sweeps[experiment] = rows.copy()

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        *,
        timings: Iterable[str] = (),
        rows: int = 60,
        bold: pd.DataFrame | None = None,
        deviation: pd.DataFrame | None = None,
        folded: str = "",
    ) -> None:
        """Show a table, and save it as NAME.csv and NAME.tex.

        Parameters
        ----------
        name : str
        frame : DataFrame
            Its index becomes the first column, unless it is only unnamed row numbers.
        timings : list of column names
            The columns that rest on a clock, which `roughkit verify` skips.
        rows : int
            The most rows to show. The files have all.
        bold, deviation : DataFrame, optional
            Each has some of the frame's columns. `bold` marks cells, and `deviation` shows them as "mean ± deviation".
        folded : str, optional
            A title, under which the page folds the table away.
        """
        table = Table(pd.DataFrame(frame), bold, deviation)
        if timed := table.names([timings] if isinstance(timings, str) else timings):
            self._record["timings"]["columns"][f"{name}.csv"] = timed
        self._staged(f"{name}.csv").write_bytes(table.csv())
        self.text(f"{name}.tex", tabular(table.head, table.body))
        if rows:
            show_html(
                table.html(rows, len(frame)),
                f"{len(frame)} rows",
                [f"{name}.csv", f"{name}.tex"],
                folded,
            )

    def figure(
        self, name: str, figure: Figure, caption: str, *, main: bool = False, folded: str = ""
    ) -> None:
        """Show a figure, and save it as NAME.png and NAME.pdf.

        Parameters
        ----------
        name : str
        figure : matplotlib.figure.Figure
        caption : str
            What to see in it.
        main : bool
            Whether it also appears in the results' index.
        folded : str, optional
            A title, under which the page folds the figure away.
        """
        save_figure(
            self._staged(f"{name}.pdf"), self._staged(f"{name}.png"), figure, caption, folded
        )
        if main:
            self._record["main_figures"][f"{name}.png"] = caption

    def text(self, filename: str, content: str) -> None:
        """Save a further file.

        Parameters
        ----------
        filename : str
            Such as "protocol.tex".
        content : str
        """
        self._staged(filename).write_text(content, encoding="utf-8")

    def _staged(self, name: str) -> Path:
        """Where a file waits for `finish`. One that could not be published is refused now, not after all the work."""
        if Path(name).name != name or name == "run.json":
            raise ValueError(
                f"{name!r} cannot name a file in the run's folder; choose another name"
            )
        folders.check_writable(self._folder, [name])
        return self._stage / name

    def finish(self, *, claims: Sequence[Claim] = (), summary: str = "") -> None:
        """Write runs.csv, claims.csv and run.json, publish the folder, and fill in the notebook's opening.

        Parameters
        ----------
        claims : list of Claims
            What the functions marked by `claim` have returned.
        summary : str
            The run's findings in a few sentences, for its opening and the index.
        """
        end_workers()
        counts = {
            verdict: sum(claim.verdict == verdict for claim in claims) for verdict in VERDICTS
        }
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if count)
        summary = f"{summary} Verdicts: {tally}.".strip() if tally else summary
        if self._cache.resumed:
            summary += f" With resume on, {self._cache.resumed} units of your own code came from an earlier run."
        opening = plain(f'<p class="answer">{escape(summary)}</p>') if summary else ""
        if self._sweeps:
            runs = pd.concat(self._sweeps, names=["experiment"]).reset_index("experiment")
            self._staged("runs.csv").write_bytes(csv_bytes(runs))
            if timed := [
                name for name in runs if name in self._timings or name.endswith("_seconds")
            ]:
                self._record["timings"]["columns"]["runs.csv"] = timed
        if claims:
            verdicts = verdict_table(claims)
            self._staged("claims.csv").write_bytes(csv_bytes(verdicts, marked=False))
            opening += Table(verdicts[["id", "verdict", "claim"]]).html()
            show(for_readers(verdicts))
        self._record["timings"]["claims"] = [claim.id for claim in claims if claim.timed]
        folders.write_record(self._stage, self._record | {"summary": summary})
        if self._opening:
            self._opening.update(
                {"text/html": opening, "text/plain": summary or "Verdicts"}, raw=True
            )
        if self._scratch:
            folders.publish(self._stage, self._folder)
            say(f"The tables and figures are in {self._folder}.")


def _declared(notebook: Path, given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The run's parameters, and the defaults that type them."""
    shell = get_ipython()
    if hasattr(shell, "kernel") and shell.kernel.get_parent()["content"].get("allow_stdin"):
        # A person is at the keyboard, so the cell may be newer than the saved file, and imported files may be edited.
        shell.extension_manager.load_extension("autoreload")
        shell.run_line_magic("autoreload", "all")
        return given, {}
    defaults = read_notebook(notebook)[0] if shell and notebook.is_file() else {}
    # A parameter that the notebook keeps to itself still tells this run from others.
    return {name: shell.user_ns.get(name) for name in defaults} | given, defaults
