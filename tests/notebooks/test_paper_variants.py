"""The papers' listings, and a reader's variants of them."""

import json
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from jupyter_client.manager import start_new_kernel
from literal import listing
from paper_runs import run_paper

import roughkit as rk

from studies import variants
from studies.compatibility_tree import variants as tree_variants
from studies.cost_sensitive import variants as cost_variants
from studies.decomposition import experiment
from studies.decomposition import variants as decomposition_variants

LISTING = "listing (yours)"


def cells_of(notebook):
    cells = json.loads((ROOT / "notebooks" / f"{notebook}.ipynb").read_bytes())["cells"]
    return [
        SimpleNamespace(
            is_code=cell["cell_type"] == "code",
            tags=cell["metadata"].get("tags", []),
            text="".join(cell["source"]),
        )
        for cell in cells
    ]


@pytest.mark.parametrize(
    ("notebook", "name", "study"),
    [
        ("decomposition", "decomposition", decomposition_variants),
        ("compatibility_tree", "compatibility", tree_variants),
        ("cost_sensitive", "algorithm_3", cost_variants),
    ],
)
def test_a_listing_is_short_and_agrees_with_the_kit(notebook, name, study):
    [text] = [cell.text for cell in cells_of(notebook) if "listing" in cell.tags]
    assert len(text.splitlines()) <= 45
    assert not re.search(r"rk\.(\w*reduct|trees|split_scores)", text)
    assert set(study.agreement(listing(notebook, name)).values()) == {True}


def test_the_steps_of_any_order_are_counted_as_the_decompositions():
    table = rk.datasets.load("car")
    order = rk.decomposition_reduct(table, prune=False).attributes
    steps = pd.DataFrame(experiment.steps_of(table, order))
    traces = pd.DataFrame(experiment.traces("car", table))
    pd.testing.assert_frame_equal(steps, traces, check_like=True)


@pytest.mark.parametrize(
    ("given", "agrees", "runs"), [([], True, 0), ([], False, 1), ("listing", True, 1)]
)
def test_the_listing_runs_if_it_differs_or_is_asked_for(given, agrees, runs):
    entries = variants.with_listing(given, len, {"weather": agrees})
    assert entries == [{"function": len, "label": "listing"}] * runs


@pytest.mark.parametrize("field", [{"measure": "gini"}, {"binning": "mdl"}, {"size": 3}])
def test_a_variant_cannot_change_the_goal(field):
    with pytest.raises(ValueError, match="a variant has the paper's goal"):
        variants.as_methods([{"function": "forward", **field}])


@pytest.mark.parametrize("entry", ["gain_ratio", 3, {"function": len, "options": {}}])
def test_a_criterion_must_be_a_function(entry):
    run = SimpleNamespace(parameters=SimpleNamespace(variants=[entry]))
    with pytest.raises(ValueError, match="a variant is a function of counts"):
        tree_variants.checked_criteria(run, listing("compatibility_tree", "compatibility"))


def follow_the_page(notebook, folder, old, new, **small):
    """As a reader in JupyterLab: make the page's edit to the listing, paste its recipe, run all.

    Returns a function that reads a published table, and the run's summary.
    """
    cells = cells_of(notebook)
    assert any(f"`{new}`" in cell.text for cell in cells if not cell.is_code)
    [recipe] = re.findall(r"```python\n(.*?)\n```", cells[-1].text, re.DOTALL)
    assert len(recipe.splitlines()) == 3

    manager, client = start_new_kernel(cwd=folder)
    try:
        for cell in cells:
            code = cell.text
            if "parameters" in cell.tags:
                code = re.sub(r"variants = \[\].*", recipe, code)
                for name, value in (small | {"output_dir": "out", "n_jobs": 1}).items():
                    code += f"\n{name} = {value!r}"
            if "listing" in cell.tags:
                assert code.count(old) == 1
                code = code.replace(old, new)
            if cell.is_code:
                reply = client.execute_interactive(
                    code, allow_stdin=True, timeout=280, output_hook=lambda message: None
                )["content"]
                assert reply["status"] == "ok", "\n".join(reply["traceback"])
    finally:
        client.stop_channels()
        manager.shutdown_kernel()
    record = json.loads((folder / "out" / "run.json").read_bytes())
    return lambda name: pd.read_csv(folder / "out" / f"{name}.csv"), record["summary"]


@pytest.mark.slow
def test_variants_of_the_decomposition(tmp_path):
    old = "candidates = [a for a in values if decided[a] == max(decided.values())]"
    small = {"datasets": ["zoo", "dermatology"], "repeats": 2, "rows": [300, 600], "redundant": [1]}
    table, summary = follow_the_page(
        "decomposition", tmp_path, old, "candidates = list(values)", **small
    )
    sizes = table("reduct_sizes")
    # By gain alone, it chooses as the baseline does.
    assert sizes[f"{LISTING} (attributes)"].equals(sizes["baseline (attributes)"])
    assert sizes["by_gini (yours) is a reduct"].all()
    assert table("runtimes")[[f"{LISTING} (ms)", "by_gini (yours) (ms)"]].notna().all(axis=None)
    assert table("runtimes").columns[5] == "speed-up (baseline ÷ decomposition)"
    assert f"“{LISTING}” chooses fewer attributes than the paper's method on 1 of 2" in summary


@pytest.mark.slow
def test_variants_of_the_compatibility(tmp_path):
    old = "strict = (largest**2 - second**2).sum() / (sizes**2).sum()"
    new = "strict = (largest - second).sum() / sizes.sum()"
    small = {"datasets": ["house-votes-84"], "repeats": 1, "folds": 2, "bias_tables": 5}
    table, summary = follow_the_page("compatibility_tree", tmp_path, old, new, **small)
    for name in [LISTING, "majority (yours)"]:
        assert name in set(table("accuracy")["criterion"])
        assert name in set(table("bias")["criterion"])
        assert f"With “{name}”, pruned trees are right" in summary
    scores = table("weather_scores").set_index("criterion").loc[LISTING]
    assert scores["outlook"] == pytest.approx(6 / 14)
    assert scores["humidity"] == pytest.approx(6 / 14)


@pytest.mark.slow
def test_variants_of_algorithm_3(tmp_path):
    small = {"datasets": ["bridges"], "alphas": [0.2, 1], "thetas": [0, -1], "repeats": 1}
    table, summary = follow_the_page("cost_sensitive", tmp_path, "0.1 *", "10 *", **small)
    for name in [LISTING, "product (yours)"]:
        assert (table("heuristics")["algorithm"] == name).sum() == 2
        assert f"time of {name} ÷ time of Algorithm 2" in table("subsets_evaluated")
        assert f"“{name}” pays" in summary
    # At θ = 0 both variants ignore costs, as Algorithm 3 does.
    runs = table("runs")
    at_zero = runs[runs["theta"] == 0].groupby(["binning", "draw"])["cost"]
    assert (at_zero.size() == 3).all()
    assert np.allclose(at_zero.min(), at_zero.max())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notebook", "small"),
    [
        ("decomposition", {"rows": [100], "redundant": [1]}),
        ("cost_sensitive", {"alphas": [0.5], "thetas": [0, -1]}),
    ],
)
def test_variants_from_a_file_are_checked(notebook, small, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def nothing(table):\n    return []\n\n"
        "def everything(table):\n    return table.attributes\n"
    )
    given = ["mine.py:nothing", "mine.py:everything"]
    done = run_paper(notebook, tmp_path, datasets=["zoo"], repeats=1, variants=given, **small)
    assert "The listing agrees" in done.prose
    assert done.table("variant_failures")["status"].to_dict() == {"nothing (yours)": "invalid"}
    assert "“nothing (yours)” failed" in done.record["summary"]
    assert re.search(r"“everything \(yours\)” (pays|chooses)", done.record["summary"])
