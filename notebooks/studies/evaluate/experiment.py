"""The experiment of `evaluate`: which units run, and their rows gathered into rounds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from roughkit.experiments import label_methods, rank_methods

from studies.evaluate.entries import CLASSIFIERS, Entry, classifiers_of, entries_of, setting, shown
from studies.evaluate.units import METRICS, Round, evaluation, first_attributes, pooled, twins

ROUND = ["dataset", "method", "label_noise", "attribute_noise", "repeat"]
COUNTS = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50, 100, 200, 500, 1000]
LEAST_CURVE = 20  # a ranking is followed this far, also when fewer attributes are taken


class Noise(NamedTuple):
    label_noise: float
    attribute_noise: float

    def __str__(self) -> str:
        parts = [
            f"{100 * share:g}% {kind}"
            for kind, share in zip(["label", "attribute"], self, strict=True)
            if share
        ]
        return f"{' and '.join(parts) or 'no'} noise"

    def of(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[
            (rows["label_noise"] == self.label_noise)
            & (rows["attribute_noise"] == self.attribute_noise)
        ]


class Experiment:
    """The run's parameters, checked, and its measurements, which are made when they are first asked for."""

    def __init__(self, run: Any) -> None:
        self.run, self.p = run, run.parameters
        p = self.p
        if unknown := [metric for metric in p.metrics if metric not in METRICS] or not p.metrics:
            raise ValueError(
                f"metrics takes one or more of {', '.join(METRICS)}, not {p.metrics or unknown}"
            )
        rank_methods(pd.DataFrame(), level=p.level, test=p.test)  # refuses them before the work
        self.entries, self.classifiers = entries_of(p.methods), classifiers_of(p.classifiers)
        self.titles = {
            name: CLASSIFIERS[m] if isinstance(m, str) else name
            for name, m in self.classifiers.items()
        }
        # The first of each kind is the one that tuning, tests and figures are about.
        self.first, self.classifier, self.metric = (
            self.entries[0].method.label,
            next(iter(self.titles)),
            p.metrics[0],
        )
        self.base = Noise(p.label_noise[0], p.attribute_noise[0])
        self.noises = {  # by the start of their files' names
            f"{prefix}_{100 * share:g}".replace(".", "_"): self.base._replace(**{kind: share})
            for prefix, kind in [("noise", "label_noise"), ("attribute_noise", "attribute_noise")]
            for share in getattr(p, kind)[1:]
        }
        label_methods({entry.method.label: entry.method.label for entry in self.entries})

    def round(self, dataset: str, repeat: int, noise: Noise) -> dict[str, Any]:
        """The arguments of a `Round`."""
        table, test = self.run.tables[dataset], self.run.test_tables.get(dataset, ())
        if len(test):
            codes, labels = (
                np.vstack([table.codes, test.codes]),
                np.append(table.decision_codes, test.decision_codes),
            )
            table = replace(
                table, codes=codes, decision_codes=labels, index=table.index.append(test.index)
            )
        folds = {
            "folds": self.p.folds,
            "group_duplicates": self.p.group_duplicates,
            "test_rows": len(test),
        }
        return {
            "dataset": dataset,
            "table": table,
            "repeat": repeat,
            "seed": self.p.seed,
            **folds,
            **noise._asdict(),
        }

    @cached_property
    def splits(self) -> pd.DataFrame:
        """For each data set, the folds that a round has, and the per cent of test rows with a twin in training."""
        found = {}
        for name in self.run.tables:
            rounds = (
                Round(**self.round(name, repeat, Noise(0, 0))) for repeat in range(self.p.repeats)
            )
            folds = pd.DataFrame([row for one in rounds for row in one.run(twins)])
            found[name] = (
                folds["fold"].nunique(),
                100 * folds["twins"].sum() / folds["tested"].sum(),
            )
        return pd.DataFrame.from_dict(found, orient="index", columns=["folds", "twins"])

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each data set, method, noise, round, fold and classifier."""
        noises = [self.base, *self.noises.values()]
        runs = self._sweep(
            [entry for entry in self.entries if entry.method.size != "match"],
            noises,
            self.classifiers,
        )
        if matching := [entry for entry in self.entries if entry.method.size == "match"]:
            runs = pd.concat([runs, self._sweep(matching, noises, self.classifiers, runs)])
        names = [*self.run.tables], [entry.method.label for entry in self.entries]
        places = [
            pd.Index(order).get_indexer(runs[key]) for key, order in zip(ROUND, names, strict=False)
        ]
        return runs.iloc[np.lexsort(places[::-1])].reset_index(drop=True)

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each round and classifier, with every metric and the mean `size`; empty where a fold failed."""
        return _by_round(self.runs)

    @cached_property
    def selections(self) -> pd.DataFrame:
        """A row for each fold at the first share of noise, with the attributes `chosen` there."""
        rows = self.base.of(self.runs).drop_duplicates([*ROUND, "fold"])
        pairs = zip(rows["order"], rows["size"], strict=True)
        return rows.assign(
            chosen=[None if np.isnan(size) else order[: int(size)] for order, size in pairs]
        )

    def record(self) -> None:
        """Put the folds into runs.csv. Only accuracy has a meaning in one fold, so other scores are the round's."""
        scores = self.rounds.drop(columns=["accuracy", "size"])
        runs = self.runs.drop(columns="order").merge(scores, "left", [*ROUND, "classifier"])
        self.run.record(
            "evaluation", runs.assign(confusion=runs["confusion"].map(str, na_action="ignore"))
        )

    def along_counts(self) -> pd.DataFrame:
        """The first classifier's scores with the first 1, 2, 3, ... attributes of each method that orders them."""
        longest = self.selections[
            self.selections["method"].isin(e.method.label for e in self.entries if e.ordered)
        ]
        reach = longest.groupby("dataset")["size"].max().fillna(0).clip(lower=LEAST_CURVE)
        # A ranker was asked for only as many as were taken.
        if rankers := [entry for entry in self.entries if entry.ordered and entry.size_option]:
            further = [
                entry._replace(method=replace(entry.method, size=int(reach.max())))
                for entry in rankers
            ]
            ranked = self._sweep(
                further, [self.base], {self.classifier: self.classifiers[self.classifier]}
            )
            longest = pd.concat([longest[~longest["method"].isin(ranked["method"])], ranked])
        units = []
        for (dataset, method), own in longest.groupby(["dataset", "method"], sort=False):
            if (own["status"] != "ok").any():
                continue
            most = int(min(own["order"].map(len).max(), reach[dataset]))
            counts = sorted({min(count, most) for count in COUNTS} - {0})
            for repeat, folds in own.groupby("repeat") if counts else ():
                orders = [order[:most] for order in folds["order"]]
                curve = {"method": method, "orders": orders, "counts": counts}
                units.append(self.round(dataset, int(repeat), self.base) | curve)
        return self.run.sweep(
            first_attributes, units, record=False, classifier=self.classifiers[self.classifier]
        )

    def along_grids(self) -> Iterator[tuple[int, str, pd.DataFrame, pd.DataFrame]]:
        """For each tuned method: its place and label, its options by `setting`, and their rounds when held fixed."""
        for place, entry in enumerate(self.entries, 1):
            if not (grid := entry.method.grid):
                continue
            variants = {setting(variant, grid): variant for variant in entry.method.variants()}
            fixed = [
                entry._replace(method=replace(variant, label=text))
                for text, variant in variants.items()
            ]
            runs = self._sweep(
                fixed, [self.base], {self.classifier: self.classifiers[self.classifier]}, self.runs
            )
            options = pd.DataFrame(
                [[shown(v.options[key]) for key in grid] for v in variants.values()], [*variants]
            )
            if len(rounds := _by_round(runs).dropna().rename(columns={"method": "setting"})):
                yield place, entry.method.label, options.set_axis([*grid], axis=1), rounds

    def _sweep(
        self,
        entries: Sequence[Entry],
        noises: Sequence[Noise],
        classifiers: Any,
        earlier: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """`earlier` holds the first method's runs, whose sizes an entry may match."""
        sizes = {}
        if earlier is not None:
            first = earlier[
                (earlier["method"] == self.first) & (earlier["classifier"] == self.classifier)
            ]
            sizes = first.groupby(["dataset", "repeat", *Noise._fields])["size"].agg(list).to_dict()
        units: list[dict[str, Any]] = [
            self.round(dataset, repeat, noise)
            | {"method": entry.method.label, "code": entry.method, "size_option": entry.size_option}
            | {"matched": sizes[dataset, repeat, *noise] if entry.method.size == "match" else []}
            for dataset, entry, noise, repeat in product(
                self.run.tables, entries, noises, range(self.p.repeats)
            )
        ]
        shared = {"metric": self.metric, "binning": self.p.binning, "time_limit": self.p.time_limit}
        runs = self.run.sweep(evaluation, units, record=False, classifiers=classifiers, **shared)
        return runs[[*ROUND, *runs.columns[runs.columns.get_loc("fold") :]]]


def _by_round(runs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for key, folds in runs.groupby([*ROUND, "classifier"], sort=False)[["confusion", "size"]]:
        scores = (
            pooled(folds["confusion"])
            if folds["confusion"].notna().all()
            else dict.fromkeys(METRICS, np.nan)
        )
        rows.append([*key, *scores.values(), folds["size"].mean(skipna=False)])
    return pd.DataFrame(rows, columns=[*ROUND, "classifier", *METRICS, "size"])
