"""The tree paper: its rules on made-up measurements, its units of work, and its notebook."""

import numpy as np
import pandas as pd
import pytest
from paper_runs import refusal, run_paper, write_users_files

import roughkit as rk
from roughkit.experiments import cross_validate
from roughkit.trees import CRITERIA, grow_tree, score_counts

from studies.compatibility_tree import experiment, page, verdicts


@pytest.mark.parametrize(
    ("wins", "verdict"),
    [
        ([20, 20, 20, 10, 30], "reproduced"),
        ([50, 30, 15, 5, 0], "same trend"),
        ([95, 5, 0, 0, 0], "not reproduced"),
    ],
)
def test_a_bias_toward_any_attribute_counts(wins, verdict):
    shares = {
        "compatibility": wins,
        "compatibility_peak": [20] * 5,
        "information_gain": [0, 0, 0, 0, 100],
    }
    wide = pd.DataFrame({"values": [2, 5, 10, 20, 50], **shares})
    bias = wide.melt("values", var_name="criterion", value_name="wins")
    found = verdicts.free_of_bias(bias.assign(rows=200, classes=2, tables=1000))
    assert found.verdict == verdict
    assert "Formula 2: reproduced" in found.note
    assert verdicts.free_of_bias(bias.assign(rows=200, classes=2, tables=999)).verdict == "not run"


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([1, 2, 3], "The best score in this run is a"),
        ([1, 1, 3], "These scores tie as the best: a; b"),
        ([1, 1, 1], "All scores tie as the best"),
    ],
)
def test_a_tie_has_no_single_winner(values, words):
    assert page.winners(pd.Series(values, index=list("abc")), 1, "best") == words


@pytest.mark.parametrize("criterion", [name for name in CRITERIA if name != "significance"])
def test_the_timed_scoring_gives_the_trees_own_scores(criterion):
    table = rk.datasets.load("house-votes-84")
    counts = [experiment.count_table(column, table) for column in table.codes.T]
    assert np.allclose(score_counts(np.array(counts), criterion), rk.split_scores(table, criterion))


@pytest.mark.parametrize("binning", ["mdl", "quantile", "none"])
def test_a_folds_accuracy_is_that_of_predict(binning):
    table = rk.datasets.load("hepatitis")

    def score(fold):
        tree = grow_tree(fold.train, "gain_ratio", prune=False)
        return [{"accuracy": fold.accuracy(tree.predict(fold.test))}]

    expected = cross_validate(score, table, "hepatitis", folds=5, binning=binning)
    rows = experiment.cross_validation("hepatitis", table, 0, {"c": "gain_ratio"}, 5, binning, 0)
    assert [row["accuracy"] for row in rows[1::2]] == [row["accuracy"] for row in expected]


def test_the_corrected_t_test():
    gaps = pd.Series([0.0, 2.0])  # t = 1 / √(2 · (1/2 + 1)), with one degree of freedom
    assert experiment.corrected_t_test(gaps, folds=2) == pytest.approx(2 / 3)
    assert experiment.corrected_t_test(pd.Series([0.0, 0.0]), folds=2) == 1
    assert experiment.corrected_t_test(pd.Series([1.0, 1.0]), folds=2) == 0


@pytest.mark.slow
def test_compatibility_tree_on_a_users_table(tmp_path):
    write_users_files(tmp_path)
    entry = {"table": "mine.csv", "costs": "costs.csv"}
    small = {"repeats": 1, "folds": 3, "bias_tables": 40}
    done = run_paper("compatibility_tree", tmp_path, datasets=[entry], **small)
    assert done.verdicts["T1"] == "fitted"
    assert done.verdicts.index[done.verdicts == "not run"].tolist() == ["T3"]
    assert "not the paper's" in done.table("claims")["note"]["T2"]
    assert "given for mine play no part" in done.prose
    assert len(done.table("accuracy")) == 14
    assert np.allclose(done.table("bias").sum(axis=1), 100)
    assert done.table("runs").loc["scoring_round", "repeat"].nunique() == 15


@pytest.mark.slow
def test_a_negative_number_of_tables_is_refused(tmp_path):
    assert "bias_tables must" in refusal("compatibility_tree", tmp_path, "bias_tables", -1)
