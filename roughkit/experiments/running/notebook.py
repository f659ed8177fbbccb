"""A notebook's file: where it is, what it says of itself, and its parameters."""

import ast
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from ..._bundle import NOTEBOOKS
from ..._checks import one_of

UNKNOWN: Any = ...  # a default that only a kernel can compute


class Notebook(NamedTuple):
    defaults: dict[str, Any]  # the variables of its parameters cell
    title: str  # its first heading
    about: str  # its summary for the index
    paper: int | None  # its rank, if it is one of the papers


def read_notebook(path: Path) -> Notebook:
    try:
        content = json.loads(path.read_bytes())  # importing nbformat takes seconds
        cells = content["cells"]
        metadata = content["metadata"].get("roughkit", {})
        prose = _text_of([cell for cell in cells if cell["cell_type"] == "markdown"])
        code = _text_of([cell for cell in cells if is_parameters_cell(cell)])
        defaults = _assigned_values(code)
    except SyntaxError as error:
        raise ValueError(
            f"{path.name}: the parameters cell is not plain Python ({error.msg})"
        ) from None
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is not a Jupyter notebook") from None
    heading = re.search(r"(?m)^#+ +(.*\S)", prose)
    title = heading[1] if heading else path.stem
    return Notebook(defaults, title, metadata.get("summary", ""), metadata.get("paper"))


def is_parameters_cell(cell: dict[str, Any]) -> bool:
    return "parameters" in cell["metadata"].get("tags", [])


def _text_of(cells: list[dict[str, Any]]) -> str:
    return "\n".join("".join(cell["source"]) for cell in cells)


def _assigned_values(code: str) -> dict[str, Any]:
    values = {}
    for statement in ast.parse(code).body:
        if isinstance(statement, ast.Assign):
            values[ast.unparse(statement.targets[0])] = _literal(statement.value)
        elif isinstance(statement, ast.AnnAssign) and statement.value:
            values[ast.unparse(statement.target)] = _literal(statement.value)
    return values


def _literal(expression: ast.expr) -> Any:
    try:
        return ast.literal_eval(expression)
    except ValueError:
        return UNKNOWN


def papers() -> list[str]:
    """The notebooks that run when none is named, in the order of their ranks."""
    ranked = []
    for path in NOTEBOOKS.glob("*.ipynb"):
        rank = read_notebook(path).paper
        if rank:
            ranked.append((rank, path.stem))
    return [name for _, name in sorted(ranked)]


def find_notebook(name: str) -> Path:
    """By its path, or by its name: in this folder, or else among the kit's."""
    if name.endswith(".ipynb"):
        return Path(name)
    paths = [*sorted(NOTEBOOKS.glob("*.ipynb")), *sorted(Path().glob("*.ipynb"))]
    known = {path.stem: path for path in paths}
    return known[one_of("notebook", name, known)]
