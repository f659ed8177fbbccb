"""The notebook on raw numbers, run small."""

import pandas as pd
import pytest
from conftest import roughkit

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("numeric")
    (home / "small.yaml").write_text(
        "{datasets: [wine, ionosphere], radii: [0.05], folds: 2, repeats: 1, n_jobs: 1}"
    )
    done = roughkit("run", "numeric", "-f", "small.yaml", "--out", "out", cwd=home)
    assert done.returncode == 0, done.stderr
    return home / "out/numeric"


def test_it_finds_the_known_sizes(folder):
    sizes = pd.read_csv(folder / "sizes.csv", index_col=["dataset", "model"])[
        ["forward selection", "smallest reduct"]
    ]
    assert sizes.loc[("wine", "neighbourhood")].tolist() == [5, 5]
    assert sizes.loc[("ionosphere", "neighbourhood")].tolist() == [8, 6]
    assert sizes.loc[("ionosphere", "fuzzy")].tolist() == [7, 6]
    assert "by up to 2." in (folder / "numeric.html").read_text(encoding="utf-8")


def test_in_every_fold_the_optimum_is_proven_and_no_larger_and_grows_with_the_radius(folder):
    runs = pd.read_csv(folder / "runs.csv").query(
        "experiment == 'held_out' and model == 'neighbourhood'"
    )
    assert runs.loc[runs["search"] == "smallest reduct", "proven"].all()
    sizes = runs.pivot_table("size", ["dataset", "fold"], ["search", "radius"])
    assert sizes.shape == (4, 4) and (sizes["smallest reduct"] <= sizes["forward selection"]).all(
        axis=None
    )
    assert (sizes["smallest reduct", 0.05] < sizes["smallest reduct", 0.15]).all()


def test_the_accuracy_table_is_the_mean_of_its_folds_at_the_one_radius(folder):
    runs = pd.read_csv(folder / "runs.csv").query("experiment == 'held_out' and dataset == 'wine'")
    row = pd.read_csv(folder / "accuracy.csv", index_col=["dataset", "search"]).loc[
        ("wine", "forward selection")
    ]
    folds = runs.query("radius == 0.15 and search == 'forward selection'")["accuracy"]
    assert [row["neighbourhood"], row["neighbourhood sd"]] == pytest.approx(
        [folds.mean(), folds.std()]
    )
    assert row["all attributes"] == pytest.approx(
        runs.query("model == 'all attributes'")["accuracy"].mean()
    )
