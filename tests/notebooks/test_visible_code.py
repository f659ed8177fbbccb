"""What a page shows as code can be pasted into a new session, and gives what the page says."""

import io
from contextlib import redirect_stdout

import nbformat
import pandas as pd
import pytest
from conftest import ROOT

import roughkit as rk

from studies.noise import page as noise_page

NAMES = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))


def visible_cells(path):
    cells = nbformat.read(path, 4).cells
    return [cell for cell in cells if {"show-code", "listing"} & set(cell.metadata.get("tags", []))]


def pasted(cells):
    """The variables that the cells leave, and what each printed."""
    variables = {}
    printed = []
    for cell in cells:
        if "listing" in cell.metadata["tags"]:
            exec("import numpy as np, pandas as pd, roughkit as rk", variables)
        with redirect_stdout(io.StringIO()) as output:
            exec(cell.source, variables)
        printed.append(output.getvalue())
    return variables, printed


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_visible_code_runs_in_order_and_prints_what_the_page_shows(name):
    cells = visible_cells(ROOT / f"results/{name}/{name}.ipynb")
    sources = [cell.source for cell in visible_cells(ROOT / f"notebooks/{name}.ipynb")]
    assert [cell.source for cell in cells] == sources
    for cell, printed in zip(cells, pasted(cells)[1], strict=True):
        shown = [output.text for output in cell.outputs if output.get("name") == "stdout"]
        assert printed == "".join(shown)


def test_the_call_that_costs_recommends_gives_the_tests_of_its_frontier():
    variables, _ = pasted(visible_cells(ROOT / "notebooks/costs.ipynb"))
    frontier = pd.read_csv(ROOT / "results/costs/frontier.csv")
    point = frontier[frontier["cost (dollars)"] <= 100].iloc[-1]
    assert ", ".join(variables["best"]) == point["tests"]
    assert 100 * variables["best"].loss == pytest.approx(point["errors (%)"])


@pytest.mark.parametrize("measure", ["entropy", rk.Ziarko(0.9)])
def test_the_call_that_noise_recommends_is_the_search_that_it_measured(measure):
    variables = {"rk": rk, "table": rk.datasets.load("zoo")}
    found = eval(noise_page.call_of("optimal_reduct", measure, 0.2), variables)
    assert found.method == "optimal"
    assert found.epsilon == 0.2
    assert found.loss == rk.loss(variables["table"], found, measure=measure)
