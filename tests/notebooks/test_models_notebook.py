"""The models beside the notebook, and the notebook run small."""

import pandas as pd
import pytest
from conftest import roughkit


@pytest.mark.slow
def test_the_models_give_an_independent_implementations_sizes(tmp_path):
    done = roughkit(
        "run",
        "models",
        "-p",
        "datasets",
        "wine",
        "-p",
        "ordered",
        "wine",
        "--out",
        ".",
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    found = (
        pd.read_csv(tmp_path / "models" / "reducts.csv")
        .query("search == 'optimum'")
        .set_index("model")
    )
    assert len(found) == 6 and found["proven"].all()
    assert found["size"][["Gaussian kernel", "ordered weights", "fuzzy entropy"]].tolist() == [
        9,
        8,
        8,
    ]
    assert "says monotone=True, but" in (tmp_path / "models" / "models.html").read_text(
        encoding="utf-8"
    )
