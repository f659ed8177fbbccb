"""The `evaluate` notebook: its scores and words, and its section in two journals' styles."""

import json
import re
import shutil
import subprocess
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, activated, posix_only, roughkit
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import roughkit as rk
from roughkit.experiments import Run, cross_validate, rank_methods
from roughkit.preparation import BINNINGS

from studies.evaluate import experiment, findings, prose, protocol, tables
from studies.evaluate.design import Design
from studies.evaluate.rounds import Noise
from studies.evaluate.scores import METRIC_TITLES, macro_auc, pairs_won, pooled

SMALL = {
    "classifiers": ["knn"],
    "metrics": ["accuracy"],
    "folds": 3,
    "test_share": None,
    "repeats": 1,
    "select_on_all_rows": False,
    "group_duplicates": False,
    "label_noise": [0],
    "attribute_noise": [0],
    "binning": "quantile",
    "level": 0.05,
    "test": "wilcoxon",
    "time_limit": 60,
    "seed": 0,
}
STYLES = {"IEEEtran": ("journal", "IEEEtran"), "elsarticle": ("preprint,12pt", "elsarticle-num")}
needs_tex = pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="needs pdfLaTeX, IEEEtran and elsarticle"
)


def designed(methods, datasets, **changes):
    return Design(Run("evaluate", methods=methods, datasets=datasets, **SMALL | changes))


def evaluated(methods, datasets, **changes):
    design = designed(methods, datasets, **changes)
    runs = experiment.add_matched_sizes(design, experiment.run_own_sizes(design))
    return SimpleNamespace(design=design, runs=runs, rounds=experiment.score_rounds(runs))


def protocol_text(design):
    paragraphs = protocol.protocol(design, experiment.describe_splits(design), tests={})
    return prose.as_text(" ".join(paragraphs))


def test_pooled_scores_are_scikit_learns():
    # Class 0 is never predicted, and class 4 is never true.
    truth, predicted = np.random.default_rng(0).integers([[0], [1]], [[4], [5]], (2, 60))
    folds = [
        metrics.confusion_matrix(truth[k::20], predicted[k::20], labels=range(6)) for k in range(20)
    ]
    expected = {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.recall_score(
            truth, predicted, labels=range(4), average="macro"
        ),
        "precision": metrics.precision_score(truth, predicted, average="macro", zero_division=0),
        "recall": metrics.recall_score(truth, predicted, labels=range(4), average="macro"),
        "f1": metrics.f1_score(truth, predicted, average="macro"),
        "kappa": metrics.cohen_kappa_score(truth, predicted),
    }
    assert pooled(folds) == pytest.approx({name: 100 * value for name, value in expected.items()})


def test_auc_is_scikit_learns_within_a_fold_and_ignores_the_folds_scales():
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 3
    scores = rng.integers(1, 4, (60, 3)) + np.eye(3)[labels]  # with many ties
    expected = [metrics.roc_auc_score(labels == k, scores[:, k]) for k in range(3)]
    assert macro_auc([pairs_won(scores, labels)]) == pytest.approx(100 * np.mean(expected))
    two_scales = [pairs_won(scores, labels), pairs_won(scores + 100, labels)]
    assert macro_auc(two_scales) == pytest.approx(100 * np.mean(expected))
    with_absent_class = np.column_stack([scores, np.zeros(60)])
    assert macro_auc([pairs_won(with_absent_class, labels)]) == macro_auc(two_scales)
    assert np.isnan(macro_auc([[], []]))


def folds_of(cv_round):
    return [row["it"] for row in cv_round.for_each_fold(lambda fold: [{"it": fold}])]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("classifier", ["knn", "svm", "cart", "naive_bayes", "rules"])
def test_every_classifier_scores_the_true_class_highest(here, classifier, classes):
    iris = rk.datasets.load("iris").take(slice(150 - 50 * classes, None))  # 2 lacks the first class
    fold = folds_of(designed(["all"], [{"table": iris, "name": "x"}]).round("x", 0, Noise()))[0]
    labels = fold.test.decision_codes
    assert macro_auc([pairs_won(fold.class_scores(None, classifier), labels)]) > 85
    assert macro_auc([pairs_won(fold.class_scores([], classifier), labels)]) == 50


def test_a_hold_out_is_stratified_and_new_in_each_round(here):
    design = designed(["all"], ["zoo"], test_share=0.3, repeats=2)
    class_sizes = np.bincount(design.run.tables["zoo"].decision_codes)
    tested = []
    for repeat in (0, 1, 0):
        [fold] = folds_of(design.round("zoo", repeat, Noise()))
        assert len(fold.test) == 30
        assert len(fold.train) == 71
        assert set(fold.train.index).isdisjoint(fold.test.index)
        in_test = np.bincount(fold.test.decision_codes, minlength=len(class_sizes))
        assert np.abs(in_test - 0.3 * class_sizes).max() < 1
        tested.append(list(fold.test.index))
    assert tested[0] != tested[1]
    assert tested[0] == tested[2]
    assert "hold-out of 30% of the rows. This was run twice" in protocol_text(design)


def test_a_hold_out_can_keep_twins_together_and_needs_rows_on_both_sides(here):
    grouped = designed(["all"], ["zoo"], test_share=0.3, group_duplicates=True)
    assert experiment.describe_splits(grouped)["twins"].item() == 0
    with pytest.raises(ValueError, match="weather has too few rows for test_share 0.01"):
        experiment.describe_splits(designed(["all"], ["weather"], test_share=0.01))


def test_the_lead_tells_of_a_difference_that_shows_only_under_noise(here):
    methods = [{"function": "all", "label": label} for label in ("Mine", "Theirs")]
    design = designed(methods, ["iris"], label_noise=[0, 0.1, 0.2])
    level = rank_methods(pd.DataFrame({"Mine": range(8), "Theirs": range(8)}))
    beaten = rank_methods(pd.DataFrame({"Mine": range(1, 9), "Theirs": range(8)}))
    tests = dict(zip(design.cases, [level, level, beaten], strict=True))
    assert findings.first_in_all_tests(design, tests) == (
        "With that classifier and no noise, Mine is not significantly better "
        "or worse than any other method. In the 2 other tests, with another share of noise, it is "
        "significantly worse than Theirs (in 1 test)."
    )
    tests = dict.fromkeys(design.cases, level)
    assert findings.first_in_all_tests(design, tests).endswith("differs significantly from none.")


def test_the_tables_of_tests_give_one_answer(here):
    design = designed(["all"], ["iris"])
    test = rank_methods(pd.DataFrame(np.outer(range(1, 10), range(3)), columns=list("abc")))
    against = tables.against_first(test, "a")
    assert list(against.columns.get_level_values(1)).count("Holm p") == 1
    assert against["Wilcoxon's test", "Holm p"].tolist() == [3 * 2 / 2**9] * 2
    assert against["Answer", "differ"].all()
    assert "critical F" not in tables.friedman(design, {design.main_case: test})


@pytest.mark.parametrize("honest_score", [np.nan, 80])
def test_a_method_that_fails_on_all_rows_gets_no_sentence_on_optimism(here, honest_score):
    design = designed(["all"], ["iris"])
    row = {"dataset": "iris", "method": "all", "classifier": "knn", "repeat": 0, "size": 4}
    row |= Noise()._asdict()
    honest = pd.DataFrame([row | dict.fromkeys(METRIC_TITLES, honest_score)])
    failed = pd.DataFrame([row | dict.fromkeys(METRIC_TITLES, np.nan)])
    assert findings.optimism(design, tables.optimistic_summary(design, honest, failed)) == ""
    assert tables.optimistic_scores(honest, failed, "accuracy")["all"].isna().iloc[1]


def test_only_the_paper_cuts_the_chosen_attributes_short():
    chosen = tuple(f"attribute {k}" for k in range(20))
    selections = pd.DataFrame([{"dataset": "x", "method": "m", "size": 20, "chosen": chosen}])
    whole = tables.most_chosen(selections, "m")["attributes"].item()
    assert whole == ", ".join(f"{name} (100%)" for name in chosen)
    printed = tables.most_chosen(selections, "m", tables.LINE_LETTERS)["attributes"].item()
    assert printed.endswith("attribute 2 (100%) and 17 more")


def test_tables_as_papers_print_them():
    scores = {"a": [80, 90, 70, 70], "b": [90, 90, 69.98, 70], "c": [50, 60, 99, np.nan]}
    rounds = (
        pd.DataFrame(scores)
        .assign(dataset=list("xxyy"))
        .melt("dataset", None, "method", "accuracy")
    )
    cells, bold = tables.score_table(rounds, "accuracy")
    assert cells.fillna("-").to_numpy().tolist() == [
        ["85.0 ± 7.1", "90.0 ± 0.0", "55.0 ± 7.1"],
        ["70.0 ± 0.0", "70.0 ± 0.0", "-"],
        ["77.5", "80.0", "-"],
        ["2.00", "1.00", "3.00"],  # on x alone
        ["-", "0/1/1", "1/0/0"],  # from the first method's side
    ]
    assert bold.to_numpy().tolist() == [
        [False, True, False],
        [True, True, False],
        [False, True, False],
    ]
    one_round = tables.score_table(rounds[::2], "accuracy").cells
    assert one_round.loc["x"].tolist() == ["80.0", "90.0", "50.0"]
    chosen = pd.Series([("p", "q"), ("q",), (), ()])
    assert tables.mean_jaccard(chosen) == pytest.approx((1 / 2 + 1) / 6)


def test_the_protocol_counts_the_folds_that_ran_and_names_every_setting(here):
    @rk.subset_loss(monotone=True)
    def fewest(table, attributes):
        return -len(attributes)

    def gauss(sigma):
        return rk.Pairwise(lambda x, y: np.exp(-((x - y) ** 2) / sigma), combine="product")

    methods = [
        {"function": "forward", "label": "G", "relation": gauss, "grid": {"sigma": [0.1, 0.2]}},
        {"function": "forward", "label": "S", "measure": fewest},
        *("genetic", {"function": "ant_colony", "options": {"ants": 3}}, "baselines.py:relieff"),
    ]
    text = protocol_text(designed(methods, ["iris"], folds=150))
    wanted = [
        "stratified 50-fold",
        "population = 24 and generations = 20",
        "ants = 3 and rounds = 6",
        "(Kononenko, 1994)",
        "the gauss similarity on each attribute, joined by product",
        "we tuned sigma over {0.1, 0.2}",
        "fewest measure",
        "as many attributes as “G”",
        "covers all its calls",
        "was 1.3% in iris",
        "from the UCI repository",
    ]
    assert [words for words in wanted if words not in text] == []


@pytest.mark.parametrize("name", rk.METHODS)
def test_every_search_has_its_words(name):
    assert prose.paragraph("method", "search_name", search=name)


@pytest.mark.parametrize("name", BINNINGS)
def test_every_binning_has_its_words(name):
    assert prose.paragraph("method", "bins", binning=name)


def test_the_templates_cite_just_the_works_of_the_bib_file():
    templates = "".join(path.read_text("utf-8") for path in prose.TEMPLATES.glob("*.jinja"))
    cited = sorted(set(re.findall(r'cite\("(\w+)"\)', templates)))
    bib = prose.REFERENCES.read_text("utf-8")
    assert cited == re.findall(r"(?m)^@\w+\{(\w+),", bib)
    saved = prose.bibliography(f"\0cite:{key}\0" for key in cited)
    assert f"Version {rk.__version__}" in saved
    bib = bib.replace("ROUGHKIT_VERSION", rk.__version__)
    entries = [line for line in bib.splitlines() if line and not line.startswith("%")]
    assert saved.splitlines() == entries


def test_a_label_stays_as_it_was_typed_in_a_caption(here):
    design = designed([{"function": "all", "label": "β {{ 1 + 1 }}\nmine"}], ["iris"])
    found = prose.caption(
        "against_first", design=design, case=design.main_case, pairs=3, on_test=""
    )
    assert found.title.startswith("β {{ 1 + 1 }} mine against each method with the 3 nearest")


def test_the_first_method_is_told_whom_it_beats_and_who_beats_it():
    scores = pd.DataFrame(np.outer(range(1, 10), range(3)), columns=["low", "mid", "high"])
    test = rank_methods(scores, highest_first=True)
    assert findings.about_first("mid", test) == (
        "mid is significantly better than low, and worse than high."
    )
    assert findings.about_first("high", test) == "high is significantly better than mid and low."
    assert findings.about_first("low", test) == "low is significantly worse than high and mid."


def test_the_protocol_uses_labels_and_names_measures_and_identifiers(here):
    @rk.subset_loss(monotone=True)
    def fewest(table, attributes, weight=2):
        return -weight * len(attributes)

    def hidden(table, k=1):
        return table.attributes[:k]

    methods = [{"function": hidden, "label": "Mine", "grid": {"k": [1, 2]}}]
    methods += [{"function": "forward", "label": "A", "measure": fewest}]
    methods += [{"function": "forward", "label": "B", "measure": partial(fewest, weight=3)}]
    methods += [
        {"function": "forward", "label": "C", "measure": fewest, "grid": {"weight": [4, 5]}}
    ]
    frame = rk.datasets.load("iris").to_frame()
    frame.insert(0, "sample_id", [f"s{k}" for k in range(150)])
    with pytest.warns(match="left out 'sample_id'"):
        design = designed(methods, [{"table": frame, "name": "flowers"}])
    text = protocol_text(design)
    wanted = [
        "For “Mine”, we tuned k over {1, 2}.",
        "weight = 2",
        "fewest (weight = 3)",
        "sample_id in flowers",
    ]
    wanted += ["the fewest measure and ε = 0. For “C”, we tuned weight over {4, 5}."]
    assert [words for words in wanted if words not in text] == []
    assert "hidden" not in text


@pytest.mark.parametrize(("test", "level"), [("wilcoxon", 0.05), ("nemenyi", 0.001)])
@pytest.mark.parametrize("methods", [2, 3, 6])
def test_a_test_is_called_powerless_just_when_a_clean_sweep_finds_nothing(methods, test, level):
    for datasets in range(5, 12):
        scores = pd.DataFrame(np.outer(np.arange(1, datasets + 1), np.arange(methods)))
        found = rank_methods(scores, level=level, test=test)
        assert bool(findings.powerless(found, scores, level)) != found.pairs["differ"].any()


def test_captions_name_the_test_that_decided():
    mixed = pd.DataFrame(np.tile(np.eye(3), (3, 1)))
    swept = pd.DataFrame(np.outer(range(1, 10), range(3)))
    assert findings.decided_by(rank_methods(mixed), 0.05).startswith("Friedman's")
    assert findings.decided_by(rank_methods(mixed[[0, 1]]), 0.05).startswith(
        "Wilcoxon's test decides"
    )
    assert findings.decided_by(rank_methods(swept), 0.05).startswith("Wilcoxon's test with Holm's")
    assert findings.decided_by(rank_methods(swept, test="nemenyi"), 0.05).startswith("Nemenyi's")


def test_a_high_mean_does_not_hide_a_low_rank():
    scores = pd.DataFrame({"a": [99, 70, 70], "b": [50, 71, 71], "c": [60, 70, 72], "d": [1, 1, 1]})
    assert findings.standing("a", scores) == (
        "a is 3rd of the 4 methods by mean rank (2.17). "
        "In data sets won and lost, it is ahead of d (3–0); level with c (1–1); behind b (1–2)."
    )
    assert findings.standing("a", scores[:1]) == ""
    assert findings.standing("a", scores.assign(a=np.nan)) == ""


@pytest.mark.parametrize(
    ("methods", "changes", "message"),
    [
        (["all", "baselines.py:mrmr"], {}, "put a method that chooses first"),
        ([{"function": "forward", "size": "match"}], {}, "put a method that chooses first"),
        (["forward", {"function": "genetic", "size": 2}], {}, "column order"),
        (["all"], {"classifiers": ["forest"]}, "unknown classifier 'forest'"),
        (["all"], {"metrics": ["mcc"]}, "metrics takes"),
        (["all"], {"metrics": ["auc"], "folds": "loo"}, "auc compares the test rows of one fold"),
        (["all"], {"test_share": 30}, "test_share must lie between 0 and 1"),
        (["forward", {"function": "local_search", "size": 2}], {}, "cannot take a size"),
        (["all"], {"level": 5}, "level must be"),
        (["all"], {"test": "t"}, "unknown test"),
    ],
)
def test_a_mistake_is_refused_before_the_work(here, methods, changes, message):
    with pytest.raises(ValueError, match=message):
        designed(methods, ["iris"], **changes)


@pytest.mark.slow
def test_all_attributes_equal_a_plain_pipeline(here):
    table = rk.datasets.load("credit-approval")
    frame = table.to_frame()
    numbers = list(table.numeric)
    words = [name for name in table.attributes if name not in numbers]
    models = {
        "knn": KNeighborsClassifier(3),
        "svm": SVC(),
        "cart": DecisionTreeClassifier(random_state=0),
        "naive_bayes": GaussianNB(),
        "ExtraTreesClassifier": ExtraTreesClassifier(3, random_state=0),
    }
    runs = evaluated(
        ["all"], ["credit-approval"], classifiers=[*list(models)[:4], ExtraTreesClassifier(3)]
    ).runs
    frame[words] = frame[words].astype(object).fillna("").astype(str)
    coding = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), words),
    )
    folds = [
        row["it"]
        for row in cross_validate(lambda fold: [{"it": fold}], table, "credit-approval", folds=3)
    ]
    for row in runs.itertuples():
        train = frame.loc[folds[row.fold].train.index]
        test = frame.loc[folds[row.fold].test.index]
        predicted = (
            make_pipeline(coding, models[row.classifier])
            .fit(train, train[table.decision])
            .predict(test)
        )
        assert row.confusion == metrics.confusion_matrix(test[table.decision], predicted).tolist()
    assert len(runs) == 15


@pytest.mark.slow
def test_leave_one_out_and_a_test_file(here):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [24, 6])
    frame = pd.DataFrame(rng.normal(y[:, None], 1, (30, 2)), columns=["u", "v"]).assign(y=y)
    model = make_pipeline(MinMaxScaler(), KNeighborsClassifier(3))
    found = evaluated(
        ["all"],
        [{"table": frame, "name": "one"}, {"table": frame[::2], "test": frame[1::2]}],
        folds="loo",
    )
    X = frame[["u", "v"]]
    alone = cross_val_predict(model, X, y, cv=LeaveOneOut())
    given = model.fit(X[::2], y[::2]).predict(X[1::2])
    expected = [
        metrics.balanced_accuracy_score(y, alone),
        metrics.balanced_accuracy_score(y[1::2], given),
    ]
    assert found.rounds["balanced_accuracy"].tolist() == pytest.approx(100 * np.array(expected))
    text = protocol_text(found.design)
    assert "leave-one-out cross-validation for one; a separate test set for" in text


@pytest.mark.slow
def test_copies_of_rows_are_counted_and_can_be_kept_together(here):
    rng = np.random.default_rng(0)
    frame = (
        pd.DataFrame(rng.normal(size=(60, 4))).add_prefix("x").assign(y=rng.integers(2, size=60))
    )
    thrice = pd.concat([frame] * 3, ignore_index=True)
    leaky = evaluated(["all"], [thrice], classifiers=["cart"], folds=5)
    splits = experiment.describe_splits(leaky.design)
    assert leaky.rounds["accuracy"].item() > 90
    assert splits["twins"].item() > 90
    assert "group_duplicates" in findings.cautions(leaky.design, splits)[0]
    honest = evaluated(["all"], [thrice], classifiers=["cart"], folds=5, group_duplicates=True)
    assert honest.rounds["accuracy"].item() < 65
    assert "No test row had a twin" in protocol_text(honest.design)


@pytest.mark.slow
def test_a_selector_gains_nothing_on_noise_and_its_library_is_quiet(here, capfd):
    X = np.random.default_rng(0).normal(size=(80, 1500))
    y = np.arange(80) % 2
    runs = evaluated(
        [SelectKBest(k=20)], [pd.DataFrame(X).add_prefix("x").assign(flat=1.5, y=y)], repeats=2
    ).runs
    assert "Warning" not in capfd.readouterr().err
    leaked = cross_val_score(
        KNeighborsClassifier(3), SelectKBest(k=20).fit_transform(X, y), y, cv=3
    )
    assert set(runs["status"]) == {"ok"}
    assert runs["accuracy"].mean() < 62
    assert leaked.mean() > 0.68


@pytest.mark.slow
def test_selection_on_all_rows_is_optimistic_and_says_so_beside_the_honest_score(here):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 600))).add_prefix("x")
    methods = [SelectKBest(k=20), "all", "baselines.py:relieff"]
    out = whole_page(
        here,
        methods,
        [{"table": noise.assign(y=np.arange(60) % 2), "name": "noise"}],
        metrics=["auc", "precision", "recall"],
        test_share=0.4,
        repeats=3,
        select_on_all_rows=True,
    )
    runs = pd.read_csv(out / "runs.csv")
    assert set(runs["status"]) == {"ok"}
    chosen = runs[runs["method"] == "SelectKBest"].groupby("experiment")["attributes"].nunique()
    assert chosen.to_dict() == {"evaluation": 3, "optimistic": 1}
    assert set(runs["size"][runs["method"] == "relieff"]) == {20}

    summary = pd.read_csv(out / "optimistic_summary.csv", index_col=[0, 1])["macro AUC (%)"]
    assert summary["SelectKBest", "training rows"] < 65
    assert summary["SelectKBest", "all rows (optimistic)"] > 80
    assert summary["all", "training rows"] == summary["all", "all rows (optimistic)"]
    honest = pd.read_csv(out / "summary.csv", index_col=0)["macro AUC (%)"]
    assert honest["SelectKBest"] == summary["SelectKBest", "training rows"]
    for metric in ("auc", "precision", "recall"):
        table = pd.read_csv(out / f"optimistic_{metric}_knn.csv")
        assert table["chosen on"].tolist() == ["training rows", "all rows (optimistic)"]
    assert "marked optimistic" in (out / "protocol.tex").read_text("utf-8")
    assert "more" not in (out / "attributes.csv").read_text("utf-8")
    assert "more" in (out / "attributes.tex").read_text("utf-8")
    assert "optimistic_auc_knn.tex" in (out / "section.tex").read_text("utf-8")
    assert "optimistic_recall_knn.tex" in (out / "appendix.tex").read_text("utf-8")


@pytest.mark.slow
def test_size_takes_the_first_attributes_in_the_methods_order(here):
    def backwards(table):
        return table.attributes[::-1]

    def uneven(table):
        return table.attributes[: 1 + len(table) % 2]

    sized = [{"function": backwards, "size": size, "label": str(size)} for size in (2, "match")]
    found = evaluated(
        [uneven, *sized, {"function": SelectKBest, "size": "match"}, "baselines.py:mrmr"], ["wine"]
    )
    selections = experiment.selections_of(found.design, found.runs)
    chosen = selections.pivot(index="fold", columns="method", values="chosen")
    sizes = chosen.map(len)
    assert set(chosen["2"]) == {found.design.run.tables["wine"].attributes[:-3:-1]}
    assert sizes["uneven"].nunique() > 1
    for name in ("match", "SelectKBest", "mrmr"):
        assert sizes[name].equals(sizes["uneven"])
    scores = experiment.score_first_attributes(found.design, selections)
    curve = scores.set_index(["method", "count"])["accuracy"]
    assert curve["2", 2] == found.rounds.set_index("method")["accuracy"]["2"]
    assert curve["mrmr", 13] == curve["2", 13]


@pytest.mark.slow
def test_tuning_and_failures(here):
    def named(table, column):
        assert len(table) <= 100, "it saw held-out rows"
        return [table.attributes[column]]

    def broken(table):
        raise KeyError("gone")

    tuned = {"function": named, "grid": {"column": [1, 3, 0]}}
    found = evaluated([tuned, broken], ["iris"], classifiers=["cart", LogisticRegression(C=-1)])
    good = found.runs[found.runs["status"] == "ok"]
    assert (
        good[["method", "classifier", "tuned"]].to_numpy().tolist()
        == [["named", "cart", "column = 3"]] * 3
    )
    notes = tables.failures(found.runs)["note"]
    assert notes[0].startswith("in LogisticRegression")
    assert notes[1].startswith("KeyError: 'gone' (test_evaluate.py")
    assert tables.means_over_datasets(found.rounds).empty


def whole_page(here, methods, datasets, **changes):
    """Every cell of the notebook, without a kernel. Returns the run's folder."""
    given = SMALL | changes | {"methods": methods, "datasets": datasets}
    notebook = json.loads((ROOT / "notebooks" / "evaluate.ipynb").read_text("utf-8"))
    variables = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), variables)
        if "parameters" in cell["metadata"].get("tags", []):
            variables |= given | {"output_dir": "out", "n_jobs": 1}
    return next(here.glob("out/**/section.tex")).parent


@pytest.mark.slow
@needs_tex
def test_users_models_odd_names_a_binned_table_and_a_failure_reach_the_paper(here):
    @rk.row_loss(monotone=True)
    def nearest_enemy(related, own, labels):
        return (related * (own != labels)).max(axis=1)

    def gauss(sigma):
        return rk.Pairwise(lambda x, y: np.exp(-((x - y) ** 2) / sigma))

    def broken(table):
        raise KeyError("gone")

    iris = rk.datasets.load("iris")
    parts = [
        {"table": iris.take(slice(k, None, 5)), "name": f"#{k} 100% & $x_1$"} for k in range(4)
    ]
    mine = {
        "function": "forward",
        "label": "β_{1} ~ me",
        "relation": gauss,
        "measure": nearest_enemy,
    }
    methods = [
        mine | {"grid": {"sigma": [0.05, 0.2], "epsilon": [0, 0.3]}},
        "all",
        "baselines.py:fcbf",
        broken,
    ]
    binned = {"table": rk.discretize(iris), "name": "bins"}
    out = whole_page(
        here,
        methods,
        [*parts, binned],
        folds=2,
        test="nemenyi",
        level=0.1,
        attribute_noise=[0, 0.3],
        select_on_all_rows=True,
    )
    runs = pd.read_csv(out / "runs.csv")
    assert set(runs["method"][runs["status"] != "ok"]) == {"broken"}
    assert (out / "grid_1_sigma_epsilon.pdf").exists()
    assert [path.name for path in out.glob("grid_*.csv")] == ["grid_1_sigma.csv"]
    text = (out / "protocol.tex").read_text(encoding="utf-8")
    assert "bins had been binned before" in text
    assert "decided by Nemenyi" in text
    assert r"nearest\_enemy measure" in text
    saved = "".join(
        path.read_text("utf-8") for path in out.glob("*.csv") if path.name != "runs.csv"
    )
    sentences = re.sub(r"(?s)\\begin.*?\\end", "", (out / "section.tex").read_text("utf-8"))
    quoted = set(map(float, re.findall(r"\d+\.\d+", sentences)))
    assert quoted
    assert quoted <= set(map(float, re.findall(r"\d+(?:\.\d+)?", saved)))
    assert "attribute noise" in (out / "tests.tex").read_text(encoding="utf-8")
    assert every_file_is_in_the_paper(out)
    compile_section(out, here, "IEEEtran")


@pytest.mark.slow
def test_one_method_on_one_test_file_gives_no_advice_to_the_paper(here):
    frame = rk.datasets.load("weather").to_frame()
    out = whole_page(here, ["all"], [{"table": frame[:10], "test": frame[10:]}])
    assert (out / "tests.tex").read_text().endswith("\nNo test of significance was made.\n")


def manual(page, folder):
    """Save each block of a page that begins with its file's name."""
    text = (ROOT / "docs" / page).read_text()
    for code, name in re.findall(r"(?ms)^```\w+\n([#%] (\S+\.\w+)\n.*?)^```", text):
        (folder / name).write_text(code)
    return text


def compile_section(results, folder, style):
    """Fail on an error, a lost reference, anything off the page, or text of under 6 points."""
    options, bibliography = STYLES[style]
    shutil.copytree(results, folder / "run", dirs_exist_ok=True)
    # graphicx passes every scale factor, of a table or a figure, through this macro.
    (folder / f"{style}.tex").write_text(
        rf"""\documentclass[{options}]{{{style}}}\usepackage{{booktabs, graphicx}}
        \makeatletter\let\scaled\Gscale@box
        \def\Gscale@box#1{{\typeout{{SCALE #1 \f@size}}\scaled{{#1}}}}\makeatother
        \begin{{document}}\section{{Experiments}}\input{{run/section}}End.\label{{end}}
        \bibliographystyle{{{bibliography}}}\bibliography{{run/references}}
        \clearpage\input{{run/appendix}}
        \end{{document}}"""
    )
    for command in ["pdflatex", "bibtex", "pdflatex", "pdflatex"]:
        done = subprocess.run([command, style], cwd=folder, capture_output=True, input=b"")
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
    log = (folder / f"{style}.log").read_text(errors="replace")
    assert not re.findall(
        r"Overfull.*|Float too large.*|.* undefined on .*|Missing character.*", log
    )
    section = (results / "section.tex").read_text("utf-8")
    labels = (folder / f"{style}.aux").read_text("latin-1")
    floats = re.findall(r"\\label\{(.*?)\}", section)
    assert set(floats) == set(re.findall(r"\\ref\{(.*?)\}", section))
    pages = {
        name: int(page)
        for name, page in re.findall(r"\\newlabel\{(.*?)\}\{\{.*?\}\{(\d+)\}", labels)
    }
    assert max(pages[name] for name in floats) <= pages["end"]
    # A figure's text has 10 points, or 8.5 at least, before it is scaled.
    sizes = [
        float(scale) * min(float(size), 10)
        for scale, size in re.findall(r"SCALE ([\d.]+) ([\d.]+)", log)
    ]
    assert len(sizes) > 10
    assert min(sizes) >= 6


def every_file_is_in_the_paper(results):
    paper = "".join(
        (results / name).read_text(encoding="utf-8") for name in ("section.tex", "appendix.tex")
    )
    files = {path.name for path in results.iterdir() if path.suffix in (".tex", ".pdf")}
    left = {
        name
        for name in files
        if f" {name}}}" not in paper and name.replace(".tex", "_part_1.tex") not in files
    }
    return left == {"section.tex", "appendix.tex", "failures.tex"}


@pytest.mark.slow
@needs_tex
@pytest.mark.parametrize("style", STYLES)
def test_the_committed_run_is_legible_in_a_journal(tmp_path, style):
    assert every_file_is_in_the_paper(ROOT / "results" / "evaluate")
    compile_section(ROOT / "results" / "evaluate", tmp_path, style)


@pytest.mark.slow
@needs_tex
@posix_only
def test_the_manual_ends_in_a_pdf(here):
    commands = re.search(r"(?s)```console\n(.*?)```", manual("evaluate.md", here))[1]
    done = subprocess.run(
        ["bash", "-ec", commands], env=activated(), capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert (here / "paper.pdf").exists()
    out = here / "paper" / "evaluate"
    runs = pd.read_csv(out / "runs.csv")
    tests = (out / "tests.tex").read_text()
    assert len(runs) == 5 * 4 * 2 * 2 * 2
    assert set(runs["status"]) == {"ok"}
    assert (
        sum(np.sum(json.loads(text)) for text in runs.query("dataset == 'iris'")["confusion"])
        == 150 * 4 * 2 * 2
    )
    assert r"20\% label noise" in tests
    assert "needs" not in tests
    assert "needs" in (out / "evaluate.html").read_text("utf-8")
    assert (out / "f1_knn.csv").exists()
    assert (out / "grid_1_k.pdf").exists()
    assert every_file_is_in_the_paper(out)
    for style in STYLES:
        compile_section(out, here, style)

    done = roughkit("verify", "evaluate", "--results", "paper", cwd=here)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_the_manuals_search_measure_and_relation_work_in_an_entry(here):
    manual("your-algorithm.md", here)
    (here / "ours.py").rename(here / "search.py")
    manual("your-model.md", here)
    entry = {
        "function": "search.py:backward",
        "options": {"measure": "ours.py:outvoted", "epsilon": 0.05},
    }
    entry["relation"] = "ours.py:CloseRanks"
    given = {"methods": [entry], "datasets": ["iris"], "alphas": [0], "repeats": 1, "folds": 2}
    (here / "ours.yml").write_text(json.dumps(given))
    done = roughkit("run", "compare", "-f", "ours.yml", "--out", "out", cwd=here)
    assert done.returncode == 0, done.stderr
    runs = pd.read_csv(here / "out" / "compare" / "runs.csv")
    assert runs["goal"][0] == "outvoted within ε = 0.05 under CloseRanks (share 0.1)"
    assert runs["minimal"].all()
    assert (runs["optimum is"] == "proven").all()
    assert (runs["accuracy"] > 85).all()


@pytest.mark.slow
def test_dominance_and_local_search_choose_in_each_fold_and_have_their_words(here):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((60, 3)), columns=["income", "noise", "debt"])
    frame["rating"] = np.where(frame["income"] > frame["debt"], "good", "bad")
    orders = {"debt": "down", "rating": ["bad", "good"]}
    methods = [
        {"function": "optimal", "relation": "dominance", "options": {"orders": orders}},
        {"function": "local_search", "relation": rk.Dominance(orders), "options": {"steps": 20}},
        {"function": "forward", "relation": "dominance"},
    ]
    found = evaluated(methods, [{"table": frame, "name": "loans"}])
    worked = found.runs[found.runs["method"] != "forward"]
    # On three bins, income and debt would leave clashes.
    assert [set(order) for order in worked["order"]] == [{"income", "debt"}] * 6
    assert "'rating' has no order" in tables.failures(found.runs)["note"].item()
    text = protocol_text(found.design)
    assert "under the dominance relation (Greco, Matarazzo and Słowiński, 2001)" in text
    assert text.count("the orders (debt: down; rating: (bad, good))") == 2
    assert "local search with weights (Gao and others, 2015)" in text
