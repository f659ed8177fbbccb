"""The steps of the experiment: which units of work run, and their rows gathered.

A *round* splits a table into folds, and tests each fold once. Three frames come up throughout:

runs        a row for each data set, method, noise, round, fold and classifier
rounds      the same without folds: each row has the scores of a whole round
selections  a row for each data set, method, round and fold, at the first share of noise

In `runs` and `selections`, `order` holds all the attributes that the method returned, and the
first `size` of them were taken. A method with the size "match" takes as many as the first method.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from roughkit.experiments import Method

from studies.evaluate.design import Design
from studies.evaluate.entries import is_ordered, readable, setting_text, size_option
from studies.evaluate.rounds import Noise, count_twins
from studies.evaluate.scores import METRIC_TITLES, round_scores
from studies.evaluate.units import evaluation, first_attributes
from studies.trials import run_trials

# The columns that tell one method's round from every other.
ROUND_KEY = ["dataset", "method", "label_noise", "attribute_noise", "repeat"]
# The numbers of first attributes at which a curve has a point.
CURVE_COUNTS = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50, 100, 200, 500, 1000]
# A ranking is followed this far, also when fewer attributes are taken.
SHORTEST_CURVE = 20


class GridResults(NamedTuple):
    """How a tuned method does when each setting of its grid is held fixed."""

    place: int  # of the method in `methods`, from 1
    label: str
    settings: pd.DataFrame  # a row for each setting, by its text, and a column for each option
    rounds: pd.DataFrame  # with that text in the column `setting`


def describe_splits(design: Design) -> pd.DataFrame:
    """By data set: the `folds` in a round, and as `twins` the per cent of test rows with a twin.

    A twin is a training row with equal attributes. Twins are counted without noise.
    """
    described = {}
    for dataset in design.run.tables:
        rows = []
        for repeat in range(design.parameters.repeats):
            rows += design.round(dataset, repeat, Noise()).for_each_fold(count_twins)
        folds = pd.DataFrame(rows)
        described[dataset] = {
            "folds": folds["fold"].nunique(),
            "twins": 100 * folds["twins"].sum() / folds["tested"].sum(),
        }
    return pd.DataFrame.from_dict(described, orient="index")


def run_own_sizes(design: Design) -> pd.DataFrame:
    """The runs of the methods whose size does not depend on the first method's."""
    methods = [method for method in design.methods if method.size != "match"]
    return _run_folds(design, methods, design.noises, list(design.classifiers))


def add_matched_sizes(design: Design, runs: pd.DataFrame) -> pd.DataFrame:
    """Run the methods that match the first one's sizes in `runs`, and give the runs of all."""
    methods = [method for method in design.methods if method.size == "match"]
    if not methods:
        return runs
    matched = _run_folds(design, methods, design.noises, list(design.classifiers), match=runs)
    return _in_order(design, design.methods, pd.concat([runs, matched]))


def run_optimistic(design: Design) -> pd.DataFrame:
    """The runs of all methods when each chooses from all rows, at the first share of noise.

    The test rows then have a say in the choice, so the scores tend to be too high.
    """
    run_folds = partial(
        _run_folds,
        design,
        noises=[design.base_noise],
        classifiers=list(design.classifiers),
        optimistic=True,
    )
    runs = run_folds([method for method in design.methods if method.size != "match"])
    matching = [method for method in design.methods if method.size == "match"]
    if matching:
        runs = pd.concat([runs, run_folds(matching, match=runs)])
    return _in_order(design, design.methods, runs)


def _run_folds(
    design: Design,
    methods: Sequence[Method],
    noises: Sequence[Noise],
    classifiers: Sequence[str],
    match: pd.DataFrame | None = None,
    optimistic: bool = False,
) -> pd.DataFrame:
    """The runs of these methods in every round. `match` holds the runs of the first method."""
    sizes = {} if match is None else _first_sizes(design, match)
    cases = []
    for dataset, noise in product(design.run.tables, noises):
        for repeat in range(design.parameters.repeats):
            case = {
                "cv_round": design.round(dataset, repeat, noise),
                "first_sizes": sizes.get((dataset, *noise, repeat), []),
            }
            cases.append(case)
    runs = run_trials(
        design.run,
        evaluation,
        cases,
        methods,
        classifiers={name: design.classifiers[name] for name in classifiers},
        metrics=design.parameters.metrics,
        optimistic=optimistic,
    )
    other_columns = runs.columns.drop(ROUND_KEY)
    return _in_order(design, methods, runs[[*ROUND_KEY, *other_columns]])


def _first_sizes(design: Design, runs: pd.DataFrame) -> dict[tuple, list[float]]:
    """How many attributes the first method took in each fold, or NaN where it failed.

    There is a list for each data set, label noise, attribute noise and round.
    """
    rows = runs[runs["method"] == design.first_method]
    rows = rows[rows["classifier"] == design.first_classifier]  # the others have the same sizes
    by_round = rows.groupby(["dataset", "label_noise", "attribute_noise", "repeat"])
    return by_round["size"].agg(list).to_dict()


def _in_order(design: Design, methods: Sequence[Method], runs: pd.DataFrame) -> pd.DataFrame:
    """The runs by data set and then by method, each in the order that the user gave."""
    dataset_places = pd.Index(list(design.run.tables)).get_indexer(runs["dataset"])
    method_places = pd.Index([method.label for method in methods]).get_indexer(runs["method"])
    order = np.lexsort([method_places, dataset_places])  # stable, and the last key counts most
    return runs.iloc[order].reset_index(drop=True)


def score_rounds(runs: pd.DataFrame) -> pd.DataFrame:
    """Every metric and the mean `size`, by round and classifier. A failed fold leaves no score."""
    key_columns = [*ROUND_KEY, "classifier"]
    rows = []
    for key, folds in runs.groupby(key_columns, sort=False)[["confusion", "pairs", "size"]]:
        scores = dict.fromkeys(METRIC_TITLES, np.nan)
        if folds["confusion"].notna().all():
            scores = round_scores(folds)
        row = dict(zip(key_columns, key, strict=True))
        rows.append(row | scores | {"size": folds["size"].mean(skipna=False)})
    return pd.DataFrame(rows)


def runs_to_save(runs: pd.DataFrame, rounds: pd.DataFrame) -> pd.DataFrame:
    """The rows of runs.csv. Only accuracy has a meaning in one fold, so the rest is the round's."""
    scores = rounds.drop(columns=["accuracy", "size"])
    saved = runs.drop(columns=["order", "pairs"])
    saved = saved.merge(scores, how="left", on=[*ROUND_KEY, "classifier"])
    return saved.assign(confusion=saved["confusion"].map(str, na_action="ignore"))


def selections_of(design: Design, runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each fold at the first share of noise, with the attributes taken as `chosen`."""
    # All classifiers of a fold share one choice.
    selections = design.base_noise.select(runs).drop_duplicates([*ROUND_KEY, "fold"])
    chosen = []
    for order, size in zip(selections["order"], selections["size"], strict=True):
        failed = np.isnan(size)
        chosen.append(None if failed else order[: int(size)])
    return selections.assign(chosen=chosen)


def score_first_attributes(design: Design, selections: pd.DataFrame) -> pd.DataFrame:
    """The first classifier's scores with the first 1, 2, 3, ... attributes of each method.

    There is a row for each round and `count`. A method has none on a data set where it failed,
    and none at all if it does not give its best attributes first.
    """
    ordered = [method.label for method in design.methods if is_ordered(method)]
    selections = selections[selections["method"].isin(ordered)]
    largest_sizes = selections.groupby("dataset")["size"].max().fillna(0)
    curve_ends = largest_sizes.clip(lower=SHORTEST_CURVE)
    if ordered:
        selections = _with_longer_rankings(design, selections, int(curve_ends.max()))

    units = []
    for (dataset, method), rows in selections.groupby(["dataset", "method"], sort=False):
        if (rows["status"] != "ok").any():
            continue
        end = int(min(rows["order"].map(len).max(), curve_ends[dataset]))
        if end == 0:
            continue
        counts = sorted({min(count, end) for count in CURVE_COUNTS})
        for repeat, folds in rows.groupby("repeat"):
            unit = {
                "cv_round": design.round(dataset, int(repeat), design.base_noise),
                "method": method,
                "orders": [order[:end] for order in folds["order"]],
                "counts": counts,
            }
            units.append(unit)
    classifier = design.classifiers[design.first_classifier]
    return design.run.sweep(
        first_attributes, units, record=False, classifier=classifier, metric=design.metric
    )


def _with_longer_rankings(design: Design, selections: pd.DataFrame, size: int) -> pd.DataFrame:
    """A ranker was asked only for as many attributes as were taken. Ask it again, for `size`."""
    rankers = [
        replace(method, size=size)
        for method in design.methods
        if is_ordered(method) and size_option(method)
    ]
    if not rankers:
        return selections
    longer = _run_folds(design, rankers, [design.base_noise], [design.first_classifier])
    others = selections[~selections["method"].isin(longer["method"])]
    return pd.concat([others, longer])


def score_grids(design: Design, runs: pd.DataFrame) -> list[GridResults]:
    """Run each setting of each grid as a method of its own. Rounds that fail are left out."""
    grids = []
    for place, method in enumerate(design.methods, 1):
        if not method.grid:
            continue
        variants = {}
        settings = {}
        for variant in method.variants():
            text = setting_text(variant, method.grid)
            variants[text] = replace(variant, label=text)
            settings[text] = {option: readable(variant.options[option]) for option in method.grid}
        grid_runs = _run_folds(
            design,
            list(variants.values()),
            [design.base_noise],
            [design.first_classifier],
            match=runs if method.size == "match" else None,
        )
        rounds = score_rounds(grid_runs).dropna(subset=design.metric)
        rounds = rounds.rename(columns={"method": "setting"})
        if len(rounds):
            options = pd.DataFrame(list(settings.values()), index=list(settings))
            grids.append(GridResults(place, method.label, options, rounds))
    return grids
