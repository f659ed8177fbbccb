"""A user's criterion, class weights, and what pruning leaves."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from literal import tables, typed

import roughkit as rk
from roughkit.trees import CRITERIA, best_attribute, grow_tree, score_counts


def coordination(counts):
    return (counts**2).sum() / (counts.sum(axis=1) ** 2).sum()


@given(tables())
def test_a_function_grows_the_tree_of_its_built_in_twin(table):
    for options in [{}, {"prune": False, "max_depth": 2}, {"class_weight": "balanced"}]:
        built_in = grow_tree(table, "coordination", **options)
        assert str(grow_tree(table, coordination, **options)) == str(built_in)
    assert np.allclose(rk.split_scores(table, coordination), rk.split_scores(table, "coordination"))


def test_a_function_gets_the_values_at_the_node_in_order():
    seen = []

    def recording(counts):
        seen.append(counts.tolist())
        return -5

    scores = rk.split_scores(typed("20>0 20>1 10>1 ?0>0"), recording)
    assert seen == [[[1, 0], [0, 1], [1, 1]]]
    assert scores.tolist() == [-5, 0]
    assert score_counts([[[1, 2], [0, 0]]], len).tolist() == [1]


def test_later_items_break_ties_and_then_the_earliest_column():
    weather = rk.datasets.load("weather")
    assert best_attribute(weather, lambda counts: (0, -np.inf, -len(counts))) == "humidity"
    assert best_attribute(weather, lambda counts: -1e-12 * len(counts)) == "outlook"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda counts: np.nan, "returned NaN for the counts"),
        (lambda counts: (1, np.nan), "returned NaN"),
        (lambda counts: None, "must return a number"),
        (lambda counts: "1", "must return a number"),
        (lambda counts: (), "must return a number"),
        (lambda counts: counts.max(axis=0), "must return a number"),
        (lambda counts: (1,) * len(counts), "must always return as many"),
    ],
)
def test_a_bad_score_names_its_function(answer, message):
    def mine(counts):
        return answer(counts)

    with pytest.raises(ValueError, match=f"the criterion mine {message}"):
        grow_tree(rk.datasets.load("weather"), mine)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_whole_weight_splits_like_copies_of_the_rows(criterion):
    table = rk.datasets.load("house-votes-84").take(range(120))
    first_class = np.flatnonzero(table.decision_codes == 0)
    copied = table.take([*range(len(table)), *first_class, *first_class])
    weighted = grow_tree(table, criterion, prune=False, class_weight={table.classes[0]: 3})
    plain = grow_tree(copied, criterion, prune=False)
    assert list(weighted.walk()) == list(plain.walk())
    assert weighted.predict(table).tolist() == plain.predict(table).tolist()


def test_balanced_weights_find_a_class_that_is_nowhere_the_largest():
    x = pd.DataFrame({"line": ["new"] * 40 + ["old"] * 360})
    y = ["fault"] * 10 + ["ok"] * 390
    assert set(rk.RoughTreeClassifier().fit(x, y).predict(x)) == {"ok"}
    model = rk.RoughTreeClassifier(class_weight="balanced").fit(x, y)
    assert model.predict(x).tolist() == ["fault"] * 40 + ["ok"] * 360
    assert str(model) == "line = new: fault (40, 30 wrong)\nline = old: ok (360)"
    assert model.tree_.rules().apply(x)["predicted"].tolist() == model.predict(x).tolist()


def test_weights_also_find_the_cut_that_sets_a_rare_class_apart():
    x = pd.DataFrame({"heat": np.linspace(0, 1, 400)})
    y = np.isin(np.arange(400), [310, 340, 370, 390])
    assert not rk.RoughTreeClassifier().fit(x, y).predict(x).any()
    predicted = rk.RoughTreeClassifier(class_weight="balanced").fit(x, y).predict(x)
    assert predicted[y].all()
    assert not predicted[:300].any()


@given(tables())
def test_a_pruned_tree_needs_only_the_columns_that_it_still_tests(table):
    tree = grow_tree(table, "gain_ratio")
    nodes = list(tree.walk())
    tested = {node.attribute for node in nodes} - {None}
    assert set(table.columns(tested)) == tree.tested_columns
    assert tree.predict(table.select(tested)).tolist() == tree.predict(table).tolist()
    assert tree.n_nodes == len(nodes)
    assert tree.depth == max(len(node.path) for node in nodes)
