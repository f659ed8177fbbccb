import pickle

import numpy as np
import pandas as pd
import pytest
from literal import typed
from sklearn import datasets
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import roughkit as rk

CLASSIFIERS = [rk.RoughTreeClassifier, rk.ReductRuleClassifier]
COVERING = [rk.CoveringRuleClassifier(), rk.CoveringRuleClassifier("lem2")]


def split(table):
    frame = table.to_frame()
    return frame.iloc[:, :-1], frame.iloc[:, -1]


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [rk.RoughTreeClassifier(), rk.ReductRuleClassifier(), rk.ReductSelector(), COVERING[0]]
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        COVERING[1],
        rk.ReductSelector(method="forward", relation=rk.FuzzySimilarity()),
        rk.ReductRuleClassifier(relation=rk.Neighbourhood(0.05), measure="pairs", epsilon=0.001),
    ]
)
def test_scikit_learn_contract_under_other_options(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "load", [datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer]
)
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_accuracy_is_near_scikit_learns_tree(classifier, load):
    ours, theirs = (
        cross_val_score(m, *load(return_X_y=True)).mean()
        for m in (classifier(), DecisionTreeClassifier(random_state=0))
    )
    assert ours > theirs - 0.08


def test_the_weather_scores_and_trees():
    weather = rk.datasets.load("weather")
    assert rk.split_scores(weather, "compatibility").round(4).tolist() == [
        0.3939,
        0.2941,
        0.4286,
        0.32,
    ]
    assert rk.split_scores(weather, "information_gain").round(4).tolist() == [
        0.2467,
        0.0292,
        0.1518,
        0.0481,
    ]
    assert rk.RoughTreeClassifier(prune=False).fit(*split(weather)).tree_.root == "outlook"
    model = rk.RoughTreeClassifier(criterion="compatibility", prune=False).fit(*split(weather))
    assert model.tree_.root == "humidity"
    model = rk.RoughTreeClassifier(criterion="information_gain").fit(*split(weather))
    assert str(model).splitlines()[:3] == [
        "outlook = overcast: yes (4)",
        "outlook = rain",
        "|   wind = strong: no (2)",
    ]
    assert (model.tree_.n_nodes, model.tree_.n_leaves, model.tree_.depth, len(model.rules_)) == (
        8,
        5,
        2,
        5,
    )
    assert {"outlook", "sunny", "no (3)"} <= {
        text.get_text() for text in model.plot().axes[0].texts
    }
    unseen = pd.DataFrame(
        [["fog", "hot", "high", "weak"], ["sunny", "hot", None, "weak"]], columns=weather.attributes
    )
    assert model.predict_proba(unseen) == pytest.approx(
        np.array([[5 / 14, 9 / 14], [3 / 5, 2 / 5]])
    )


def test_pruning_replaces_quinlans_example_by_a_leaf():
    x, y = split(typed("n>d " * 6 + "y>d " * 9 + "u>r"))
    assert [
        rk.RoughTreeClassifier(prune=prune).fit(x, y).tree_.n_leaves for prune in (False, True)
    ] == [3, 1]


@pytest.mark.parametrize("labels", [["p", "q"], [3, 7], [False, True], pd.Categorical([5, 1])])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_mixed_frames_and_label_types(classifier, labels):
    x = pd.DataFrame({"class": ["u", None, "v", "v"] * 10, "size": np.arange(40) / 2})
    y = pd.Series(labels).repeat(20)
    model = pickle.loads(pickle.dumps(classifier().fit(x, y)))
    assert model.cuts_ == {"size": (9.75,)}
    predicted = model.predict(pd.DataFrame({"class": ["new", None, "u"], "size": [-5, 99, np.nan]}))
    assert predicted[:2].tolist() == list(labels)
    assert predicted.dtype == y.to_numpy().dtype
    assert classifier().fit(x.to_numpy(), y).score(x.to_numpy().tolist(), y) == 1


@pytest.mark.filterwarnings("ignore:left out 1 of")
def test_selector_in_a_grid_search():
    x, y = split(rk.datasets.load("house-votes-84"))
    pipeline = make_pipeline(rk.ReductSelector(), rk.RoughTreeClassifier())
    search = GridSearchCV(
        pipeline, {"reductselector__method": ["greedy", "optimal"]}, cv=3, error_score="raise"
    ).fit(x, y)
    selector = search.best_estimator_[0]
    assert search.best_score_ > 0.9
    assert (
        set(selector.get_feature_names_out())
        == set(selector.transform(x))
        == set(selector.reduct_.attributes)
    )
    votes = rk.datasets.load("house-votes-84")
    those_who_voted = votes.take((votes.codes >= 0).any(axis=1))
    assert selector.reduct_ == rk.find_reduct(those_who_voted, method=selector.method)


def test_reordered_columns_are_refused_whatever_their_names():
    x = pd.DataFrame({0: [0, 1], 1: [1, 0]})
    with pytest.raises(ValueError, match="same order"):
        rk.RoughTreeClassifier().fit(x, [0, 1]).predict(x[[1, 0]])


@pytest.mark.filterwarnings("error::pandas.errors.PerformanceWarning", "ignore:left out 'row'")
def test_an_identifier_is_left_out_unless_kept():
    x = pd.concat([pd.Series(np.arange(40) % 2, name=f"c{j}") for j in range(120)], axis=1)
    x, y = pd.concat([pd.Series(range(40), name="row"), x], axis=1), np.arange(40) % 2
    selector = rk.ReductSelector(costs=[0] + [2] * 119 + [1], include=[2]).fit(x, y)
    assert selector.left_out_ == ("row",)
    assert list(selector.transform(x)) == ["c1"]
    assert selector.reduct_.cost == 2
    assert rk.RoughTreeClassifier().fit(x, y).score(x, y) == 1
    assert rk.RoughTreeClassifier(keep=["row"]).fit(x, y > 0).left_out_ == ()
    assert rk.RoughTreeClassifier(keep=[0]).fit(x, x["row"] > 19).tree_.root == "row"


def test_an_empty_reduct_predicts_the_majority():
    x, y = split(typed("0>a 0>b 0>b"))
    with pytest.warns(
        UserWarning, match="ReductSelector chose no attribute.*decide no row for certain"
    ):
        assert (
            make_pipeline(rk.ReductSelector(), rk.RoughTreeClassifier())
            .fit(x, y)
            .predict(x)
            .tolist()
            == ["b"] * 3
        )
    with pytest.warns(UserWarning, match="chose no attribute"):
        assert rk.ReductRuleClassifier().fit(x, y).rules_["conditions"].tolist() == ["always"] * 2


@pytest.mark.parametrize("model", [*(kind() for kind in CLASSIFIERS), *COVERING], ids=repr)
def test_an_unseen_number_counts_as_its_nearest(model):
    x = pd.DataFrame({"visits": [0, 1, 2, 3, 8, 9] * 5})
    y, new = (
        np.where(x["visits"] > 4, "high", "low"),
        pd.DataFrame({"visits": [-3, 4, 5.5, 7, 10, 50]}),
    )
    for numeric in (None, ["visits"], 0):
        fitted = clone(model).set_params(numeric=numeric).fit(x, y)
        assert fitted.predict(new).tolist() == ["low"] * 3 + ["high"] * 3
    assert fitted.cuts_["visits"][-1] in (5.5, 8.5)


def test_an_unseen_category_has_no_nearest():
    x = pd.DataFrame({"ward": pd.Categorical([1, 1, 1, 8, 8])})
    model = rk.ReductRuleClassifier().fit(x, list("aaabb"))
    assert model.predict(pd.DataFrame({"ward": [8, 9]})).tolist() == ["b", "a"]
    assert model.deciding_rule(pd.DataFrame({"ward": [8, 9]})).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("model", "fault", "message"),
    [
        (rk.ReductSelector(), {"epsilon": 2}, "epsilon must be"),
        (rk.ReductSelector(), {"method": "decomposition", "measure": "gini"}, "does not support"),
        (
            rk.ReductSelector(),
            {"method": lambda table, relation: [], "epsilon": 0.1},
            "unknown option of .* 'epsilon'",
        ),
        (
            rk.ReductSelector(),
            {"method": lambda table: [], "relation": rk.FuzzySimilarity()},
            "unknown option of .* 'relation'",
        ),
        (rk.ReductSelector(), {"method": lambda table, relation: None}, "returned None"),
        (rk.ReductSelector(), {"method": lambda table, relation: ["wnd"]}, "did you mean 'wind'"),
        (rk.ReductRuleClassifier(), {"include": ["wnd"]}, "did you mean 'wind'"),
        (rk.RoughTreeClassifier(), {"numeric": ["wind"]}, "taken as numeric"),
        (rk.CoveringRuleClassifier(), {"method": "lem"}, "did you mean 'lem2'"),
        (rk.CoveringRuleClassifier(), {"max_length": 0}, "max_length must be"),
        (rk.CoveringRuleClassifier("lem2"), {"max_length": 2}, "does not support max_length"),
    ],
)
def test_a_failed_fit_says_why_and_leaves_nothing_fitted(model, fault, message):
    x, y = split(rk.datasets.load("weather"))
    with pytest.raises(ValueError, match=message):
        model.fit(x, y).set_params(**fault).fit(x, y)
    with pytest.raises(NotFittedError):
        (getattr(model, "predict", None) or model.transform)(x)


def test_the_selector_passes_on_its_goal():
    zoo = rk.datasets.load("zoo")
    x, y = split(zoo)
    goal = {"measure": "entropy", "epsilon": 0.05}
    assert (
        rk.ReductSelector(**goal).fit(x, y).reduct_.attributes
        == rk.optimal_reduct(zoo, **goal).attributes
    )
    assert (
        rk.ReductSelector(method="forward", include=["domestic"], **goal)
        .fit(x, y)
        .transform(x)
        .shape[1]
        > 4
    )
    assert rk.ReductSelector(include=[14], **goal).fit(x.to_numpy(), y).get_support()[14]


def test_a_function_as_the_method():
    def first_two(table, relation):
        assert relation == rk.Tolerance()
        assert not table.numeric
        return table.attributes[:2]

    x, y = split(rk.datasets.load("iris"))
    found = rk.ReductSelector(method=first_two, costs=[1, 2, 3, 4]).fit(x, y).reduct_
    assert (found.attributes, found.cost, found.method, found.optimal) == (
        tuple(x)[:2],
        3,
        "first_two",
        False,
    )
    assert found.dependency == rk.dependency(rk.prepare(rk.datasets.load("iris"), "mdl"), found)
    assert rk.ReductSelector(method=lambda table: ["petal width"]).fit(
        x, y
    ).get_support().tolist() == [0, 0, 0, 1]
    goal = {
        "relation": rk.FuzzySimilarity(),
        "measure": "gini",
        "epsilon": 0.2,
        "include": ["sepal width"],
    }
    found = rk.ReductSelector(method=rk.optimal_reduct, **goal).fit(x, y).reduct_
    assert found == rk.optimal_reduct(rk.datasets.load("iris"), **goal)


@pytest.mark.parametrize("relation", [rk.Neighbourhood(0.15), rk.FuzzySimilarity()], ids=repr)
def test_numeric_relations_see_numbers_and_survive_a_grid_search(relation):
    wine = rk.datasets.load("wine")
    x, y = split(wine.take(np.random.default_rng(0).permutation(len(wine))))
    pipeline = make_pipeline(
        rk.ReductSelector(method="forward", relation=relation), MinMaxScaler(), SVC()
    )
    choices = {
        "reductselector__epsilon": [0, 0.1],
        "reductselector__measure": ["dependency", "entropy"],
    }
    search = GridSearchCV(pipeline, choices, cv=3, error_score="raise").fit(x, y)
    assert search.best_score_ > 0.9
    assert search.best_estimator_[0].cuts_ == {}
    rules = rk.ReductRuleClassifier(method="forward", relation=relation).fit(x, y)
    assert (
        rules.reduct_.attributes
        == rk.forward_reduct(wine, relation=relation).attributes
        == tuple(rules.cuts_)
    )
    assert rules.score(x, y) > 0.9


def test_nothing_is_binned_for_a_model_that_wants_numbers():
    x, y = split(rk.datasets.load("iris"))

    @rk.subset_loss(monotone=True)
    def unlike(table, attributes):
        assert table.numeric == table.attributes
        return float("petal width" not in attributes)

    for goal in ({"measure": unlike}, {"relation": rk.Pairwise(lambda a, b: abs(a - b) < 0.1)}):
        selector = rk.ReductSelector(method="forward", **goal).fit(x, y)
        assert selector.cuts_ == {}
        assert "petal width" in selector.reduct_.attributes


def test_a_classifier_names_the_rule_behind_a_prediction_and_its_rows():
    x, y = split(rk.datasets.load("iris"))
    model = rk.CoveringRuleClassifier(max_length=1).fit(x, y)
    rules, deciding = model.rules_, model.deciding_rule(x)
    assert rules["length"].max() == 1
    assert (rules["decision"][deciding] == model.predict(x)).all()
    for rule in rules.itertuples():
        assert (y[model.rows(x, rule.Index)] == rule.decision).sum() == rule.support


def test_conflicts_and_unmatched_rows():
    model = rk.ReductRuleClassifier().fit(*split(typed("00>p 00>q 00>q 01>p 10>r 11>q")))
    rows = pd.DataFrame([["0", "0"], ["1", "new"], ["new", None]], columns=["a", "b"])
    assert model.predict_proba(rows) == pytest.approx(
        np.array([[1 / 3, 2 / 3, 0], [0, 1 / 2, 1 / 2], [2 / 6, 3 / 6, 1 / 6]])
    )


def test_rules_show_intervals():
    rules = (
        rk.ReductRuleClassifier()
        .fit(pd.DataFrame({"宽": np.arange(60) / 2}), np.repeat(list("xyz"), 20))
        .rules_
    )
    assert rules["conditions"].tolist() == ["宽 ≤ 9.75", "9.75 < 宽 ≤ 19.75", "宽 > 19.75"]


def test_a_users_method_is_called_by_its_keywords_and_reports_the_goal():
    frame = rk.datasets.load("zoo").to_frame()

    def first(table, rng, epsilon, measure, relation):
        return table.attributes[: rng.integers(2, 3)]

    goal = {"measure": "entropy", "epsilon": 0.2}
    found = (
        rk.ReductSelector(method=first, **goal).fit(frame.iloc[:, :-1], frame.iloc[:, -1]).reduct_
    )
    loss = rk.loss(rk.datasets.load("zoo"), found.attributes, measure="entropy")
    assert (len(found), found.measure, found.epsilon, found.loss) == (
        2,
        "entropy",
        0.2,
        pytest.approx(loss),
    )


def test_a_users_answer_that_falls_short_is_measured_and_not_assumed():
    weather = rk.datasets.load("weather").to_frame()
    found = (
        rk.ReductSelector(method=lambda table: ["outlook"])
        .fit(weather.iloc[:, :-1], weather["play"])
        .reduct_
    )
    assert (found.dependency, found.loss, found.epsilon) == (4 / 14, 10 / 14, 0)


def test_a_proof_for_another_table_is_not_passed_on():
    zoo = rk.datasets.load("zoo")

    def on_a_sample(table):
        return rk.optimal_reduct(table.take(slice(10)))

    found = rk.ReductSelector(method=on_a_sample).fit(*split(zoo)).reduct_
    assert not found.optimal
    assert found.lower_bound == 0
    assert found.method == "on_a_sample"
    assert found.dependency == rk.dependency(zoo, found.attributes) < 1


@pytest.mark.parametrize("model", [rk.ReductSelector(), *COVERING, *(c() for c in CLASSIFIERS)])
def test_a_training_row_with_nothing_known_is_left_out(model):
    x, y = split(rk.datasets.load("wine"))
    expected = clone(model).fit(x, y)
    with pytest.warns(UserWarning, match="left out 1 of 179 training rows"):
        fitted = clone(model).fit(x.reindex(range(179)), [*y, y.iloc[0]])
    assert str(fitted) == str(expected)
    assert getattr(fitted, "reduct_", None) == getattr(expected, "reduct_", None)


def test_rules_get_cuts_where_a_numeric_search_found_what_mdl_does_not():
    x = pd.DataFrame({"length": [0.1, 0.2, 3.1, 3.2, 6.1, 6.2, 9.1, 9.2]})
    y = list("aabbaabb")
    model = rk.ReductRuleClassifier(relation=rk.FuzzySimilarity()).fit(x, y)
    assert model.cuts_ == {"length": (1.65, 4.65, 7.65)}
    assert model.predict(x).tolist() == y


def test_estimators_learn_from_a_year_and_not_from_a_patients_other_visit():
    years = np.arange(1900, 2020)
    x = pd.DataFrame({"patient_id": [f"P{k // 2}" for k in range(120)], "year": years})
    rows = np.random.default_rng(0).permutation(120)[:80]
    with pytest.warns(UserWarning, match="left out 'patient_id', which"):
        model = rk.CoveringRuleClassifier().fit(x.iloc[rows], years[rows] > 1960)
    assert model.score(x, years > 1960) > 0.95


def test_dominance_takes_its_orders_from_the_dtypes_of_x_and_y():
    car = rk.datasets.load("car")
    x, y = split(car)
    better = rk.Dominance()
    selector = clone(rk.ReductSelector(relation=better)).fit(x, y)
    assert selector.reduct_ == rk.optimal_reduct(car, relation=better)

    model = pickle.loads(pickle.dumps(rk.ReductRuleClassifier(relation=better).fit(x, y)))
    rules = rk.dominance_rules(car, better, selector.reduct_)
    assert model.classes_.tolist() == sorted(y.unique())
    assert model.predict(x).tolist() == rules.apply(x)["predicted"].tolist()
    with pytest.raises(ValueError, match=y.name):
        model.fit(x, y.astype(object))


def test_dominance_rules_compare_new_numbers_with_their_thresholds():
    x = np.array([[1.5, 7], [2.5, 7], [3.5, 7], [4.5, 7]])
    better = rk.Dominance({"x0": "down", "class": ["poor", "fair", "good"]})
    model = rk.ReductRuleClassifier(relation=better).fit(x, ["good", "fair", "fair", "poor"])
    assert model.reduct_.attributes == ("x0",)
    assert model.cuts_ == {}
    new = [[0, 1], [1.6, 1], [4.4, 1], [9, 1]]
    assert model.predict(new).tolist() == ["good", "fair", "poor", "poor"]


@pytest.mark.filterwarnings("ignore:.*chose no attribute")
def test_dominance_against_the_data_predicts_one_class():
    model = rk.ReductRuleClassifier(relation=rk.Dominance()).fit([[1.5], [2.5]], [1, 0])
    assert model.reduct_.attributes == ()
    assert model.predict([[1.5], [2.5]]).tolist() == [0, 0]
