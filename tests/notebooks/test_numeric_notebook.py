"""The notebook on raw numbers, run small."""

import pytest
from small_runs import run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    home = tmp_path_factory.mktemp("numeric")
    return run("numeric", home, datasets=["wine", "ionosphere"], radii=[0.05])


def test_it_finds_the_known_sizes(results):
    sizes = results.table("sizes", index=["dataset", "model"])
    sizes = sizes[["forward selection", "smallest reduct"]]
    assert sizes.loc[("wine", "neighbourhood")].tolist() == [5, 5]
    assert sizes.loc[("ionosphere", "neighbourhood")].tolist() == [8, 6]
    assert sizes.loc[("ionosphere", "fuzzy")].tolist() == [7, 6]
    assert "by up to 2." in results.page


def test_in_every_fold_the_optimum_is_proven_and_no_larger_and_grows_with_the_radius(results):
    runs = results.table("runs").loc["held_out"].query("model == 'neighbourhood'")
    assert runs.loc[runs["search"] == "smallest reduct", "proven"].all()
    sizes = runs.pivot_table("size", ["dataset", "fold"], ["search", "radius"])
    assert sizes.shape == (4, 4)
    assert (sizes["smallest reduct"] <= sizes["forward selection"]).all(axis=None)
    assert (sizes["smallest reduct", 0.05] < sizes["smallest reduct", 0.15]).all()


def test_the_accuracy_table_is_the_mean_of_its_folds_at_the_one_radius(results):
    runs = results.table("runs").loc["held_out"].query("dataset == 'wine'")
    row = results.table("accuracy", index=["dataset", "search"]).loc[("wine", "forward selection")]
    folds = runs.query("radius == 0.15 and search == 'forward selection'")["accuracy"]
    assert row["neighbourhood"] == pytest.approx(folds.mean())
    assert row["neighbourhood sd"] == pytest.approx(folds.std())
    unreduced = runs.query("model == 'all attributes'")["accuracy"]
    assert row["all attributes"] == pytest.approx(unreduced.mean())
