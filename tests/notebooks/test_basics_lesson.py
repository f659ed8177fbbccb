"""The first lesson."""

import nbformat
from conftest import ROOT


def test_the_lessons_visible_code_runs_alone_and_agrees_with_its_text():
    cells = nbformat.read(ROOT / "notebooks/basics.ipynb", 4).cells
    visible = [cell.source for cell in cells if "show-code" in cell.metadata.get("tags", [])]
    names = {}
    exec("\n".join(visible), names)
    assert names["found"].boundary == {"p2", "p5"}
    assert names["best"].attributes == ("headache", "temperature")
    assert names["reducts"] == [("headache", "temperature"), ("muscle pain", "temperature")]
