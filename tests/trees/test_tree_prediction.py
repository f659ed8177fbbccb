"""A tree on other tables than the one that it grew from."""

import numpy as np
import pytest

import roughkit as rk
from roughkit.trees import best_attribute, grow_tree


def test_a_tree_predicts_by_names_and_values():
    table = rk.datasets.load("weather")
    tree = grow_tree(table, "information_gain", prune=False)
    reversed_columns = table.select(table.attributes[::-1])
    assert tree.predict(reversed_columns).tolist() == table.decision_codes.tolist()
    recoded = rk.DecisionTable.from_frame(table.to_frame().astype(str)[3:6])
    assert tree.predict(recoded).tolist() == table.decision_codes[3:6].tolist()


def test_a_tree_bins_numbers_by_its_own_cuts():
    iris = rk.datasets.load("iris")
    binned = rk.discretize(iris)
    tree = grow_tree(binned, "information_gain")
    assert np.array_equal(tree.predict(iris), tree.predict(binned))
    with pytest.raises(ValueError, match="binned by other cuts"):
        tree.predict(rk.discretize(iris, bins=4))


def test_one_row_has_no_best_attribute():
    assert best_attribute(rk.datasets.load("weather").take([0]), "compatibility") is None
