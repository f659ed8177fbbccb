"""What holds for the source of every notebook."""

import nbformat
import pytest
from conftest import ROOT

from roughkit.experiments.running.notebook import read_notebook

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_sources_have_no_outputs_and_check_every_parameter(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    start = next(cell.source for cell in cells if "Run(" in cell.source)
    for name in read_notebook(path).defaults:
        assert f"{name}={name}" in start
