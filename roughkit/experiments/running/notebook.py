"""A notebook's file: where it is, what it says of itself, and its parameters."""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..._bundle import NOTEBOOKS
from ..._checks import one_of


def read_notebook(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The defaults in its parameters cell, with `...` for one that only a kernel can compute; and its description:
    its first heading, its summary for the index, and its rank if it is one of the papers."""
    try:
        content = json.loads(path.read_bytes())  # importing nbformat takes seconds
        cells, own = content["cells"], content["metadata"].get("roughkit", {})
        prose = "\n".join(
            "".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"
        )
        tagged = [
            "".join(cell["source"])
            for cell in cells
            if "parameters" in cell["metadata"].get("tags", [])
        ]
        statements = ast.parse("\n".join(tagged)).body
    except SyntaxError as error:
        raise ValueError(
            f"{path.name}: the parameters cell is not plain Python ({error.msg})"
        ) from None
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is not a Jupyter notebook") from None
    defaults = {}
    for node in statements:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            defaults[name] = ...
            with suppress(ValueError):
                defaults[name] = ast.literal_eval(node.value)
    title = [*re.findall(r"(?m)^#+ +(.*\S)", prose), path.stem][0]
    return defaults, {"title": title, "about": own.get("summary", ""), "paper": own.get("paper")}


def papers() -> list[str]:
    """The notebooks that run when none is named."""
    ranks = {path.stem: read_notebook(path)[1]["paper"] for path in NOTEBOOKS.glob("*.ipynb")}
    return sorted(filter(ranks.get, ranks), key=ranks.__getitem__)


def find_notebook(name: str) -> Path:
    """By its path, or by its name: in this folder, or else among the kit's."""
    known = {
        path.stem: path for folder in (NOTEBOOKS, Path()) for path in sorted(folder.glob("*.ipynb"))
    }
    return Path(name) if name.endswith(".ipynb") else known[one_of("notebook", name, known)]
