"""The design of the experiment: the run's parameters, checked and put into working form.

The first method, classifier, metric and share of noise are special. The first method is compared
with each of the others, and tuning and most figures are about the first of each kind.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Run, check_rank_test, label_methods

from studies.evaluate.entries import CLASSIFIER_TITLES, checked_classifiers, checked_methods
from studies.evaluate.rounds import Noise, Round
from studies.evaluate.scores import METRIC_TITLES

# The two kinds of noise, each with the word that the names of its files have.
NOISE_FILES = {"label_noise": "noise", "attribute_noise": "attribute_noise"}


class Case(NamedTuple):
    """A classifier under one noise. The methods are ranked and tested apart in each case."""

    classifier: str
    noise: Noise

    def select(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows that were measured in this case."""
        return self.noise.select(rows[rows["classifier"] == self.classifier])


class Design:
    """What will be run. Making it refuses a mistake in the parameters, before any work."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.parameters = run.parameters
        _check_metrics(self.parameters.metrics)
        check_rank_test(self.parameters.level, self.parameters.test)
        _check_test_share(self.parameters.test_share)
        if "auc" in self.parameters.metrics:
            self._refuse_leave_one_out()

        self.methods = checked_methods(self.parameters.methods)
        self.first_method = self.methods[0].label
        # Colours and markers are handed out now, so that each figure has the same.
        label_methods({method.label: method.label for method in self.methods})

        self.classifiers = checked_classifiers(self.parameters.classifiers)
        self.first_classifier = next(iter(self.classifiers))
        self.classifier_titles = {name: name for name in self.classifiers}
        for name, classifier in self.classifiers.items():
            if isinstance(classifier, str):
                self.classifier_titles[name] = CLASSIFIER_TITLES[classifier]

        self.metric = self.parameters.metrics[0]
        self.metric_title = METRIC_TITLES[self.metric]

        self.base_noise = Noise(self.parameters.label_noise[0], self.parameters.attribute_noise[0])
        self.further_noises = self._further_noises()
        self.noises = [self.base_noise, *self.further_noises.values()]

        self.main_case = Case(self.first_classifier, self.base_noise)
        self.cases = [Case(name, noise) for name in self.classifiers for noise in self.noises]

    def _refuse_leave_one_out(self) -> None:
        all_have_test_rows = set(self.run.tables) <= set(self.run.test_tables)
        uses_folds = self.parameters.test_share is None and not all_have_test_rows
        if uses_folds and self.parameters.folds == "loo":
            raise ValueError(
                "auc compares the test rows of one fold, and folds: loo leaves only one; "
                "give a number of folds, or leave auc out of metrics"
            )

    def further_shares(self, kind: str) -> list[float]:
        """The shares after the first, of "label_noise" or of "attribute_noise"."""
        return getattr(self.parameters, kind)[1:]

    def noise_with(self, kind: str, share: float) -> Noise:
        """This share of one kind of noise. The other kind stays at its first share."""
        return self.base_noise._replace(**{kind: share})

    def _further_noises(self) -> dict[str, Noise]:
        """Each noise but the base, by the start of its files' names, such as "noise_12_5"."""
        noises = {}
        for kind, word in NOISE_FILES.items():
            for share in self.further_shares(kind):
                name = f"{word}_{100 * share:g}".replace(".", "_")
                noises[name] = self.noise_with(kind, share)
        return noises

    def round(self, dataset: str, repeat: int, noise: Noise) -> Round:
        """One round on a data set. If it came with test rows, they are the only test fold."""
        table = self.run.tables[dataset]
        test_rows = 0
        if dataset in self.run.test_tables:
            test_table = self.run.test_tables[dataset]
            table = _stacked(table, test_table)
            test_rows = len(test_table)
        return Round(
            dataset=dataset,
            table=table,
            repeat=repeat,
            folds=self.parameters.folds,
            seed=self.parameters.seed,
            group_duplicates=self.parameters.group_duplicates,
            test_rows=test_rows,
            test_share=self.parameters.test_share,
            noise=noise,
        )


def _check_metrics(metrics: list[str]) -> None:
    if not metrics or not set(metrics) <= set(METRIC_TITLES):
        raise ValueError(f"metrics takes one or more of {', '.join(METRIC_TITLES)}, not {metrics}")


def _check_test_share(share: object) -> None:
    is_share = isinstance(share, float) and 0 < share < 1
    if share is not None and not is_share:
        raise ValueError(f"test_share must lie between 0 and 1, such as 0.3, not {share!r}")


def _stacked(train: rk.DecisionTable, test: rk.DecisionTable) -> rk.DecisionTable:
    """The training rows and then the test rows. `Run` has given both tables the same codes."""
    return replace(
        train,
        codes=np.vstack([train.codes, test.codes]),
        decision_codes=np.append(train.decision_codes, test.decision_codes),
        index=train.index.append(test.index),
    )
