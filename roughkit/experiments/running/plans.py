"""All that is checked and loaded before a notebook's work begins.

`roughkit run` makes a plan to refuse bad input at once, and the notebook's `Run` makes its own.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..._bundle import NOTEBOOKS
from ...sources import digest
from ..units.methods import resolve_methods
from ..units.modules import search_in
from . import folders
from .folders import Record
from .inputs import Inputs, load_tables
from .notebook import read_notebook
from .parameters import ONE_OR_SEVERAL, PLACEMENT, check_parameters
from .records import code_in, describe_machine, describe_parameters, public
from .settings import Settings


class Plan(NamedTuple):
    parameters: dict[str, Any]  # checked
    inputs: Inputs
    folder: Path  # for its results
    record: Record  # its run.json so far


def make_plan(
    name: str, settings: Settings, given: Mapping[str, Any], defaults: Mapping[str, Any]
) -> Plan:
    """The plan of the notebook of this name. The `defaults` say what types its parameters have."""
    search_in(settings.searched_folders())
    parameters = check_parameters(given, {**defaults, **_shapes_that_the_study_needs(name)})
    inputs = load_tables(parameters)
    if parameters.get("methods"):
        resolve_methods(parameters["methods"])  # to refuse a bad entry now
    data = _data_checksums(inputs)
    code = code_in(parameters)
    record = {
        "format": folders.FORMAT,
        "notebook": name,
        **_description(name, settings.notebook),
        "hash": _hash_of(parameters, data, code),
        **describe_parameters(parameters),
        **describe_machine(),
        "data": data,
        "code": code,
        "timings": {"columns": {}, "claims": []},
        "summary": "",
        "main_figures": {},
    }
    folder = results_folder(settings, parameters.get("output_dir"), name, record["hash"])
    folders.check_writable(folder)
    return Plan(parameters, inputs, folder, record)


def results_folder(settings: Settings, output_dir: str | None, name: str, hash: str) -> Path:
    if settings.folder:
        return settings.folder
    if output_dir:
        return settings.home / Path(output_dir).expanduser()
    return settings.home / "runs" / name / hash


def extended_hash(hash: str, code: dict[str, str]) -> str:
    """A plan's hash, with the code from cells that the run has since used."""
    if not code:
        return hash
    return _hash_of({}, {"plan": hash}, code)


def _shapes_that_the_study_needs(name: str) -> dict[str, Any]:
    """Where the kit's notebook has a list, an edited copy must have one too."""
    original = NOTEBOOKS / f"{name}.ipynb"
    if not original.is_file():
        return {}
    defaults = read_notebook(original).defaults
    return {key: value for key, value in defaults.items() if key in ONE_OR_SEVERAL}


def _description(name: str, path: Path) -> Record:
    if not path.is_file():
        return {"title": name}
    notebook = read_notebook(path)
    return {"title": notebook.title, "about": notebook.about, "paper": notebook.paper}


def _data_checksums(inputs: Inputs) -> dict[str, str]:
    checksums = {name: digest(table) for name, table in inputs.tables.items()}
    for name, table in inputs.test_tables.items():
        checksums[f"{name} (test rows)"] = digest(table)
    return checksums


def _hash_of(parameters: dict[str, Any], data: dict[str, str], code: dict[str, str]) -> str:
    """What tells this run from others of its notebook."""
    settings = [(name, parameters[name]) for name in sorted(parameters) if name not in PLACEMENT]
    identity = json.dumps([data, settings, *sorted(code.items())], default=public)
    return hashlib.sha256(identity.encode()).hexdigest()[:10]
