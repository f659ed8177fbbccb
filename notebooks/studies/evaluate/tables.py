"""The tables of `evaluate`, as papers print them.

They are made from these frames:

runs        a row for each data set, method, noise, round, fold and classifier
rounds      the same without folds, with a column for each metric and the mean `size`
selections  a row for each data set, method, round and fold, with the attributes `chosen`
scores      a row for each data set and a column for each method, the first method first

An empty value always means that the method failed there.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from roughkit.experiments import RankTest

from studies import trials
from studies.evaluate.design import Case, Design
from studies.evaluate.experiment import ROUND_KEY
from studies.evaluate.rounds import Noise
from studies.evaluate.scores import METRIC_TITLES

LINE_LETTERS = 72  # of attribute names, that fit a printed line beside a data set's name
SIZE_HEADING = "attributes kept"
# Where the attributes were chosen. Every table with an optimistic figure has both.
HONEST = "training rows"
OPTIMISTIC = "all rows (optimistic)"

Tests = Mapping[Case, RankTest]


class Record(NamedTuple):
    """On how many data sets the first method wins, ties and loses against another."""

    wins: int
    ties: int
    losses: int


class MarkedTable(NamedTuple):
    cells: pd.DataFrame
    bold: pd.DataFrame  # true for the cells to print in bold


def metric_heading(metric: str) -> str:
    return f"{METRIC_TITLES[metric]} (%)"


def noise_heading(metric: str, noise: Noise) -> str:
    return f"{METRIC_TITLES[metric]} at {noise} (%)"


def by_dataset(rows: pd.DataFrame, column: str, statistic: str = "mean") -> pd.DataFrame:
    """A row for each data set and a column for each method, headed as in a paper."""
    return trials.by_dataset(rows, column, statistic).rename_axis("data set")


def with_means(values: pd.DataFrame) -> pd.DataFrame:
    """Add a row of means, unless there is only one row.

    A method with a gap gets no mean, since it would cover other data sets than the rest.
    """
    if len(values) == 1:
        return values
    mean_row = values.mean(skipna=False).to_frame("Mean").T
    return pd.concat([values, mean_row]).rename_axis("data set")


def highest_in_row(values: pd.DataFrame) -> pd.DataFrame:
    """True where a value is the highest of its row."""
    return values.eq(values.max(axis=1), axis=0)


def as_text(values: pd.DataFrame, decimals: int) -> pd.DataFrame:
    """The numbers as text, with the same decimals in every column. Gaps stay gaps."""
    texts = values.map(lambda value: f"{value:z.{decimals}f}", na_action="ignore")
    return texts.astype(object)


def datasets(design: Design, splits: pd.DataFrame) -> pd.DataFrame:
    """The sizes of the data sets. `splits` has the per cent of `twins` for each."""
    test_tables = design.run.test_tables
    rows = {}
    for name, table in design.run.tables.items():
        class_sizes = Counter(table.decision_codes)
        row = {"rows": len(table)}
        if test_tables:
            row["given test rows"] = len(test_tables.get(name, ()))
        rows[name] = row | {
            "attributes": len(table.attributes),
            "numeric attributes": len(table.numeric),
            "missing cells": int((table.codes < 0).sum()),
            "classes": len(class_sizes),
            "rows in the smallest class": min(class_sizes.values()),
            "test rows with a twin (%)": round(splits["twins"][name], 1),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("data set")


def failures(runs: pd.DataFrame) -> pd.DataFrame:
    """The folds that gave no score, by method and cause."""
    failed = runs[runs["status"] != "ok"]
    # A method's failure stands in the row of each classifier, and counts once.
    failed = failed.drop_duplicates([*ROUND_KEY, "fold", "note"])
    return trials.count_failures(failed, "folds", "data sets")


def means_over_datasets(rounds: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, classifier, noise and round. A method that ever failed has none."""
    failed_methods = rounds["method"][rounds["accuracy"].isna()]
    complete = rounds[~rounds["method"].isin(failed_methods)]
    key = ["method", "classifier", "label_noise", "attribute_noise", "repeat"]
    return complete.groupby(key, sort=False)[[*METRIC_TITLES, "size"]].mean().reset_index()


def summary(design: Design, means: pd.DataFrame) -> pd.DataFrame:
    """A row for each method: `means_over_datasets`, averaged over classifiers and rounds too."""
    at_base_noise = design.base_noise.select(means).groupby("method", sort=False)
    columns = {SIZE_HEADING: at_base_noise["size"].mean()}
    for metric in design.parameters.metrics:
        columns[metric_heading(metric)] = at_base_noise[metric].mean()
    for noise in design.further_noises.values():
        at_noise = noise.select(means).groupby("method")
        columns[noise_heading(design.metric, noise)] = at_noise[design.metric].mean()
    methods = pd.Index(means["method"].unique(), name="method")
    return pd.DataFrame(columns, methods).round(1)


def printed_scores(rounds: pd.DataFrame, case: Case, metric: str) -> pd.DataFrame:
    """The mean scores of one case, rounded as in print, so that a reader can check every test."""
    return by_dataset(case.select(rounds), metric).round(1)


def score_table(rounds: pd.DataFrame, metric: str) -> MarkedTable:
    """Mean ± deviation over the rounds of one case, with each row's best in bold.

    Below the data sets come their means, the mean ranks, and the first method's record.
    """
    scores = by_dataset(rounds, metric)
    cells = _score_cells(rounds, metric)
    if len(scores) > 1 and len(scores.columns) > 1:
        printed = scores.round(1)
        cells.loc["Mean rank"] = as_text(ranks(printed), 2).iloc[-1]
        texts = {
            method: f"{record.wins}/{record.ties}/{record.losses}"
            for method, record in records(printed).items()
        }
        cells.loc["Win/tie/loss"] = pd.Series(texts, dtype=object)
    return MarkedTable(cells, highest_in_row(with_means(scores).round(1)))


def _score_cells(rounds: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The text "mean ± deviation" for each data set and method, above a row of means."""
    scores = by_dataset(rounds, metric)
    cells = as_text(with_means(scores).round(1), 1)
    deviations = by_dataset(rounds, metric, "std").map(_plus_minus).astype(object)
    cells.iloc[: len(scores)] += deviations
    return cells


def optimistic_scores(honest: pd.DataFrame, optimistic: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One case's scores from both kinds of rounds, with two rows for each data set."""
    return _in_pairs(_score_cells(honest, metric), _score_cells(optimistic, metric))


def optimistic_summary(
    design: Design, honest: pd.DataFrame, optimistic: pd.DataFrame
) -> pd.DataFrame:
    """The `summary` at the base noise from both kinds of rounds, with two rows for each method."""
    columns = [SIZE_HEADING, *map(metric_heading, design.parameters.metrics)]
    honest_means = summary(design, means_over_datasets(honest))[columns]
    optimistic_means = summary(design, means_over_datasets(optimistic))[columns]
    return _in_pairs(honest_means, optimistic_means)


def _in_pairs(honest: pd.DataFrame, optimistic: pd.DataFrame) -> pd.DataFrame:
    """Each honest row, with its optimistic one below it."""
    names = [honest.index.name, "chosen on"]
    both = pd.concat({HONEST: honest, OPTIMISTIC: optimistic}).swaplevel()
    pairs = pd.MultiIndex.from_product([honest.index, [HONEST, OPTIMISTIC]], names=names)
    return both.reindex(pairs)


def _plus_minus(deviation: float) -> str:
    if np.isnan(deviation):  # as with a single round
        return ""
    return f" ± {deviation:.1f}"


def records(scores: pd.DataFrame) -> dict[str, Record]:
    """The first method's record against each other one, on the data sets where both worked."""
    first = scores.iloc[:, 0]
    found = {}
    for method in scores.columns[1:]:
        lead = first - scores[method]
        found[method] = Record((lead > 0).sum(), (lead == 0).sum(), (lead < 0).sum())
    return found


def tested_part(scores: pd.DataFrame) -> pd.DataFrame:
    """What `rank_methods` tests: the methods that ever worked, where all of them did."""
    return scores.dropna(axis=1, how="all").dropna()


def ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """The methods' ranks on each tested data set, with 1 for the best. The last row is the mean."""
    return with_means(tested_part(scores).rank(axis=1, ascending=False))


def friedman(design: Design, tests: Tests) -> pd.DataFrame:
    """Friedman's test in each case that has one, which takes more than two methods.

    The critical value of F is left out. It knows no ties, and so could contradict p, which decides.
    """
    rows = []
    for case, test in tests.items():
        if len(test.ranks) <= 2:
            continue
        row = {
            "classifier": design.classifier_titles[case.classifier],
            "noise": case.noise.kinds() if any(case.noise) else "none",
            "χ²": test.overall["χ²"],
            "F": test.overall["F"],
            "p": test.overall["p"],
            "pairs that differ": f"{test.pairs['differ'].sum()} of {len(test.pairs)}",
        }
        rows.append(row)
    return pd.DataFrame(rows)


def against_first(test: RankTest, first: str) -> pd.DataFrame:
    """The first method's pairs, from its side, and beside them the test of mean ranks."""
    # `test.pairs` has each pair once, and the first method may stand on either side of it.
    other_side = {"method": "against", "against": "method", "R+": "R−", "R−": "R+"}
    both_sides = pd.concat([test.pairs, test.pairs.rename(columns=other_side)])
    pairs = both_sides[both_sides["method"] == first].set_index("against")
    pairs = pairs.loc[test.against_first.index]
    parts = {
        "Wilcoxon's test": pairs[["R+", "R−", "p", "Holm p"]],
        "For reference": test.against_first[["z", "Bonferroni–Dunn p"]],
        "Answer": pairs[["differ"]],
    }
    return pd.concat(parts, axis=1)


def stability(selections: pd.DataFrame) -> pd.DataFrame:
    """By data set and method, how alike the sets of attributes from different folds are."""
    indices = selections.groupby(["dataset", "method"])["chosen"].apply(mean_jaccard)
    return trials.methods_as_columns(indices, selections).rename_axis("data set")


def mean_jaccard(chosen: pd.Series) -> float:
    """The mean, over all pairs of these sets, of |A ∩ B| / |A ∪ B|. Two empty sets give 1."""
    if chosen.isna().any() or len(chosen) < 2:
        return np.nan
    # A row for each set and a column for each attribute, with 1 where the set holds it. One product
    # then counts all intersections, which matters when leave-one-out gives thousands of sets.
    rows = [dict.fromkeys(names, 1.0) for names in chosen]
    members = pd.DataFrame(rows, index=range(len(rows))).fillna(0).to_numpy()
    sizes = members.sum(axis=1)
    first, second = np.triu_indices(len(chosen), 1)  # each pair once
    in_both = (members @ members.T)[first, second]
    in_either = sizes[first] + sizes[second] - in_both
    indices = np.divide(in_both, in_either, out=np.ones(len(in_both)), where=in_either > 0)
    return float(indices.mean())


def most_chosen(selections: pd.DataFrame, method: str, letters: float = np.inf) -> pd.DataFrame:
    """For each data set, the attributes that this method chose, most often first, in a line."""
    own = selections[selections["method"] == method].dropna(subset="size")
    lines = own.groupby("dataset", sort=False)["chosen"].apply(_line_of_most_chosen, letters)
    return lines.rename_axis("data set").to_frame("attributes")


def _line_of_most_chosen(chosen: pd.Series, letters: float) -> str:
    """Such as "age (90%), sex (40%) and 3 more": as many as fit the letters, and at least one."""
    counts = Counter(chain.from_iterable(chosen)).most_common()
    if not counts:
        return "none"
    texts = [f"{name} ({100 * count / len(chosen):.0f}%)" for name, count in counts]
    ends = np.cumsum([len(text) + len(", ") for text in texts])
    fitting = max(1, int((ends < letters).sum()))
    line = ", ".join(texts[:fitting])
    if fitting < len(texts):
        line += f" and {len(texts) - fitting} more"
    return line


def tuned(selections: pd.DataFrame) -> pd.DataFrame:
    """In how many folds the tuning chose each setting."""
    with_grid = selections.dropna(subset="tuned")
    folds = with_grid.groupby(["method", "dataset", "tuned"], sort=False).size()
    return folds.rename_axis(["method", "data set", "setting chosen"]).reset_index(name="folds")


def grid(rounds: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The mean size and score on each data set, for each `setting` of one method's grid."""
    means = rounds.groupby(["dataset", "setting"], sort=False)[["size", metric]].mean().round(1)
    means = means.rename(columns={"size": SIZE_HEADING, metric: metric_heading(metric)})
    return means.rename_axis(["data set", "setting"])
