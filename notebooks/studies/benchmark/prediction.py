"""How well short rules predict and how long they take, beside a decision tree of scikit-learn."""

import math
from functools import partial
from typing import Any

import pandas as pd
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import roughkit as rk
from roughkit.experiments import Rows, Run, rng_for, say, timed

from studies.benchmark.races import Side, race_row
from studies.benchmark.timing import LEAST_SECONDS, require, rounds

FOLDS = 5
DATASETS = [
    "breast-cancer-wisconsin",
    "car",
    "credit-approval",
    "dermatology",
    "hepatitis",
    "house-votes-84",
    "ionosphere",
    "iris",
    "tic-tac-toe",
    "wdbc",
    "wine",
]
ACCURACY_CASES = [{"dataset": dataset} for dataset in DATASETS]

SHORT_RULES = "short rules"
SMALL_TREE = "tree of that size"
FULL_TREE = "full tree"
REDUCT_RULES = "a smallest reduct's rules"

ATTRIBUTES = 15
RANDOM_LABELS = 0.1  # the share of a timed table's labels that are drawn at random
LEAST_FIT = 0.7  # of its rows, which a timed list must decide rightly


def rule_accuracy(dataset: str, seed: int) -> Rows:
    """Each learner's accuracy on each held-out fold, and its number of rules or leaves."""
    frame = rk.datasets.load(dataset).to_frame()
    frame = frame.dropna(subset=frame.columns[:-1], how="all")  # our estimators would warn of these
    X = frame.iloc[:, :-1]
    y = frame.iloc[:, -1].astype(str)
    numbers = pd.get_dummies(X, dtype=float)  # the tree takes no categories
    rows = []
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(X, y)
    for fold, (train, test) in enumerate(folds):
        short = rk.CoveringRuleClassifier().fit(X.iloc[train], y.iloc[train])
        reduct = rk.ReductRuleClassifier(method="optimal").fit(X.iloc[train], y.iloc[train])
        for learner, model in [(SHORT_RULES, short), (REDUCT_RULES, reduct)]:
            accuracy = model.score(X.iloc[test], y.iloc[test])
            rows.append(_accuracy_row(learner, fold, accuracy, len(model.rules_)))
        for learner, leaves in [(SMALL_TREE, max(len(short.rules_), 2)), (FULL_TREE, None)]:
            tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=seed)
            tree.fit(numbers.iloc[train], y.iloc[train])
            accuracy = tree.score(numbers.iloc[test], y.iloc[test])
            rows.append(_accuracy_row(learner, fold, accuracy, int(tree.get_n_leaves())))
    return rows


def _accuracy_row(learner: str, fold: int, accuracy: float, size: int) -> dict[str, Any]:
    return {"work": learner, "repeat": fold, "accuracy": 100 * accuracy, "size": size}


def show_accuracy(run: Run, scores: pd.DataFrame) -> None:
    learners = [SHORT_RULES, SMALL_TREE, FULL_TREE, REDUCT_RULES]
    means = scores.pivot_table(values=["accuracy", "size"], index="dataset", columns="work")
    means.loc["mean"] = means.mean()
    accuracy = means["accuracy"][learners]
    sizes = means["size"][learners]
    table = accuracy.add_suffix(" (%)").join(sizes.add_suffix(": rules or leaves"))
    run.table("rule_accuracy", table.round(1).rename_axis(index="table", columns=None))
    results = [
        f"{learner} {accuracy.loc['mean', learner]:.1f}% with {sizes.loc['mean', learner]:.1f}"
        for learner in learners
    ]
    say(f"The mean accuracy, with the mean number of rules or leaves: {'; '.join(results)}.")


def speed_cases(largest_rows: int) -> list[dict[str, Any]]:
    """Two classes on 100 rows and more, and 100 classes.

    `largest_rows` is the size of the whole benchmark's largest table. We stop at a twentieth of it.
    """
    most = max(largest_rows // 20, 10_000)
    shapes = [(100, 2), (most // 10, 2), (most, 2), (most // 2, 100)]
    return [
        {"dataset": f"{rows:,} rows, {classes} classes", "rows": rows, "classes": classes}
        for rows, classes in shapes
    ]


def short_rule_time(dataset: str, rows: int, classes: int, repeats: int, seed: int) -> Rows:
    """Both estimators start from the same frame of measurements. The tree is grown in full."""
    rng = rng_for(seed, "short rules", dataset)
    X = pd.DataFrame(rng.random((rows, ATTRIBUTES))).add_prefix("a")
    if classes == 2:  # a curved border, which takes more rules as the rows grow
        y = (X["a0"] + X["a1"] * X["a2"] > 0.7).astype(int)
    else:  # a class for each cell of a square grid
        side = math.isqrt(classes)
        y = side * (side * X["a0"]).astype(int) + (side * X["a1"]).astype(int)
    y = y.mask(rng.random(rows) < RANDOM_LABELS, rng.integers(classes, size=rows))

    ours = rk.CoveringRuleClassifier().fit(X, y)  # compiles the kernels
    require(ours.score(X, y) > LEAST_FIT, "the short rules do not fit their own rows")
    tree = DecisionTreeClassifier(random_state=seed)
    times = []
    for repeat in rounds(repeats):
        seconds, _ = timed(partial(ours.fit, X, y), LEAST_SECONDS)
        rival_seconds, _ = timed(partial(tree.fit, X, y), LEAST_SECONDS)
        our_side = Side(seconds, len(ours.rules_))
        rival = Side(rival_seconds, int(tree.get_n_leaves()))
        times.append(race_row(SHORT_RULES, repeat, our_side, rival))
    return times
