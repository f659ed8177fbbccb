"""How well trees and rules predict rows that they have not seen.

`folded` holds the rows of `cross_validation`: one for each round (`repeat`), fold and model.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Fold, Rows, cross_validate

from studies.your_data.goals import Goal

MAJORITY = "majority class"
SHORT_RULES = "short rules, all attributes"
NOISY_PER_CENT = 5  # of the rows; if so many fool every model, the table looks noisy
FEWEST_ROWS = 50  # with fewer, we do not judge noise

ClassWeight = str | Mapping[Any, float] | None


class Prediction(NamedTuple):
    """What one model, learnt from a fold's training rows, says of its test rows."""

    attributes: int  # how many it was offered
    rules: int  # or leaves
    classes: np.ndarray  # a code for each test row


def cross_validation(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    folds: int | Literal["loo"],
    time_limit: float,
    goal: Goal,
    class_weight: ClassWeight = None,
    **protocol: Any,
) -> Rows:
    """One round of folds, which share the time limit. "loo" leaves out one row at a time.

    Bins and reduct come from the training rows alone. `protocol` holds further options of
    `cross_validate`, such as `binning` and `seed`. A row holds only texts and numbers, so its
    lists are written as JSON.
    """
    fold_count = len(table) if folds == "loo" else folds
    seconds = time_limit / fold_count

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        searched = fold.raw_train if goal.takes_numbers else fold.train
        reduct = rk.optimal_reduct(searched, time_limit=seconds, **goal.keywords)
        # Short rules choose their own cuts, so they get no bins.
        short_rules = rk.short_rules(fold.raw_train, class_weight=class_weight)
        tested = [short_rules.header.attributes[j] for j in sorted(short_rules.tested_columns)]
        predictions = _predictions(fold, reduct, short_rules, class_weight)
        fooling = _per_cent_fooling(predictions, fold.test.decision_codes)
        for model, prediction in predictions.items():
            yield {
                "model": model,
                "attributes": prediction.attributes,
                "rules": prediction.rules,
                "accuracy": fold.accuracy(prediction.classes),
                "fool every model": fooling,
                "confusion": _confusion_text(fold.test.decision_codes, prediction.classes),
                "reduct": _names_text(reduct),
                "tested": _names_text(tested),  # by the short rules
                "proven": reduct.optimal,
                "cacheable": reduct.optimal,  # a rerun may reach the proof
            }

    return cross_validate(score, table, dataset, folds=folds, repeat=repeat, **protocol)


def _names_text(names: Iterable[Any]) -> str:
    return json.dumps([str(name) for name in names], ensure_ascii=False)


def _confusion_text(truth: np.ndarray, predicted: np.ndarray) -> str:
    """A list of [true class, predicted class, rows], with the classes as their codes."""
    pairs, rows = np.unique(np.column_stack([truth, predicted]), axis=0, return_counts=True)
    return json.dumps(np.column_stack([pairs, rows]).tolist())


def confusion(table: rk.DecisionTable, folded: pd.DataFrame) -> np.ndarray:
    """counts[true class, predicted class], summed over these rows of `cross_validation`."""
    counts = np.zeros((len(table.classes), len(table.classes)), int)
    for text in folded["confusion"]:
        for true, predicted, rows in json.loads(text):
            counts[true, predicted] += rows
    return counts


def with_mean_recall(table: rk.DecisionTable, folded: pd.DataFrame) -> pd.DataFrame:
    """Add each fold's `mean recall`: its accuracy, if every class counts equally.

    A fold may lack a rare class. So a right row counts by its class's size in the whole table, and
    the mean over the folds is then the mean of the classes' recalls.
    """
    class_sizes = np.bincount(table.decision_codes)
    per_class = 100 * folded["fold"].nunique() / np.count_nonzero(class_sizes)
    scores = []
    for text in folded["confusion"]:
        found = [rows / class_sizes[true] for true, said, rows in json.loads(text) if true == said]
        scores.append(per_class * sum(found))
    return folded.assign(**{"mean recall": scores})


def _predictions(
    fold: Fold, reduct: rk.Reduct, short_rules: rk.Rules, class_weight: ClassWeight
) -> dict[str, Prediction]:
    """Learn each model from the training rows, and let it predict the test rows."""

    def by_tree(train: rk.DecisionTable) -> Prediction:
        tree = rk.trees.grow_tree(train, "gain_ratio", class_weight=class_weight)
        return Prediction(len(train.attributes), tree.n_leaves, tree.predict(fold.test))

    rules = rk.reduct_rules(fold.train, reduct)
    largest_class = np.bincount(fold.train.decision_codes).argmax()
    return {
        MAJORITY: Prediction(0, 1, np.full(len(fold.test), largest_class)),
        "tree, all attributes": by_tree(fold.train),
        "tree, reduct": by_tree(fold.train.select(reduct)),
        "rules, reduct": Prediction(len(reduct), len(rules), rules.predict(fold.test)),
        SHORT_RULES: Prediction(
            len(fold.train.attributes), len(short_rules), short_rules.predict(fold.raw_test)
        ),
    }


def _per_cent_fooling(predictions: dict[str, Prediction], truth: np.ndarray) -> float:
    """The per cent of test rows that every model gets wrong, the majority class aside."""
    wrong = [found.classes != truth for model, found in predictions.items() if model != MAJORITY]
    return 100 * float(np.all(wrong, axis=0).mean())


def beats_majority(folded: pd.DataFrame, score: str = "accuracy") -> bool:
    """Whether any model leads the majority class by more than two standard errors."""
    scores = folded.pivot_table(values=score, index=["repeat", "fold"], columns="model")
    leads = scores.sub(scores[MAJORITY], axis="index")
    # The folds share training rows. For that, Nadeau and Bengio (2003) add the ratio of test rows
    # to training rows to the usual 1/n. With k folds it is 1/(k - 1), and folds count from 0.
    test_to_train = 1 / folded["fold"].max()
    standard_errors = leads.std() * np.sqrt(1 / len(leads) + test_to_train)
    return bool((leads.mean() > 2 * standard_errors).any())


def looks_noisy(table: rk.DecisionTable, folded: pd.DataFrame) -> bool:
    """Brodley and Friedl's (1999) consensus filter: do many rows fool every model?"""
    if len(table) < FEWEST_ROWS:
        return False
    return bool(folded["fool every model"].mean() >= NOISY_PER_CENT)
