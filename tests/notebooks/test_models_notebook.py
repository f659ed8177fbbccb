"""The models beside the notebook, and the notebook run small."""

import pytest
from conftest import roughkit
from small_runs import Results


@pytest.mark.slow
def test_the_models_give_an_independent_implementations_sizes(tmp_path):
    # A user's own file of this name must not take the place of the kit's.
    (tmp_path / "models.py").write_text("mine = 1\n")
    parameters = ["-p", "datasets", "wine", "-p", "ordered", "wine", "-p", "n_jobs", "2"]
    done = roughkit("run", "models", *parameters, "--out", "out", cwd=tmp_path)
    assert done.returncode == 0, done.stderr

    results = Results(tmp_path / "out" / "models")
    optima = results.table("reducts", index="model").query("search == 'optimum'")
    assert len(optima) == 6
    assert optima["proven"].all()
    assert optima.loc["Gaussian kernel", "size"] == 9
    assert optima.loc["ordered weights", "size"] == 8
    assert optima.loc["fuzzy entropy", "size"] == 8
    assert "says monotone=True, but" in results.page
