"""A user's model, in its three forms: against the literal definitions, and what is refused."""

import math
import pickle
import re
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from literal import Goal, mixed_tables
from test_objectives import MEASURES, MODELS, check_searches, measurements

import roughkit as rk
from roughkit.objectives import OutOfTime, degrees, matrix


def name(measure):
    return getattr(measure, "__name__", str(measure))


def gauss(x, y):
    return np.exp(-((x - y) ** 2) / 0.08)


def triangle(x, y):
    return np.maximum(0, 1 - abs(x - y) / (2 * np.nanstd(y) + 1e-12))


def not_lower(x, y):
    return y >= x


@rk.row_loss(monotone=True)
def two_enemies(related, own, labels):
    return np.sort(related * (own != labels), axis=1)[:, -2:].mean(axis=1)


@rk.row_loss()
def share_of_enemies(related, own, labels, power=1):
    related **= power  # in place, which must harm no later answer
    return (related * (own != labels)).sum(axis=1) / related.sum(axis=1)


@rk.subset_loss(monotone=True)
def few_blocks(table, attributes):
    return 1 / (1 + rk.partition(table, attributes).max())


@rk.subset_loss
def erratic(table, attributes):
    return 3 - min(len(attributes), 2) + math.sin(sum(table.columns(attributes))) / 2


PAIRWISE = st.builds(
    rk.Pairwise,
    st.sampled_from([gauss, triangle, not_lower]),
    st.sampled_from(["min", "product", "lukasiewicz"]),
)
EPSILONS = st.sampled_from([0, 0, 0.1, 0.4])
GAUSS = rk.Pairwise(gauss, combine="product")


@pytest.mark.parametrize("measure", [*MEASURES, two_enemies, share_of_enemies], ids=name)
@settings(max_examples=10)
@given(data=st.data())
def test_pairwise_relations(measure, data):
    goal = {"relation": data.draw(PAIRWISE), "measure": measure, "epsilon": data.draw(EPSILONS)}
    check_searches(data.draw(mixed_tables()), goal, data)


@pytest.mark.parametrize("measure", [two_enemies, share_of_enemies], ids=name)
@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=8)
@given(data=st.data())
def test_a_row_loss_under_every_relation(model, measure, data):
    table, relation = map(data.draw, MODELS[model])
    check_searches(
        table, {"relation": relation, "measure": measure, "epsilon": data.draw(EPSILONS)}, data
    )


@pytest.mark.parametrize("measure", [few_blocks, erratic], ids=name)
@settings(max_examples=15)
@given(data=st.data())
def test_functions_of_a_subset(measure, data):
    goal = {"relation": rk.Tolerance(), "measure": measure, "epsilon": data.draw(EPSILONS)}
    check_searches(data.draw(mixed_tables()), goal, data)


@pytest.mark.parametrize("kept_rows", [0, 25, 60])
@pytest.mark.parametrize("measure", ["dependency", "entropy", two_enemies], ids=name)
def test_blocks_threads_and_the_budget(measure, kept_rows, monkeypatch):
    monkeypatch.setattr(degrees, "BLOCK_DEGREES", 7 * 60)
    monkeypatch.setattr(degrees, "BUDGET", kept_rows * 60 * 8 * 8)
    monkeypatch.setattr(matrix, "THREADED_PAIRS", 10)
    table = measurements(60, 6, 3, missing=0.05)
    goal = {"relation": rk.Pairwise(triangle), "measure": measure}
    slow = Goal(table.with_numbers(), **goal)
    found = rk.forward_reduct(table, **goal)
    assert found.attributes == slow.named(slow.prune(slow.forward_selection()))
    assert found.loss == pytest.approx(slow.loss(table.columns(found)))


def test_memory_stays_within_the_budget(monkeypatch):
    monkeypatch.setattr(degrees, "BUDGET", 10**7)
    table = measurements(2000, 6)
    rk.objective(table.take(slice(50)), relation=GAUSS).adding([0], [1])
    tracemalloc.start()
    rk.objective(table, relation=GAUSS).adding([0], [1, 2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 2000 * 8  # less than one attribute's matrix


@pytest.mark.parametrize(
    ("name", "relation", "measure", "epsilon", "loss", "chosen", "least"),
    [
        ("wine", GAUSS, "dependency", 0.05, 0.148355, [13, 10, 7, 1, 5, 2, 8, 12, 11], 9),
        (
            "wine",
            rk.Pairwise(triangle, "lukasiewicz"),
            "dependency",
            0,
            0,
            [13, 10, 7, 5, 2, 3, 1],
            6,
        ),
        ("glass", rk.Pairwise(gauss), "gini", 0.1, 0.590825, [3, 7, 4, 8], 4),
    ],
)
def test_an_independent_implementations_figures(
    name, relation, measure, epsilon, loss, chosen, least
):
    table = rk.datasets.load(name)
    goal = {"relation": relation, "measure": measure}
    assert round(rk.loss(table, table.attributes[::2], **goal), 6) == loss
    assert [
        a + 1 for a in table.columns(rk.forward_reduct(table, prune=False, epsilon=epsilon, **goal))
    ] == chosen
    assert len(rk.optimal_reduct(table, epsilon=epsilon, **goal)) == least


def test_scaled():
    frame = pd.DataFrame(
        {"x": [2.5, None, 7.5, 3.5], "same": 0.5, "kind": ["b", "a", None, "b"], "d": list("ppqq")}
    )
    scaled = rk.DecisionTable.from_frame(frame).scaled
    np.testing.assert_array_equal(scaled, [[0, 0, 1], [np.nan, 0, 0], [1, 0, np.nan], [0.2, 0, 1]])
    assert not scaled.flags.writeable


@pytest.mark.parametrize("monotone", [True, False])
@pytest.mark.parametrize(
    "method", [name for name, method in rk.METHODS.items() if "measure" in method.honours]
)
def test_a_search_asks_about_no_set_twice(method, monotone):
    asked = []
    table = rk.datasets.load("wine").select(rk.datasets.load("wine").attributes[:6])

    @rk.subset_loss(monotone=monotone)
    def counting(seen, attributes):
        asked.append(frozenset(attributes))
        return 1 - rk.dependency(seen, attributes, relation=rk.Neighbourhood(0.1))

    assert rk.find_reduct(table, method, measure=counting, epsilon=0.1).attributes
    assert len(asked) == len(set(asked))


def test_a_marked_measure_survives_pickling_and_partial():
    iris = rk.datasets.load("iris")
    squared = rk.loss(
        iris, relation=GAUSS, measure=pickle.loads(pickle.dumps(partial(share_of_enemies, power=2)))
    )
    narrow = rk.Pairwise(lambda x, y: gauss(x, y) ** 2, "product")
    assert squared == pytest.approx(rk.loss(iris, relation=narrow, measure="gini"))


class Shrinking:
    """A radius that grows with the number of attributes is a common way to lose monotonicity."""

    monotone = numeric = True

    def related(self, table, attributes, row):
        return rk.Neighbourhood(0.01 * len(attributes) ** 2).related(table, attributes, row)


def lonely(own, counts):
    return 1 - own / counts.sum(axis=1) + 2 / own


lonely.monotone = True


def few_friends(related, own, labels):
    return share_of_enemies(related, own, labels) + 2 / related.sum(axis=1)


@pytest.mark.parametrize(
    "search", [rk.optimal_reduct, rk.frontier, lambda *a, **k: list(rk.all_reducts(*a, **k))]
)
@pytest.mark.parametrize(
    ("goal", "claimant"),
    [
        ({"measure": rk.subset_loss(monotone=True)(erratic)}, "the measure erratic"),
        (
            {"relation": GAUSS, "measure": rk.row_loss(monotone=True)(few_friends)},
            "the measure few_friends",
        ),
        ({"relation": GAUSS, "measure": lonely}, "the measure lonely"),
        ({"relation": Shrinking()}, "the relation Shrinking"),
    ],
)
def test_a_false_claim_of_monotonicity_is_refused_with_two_sets(goal, claimant, search):
    frame = rk.datasets.load("iris").to_frame()
    frame.insert(0, "noise", np.arange(150) % 50 / 50)
    table = rk.DecisionTable.from_frame(frame)
    with pytest.raises(ValueError, match=f"{claimant} says monotone=True") as error:
        search(table, **goal)
    small, large = (
        re.findall("'(.*?)'", part) for part in re.findall(r"\[(.*?)\]", str(error.value))
    )
    slow = rk.objective(table, **goal).scorer
    assert set(small) < set(large)
    assert slow.loss(table.columns(small)) < slow.loss(table.columns(large))


def elementwise(x, y):
    return abs(y - 0.5)


def root(x, y):
    return np.where(x > y + 0.9, np.nan, 1.0)


def distance(x, y):
    return x - y


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        (
            {"relation": rk.Pairwise(elementwise)},
            r"elementwise returned shape \(150,\) on .* 'sepal.length'",
        ),
        (
            {"relation": rk.Pairwise(root)},
            "root returned nan on the attribute 'sepal.length', for x = ",
        ),
        (
            {"relation": rk.Pairwise(distance)},
            "distance returned -0.* on the attribute 'sepal.length'.* from 0 to 1",
        ),
        (
            {"relation": GAUSS, "measure": rk.row_loss()(lambda r, own, _: own)},
            r"<lambda> .* \(150, 1\).* on \[",
        ),
        (
            {"relation": GAUSS, "measure": rk.row_loss()(lambda r, *_: r[:, 0] * np.nan)},
            r"<lambda> .* NaN.* on \[",
        ),
        (
            {"measure": rk.subset_loss()(lambda table, names: math.nan)},
            r"<lambda> must .* not nan, on \[",
        ),
        (
            {"measure": rk.subset_loss()(lambda table, names: table.scaled[0])},
            "must return one finite number",
        ),
        ({"relation": GAUSS, "measure": two_enemies.__wrapped__}, "two_enemies.* rk.row_loss"),
        (
            {"relation": GAUSS, "measure": erratic},
            "erratic is a subset_loss, which gets no relation",
        ),
        ({"relation": gauss}, r"is no relation; .*Pairwise\(alike\)"),
    ],
)
def test_a_wrong_answer_names_the_function(goal, message):
    with pytest.raises(ValueError, match=message):
        rk.forward_reduct(rk.datasets.load("iris"), **goal)


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        ("zoo", {}),
        ("bridges", {}),
        ("iris", {"relation": rk.FuzzySimilarity()}),
        ("iris", {"relation": GAUSS}),
        ("iris", {"relation": Shrinking()}),
        ("iris", {"measure": erratic}),
    ],
)
def test_every_scorer_hears_the_deadline(name, goal):
    objective = rk.objective(rk.datasets.load(name), **goal)
    objective.scorer.deadline = -math.inf
    for question in (
        objective.loss,
        objective.keeps,
        objective.missed,
        partial(objective.adding, [1]),
    ):
        with pytest.raises(OutOfTime):
            question([0])


def test_the_deadline_is_heard_within_one_answer():
    rows = []

    class Slow:
        monotone = False

        def related(self, table, attributes, row):
            rows.append(row)
            objective.scorer.deadline = -math.inf
            return np.ones(len(table), bool)

    objective = rk.objective(rk.datasets.load("iris"), relation=Slow())
    with pytest.raises(OutOfTime):
        objective.loss([0])
    assert len(rows) < 10


@pytest.mark.parametrize("name", rk.measures.MEASURES)
def test_a_measure_is_the_same_by_name_and_as_an_object(name):
    iris = rk.datasets.load("iris")
    fuzzy = rk.FuzzySimilarity()
    by_name, by_object = (
        rk.forward_reduct(iris, relation=fuzzy, measure=m)
        for m in (name, rk.measures.MEASURES[name])
    )
    assert by_name == by_object
