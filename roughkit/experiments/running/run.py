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
from IPython.display import display
from matplotlib.figure import Figure

from ..._checks import listed, name_of, warn
from ..report.claims import VERDICTS, Claim, for_readers, verdict_table
from ..report.export import Table, csv_bytes, paragraph, plain, say, show, show_html
from ..report.figures import begin_figures, save_figure
from ..report.latex import tabular
from ..units import modules
from ..units.cache import Cache, Rows
from ..units.progress import show_in_cells
from ..units.source_files import Sources, read_files
from ..units.sweeps import Unit, sweep
from ..units.workers import end_workers, set_up_workers
from . import edits, folders, kernel, replacements
from .fingerprints import cell_code, fingerprint
from .plans import extended_hash, make_plan, results_folder
from .recorded import RecordedRows
from .records import file_checksums
from .settings import settings_of_kernel


class Run:
    """Checks a notebook's parameters, loads its tables, and collects its files.

    Only `finish` publishes them, so a run that fails or is stopped publishes nothing. The place
    where the run is created shows its findings at the end.

    Parameters
    ----------
    notebook : str
        The notebook's name, without .ipynb. It also names its module, and the folder of its runs.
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
        warnings.formatwarning = _without_paths
        self._name = notebook
        self._settings = settings_of_kernel(notebook)
        self._read_edits()
        declared = kernel.declared_parameters(self._settings.notebook, parameters)
        # Catching warnings makes a rerun in one kernel repeat them.
        with warnings.catch_warnings(), kernel.short_refusals():
            self._plan = make_plan(notebook, self._settings, declared.values, declared.defaults)
        edits.reload_edited()  # to watch the files that the parameters name, too
        self.parameters = SimpleNamespace(**self._plan.parameters)
        self.tables = self._plan.inputs.tables
        self.test_tables = self._plan.inputs.test_tables
        self.priced = self._plan.inputs.priced

        self._record = self._plan.record
        self._rows = RecordedRows()
        self._code_of_cells: dict[str, str] = {}  # checksums of what the sweeps took from cells
        self._replaced: set[str] = set()  # the names in modules that cells have replaced
        self._resumed = 0
        if self._settings.stage:
            self._stage = self._settings.stage
        else:
            self._scratch = tempfile.TemporaryDirectory(prefix="roughkit-")
            self._stage = Path(self._scratch.name)

        begin_figures()
        placeholder = {"text/plain": "The findings appear here at the end."}
        self._opening = display(placeholder, raw=True, display_id=True)

    def _read_edits(self) -> None:
        edits.refuse_edited_package()
        end_workers()  # their modules may hold what an earlier run read from files
        modules.search_in(self._settings.searched_folders())
        edits.reload_edited()
        show_in_cells(kernel.is_interactive())
        if kernel.is_interactive():
            kernel.reload_before_each_cell()

    @cached_property
    def module(self) -> Any:
        """The notebook's units of work and claims: NAME.py beside it, or else its study."""
        beside = self._settings.notebook.with_name(f"{self._name}.py")
        study = f"studies.{self._name}"
        has_study = self._name.isidentifier() and importlib.util.find_spec(study)
        # The kit's models.py lies beside models.ipynb, but is not its study.
        if beside.is_file() and not (has_study and beside.with_name("studies").is_dir()):
            module = modules.load_module(beside)
        elif has_study:
            module = importlib.import_module(study)
        else:
            raise ValueError(
                f"there is no {self._name}.py here; under plain papermill, give its folder as --cwd"
            )
        replacements.watch(modules.own_modules().values())
        return module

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
        units: Sequence[Unit],
        *,
        timed: bool = False,
        record: bool = True,
        **shared: Any,
    ) -> pd.DataFrame:
        """Call `function(**unit, **shared)` for each unit, and stack the rows that it returns.

        The parameters `n_jobs` and `scheduler` say where the calls run.

        Parameters
        ----------
        function : callable
            It returns a list of rows, each a dict.
        units : list of dicts
            Each unit's own arguments, as `grid` makes them. Its texts and numbers lead its rows.
        timed : bool
            True runs the units here, one at a time, and never caches them.
        record : bool
            Whether the rows go into runs.csv, under the function's name. The same sweep replaces
            them. A sweep of that function with other arguments is "NAME 2".
        **shared
            Arguments for every unit.
        """
        edits.refuse_edited_package()
        sources = edits.reload_edited()
        replaced = self._send_replacements()
        call = [function, list(units), dict(sorted(shared.items()))]
        identity = fingerprint(call, with_bodies=False)
        self._code_of_cells |= cell_code(call)

        work = partial(function, **shared)
        if timed:
            rows = sweep(work, units)
        else:
            # The cache's keys know the files, and not what a cell has put in their modules.
            cache = None if replaced else self._cache_for(sources)
            n_jobs = self._plan.parameters.get("n_jobs") or 1
            rows = sweep(work, units, cache, n_jobs, self._plan.parameters.get("scheduler"))
            if cache:
                self._resumed += cache.resumed
        if record:
            self._rows.add_sweep(name_of(function), identity, rows)
        return rows

    def _send_replacements(self) -> bool:
        """Give the workers what cells have replaced in modules. Returns whether there is any."""
        replaced = replacements.in_force(modules.own_modules().values())
        if not replaced:
            set_up_workers(None)
            return False
        names = [str(replacement) for replacement in replaced]
        warn(f"a cell has replaced {listed(names)}; restart the kernel to get the original back")
        set_up_workers(partial(replacements.apply, replaced))
        self._replaced.update(names)
        for replacement in replaced:
            self._code_of_cells[str(replacement)] = fingerprint(replacement.value)
        return True

    def _cache_for(self, sources: Sources) -> Cache:
        """The store of finished units, in the project's folder unless ROUGHKIT_CACHE names one.

        Its keys cover `sources`, the contents of the Python files that a unit can import. With
        `resume` it also keeps units of the user's own code. With `fresh` it is written but never
        read, whatever `resume` says.
        """
        usual = self._settings.home / "runs" / ".cache"
        folder = Path(os.environ.get("ROUGHKIT_CACHE") or usual)
        resume = bool(self._plan.parameters.get("resume"))
        return Cache(folder, sources, fresh=self._settings.fresh, resume=resume)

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
        self._rows.add(experiment, rows, timings)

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
        notes: str = "",
        printed: pd.DataFrame | None = None,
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
            Each has some of the frame's columns. `bold` marks cells, and `deviation` shows them as
            "mean ± deviation".
        folded : str, optional
            A title, under which the page folds the table away.
        notes : str, optional
            How to read it. The page shows this above the table, inside the fold if it has one.
        printed : DataFrame, optional
            A shorter form for NAME.tex alone, where the whole would not fit on paper.
        """
        table = Table(pd.DataFrame(frame), bold, deviation)
        if isinstance(timings, str):
            timings = [timings]
        self._mark_timings(f"{name}.csv", table.names(timings))
        self._staged(f"{name}.csv").write_bytes(table.csv())
        on_paper = table if printed is None else Table(printed, bold, deviation)
        self.text(f"{name}.tex", tabular(on_paper.head, on_paper.body))
        if rows:
            files = [f"{name}.csv", f"{name}.tex"]
            markup = table.html(rows, len(frame))
            if notes:
                markup = paragraph(notes) + markup
            show_html(markup, f"{len(frame)} rows", files, folded)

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
        pdf = self._staged(f"{name}.pdf")
        png = self._staged(f"{name}.png")
        save_figure(pdf, png, figure, caption, folded)
        if main:
            self._record["main_figures"][png.name] = caption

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
        """Where a file waits for `finish`. One that could not be published is refused now."""
        if Path(name).name != name or name == folders.RECORD:
            raise ValueError(
                f"{name!r} cannot name a file in the run's folder; choose another name"
            )
        folders.check_writable(self._plan.folder, [name])
        return self._stage / name

    def _mark_timings(self, file: str, columns: list[str]) -> None:
        self._record["timings"]["columns"].pop(file, None)  # a cell may be run again
        if columns:
            self._record["timings"]["columns"][file] = columns

    def finish(self, *, claims: Sequence[Claim] = (), summary: str = "") -> None:
        """Write runs.csv, claims.csv and run.json, publish the folder, and show the findings.

        Parameters
        ----------
        claims : list of Claims
            What the functions marked by `claim` have returned.
        summary : str
            The run's findings in a few sentences, for its opening and the index.
        """
        end_workers()
        summary = self._full_summary(summary, claims)
        opening = plain(f'<p class="answer">{escape(summary)}</p>') if summary else ""
        if self._rows.experiments:
            runs = self._rows.to_frame()
            self._staged("runs.csv").write_bytes(csv_bytes(runs))
            self._mark_timings("runs.csv", self._rows.timings(runs))
        if claims:
            verdicts = verdict_table(claims)
            self._staged("claims.csv").write_bytes(csv_bytes(verdicts, marked=False))
            opening += Table(verdicts[["id", "verdict", "claim"]]).html()
            show(for_readers(verdicts))
        self._record["timings"]["claims"] = [claim.id for claim in claims if claim.timed]
        record = self._record | self._identity() | {"summary": summary}
        folders.write_record(self._stage, record)
        if self._opening:  # outside IPython there is none
            shown = {"text/html": opening, "text/plain": summary or "Verdicts"}
            self._opening.update(shown, raw=True)
        if self._settings.stage is None:  # else `roughkit run` publishes, with the page
            output_dir = self._plan.parameters.get("output_dir")
            folder = results_folder(self._settings, output_dir, self._name, record["hash"])
            folders.publish(self._stage, folder)
            say(f"The tables and figures are in {folder}.")

    def _full_summary(self, findings: str, claims: Sequence[Claim]) -> str:
        sentences = [findings]
        if claims:
            verdicts = [claim.verdict for claim in claims]
            counts = [f"{verdicts.count(name)} {name}" for name in VERDICTS if name in verdicts]
            sentences.append(f"Verdicts: {', '.join(counts)}.")
        if self._replaced:
            sentences.append(f"A cell replaced {', '.join(sorted(self._replaced))}.")
        if self._resumed:
            sentences.append(
                f"With resume on, {self._resumed} units of your own code came from an earlier run."
            )
        return " ".join(sentences).strip()

    def _identity(self) -> folders.Record:
        """The checksums of the user's code that has run, and the hash that names the folder."""
        imported = read_files(modules.own_modules())
        return {
            "code": file_checksums(imported) | self._record["code"] | self._code_of_cells,
            "hash": extended_hash(self._record["hash"], self._code_of_cells),
        }


def _without_paths(message: Warning | str, *_: Any, **__: Any) -> str:
    """A warning as a page shows it. Python's own form names folders of this machine."""
    return f"warning: {message}\n"
