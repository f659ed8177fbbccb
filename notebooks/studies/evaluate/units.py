"""The units of work of `evaluate`. Each is one method in one round of folds of one table.

In each fold, the method returns attribute names from the training rows: its *order*. The first
`size` of them are taken, and each classifier learns from those alone. A method with a grid is
first *tuned*: each *variant*, which is the method at one point of its grid, is cross-validated
within the fold's training rows, and the best variant then chooses.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from roughkit.experiments import Fold, Method, Rows, rng_for

from studies.evaluate.entries import Classifier, setting_text, size_option
from studies.evaluate.rounds import Round
from studies.evaluate.scores import counts_of, round_scores

INNER_FOLDS = 3  # for tuning
TIE_DECIMALS = 9  # scores that agree this far differ only by rounding
# What a row says of one fold and classifier. What does not apply stays empty.
COLUMNS = [
    "classifier",
    "status",
    "note",
    "accuracy",
    "confusion",
    "pairs",
    "size",
    "attributes",  # those taken, as text
    "tuned",  # the setting that tuning chose
    "seconds",
    "order",
]

Order = Sequence[Hashable]


def evaluation(
    cv_round: Round,
    first_sizes: Sequence[float],
    method: str,
    code: Method,
    classifiers: Mapping[str, Classifier],
    metrics: Sequence[str],
    optimistic: bool,
    binning: str,
    time_limit: float,
) -> Rows:
    """A row for each fold and classifier. `code` is the method, and `method` only its label.

    If `optimistic`, the method chooses once, from all rows, and every fold tests that choice.
    """
    trial = Trial(code, cv_round, classifiers, metrics, binning, time_limit, first_sizes)
    if optimistic:
        choice = trial.choose(cv_round.all_rows())
        rows = cv_round.for_each_fold(lambda fold: trial.test(choice, fold))
    else:
        rows = cv_round.for_each_fold(lambda fold: trial.test(trial.choose(fold), fold))
    return [cv_round.key() | row for row in rows]


class Failed(Exception):
    """A method or a classifier gave no answer in a fold. This costs the fold, not the run."""

    def __init__(self, status: str, note: str) -> None:
        super().__init__(status, note)
        self.columns = {"status": status, "note": note}


class Answer(NamedTuple):
    """What one call of a method gave."""

    order: Order
    seconds: float


class Tuning(NamedTuple):
    """The best variant, and the time that the calls of all variants took."""

    variant: Method
    seconds: float


@dataclass
class Trial:
    """One method in one round. It sees only the training rows of the folds that it is given."""

    method: Method
    cv_round: Round
    classifiers: Mapping[str, Classifier]
    metrics: Sequence[str]  # tuning raises the first
    binning: str
    time_limit: float
    first_sizes: Sequence[float]  # by fold, how many attributes the run's first method chose
    time_out: Failed | None = None  # once the method has timed out, it is not called again

    def choose(self, fold: Fold) -> dict[str, Any]:
        """Tune the method and call it. Gives the columns that all classifiers share."""
        tuning = Tuning(self.method, 0.0)
        setting: str | float = np.nan
        try:
            size = self._wanted_size(fold)
            if self.method.grid:
                tuning = self._tune(fold, size)
                setting = setting_text(tuning.variant, self.method.grid)
            answer = self._call(tuning.variant, fold, size, fold_numbers=[fold.number])
        except Failed as failure:
            return failure.columns
        taken = answer.order[:size]
        return {
            "status": "ok",
            "order": answer.order,
            "size": len(taken),
            "attributes": "; ".join(map(str, taken)),
            "tuned": setting,
            "seconds": answer.seconds + tuning.seconds,
        }

    def test(self, choice: dict[str, Any], fold: Fold) -> Rows:
        """A row with `COLUMNS` for each classifier, which learns from the chosen attributes."""
        shared: dict[str, Any] = dict.fromkeys(COLUMNS, np.nan) | choice
        rows = [shared | {"classifier": name} for name in self.classifiers]
        if choice["status"] != "ok":
            return rows
        taken = choice["order"][: choice["size"]]
        for row in rows:
            try:
                row |= self._classify(fold, taken, row["classifier"], self.metrics)
            except Failed as failure:
                row |= failure.columns
            else:
                row["accuracy"] = 100 * np.trace(row["confusion"]) / len(fold.test)
        return rows

    def _wanted_size(self, fold: Fold) -> int | None:
        """How many attributes to take in this fold. None takes all that the method returns."""
        if self.method.size is None:
            return None
        if self.method.size != "match":
            size = int(self.method.size)
        elif np.isnan(self.first_sizes[fold.number]):
            raise Failed("not applicable", "the first method failed, so there is no size to match")
        else:
            size = int(self.first_sizes[fold.number])
        return min(size, len(fold.train.attributes))

    def _call(
        self, variant: Method, fold: Fold, size: int | None, fold_numbers: Sequence[int]
    ) -> Answer:
        """Call the method on the training rows. `fold_numbers` give each call its own seed."""
        if self.time_out is not None:
            raise self.time_out
        if size == 0:
            return Answer((), 0.0)
        option = size_option(self.method)
        if size is not None and option:
            variant = replace(variant, options=variant.options | {option: size})

        cv_round = self.cv_round
        rng = rng_for(cv_round.seed, "method", cv_round.dataset, cv_round.repeat, *fold_numbers)
        answer = variant.select(fold.raw_train, self.binning, rng, self.time_limit)
        if answer["status"] == "ok":
            return Answer(tuple(answer["attributes"]), answer["seconds"])
        failure = Failed(answer["status"], answer["note"])
        if answer["status"] == "timed out":
            self.time_out = failure
        raise failure

    def _classify(
        self, fold: Fold, attributes: Order, name: str, metrics: Sequence[str]
    ) -> dict[str, Any]:
        try:
            return counts_of(fold, attributes, self.classifiers[name], metrics)
        except Exception as error:  # the classifier may be the user's
            raise Failed("error", f"in {name}, {type(error).__name__}: {error}") from None

    def _tune(self, outer: Fold, size: int | None) -> Tuning:
        """Find the variant with which the first classifier does best within the training rows.

        A tie goes to fewer attributes, and then to the earlier variant.
        """
        inner_round = Round(
            dataset=f"{self.cv_round.dataset} {outer.number}",  # the name seeds the inner folds
            table=outer.raw_train,
            repeat=self.cv_round.repeat,
            folds=INNER_FOLDS,
            seed=self.cv_round.seed,
            group_duplicates=self.cv_round.group_duplicates,
        )
        variants = self.method.variants()
        merits = []
        seconds = 0.0
        for variant in variants:
            try_variant = partial(self._try_in_inner_fold, variant, size, outer.number)
            try:
                folds = pd.DataFrame(inner_round.for_each_fold(try_variant))
            except ValueError as error:  # too few rows to split again
                raise Failed("error", f"in tuning, {error}") from None
            score = round(round_scores(folds)[self.metrics[0]], TIE_DECIMALS)
            merits.append((score, -folds["size"].sum()))
            seconds += folds["seconds"].sum()
        return Tuning(variants[merits.index(max(merits))], seconds)

    def _try_in_inner_fold(
        self, variant: Method, size: int | None, outer_number: int, inner: Fold
    ) -> Rows:
        """Let the variant choose in one fold of the tuning, and test the first classifier."""
        answer = self._call(variant, inner, size, fold_numbers=[outer_number, inner.number])
        taken = answer.order[:size]
        first_classifier = next(iter(self.classifiers))
        counts = self._classify(inner, taken, first_classifier, self.metrics[:1])
        return [{**counts, "size": len(taken), "seconds": answer.seconds}]


def first_attributes(
    cv_round: Round,
    method: str,
    orders: Sequence[Order],
    counts: Sequence[int],
    classifier: Classifier,
    metric: str,
) -> Rows:
    """For each of `counts`, the round's scores with only the first so many attributes.

    `orders` holds what the method returned in each fold, and `method` is its label. A fold with
    fewer attributes than a count uses all that it has.
    """

    def score(fold: Fold) -> Rows:
        order = orders[fold.number]
        by_size = {}  # all counts past the order's end share one training
        rows = []
        for count in counts:
            size = min(count, len(order))
            if size not in by_size:
                by_size[size] = counts_of(fold, order[:size], classifier, [metric])
            rows.append({"count": count, **by_size[size]})
        return rows

    folds = pd.DataFrame(cv_round.for_each_fold(score))
    return [
        cv_round.key() | {"count": count} | round_scores(rows)
        for count, rows in folds.groupby("count")
    ]
