"""The units of work of `evaluate`: one method, or its first attributes, in one round of folds of one table."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold

import roughkit as rk
from roughkit.experiments import Fold, Method, Rows, cross_validate, rng_for

from studies.evaluate.entries import setting

INNER_FOLDS = 3
METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1": "macro F1",
    "kappa": "Cohen's kappa",
}
COLUMNS = [
    "classifier",
    "status",
    "note",
    "accuracy",
    "confusion",
    "size",
    "attributes",
    "tuned",
    "seconds",
    "order",
]


def pooled(confusions: Sequence[Any]) -> dict[str, float]:
    """Every metric in per cent, from the folds' counts added up. One fold may lack a class, and a round does not."""
    counts = np.sum(list(confusions), axis=0)
    right, actual, predicted = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    accuracy, chance, seen = (
        right.sum() / actual.sum(),
        actual @ predicted / actual.sum() ** 2,
        actual + predicted > 0,
    )
    return {
        "accuracy": 100 * accuracy,
        "balanced_accuracy": 100 * np.mean(right[actual > 0] / actual[actual > 0]),
        "f1": 100 * np.mean(2 * right[seen] / (actual + predicted)[seen]),
        "kappa": 100 * (accuracy - chance) / (1 - chance) if chance < 1 else 0.0,
    }


def confusion(fold: Fold, attributes: Sequence[Any], classifier: Any) -> list[list[int]]:
    """The test rows, counted with a row for each true class and a column for each predicted one."""
    counts = np.zeros((len(fold.test.classes),) * 2, int)
    with warnings.catch_warnings(
        action="ignore"
    ):  # scikit-learn would repeat its remarks in every fold
        np.add.at(counts, (fold.test.decision_codes, fold.predict(attributes, classifier)), 1)
    return counts.tolist()


def groups_of(codes: np.ndarray) -> np.ndarray:
    """A number for each row, which rows with equal attributes share."""
    return pd.factorize(np.array([row.tobytes() for row in codes], object))[0]


def twins(fold: Fold) -> Rows:
    """How many test rows there are, and how many of them equal a training row on every attribute."""
    known, tested = np.split(
        groups_of(np.vstack([fold.raw_train.codes, fold.raw_test.codes])), [len(fold.train)]
    )
    return [{"tested": len(tested), "twins": np.isin(tested, known).sum()}]


class Round(NamedTuple):
    """One round of folds. If `test_rows` is set, that many rows at the table's end are the one test fold."""

    dataset: str
    table: rk.DecisionTable
    repeat: int
    folds: int | str
    seed: int
    group_duplicates: bool
    test_rows: int = 0
    label_noise: float = 0
    attribute_noise: float = 0

    def run(self, score: Callable[[Fold], Any]) -> Rows:
        noise = {"label_noise": self.label_noise, "attribute_noise": self.attribute_noise}
        return cross_validate(
            score,
            self.table,
            self.dataset,
            folds=self._splits(),
            repeat=self.repeat,
            seed=self.seed,
            **noise,
        )

    def _splits(self) -> Any:
        if self.test_rows:
            return [np.split(np.arange(len(self.table)), [-self.test_rows])]
        if not self.group_duplicates:
            return self.folds
        groups, labels = groups_of(self.table.codes), self.table.decision_codes
        most = min(groups.max() + 1, np.bincount(labels).max())
        if most < 2:
            raise ValueError(
                f"{self.dataset} has too few distinct rows for folds that keep equal rows together"
            )
        splitter = LeaveOneGroupOut()
        if self.folds != "loo":
            state = int(rng_for(self.seed, "folds", self.dataset, self.repeat).integers(2**31))
            splitter = StratifiedGroupKFold(min(self.folds, most), shuffle=True, random_state=state)
        with warnings.catch_warnings(
            action="ignore"
        ):  # a rare class is simply absent from some folds
            return [
                (train, test) for train, test in splitter.split(labels, labels, groups) if len(test)
            ]


class Failed(Exception):
    """A method gave no attributes. Its arguments are the status and the note that say why."""


@dataclass
class Trial:
    """A method in one round. It sees the training rows alone, and after a time-out it is not called again."""

    method: Method
    round: Round
    classifiers: Mapping[str, Any]
    metric: str
    binning: str
    time_limit: float
    matched: Sequence[
        float
    ]  # for `size: match`, how many attributes the first method chose in each fold
    size_option: str  # the method's own option for how many attributes are wanted, if it has one
    timed_out: Failed | None = None

    def rows(self, fold: Fold) -> Iterator[dict[str, Any]]:
        """A row for each classifier."""
        blank = dict.fromkeys(COLUMNS, np.nan)
        try:
            choice = self.choose(fold)
        except Failed as failure:
            status, note = failure.args
            yield from (
                blank | {"classifier": name, "status": status, "note": note}
                for name in self.classifiers
            )
            return
        for name in self.classifiers:
            try:
                counts = self.classify(fold, choice["order"][: choice["size"]], name)
                outcome = {
                    "status": "ok",
                    "confusion": counts,
                    "accuracy": 100 * np.trace(counts) / len(fold.test),
                }
            except Failed as failure:
                outcome = dict(zip(["status", "note"], failure.args, strict=True))
            yield blank | choice | {"classifier": name} | outcome

    def choose(self, fold: Fold) -> dict[str, Any]:
        """`order` holds all that the method returned, and the first `size` of them are taken."""
        size = self.matched[fold.number] if self.method.size == "match" else self.method.size
        if size is not None and np.isnan(size):
            raise Failed("not applicable", "the first method failed, so there is no size to match")
        size = None if size is None else min(int(size), len(fold.train.attributes))
        variant, tuning = self.tune(fold, size) if self.method.grid else (self.method, 0.0)
        order, seconds = self.select(variant, fold, size)
        return {
            "order": order,
            "size": len(order[:size]),
            "attributes": "; ".join(map(str, order[:size])),
            "tuned": setting(variant, self.method.grid) or np.nan,
            "seconds": seconds + tuning,
        }

    def select(
        self, variant: Method, fold: Fold, size: int | None, *outer: int
    ) -> tuple[tuple[Any, ...], float]:
        if self.timed_out:
            raise self.timed_out
        if size == 0:
            return (), 0.0
        if size and self.size_option:
            variant = replace(variant, options=variant.options | {self.size_option: size})
        rng = rng_for(
            self.round.seed, "method", self.round.dataset, self.round.repeat, *outer, fold.number
        )
        answer = variant.select(fold.raw_train, self.binning, rng, self.time_limit)
        if answer["status"] == "ok":
            return tuple(answer["attributes"]), answer["seconds"]
        failure = Failed(answer["status"], answer["note"])
        self.timed_out = failure if answer["status"] == "timed out" else None
        raise failure

    def classify(self, fold: Fold, attributes: Sequence[Any], name: str) -> list[list[int]]:
        try:
            return confusion(fold, attributes, self.classifiers[name])
        except Exception as error:  # the classifier may be the user's
            raise Failed("error", f"in {name}, {type(error).__name__}: {error}") from None

    def tune(self, outer: Fold, size: int | None) -> tuple[Method, float]:
        """The variant with which the first classifier does best, then the smallest; and the seconds of all searches."""
        dataset, _, repeat, _, seed, grouped, *_ = self.round
        inner = Round(
            f"{dataset} {outer.number}", outer.raw_train, repeat, INNER_FOLDS, seed, grouped
        )
        variants = self.method.variants()
        try:
            tried = [
                pd.DataFrame(inner.run(partial(self.attempt, v, size, outer.number)))
                for v in variants
            ]
        except ValueError as error:  # too few rows to split again
            raise Failed("error", f"in tuning, {error}") from None
        merits = [
            (-round(pooled(rows["confusion"])[self.metric], 9), rows["size"].sum())
            for rows in tried
        ]
        return variants[merits.index(min(merits))], sum(rows["seconds"].sum() for rows in tried)

    def attempt(self, variant: Method, size: int | None, outer: int, fold: Fold) -> Rows:
        order, seconds = self.select(variant, fold, size, outer)
        counts = self.classify(fold, order[:size], next(iter(self.classifiers)))
        return [{"confusion": counts, "size": len(order[:size]), "seconds": seconds}]


def evaluation(
    method: str, code: Method, classifiers: Mapping[str, Any], metric: str, binning: str, time_limit: float,
    matched: Sequence[float], size_option: str, **round: Any,
) -> Rows:  # fmt: skip
    """A row for each fold and classifier."""
    trial = Trial(
        code, Round(**round), classifiers, metric, binning, time_limit, matched, size_option
    )
    return trial.round.run(trial.rows)


def first_attributes(
    method: str,
    orders: Sequence[Sequence[Any]],
    counts: Sequence[int],
    classifier: Any,
    **round: Any,
) -> Rows:
    """The round's scores with the first so many of each fold's `orders`, or all of them if it has fewer."""
    folds = pd.DataFrame(Round(**round).run(partial(_prefixes, orders, counts, classifier)))
    return [{"count": count, **pooled(rows["confusion"])} for count, rows in folds.groupby("count")]


def _prefixes(
    orders: Sequence[Sequence[Any]], counts: Sequence[int], classifier: Any, fold: Fold
) -> Rows:
    order = orders[fold.number]
    found = {
        count: confusion(fold, order[:count], classifier)
        for count in {min(k, len(order)) for k in counts}
    }
    return [{"count": count, "confusion": found[min(count, len(order))]} for count in counts]
